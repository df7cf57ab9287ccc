//! Which functions name a block of another.
//!
//! A linker that loads bodies one by one moves each out of its module. So a function lists those that
//! name its blocks, and LLVM loads them with it.

use rustc_hash::FxHashMap;

use super::Globals;
use crate::{ConstantKind, GlobalId, Module};

/// By the function that has the blocks, in the order of the file.
pub(super) type BlockUsers = FxHashMap<GlobalId, Vec<GlobalId>>;

pub(super) fn find(module: &Module, globals: &Globals<'_>) -> BlockUsers {
    let mut all_users = BlockUsers::default();
    for &(user, global) in globals {
        let Some(body) = global.body() else { continue };
        let operands = body.insts().flat_map(|inst| body.operands(inst));
        for root in operands.filter_map(|operand| operand.as_const()) {
            module.for_each_constant_in(root, |constant| {
                if let ConstantKind::BlockAddress(owner, _) = constant.kind
                    && owner != user
                {
                    let users = all_users.entry(owner).or_default();
                    if users.last() != Some(&user) {
                        users.push(user);
                    }
                }
            });
        }
    }
    all_users
}
