//! Arithmetic and comparisons. SPIR-V's bool is no integer, so `i1` has forms of its own.

use kerf_ir::{BinaryOp, Flags, Operand, Predicate};
use spirv::{Capability, Decoration, FPFastMathMode, Op};

use super::Code;
use crate::Version;
use crate::binary::{Shape, Value, Writer};
use crate::refusal::{Result, refuse};

fn opcode(op: BinaryOp) -> Result<Op> {
    Ok(match op {
        BinaryOp::Add => Op::IAdd,
        BinaryOp::Sub => Op::ISub,
        BinaryOp::Mul => Op::IMul,
        BinaryOp::UDiv => Op::UDiv,
        BinaryOp::SDiv => Op::SDiv,
        BinaryOp::URem => Op::UMod,
        BinaryOp::SRem => Op::SRem,
        BinaryOp::Shl => Op::ShiftLeftLogical,
        BinaryOp::LShr => Op::ShiftRightLogical,
        BinaryOp::AShr => Op::ShiftRightArithmetic,
        BinaryOp::And => Op::BitwiseAnd,
        BinaryOp::Or => Op::BitwiseOr,
        BinaryOp::Xor => Op::BitwiseXor,
        BinaryOp::FAdd => Op::FAdd,
        BinaryOp::FSub => Op::FSub,
        BinaryOp::FMul => Op::FMul,
        BinaryOp::FDiv => Op::FDiv,
        BinaryOp::FRem => Op::FRem,
        _ => refuse!("the instruction {}", op.keyword()),
    })
}

/// An operation on integers of any width, `i1` too.
pub fn integer_operation(
    out: &mut Writer<'_>,
    op: BinaryOp,
    left: Value,
    right: Value,
) -> Result<Value> {
    let opcode = match op {
        _ if !out.is_bool(left.ty) => opcode(op)?,
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor => Op::LogicalNotEqual,
        BinaryOp::Mul | BinaryOp::And => Op::LogicalAnd,
        BinaryOp::Or => Op::LogicalOr,
        // Any count but 0 is poison, so no optimised code has these.
        BinaryOp::Shl | BinaryOp::LShr => refuse!("a {} of i1", op.keyword()),
        // The only divisor is 1, and an arithmetic shift repeats the one bit.
        BinaryOp::URem | BinaryOp::SRem => return Ok(out.null(left.ty)),
        _ => return Ok(left),
    };
    Ok(out.binary(opcode, left, right))
}

/// A comparison of numbers or bools.
pub fn compare(
    out: &mut Writer<'_>,
    predicate: Predicate,
    left: Value,
    right: Value,
) -> Result<Value> {
    use Predicate::*;
    if out.is_bool(left.ty) {
        // With a sign, true is -1 and so the lesser.
        let (op, kept, negated) = match predicate {
            Eq => return Ok(out.binary(Op::LogicalEqual, left, right)),
            Ne => return Ok(out.binary(Op::LogicalNotEqual, left, right)),
            Ugt | Slt => (Op::LogicalAnd, left, right),
            Uge | Sle => (Op::LogicalOr, left, right),
            Ult | Sgt => (Op::LogicalAnd, right, left),
            _ => (Op::LogicalOr, right, left),
        };
        let negated = out.op(Op::LogicalNot, negated.ty, negated);
        return Ok(out.binary(op, kept, negated));
    }
    let op = match predicate {
        Eq => Op::IEqual,
        Ne => Op::INotEqual,
        Ugt => Op::UGreaterThan,
        Uge => Op::UGreaterThanEqual,
        Ult => Op::ULessThan,
        Ule => Op::ULessThanEqual,
        Sgt => Op::SGreaterThan,
        Sge => Op::SGreaterThanEqual,
        Slt => Op::SLessThan,
        Sle => Op::SLessThanEqual,
        FOeq => Op::FOrdEqual,
        FOgt => Op::FOrdGreaterThan,
        FOge => Op::FOrdGreaterThanEqual,
        FOlt => Op::FOrdLessThan,
        FOle => Op::FOrdLessThanEqual,
        FOne => Op::FOrdNotEqual,
        FOrd => Op::Ordered,
        FUno => Op::Unordered,
        FUeq => Op::FUnordEqual,
        FUgt => Op::FUnordGreaterThan,
        FUge => Op::FUnordGreaterThanEqual,
        FUlt => Op::FUnordLessThan,
        FUle => Op::FUnordLessThanEqual,
        FUne => Op::FUnordNotEqual,
        FFalse | FTrue => {
            let ty = out.with_lanes_of(left.ty, Shape::Bool);
            return Ok(out.number(ty, (predicate == FTrue).into()));
        }
        _ => refuse!("the comparison {}", predicate.keyword()),
    };
    Ok(out.test(op, left, right))
}

impl Code<'_, '_> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        left: Operand,
        right: Operand,
    ) -> Result<Value> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if op.is_float() {
            self.forbids_fusion |=
                matches!(op, BinaryOp::FAdd | BinaryOp::FSub) && !flags.contains(Flags::CONTRACT);
            let result = self.out().binary(opcode(op)?, left, right);
            self.allow_fast_math(result, flags)?;
            return Ok(result);
        }
        let out = self.out();
        let result = integer_operation(out, op, left, right)?;
        for (flag, promise) in
            [(Flags::NSW, Decoration::NoSignedWrap), (Flags::NUW, Decoration::NoUnsignedWrap)]
        {
            if flags.contains(flag)
                && !out.is_bool(result.ty)
                && (out.needs.try_version(Version::V1_4)
                    || out.needs.try_extension("SPV_KHR_no_integer_wrap_decoration"))
            {
                out.decorate(result.id, promise);
            }
        }
        Ok(result)
    }

    fn allow_fast_math(&mut self, result: Value, flags: Flags) -> Result {
        if !flags.intersects(Flags::FAST) {
            return Ok(());
        } else if self.translator.options.permits("SPV_KHR_float_controls2") {
            refuse!("a fast-math flag under SPV_KHR_float_controls2");
        }
        let out = self.out();
        let mut mode = FPFastMathMode::FAST;
        if !flags.contains(Flags::FAST) {
            mode = FPFastMathMode::NONE;
            mode.set(FPFastMathMode::NOT_NAN, flags.contains(Flags::NNAN));
            mode.set(FPFastMathMode::NOT_INF, flags.contains(Flags::NINF));
            mode.set(FPFastMathMode::NSZ, flags.contains(Flags::NSZ));
            mode.set(FPFastMathMode::ALLOW_RECIP, flags.contains(Flags::ARCP));
            if flags.intersects(Flags::CONTRACT | Flags::REASSOC)
                && out.needs.try_capability(Capability::FPFastMathModeINTEL)
            {
                mode.set(FPFastMathMode::ALLOW_CONTRACT, flags.contains(Flags::CONTRACT));
                mode.set(FPFastMathMode::ALLOW_REASSOC, flags.contains(Flags::REASSOC));
            }
        }
        if !mode.is_empty() {
            out.decorate(result.id, (Decoration::FPFastMathMode, mode));
        }
        Ok(())
    }

    pub(super) fn comparison(
        &mut self,
        predicate: Predicate,
        left: Operand,
        right: Operand,
    ) -> Result<Value> {
        let left = self.value(left)?;
        let right = self.value_as(right, left.ty)?;
        let out = self.out();
        if out.pointer_parts(left.ty).is_none() {
            return compare(out, predicate, left, right);
        }
        // Not `OpPtrEqual`: SYCL's compilers held that back until 2026, and older drivers crash on it.
        let (left, right) = (out.address_bits_of(left), out.address_bits_of(right));
        compare(out, predicate, left, right)
    }
}
