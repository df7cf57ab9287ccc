//! Code in the explicit-SIMD extension.

use kerf_ir::{Attachment, Module};

use crate::sycl::{self, metadata};
use crate::{CallGraph, EdgeKind};

/// Marks as ESIMD each function that calls an ESIMD function, directly or not, and tells whether
/// the module changed. Taking an address is no call.
pub fn spread_esimd_marker(module: &mut Module) -> bool {
    let marked = module.global_ids().iter().copied().filter(|&id| sycl::is_esimd(module, id));
    let marked: Vec<_> = marked.collect();
    if marked.is_empty() {
        return false;
    }
    let all =
        CallGraph::new(module).reaching(marked.iter().copied(), |edge| edge.kind == EdgeKind::Call);
    let marker =
        Attachment { kind: module.intern(metadata::EXPLICIT_SIMD), node: module.tuple([]) };
    for &id in &all[marked.len()..] {
        module.global_mut(id).attachments.push(marker);
    }
    all.len() > marked.len()
}
