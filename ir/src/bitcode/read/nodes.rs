//! Debug-info nodes, by their schemas.

use std::borrow::Cow;

use super::{Reader, Result, Slots, constants, fail};
use crate::model::debug_info::{
    ANNOTATIONS_SLOT, BASIC_TYPE, COMPILE_UNIT, Codec, DERIVED_TYPE, ENUMERATOR, EXPRESSION,
    FIXED_POINT, FieldSpec, GENERIC, Kind,
};
use crate::model::dwarf::OPENCL_KERNEL;
use crate::model::strings::sym;
use crate::{Field, Metadata, Symbol, Type};

const DW_ATE_SIGNED_FIXED: u64 = 13;
const DW_CC_LLVM_DEVICE_KERNEL: u64 = 199;

/// The slots before the words of a record's [wide integers](Codec::Wide), those words, and the rest.
fn split_at_words<'r>(kind: &Kind, record: &'r [u64]) -> Result<(&'r [u64], &'r [u64], &'r [u64])> {
    let mut rest = Slots(record);
    let first = rest.take(kind.schema.old_len as u64)?;
    if kind.schema.code == ENUMERATOR {
        return Ok((first, rest.0, &[]));
    }
    // The numerator and the denominator each start with their length and width.
    for _ in 0..2 {
        let shape = rest.next()?;
        rest.take(shape >> 32)?;
    }
    Ok((first, &record[first.len()..record.len() - rest.0.len()], rest.0))
}

impl Reader<'_> {
    fn push(&mut self, name: Option<Symbol>, value: Metadata) {
        self.metadata.nodes.fields.push(Field { name, value });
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
        let without_words;
        let (slots, mut words) = match code {
            ENUMERATOR | FIXED_POINT => {
                let (first, words, last) = split_at_words(kind, slots)?;
                without_words =
                    if last.is_empty() { Cow::from(first) } else { [first, last].concat().into() };
                (&*without_words, Slots(words))
            }
            _ => (slots, Slots(&[])),
        };
        let rest = Slots(slots.get(kind.defaults.len()..).unwrap_or_default());
        for (spec, &name) in schema.fields.iter().zip(&kind.field_names) {
            let (value, is_shown) = (spec.value_in(slots), spec.is_shown_in(slots));
            if let Codec::Wide = spec.codec {
                let number = match code {
                    ENUMERATOR => self.wide_field(value, words.rest(), header & 2 != 0)?,
                    _ => {
                        // The width is as small as can be, so the top bit is a sign only if the type has one.
                        let is_unsigned =
                            code == FIXED_POINT && slots.get(5) != Some(&DW_ATE_SIGNED_FIXED);
                        let shape = words.next()?;
                        self.wide_field(shape & 0xffff_ffff, words.take(shape >> 32)?, is_unsigned)?
                    }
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
            ENUMERATOR => {
                // Debug formats extend the value from its width, which the writer else takes for 64.
                let width = Slots(slots).take(2)?[1] as u32;
                if width != 64 {
                    self.push(Some(sym::BIT_WIDTH), Metadata::Int(width));
                }
            }
            EXPRESSION => self.module.spell_operations(rest.0, &mut self.metadata.nodes.fields),
            GENERIC => rest.0.iter().try_for_each(|&slot| {
                self.optional_metadata(slot).map(|value| self.push(Some(sym::OPERANDS), value))
            })?,
            DERIVED_TYPE if let Some([annotations]) = slots.get(ANNOTATIONS_SLOT..) => {
                self.dialect.ends_with_annotations |= *annotations != 0
            }
            _ if !rest.is_empty() => {
                rest.finish()?;
                self.dialect.record_lens.insert(code, slots.len());
            }
            // A vendor may have used the slots that LLVM 23 then took.
            BASIC_TYPE | COMPILE_UNIT
                if Some(&slots.len()) > schema.later_lens.last() && !self.dialect.is_own() =>
            {
                self.dialect.record_lens.insert(code, slots.len());
            }
            _ => {}
        }
        Ok(kind.name)
    }

    fn wide_field(&mut self, bits: u64, words: &[u64], is_unsigned: bool) -> Result<Metadata> {
        if !(1..u64::from(Type::MAX_INT_BITS)).contains(&bits) {
            return fail("a number has an impossible width");
        }
        let bits = bits as u32 + u32::from(is_unsigned);
        Ok(self.module.bare_integer(constants::wide_integer(bits, words)))
    }

    fn field(
        &mut self,
        spec: &FieldSpec,
        name: Symbol,
        slot: u64,
        sizes_are_metadata: bool,
    ) -> Result<()> {
        let value = match spec.codec {
            Codec::Ref => self.optional_metadata(slot)?,
            Codec::Unsigned if let Ok(small) = slot.try_into() => Metadata::Int(small),
            Codec::ExpressionBound => {
                let bound = self.optional_metadata(slot)?;
                let number =
                    bound.as_node().and_then(|node| self.metadata.signed_constants.get(&node));
                number.map_or(bound, |&number| self.module.bare_number(number.into()))
            }
            Codec::RequiredRef => Metadata::Node(self.node(slot)?),
            Codec::Text | Codec::ExactText => match self.optional_metadata(slot)? {
                Metadata::String(text) => Metadata::Text(text),
                Metadata::Null => Metadata::Text(Symbol::EMPTY),
                _ => return fail(format!("the `{}` of a node is not a string", spec.name)),
            },
            Codec::Size | Codec::Bound
                if sizes_are_metadata || !matches!(spec.codec, Codec::Size) =>
            {
                let value = self.optional_metadata(slot)?;
                match (self.module.spell_constant(spec.codec, value), spec.codec) {
                    (Metadata::Int(0), Codec::Size) => return Ok(()),
                    (value, _) => value,
                }
            }
            // LLVM 21 renamed this one, and the text should suit the LLVM that wrote the input.
            Codec::Enum(_)
                if (slot, spec.name) == (DW_CC_LLVM_DEVICE_KERNEL, "cc")
                    && self.dialect.has_words_until_20() =>
            {
                Metadata::Word(self.module.intern(OPENCL_KERNEL))
            }
            codec => {
                self.module.spell_slot(codec, name, slot, &mut self.metadata.nodes.fields);
                return Ok(());
            }
        };
        self.push(Some(name), value);
        Ok(())
    }
}
