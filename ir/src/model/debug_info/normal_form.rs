//! The one form that a debug-info node has after reading: the one that LLVM prints.
//!
//! ```text
//! !DIDerivedType(size: 0, flags: 67, baseType: !1, tag: 15, name: "")
//! !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !1, flags: DIFlagPublic | DIFlagArtificial)
//! ```
//!
//! Fields come in the schema's order, defaults are left out, and numbers that have a word become it.
//! Bitcode gives this form by itself. A node with a field or word that LLVM 23 lacks stays as spelled.

use super::{
    Codec, EXPRESSION, FieldSpec, GENERIC, Kind, SUBPROGRAM, SUBPROGRAM_FLAGS_SLOT, SUBRANGE_TYPE,
    Shown,
};
use crate::model::dwarf;
use crate::model::node_table::NodeList;
use crate::model::strings::sym;
use crate::{Field, Metadata, Module, Node, Symbol, TypeId};

/// The fields that old text has in place of `spFlags`, each with the lowest of its bits.
const OLD_SUBPROGRAM_FLAGS: [(&str, u64); 4] =
    [("virtuality", 1), ("isLocal", 4), ("isDefinition", DEFINITION), ("isOptimized", 16)];
const DEFINITION: u64 = 8;
const VIRTUALITY: u64 = 3;

/// A quick test that passes nearly all that compilers print. A node that fails may be normal too.
pub(crate) fn is_surely_normal(node: Node<'_>) -> bool {
    let Some(kind) = node.kind.and_then(Kind::named) else { return true };
    let mut seen = 0u32;
    for run in node.fields.chunk_by(|a, b| a.name == b.name) {
        let Some(position) = run[0].name.and_then(|name| kind.position(name)) else { return false };
        if seen >> position != 0 || !is_normal_field(kind, &kind.schema.fields[position], run) {
            return false;
        }
        seen |= 1 << position;
    }
    seen & kind.always == kind.always
}

fn is_normal_field(kind: &Kind, spec: &FieldSpec, run: &[Field]) -> bool {
    let is_default = match (spec.codec, run[0].value, run.len()) {
        (Codec::Flags(words), ..) => {
            let word = |field: &Field| {
                if let Metadata::Word(word) = field.value { Some(word) } else { None }
            };
            let bits =
                run.iter().try_fold(0, |bits, field| Some(bits | words.number(word(field)?)?));
            let Some(mut bits) = bits else { return false };
            // A virtual function also prints a `virtualIndex` of zero.
            let is_virtual = kind.schema.code == SUBPROGRAM
                && spec.slot == SUBPROGRAM_FLAGS_SLOT
                && bits & VIRTUALITY != 0;
            return !is_virtual && words.take_flags(&mut bits).map(Some).eq(run.iter().map(word));
        }
        (_, _, 2..) => return false,
        // One part of a pointer's authentication brings the others with it.
        _ if spec.slot != 0 && spec.mask != u64::MAX => return false,
        (Codec::Optional, Metadata::Int(u32::MAX), _) => return false,
        (Codec::Ref, value @ (Metadata::Null | Metadata::Const(_)), _) => value == Metadata::Null,
        (Codec::Ref | Codec::RequiredRef | Codec::Bound, Metadata::Node(_), _)
        | (Codec::Bound | Codec::Optional | Codec::Wide, Metadata::Int(_), _) => false,
        (Codec::Text, Metadata::Text(text), _) => text == Symbol::EMPTY,
        (Codec::Unsigned | Codec::Size, Metadata::Int(value), _) => {
            u64::from(value) == spec.default
        }
        (Codec::Bool, Metadata::Bool(value), _) => u64::from(value) == spec.default,
        (Codec::Enum(words), Metadata::Word(word), _) => words.number(word) == Some(spec.default),
        _ => return false,
    };
    spec.shown == Shown::Always || (spec.shown == Shown::IfNotDefault && !is_default)
}

/// A node's fields by their meaning.
struct Meanings {
    /// As in a bitcode record, but with 1 for each field that is in `kept` and is not its default.
    slots: Vec<u64>,
    /// By position: the fields that are not spelled from their slot.
    kept: Vec<Option<Metadata>>,
}

impl Module {
    /// The fields of a node in normal form; `None` if it has to stay as it is.
    /// `others` has the nodes that it refers to.
    pub(crate) fn normal_fields(
        &mut self,
        node: Node<'_>,
        others: &NodeList,
    ) -> Option<Vec<Field>> {
        let (kind, mut out) = (Kind::named(node.kind?)?, Vec::new());
        if kind.schema.code == EXPRESSION {
            let numbers = node.values().map(|value| self.operation_number(value));
            let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
            self.spell_operations(&numbers, &mut out);
            return Some(out);
        }
        let Meanings { slots, kept } = self.meanings(kind, node, others)?;
        for ((spec, &name), kept) in kind.schema.fields.iter().zip(&kind.field_names).zip(kept) {
            if !spec.is_shown_in(&slots) {
                continue;
            }
            let value = match (kept, spec.codec) {
                (Some(value), _) => value,
                (None, Codec::RequiredRef | Codec::Language(..)) if slots[spec.slot] == 0 => {
                    return None;
                }
                (None, Codec::Ref) => Metadata::Null,
                (None, Codec::Text) => Metadata::Text(Symbol::EMPTY),
                (None, Codec::Wide) => Metadata::Int(0),
                (None, codec) => {
                    self.spell_slot(codec, name, spec.value_in(&slots), &mut out);
                    continue;
                }
            };
            out.push(Field { name: Some(name), value });
        }
        out.extend(node.fields.iter().filter(|field| field.name == Some(sym::OPERANDS)));
        Some(out)
    }

    fn meanings(&mut self, kind: &Kind, node: Node<'_>, others: &NodeList) -> Option<Meanings> {
        let schema = kind.schema;
        let (mut slots, mut kept) = (kind.defaults.clone(), vec![None; schema.fields.len()]);
        let mut seen = 0u32;
        for run in node.fields.chunk_by(|a, b| a.name == b.name) {
            let (name, value) = (run[0].name?, run[0].value);
            let Some(position) = kind.position(name) else {
                let is_known = schema.code == GENERIC && name == sym::OPERANDS
                    || schema.code == SUBPROGRAM && self.is_old_subprogram_flag(name);
                is_known.then_some(())?;
                continue;
            };
            let spec = &schema.fields[position];
            if seen >> position & 1 != 0
                || (run.len() > 1 && !matches!(spec.codec, Codec::Flags(_)))
            {
                return None;
            }
            seen |= 1 << position;
            let mut keep = |value: Metadata, default: Metadata| {
                kept[position] = Some(value);
                u64::from(value != default)
            };
            let slot = match spec.codec {
                // Unlike those of a `!DISubrange`, these bounds are printed with their type.
                Codec::Ref
                    if schema.code == SUBRANGE_TYPE
                        && let Some(bound) = self.bare_bits(value) =>
                {
                    keep(Metadata::Const(self.int(TypeId::I64, bound as i64)), Metadata::Null)
                }
                // In text the highest number means none.
                Codec::Optional if value == Metadata::Int(u32::MAX) => 0,
                Codec::Ref | Codec::RequiredRef | Codec::ExactText => keep(value, Metadata::Null),
                Codec::Text => keep(value, Metadata::Text(Symbol::EMPTY)),
                Codec::Size if value == Metadata::Null => 0,
                Codec::Size => keep(self.spell_constant(spec.codec, value), Metadata::Int(0)),
                Codec::Bound => keep(self.spell_constant(spec.codec, value), Metadata::Null),
                Codec::ExpressionBound => {
                    let bound = value
                        .as_node()
                        .and_then(|node| self.signed_constant(others.get(node.index())));
                    keep(
                        bound.map_or(value, |number| self.bare_number(number.into())),
                        Metadata::Null,
                    )
                }
                Codec::Wide => {
                    kept[position] = Some(value);
                    continue;
                }
                // One number may have two words, each known to some versions of LLVM only.
                Codec::Enum(words) if let Metadata::Word(word) = value => {
                    kept[position] = Some(value);
                    words.number(word)?
                }
                codec => run
                    .iter()
                    .try_fold(0, |all, field| Some(all | self.slot_of(codec, field.value)?))?,
            };
            slots[spec.slot] &= !(spec.mask << spec.shift);
            slots[spec.slot] |= (slot & spec.mask) << spec.shift;
        }
        if schema.code == SUBPROGRAM
            && let Some(flags) = self.old_subprogram_flags(node)
        {
            slots[SUBPROGRAM_FLAGS_SLOT] = flags;
        }
        Some(Meanings { slots, kept })
    }

    pub(crate) fn is_old_subprogram_flag(&self, name: Symbol) -> bool {
        OLD_SUBPROGRAM_FLAGS.iter().any(|&(flag, _)| flag == self.text(name))
    }

    /// The flags of a subprogram that has no `spFlags`.
    pub(crate) fn old_subprogram_flags(&self, node: Node<'_>) -> Option<u64> {
        let field = |name: &str| {
            node.fields
                .iter()
                .find(|field| field.name.is_some_and(|symbol| self.text(symbol) == name))
        };
        let flag = |&(name, bit): &(&str, u64)| {
            let given =
                field(name).and_then(|field| self.number_among(&dwarf::VIRTUALITIES, field.value));
            bit * (given.unwrap_or((bit == DEFINITION).into()) & VIRTUALITY)
        };
        field("spFlags").is_none().then(|| OLD_SUBPROGRAM_FLAGS.iter().map(flag).sum())
    }
}
