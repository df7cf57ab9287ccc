//! LLVM's intrinsics: an instruction where SPIR-V has one, and else an expansion.

mod byte_loops;
mod floats;
mod hints;
mod integers;
mod memory;
mod names;

use kerf_ir::{BinaryOp, Flags, Predicate};
use spirv::{Decoration, Op, OpenclStd100Op as OpenCl};

pub use self::byte_loops::ByteLoops;
use self::hints::Hint;
use crate::binary::{Shape, Ty, Value, Writer};
use crate::builtins::Class;
use crate::code::{self, Call, Code};
use crate::refusal::{Result, refuse};

#[derive(Clone, Copy)]
pub enum Intrinsic {
    /// An instruction of `OpenCL.std` on this many of the arguments.
    OpenCl(OpenCl, usize),
    /// One on a single float, and the faster one that `afn` permits.
    Approximable(OpenCl, OpenCl),
    Expansion(Expansion),
    Copy,
    Move,
    Fill,
    Hint(Hint),
}

/// An intrinsic that computes from its arguments alone.
#[derive(Clone, Copy)]
pub enum Expansion {
    Combine(Combination),
    /// With an initial value, for the floats' sums and products.
    Reduce(Combination),
    ThreeWay {
        less: Predicate,
        greater: Predicate,
    },
    WithOverflow {
        op: BinaryOp,
        is_signed: bool,
    },
    FunnelShiftLeft,
    FunnelShiftRight,
    /// Reverses the order of groups of this many bits.
    Reverse(u32),
    CountOnes,
    Saturate(Op),
    RoundToInteger(OpenCl),
    /// `frexp` or `modf`, which give their second result through memory.
    Split(OpenCl),
    IsClass,
}

/// A way to make one value of two.
#[derive(Clone, Copy)]
pub enum Combination {
    Integer(BinaryOp),
    /// The left one if the comparison holds.
    Choice(Predicate),
    Float(Op),
    OpenCl(OpenCl),
    Maximum,
    Minimum,
}

impl Combination {
    fn takes(self, out: &Writer<'_>, ty: Ty) -> bool {
        match self {
            Self::Integer(_) | Self::Choice(_) => {
                matches!(out.scalar_shape(ty), Shape::Int(_) | Shape::Bool)
            }
            _ => Class::Float.holds(out, ty),
        }
    }

    fn apply(self, out: &mut Writer<'_>, left: Value, right: Value) -> Result<Value> {
        Ok(match self {
            Self::Integer(op) => code::integer_operation(out, op, left, right)?,
            Self::Choice(predicate) => {
                let is_left = code::compare(out, predicate, left, right)?;
                out.select(is_left, left, right)
            }
            Self::Float(op) => out.binary(op, left, right),
            Self::OpenCl(op) => out.opencl(op, left.ty, [left, right]),
            Self::Maximum => floats::extreme(out, Op::FOrdGreaterThan, Op::BitwiseAnd, left, right),
            Self::Minimum => floats::extreme(out, Op::FOrdLessThan, Op::BitwiseOr, left, right),
        })
    }
}

impl Code<'_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, call: Call<'_>) -> Result<Option<Value>> {
        match intrinsic {
            Intrinsic::OpenCl(OpenCl::fma, _) if self.translator.options.permits("SPV_KHR_fma") => {
                refuse!("@{} under SPV_KHR_fma", call.name)
            }
            Intrinsic::OpenCl(op, count) => {
                let args = call.args.get(..count).ok_or_else(|| call.misfit())?;
                self.opencl_builtin(op, Call { args, ..call })
            }
            Intrinsic::Approximable(exact, native) => {
                let is_single = self.module.scalar_type(call.result) == kerf_ir::TypeId::FLOAT;
                let op = if is_single && call.flags.contains(Flags::AFN) { native } else { exact };
                self.opencl_builtin(op, call)
            }
            Intrinsic::Expansion(expansion) => match self.expand(expansion, call)? {
                None => Err(call.misfit()),
                result => Ok(result),
            },
            Intrinsic::Copy => self.copy_memory(call).map(|()| None),
            Intrinsic::Move => self.move_memory(call).map(|()| None),
            Intrinsic::Fill => self.fill_memory(call).map(|()| None),
            Intrinsic::Hint(hint) => self.hint(hint, call),
        }
    }

    /// `None` if the types are not those that the expansion is for.
    fn expand(&mut self, expansion: Expansion, call: Call<'_>) -> Result<Option<Value>> {
        use Expansion::*;
        let ty = self.translator.ty(call.result)?;
        let args = self.values(call.args)?;
        let Some(&first) = args.first() else { return Ok(None) };
        let known_last = call.args.last().and_then(|&last| self.known_number(last));
        let out = &mut self.translator.out;
        let is_integer = |ty| matches!(out.scalar_shape(ty), Shape::Int(_));
        let (is_float, is_uniform) =
            (Class::Float.holds(out, first.ty), args.iter().all(|arg| arg.ty == first.ty));
        let keeps_type = is_uniform && ty == first.ty;
        let keeps_lanes = out.lanes(ty) == out.lanes(first.ty);
        let second_result = match *out.members(ty) {
            [same, second] if same == first.ty && out.lanes(second) == out.lanes(same) => {
                Some(second)
            }
            _ => None,
        };

        Ok(Some(match (expansion, &args[..]) {
            (Combine(how), &[left, right]) if keeps_type && how.takes(out, ty) => {
                how.apply(out, left, right)?
            }
            (Reduce(how), &[ref start @ .., vector])
                if out.shape(vector.ty) == Shape::Vector(ty, out.lanes(vector.ty))
                    && how.takes(out, ty)
                    && start.iter().all(|start| start.ty == ty) =>
            {
                let mut parts = start.to_vec();
                parts.extend((0..out.lanes(vector.ty)).map(|index| out.lane(vector, index)));
                let result =
                    parts[1..].iter().try_fold(parts[0], |sum, &part| how.apply(out, sum, part))?;
                if matches!(how, Combination::Float(Op::FAdd))
                    && !call.flags.contains(Flags::CONTRACT)
                {
                    self.translator.uses.forbid_fusion(self.function.id);
                }
                result
            }
            (ThreeWay { less, greater }, &[left, right])
                if is_uniform && !is_float && keeps_lanes && is_integer(ty) =>
            {
                integers::three_way(out, [less, greater], left, right, ty)?
            }
            (WithOverflow { op, is_signed }, &[left, right])
                if is_uniform
                    && Class::Int.holds(out, left.ty)
                    && second_result.is_some_and(|flag| out.is_bool(flag)) =>
            {
                let (result, overflows) = integers::with_overflow(out, op, is_signed, left, right)?;
                out.pair(ty, result, overflows)
            }
            (FunnelShiftLeft, &[high, low, count]) if keeps_type && is_integer(ty) => {
                integers::funnel_shift_left(out, high, low, count)
            }
            (FunnelShiftRight, &[high, low, count]) if keeps_type && is_integer(ty) => {
                integers::funnel_shift_right(out, high, low, count)
            }
            (Reverse(group), &[value]) if keeps_type && is_integer(ty) => {
                integers::reverse(out, value, group)
            }
            (CountOnes, &[value]) if keeps_type && is_integer(ty) => {
                out.op(Op::BitCount, ty, value)
            }
            (Saturate(op), &[value]) if is_float && keeps_lanes && Class::Int.holds(out, ty) => {
                let result = out.op(op, ty, value);
                out.decorate(result.id, Decoration::SaturatedConversion);
                result
            }
            (RoundToInteger(rounding), &[value]) if is_float && keeps_lanes && is_integer(ty) => {
                let whole = out.opencl(rounding, value.ty, value);
                out.op(Op::ConvertFToS, ty, whole)
            }
            (Split(op), &[value])
                if is_float
                    && let Some(second) = second_result
                    && if op == OpenCl::modf {
                        second == value.ty
                    } else {
                        Class::I32.holds(out, second)
                    } =>
            {
                let room = self.temporary(second);
                let out = self.out();
                let first = out.opencl(op, value.ty, [value, room]);
                let second = out.op(Op::Load, second, room);
                out.pair(ty, first, second)
            }
            (IsClass, &[value, _])
                if is_float
                    && keeps_lanes
                    && out.is_bool(ty)
                    && let Some(classes) = known_last =>
            {
                floats::is_class(out, value, classes)
            }
            _ => return Ok(None),
        }))
    }
}
