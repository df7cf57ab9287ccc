//! Blocks of constants, which may refer to later ones.

use std::ops::Range;

use super::{
    Block, BlockInfo, Extent, Reader, Result, Slots, Value, bytes_of, fail, known, lookup,
};
use crate::bitcode::codes::constant as code;
use crate::bitcode::flags::{self, decode_signed};
use crate::bitcode::{BitcodeError, Place};
use crate::{
    BinaryOp, BlockId, CastOp, ConstExpr, ConstId, ConstantKind, Flags, FloatKind, InRange,
    InlineAsm, Op, Operand, Predicate, Term, Type, TypeId,
};

const MOST_PARTS_OF_TABLE: u64 = 1 << 32;

/// What the value table holds for a constant that is not built yet.
const UNBUILT: Operand = Operand::Index(0);

/// The constants of a block that may hold others. Its buffers serve all blocks in turn.
#[derive(Default)]
pub(super) struct Records {
    /// By position in the block.
    pending: Vec<Option<Pending>>,
    slots: Vec<u64>,
}

struct Pending {
    code: u32,
    slots: Range<usize>,
    place: Place,
    is_started: bool,
}

/// The operands of one constant. Those that are not built yet are noted, to be built first.
struct Operands<'a> {
    values: &'a [Value],
    missing: Vec<usize>,
}

impl Operands<'_> {
    fn get(&mut self, number: u64) -> Result<ConstId> {
        match lookup(self.values, "value", number)?.operand {
            Operand::Const(id) => Ok(id),
            UNBUILT => {
                self.missing.push(number as usize);
                Ok(ConstId::new(0))
            }
            _ => fail("a constant holds a value that is not constant"),
        }
    }

    /// One character for each slot: `v` is a value, `t` its type, which the value table knows too.
    fn pattern(&mut self, slots: &mut Slots<'_>, pattern: &str) -> Result<Box<[ConstId]>> {
        let numbers = pattern.bytes().zip(slots.take(pattern.len() as u64)?);
        numbers.filter(|entry| entry.0 == b'v').map(|entry| self.get(*entry.1)).collect()
    }
}

/// From sign-rotated words, which are zero above the last.
pub(super) fn wide_integer(bits: u32, slots: &[u64]) -> ConstantKind {
    ConstantKind::from_words(
        bits,
        slots.iter().map(|&slot| decode_signed(slot) as u64).chain([0]).collect(),
    )
}

pub(super) fn binary_op(number: u64, is_float: bool) -> Result<Op> {
    known(BinaryOp::with_code(number, is_float).map(Op::Binary), "binary operation", number)
}

pub(super) fn flags_of(op: Op, slot: u64) -> Result<Flags> {
    match slot {
        0 => Ok(Flags::empty()),
        _ => match flags::decode(flags::bits_of(op), slot) {
            (flags, 0) => Ok(flags),
            _ => fail(format!("`{}` has flags that LLVM 23 does not know", op.keyword())),
        },
    }
}

impl<'s> Reader<'s> {
    pub(super) fn constant(&self, number: u64) -> Result<ConstId> {
        known(lookup(&self.values, "value", number)?.operand.as_const(), "constant", number)
    }

    pub(super) fn constants_block(&mut self, block: Block<'s>, info: &BlockInfo) -> Result<()> {
        let (first, mut ty) = (self.values.len(), TypeId::I32);
        let mut records = std::mem::take(&mut self.constant_records);
        block.for_each(info, |record, place| {
            let (operand, pending) = match (record.code, &*record.slots) {
                (code::SET_TYPE, slots) => {
                    return self.ty(Slots(slots).next()?).map(|next| ty = next);
                }
                (code::INT, &[value]) if let Type::Int(_) = self.module.ty(ty) => {
                    let number = ConstantKind::Int(decode_signed(value));
                    (self.module.intern_constant(ty, number).into(), None)
                }
                (code::ZERO, []) => {
                    (self.module.intern_constant(ty, ConstantKind::Zero).into(), None)
                }
                (code, slots) => {
                    let start = records.slots.len();
                    records.slots.extend_from_slice(slots);
                    let slots = start..records.slots.len();
                    (UNBUILT, Some(Pending { code, slots, place, is_started: false }))
                }
            };
            records.pending.push(pending);
            self.values.push(Value { operand, ty });
            Ok(())
        })?;

        let unbuilt =
            (first..self.values.len()).filter(|&index| self.values[index].operand == UNBUILT);
        let mut stack: Vec<_> = unbuilt.rev().collect();
        while let Some(&number) = stack.last() {
            let (UNBUILT, Some(record)) =
                (self.values[number].operand, &mut records.pending[number - first])
            else {
                stack.pop();
                continue;
            };
            let missing = self
                .build(number, record.code, Slots(&records.slots[record.slots.clone()]))
                .map_err(|error| error.at(record.place))?;
            if !missing.is_empty() && std::mem::replace(&mut record.is_started, true) {
                return Err(BitcodeError::new("a constant holds itself").at(record.place));
            }
            stack.extend(missing);
        }
        records.pending.clear();
        records.slots.clear();
        self.constant_records = records;
        Ok(())
    }

    /// Builds a constant, or else returns the numbers of those that it is waiting for.
    fn build(&mut self, number: usize, code: u32, mut slots: Slots<'_>) -> Result<Vec<usize>> {
        let values = std::mem::take(&mut self.values);
        let (ty, mut operands) =
            (values[number].ty, Operands { values: &values, missing: Vec::new() });
        let kind = self.constant_kind(code, ty, &mut slots, &mut operands);
        let missing = operands.missing;
        self.values = values;
        let mut kind = kind?;
        if !missing.is_empty() {
            return Ok(missing);
        }
        slots.finish()?;
        if let ConstantKind::Aggregate(members) = &kind
            && !self.module.are_members_of(ty, members)
        {
            return fail("the members of a constant do not fit its type");
        }
        // LLVM prints these as splats since version 20.
        if self.major >= Some(20)
            && self.module.is_vector(ty)
            && let Some(lane) = self.repeated_number(&kind)
        {
            kind = ConstantKind::Splat(lane);
        }
        let id = self.module.intern_constant(ty, kind);
        let parts = self.module.constant(id).operands();
        if !parts.is_empty() {
            let extent_of = |id: &ConstId| {
                self.constant_extents.get(id.index()).copied().filter(|extent| extent.parts > 0)
            };
            let extent = Extent::holding(
                parts.iter().map(|part| extent_of(part).unwrap_or(Extent { depth: 0, parts: 1 })),
            )?;
            // A table whose rows are equal is small as bitcode, and can be copied as such.
            let is_table = matches!(self.module.constant(id).kind, ConstantKind::Aggregate(_));
            match self.check_text_size(extent) {
                Err(_) if is_table && extent.parts <= MOST_PARTS_OF_TABLE => {
                    self.dialect.is_too_large_for_text = true
                }
                outcome => outcome?,
            }
            self.constant_extents.resize(self.module.constants.len(), Extent::default());
            self.constant_extents[id.index()] = extent;
        }
        self.values[number].operand = id.into();
        Ok(missing)
    }

    /// The number in every lane of a vector. A scalable one is stored as a shuffle of its first lane.
    fn repeated_number(&self, vector: &ConstantKind) -> Option<ConstId> {
        let constant = |id| self.module.constant(id);
        let lane = match vector {
            ConstantKind::Aggregate(lanes) => {
                *lanes.first().filter(|first| lanes.iter().all(|lane| lane == *first))?
            }
            ConstantKind::Expr(shuffle)
                if let (Op::ShuffleVector, &[source, _, mask]) =
                    (shuffle.op, &*shuffle.operands)
                    && let ConstantKind::Expr(insert) = &constant(source).kind
                    && let (Op::InsertElement, &[_, lane, index]) =
                        (insert.op, &*insert.operands)
                    && constant(mask).is_zero()
                    && constant(index).is_zero() =>
            {
                lane
            }
            _ => return None,
        };
        constant(lane).is_number().then_some(lane)
    }

    fn number(&self, ty: TypeId, code: u32, slots: &[u64]) -> Result<ConstantKind> {
        Ok(match (self.module.ty(ty), code, slots) {
            (Type::Int(_), code::INT, &[value]) | (Type::Byte(_), code::BYTE, &[value]) => {
                ConstantKind::Int(decode_signed(value))
            }
            (Type::Int(..=64) | Type::Byte(..=64), code::DATA, &[value]) => {
                ConstantKind::Int(value as i64)
            }
            (&Type::Int(bits), code::WIDE_INT, _) | (&Type::Byte(bits), code::WIDE_BYTE, _) => {
                wide_integer(bits, slots)
            }
            (Type::Float(FloatKind::X86Fp80), code::FLOAT, &[top, low]) => {
                ConstantKind::Float([top << 16 | low & 0xffff, top >> 48])
            }
            (Type::Float(kind), code::FLOAT, &[low, high]) if kind.bits() == 128 => {
                ConstantKind::Float([low, high])
            }
            (Type::Float(kind), code::FLOAT | code::DATA, &[bits]) if kind.bits() <= 64 => {
                ConstantKind::Float([bits & u64::MAX >> (64 - kind.bits()), 0])
            }
            _ => return fail("a number does not fit its type"),
        })
    }

    fn constant_kind(
        &mut self,
        code: u32,
        ty: TypeId,
        slots: &mut Slots<'_>,
        operands: &mut Operands<'_>,
    ) -> Result<ConstantKind> {
        use ConstantKind::*;
        let scalar = self.module.scalar_type(ty);
        Ok(match code {
            code::ZERO => Zero,
            code::UNDEF => Undef,
            code::POISON => Poison,
            code::INT | code::WIDE_INT | code::BYTE | code::WIDE_BYTE | code::FLOAT => {
                match self.number(scalar, code, slots.rest())? {
                    number if scalar == ty => number,
                    lane => Splat(self.module.intern_constant(scalar, lane)),
                }
            }
            code::AGGREGATE => Aggregate(
                slots.rest().iter().map(|&slot| operands.get(slot)).collect::<Result<_>>()?,
            ),
            code::STRING | code::C_STRING => {
                let mut bytes = bytes_of(slots.rest());
                bytes.extend((code == code::C_STRING).then_some(0));
                let fits = matches!(*self.module.ty(ty), Type::Array { len, element }
                    if len == bytes.len() as u64
                        && matches!(self.module.ty(element), Type::Int(8) | Type::Byte(8)));
                if !fits {
                    return fail("a string does not fit its type");
                }
                Bytes(bytes.into())
            }
            code::DATA => {
                let element = self.module.member_type(ty, 0).unwrap_or(TypeId::VOID);
                let member = |&slot| {
                    self.number(element, code, &[slot])
                        .map(|lane| self.module.intern_constant(element, lane))
                };
                Aggregate(slots.rest().iter().map(member).collect::<Result<_>>()?)
            }
            code::BLOCK_ADDRESS => {
                let function =
                    lookup(operands.values, "value", slots.take(2)?[1])?.operand.as_const();
                let Some(function) = function.and_then(|id| self.module.constant(id).as_global())
                else {
                    return fail("a block address is not in a function");
                };
                BlockAddress(function, BlockId::new(slots.narrow()? as usize))
            }
            code::DSO_LOCAL_EQUIVALENT => DsoLocalEquivalent(operands.pattern(slots, "tv")?[0]),
            code::NO_CFI => NoCfi(operands.pattern(slots, "tv")?[0]),
            code::PTRAUTH | code::LONG_PTRAUTH => {
                let count = if code == code::PTRAUTH { 4 } else { 5 };
                let mut given = slots
                    .take(count)?
                    .iter()
                    .map(|&slot| operands.get(slot))
                    .collect::<Result<Vec<_>>>()?;
                let is_default = |id: &mut ConstId| {
                    operands.missing.is_empty() && self.module.constant(*id).is_zero()
                };
                while given.len() > 2 && given.pop_if(is_default).is_some() {}
                PtrAuth(given.into())
            }
            code::ASSEMBLY => {
                let (ty, bits) = (self.ty(slots.next()?)?, slots.next()?);
                let mut text = || slots.next().and_then(|len| Ok(self.text(slots.take(len)?)));
                let (code, constraints) = (text()?, text()?);
                let [side_effect, align_stack, intel_dialect, unwind] =
                    [1, 2, 4, 8].map(|bit| bits & bit != 0);
                InlineAsm(Box::new(self::InlineAsm {
                    ty,
                    code,
                    constraints,
                    side_effect,
                    align_stack,
                    intel_dialect,
                    unwind,
                }))
            }
            _ => Expr(Box::new(self.expression(code, scalar, slots, operands)?)),
        })
    }

    fn expression(
        &self,
        code: u32,
        scalar: TypeId,
        slots: &mut Slots<'_>,
        operands: &mut Operands<'_>,
    ) -> Result<ConstExpr> {
        let (op, pattern) = match code {
            code::BINARY => {
                (binary_op(slots.next()?, matches!(self.module.ty(scalar), Type::Float(_)))?, "vv")
            }
            code::CAST => slots
                .next()
                .and_then(|code| known(CastOp::from_code(code), "cast", code))
                .map(|op| (Op::Cast(op), "tv"))?,
            code::UNARY => slots.next().map(|_| (Op::FNeg, "v"))?,
            code::SELECT => (Op::Select, "vvv"),
            code::EXTRACT_ELEMENT => (Op::ExtractElement, "tvtv"),
            code::INSERT_ELEMENT => (Op::InsertElement, "vvtv"),
            code::SHUFFLE => (Op::ShuffleVector, "vvv"),
            code::RESIZING_SHUFFLE => (Op::ShuffleVector, "tvvv"),
            code::COMPARE => {
                let predicate = slots.0.split_off_last().map_or(u64::MAX, |last| *last);
                (
                    Op::Compare(known(Predicate::from_code(predicate), "predicate", predicate)?),
                    "tvv",
                )
            }
            code::GEP
            | code::INRANGE_GEP
            | code::OLD_GEP
            | code::OLD_INBOUNDS_GEP
            | code::OLD_INRANGE_GEP => {
                return self.address_expression(code, slots, operands);
            }
            _ => return fail("the constant is of an unknown kind"),
        };
        Ok(ConstExpr {
            op,
            operands: operands.pattern(slots, pattern)?,
            flags: flags_of(op, slots.optional())?,
            in_range: None,
        })
    }

    fn address_expression(
        &self,
        code: u32,
        slots: &mut Slots<'_>,
        operands: &mut Operands<'_>,
    ) -> Result<ConstExpr> {
        let op = Op::GetElementPtr(self.ty(slots.next()?)?);
        let (flags, in_range) = match code {
            code::OLD_GEP | code::OLD_INBOUNDS_GEP => {
                (u64::from(code == code::OLD_INBOUNDS_GEP), None)
            }
            code::OLD_INRANGE_GEP => slots
                .narrow()
                .map(|slot| (u64::from(slot & 1), Some(InRange::Operand(slot / 2 + 1))))?,
            code::GEP => (slots.next()?, None),
            _ => {
                let (flags, bits) = (slots.next()?, slots.narrow()?);
                let offset = |end| {
                    if let Term::Int(offset) = end { i64::try_from(offset).ok() } else { None }
                };
                let [Some(start), Some(end)] = super::attributes::range(bits, slots)?.map(offset)
                else {
                    return fail("an `inrange` does not fit 64 bits");
                };
                (flags, Some(InRange::Offsets(start, end)))
            }
        };
        let pattern = "tv".repeat((slots.0.len() / 2).max(1));
        Ok(ConstExpr {
            op,
            flags: flags_of(op, flags)?,
            operands: operands.pattern(slots, &pattern)?,
            in_range,
        })
    }
}
