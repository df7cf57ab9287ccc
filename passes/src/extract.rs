//! Reducing a module to some functions and what they need.

use kerf_ir::{GlobalId, Linkage, Metadata, Module, NodeId};
use rustc_hash::FxHashSet;

use crate::metadata_lists::{RegisteredKernels, set_unless_empty, subjects};
use crate::{CallGraph, DebugInfoPruner, SelfCheck};

/// Removes every global that `roots` do not need, and the metadata that was only about those.
///
/// A root that an optimiser could discard gets the nearest linkage that it cannot.
pub fn extract(module: &mut Module, roots: &[GlobalId]) {
    let check = SelfCheck::of_input(module);
    let debug_info = DebugInfoPruner::new(module).with_unused_names(module);
    let needed = needed_by(module, roots);
    prune_lists(module, &needed);
    module.retain_globals(|id| needed.contains(&id));
    if let Some(kernels) = RegisteredKernels::new(module) {
        kernels.prune(module);
    }
    debug_info.prune(module);
    roots.iter().for_each(|&id| make_undiscardable(module, id));
    check.after("extract", module);
}

/// Attachments count too, since one such as `!associated` is invalid without its global.
fn needed_by(module: &Module, roots: &[GlobalId]) -> FxHashSet<GlobalId> {
    let graph = CallGraph::new(module);
    let (mut needed, mut pending) = (FxHashSet::default(), roots.to_vec());
    while !pending.is_empty() {
        let reached = graph.reachable(pending.drain(..), |edge| {
            edge.to.as_global().is_none_or(|id| !needed.contains(&id))
        });
        needed.extend(&reached);
        let attached = reached.iter().flat_map(|&id| module.nodes_of(id));
        for_each_global_below(module, attached, |id| {
            pending.extend((module.contains(id) && !needed.contains(&id)).then_some(id));
        });
    }
    needed
}

/// Debug info is not entered: it describes code, and needs none.
fn for_each_global_below(
    module: &Module,
    roots: impl IntoIterator<Item = NodeId>,
    mut visit: impl FnMut(GlobalId),
) {
    module.walk_nodes(roots, |id, node| {
        let is_tuple = module.node_kind(id).is_empty();
        for constant in node.values().filter(|_| is_tuple).filter_map(Metadata::as_const) {
            module.for_each_global_in(constant, &mut visit);
        }
        is_tuple
    });
}

/// Drops the entries of lists such as `!nvvm.annotations` that are about a global that goes.
fn prune_lists(module: &mut Module, needed: &FxHashSet<GlobalId>) {
    for list in module.all_named_metadata().to_vec() {
        let stays = |&entry: &NodeId| subjects(module, entry).iter().all(|id| needed.contains(id));
        let entries = Vec::from_iter(list.nodes.iter().copied().filter(stays));
        let name = module.text(list.name).to_owned();
        if entries.len() < list.nodes.len() {
            set_unless_empty(module, &name, entries);
        }
    }
}

fn make_undiscardable(module: &mut Module, id: GlobalId) {
    let global = module.global_mut(id);
    global.dso_local |= global.linkage.is_local();
    global.linkage = match global.linkage {
        Linkage::Private | Linkage::Internal => Linkage::External,
        Linkage::LinkOnce => Linkage::Weak,
        Linkage::LinkOnceOdr => Linkage::WeakOdr,
        other => other,
    };
}
