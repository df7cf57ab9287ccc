//! Named metadata, and the order of the kinds of attachment.

use std::sync::Arc;

use super::Linker;
use super::import::Import;
use crate::model::uniqued::FxIndexSet;
use crate::model::walk::IdMap;
use crate::{Metadata, Module, NamedMetadata, NodeId, Symbol};

const ANNOTATIONS: &str = "nvvm.annotations";

/// How the keys of annotations start that describe one definition of a function.
#[rustfmt::skip]
const DEFINITION_KEYS: [&str; 10] = [
    "kernel", "align", "maxntid", "reqntid", "minctasm", "maxnreg", "maxclusterrank", "cluster_dim_",
    "cluster_max_blocks", "grid_constant",
];

pub(super) const FLAGS: &str = "llvm.module.flags";

/// The kinds of attachment in the order in which LLVM's reader meets them.
fn kinds_in_order(module: &Module) -> Vec<Symbol> {
    let mut ranked: Vec<_> = module.kind_ranks.iter().map(|(&kind, &rank)| (rank, kind)).collect();
    ranked.sort_unstable();
    let mut kinds: FxIndexSet<_> = ranked.into_iter().map(|entry| entry.1).collect();
    for (_, global) in module.globals().filter(|_| module.kind_ranks.is_empty()) {
        let in_code = global.body().into_iter().flat_map(|body| &body.attachments);
        kinds.extend(global.attachments.iter().chain(in_code).map(|attachment| attachment.kind));
    }
    kinds.into_iter().collect()
}

impl Import<'_> {
    pub fn attachment_kinds(&mut self) {
        for kind in kinds_in_order(&self.source) {
            let kind = self.symbol(kind);
            let ranks = Arc::make_mut(&mut self.linker.module.kind_ranks);
            let next = ranks.len() as u64;
            ranks.entry(kind).or_insert(next);
        }
    }

    /// Each list gains the nodes that it lacks.
    pub fn lists(&mut self) {
        for list in self.source.named_metadata.clone() {
            let name = self.symbol(list.name);
            let is_merged = self.source.text(list.name) != FLAGS;
            let nodes: Vec<_> =
                list.nodes.iter().filter(|_| is_merged).map(|&node| self.node(node)).collect();
            if self.source.text(list.name) == ANNOTATIONS {
                self.linker.annotations.extend(nodes.iter().map(|&node| (node, self.input)));
            }
            self.linker.lists.entry(name).or_default().extend(nodes);
        }
    }
}

impl Linker {
    pub(super) fn finish_lists(&mut self) {
        for (name, mut nodes) in std::mem::take(&mut self.lists) {
            if self.module.text(name) == ANNOTATIONS {
                nodes = nodes.into_iter().filter_map(|node| self.annotation(node)).collect();
            }
            self.module
                .named_metadata
                .push(NamedMetadata { name, nodes: nodes.into_iter().collect() });
        }
    }

    /// What remains of `!{ptr @f, !"key", value, ...}`. The launch bounds that an input gives a
    /// function hold only if the function comes from that input.
    fn annotation(&mut self, node: NodeId) -> Option<NodeId> {
        let module = &self.module;
        let values = Vec::from_iter(module.node(node).values());
        let [subject, pairs @ ..] = &values[..] else { return Some(node) };
        let global = match *subject {
            Metadata::Null => return None,
            subject => subject.as_const().and_then(|address| module.constant(address).as_global()),
        };
        let is_own = |global: crate::GlobalId| {
            self.annotations.contains(&(node, self.origins[global.index()].input))
        };
        if global.is_none_or(is_own) {
            return Some(node);
        }
        let describes_definition = |pair: &[Metadata]| {
            let key = pair[0].as_string().map_or("", |key| module.text(key));
            DEFINITION_KEYS.iter().any(|start| key.starts_with(start))
        };
        let kept = pairs.chunks(2).filter(|pair| !describes_definition(pair)).flatten();
        let kept = Vec::from_iter([subject].into_iter().chain(kept).copied());
        (kept.len() > 1).then(|| self.module.tuple(kept))
    }
}
