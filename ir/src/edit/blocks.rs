//! Erasing blocks.

use rustc_hash::FxHashSet;

use super::rewrite::Rewriter;
use crate::flow::reverse_post_order;
use crate::model::walk::Remap;
use crate::{
    BlockId, CastOp, ConstExpr, ConstId, Constant, ConstantKind, Editor, Flags, GlobalId, Module,
    Op, Operand, Type, TypeId, Use,
};

impl Module {
    /// The `blockaddress` of a block, if one was ever made.
    pub(super) fn block_address(&mut self, function: GlobalId, block: BlockId) -> Option<ConstId> {
        let ty = self.intern_type(Type::Pointer(self.global(function).address_space));
        let kind = ConstantKind::BlockAddress(function, block);
        self.constants.find(&Constant { ty, kind }).map(ConstId::new)
    }
}

impl Editor<'_> {
    /// Erases blocks with their instructions, and their entries in phis. What still uses one of
    /// their values gets `poison`. Their addresses become `inttoptr (i32 1)` in the whole module,
    /// which is not null and is no block's.
    ///
    /// It passes over all blocks, so erase many at once. Panics if one of them is the entry, or if a
    /// block that stays branches to one.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) {
        let erased: FxHashSet<_> = blocks.iter().copied().collect();
        assert!(!erased.contains(&BlockId::ENTRY), "the entry block cannot be erased");
        let mut phis = Vec::new();
        for Use { inst, .. } in blocks.iter().flat_map(|&block| self.uses(block)) {
            if self.body[inst].block.is_some_and(|home| !erased.contains(&home)) {
                assert!(self.body[inst].op == Op::Phi, "a branch still leads to an erased block");
                phis.push(inst);
            }
        }
        phis.sort_unstable();
        phis.dedup();
        for phi in phis {
            let stays =
                |pair: &&[Operand]| pair[1].as_block().is_none_or(|from| !erased.contains(&from));
            let kept: Vec<_> =
                self.operands(phi).chunks_exact(2).filter(stays).flatten().copied().collect();
            if kept.is_empty() { self.erase(phi) } else { self.rewrite(phi, Op::Phi, kept) }
        }

        // Operands go first, so that values which only these blocks use need no poison.
        let insts: Vec<_> = blocks.iter().flat_map(|&block| self.body.block_insts(block)).collect();
        insts.iter().for_each(|&inst| self.drop_operands(inst));
        for inst in insts {
            if self.body[inst].block.is_some() {
                self.erase(inst);
            }
        }
        blocks.iter().for_each(|&block| self.set_name(block, ""));
        let kept: Vec<_> = self.blocks().filter(|block| !erased.contains(block)).collect();
        for (index, block) in kept.iter().enumerate() {
            self.body.blocks[block.index()].next = kept.get(index + 1).copied();
        }
        self.replace_addresses(blocks);
    }

    /// Erases the blocks to which no path leads from the entry, and gives their number.
    pub fn erase_unreachable_blocks(&mut self) -> usize {
        let reachable: FxHashSet<_> = reverse_post_order(&self.body).into_iter().collect();
        let unreachable: Vec<_> =
            self.blocks().filter(|block| !reachable.contains(block)).collect();
        self.erase_blocks(&unreachable);
        unreachable.len()
    }

    fn replace_addresses(&mut self, erased: &[BlockId]) {
        let addresses: FxHashSet<_> = erased
            .iter()
            .filter_map(|&block| self.module.block_address(self.function, block))
            .collect();
        if addresses.is_empty() {
            return;
        }
        let mut rewriter = Rewriter::new(self.module, |module: &mut Module, id| {
            let ty = addresses.contains(&id).then(|| module.constant(id).ty)?;
            let (op, operands) = (Op::Cast(CastOp::IntToPtr), [module.int(TypeId::I32, 1)].into());
            let cast = ConstExpr { op, flags: Flags::empty(), operands, in_range: None };
            Some(module.intern_constant(ty, ConstantKind::Expr(cast.into())))
        });
        // The module lacks this body while it is edited.
        self.body = std::mem::take(&mut self.body).remapped(&mut rewriter);
        rewriter.whole_module();
        self.uses = super::UseLists::new(&self.body);
    }
}
