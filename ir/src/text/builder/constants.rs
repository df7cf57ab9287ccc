//! Constants.

use num_bigint::{BigInt, Sign};

use super::{Builder, Fault, Mark, Result, Span, decimal, quote};
use crate::model::float;
use crate::model::strings::unescape;
use crate::text::fragment::BlockUse;
use crate::{
    BlockId, CastOp, ConstExpr, ConstId, ConstantKind, Flags, GlobalId, InRange, Op, Predicate,
    Type, TypeId,
};

/// A value as written, which means something only with the type before it.
#[derive(Clone, Copy, Debug)]
pub(in crate::text) struct Raw {
    pub kind: RawKind,
    pub at: Span,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::text) enum RawKind {
    Local,
    Global,
    Int,
    Float,
    Bool(bool),
    Bytes,
    Null,
    None,
    Undef,
    Poison,
    Zero,
    Aggregate(Bracket, Mark),
    Splat(ConstId),
    PtrAuth(Mark),
    /// The position in [`Fragment::block_uses`](crate::text::fragment::Fragment).
    BlockAddress(u32),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    Ready(ConstId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::text) enum Bracket {
    Array,
    Vector,
    Struct,
    Packed,
}

impl Builder<'_> {
    pub fn constant_mark(&self) -> Mark {
        Mark::of(&self.constants)
    }

    pub fn list_constant(&mut self, constant: ConstId) -> Mark {
        let position = self.constant_mark();
        self.constants.push(constant);
        position
    }

    fn take_constants(&mut self, start: Mark) -> Box<[ConstId]> {
        self.constants.drain(start.index()..).collect()
    }

    #[cold]
    fn not_of_type<T>(&self, at: Span, ty: TypeId) -> Result<T> {
        let (text, ty) = (quote(self.source, at), self.module.type_to_string(ty));
        Err(Fault::new(at, format!("{text} is not a constant of type `{ty}`")))
    }

    pub fn constant(&mut self, ty: TypeId, Raw { kind, at }: Raw) -> Result<ConstId> {
        use RawKind::*;
        let kind = match (kind, self.module.ty(ty)) {
            (Int, &(Type::Int(bits) | Type::Byte(bits))) => self.integer(at, bits)?,
            (Bool(value), Type::Int(1)) => ConstantKind::Int(-i64::from(value)),
            (Float, &Type::Float(format)) => match float::parse(self.text(at), format) {
                Some((bits, syntax)) => {
                    self.module.float_syntax = self.module.float_syntax.max(syntax);
                    ConstantKind::Float(bits)
                }
                Option::None => return self.not_of_type(at, ty),
            },
            (Global, Type::Pointer(_)) => {
                let key = self.global_key(at)?;
                return Ok(self.address(ty, key, at));
            }
            (Undef | Poison | Zero, Type::Label | Type::Function { .. }) => {
                return self.not_of_type(at, ty);
            }
            (Null, Type::Pointer(_)) | (None, Type::Token) | (Zero, _) => ConstantKind::Zero,
            (Undef, _) => ConstantKind::Undef,
            (Poison, _) => ConstantKind::Poison,
            (Bytes, &Type::Array { len, element })
                if matches!(self.module.ty(element), Type::Int(8) | Type::Byte(8)) =>
            {
                let bytes = unescape(self.bytes(Span::new(at.start + 2, at.end - 1)));
                if bytes.len() as u64 != len {
                    return self.not_of_type(at, ty);
                }
                ConstantKind::Bytes(bytes.into())
            }
            (Aggregate(bracket, start), _) => {
                let members = self.take_constants(start);
                if !self.fits(ty, bracket, &members) {
                    return self.not_of_type(at, ty);
                }
                ConstantKind::Aggregate(members)
            }
            (Splat(lane), Type::Vector { element, .. })
                if self.module.constant(lane).ty == *element =>
            {
                ConstantKind::Splat(lane)
            }
            (PtrAuth(start), Type::Pointer(_)) => match self.take_constants(start) {
                given if matches!(given.len(), 2..=5) => ConstantKind::PtrAuth(given),
                _ => return Err(Fault::new(at, "`ptrauth` takes two to five operands")),
            },
            (BlockAddress(index), Type::Pointer(_)) => {
                let function = self.fragment.block_uses[index as usize].function;
                ConstantKind::BlockAddress(function, BlockId::new(index as usize))
            }
            (DsoLocalEquivalent(key), Type::Pointer(_)) => {
                ConstantKind::DsoLocalEquivalent(self.address(ty, key, at))
            }
            (NoCfi(key), Type::Pointer(_)) => ConstantKind::NoCfi(self.address(ty, key, at)),
            (Ready(constant), _) if self.module.constant(constant).ty == ty => return Ok(constant),
            _ => return self.not_of_type(at, ty),
        };
        Ok(self.module.intern_constant(ty, kind))
    }

    pub(super) fn address(&mut self, ty: TypeId, key: GlobalId, at: Span) -> ConstId {
        let known = self.module.constants.len();
        let address = self.module.intern_constant(ty, ConstantKind::Global(key));
        if address.index() == known {
            self.fragment.global_uses.push((address, at));
        }
        address
    }

    fn fits(&self, ty: TypeId, bracket: Bracket, members: &[ConstId]) -> bool {
        let expected = match self.module.resolved_type(ty) {
            Type::Array { .. } => Bracket::Array,
            Type::Vector { .. } => Bracket::Vector,
            Type::Struct { packed: true, .. } => Bracket::Packed,
            _ => Bracket::Struct,
        };
        bracket == expected && self.module.are_members_of(ty, members)
    }

    /// An integer literal, wrapped to `bits` as LLVM does.
    pub(super) fn integer(&self, at: Span, bits: u32) -> Result<ConstantKind> {
        let small = match self.bytes(at) {
            [b'-', digits @ ..] => decimal(digits).map(|magnitude| -(magnitude as i64)),
            digits => decimal(digits).map(|magnitude| magnitude as i64),
        };
        small.map_or_else(|| self.wide_integer(at, bits), |value| Ok(ConstantKind::Int(value)))
    }

    fn wide_integer(&self, at: Span, bits: u32) -> Result<ConstantKind> {
        let value = match self.bytes(at) {
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            // LLVM takes the highest set bit for the sign.
            [b's', b'0', b'x', digits @ ..] => {
                BigInt::parse_bytes(digits, 16).map(|magnitude| match magnitude.sign() {
                    Sign::NoSign => magnitude,
                    _ => &magnitude - (BigInt::from(1) << magnitude.bits()),
                })
            }
            // Digits worth a multiple of 2^bits wrap away, so a long literal costs no more than its type.
            [b'-', digits @ ..] => low_digits(digits, bits).map(|magnitude| -magnitude),
            digits => low_digits(digits, bits),
        };
        let Some(value) = value else { return self.expected("an integer", at) };
        let mut bytes = value.to_signed_bytes_le();
        bytes.resize(
            bytes.len().next_multiple_of(8),
            if value.sign() == Sign::Minus { 0xff } else { 0 },
        );
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        Ok(ConstantKind::from_words(bits, words.collect()))
    }

    pub(super) fn block_use(&mut self, function: Span, block: Span) -> Result<u32> {
        let at = Span::new(function.start, block.end);
        let block_use =
            BlockUse { function: self.global_key(function)?, block: self.key(block)?, at };
        self.fragment.block_uses.push(block_use);
        Ok(self.fragment.block_uses.len() as u32 - 1)
    }

    pub fn block_address(&mut self, function: Span, block: Span) -> Result<RawKind> {
        self.block_use(function, block).map(RawKind::BlockAddress)
    }

    pub fn offset_range(&self, start: Span, end: Span) -> Result<InRange> {
        let what = "an offset of at most 64 bits";
        Ok(InRange::Offsets(self.number(start, what)?, self.number(end, what)?))
    }

    pub fn comparison(&self, float: bool, word: Span) -> Result<Op> {
        match Predicate::named(self.text(word), float) {
            Some(predicate) => Ok(Op::Compare(predicate)),
            None if float => self.expected("a predicate such as `oeq`", word),
            None => self.expected("a predicate such as `eq`", word),
        }
    }

    pub fn cast_expression(&mut self, op: CastOp, value: ConstId, ty: TypeId) -> ConstId {
        let expr = ConstExpr {
            op: Op::Cast(op),
            flags: Flags::empty(),
            operands: [value].into(),
            in_range: None,
        };
        self.module.intern_constant(ty, ConstantKind::Expr(Box::new(expr)))
    }

    pub fn expression(
        &mut self,
        op: Op,
        flags: Flags,
        start: Mark,
        in_range: Option<InRange>,
        at: Span,
    ) -> Result<ConstId> {
        let operands = self.take_constants(start);
        let types: Vec<_> =
            operands.iter().map(|&operand| self.module.constant(operand).ty).collect();
        let (Some(ty), false) = (self.module.result_type(op, &types), op == Op::Freeze) else {
            return Err(Fault::new(
                at,
                format!("these are not the operands of a constant `{}`", op.keyword()),
            ));
        };
        self.check_flags(op, flags, at)?;
        let expr = ConstExpr { op, flags: flags.normalized(), operands, in_range };
        Ok(self.module.intern_constant(ty, ConstantKind::Expr(Box::new(expr))))
    }
}

fn low_digits(digits: &[u8], bits: u32) -> Option<BigInt> {
    BigInt::parse_bytes(&digits[digits.len().saturating_sub(bits as usize)..], 10)
}
