//! The operands and result that each operation takes.

use rustc_hash::FxHashSet;

use super::{Breach, Verdict, Verifier, require};
use crate::{
    Body, CastOp, ConstantKind, Flags, GlobalId, InstId, Op, Operand, RmwOp, Type, TypeId,
};

const LABEL: TypeId = TypeId::LABEL;
const TOKEN: TypeId = TypeId::TOKEN;

/// What an operation takes, for a message.
fn expectation(op: Op) -> &'static str {
    use CastOp::*;
    match op {
        Op::FNeg => "a floating-point operand of the result's type",
        Op::Freeze => "one value of the result's type",
        Op::Binary(op) if op.is_float() => "two floating-point operands of the result's type",
        Op::Binary(_) => "two integer operands of the result's type",
        Op::Compare(predicate) if predicate.is_float() => {
            "two floating-point operands of one type, giving `i1`"
        }
        Op::Compare(_) => "two integers or pointers of one type, giving `i1`",
        Op::Cast(Trunc) => "an integer, giving a narrower one",
        Op::Cast(ZExt | SExt) => "an integer, giving a wider one",
        Op::Cast(FpTrunc) => "a floating-point number, giving a narrower one",
        Op::Cast(FpExt) => "a floating-point number, giving a wider one",
        Op::Cast(FpToUi | FpToSi) => "a floating-point number, giving an integer",
        Op::Cast(UiToFp | SiToFp) => "an integer, giving a floating-point number",
        Op::Cast(PtrToInt | PtrToAddr) => "a pointer, giving an integer",
        Op::Cast(IntToPtr) => "an integer, giving a pointer",
        Op::Cast(AddrSpaceCast) => "a pointer, giving one in another address space",
        Op::Cast(BitCast) => "numbers of the result's width, or a pointer in its address space",
        Op::Select => "an `i1` and two values of the result's type",
        Op::ExtractElement => "a vector and an integer, giving an element",
        Op::InsertElement => "a vector of the result's type, an element and an integer",
        Op::ShuffleVector => {
            "two vectors of one type and a constant vector of their lanes as `i32`"
        }
        Op::ExtractValue => "an aggregate and the indices of a member of the result's type",
        Op::InsertValue => "an aggregate of the result's type, a member and its indices",
        Op::GetElementPtr(_) => "a pointer and integers that index a sized type",
        Op::Br => "a block, or an `i1` and two blocks",
        Op::Switch => "an integer, a block, and cases of that integer's type with their blocks",
        Op::IndirectBr => "a pointer and blocks",
        Op::Phi => "pairs of a value of the result's type and a block",
        Op::VaArg | Op::Load(..) => "a pointer, giving a sized value",
        Op::Alloca(..) => "a sized type and at most an integer, giving a pointer",
        Op::Store(..) => "a sized value and a pointer",
        Op::CmpXchg(..) => "a pointer and two integers or pointers, giving one and an `i1`",
        Op::AtomicRmw(..) => "a pointer and a value of the result's type that suits the operation",
        Op::CleanupRet | Op::CatchRet | Op::CatchSwitch { .. } => "a pad and blocks",
        Op::CatchPad | Op::CleanupPad => "a parent pad and values, giving a `token`",
        Op::Resume | Op::LandingPad => "an exception value",
        Op::DebugRecord(_) => "metadata",
        Op::AsMetadata | Op::ArgList => "it only as an operand",
        Op::Ret | Op::Unreachable | Op::Fence(_) | Op::Call(..) => "no such operands",
    }
}

impl Verifier<'_> {
    #[cold]
    fn ill_typed(&self, op: Op, result: TypeId, types: &[TypeId]) -> Breach {
        Breach::new(format!(
            "the operands or result of `{}` have the wrong types: expected {}, found `({})` giving `{}`",
            op.keyword(),
            expectation(op),
            self.type_list(types),
            self.module.type_to_string(result)
        ))
    }

    fn picks_lanes_of(&self, mask: Operand, vector: TypeId) -> bool {
        let (Some(mask), Some((len, scalable))) = (mask.as_const(), self.types.lanes(vector))
        else {
            return false;
        };
        let mask = self.module.constant(mask);
        let is_lane = |&lane: &_| match self.module.constant(lane).kind {
            ConstantKind::Undef | ConstantKind::Poison => true,
            _ => self.module.unsigned(lane).is_some_and(|index| index < 2 * u64::from(len)),
        };
        self.types.is_scalable(mask.ty) == scalable
            && match mask.kind {
                ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
                ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                    !scalable && mask.operands().iter().all(is_lane)
                }
                _ => false,
            }
    }

    /// The operations that only compute a value, and so can be constant expressions too.
    pub fn check_value(
        &self,
        op: Op,
        result: TypeId,
        operands: &[Operand],
        types: &[TypeId],
    ) -> Verdict {
        let (module, t) = (self.module, &self.types);
        let is_mask_for = |mask, ty| t.int_bits(mask) == Some(1) && t.lanes(mask) == t.lanes(ty);
        let holds = match (op, types) {
            (Op::FNeg, &[ty]) => ty == result && t.float_bits(ty).is_some(),
            (Op::Freeze, &[ty]) => ty == result && t.is_storable(ty),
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
                    && t.is_storable(result)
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
                    && module.is_vector(mask)
                    && self.picks_lanes_of(operands[2], left);
                let has_elements = module.is_vector(left)
                    && module.scalar_type(left) == module.scalar_type(result);
                left == right && is_mask && has_elements && t.lanes(mask) == t.lanes(result)
            }
            (Op::ExtractValue, &[aggregate, _, ..]) => {
                module.indexed_type(aggregate, &operands[1..]) == Some(result)
            }
            (Op::InsertValue, &[aggregate, member, _, ..]) => {
                aggregate == result
                    && module.indexed_type(aggregate, &operands[2..]) == Some(member)
            }
            (Op::GetElementPtr(source), [_, ..]) => t.can_index(source, result, operands, types),
            _ => false,
        };
        if holds { Ok(()) } else { Err(self.ill_typed(op, result, types)) }
    }

    /// Any instruction but a call, whose operands have these `types`.
    pub fn check_operation(
        &self,
        function: GlobalId,
        body: &Body,
        id: InstId,
        types: &[TypeId],
    ) -> Verdict {
        let (module, t, inst, operands) = (self.module, &self.types, &body[id], body.operands(id));
        let are_labels = |types: &[TypeId]| types.iter().all(|&ty| ty == LABEL);
        let holds = match (inst.op, types) {
            (Op::Ret, returned) => {
                let declared = module.function_type(module.value_type(function)).0;
                let found = match *returned {
                    [] => TypeId::VOID,
                    [ty] => ty,
                    _ => return Err(Breach::new("a `ret` takes at most one value")),
                };
                return self.expect(
                    "the returned value does not have the function's result type",
                    declared,
                    found,
                );
            }
            (Op::Br, [LABEL] | [TypeId::I1, LABEL, LABEL])
            | (Op::Unreachable | Op::Fence(_), []) => true,
            (Op::Resume, &[ty]) => t.is_storable(ty) || ty == TOKEN,
            (Op::Switch, &[ty, LABEL, ref cases @ ..]) => {
                let mut seen = FxHashSet::default();
                let are_unique = operands[2..].iter().step_by(2).all(|case| {
                    case.as_const().is_some_and(|constant| module.constant(constant).is_number())
                        && seen.insert(case)
                });
                require(are_unique, "the cases of a `switch` must be different constants")?;
                t.is_int(ty) && cases.chunks(2).all(|case| case == [ty, LABEL])
            }
            (Op::IndirectBr, &[address, ref blocks @ ..]) => {
                t.is_pointer(address) && are_labels(blocks)
            }
            (Op::CleanupRet, [TOKEN] | [TOKEN, LABEL]) | (Op::CatchRet, [TOKEN, LABEL]) => true,
            (Op::CatchSwitch { .. }, [TOKEN, LABEL, blocks @ ..]) => {
                inst.ty == TOKEN && are_labels(blocks)
            }
            (Op::CatchPad | Op::CleanupPad, [TOKEN, ..]) => inst.ty == TOKEN,
            (Op::LandingPad, _) => t.is_storable(inst.ty) || inst.ty == TOKEN,
            (Op::Phi, pairs) => {
                t.is_storable(inst.ty) && pairs.chunks(2).all(|pair| pair == [inst.ty, LABEL])
            }
            (Op::VaArg, &[list]) => t.is_pointer(list) && t.is_storable(inst.ty),
            (Op::Alloca(ty, _), count @ ([] | [_])) => {
                t.is_sized(ty) && t.is_pointer(inst.ty) && count.iter().all(|&ty| t.is_int(ty))
            }
            (Op::Load(..), &[from]) => t.is_pointer(from) && t.is_sized(inst.ty),
            (Op::Store(..), &[value, to]) => t.is_pointer(to) && t.is_sized(value),
            (Op::CmpXchg(..), &[at, old, new]) => {
                let gives_pair = matches!(module.ty(inst.ty),
                Type::Struct { fields, packed: false } if **fields == [old, TypeId::I1]);
                t.is_pointer(at) && old == new && (t.is_int(old) || t.is_pointer(old)) && gives_pair
            }
            (Op::AtomicRmw(op, ..), &[at, value]) => {
                let fits = match op {
                    RmwOp::Xchg if inst.flags.contains(Flags::ELEMENTWISE) => t.is_sized(value),
                    RmwOp::Xchg => matches!(
                        module.ty(value),
                        Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Pointer(_)
                    ),
                    _ if op.keyword().starts_with('f') => t.float_bits(value).is_some(),
                    _ if inst.flags.contains(Flags::ELEMENTWISE) => t.int_bits(value).is_some(),
                    _ => t.is_int(value),
                };
                t.is_pointer(at) && value == inst.ty && fits
            }
            (Op::DebugRecord(_), types) => types.iter().all(|&ty| ty == TypeId::METADATA),
            _ => return self.check_value(inst.op, inst.ty, operands, types),
        };
        if holds { Ok(()) } else { Err(self.ill_typed(inst.op, inst.ty, types)) }
    }
}
