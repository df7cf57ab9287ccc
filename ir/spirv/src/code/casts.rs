//! Conversions.

use kerf_ir::{CastOp, Operand, TypeId};
use spirv::Op;

use super::Code;
use crate::binary::{Shape, Ty, Value, Writer};
use crate::refusal::{Result, refuse};
use crate::symbols::pointer_cast;

impl Code<'_, '_> {
    pub(super) fn cast(&mut self, op: CastOp, operand: Operand, to: TypeId) -> Result<Value> {
        let (value, ty) = (self.value(operand)?, self.translator.ty(to)?);
        let opcode = match op {
            CastOp::AddrSpaceCast => {
                let (from, pointee) = self.translator.pointer_parts(value.ty)?;
                let to = self.translator.class_of(ty)?;
                let Some(opcode) = pointer_cast(from, to)? else { return Ok(value) };
                let ty = self.out().pointer(to, pointee);
                return Ok(self.out().op(opcode, ty, value));
            }
            CastOp::BitCast => return reinterpret(self.out(), value, ty),
            CastOp::Trunc | CastOp::ZExt => Op::UConvert,
            CastOp::SExt => Op::SConvert,
            CastOp::FpTrunc | CastOp::FpExt => Op::FConvert,
            CastOp::FpToUi => Op::ConvertFToU,
            CastOp::FpToSi => Op::ConvertFToS,
            CastOp::UiToFp => Op::ConvertUToF,
            CastOp::SiToFp => Op::ConvertSToF,
            CastOp::PtrToInt | CastOp::PtrToAddr => Op::ConvertPtrToU,
            CastOp::IntToPtr => Op::ConvertUToPtr,
            _ => refuse!("the instruction {}", op.keyword()),
        };
        Ok(convert(self.out(), opcode, value, ty))
    }
}

/// No conversion takes or gives a bool, so those go through an integer.
fn convert(out: &mut Writer<'_>, op: Op, mut value: Value, ty: Ty) -> Value {
    if out.is_bool(value.ty) {
        let if_true = if matches!(op, Op::SConvert | Op::ConvertSToF) { u64::MAX } else { 1 };
        if matches!(op, Op::UConvert | Op::SConvert) {
            return out.select_number(value, ty, if_true);
        }
        let integer = out.with_lanes_of(ty, Shape::Int(32));
        value = out.select_number(value, integer, if_true);
    }
    if !out.is_bool(ty) {
        return out.op(op, ty, value);
    }
    if op != Op::UConvert {
        let integer = out.with_lanes_of(ty, Shape::Int(32));
        value = out.op(op, integer, value);
    }
    let lowest = out.binary_with(Op::BitwiseAnd, value, 1);
    out.test_with(Op::INotEqual, lowest, 0)
}

fn reinterpret(out: &mut Writer<'_>, value: Value, ty: Ty) -> Result<Value> {
    Ok(match (out.scalar_shape(value.ty), out.scalar_shape(ty)) {
        _ if value.ty == ty => value,
        (Shape::Pointer(..), _) => value,
        (Shape::Bool, _) => {
            let packed = pack(out, value);
            out.bitcast(packed, ty)
        }
        (_, Shape::Bool) => unpack(out, value, ty),
        (Shape::Int(_) | Shape::Float(_), Shape::Int(_) | Shape::Float(_)) => {
            out.bitcast(value, ty)
        }
        _ => refuse!("a bitcast of a target type"),
    })
}

/// An integer with a bit for each lane of a vector of bools, the first lane lowest.
fn pack(out: &mut Writer<'_>, bools: Value) -> Value {
    let lanes = out.lanes(bools.ty);
    let ty = out.int(lanes);
    let mut packed = out.null(ty);
    for index in 0..lanes {
        let lane = out.lane(bools, index);
        let bit = out.select_number(lane, ty, 1 << index);
        packed = out.binary(Op::BitwiseOr, packed, bit);
    }
    packed
}

fn unpack(out: &mut Writer<'_>, value: Value, bools: Ty) -> Value {
    let integer = out.int(out.lanes(bools));
    let packed = out.bitcast(value, integer);
    let lanes = (0..out.lanes(bools)).map(|index| {
        let bit = out.binary_with(Op::BitwiseAnd, packed, 1 << index);
        out.test_with(Op::INotEqual, bit, 0)
    });
    let lanes = Vec::from_iter(lanes);
    let empty = out.undef(bools);
    let insert = |vector, (lane, index): (Value, u32)| {
        out.op(Op::CompositeInsert, bools, (lane, vector, index))
    };
    lanes.into_iter().zip(0..).fold(empty, insert)
}
