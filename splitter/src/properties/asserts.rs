//! Which kernels the runtime has to watch for a failed `assert`.

use indexmap::IndexSet;
use kerf_ir::{CallingConv, GlobalId, Module};
use kerf_passes::sycl::{self, attribute};
use rustc_hash::FxHashMap;

use super::kernels::spir_kernels;
use super::linking::names;
use crate::{Image, Properties};

pub(super) fn asserting_kernels(image: &Image<'_>, properties: &mut Properties) {
    let module = image.module();
    let Some(handler) = module.find_global("__devicelib_assert_fail") else { return };
    let asserting = transitive_callers(module, handler);
    let is_reached_indirectly =
        |&id| sycl::has_attribute(module, id, attribute::REFERENCED_INDIRECTLY);
    let kernels: Vec<_> = if asserting.iter().any(is_reached_indirectly) {
        spir_kernels(image).collect()
    } else {
        let is_kernel = |&id: &_| sycl::convention(module, id) == Some(CallingConv::SPIR_KERNEL);
        asserting.into_iter().filter(is_kernel).collect()
    };
    properties.add_set("SYCL/assert used", names(image, kernels.into_iter()));
}

/// `function` and its callers, nearest first. Passing a function to a call counts as calling it.
fn transitive_callers(module: &Module, function: GlobalId) -> IndexSet<GlobalId> {
    let mut callers: FxHashMap<GlobalId, Vec<GlobalId>> = FxHashMap::default();
    // Upstream meets callers in the order of LLVM's use lists, which have the latest first.
    for (caller, body) in module.bodies().rev() {
        let calls = body.insts().filter(|&inst| body.call(inst).is_some());
        let constants =
            calls.flat_map(|call| body.operands(call)).filter_map(|operand| operand.as_const());
        for callee in constants.filter_map(|constant| module.constant(constant).as_global()) {
            callers.entry(callee).or_default().push(caller);
        }
    }
    let mut reached = IndexSet::from([function]);
    let mut next = 0;
    while let Some(callee) = reached.get_index(next) {
        reached.extend(callers.remove(callee).into_iter().flatten());
        next += 1;
    }
    reached
}
