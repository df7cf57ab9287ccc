//! Turns metadata nodes into records, by their schemas.
//!
//! A record starts as its kind's defaults, and each field then overwrites its slot. A slot that stands
//! for a string or a node is only noted, since its number differs from one selection to the next:
//!
//! ```text
//! node         distinct !DILexicalBlock(scope: !17, file: !3, line: 4)
//!              distinct  scope     file     line  column, by default
//! slots        1         _         _        4     0
//! references             Node(17)  Node(3)
//! ```
//!
//! Later versions of LLVM append slots, and each refuses more than it knows. So a record is as long as
//! in the first version that has all its fields, unless a vendor's input had longer ones.

use super::constants::words_of;
use super::{EncodeError, MetadataNumbers, Result, Value};
use crate::bitcode::codes::metadata as code;
use crate::bitcode::dialect::ends_with_annotations;
use crate::model::debug_info::{
    ANNOTATIONS_SLOT, Codec, DERIVED_TYPE, ENUMERATOR, EXPRESSION, FIXED_POINT, FieldSpec, GENERIC,
    Kind, SUBPROGRAM, SUBPROGRAM_FLAGS_SLOT,
};
use crate::model::strings::sym;
use crate::{ConstantKind, Field, Metadata, Module, Node, NodeId, Symbol, TypeId};

/// What a slot stands for, if it is no plain number.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    String(Symbol),
    Value(Value),
    /// `!DIExpression(DW_OP_consts, n)`
    Expression(i64),
    Node(NodeId),
    /// Without the offset of one that makes room for `null`.
    RequiredNode(NodeId),
}

/// The record of one node. Its buffers serve all nodes in turn.
#[derive(Clone, Default)]
pub(super) struct NodeRecord {
    /// One that stands for a reference holds 1 until it is resolved.
    pub slots: Vec<u64>,
    /// Each with the position of its slot. Of two for one slot the later counts.
    pub references: Vec<(usize, Reference)>,
}

/// Whether the sizes and offsets of a node are all stored as metadata, because one has to be.
fn sizes_are_metadata(kind: &Kind, node: Node<'_>) -> bool {
    let is_sized_by_node = |field: &Field| {
        !matches!(field.value, Metadata::Int(_) | Metadata::WideInt(_))
            && field
                .name
                .and_then(|name| kind.field(name))
                .is_some_and(|spec| matches!(spec.codec, Codec::Size))
    };
    kind.schema.size_bit != 0 && node.fields.iter().any(is_sized_by_node)
}

/// The metadata that stands for a field's bare number, if its slot cannot hold that itself.
pub(super) fn bound(
    module: &Module,
    kind: &Kind,
    node: Node<'_>,
    field: &Field,
) -> Option<Reference> {
    let number = || module.bare_bits(field.value).map(|bits| bits as i64);
    match kind.field(field.name?)?.codec {
        Codec::ExpressionBound => number().map(Reference::Expression),
        Codec::Size if !sizes_are_metadata(kind, node) => None,
        Codec::Size | Codec::Bound => {
            number().map(|number| Reference::Value(Value::Int(TypeId::I64, number)))
        }
        _ => None,
    }
}

impl NodeRecord {
    /// The slots, with the numbers of one module.
    pub fn resolve(&mut self, numbers: &MetadataNumbers) -> Result<&[u64]> {
        for &(slot, reference) in &self.references {
            self.slots[slot] = numbers.slot(reference)?;
        }
        Ok(&self.slots)
    }

    /// Becomes the record of a node, and returns its code.
    pub fn lower(&mut self, module: &Module, id: NodeId) -> Result<u32> {
        let node = module.node(id);
        self.slots.clear();
        self.references.clear();
        let Some(name) = node.kind else {
            for value in node.values() {
                self.push_metadata(module, value)
                    .ok_or_else(|| EncodeError::in_bitcode("a bare word or number in a tuple"))?;
            }
            return Ok(if module.is_written_distinct(node) {
                code::DISTINCT_TUPLE
            } else {
                code::TUPLE
            });
        };
        let kind = Kind::named(name).ok_or_else(|| {
            EncodeError::in_bitcode(format_args!(
                "`!{}`, which LLVM 23 does not know,",
                module.text(name)
            ))
        })?;
        self.specialised(module, kind, node).map_err(|field| {
            let field = field.map_or("operands", |name| module.text(name));
            EncodeError::in_bitcode(format_args!(
                "the `{field}` of a `!{}`, which LLVM 23 does not know in this form,",
                kind.schema.name
            ))
        })?;
        Ok(kind.schema.code)
    }

    fn refer(&mut self, slot: usize, reference: Reference) {
        self.slots[slot] = 1;
        self.references.push((slot, reference));
    }

    /// Makes a slot `null`.
    fn clear(&mut self, slot: usize) {
        if std::mem::take(&mut self.slots[slot]) != 0 {
            self.references.retain(|reference| reference.0 != slot);
        }
    }

    /// `None` for a bare word or number.
    fn set_metadata(&mut self, module: &Module, slot: usize, value: Metadata) -> Option<()> {
        match value {
            Metadata::Node(id) => self.refer(slot, Reference::Node(id)),
            Metadata::String(text) => self.refer(slot, Reference::String(text)),
            Metadata::Const(id) if module.has_all_globals_in(id) => {
                self.refer(slot, Reference::Value(Value::Const(id)))
            }
            Metadata::Null | Metadata::Const(_) => self.clear(slot),
            _ => return None,
        }
        Some(())
    }

    fn push_metadata(&mut self, module: &Module, value: Metadata) -> Option<()> {
        self.slots.push(0);
        self.set_metadata(module, self.slots.len() - 1, value)
    }

    /// The error is the name of the field that does not fit the schema.
    fn specialised(
        &mut self,
        module: &Module,
        kind: &Kind,
        node: Node<'_>,
    ) -> std::result::Result<(), Option<Symbol>> {
        let schema = kind.schema;
        self.slots.extend_from_slice(&kind.defaults);
        self.slots[0] |= u64::from(module.is_written_distinct(node))
            | if sizes_are_metadata(kind, node) { schema.size_bit } else { 0 };

        let mut has_flags = false;
        for field in node.fields {
            match field.name.and_then(|name| kind.field(name)) {
                Some(spec) => {
                    has_flags |= spec.slot == SUBPROGRAM_FLAGS_SLOT;
                    self.set_field(module, kind, node, spec, field)
                }
                None => self.trailing(module, schema.code, field),
            }
            .ok_or(field.name)?;
        }
        match schema.code {
            SUBPROGRAM if !has_flags => {
                self.slots[SUBPROGRAM_FLAGS_SLOT] = module.old_subprogram_flags(node).unwrap_or(0)
            }
            EXPRESSION | GENERIC => return Ok(()),
            _ => {}
        }
        let (slots, dialect) = (&mut self.slots, module.dialect.as_deref());
        let keeps_annotations = schema.code == DERIVED_TYPE
            && slots[ANNOTATIONS_SLOT] != 0
            && !ends_with_annotations(module);
        let holds_all = |&len: &usize| !keeps_annotations && slots[len..] == kind.defaults[len..];
        let mut lens = std::iter::once(schema.old_len).chain(schema.later_lens.iter().copied());
        let needed = lens.find(holds_all).unwrap_or(slots.len());
        let in_input = dialect.and_then(|dialect| dialect.record_lens.get(&schema.code));
        slots.resize(in_input.map_or(needed, |&len| len.max(needed)), 0);
        if matches!(schema.code, ENUMERATOR | FIXED_POINT) {
            self.wide_fields(module, kind, node).ok_or(None)?;
        }
        Ok(())
    }

    fn set_field(
        &mut self,
        module: &Module,
        kind: &Kind,
        node: Node<'_>,
        spec: &FieldSpec,
        field: &Field,
    ) -> Option<()> {
        let (slot, value) = (spec.slot, field.value);
        match spec.codec {
            Codec::Ref => self.set_metadata(module, slot, value)?,
            Codec::RequiredRef => self.refer(slot, Reference::RequiredNode(value.as_node()?)),
            Codec::Text if value.as_string()? == Symbol::EMPTY => self.clear(slot),
            Codec::Text | Codec::ExactText => {
                self.refer(slot, Reference::String(value.as_string()?))
            }
            Codec::Size | Codec::Bound | Codec::ExpressionBound => {
                match (bound(module, kind, node, field), module.bare_bits(value)) {
                    (Some(reference), _) => self.refer(slot, reference),
                    (None, Some(size)) => self.slots[slot] = size,
                    (None, None) => self.set_metadata(module, slot, value)?,
                }
            }
            Codec::Flags(_) => self.slots[slot] |= module.slot_of(spec.codec, value)?,
            Codec::Wide => {}
            codec => {
                let others = self.slots[slot] & !(spec.mask << spec.shift);
                self.slots[slot] =
                    others | (module.slot_of(codec, value)? & spec.mask) << spec.shift;
            }
        }
        Some(())
    }

    /// A field that has no slot of its own.
    fn trailing(&mut self, module: &Module, code: u32, field: &Field) -> Option<()> {
        match (code, field.name) {
            (EXPRESSION, None) => {
                module.operation_number(field.value).map(|number| self.slots.push(number))
            }
            (GENERIC, Some(sym::OPERANDS)) => self.push_metadata(module, field.value),
            (ENUMERATOR, Some(sym::BIT_WIDTH)) => Some(()),
            (SUBPROGRAM, Some(name)) => module.is_old_subprogram_flag(name).then_some(()),
            _ => None,
        }
    }

    /// Inserts the integers of any width. An enumerator keeps that width in the field's own slot.
    fn wide_fields(&mut self, module: &Module, kind: &Kind, node: Node<'_>) -> Option<()> {
        let is_enumerator = kind.schema.code == ENUMERATOR;
        let start = kind.schema.old_len;
        let later = self.slots.split_off(start);
        let specs = kind.schema.fields.iter().zip(&kind.field_names);
        for (spec, &name) in specs.filter(|entry| matches!(entry.0.codec, Codec::Wide)) {
            let number = match node
                .fields
                .iter()
                .find(|field| field.name == Some(name))
                .map(|field| field.value)
            {
                None => ConstantKind::Int(0),
                Some(Metadata::Int(value)) => ConstantKind::Int(value.into()),
                Some(Metadata::WideInt(id)) => module.constant(id).kind.clone(),
                Some(_) => return None,
            };
            let width = match node.fields.last() {
                Some(&Field { name: Some(sym::BIT_WIDTH), value: Metadata::Int(width) }) => {
                    Some(width)
                }
                _ => None,
            };
            let mut words = words_of(&number, width.unwrap_or(1));
            let is_unsigned = is_enumerator && self.slots[0] & 2 != 0;
            if is_unsigned && words.len() > 1 {
                words.pop_if(|top| *top == 0);
            }
            let len = words.len() as u64;
            match is_enumerator {
                true => self.slots[spec.slot] = width.map_or(64 * len, u64::from),
                false => self.slots.push((len << 32) | (64 * len)),
            }
            self.slots.extend(words);
        }
        for (slot, _) in self.references.iter_mut().filter(|(slot, _)| *slot >= start) {
            *slot += self.slots.len() - start;
        }
        self.slots.extend(later);
        Some(())
    }
}
