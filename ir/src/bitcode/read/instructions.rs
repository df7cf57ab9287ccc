//! Instruction records. Each method stages operands in the order of the model.

use super::constants::{binary_op, flags_of};
use super::{Reader, Result, Slots, alignment, fail, known, lookup};
use crate::bitcode::codes::inst as code;
use crate::bitcode::flags::{self, decode_signed};
use crate::layout::DefaultSpaces;
use crate::{
    Atomic, BlockId, CallKind, CastOp, Constant, ConstantKind, Flags, Op, Operand, Ordering,
    Predicate, RmwOp, Type, TypeId,
};

/// An instruction but for its operands.
type Head = (Op, Flags, TypeId);

fn effect(op: Op) -> Result<Head> {
    Ok((op, Flags::empty(), TypeId::VOID))
}

fn flag_if(slot: u64, flag: Flags) -> Flags {
    if slot != 0 { flag } else { Flags::empty() }
}

fn ordering(slot: u64) -> Result<Ordering> {
    known(Ordering::from_code(slot), "memory ordering", slot)
}

fn block(slot: u64) -> Operand {
    BlockId::new(slot.min(u32::MAX.into()) as usize).into()
}

impl Reader<'_> {
    /// Stages a value that comes with its type, and returns that.
    #[inline(always)]
    fn typed(&mut self, slots: &mut Slots<'_>) -> Result<TypeId> {
        let value = self.typed_value(slots)?;
        self.code.staged.push(value.operand);
        Ok(value.ty)
    }

    /// Stages a value whose type is known.
    fn untyped(&mut self, slots: &mut Slots<'_>, ty: TypeId) -> Result<()> {
        let operand = self.value(self.absolute(slots.next()?), ty)?;
        self.code.staged.push(operand);
        Ok(())
    }

    fn blocks(&mut self, slots: &[u64]) {
        self.code.staged.extend(slots.iter().copied().map(block));
    }

    fn atomic(&self, slots: &mut Slots<'_>) -> Result<Atomic> {
        Ok(Atomic {
            ordering: ordering(slots.next()?)?,
            scope: lookup(&self.sync_scopes, "synchronisation scope", slots.next()?)?,
        })
    }

    fn derived(&mut self, op: Op, types: &[TypeId]) -> Result<TypeId> {
        self.module
            .result_type(op, types)
            .map_or_else(|| fail(format!("these are not the operands of `{}`", op.keyword())), Ok)
    }

    pub(super) fn instruction(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<Head> {
        let (op, ty) = match code {
            code::BINARY | code::COMPARE => {
                let ty = self.typed(slots)?;
                self.untyped(slots, ty)?;
                match (code, slots.next()?) {
                    (code::BINARY, op) => (
                        binary_op(
                            op,
                            matches!(self.module.ty(self.module.scalar_type(ty)), Type::Float(_)),
                        )?,
                        ty,
                    ),
                    (_, number) => (
                        Op::Compare(known(Predicate::from_code(number), "predicate", number)?),
                        self.module.shaped_like(ty, TypeId::I1),
                    ),
                }
            }
            code::CAST => {
                self.typed(slots)?;
                let (ty, op) = (self.ty(slots.next()?)?, slots.next()?);
                (Op::Cast(known(CastOp::from_code(op), "cast", op)?), ty)
            }
            code::UNARY => (Op::FNeg, self.typed(slots).and_then(|ty| slots.next().map(|_| ty))?),
            code::FREEZE => (Op::Freeze, self.typed(slots)?),
            code::SELECT => {
                let ty = self.typed(slots)?;
                self.untyped(slots, ty)?;
                self.typed(slots)?;
                self.code.staged.rotate_right(1);
                (Op::Select, ty)
            }
            code::GEP => {
                let (flags, op) = (slots.next()?, Op::GetElementPtr(self.ty(slots.next()?)?));
                let mut types = [self.typed(slots)?; 2];
                while !slots.is_empty() {
                    types[1] = Some(self.typed(slots)?)
                        .filter(|&ty| self.module.is_vector(ty))
                        .unwrap_or(types[1]);
                }
                return Ok((op, flags_of(op, flags)?, self.derived(op, &types)?));
            }
            code::PHI => {
                let ty = self.ty(slots.next()?)?;
                while let Some(&[distance, from]) = slots.0.split_off(..2) {
                    let value = self.value(self.absolute(decode_signed(distance) as u64), ty)?;
                    self.code.staged.extend([value, block(from)]);
                }
                (Op::Phi, ty)
            }
            code::EXTRACT_ELEMENT..=code::SHUFFLE | code::EXTRACT_VALUE | code::INSERT_VALUE => {
                self.member_access(code, slots)?
            }
            code::VA_ARG => {
                self.ty(slots.next()?).and_then(|ty| self.untyped(slots, ty))?;
                (Op::VaArg, self.ty(slots.next()?)?)
            }
            code::CALL | code::INVOKE | code::CALL_BR => return self.call(code, slots),
            code::ALLOCA
            | code::LOAD
            | code::ATOMIC_LOAD
            | code::STORE
            | code::ATOMIC_STORE
            | code::FENCE
            | code::CMPXCHG
            | code::ATOMIC_RMW => {
                return self.memory_access(code, slots);
            }
            _ => return self.control(code, slots),
        };
        Ok((op, flags_of(op, slots.optional())?, ty))
    }

    fn member_access(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<(Op, TypeId)> {
        let whole = self.typed(slots)?;
        Ok(match code {
            code::EXTRACT_ELEMENT => (
                Op::ExtractElement,
                self.typed(slots)
                    .and_then(|index| self.derived(Op::ExtractElement, &[whole, index]))?,
            ),
            code::INSERT_ELEMENT => {
                self.untyped(slots, self.module.scalar_type(whole))?;
                self.typed(slots)?;
                (Op::InsertElement, whole)
            }
            code::SHUFFLE => {
                self.untyped(slots, whole)?;
                let mask = self.typed(slots)?;
                self.spell_out_mask();
                (Op::ShuffleVector, self.derived(Op::ShuffleVector, &[whole, whole, mask])?)
            }
            _ => {
                if code == code::INSERT_VALUE {
                    self.typed(slots)?;
                }
                let first = self.code.staged.len();
                self.code
                    .staged
                    .extend(slots.rest().iter().map(|&slot| Operand::Index(slot as u32)));
                match self.module.indexed_type(whole, &self.code.staged[first..]) {
                    Some(member) if code == code::EXTRACT_VALUE => (Op::ExtractValue, member),
                    Some(_) => (Op::InsertValue, whole),
                    None => return fail("the indices select no member"),
                }
            }
        })
    }

    /// LLVM prints each lane of the mask that was staged last, even if all are equal.
    fn spell_out_mask(&mut self) {
        const MOST_LANES: u64 = 1 << 16;
        if let Some(Operand::Const(mask)) = self.code.staged.last_mut()
            && let &Constant { ty, kind: ConstantKind::Splat(lane) } = self.module.constant(*mask)
            && let Some(len @ ..=MOST_LANES) = self.module.member_count(ty)
        {
            let lanes = ConstantKind::Aggregate(vec![lane; len as usize].into());
            *mask = self.module.intern_constant(ty, lanes);
        }
    }

    fn memory_access(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<Head> {
        match code {
            code::ALLOCA => return self.alloca(slots),
            code::FENCE => return effect(Op::Fence(self.atomic(slots)?)),
            _ => self.typed(slots)?,
        };
        let ty = if matches!(code, code::LOAD | code::ATOMIC_LOAD) {
            self.ty(slots.next()?)?
        } else {
            self.typed(slots)?
        };
        if code == code::CMPXCHG {
            self.untyped(slots, ty)?;
            let (volatile, atomic, failure) =
                (slots.next()?, self.atomic(slots)?, ordering(slots.next()?)?);
            let flags = flag_if(volatile, Flags::VOLATILE) | flag_if(slots.next()?, Flags::WEAK);
            return Ok((
                Op::CmpXchg(alignment(slots.optional())?, atomic, failure),
                flags,
                self.module.exchange_type(ty),
            ));
        }
        let (first, flags) = (slots.next()?, flag_if(slots.next()?, Flags::VOLATILE));
        if code == code::ATOMIC_RMW {
            let (op, atomic) = (
                known(
                    RmwOp::from_code(first & !code::RMW_IS_ELEMENTWISE),
                    "atomic operation",
                    first,
                )?,
                self.atomic(slots)?,
            );
            let flags = flags | flag_if(first & code::RMW_IS_ELEMENTWISE, Flags::ELEMENTWISE);
            return Ok((Op::AtomicRmw(op, alignment(slots.optional())?, atomic), flags, ty));
        }
        let atomic = matches!(code, code::ATOMIC_LOAD | code::ATOMIC_STORE)
            .then(|| self.atomic(slots))
            .transpose()?;
        if matches!(code, code::LOAD | code::ATOMIC_LOAD) {
            return Ok((Op::Load(alignment(first)?, atomic), flags, ty));
        }
        self.code.staged.swap(0, 1);
        Ok((Op::Store(alignment(first)?, atomic), flags, TypeId::VOID))
    }

    fn alloca(&mut self, slots: &mut Slots<'_>) -> Result<Head> {
        let (ty, count_type) = (self.ty(slots.next()?)?, self.ty(slots.next()?)?);
        let count = self.value(slots.next()?, count_type)?;
        let is_one = count_type == TypeId::I32
            && count
                .as_const()
                .is_some_and(|constant| self.module.constant(constant).as_int() == Some(1));
        self.code.staged.extend((!is_one).then_some(count));
        let (flags, bits) = flags::decode(flags::ALLOCA, slots.next()?);
        let align = alignment(bits & 31 | bits >> 8 << 5)?;
        let default =
            *self.code.alloca_space.get_or_insert_with(|| DefaultSpaces::of(&self.module).alloca);
        let space = if slots.is_empty() { default } else { slots.narrow()? };
        Ok((Op::Alloca(ty, align), flags, self.module.intern_type(Type::Pointer(space))))
    }

    fn call(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<Head> {
        let (attributes, bits) = (slots.next()?, slots.next()?);
        let (kind, convention, destinations) = match code {
            code::CALL => (CallKind::Call, bits >> 1, Vec::new()),
            code::INVOKE => (CallKind::Invoke, bits, slots.take(2)?.to_vec()),
            _ => {
                let (default, count) = (slots.next()?, slots.next()?);
                (CallKind::CallBr, bits >> 1, [&[default], slots.take(count)?].concat())
            }
        };
        let mut flags = if kind == CallKind::Call {
            flags::decode(flags::TAIL, bits).0
        } else {
            Flags::empty()
        };
        if kind == CallKind::Call && bits & code::CALL_HAS_FLAGS != 0 {
            flags |= flags_of(Op::FNeg, slots.next()?)?;
        }
        let ty = self.ty(slots.next()?)?;
        let Type::Function { result, params, variadic } = self.module.ty(ty) else {
            return fail("a call has no function type");
        };
        let (result, arity, variadic) = (*result, params.len(), *variadic);
        self.typed(slots)?;
        for index in 0..arity {
            match self.module.function_type(ty).1[index] {
                TypeId::LABEL => self.blocks(slots.take(1)?),
                param => self.untyped(slots, param)?,
            }
        }
        while variadic && !slots.is_empty() {
            self.typed(slots)?;
        }
        let signature =
            self.signature(attributes, ty, convention as u32 & 1023, self.code.staged.len() - 1)?;
        self.code.staged.append(&mut self.code.bundles);
        self.blocks(&destinations);
        Ok((Op::Call(kind, signature), flags, result))
    }

    fn control(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<Head> {
        effect(match code {
            code::RET if slots.is_empty() => Op::Ret,
            code::RET => self.typed(slots).map(|_| Op::Ret)?,
            code::RESUME => self.typed(slots).map(|_| Op::Resume)?,
            code::UNREACHABLE => Op::Unreachable,
            code::BR => {
                let targets = slots.take(if slots.0.len() == 1 { 1 } else { 2 })?;
                if targets.len() == 2 {
                    self.untyped(slots, TypeId::I1)?;
                }
                self.blocks(targets);
                Op::Br
            }
            code::SWITCH => {
                let ty = self.ty(slots.next()?)?;
                self.untyped(slots, ty)?;
                self.blocks(slots.take(1)?);
                while let Some(&[case, target]) = slots.0.split_off(..2) {
                    self.code.staged.extend([self.constant(case)?.into(), block(target)]);
                }
                Op::Switch
            }
            code::INDIRECT_BR => {
                self.ty(slots.next()?).and_then(|ty| self.untyped(slots, ty))?;
                self.blocks(slots.rest());
                Op::IndirectBr
            }
            code::LANDING_PAD => {
                let (ty, flags) = (self.ty(slots.next()?)?, flag_if(slots.next()?, Flags::CLEANUP));
                (0..slots.next()?)
                    .try_for_each(|_| slots.next().and(self.typed(slots)).map(drop))?;
                return Ok((Op::LandingPad, flags, ty));
            }
            code::CLEANUP_RET..=code::CATCH_SWITCH => return self.funclet(code, slots),
            _ => return fail("the instruction is of an unknown kind"),
        })
    }

    fn funclet(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<Head> {
        self.untyped(slots, TypeId::TOKEN)?;
        let op = match code {
            code::CLEANUP_RET | code::CATCH_RET => {
                self.blocks(slots.rest());
                return effect(if code == code::CATCH_RET { Op::CatchRet } else { Op::CleanupRet });
            }
            code::CATCH_SWITCH => {
                let unwinds = slots.next()? < slots.0.len() as u64;
                self.blocks(slots.rest());
                Op::CatchSwitch { unwinds }
            }
            _ => {
                (0..slots.next()?).try_for_each(|_| self.typed(slots).map(drop))?;
                if code == code::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }
            }
        };
        Ok((op, Flags::empty(), TypeId::TOKEN))
    }
}
