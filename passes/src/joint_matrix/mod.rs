//! Making SYCL's `joint_matrix` fit for SPIR-V.

mod access_chains;
mod layouts;

use kerf_ir::{GlobalId, Module};

/// Points each `__spirv_AccessChain` at a cooperative matrix and not at the struct around it, and
/// folds the conversions of matrix layouts to constants.
pub fn transform_joint_matrices(module: &mut Module) -> bool {
    access_chains::unwrap(module) | layouts::fold(module)
}

/// The other globals that mention one which `is_wanted` accepts.
fn users_of(module: &Module, is_wanted: impl Fn(GlobalId) -> bool) -> Vec<GlobalId> {
    let mentions_one = |&user: &GlobalId| {
        let mut found = false;
        module.for_each_mention(user, |id| found |= id != user && is_wanted(id));
        found
    };
    module.global_ids().iter().copied().filter(mentions_one).collect()
}
