//! What a debugger is shown of an image's own source files.
//!
//! No code leads to `constexpr int tile = 16` or to an enumerator that was folded into an
//! instruction: only the compile unit lists them. An image with a kernel of `a.cpp` keeps those of
//! `a.cpp`. It keeps none of `b.cpp` just because the link took an inline function from there.

use std::iter::successors;

use kerf_ir::{GlobalId, Metadata, Module, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Name, TYPE_LISTS, names_in};

/// Scopes of invalid debug info may form a cycle.
const MAX_SCOPE_DEPTH: usize = 1000;

#[derive(Debug)]
pub(super) struct OwnFiles {
    /// The functions that are no mere copies of what other files may have too.
    originals: FxHashSet<GlobalId>,
    /// The types with named values that each unit lists, by the function or block that declares them.
    types: FxHashMap<(NodeId, Option<NodeId>), Vec<Name>>,
    /// The units that list a type of each such function or block.
    local_scopes: FxHashMap<NodeId, FxHashSet<NodeId>>,
}

impl OwnFiles {
    pub fn new(module: &Module, units: impl Iterator<Item = NodeId>) -> Self {
        let functions = module.bodies().map(|(id, _)| id);
        let mut own = Self {
            originals: functions
                .filter(|&id| !module.global(id).linkage.is_discardable())
                .collect(),
            types: FxHashMap::default(),
            local_scopes: FxHashMap::default(),
        };
        for unit in units {
            for name in names_in(module, unit, &TYPE_LISTS) {
                if !has_named_values(module, name.node) {
                    continue;
                }
                let scope = local_scope(module, name.node);
                own.types.entry((unit, scope)).or_default().push(name);
                if let Some(scope) = scope {
                    own.local_scopes.entry(scope).or_default().insert(unit);
                }
            }
        }
        own
    }

    /// The units of the image's own source files.
    pub fn units(&self, image: &Module, entry_points: &[GlobalId]) -> FxHashSet<NodeId> {
        let originals = image.bodies().map(|(id, _)| id).filter(|id| self.originals.contains(id));
        let unit_of = |id| image.field(image.attachment(id, "dbg")?, "unit")?.as_node();
        originals.chain(entry_points.iter().copied()).filter_map(unit_of).collect()
    }

    /// The types that `unit` lists and that no function declares.
    pub fn file_level_types(&self, unit: NodeId) -> &[Name] {
        self.types.get(&(unit, None)).map_or(&[], Vec::as_slice)
    }

    /// The types that `scope` declares, each with the one of `units` that lists it.
    pub fn local_types(&self, scope: NodeId, units: &FxHashSet<NodeId>) -> Vec<(NodeId, Name)> {
        let Some(listers) = self.local_scopes.get(&scope) else { return Vec::new() };
        let of_unit =
            |&unit: &NodeId| self.types[&(unit, Some(scope))].iter().map(move |&name| (unit, name));
        listers.intersection(units).flat_map(of_unit).collect()
    }
}

/// Whether a type is an enum or has a static member with a value. A unit retains a class for the
/// sake of such a member. Its other retained types, mostly those of casts, would double an image.
fn has_named_values(module: &Module, ty: NodeId) -> bool {
    let is_named_value = |member: NodeId| {
        module.node_kind(member) == "DIEnumerator"
            || matches!(module.field(member, "extraData"), Some(Metadata::Const(_)))
    };
    let members = module.field(ty, "elements").and_then(Metadata::as_node);
    members.is_some_and(|members| module.node(members).children().any(is_named_value))
}

/// The innermost function or block around a variable or type.
pub(super) fn local_scope(module: &Module, node: NodeId) -> Option<NodeId> {
    let outer = |&node: &NodeId| module.field(node, "scope")?.as_node();
    successors(outer(&node), outer)
        .take(MAX_SCOPE_DEPTH)
        .find(|&scope| matches!(module.node_kind(scope), "DISubprogram" | "DILexicalBlock"))
}
