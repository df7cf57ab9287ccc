//! Whether a tool that lowers ESIMD code can be given the ESIMD images in place of the module.

use kerf_ir::{GlobalId, Linkage, Module};
use kerf_passes::sycl::{self, Kernels, attribute};
use kerf_passes::{CallGraph, Edge, EdgeKind};
use rustc_hash::FxHashSet;

use crate::esimd::is_invoke_simd;
use crate::grouping::is_sycl_external;

/// The attributes of functions that call, or are called, in ways that involve other images.
const LINKING_ATTRIBUTES: [&str; 4] = [
    attribute::INDIRECTLY_CALLABLE,
    attribute::CALLS_INDIRECTLY,
    attribute::REFERENCED_INDIRECTLY,
    "__invoke_simd_target",
];

/// Whether `sycl-post-link` makes of each [deferred](crate::Options::defer_esimd) image what it would
/// have made of that code in the whole module.
pub fn can_defer_esimd(module: &Module) -> bool {
    let ids = || module.global_ids().iter().copied();
    if ids().any(|id| is_invoke_simd(module.global_name(id)))
        || sycl::sanitizer_table(module).is_some()
    {
        return false;
    }
    let (graph, kernels) = (CallGraph::new(module), Kernels::new(module));
    let marked = ids().filter(|&id| sycl::is_esimd(module, id));
    let esimd = FxHashSet::from_iter(graph.reaching(marked, |edge| edge.kind == EdgeKind::Call));
    let sycl_kernels = ids().filter(|&id| kernels.contains(id) && !esimd.contains(&id));
    let of_sycl = FxHashSet::from_iter(graph.reachable(sycl_kernels, |_| true));

    let is_list = |id| module.global(id).linkage == Linkage::Appending;
    let is_use = |edge: &Edge| !edge.from.as_global().is_some_and(is_list);
    let needs_whole_module = |id: GlobalId| {
        let mut uses = graph.edges_to(id.into()).filter(is_use);
        // The tool would take the image's copy of a kernel or of an export for one more entry point.
        let is_entry_point_elsewhere =
            if kernels.contains(id) { uses.next().is_some() } else { is_export(module, id) };
        is_entry_point_elsewhere
            || (esimd.contains(&id) && uses.any(|edge| edge.kind != EdgeKind::Call))
            || LINKING_ATTRIBUTES.iter().any(|key| sycl::has_attribute(module, id, key))
            || (sycl::has_image_scope(module, id) && of_sycl.contains(&id))
    };
    !graph.reachable(esimd.iter().copied(), |_| true).into_iter().any(needs_whole_module)
}

fn is_export(module: &Module, id: GlobalId) -> bool {
    module.global(id).body().is_some() && is_sycl_external(module, id)
}
