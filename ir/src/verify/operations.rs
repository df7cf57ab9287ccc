//! The operands and result that each operation takes.

use rustc_hash::FxHashSet;

use super::globals::{check_constant, is_storable};
use super::{Breach, Verdict, require};
use crate::{
    Body, CallKind, CallParts, CastOp, GlobalId, InstId, Module, Op, Operand, Ordering, RmwOp,
    Type, TypeId,
};

const LABEL: TypeId = TypeId::LABEL;
const TOKEN: TypeId = TypeId::TOKEN;

/// Questions about types. "Like" includes vectors of the kind.
#[derive(Clone, Copy)]
struct Types<'m>(&'m Module);

impl Types<'_> {
    fn int_bits(self, ty: TypeId) -> Option<u32> {
        if let Type::Int(bits) = self.0.ty(self.0.scalar_type(ty)) { Some(*bits) } else { None }
    }

    fn byte_bits(self, ty: TypeId) -> Option<u32> {
        if let Type::Byte(bits) = self.0.ty(self.0.scalar_type(ty)) { Some(*bits) } else { None }
    }

    fn float_bits(self, ty: TypeId) -> Option<u32> {
        if let Type::Float(kind) = self.0.ty(self.0.scalar_type(ty)) {
            Some(kind.bits())
        } else {
            None
        }
    }

    fn space(self, ty: TypeId) -> Option<u32> {
        if let Type::Pointer(space) = self.0.ty(self.0.scalar_type(ty)) {
            Some(*space)
        } else {
            None
        }
    }

    fn lanes(self, ty: TypeId) -> Option<(u32, bool)> {
        if let Type::Vector { len, scalable, .. } = self.0.ty(ty) {
            Some((*len, *scalable))
        } else {
            None
        }
    }

    fn is_int(self, ty: TypeId) -> bool {
        matches!(self.0.ty(ty), Type::Int(_))
    }

    fn is_pointer(self, ty: TypeId) -> bool {
        matches!(self.0.ty(ty), Type::Pointer(_))
    }

    /// The width of a number or a vector of numbers, and whether it scales.
    fn width(self, ty: TypeId) -> Option<(u64, bool)> {
        let (lanes, scalable) = self.lanes(ty).unwrap_or((1, false));
        let bits = match self.0.ty(ty) {
            Type::X86Mmx => 64,
            Type::X86Amx => 8192,
            _ => self.int_bits(ty).or(self.float_bits(ty)).or(self.byte_bits(ty))?,
        };
        Some((u64::from(bits) * u64::from(lanes), scalable))
    }

    fn can_cast(self, op: CastOp, from: TypeId, to: TypeId) -> bool {
        use CastOp::*;
        let both = |first: Option<u32>, second: Option<u32>| {
            first.zip(second).filter(|_| self.lanes(from) == self.lanes(to))
        };
        let (ints, floats) = (
            both(self.int_bits(from), self.int_bits(to)),
            both(self.float_bits(from), self.float_bits(to)),
        );
        match op {
            Trunc => ints.is_some_and(|(from, to)| from > to),
            ZExt | SExt => ints.is_some_and(|(from, to)| from < to),
            FpTrunc => floats.is_some_and(|(from, to)| from > to),
            FpExt => floats.is_some_and(|(from, to)| from < to),
            FpToUi | FpToSi => both(self.float_bits(from), self.int_bits(to)).is_some(),
            UiToFp | SiToFp => both(self.int_bits(from), self.float_bits(to)).is_some(),
            PtrToInt | PtrToAddr => both(self.space(from), self.int_bits(to)).is_some(),
            IntToPtr => both(self.int_bits(from), self.space(to)).is_some(),
            AddrSpaceCast => {
                both(self.space(from), self.space(to)).is_some_and(|(from, to)| from != to)
            }
            BitCast if self.byte_bits(from).is_some() && self.space(to).is_some() => true,
            BitCast if self.space(from).is_some() && self.byte_bits(to).is_some() => true,
            BitCast if self.space(from).is_some() => {
                let [from_lanes, to_lanes] =
                    [from, to].map(|it| self.lanes(it).unwrap_or((1, false)));
                self.space(from) == self.space(to) && from_lanes == to_lanes
            }
            BitCast => self.width(from).is_some() && self.width(from) == self.width(to),
        }
    }

    fn can_index(
        self,
        source: TypeId,
        result: TypeId,
        operands: &[Operand],
        types: &[TypeId],
    ) -> bool {
        let has_lanes =
            |&ty: &TypeId| self.lanes(ty).is_none_or(|it| Some(it) == self.lanes(result));
        let step = |ty: TypeId, index: &Operand| match self.0.shape(ty) {
            Type::Struct { .. } => {
                let index = self.0.constant(index.as_const()?);
                let lane = index.operands().first().map_or(index, |&it| self.0.constant(it));
                let number = if lane.is_zero() { 0 } else { lane.as_int()? };
                self.0
                    .member_type(ty, number as u64)
                    .filter(|_| self.int_bits(index.ty) == Some(32))
            }
            _ => self.0.member_type(ty, 0),
        };
        self.space(result).is_some()
            && self.space(types[0]) == self.space(result)
            && types.iter().all(has_lanes)
            && types[1..].iter().all(|&it| self.int_bits(it).is_some())
            && operands.iter().skip(2).try_fold(source, step).is_some()
    }
}

fn ill_typed(op: Op) -> Breach {
    Breach::new(format!("the operands or result of `{}` have the wrong types", op.keyword()))
}

/// The operations that only compute a value, and so can be constant expressions too.
pub(super) fn check_value(
    module: &Module,
    op: Op,
    result: TypeId,
    operands: &[Operand],
    types: &[TypeId],
) -> Verdict {
    let t = Types(module);
    let is_mask_for = |mask, ty| t.int_bits(mask) == Some(1) && t.lanes(mask) == t.lanes(ty);
    let holds = match (op, types) {
        (Op::FNeg, &[ty]) => ty == result && t.float_bits(ty).is_some(),
        (Op::Freeze, &[ty]) => ty == result,
        (Op::Binary(op), &[left, right]) => {
            let bits = if op.is_float() { t.float_bits(left) } else { t.int_bits(left) };
            left == right && left == result && bits.is_some()
        }
        (Op::Compare(predicate), &[left, right]) => {
            let kind = if predicate.is_float() {
                t.float_bits(left)
            } else {
                t.int_bits(left).or(t.space(left))
            };
            left == right && kind.is_some() && is_mask_for(result, left)
        }
        (Op::Cast(op), &[from]) => t.can_cast(op, from, result),
        (Op::Select, &[condition, then, otherwise]) => {
            then == result
                && otherwise == result
                && (condition == TypeId::I1 || is_mask_for(condition, result))
        }
        (Op::ExtractElement, &[vector, index]) => {
            module.is_vector(vector) && module.scalar_type(vector) == result && t.is_int(index)
        }
        (Op::InsertElement, &[vector, element, index]) => {
            module.is_vector(vector)
                && vector == result
                && module.scalar_type(vector) == element
                && t.is_int(index)
        }
        (Op::ShuffleVector, &[left, right, mask]) => {
            let is_mask = operands[2].as_const().is_some()
                && t.int_bits(mask) == Some(32)
                && module.is_vector(mask);
            let has_elements =
                module.is_vector(left) && module.scalar_type(left) == module.scalar_type(result);
            left == right && is_mask && has_elements && t.lanes(mask) == t.lanes(result)
        }
        (Op::ExtractValue, &[aggregate, _, ..]) => {
            module.indexed_type(aggregate, &operands[1..]) == Some(result)
        }
        (Op::InsertValue, &[aggregate, member, _, ..]) => {
            aggregate == result && module.indexed_type(aggregate, &operands[2..]) == Some(member)
        }
        (Op::GetElementPtr(source), [_, ..]) => t.can_index(source, result, operands, types),
        _ => false,
    };
    if holds { Ok(()) } else { Err(ill_typed(op)) }
}

pub(super) fn check_inst(module: &Module, function: GlobalId, body: &Body, id: InstId) -> Verdict {
    let (inst, operands) = (&body[id], body.operands(id));
    for &operand in operands {
        match operand {
            Operand::Const(constant) => check_constant(module, constant)?,
            Operand::Inst(used) => {
                require(body[used].block().is_some(), "an erased instruction is used")?
            }
            _ => {}
        }
    }
    if let Some(call) = body.call(id) {
        return check_call(module, body, call, inst.ty);
    }
    let types: Vec<_> = operands.iter().map(|&it| module.type_of(body, it)).collect();
    let t = Types(module);
    let are_labels = |types: &[TypeId]| types.iter().all(|&it| it == LABEL);
    let is_sized = |ty| is_storable(module, ty) && !matches!(module.shape(ty), Type::Named(_));
    let holds = match (inst.op, &types[..]) {
        (Op::Ret, returned) => {
            let declared = module.function_type(module.value_type(function)).0;
            let fits = returned == [declared] || (returned.is_empty() && declared == TypeId::VOID);
            return require(fits, "the returned value does not have the function's result type");
        }
        (Op::Br, [LABEL] | [TypeId::I1, LABEL, LABEL])
        | (Op::Unreachable | Op::Fence(_), [])
        | (Op::Resume, [_]) => true,
        (Op::Switch, &[ty, LABEL, ref cases @ ..]) => {
            let mut seen = FxHashSet::default();
            let are_unique = operands[2..]
                .iter()
                .step_by(2)
                .all(|it| it.as_const().is_some() && seen.insert(it));
            require(are_unique, "the cases of a `switch` must be different constants")?;
            t.is_int(ty) && cases.chunks(2).all(|case| case == [ty, LABEL])
        }
        (Op::IndirectBr, &[address, ref blocks @ ..]) => {
            t.is_pointer(address) && are_labels(blocks)
        }
        (Op::CleanupRet, [TOKEN] | [TOKEN, LABEL]) | (Op::CatchRet, [TOKEN, LABEL]) => true,
        (Op::CatchSwitch { .. }, [TOKEN, LABEL, blocks @ ..]) => are_labels(blocks),
        (Op::CatchPad | Op::CleanupPad, [TOKEN, ..]) | (Op::LandingPad, _) => true,
        (Op::Phi, pairs) => pairs.chunks(2).all(|pair| pair == [inst.ty, LABEL]),
        (Op::VaArg, &[list]) => t.is_pointer(list),
        (Op::Alloca(ty, _), count @ ([] | [_])) => {
            is_sized(ty) && t.is_pointer(inst.ty) && count.iter().all(|&it| t.is_int(it))
        }
        (Op::Load(_, atomic), &[from]) => {
            let releases = atomic
                .is_some_and(|it| matches!(it.ordering, Ordering::Release | Ordering::AcqRel));
            require(!releases, "a load cannot release")?;
            t.is_pointer(from) && is_sized(inst.ty)
        }
        (Op::Store(_, atomic), &[value, to]) => {
            let acquires = atomic
                .is_some_and(|it| matches!(it.ordering, Ordering::Acquire | Ordering::AcqRel));
            require(!acquires, "a store cannot acquire")?;
            t.is_pointer(to) && is_sized(value)
        }
        (Op::CmpXchg(..), &[at, old, new]) => {
            t.is_pointer(at)
                && old == new
                && (t.is_int(old) || t.is_pointer(old))
                && module.member_type(inst.ty, 0) == Some(old)
        }
        (Op::AtomicRmw(op, ..), &[at, value]) => {
            let fits = match op {
                RmwOp::Xchg => is_sized(value),
                _ if op.keyword().starts_with('f') => t.float_bits(value).is_some(),
                _ if inst.flags.contains(crate::Flags::ELEMENTWISE) => t.int_bits(value).is_some(),
                _ => t.is_int(value),
            };
            t.is_pointer(at) && value == inst.ty && fits
        }
        (Op::DebugRecord(_), types) => types.iter().all(|&it| it == TypeId::METADATA),
        _ => return check_value(module, inst.op, inst.ty, operands, &types),
    };
    if holds { Ok(()) } else { Err(ill_typed(inst.op)) }
}

fn check_call(module: &Module, body: &Body, call: CallParts<'_>, ty: TypeId) -> Verdict {
    let (result, params, variadic) = module.function_type(module.signature(call.signature).ty);
    require(
        Types(module).is_pointer(module.type_of(body, call.callee)),
        "the callee must be a pointer",
    )?;
    let has_count = call.args.len() == params.len() || (variadic && call.args.len() > params.len());
    let has_types = call
        .args
        .iter()
        .zip(params)
        .all(|(&argument, &param)| module.type_of(body, argument) == param);
    require(
        has_count && has_types && result == ty,
        "the arguments or result do not fit the type of the call",
    )?;
    let has_destinations = match call.kind {
        CallKind::Call => true,
        CallKind::Invoke => call.destinations.len() == 2,
        CallKind::CallBr => !call.destinations.is_empty(),
    };
    require(has_destinations, "this call lacks a block to go on in")?;

    // Any other function may be called with another type; that is only undefined when it happens.
    let callee = call.callee.as_const().and_then(|it| module.constant(it).as_global());
    let intrinsic = callee.filter(|&it| module.global_name(it).starts_with("llvm."));
    let declared = intrinsic.and_then(|it| module.global(it).function()).filter(|it| !it.implicit);
    let fits = declared
        .is_none_or(|it| module.signature(it.signature).ty == module.signature(call.signature).ty);
    require(fits, "an intrinsic must be called with its declared type")
}
