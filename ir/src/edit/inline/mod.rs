//! Inlining a call.
//!
//! ```text
//! head:                           head:
//!   %r = call i32 @abs(i32 %x)      %negative = icmp slt i32 %x, 0     the callee's entry block
//!   use(%r)                         br i1 %negative, label %flip, label %keep
//!                                 flip: ... br label %tail             each `ret` is a branch
//!                                 keep: ... br label %tail
//!                                 tail:
//!                                   %r = phi i32 [ %minus, %flip ], [ %x, %keep ]
//!                                   use(%r)
//! ```

mod legality;
mod metadata;

use rustc_hash::FxHashMap;

pub use self::legality::InlineError;
use self::metadata::InlinedNodes;
use crate::model::ids::Run;
use crate::{
    BlockId, Body, ConstantKind, Editor, Flags, GlobalId, Inst, InstId, NewInst, Op, Operand,
    Position, Symbol, TypeId,
};

/// Whether it is an `alloca` of a fixed size, which in the entry block is part of the frame.
fn is_fixed_alloca(body: &Body, inst: InstId) -> bool {
    matches!(body[inst].op, Op::Alloca(..))
        && !body[inst].flags.contains(Flags::INALLOCA)
        && body.operands(inst).iter().all(|operand| operand.as_const().is_some())
}

impl Editor<'_> {
    /// Replaces a call with a copy of its callee's code, whose debug locations say where it was
    /// inlined. On an error nothing has changed.
    ///
    /// It checks that the program keeps its meaning, not that inlining is wanted: `noinline` is for
    /// you to heed. The rest of the call's block moves to a new one, so take a block's calls last
    /// first.
    pub fn inline_call(&mut self, call: InstId) -> Result<(), InlineError> {
        let (callee, source) = self.inlinable_callee(call)?;
        let head = self.body[call].block.ok_or(InlineError::UnknownCallee)?;
        let tail = self.split_block(call);
        if head == BlockId::ENTRY {
            self.keep_allocas_in_entry(tail);
        }
        let returns = self.copy_code(callee, &source, call, head, tail);

        let ty = self.body[call].ty;
        match returns[..] {
            _ if ty == TypeId::VOID => self.erase(call),
            [] => self.erase(call),
            // In unreachable code a call can be its own argument, and so its own result.
            [value, _] if value != call.into() => self.replace(call, value),
            _ => {
                let phi = self.insert(Position::Start(tail), NewInst::new(Op::Phi, ty, returns));
                self.replace(call, phi);
            }
        }

        // The caller can no longer promise that its loops end, unless the callee did.
        let [own, theirs] =
            [self.function, callee].map(|function| self.module.global_attributes(function));
        if self.module.word_attribute(theirs, "mustprogress").is_none() {
            let own = self.module.without_attribute(own, "mustprogress");
            self.module.set_global_attributes(self.function, own);
        }
        Ok(())
    }

    fn keep_allocas_in_entry(&mut self, tail: BlockId) {
        for inst in self.block_insts(tail).collect::<Vec<_>>() {
            if is_fixed_alloca(&self.body, inst) {
                self.move_to(inst, Position::End(BlockId::ENTRY));
            }
        }
    }

    /// Puts the callee's code between `head` and `tail`. Gives each returned value and its block.
    fn copy_code(
        &mut self,
        callee: GlobalId,
        source: &Body,
        call: InstId,
        head: BlockId,
        tail: BlockId,
    ) -> Vec<Operand> {
        let args = self.body.operands(call)[1..].iter().copied();
        let mut copies: FxHashMap<_, _> = source.params().map(Operand::from).zip(args).collect();
        let mut nodes = InlinedNodes::new(self, callee, call);

        // Operands may refer forwards, so all is first made without them.
        let (mut block, mut insts) = (head, Vec::new());
        for old_block in source.blocks() {
            if old_block != BlockId::ENTRY {
                block = self.add_block_after(block);
                self.copy_name(source[old_block].name, block.into());
            }
            copies.insert(old_block.into(), block.into());
            for old in source.block_insts(old_block) {
                if nodes.leaves_out(self.module, source, old) {
                    continue;
                }
                // A `tail` call promises not to touch the frame, which is now the caller's.
                let (flags, ty) = (source[old].flags - Flags::TAIL, source[old].ty);
                let new = self.body.push_inst(Inst::new(source[old].op, flags, ty, Run::default()));
                match is_fixed_alloca(source, old) {
                    true => self.place(new, Position::Start(BlockId::ENTRY)),
                    false => self.place(new, Position::End(block)),
                }
                self.copy_name(source[old].name, new.into());
                copies.insert(old.into(), new.into());
                insts.push((old, new, block));
            }
        }

        let mut returns = Vec::new();
        for (old, new, block) in insts {
            let operands: Vec<_> = (source.operands(old).iter())
                .map(|&operand| match operand {
                    Operand::Node(node) => Operand::Node(nodes.operand(self.module, node)),
                    Operand::Wrapper(wrapper) => self.copy_wrapper(source, wrapper, &copies),
                    _ => copies.get(&operand).copied().unwrap_or(operand),
                })
                .collect();
            if source[old].op == Op::Ret {
                returns
                    .extend(operands.first().into_iter().flat_map(|&value| [value, block.into()]));
                self.rewrite(new, Op::Br, [tail.into()]);
            } else {
                self.rewrite(new, source[old].op, operands);
            }
            let attachments = nodes.attachments(self.module, source, old);
            self.set_attachments(new, attachments);
        }
        returns
    }

    fn copy_name(&mut self, name: Option<Symbol>, to: Operand) {
        if let Some(name) = name {
            let name = self.module.bytes(name).into_owned();
            self.set_name(to, name);
        }
    }

    fn copy_wrapper(
        &mut self,
        source: &Body,
        wrapper: InstId,
        copies: &FxHashMap<Operand, Operand>,
    ) -> Operand {
        let copy = |value: &Operand| match (copies.get(value), *value) {
            (Some(&copy), _) => copy,
            (None, Operand::Inst(erased)) => {
                self.module.intern_constant(source[erased].ty, ConstantKind::Poison).into()
            }
            (None, other) => other,
        };
        let values: Vec<_> = source.operands(wrapper).iter().map(copy).collect();
        self.wrap(source[wrapper].op, values)
    }
}
