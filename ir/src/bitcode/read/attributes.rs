//! Attribute groups, and the lists of them that functions and calls refer to.

use rustc_hash::FxHashMap;

use super::{Reader, Result, Slots, fail, known};
use crate::bitcode::codes::attribute;
use crate::bitcode::{UNNAMED_ATTRIBUTE, attribute_values};
use crate::model::dialect::MemoryEncoding;
use crate::model::vocabulary::attribute_name;
use crate::{
    AttrSetId, Attribute, CallingConv, Signature, SignatureId, Symbol, Term, Type, TypeId,
};

/// A set, and what it is for: 0 the result, 1 the first parameter and so on, or [`FUNCTION`].
type Group = (u32, AttrSetId);
const FUNCTION: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(super) struct Tables {
    groups: FxHashMap<u64, Group>,
    lists: Vec<Vec<Group>>,
    signatures: FxHashMap<(u64, TypeId, u32, usize), SignatureId>,
}

impl Reader<'_> {
    pub(super) fn attribute_group(&mut self, mut slots: Slots<'_>) -> Result<()> {
        let (id, target) = (slots.next()?, slots.narrow()?);
        let mut attributes = Vec::new();
        while !slots.is_empty() {
            attributes.push(self.attribute(&mut slots)?);
        }
        self.attributes.groups.insert(id, (target, self.module.intern_attributes(attributes)));
        Ok(())
    }

    fn terminated(&mut self, slots: &mut Slots<'_>) -> Result<Symbol> {
        let len = slots.0.iter().take_while(|&&slot| slot != 0).count();
        let text = self.text(slots.take(len as u64)?);
        slots.next().map(|_| text)
    }

    fn attribute(&mut self, slots: &mut Slots<'_>) -> Result<Attribute> {
        let form = slots.narrow()?;
        match form {
            attribute::KEY => return Ok(Attribute::String(self.terminated(slots)?, Symbol::EMPTY)),
            attribute::KEY_VALUE => {
                return Ok(Attribute::String(self.terminated(slots)?, self.terminated(slots)?));
            }
            _ => {}
        }
        let kind = slots.next()?;
        let mut name = attribute_name(kind);
        let terms = match form {
            attribute::WORD | attribute::NO_TYPE => Vec::new(),
            attribute::TYPE => vec![Term::Type(self.ty(slots.next()?)?)],
            attribute::INT => {
                let value = slots.next()?;
                // A vendor's version does not tell the encoding. The oldest in the file is its own.
                if name == Some("memory")
                    && let Some(encoding) = MemoryEncoding::of_number(value, self.major)
                {
                    self.dialect.memory = self.dialect.memory.min(encoding);
                }
                let terms = attribute_values::decode(
                    &mut self.module,
                    name.unwrap_or_default(),
                    value,
                    self.major,
                );
                // A value with unknown bits is carried like an unknown kind.
                name = name.filter(|_| terms.is_some());
                terms.unwrap_or_else(|| vec![Term::Int(value.into())])
            }
            attribute::RANGE => {
                let bits = slots.narrow()?;
                let [start, end] = range(bits, slots)?;
                vec![Term::Type(self.module.intern_type(Type::Int(bits))), start, Term::Comma, end]
            }
            attribute::RANGES => {
                let (count, bits, mut terms) = (slots.next()?, slots.narrow()?, Vec::new());
                for _ in 0..count {
                    let [start, end] = range(bits, slots)?;
                    terms.extend([Term::Group([start, Term::Comma, end].into()), Term::Comma]);
                }
                terms.pop();
                terms
            }
            _ => return known(None, "form of attribute with", form.into()),
        };
        self.dialect.has_unnamed_attributes |= name.is_none();
        let name = name.map_or_else(|| format!("{UNNAMED_ATTRIBUTE}{kind}"), str::to_owned);
        Ok(Attribute::Word(self.module.intern(name), terms.into()))
    }

    pub(super) fn attribute_list(&mut self, groups: &[u64]) -> Result<()> {
        let group =
            |id: &u64| known(self.attributes.groups.get(id).copied(), "attribute group", *id);
        let list = groups.iter().map(group).collect::<Result<_>>()?;
        self.attributes.lists.push(list);
        Ok(())
    }

    /// The signature of something with `arity` parameters or arguments. List 0 is the empty one.
    pub(super) fn signature(
        &mut self,
        list: u64,
        ty: TypeId,
        convention: u32,
        arity: usize,
    ) -> Result<SignatureId> {
        if let Some(&known) = self.attributes.signatures.get(&(list, ty, convention, arity)) {
            return Ok(known);
        }
        let mut signature = Signature::new(ty, CallingConv::Number(convention));
        let groups = list
            .checked_sub(1)
            .map(|index| known(self.attributes.lists.get(index as usize), "attribute list", list));
        for &(target, set) in groups.transpose()?.into_iter().flatten() {
            match target {
                FUNCTION => signature.function = set,
                0 => signature.result = set,
                _ if target as usize <= arity => signature.set_param(target as usize - 1, set),
                _ => return fail("an attribute is for a parameter that does not exist"),
            }
        }
        let id = self.module.intern_signature(signature);
        self.attributes.signatures.insert((list, ty, convention, arity), id);
        Ok(id)
    }
}

/// The two ends of a range of integers.
pub(super) fn range(bits: u32, slots: &mut Slots<'_>) -> Result<[Term; 2]> {
    if !(1..=Type::MAX_INT_BITS).contains(&bits) {
        return fail("a range has an impossible width");
    }
    let lens = if bits <= 64 { 1 << 32 | 1 } else { slots.next()? };
    let mut end = |len| {
        let number = Term::integer(super::constants::wide_integer(bits, slots.take(len)?));
        number.map_or_else(|| fail("the end of a range is not a number"), Ok)
    };
    Ok([end(lens & 0xffff_ffff)?, end(lens >> 32)?])
}
