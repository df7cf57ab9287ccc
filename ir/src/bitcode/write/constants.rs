//! Numbering and writing constants.

use rustc_hash::FxHashMap;

use super::{Abbreviation, BYTES, EncodeError, Encoder, Encoding, NUMBER, Result, Value, Writer};
use crate::bitcode::codes::{block, constant as code};
use crate::bitcode::flags::{self, encode_signed};
use crate::model::id_table::IdTable;
use crate::{
    ConstExpr, ConstId, Constant, ConstantKind, DataLayout, Flags, FloatKind, GlobalId, InRange,
    Module, Op, Type, TypeId,
};

pub(super) const ABBREVIATIONS: &[Abbreviation] = &[
    (code::SET_TYPE, &[NUMBER]),
    (code::INT, &[Encoding::Vbr(8)]),
    (code::ZERO, &[]),
    (code::CAST, &[Encoding::Fixed(4), NUMBER, Encoding::Vbr(8)]),
    (code::AGGREGATE, &[Encoding::Array, Encoding::Vbr(8)]),
    (code::C_STRING, &[Encoding::Array, Encoding::Char6]),
    (code::C_STRING, &[Encoding::Array, Encoding::Fixed(7)]),
    (code::C_STRING, BYTES),
    (code::STRING, BYTES),
];

/// Splats are spelled out up to this length. Only numbers have a shorter record, and LLVM 18
/// misreads that.
const LONGEST_SPELLED_SPLAT: u64 = 1 << 16;

/// The module's constants, followed within a function by the function's.
#[derive(Clone)]
pub(super) struct Table {
    /// Those that get a record. Their numbers are known once their block is begun.
    list: Vec<Value>,
    /// With the addresses of globals, which have the numbers of those.
    numbers: IdTable<ConstId>,
    implicit_numbers: FxHashMap<Value, u32>,
}

/// How far a [`Table`] was filled.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub records: usize,
    ids: usize,
}

impl Table {
    pub fn new(module: &Module) -> Self {
        Self {
            list: Vec::new(),
            numbers: IdTable::new(module),
            implicit_numbers: FxHashMap::default(),
        }
    }

    pub fn extent(&self) -> Extent {
        Extent { records: self.list.len(), ids: self.numbers.len() }
    }

    pub fn truncate(&mut self, extent: Extent) {
        self.numbers.truncate(extent.ids);
        for value in
            self.list.drain(extent.records..).filter(|value| !matches!(value, Value::Const(_)))
        {
            self.implicit_numbers.remove(&value);
        }
    }

    fn number(&self, value: Value) -> Option<u32> {
        match value {
            Value::Const(id) => self.numbers.get(id),
            implicit => self.implicit_numbers.get(&implicit).copied(),
        }
    }

    fn set_number(&mut self, value: Value, number: u32) {
        match value {
            Value::Const(id) => self.numbers.set(id, number),
            implicit => _ = self.implicit_numbers.insert(implicit, number),
        }
    }
}

/// The words of an integer of `bits` bits, which are zero above the last.
pub(super) fn words_of(kind: &ConstantKind, bits: u32) -> Vec<u64> {
    let mut words = match kind {
        ConstantKind::WideInt(words) => words.to_vec(),
        ConstantKind::Int(value) => vec![*value as u64],
        _ => vec![0],
    };
    if words.last().is_some_and(|&word| (word as i64) < 0) {
        words.resize(words.len().max(bits.div_ceil(64) as usize), u64::MAX);
    }
    words.into_iter().map(|word| encode_signed(word as i64)).collect()
}

fn removed_global() -> EncodeError {
    EncodeError::in_bitcode("a mention of a removed global")
}

impl Encoder<'_> {
    /// Whether the record holds the members themselves, and not their numbers.
    fn holds_members(&self, constant: &Constant) -> bool {
        let module = self.module;
        let are_numbers =
            || constant.operands().iter().all(|&operand| module.constant(operand).is_number());
        let is_simple = |element| {
            matches!(
                module.ty(element),
                Type::Int(8 | 16 | 32 | 64)
                    | Type::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double)
            )
        };
        match (&constant.kind, module.ty(constant.ty)) {
            (ConstantKind::Splat(_), _) if self.spelled_len(constant).is_none() => are_numbers(),
            (
                ConstantKind::Aggregate(_) | ConstantKind::Splat(_),
                &(Type::Array { element, .. } | Type::Vector { element, .. }),
            ) => is_simple(element) && are_numbers(),
            _ => false,
        }
    }

    fn spelled_len(&self, splat: &Constant) -> Option<usize> {
        let len = self.module.member_count(splat.ty)?;
        (len <= LONGEST_SPELLED_SPLAT).then_some(len as usize)
    }

    /// The operands of a `ptrauth` that the text may leave out.
    fn ptrauth_defaults(given: usize) -> impl Iterator<Item = Value> {
        [Value::Int(TypeId::I64, 0), Value::Int(TypeId::PTR, 0)]
            .into_iter()
            .skip(given.saturating_sub(2))
    }

    /// Lists a constant and its parts, the parts first.
    pub(super) fn add_constant(&mut self, value: Value) {
        if self.constants.number(value).is_none() {
            self.add_new_constant(value);
        }
    }

    fn add_new_constant(&mut self, value: Value) {
        if let Value::Const(id) = value {
            let constant = self.module.constant(id);
            if let Some(global) = constant.as_global() {
                self.globals
                    .get(global)
                    .inspect(|&number| self.constants.set_number(value, number));
                return;
            }
            if !constant.operands().is_empty() && !self.holds_members(constant) {
                constant
                    .operands()
                    .iter()
                    .for_each(|&operand| self.add_constant(Value::Const(operand)));
                if let ConstantKind::PtrAuth(given) = &constant.kind {
                    Self::ptrauth_defaults(given.len())
                        .for_each(|default| self.add_constant(default));
                }
            }
        }
        self.constants.list.push(value);
        self.constants.set_number(value, 0);
    }

    pub(super) fn global_number(&self, id: GlobalId) -> Result<u64> {
        self.globals.get(id).map(u64::from).ok_or_else(removed_global)
    }

    pub(super) fn constant_number(&self, value: Value) -> Result<u64> {
        self.constants.number(value).map(u64::from).ok_or_else(removed_global)
    }

    pub(super) fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Const(id) => self.module.constant(id).ty,
            Value::Int(ty, _) | Value::Poison(ty) => ty,
        }
    }

    /// Numbers and writes the constants from position `first` on.
    pub(super) fn constants_block(
        &mut self,
        first: usize,
        first_number: usize,
        out: &mut Writer,
    ) -> Result<()> {
        let end = self.constants.list.len();
        if first == end {
            return Ok(());
        }
        // Records may refer to later ones, so those of one type can go together and name it once.
        let with_type = |index| {
            let value = self.constants.list[index];
            (self.ty(self.type_of(value)), value)
        };
        let mut order: Vec<_> = (first..end).map(with_type).collect();
        order.sort_by_key(|entry| entry.0);
        for (&(_, value), number) in order.iter().zip(first_number as u32..) {
            self.constants.set_number(value, number);
        }

        out.enter(block::CONSTANTS, ABBREVIATIONS);
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            out.record(code::SET_TYPE, &[group[0].0]);
            for &(_, value) in group {
                let code = match value {
                    Value::Const(id) => self.constant(self.module.constant(id))?,
                    Value::Int(ty, value) => {
                        self.constant(&Constant { ty, kind: ConstantKind::Int(value) })?
                    }
                    Value::Poison(_) => code::POISON,
                };
                self.emit(code, out);
            }
        }
        out.end();
        Ok(())
    }

    /// One character for each operand: `v` is its number, `t` its type and then its number.
    fn push_operands(
        &mut self,
        operands: &[ConstId],
        pattern: impl IntoIterator<Item = u8>,
    ) -> Result<()> {
        for (&id, form) in operands.iter().zip(pattern) {
            if form == b't' {
                self.push_type(self.module.constant(id).ty);
            }
            self.slots.push(self.constant_number(Value::Const(id))?);
        }
        Ok(())
    }

    /// Pushes the slots and returns the code.
    fn constant(&mut self, constant: &Constant) -> Result<u32> {
        use ConstantKind::*;
        let module = self.module;
        let all = std::iter::repeat;
        Ok(match (&constant.kind, module.ty(constant.ty)) {
            _ if constant.is_zero() => code::ZERO,
            (Undef, _) => code::UNDEF,
            (Poison, _) => code::POISON,
            (&Int(value), Type::Int(..=64)) => {
                self.slots.push(encode_signed(value));
                code::INT
            }
            (Int(_) | WideInt(_), &Type::Int(bits)) => {
                self.slots.extend(words_of(&constant.kind, bits));
                if bits <= 64 { code::INT } else { code::WIDE_INT }
            }
            (Int(_) | WideInt(_), &Type::Byte(bits)) => {
                self.slots.extend(words_of(&constant.kind, bits));
                if bits <= 64 { code::BYTE } else { code::WIDE_BYTE }
            }
            (&Float([low, high]), Type::Float(kind)) => {
                match kind.bits() {
                    80 => self.slots.extend([high << 48 | low >> 16, low & 0xffff]),
                    128 => self.slots.extend([low, high]),
                    _ => self.slots.push(low),
                }
                code::FLOAT
            }
            (Bytes(bytes), _) => {
                let text = bytes.strip_suffix(&[0]).filter(|text| !text.contains(&0));
                self.slots.extend(text.unwrap_or(bytes).iter().map(|&byte| u64::from(byte)));
                if text.is_some() { code::C_STRING } else { code::STRING }
            }
            (Splat(lane), _) if let Some(len) = self.spelled_len(constant) => {
                self.constant(&Constant {
                    ty: constant.ty,
                    kind: Aggregate(vec![*lane; len].into()),
                })?
            }
            (Splat(lane), _) if self.holds_members(constant) => {
                self.constant(module.constant(*lane))?
            }
            (Aggregate(members), _) if self.holds_members(constant) => {
                let bits = |&member| {
                    if let Float([bits, _]) = module.constant(member).kind {
                        bits
                    } else {
                        module.unsigned(member).unwrap_or(0)
                    }
                };
                self.slots.extend(members.iter().map(bits));
                code::DATA
            }
            (Aggregate(members), _) => {
                self.push_operands(members, all(b'v')).map(|()| code::AGGREGATE)?
            }
            (&BlockAddress(function, block), _) => {
                self.push_type(constant.ty);
                let slots = [self.global_number(function)?, self.block_number(function, block)?];
                self.slots.extend(slots);
                code::BLOCK_ADDRESS
            }
            (DsoLocalEquivalent(target), _) => {
                self.push_operands(&[*target], *b"t").map(|()| code::DSO_LOCAL_EQUIVALENT)?
            }
            (NoCfi(target), _) => self.push_operands(&[*target], *b"t").map(|()| code::NO_CFI)?,
            (PtrAuth(given), _) if !matches!(given.len(), 2..=5) => {
                return Err(EncodeError::in_bitcode("a `ptrauth` with this many operands"));
            }
            (PtrAuth(given), _) => {
                self.push_operands(given, all(b'v'))?;
                for default in Self::ptrauth_defaults(given.len()) {
                    self.slots.push(self.constant_number(default)?);
                }
                if given.len() > 4 { code::LONG_PTRAUTH } else { code::PTRAUTH }
            }
            (InlineAsm(assembly), _) => {
                self.push_type(assembly.ty);
                let bits = [
                    assembly.side_effect,
                    assembly.align_stack,
                    assembly.intel_dialect,
                    assembly.unwind,
                ]
                .iter()
                .rev()
                .fold(0, |bits, &flag| bits << 1 | u64::from(flag));
                self.slots.push(bits);
                for text in [assembly.code, assembly.constraints] {
                    self.slots.push(module.bytes(text).len() as u64);
                    self.push_text(text);
                }
                code::ASSEMBLY
            }
            (Expr(expr), _) => self.expression(expr, constant.ty)?,
            _ => {
                return Err(EncodeError::in_bitcode(format_args!(
                    "this kind of constant of type `{}`",
                    module.type_to_string(constant.ty)
                )));
            }
        })
    }

    fn expression(&mut self, expr: &ConstExpr, ty: TypeId) -> Result<u32> {
        let flags = flags::encode(flags::bits_of(expr.op), expr.flags);
        let keeps_type =
            expr.operands.first().is_some_and(|&first| self.module.constant(first).ty == ty);
        let (code, first, pattern, last) = match expr.op {
            Op::Binary(op) => {
                (code::BINARY, Some(op.code()), "vv", Some(flags).filter(|&bits| bits != 0))
            }
            Op::Cast(op) => (code::CAST, Some(op.code()), "t", None),
            Op::FNeg => (code::UNARY, Some(0), "v", None),
            Op::Select => (code::SELECT, None, "vvv", None),
            Op::ExtractElement => (code::EXTRACT_ELEMENT, None, "tt", None),
            Op::InsertElement => (code::INSERT_ELEMENT, None, "vvt", None),
            Op::ShuffleVector if keeps_type => (code::SHUFFLE, None, "vvv", None),
            Op::ShuffleVector => (code::RESIZING_SHUFFLE, None, "tvv", None),
            Op::Compare(predicate) => (code::COMPARE, None, "tv", Some(predicate.code())),
            Op::GetElementPtr(source) => return self.address_expression(expr, source, ty, flags),
            op => {
                return Err(EncodeError::in_bitcode(format_args!("a constant `{}`", op.keyword())));
            }
        };
        self.slots.extend(first);
        self.push_operands(&expr.operands, pattern.bytes())?;
        self.slots.extend(last);
        Ok(code)
    }

    fn address_expression(
        &mut self,
        expr: &ConstExpr,
        source: TypeId,
        ty: TypeId,
        flags: u64,
    ) -> Result<u32> {
        self.push_type(source);
        let is_inbounds = expr.flags.contains(Flags::INBOUNDS);
        let code = match expr.in_range {
            Some(InRange::Offsets(start, end)) => {
                let layout = DataLayout::new(self.module).map_err(EncodeError::in_bitcode)?;
                let space =
                    if let Type::Pointer(space) = self.module.ty(self.module.scalar_type(ty)) {
                        *space
                    } else {
                        0
                    };
                self.slots.extend([
                    flags,
                    layout.index_bits(space).min(64),
                    encode_signed(start),
                    encode_signed(end),
                ]);
                code::INRANGE_GEP
            }
            Some(InRange::Operand(position)) => {
                self.slots
                    .push(u64::from(position.saturating_sub(1)) << 1 | u64::from(is_inbounds));
                code::OLD_INRANGE_GEP
            }
            // Every LLVM reads these two.
            None if expr.flags == Flags::INBOUNDS => code::OLD_INBOUNDS_GEP,
            None if expr.flags.is_empty() => code::OLD_GEP,
            None => {
                self.slots.push(flags);
                code::GEP
            }
        };
        self.push_operands(&expr.operands, std::iter::repeat(b't')).map(|()| code)
    }
}
