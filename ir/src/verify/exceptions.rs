//! How the instructions of exception handling refer to each other.

use super::{Verdict, Verifier, each_inst, require};
use crate::{BlockId, Body, CallKind, Flags, InstId, Op, Operand, Type, TypeId};

impl Verifier<'_> {
    /// Operand types and the places of pads in their blocks have passed already.
    pub fn check_exception_handling(&self, body: &Body) -> Verdict {
        // By block: its first instruction that is no phi.
        let mut leaders = vec![None; body.blocks.len()];
        for block in body.blocks() {
            let is_leader = |&inst: &InstId| !matches!(body[inst].op, Op::Phi | Op::DebugRecord(_));
            leaders[block.index()] = body.block_insts(block).find(is_leader);
        }
        let leader = |operand: &Operand| leaders[operand.as_block()?.index()];
        let leads_to =
            |operand: &Operand, op| leader(operand).is_some_and(|pad| body[pad].op == op);
        let op_of = |operand: Operand| operand.as_inst().map(|inst| body[inst].op);
        let check_parent = |parent: Operand| {
            let is_none =
                parent.as_const().is_some_and(|constant| self.module.constant(constant).is_zero());
            require(
                is_none || matches!(op_of(parent), Some(Op::CatchPad | Op::CleanupPad)),
                "the parent of a pad must be `none`, a `catchpad` or a `cleanuppad`",
            )
        };
        let check_unwinding = |inst: InstId, target: &Operand| {
            let is_valid = !leads_to(target, Op::LandingPad) && !leads_to(target, Op::CatchPad);
            require(is_valid, "a pad can only unwind to a `catchswitch` or `cleanuppad`")?;
            let own = if body[inst].op == Op::CleanupRet {
                body.operands(inst)[0].as_inst()
            } else {
                Some(inst)
            };
            require(leader(target) != own, "a pad cannot unwind to itself")
        };
        let mut exception = None;
        let mut check_exception = |ty: TypeId| {
            self.expect("a function has one type of exception", *exception.get_or_insert(ty), ty)
        };

        each_inst(body, |id| {
            let (inst, operands) = (&body[id], body.operands(id));
            if matches!(
                inst.op,
                Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. }
            ) {
                require(inst.block() != Some(BlockId::ENTRY), "the entry block cannot be a pad")?;
            }
            match inst.op {
                Op::LandingPad => {
                    let acts = !operands.is_empty() || inst.flags.contains(Flags::CLEANUP);
                    require(acts, "a `landingpad` needs a clause or `cleanup`")?;
                    let is_clause = |clause: &Operand| {
                        let ty = clause
                            .as_const()
                            .map(|constant| self.module.ty(self.module.constant(constant).ty));
                        matches!(ty, Some(Type::Pointer(_) | Type::Array { .. }))
                    };
                    require(
                        operands.iter().all(is_clause),
                        "a clause must be a constant pointer or array",
                    )?;
                    check_exception(inst.ty)
                }
                Op::Resume => check_exception(self.module.type_of(body, operands[0])),
                Op::Call(CallKind::Invoke, _) => require(
                    !operands.last().is_some_and(|target| leads_to(target, Op::CatchPad)),
                    "only its `catchswitch` may lead to a `catchpad`",
                ),
                Op::CatchSwitch { unwinds } => {
                    check_parent(operands[0])?;
                    let (handlers, unwind) =
                        operands[1..].split_at(operands.len() - 1 - usize::from(unwinds));
                    let is_own = |handler: &Operand| {
                        leader(handler).is_some_and(|pad| {
                            body[pad].op == Op::CatchPad && body.operands(pad)[0] == id.into()
                        })
                    };
                    require(
                        !handlers.is_empty() && handlers.iter().all(is_own),
                        "the handlers of a `catchswitch` must be `catchpad`s within it",
                    )?;
                    unwind.iter().try_for_each(|target| check_unwinding(id, target))
                }
                Op::CatchPad => require(
                    matches!(op_of(operands[0]), Some(Op::CatchSwitch { .. })),
                    "the parent of a `catchpad` must be a `catchswitch`",
                ),
                Op::CleanupPad => check_parent(operands[0]),
                Op::CatchRet => require(
                    op_of(operands[0]) == Some(Op::CatchPad),
                    "a `catchret` must leave a `catchpad`",
                ),
                Op::CleanupRet => {
                    require(
                        op_of(operands[0]) == Some(Op::CleanupPad),
                        "a `cleanupret` must leave a `cleanuppad`",
                    )?;
                    operands[1..].iter().try_for_each(|target| check_unwinding(id, target))
                }
                _ => Ok(()),
            }
        })
    }
}
