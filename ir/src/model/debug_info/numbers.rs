//! Between the numbers in debug info and their spellings: 3 as `flags:` is `DIFlagPublic`.

use super::{Codec, DW_OP_CONSTS};
use crate::model::dwarf::{self, Words};
use crate::model::strings::sym;
use crate::{ConstantKind, Field, Metadata, Module, Node, Symbol, Type};

impl Module {
    pub(crate) fn bare_number(&mut self, value: i128) -> Metadata {
        match u32::try_from(value) {
            Ok(small) => Metadata::Int(small),
            Err(_) => {
                let words = vec![value as u64, (value >> 64) as u64];
                self.bare_integer(ConstantKind::from_words(128, words))
            }
        }
    }

    /// Equal numbers give equal metadata, however they were spelled or stored.
    pub(crate) fn bare_integer(&mut self, value: ConstantKind) -> Metadata {
        let words = match &value {
            &ConstantKind::Int(value) if let Ok(small) = value.try_into() => {
                return Metadata::Int(small);
            }
            ConstantKind::WideInt(words) => words.len() as u32,
            _ => 2,
        };
        let ty = self.intern_type(Type::Int(64 * words));
        Metadata::WideInt(self.intern_constant(ty, value))
    }

    /// The bits of a bare number of either sign that fits 64.
    pub(crate) fn bare_bits(&self, value: Metadata) -> Option<u64> {
        match value {
            Metadata::Int(value) => Some(value.into()),
            Metadata::Bool(value) => Some(value.into()),
            Metadata::WideInt(id) => {
                self.constant(id).as_int().map(|number| number as u64).or_else(|| self.unsigned(id))
            }
            _ => None,
        }
    }

    pub(super) fn number_among(&self, words: &Words, value: Metadata) -> Option<u64> {
        if let Metadata::Word(word) = value { words.number(word) } else { self.bare_bits(value) }
    }

    fn word_among(&mut self, words: &Words, number: u64) -> Metadata {
        words.word(number).map_or_else(|| self.bare_number(number.into()), Metadata::Word)
    }

    /// What a record holds for a field that is a plain number. `None` if `value` does not fit.
    pub(crate) fn slot_of(&self, codec: Codec, value: Metadata) -> Option<u64> {
        match codec {
            Codec::Enum(words) | Codec::Flags(words) => self.number_among(words, value),
            Codec::Language(words, is_name) => {
                Some(self.number_among(words, value)? | u64::from(is_name) << 63)
            }
            Codec::Optional => Some(self.bare_bits(value)?.wrapping_add(1)),
            _ => self.bare_bits(value),
        }
    }

    /// The reverse of [`Module::slot_of`]. Flags take an entry each.
    pub(crate) fn spell_slot(
        &mut self,
        codec: Codec,
        name: Symbol,
        slot: u64,
        out: &mut Vec<Field>,
    ) {
        let name = Some(name);
        let value = match codec {
            Codec::Signed => self.bare_number((slot as i32).into()),
            Codec::Optional => self.bare_number(slot.wrapping_sub(1).into()),
            Codec::Bool => Metadata::Bool(slot != 0),
            Codec::Enum(words) => self.word_among(words, slot),
            Codec::Language(words, _) => self.word_among(words, slot << 1 >> 1),
            Codec::Flags(words) => {
                let mut rest = slot;
                let flags = words.take_flags(&mut rest);
                out.extend(flags.map(|word| Field { name, value: Metadata::Word(word) }));
                if rest == 0 && slot != 0 {
                    return;
                }
                self.bare_number(rest.into())
            }
            _ => self.bare_number(slot.into()),
        };
        out.push(Field { name, value });
    }

    /// A size or bound that is an integer constant is spelled as a bare number.
    pub(crate) fn spell_constant(&mut self, codec: Codec, value: Metadata) -> Metadata {
        let number = value.as_const().and_then(|id| match codec {
            Codec::Size => self.unsigned(id).map(i128::from),
            _ => self.constant(id).as_int().map(i128::from),
        });
        number.map_or(value, |number| self.bare_number(number))
    }

    /// The `n` of `!DIExpression(DW_OP_consts, n)`.
    pub(crate) fn signed_constant(&self, node: Node<'_>) -> Option<i64> {
        let (Some(sym::DI_EXPRESSION), [operation, operand]) = (node.kind, node.fields) else {
            return None;
        };
        let is_constant = self.operation_number(operation.value) == Some(DW_OP_CONSTS);
        Some(self.bare_bits(operand.value).filter(|_| is_constant)? as i64)
    }

    /// An entry of a `!DIExpression` as a number.
    pub(crate) fn operation_number(&self, value: Metadata) -> Option<u64> {
        self.number_among(&dwarf::OPERATIONS, value)
            .or_else(|| self.number_among(&dwarf::ENCODINGS, value))
    }

    /// Spells `[16, 42, 159]` as `DW_OP_constu, 42, DW_OP_stack_value`. Since the arguments of an
    /// unknown operation cannot be counted, all from there on stays numbers.
    pub(crate) fn spell_operations(&mut self, mut numbers: &[u64], out: &mut Vec<Field>) {
        while let Some(word) = numbers.first().and_then(|&number| dwarf::OPERATIONS.word(number)) {
            out.push(Metadata::Word(word).into());
            numbers = &numbers[1..];
            let name = self.text(word).trim_start_matches("DW_OP_");
            let (arity, is_conversion) = (arity(name), name == "LLVM_convert");
            for (index, &argument) in numbers.split_off(..arity).into_iter().flatten().enumerate() {
                let value = match (is_conversion, index) {
                    (true, 1) => self.word_among(&dwarf::ENCODINGS, argument),
                    _ => self.bare_number(argument.into()),
                };
                out.push(value.into());
            }
        }
        out.extend(numbers.iter().map(|&number| Field::from(self.bare_number(number.into()))));
    }
}

fn arity(operation: &str) -> usize {
    match operation {
        "LLVM_convert" | "LLVM_fragment" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" => 2,
        "bregx" => 2,
        "constu" | "consts" | "deref_size" | "plus_uconst" | "regx" => 1,
        "LLVM_tag_offset" | "LLVM_entry_value" | "LLVM_arg" => 1,
        _ => usize::from(operation.starts_with("breg")),
    }
}
