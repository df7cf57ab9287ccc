//! Expansions on integers, for scalars and vectors alike.

use kerf_ir::{BinaryOp, Predicate};
use spirv::{Op, OpenclStd100Op as OpenCl};

use crate::binary::{Shape, Ty, Value, Writer};
use crate::code;
use crate::refusal::Result;

/// -1, 0 or 1.
pub fn three_way(
    out: &mut Writer<'_>,
    [less, greater]: [Predicate; 2],
    left: Value,
    right: Value,
    ty: Ty,
) -> Result<Value> {
    let is_less = code::compare(out, less, left, right)?;
    let is_greater = code::compare(out, greater, left, right)?;
    let (minus_one, otherwise) = (out.number(ty, u64::MAX), out.select_number(is_greater, ty, 1));
    Ok(out.select(is_less, minus_one, otherwise))
}

/// The wrapped result, and whether it differs from the true one.
pub fn with_overflow(
    out: &mut Writer<'_>,
    op: BinaryOp,
    is_signed: bool,
    left: Value,
    right: Value,
) -> Result<(Value, Value)> {
    let result = code::integer_operation(out, op, left, right)?;
    let overflows = match (op, is_signed) {
        (BinaryOp::Add, false) => out.test(Op::ULessThan, result, left),
        (BinaryOp::Sub, false) => out.test(Op::ULessThan, left, right),
        (BinaryOp::Add | BinaryOp::Sub, true) => {
            // The result must lie on the side of `left` that the sign of `right` says.
            let should_fall = if op == BinaryOp::Add { Op::SLessThan } else { Op::SGreaterThan };
            let should_fall = out.test_with(should_fall, right, 0);
            let has_fallen = out.test(Op::SLessThan, result, left);
            out.binary(Op::LogicalNotEqual, should_fall, has_fallen)
        }
        (_, false) => {
            let high = out.opencl(OpenCl::u_mul_hi, left.ty, [left, right]);
            out.test_with(Op::INotEqual, high, 0)
        }
        (_, true) => {
            let high = out.opencl(OpenCl::s_mul_hi, left.ty, [left, right]);
            let sign =
                out.binary_with(Op::ShiftRightArithmetic, result, (out.bits(left.ty) - 1).into());
            out.test(Op::INotEqual, high, sign)
        }
    };
    Ok((result, overflows))
}

pub fn funnel_shift_left(out: &mut Writer<'_>, high: Value, low: Value, count: Value) -> Value {
    funnel_shift(out, (high, Op::ShiftLeftLogical), (low, Op::ShiftRightLogical), count)
}

pub fn funnel_shift_right(out: &mut Writer<'_>, high: Value, low: Value, count: Value) -> Value {
    funnel_shift(out, (low, Op::ShiftRightLogical), (high, Op::ShiftLeftLogical), count)
}

/// For 32 bits to the left: `high << n | low >> 1 >> 31 - n`. The other half moves in two steps,
/// because a single shift by 32, for a count of 0, is undefined.
fn funnel_shift(
    out: &mut Writer<'_>,
    kept: (Value, Op),
    incoming: (Value, Op),
    count: Value,
) -> Value {
    let bits = u64::from(out.bits(count.ty));
    let count = out.binary_with(Op::UMod, count, bits);
    let last_bit = out.number(count.ty, bits - 1);
    let rest = out.binary(Op::ISub, last_bit, count);
    let kept = out.binary(kept.1, kept.0, count);
    let first_step = out.binary_with(incoming.1, incoming.0, 1);
    let incoming = out.binary(incoming.1, first_step, rest);
    out.binary(Op::BitwiseOr, kept, incoming)
}

/// Swaps neighbouring groups, then neighbouring pairs of groups, and so on: `abcd`, `badc`, `dcba`.
pub fn reverse(out: &mut Writer<'_>, value: Value, group: u32) -> Value {
    let bits = out.bits(value.ty);
    let width = bits.next_power_of_two().max(8);
    let wide = out.with_lanes_of(value.ty, Shape::Int(width));
    let mut reversed = out.resize(value, wide);
    for step in (group.ilog2()..width.ilog2()).map(|power| 1_u64 << power) {
        // 0x5555…, 0x3333…, 0x0F0F… and so on.
        let lower_groups = u64::MAX / ((1 << step) + 1);
        let lower = out.binary_with(Op::BitwiseAnd, reversed, lower_groups);
        let raised = out.binary_with(Op::ShiftLeftLogical, lower, step);
        let upper = out.binary_with(Op::ShiftRightLogical, reversed, step);
        let lowered = out.binary_with(Op::BitwiseAnd, upper, lower_groups);
        reversed = out.binary(Op::BitwiseOr, raised, lowered);
    }
    if width > bits {
        reversed = out.binary_with(Op::ShiftRightLogical, reversed, (width - bits).into());
    }
    out.resize(reversed, value.ty)
}
