//! Debug-info nodes, by their schemas.

use super::{Reader, Result, Slots, constants, fail};
use crate::model::debug_info::{Codec, ENUMERATOR, EXPRESSION, FieldSpec, GENERIC, Kind, Shown};
use crate::model::dwarf::{self, Words};
use crate::model::strings::sym;
use crate::{ConstantKind, Field, Metadata, Symbol, Type};

impl Reader<'_> {
    #[inline]
    fn push(&mut self, name: Option<Symbol>, value: Metadata) {
        self.metadata.nodes.fields.push(Field { name, value });
    }

    #[inline]
    fn bare_number(&mut self, value: i128) -> Metadata {
        u32::try_from(value).map_or_else(
            |_| {
                self.wide_number(
                    128,
                    ConstantKind::from_words(128, vec![value as u64, (value >> 64) as u64]),
                )
            },
            Metadata::Int,
        )
    }

    fn wide_number(&mut self, bits: u32, value: ConstantKind) -> Metadata {
        let ty = self.module.intern_type(Type::Int(bits));
        Metadata::WideInt(self.module.intern_constant(ty, value))
    }

    fn word_or_number(&mut self, words: &Words, number: u64) -> Metadata {
        match words.word(number) {
            // LLVM 21 renamed this one, and the text should suit the LLVM that wrote the input.
            Some("DW_CC_LLVM_DeviceKernel") if matches!(self.major, Some(..=20)) => {
                Metadata::Word(self.module.intern("DW_CC_LLVM_OpenCLKernel"))
            }
            Some(word) => Metadata::Word(self.module.strings.intern(word)),
            None => self.bare_number(number.into()),
        }
    }

    /// Pushes the fields that LLVM would print, and returns the node's kind.
    pub(super) fn specialised_node(&mut self, code: u32, slots: &[u64]) -> Result<Symbol> {
        let (Some(kind), Some(&header)) = (Kind::with_code(code), slots.first()) else {
            return fail("the metadata is of an unknown kind");
        };
        let schema = kind.schema;
        if header & schema.version != schema.version {
            return fail(format!(
                "this `!{}` is in a form that LLVM stopped writing before version 15",
                schema.name
            ));
        }
        let mut rest = Slots(slots.get(kind.defaults.len()..).unwrap_or_default());
        for (spec, &name) in schema.fields.iter().zip(&kind.field_names) {
            let value =
                slots.get(spec.slot).map_or(spec.default, |it| it >> spec.shift & spec.mask);
            let has = |slot: usize, bits: u64| slots.get(slot).is_some_and(|it| it & bits != 0);
            let is_shown = match (spec.shown, spec.codec) {
                (_, Codec::Language(_, is_name)) => is_name == (value >> 63 == 1),
                (Shown::Always, _) => true,
                (Shown::With(slot, bits), Codec::Wide) => has(slot, bits),
                (Shown::With(slot, bits), _) => has(slot, bits) || value != spec.default,
                (Shown::Without(slot, bits), _) => !has(slot, bits),
                (Shown::IfNotDefault, _) => value != spec.default,
            };
            if let Codec::Wide = spec.codec {
                let number = match code {
                    ENUMERATOR => self.wide_field(value, rest.rest(), header & 2 != 0)?,
                    _ => rest.next().and_then(|shape| {
                        self.wide_field(shape & 0xffff_ffff, rest.take(shape >> 32)?, false)
                    })?,
                };
                self.metadata
                    .nodes
                    .fields
                    .extend(is_shown.then_some(Field { name: Some(name), value: number }));
            } else if is_shown {
                self.field(spec, name, value, header & schema.size_bit != 0)?;
            }
        }
        match code {
            EXPRESSION => self.operations(rest),
            GENERIC => rest.0.iter().try_for_each(|&it| {
                self.optional_metadata(it).map(|it| self.push(Some(sym::OPERANDS), it))
            })?,
            _ if !rest.is_empty() => {
                rest.finish()?;
                self.dialect.record_lens.insert(code, slots.len());
            }
            _ => {}
        }
        Ok(kind.name)
    }

    /// The `n` of an earlier `!DIExpression(DW_OP_consts, n)`.
    fn signed_constant(&self, expression: Metadata) -> Option<i64> {
        let nodes = &self.metadata.nodes;
        let node =
            nodes.get(expression.as_node().filter(|it| it.index() < nodes.heads.len())?.index());
        let [Field { value: Metadata::Word(operation), .. }, operand] = node.fields else {
            return None;
        };
        let value = match operand.value {
            Metadata::Int(value) => value.into(),
            Metadata::WideInt(id) => self.module.unsigned(id)? as i64,
            _ => return None,
        };
        (node.kind == Some(sym::DI_EXPRESSION) && self.module.text(*operation) == "DW_OP_consts")
            .then_some(value)
    }

    fn wide_field(&mut self, bits: u64, words: &[u64], is_unsigned: bool) -> Result<Metadata> {
        if !(1..u64::from(Type::MAX_INT_BITS)).contains(&bits) {
            return fail("a number has an impossible width");
        }
        let bits = bits as u32 + u32::from(is_unsigned);
        Ok(match constants::wide_integer(bits, words) {
            ConstantKind::Int(value) => self.bare_number(value.into()),
            wide => self.wide_number(bits.max(128), wide),
        })
    }

    #[inline]
    fn field(
        &mut self,
        spec: &FieldSpec,
        name: Symbol,
        slot: u64,
        sizes_are_metadata: bool,
    ) -> Result<()> {
        let value = match spec.codec {
            Codec::Ref => self.optional_metadata(slot)?,
            Codec::ExpressionBound => {
                let bound = self.optional_metadata(slot)?;
                self.signed_constant(bound).map_or(bound, |it| self.bare_number(it.into()))
            }
            Codec::RequiredRef => Metadata::Node(self.node(slot)?),
            Codec::Text | Codec::ExactText => match self.optional_metadata(slot)? {
                Metadata::String(text) => Metadata::Text(text),
                Metadata::Null => Metadata::Text(Symbol::EMPTY),
                _ => return fail(format!("the `{}` of a node is not a string", spec.name)),
            },
            Codec::Size if sizes_are_metadata => match self.optional_metadata(slot)? {
                Metadata::Const(id) if self.module.constant(id).is_zero() => return Ok(()),
                Metadata::Const(id) if let Some(size) = self.module.unsigned(id) => {
                    self.bare_number(size.into())
                }
                other => other,
            },
            Codec::Bound => match self.optional_metadata(slot)? {
                Metadata::Const(id) if let Some(bound) = self.module.constant(id).as_int() => {
                    self.bare_number(bound.into())
                }
                other => other,
            },
            Codec::Size | Codec::Unsigned | Codec::Wide => self.bare_number(slot.into()),
            Codec::Signed => self.bare_number((slot as i32).into()),
            Codec::Optional => self.bare_number((slot - 1).into()),
            Codec::Bool => Metadata::Bool(slot != 0),
            Codec::Enum(words) => self.word_or_number(words, slot),
            Codec::Language(words, _) => self.word_or_number(words, slot << 1 >> 1),
            Codec::Flags(words) => {
                let mut rest = slot;
                for (_, bits) in words.iter() {
                    if bits != 0 && rest & bits == bits {
                        let word = self.word_or_number(words, bits);
                        self.push(Some(name), word);
                        rest &= !bits;
                    }
                }
                if rest == 0 && slot != 0 {
                    return Ok(());
                }
                self.bare_number(rest.into())
            }
        };
        self.push(Some(name), value);
        Ok(())
    }

    fn operations(&mut self, mut slots: Slots<'_>) {
        let mut is_understood = true;
        while let Ok(number) = slots.next() {
            let word = dwarf::OPERATIONS.word(number).filter(|_| is_understood);
            is_understood = word.is_some();
            let operation = if is_understood {
                self.word_or_number(&dwarf::OPERATIONS, number)
            } else {
                self.bare_number(number.into())
            };
            self.push(None, operation);
            let name = word.unwrap_or_default().trim_start_matches("DW_OP_");
            let arity = match name {
                "LLVM_convert"
                | "LLVM_fragment"
                | "LLVM_extract_bits_sext"
                | "LLVM_extract_bits_zext"
                | "bregx" => 2,
                "constu" | "consts" | "deref_size" | "plus_uconst" | "regx" | "LLVM_tag_offset"
                | "LLVM_entry_value" | "LLVM_arg" => 1,
                _ => usize::from(name.starts_with("breg")),
            };
            for (index, &argument) in slots.0.split_off(..arity).into_iter().flatten().enumerate() {
                let value = match (name, index) {
                    ("LLVM_convert", 1) => self.word_or_number(&dwarf::ENCODINGS, argument),
                    _ => self.bare_number(argument.into()),
                };
                self.push(None, value);
            }
        }
    }
}
