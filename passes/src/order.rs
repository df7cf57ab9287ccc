//! An order of globals that is the same for the text and the bitcode of a module.

use kerf_ir::{GlobalId, GlobalKind, Module};

/// The globals as they are printed: by kind, and then in module order.
///
/// Ids will not do, since text gives them out by first mention. Nor will module order alone, since
/// text may mix the kinds and bitcode does not.
pub fn printed_order(module: &Module) -> Vec<GlobalId> {
    let mut ids = module.global_ids().to_vec();
    ids.sort_by_cached_key(|&id| match module.global(id).kind {
        GlobalKind::Variable(_) => 0_u8,
        GlobalKind::Alias(..) => 1,
        GlobalKind::IFunc(..) => 2,
        GlobalKind::Function(_) => 3,
    });
    ids
}
