//! Attribute groups, and the lists of them that functions and calls refer to.

use super::constants::words_of;
use super::{Abbreviation, EncodeError, Encoder, Encoding, NUMBER, Result, Writer};
use crate::bitcode::UNNAMED_ATTRIBUTE;
use crate::bitcode::attribute_values;
use crate::bitcode::codes::{attribute as form, block, single};
use crate::model::dialect::MemoryEncoding;
use crate::model::id_table::IdTable;
use crate::model::uniqued::FxIndexSet;
use crate::model::vocabulary::attribute_number;
use crate::{
    AttrSetId, Attribute, CallingConv, ConstantKind, Module, SignatureId, Symbol, Term, Type,
};

const GROUP_ABBREVIATIONS: &[Abbreviation] =
    &[(single::ATTRIBUTE_GROUP, &[NUMBER, NUMBER, Encoding::Array, Encoding::Vbr(8)])];

#[derive(Clone)]
pub(super) struct Tables {
    /// What each set is for: 0 the result, 1 the first parameter and so on, `u32::MAX` the function.
    groups: FxIndexSet<(u32, AttrSetId)>,
    group_records: Vec<Vec<u64>>,
    lists: FxIndexSet<Vec<u64>>,
    by_signature: IdTable<SignatureId>,
}

impl Tables {
    pub fn new(module: &Module) -> Self {
        let (groups, group_records, lists) = Default::default();
        Self { groups, group_records, lists, by_signature: IdTable::new(module) }
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.lists.len()
    }
}

/// `None` unless the terms are two numbers.
fn push_range(bits: u32, ends: &[Term], slots: &mut Vec<u64>) -> Option<()> {
    let [start, Term::Comma, end] = ends else { return None };
    let len = bits.div_ceil(64) as usize;
    if len > 1 {
        slots.push((len as u64) << 32 | len as u64);
    }
    for term in [start, end] {
        let words = match term {
            Term::Int(value) => vec![*value as u64, (value >> 64) as u64],
            Term::WideInt(words) => words.to_vec(),
            _ => return None,
        };
        let mut words = words_of(&ConstantKind::from_words(bits, words), bits);
        words.resize(len, 0);
        slots.extend(words);
    }
    Some(())
}

impl Encoder<'_> {
    /// The number of a signature's list; 0 if it has no attributes.
    pub(super) fn attribute_list(&mut self, id: SignatureId) -> Result<u64> {
        if let Some(known) = self.attributes.by_signature.get(id) {
            return Ok(known.into());
        }
        let number = self.list_of(self.module.signature(id).sets())?;
        self.attributes.by_signature.set(id, number as u32);
        Ok(number)
    }

    /// `sets` starts with the function's.
    pub(super) fn list_of(&mut self, sets: impl IntoIterator<Item = AttrSetId>) -> Result<u64> {
        let mut list = Vec::new();
        let targets = [u32::MAX].into_iter().chain(0..);
        for (target, set) in targets.zip(sets).filter(|entry| entry.1 != AttrSetId::EMPTY) {
            let (index, is_new) = self.attributes.groups.insert_full((target, set));
            list.push(index as u64 + 1);
            if is_new {
                let mut record = vec![index as u64 + 1, target.into()];
                self.module
                    .attributes(set)
                    .iter()
                    .try_for_each(|attribute| self.attribute(attribute, &mut record))?;
                self.attributes.group_records.push(record);
            }
        }
        Ok(if list.is_empty() { 0 } else { self.attributes.lists.insert_full(list).0 as u64 + 1 })
    }

    fn attribute(&mut self, attribute: &Attribute, record: &mut Vec<u64>) -> Result<()> {
        let module = self.module;
        let (name, terms) = match attribute {
            Attribute::Word(name, terms) => (module.text(*name), &**terms),
            &Attribute::String(key, value) => {
                let (form, texts) = if value == Symbol::EMPTY {
                    (form::KEY, &[key][..])
                } else {
                    (form::KEY_VALUE, &[key, value][..])
                };
                record.push(form.into());
                for text in texts.iter().map(|&text| module.bytes(text)) {
                    if text.contains(&0) {
                        return Err(EncodeError::in_bitcode("an attribute with a zero byte"));
                    }
                    record.extend(text.iter().map(|&byte| u64::from(byte)).chain([0]));
                }
                return Ok(());
            }
        };
        let unknown = || {
            EncodeError::in_bitcode(format_args!(
                "the attribute `{name}`, whose number or arguments LLVM 23 does not know,"
            ))
        };
        let unnamed = name.strip_prefix(UNNAMED_ATTRIBUTE).and_then(|number| number.parse().ok());
        let kind = unnamed.or_else(|| attribute_number(name)).ok_or_else(unknown)?;
        match *terms {
            [] if name != "uwtable" => record.extend([form::WORD.into(), kind]),
            [Term::Type(ty)] => record.extend([form::TYPE.into(), kind, self.ty(ty)]),
            [Term::Type(ty), ref ends @ ..] if let &Type::Int(bits) = module.ty(ty) => {
                record.extend([form::RANGE.into(), kind, bits.into()]);
                push_range(bits, ends, record).ok_or_else(unknown)?;
            }
            [Term::Group(_), ..] => {
                record.extend([form::RANGES.into(), kind, terms.len().div_ceil(2) as u64, 64]);
                for range in terms.iter().step_by(2) {
                    let Term::Group(ends) = range else { return Err(unknown()) };
                    push_range(64, ends, record).ok_or_else(unknown)?;
                }
            }
            _ => {
                let memory = module
                    .dialect
                    .as_ref()
                    .map_or(MemoryEncoding::Since23, |dialect| dialect.memory);
                let value = attribute_values::encode(module, name, terms, memory);
                record.extend([form::INT.into(), kind, value.ok_or_else(unknown)?]);
            }
        }
        Ok(())
    }

    pub(super) fn convention(&self, signature: SignatureId) -> Result<u64> {
        match self.module.signature(signature).convention {
            CallingConv::Number(number @ ..1024) => Ok(number.into()),
            CallingConv::Number(number) => {
                Err(EncodeError::in_bitcode(format_args!("the calling convention {number}")))
            }
            CallingConv::Word(word) => Err(EncodeError::in_bitcode(format_args!(
                "the calling convention `{}`, whose number is unknown,",
                self.module.text(word)
            ))),
        }
    }

    pub(super) fn attribute_blocks(&self, out: &mut Writer) {
        if self.attributes.lists.is_empty() {
            return;
        }
        out.enter_defining(block::ATTRIBUTE_GROUPS, GROUP_ABBREVIATIONS);
        self.attributes
            .group_records
            .iter()
            .for_each(|group| out.record(single::ATTRIBUTE_GROUP, group));
        out.end();
        out.enter(block::ATTRIBUTE_LISTS, &[]);
        self.attributes.lists.iter().for_each(|list| out.record(single::ATTRIBUTE_LIST, list));
        out.end();
    }
}
