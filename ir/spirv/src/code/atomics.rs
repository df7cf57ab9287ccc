//! Atomic instructions.

use kerf_ir::{Atomic, Flags, InstId, Op as IrOp, Operand, Ordering, RmwOp};
use spirv::{Decoration, MemorySemantics, Op, Scope};

use super::Code;
use crate::binary::{Shape, Ty, Value};
use crate::builtins::require_atomic;
use crate::refusal::{Result, refuse};

fn update_opcode(op: RmwOp) -> Result<Op> {
    Ok(match op {
        RmwOp::Xchg => Op::AtomicExchange,
        RmwOp::Add => Op::AtomicIAdd,
        RmwOp::Sub => Op::AtomicISub,
        RmwOp::And => Op::AtomicAnd,
        RmwOp::Or => Op::AtomicOr,
        RmwOp::Xor => Op::AtomicXor,
        RmwOp::Max => Op::AtomicSMax,
        RmwOp::Min => Op::AtomicSMin,
        RmwOp::UMax => Op::AtomicUMax,
        RmwOp::UMin => Op::AtomicUMin,
        RmwOp::FAdd | RmwOp::FSub => Op::AtomicFAddEXT,
        RmwOp::FMax => Op::AtomicFMaxEXT,
        RmwOp::FMin => Op::AtomicFMinEXT,
        _ => refuse!("atomicrmw {}", op.keyword()),
    })
}

impl Code<'_, '_> {
    pub(super) fn atomic(&mut self, id: InstId) -> Result<Option<Value>> {
        let inst = &self.body[id];
        let result = match (inst.op, self.body.operands(id)) {
            (IrOp::Fence(atomic), []) => {
                let order = self.scope_and_semantics(atomic)?;
                self.out().code.push(Op::MemoryBarrier, order);
                return Ok(None);
            }
            (IrOp::Store(_, Some(atomic)), &[value, pointer]) => {
                let value = self.value(value)?;
                let target = self.atomic_target(Op::AtomicStore, pointer, value.ty, atomic)?;
                self.out().code.push(Op::AtomicStore, (target, value));
                return Ok(None);
            }
            (IrOp::Load(_, Some(atomic)), &[pointer]) => {
                let ty = self.translator.ty(inst.ty)?;
                let target = self.atomic_target(Op::AtomicLoad, pointer, ty, atomic)?;
                return Ok(Some(self.out().op(Op::AtomicLoad, ty, target)));
            }
            (IrOp::AtomicRmw(op, _, atomic), &[pointer, value]) => {
                let (opcode, mut value) = (update_opcode(op)?, self.value(value)?);
                let target = self.atomic_target(opcode, pointer, value.ty, atomic)?;
                if op == RmwOp::FSub {
                    value = self.out().op(Op::FNegate, value.ty, value);
                }
                let old = self.out().op(opcode, value.ty, (target, value));
                if inst.flags.contains(Flags::VOLATILE) {
                    self.out().decorate(old.id, Decoration::Volatile);
                }
                self.decorate_with_alias_scopes(old)?;
                old
            }
            (IrOp::CmpXchg(_, atomic, on_failure), &[pointer, expected, new]) => {
                let op = Op::AtomicCompareExchange;
                let (expected, new) = (self.value(expected)?, self.value(new)?);
                let target = self.atomic_target(op, pointer, new.ty, atomic)?;
                let (on_failure, pair) = (self.semantics(on_failure), self.translator.ty(inst.ty)?);
                let out = self.out();
                let old = out.op(op, new.ty, (target, on_failure, new, expected));
                let is_stored = out.test(Op::IEqual, old, expected);
                out.pair(pair, old, is_stored)
            }
            (op, _) => refuse!("this form of {}", op.keyword()),
        };
        Ok(Some(result))
    }

    /// The pointer, scope and semantics with which each atomic instruction starts.
    fn atomic_target(
        &mut self,
        op: Op,
        pointer: Operand,
        ty: Ty,
        atomic: Atomic,
    ) -> Result<[Value; 3]> {
        if !matches!(self.out().shape(ty), Shape::Int(_) | Shape::Float(_)) {
            refuse!("an atomic operation on a pointer or a vector");
        }
        let pointer = self.pointer_to(pointer, ty)?;
        require_atomic(self.out(), op, pointer)?;
        let [scope, semantics] = self.scope_and_semantics(atomic)?;
        Ok([pointer, scope, semantics])
    }

    fn scope_and_semantics(&mut self, atomic: Atomic) -> Result<[Value; 2]> {
        let scope = match self.module.text(atomic.scope) {
            "" | "all_svm_devices" => Scope::CrossDevice,
            "device" => Scope::Device,
            "workgroup" => Scope::Workgroup,
            "subgroup" => Scope::Subgroup,
            "singlethread" | "work_item" => Scope::Invocation,
            other => refuse!("syncscope(\"{other}\")"),
        };
        Ok([self.out().word(scope as u32), self.semantics(atomic.ordering)])
    }

    fn semantics(&mut self, ordering: Ordering) -> Value {
        let semantics = match ordering {
            Ordering::Unordered | Ordering::Monotonic => MemorySemantics::RELAXED,
            Ordering::Acquire => MemorySemantics::ACQUIRE,
            Ordering::Release => MemorySemantics::RELEASE,
            Ordering::AcqRel => MemorySemantics::ACQUIRE_RELEASE,
            _ => MemorySemantics::SEQUENTIALLY_CONSISTENT,
        };
        self.out().word(semantics.bits())
    }
}
