//! The instructions of `OpenCL.std`.

use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use spirv::{FPRoundingMode, OpenclStd100Op as Op, StorageClass};

use super::signature::Class::{Float, I32, Int, Number};
use super::signature::Slot::*;
use super::signature::{Argument, Pointee, Signature, Slot};
use crate::binary::{Shape, Ty, Value, Writer};
use crate::code::{Call, Code};
use crate::refusal::Result;

fn signature_of(op: Op) -> Signature {
    const LANES: Slot = Literal(16);
    const ROUNDING: Slot = Literal(FPRoundingMode::RTN as u32);
    const HALVES: Slot = Writes(Pointee::Half);
    let (class, result, operands): (_, _, &[Slot]) = match op {
        Op::fract | Op::modf | Op::sincos => (Float, Same, &[Same, Writes(Pointee::Same)]),
        Op::frexp | Op::lgamma_r => (Float, Same, &[Same, Writes(Pointee::Words)]),
        Op::remquo => (Float, Same, &[Same, Same, Writes(Pointee::Words)]),
        Op::ilogb => (Float, Lanes(I32), &[Same]),
        Op::ldexp | Op::pown | Op::rootn => (Float, Same, &[Same, Lanes(I32)]),
        Op::nan => (Float, Same, &[Lanes(Int)]),
        Op::length | Op::fast_length => (Float, Element, &[Same]),
        Op::distance | Op::fast_distance => (Float, Element, &[Same, Same]),
        Op::s_mul24 | Op::u_mul24 => (I32, Same, &[Same, Same]),
        Op::s_mad24 | Op::u_mad24 => (I32, Same, &[Same, Same, Same]),
        Op::s_upsample | Op::u_upsample => (Int, Lanes(Int), &[Same, Same]),
        Op::bitselect => (Number, Same, &[Same, Same, Same]),
        Op::select => (Number, Same, &[Same, Same, Lanes(Int)]),
        Op::shuffle => (Number, Same, &[AnyLanes(Number), Lanes(Int)]),
        Op::shuffle2 => (Number, Same, &[AnyLanes(Number), AnyLanes(Number), Lanes(Int)]),
        Op::vloadn => (Number, Same, &[Size, Reads(Pointee::Element), LANES]),
        Op::vstoren => (Number, Void, &[Same, Size, Writes(Pointee::Element)]),
        Op::vload_half => (Float, Same, &[Size, Reads(Pointee::Half)]),
        Op::vload_halfn | Op::vloada_halfn => (Float, Same, &[Size, Reads(Pointee::Half), LANES]),
        Op::vstore_half | Op::vstore_halfn | Op::vstorea_halfn => {
            (Float, Void, &[Same, Size, HALVES])
        }
        Op::vstore_half_r | Op::vstore_halfn_r | Op::vstorea_halfn_r => {
            (Float, Void, &[Same, Size, HALVES, ROUNDING])
        }
        Op::prefetch => (Number, Void, &[Reads(Pointee::Named), Size]),
        _ => {
            // The set is numbered by groups, and the rest have one type throughout.
            let is_integer = (Op::s_abs..=Op::u_mul24).contains(&op) || op >= Op::u_abs;
            let grammar = OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(op as u32);
            let count = grammar.map_or(0, |grammar| grammar.operands.len());
            (if is_integer { Int } else { Float }, Same, &[Same; 3][..count.min(3)])
        }
    };
    Signature { class, result, operands }
}

/// The rules that a signature cannot state.
fn has_fitting_details(out: &Writer<'_>, op: Op, result: Ty, arguments: &[Argument]) -> bool {
    let ty = |position: usize| arguments[position].value().map_or(result, |value| value.ty);
    let (last, lanes) = (arguments.len() - 1, out.lanes(result));
    match op {
        Op::nan | Op::select => out.bits(ty(last)) == out.bits(result),
        Op::cross => matches!(lanes, 3 | 4),
        Op::length
        | Op::fast_length
        | Op::distance
        | Op::fast_distance
        | Op::normalize
        | Op::fast_normalize => out.lanes(ty(0)) <= 4,
        Op::s_upsample | Op::u_upsample => out.bits(result) == 2 * out.bits(ty(0)),
        Op::shuffle | Op::shuffle2 => {
            [lanes, out.lanes(ty(0))].iter().all(|lanes| matches!(lanes, 2 | 4 | 8 | 16))
                && (out.scalar(ty(0)), ty(0)) == (out.scalar(result), ty(last - 1))
                && out.bits(ty(last)) == out.bits(result)
        }
        Op::vloadn | Op::vload_halfn | Op::vloada_halfn => {
            lanes > 1 && arguments[last] == Argument::Literal(lanes)
        }
        Op::vload_half => lanes == 1,
        Op::vstoren => out.lanes(ty(0)) > 1,
        Op::vstore_half | Op::vstore_half_r => out.lanes(ty(0)) == 1 && out.bits(ty(0)) > 16,
        Op::vstore_halfn | Op::vstorea_halfn | Op::vstore_halfn_r | Op::vstorea_halfn_r => {
            out.lanes(ty(0)) > 1 && out.bits(ty(0)) > 16
        }
        Op::prefetch => matches!(
            out.pointer_parts(ty(0)),
            Some((StorageClass::CrossWorkgroup, pointee)) if Number.holds(out, pointee)
        ),
        _ => true,
    }
}

impl Code<'_, '_> {
    pub fn opencl_builtin(&mut self, op: Op, call: Call<'_>) -> Result<Option<Value>> {
        let ty = self.translator.ty(call.result)?;
        if op == Op::printf {
            return self.printf(ty, call).map(Some);
        }
        let arguments = self.fit(signature_of(op), ty, call)?;
        let out = self.out();
        if !has_fitting_details(out, op, ty, &arguments) {
            return Err(call.misfit());
        }
        let result = out.opencl(op, ty, arguments);
        Ok(Some(result).filter(|_| out.shape(ty) != Shape::Void))
    }

    fn printf(&mut self, ty: Ty, call: Call<'_>) -> Result<Value> {
        let values =
            call.args.iter().map(|&arg| self.plain_value(arg)).collect::<Result<Vec<_>>>()?;
        let out = self.out();
        match values.first().and_then(|format| out.pointer_parts(format.ty)) {
            _ if out.shape(ty) != Shape::Int(32) => return Err(call.misfit()),
            None | Some((StorageClass::Input, _)) => return Err(call.misfit()),
            Some((StorageClass::UniformConstant, _)) => {}
            Some((class, _)) => {
                out.needs.extension("SPV_EXT_relaxed_printf_string_address_space", || {
                    format!("a format of printf in {class:?} storage")
                })
            }
        }
        Ok(out.opencl(Op::printf, ty, values))
    }
}
