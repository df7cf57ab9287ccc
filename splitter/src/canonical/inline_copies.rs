//! Which debug info could have come from any source file that includes a header.
//!
//! A kernel of `a.cpp` calls `f` of `b.cpp`, and both call the inline `g`, which calls a header's
//! `static h`. Whether `g` and `h` are those of `a.cpp` or of `b.cpp` depends on the order of the
//! link. A `static` function that `f` calls itself belongs to `b.cpp` for good.

use std::iter::successors;

use kerf_ir::{GlobalId, Metadata, Module, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Scopes of invalid debug info may form a cycle.
const MAX_SCOPE_DEPTH: usize = 1000;

/// For the description of each of an image's globals, whether that global is such a copy.
pub(super) struct InlineCopies(FxHashMap<NodeId, bool>);

impl InlineCopies {
    pub fn find(image: &Module, source: &Module, entry_points: &[GlobalId]) -> Self {
        let linkage = |id| source.contains(id).then(|| source.global(id).linkage);
        let is_original = |&id: &_| linkage(id).is_some_and(|linkage| !linkage.is_discardable());
        let mut pending = Vec::from_iter(image.global_ids().iter().copied().filter(is_original));
        pending.extend(entry_points);
        let mut originals = FxHashSet::from_iter(pending.iter().copied());
        while let Some(id) = pending.pop() {
            image.for_each_mention(id, |id| {
                if linkage(id).is_some_and(|linkage| linkage.is_local()) && originals.insert(id) {
                    pending.push(id);
                }
            });
        }

        let mut is_copy = FxHashMap::default();
        for (id, global) in image.globals() {
            for attachment in &global.attachments {
                let variable = image.field(attachment.node, "var").and_then(Metadata::as_node);
                let descriptions = variable.into_iter().chain([attachment.node]);
                is_copy.extend(descriptions.map(|node| (node, !originals.contains(&id))));
            }
        }
        Self(is_copy)
    }

    /// Whether a node describes a global of the image, and not a constant or inlined code.
    pub fn is_attached(&self, node: NodeId) -> bool {
        self.0.contains_key(&node)
    }

    /// A constant goes with the function that declares it.
    pub fn contains(&self, image: &Module, node: NodeId) -> bool {
        let outer =
            |&node: &NodeId| image.field(node, "var").or(image.field(node, "scope"))?.as_node();
        let verdict = |node| {
            let is_inlined = image.node_kind(node) == "DISubprogram";
            self.0.get(&node).copied().or(is_inlined.then(|| !is_static(image, node)))
        };
        successors(Some(node), outer).take(MAX_SCOPE_DEPTH).find_map(verdict).unwrap_or(false)
    }
}

fn is_static(image: &Module, subprogram: NodeId) -> bool {
    let flag = image.symbol("DISPFlagLocalToUnit").map(Metadata::Word);
    image.node(subprogram).values().any(|value| Some(value) == flag)
}
