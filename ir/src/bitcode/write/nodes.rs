//! Turns metadata nodes into records, by their schemas.
//!
//! A record starts as its kind's defaults, and each field then overwrites its slot. Strings and nodes
//! get their numbers only when all are counted, so a slot is a [`Cell`] until then:
//!
//! ```text
//! node     distinct !DILexicalBlock(scope: !17, file: !3, line: 4)
//! cells    Plain(1)  Node(17)  Node(3)  Plain(4)  Plain(0)
//!          distinct  scope     file     line      column, by default
//! ```
//!
//! Later versions of LLVM append slots. A record has as many as the input's had, or else the fewest
//! that hold its fields, so that older readers take it.

use super::constants::words_of;
use super::{EncodeError, Encoder, Result, Value};
use crate::bitcode::codes::metadata as code;
use crate::model::debug_info::{
    ANNOTATIONS_SLOT, Codec, DERIVED_TYPE, ENUMERATOR, EXPRESSION, FieldSpec, GENERIC, Kind,
    SUBPROGRAM, SUBPROGRAM_FLAGS_SLOT,
};
use crate::model::strings::sym;
use crate::{ConstantKind, Field, Metadata, Node, NodeId, Symbol, TypeId};

/// A slot whose number is known only once all metadata is counted. Indices are within their table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Plain(u64),
    /// A string that has no index yet.
    Text(Symbol),
    String(u32),
    Value(u32),
    Expression(u32),
    Node(NodeId),
    /// Without the offset of one that makes room for `null`.
    RequiredNode(NodeId),
    /// In a [shared record](super::shared), some of its bits and their count.
    Bits(u32, u32),
}

impl Encoder<'_> {
    fn value_cell(&mut self, value: Value) -> Cell {
        Cell::Value(self.metadata.values.insert_full(value).0 as u32)
    }

    #[inline]
    fn reference(&mut self, value: Metadata) -> Option<Cell> {
        Some(match value {
            Metadata::Node(id) => Cell::Node(id),
            Metadata::String(text) => Cell::Text(text),
            Metadata::Const(id) if self.module.has_all_globals_in(id) => {
                self.value_cell(Value::Const(id))
            }
            Metadata::Null | Metadata::Const(_) => Cell::Plain(0),
            _ => return None,
        })
    }

    /// Appends the cells of a node and returns its code.
    #[inline]
    pub(super) fn lower(&mut self, id: NodeId) -> Result<u32> {
        let (module, node) = (self.module, self.module.node(id));
        let distinct = module.is_written_distinct(node);
        let Some(name) = node.kind else {
            for value in node.values() {
                let cell = self
                    .reference(value)
                    .ok_or_else(|| EncodeError::in_bitcode("a bare word or number in a tuple"))?;
                self.metadata.cells.push(cell);
            }
            return Ok(if distinct { code::DISTINCT_TUPLE } else { code::TUPLE });
        };
        let kind = Kind::named(name).ok_or_else(|| {
            EncodeError::in_bitcode(format_args!(
                "`!{}`, which LLVM 22 does not know,",
                module.text(name)
            ))
        })?;
        self.specialised(kind, node, distinct).map_err(|field| {
            let field = field.map_or("operands", |it| module.text(it));
            EncodeError::in_bitcode(format_args!(
                "the `{field}` of a `!{}`, which LLVM 22 does not know in this form,",
                kind.schema.name
            ))
        })?;
        Ok(kind.schema.code)
    }

    /// The error is the name of the field that does not fit the schema.
    #[inline]
    fn specialised(
        &mut self,
        kind: &Kind,
        node: Node<'_>,
        distinct: bool,
    ) -> std::result::Result<(), Option<Symbol>> {
        let (schema, start) = (kind.schema, self.metadata.cells.len());
        self.metadata.cells.extend(kind.defaults.iter().map(|&it| Cell::Plain(it)));
        let is_sized_by_node = |it: &Field| {
            !matches!(it.value, Metadata::Int(_) | Metadata::WideInt(_))
                && it
                    .name
                    .and_then(|it| kind.field(it))
                    .is_some_and(|it| matches!(it.codec, Codec::Size))
        };
        let sizes_are_metadata = schema.size_bit != 0 && node.fields.iter().any(is_sized_by_node);
        self.metadata.cells[start] = Cell::Plain(
            kind.defaults[0]
                | u64::from(distinct)
                | if sizes_are_metadata { schema.size_bit } else { 0 },
        );

        let (mut wides, mut has_flags) = (Vec::new(), false);
        for &Field { name, value } in node.fields {
            match name.and_then(|it| kind.field(it)) {
                Some(FieldSpec { codec: Codec::Wide, name, .. }) => wides.push((*name, value)),
                Some(spec) => {
                    let cell = self.cell(spec, value, sizes_are_metadata).ok_or(name)?;
                    let slot = &mut self.metadata.cells[start + spec.slot];
                    has_flags |= schema.code == SUBPROGRAM && spec.name == "spFlags";
                    *slot = match (*slot, cell) {
                        (Cell::Plain(old), Cell::Plain(new))
                            if matches!(spec.codec, Codec::Flags(_)) =>
                        {
                            Cell::Plain(old | new)
                        }
                        (Cell::Plain(old), Cell::Plain(new)) => Cell::Plain(
                            old & !(spec.mask << spec.shift) | (new & spec.mask) << spec.shift,
                        ),
                        _ => cell,
                    };
                }
                None => self.trailing(schema.code, name, value).ok_or(name)?,
            }
        }
        match schema.code {
            SUBPROGRAM if !has_flags => {
                let flags = self.module.old_subprogram_flags(node).unwrap_or(0);
                self.metadata.cells[start + SUBPROGRAM_FLAGS_SLOT] = Cell::Plain(flags)
            }
            EXPRESSION | GENERIC => return Ok(()),
            _ => {}
        }
        for spec in schema.fields.iter().filter(|it| matches!(it.codec, Codec::Wide)) {
            let value =
                wides.iter().find(|it| it.0 == spec.name).map_or(Metadata::Int(0), |it| it.1);
            self.wide(schema.code, start + spec.slot, value).ok_or(None)?;
        }
        let cells = &mut self.metadata.cells;
        let is_old = cells[start..].iter().skip(schema.old_len).copied().eq(kind
            .defaults
            .iter()
            .skip(schema.old_len)
            .map(|&it| Cell::Plain(it)));
        match self.module.dialect.as_ref().and_then(|it| it.record_lens.get(&schema.code)) {
            Some(len) => cells.resize(start + len, Cell::Plain(0)),
            None if schema.code == DERIVED_TYPE
                && cells[start + ANNOTATIONS_SLOT] != Cell::Plain(0)
                && !self.module.dialect.as_ref().is_some_and(|it| it.ends_with_annotations) => {}
            None if is_old => cells.truncate(start + schema.old_len),
            None => {}
        }
        Ok(())
    }

    #[inline]
    fn cell(
        &mut self,
        spec: &FieldSpec,
        value: Metadata,
        sizes_are_metadata: bool,
    ) -> Option<Cell> {
        Some(match (spec.codec, self.module.bare_bits(value)) {
            (Codec::Text, _) if value.as_string()? == Symbol::EMPTY => Cell::Plain(0),
            (Codec::Text | Codec::ExactText, _) => Cell::Text(value.as_string()?),
            (Codec::RequiredRef, _) => Cell::RequiredNode(value.as_node()?),
            (Codec::Ref, _) | (Codec::Size | Codec::Bound | Codec::ExpressionBound, None) => {
                self.reference(value)?
            }
            (Codec::Size, Some(size)) if !sizes_are_metadata => Cell::Plain(size),
            (Codec::Size | Codec::Bound, Some(bound)) => {
                self.value_cell(Value::Int(TypeId::I64, bound as i64))
            }
            (Codec::ExpressionBound, Some(bound)) => Cell::Expression(
                self.metadata.constant_expressions.insert_full(bound as i64).0 as u32,
            ),
            (codec, _) => Cell::Plain(self.module.slot_of(codec, value)?),
        })
    }

    /// A field that has no slot of its own.
    fn trailing(&mut self, code: u32, name: Option<Symbol>, value: Metadata) -> Option<()> {
        let cell = match (code, name) {
            (EXPRESSION, None) => Cell::Plain(self.module.operation_number(value)?),
            (GENERIC, Some(sym::OPERANDS)) => self.reference(value)?,
            (SUBPROGRAM, Some(name)) => {
                return self.module.is_old_subprogram_flag(name).then_some(());
            }
            _ => return None,
        };
        self.metadata.cells.push(cell);
        Some(())
    }

    /// Appends an integer of any width. An enumerator keeps that width in the slot `at`.
    fn wide(&mut self, code: u32, at: usize, value: Metadata) -> Option<()> {
        let kind = match value {
            Metadata::Int(value) => ConstantKind::Int(value.into()),
            Metadata::WideInt(id) => self.module.constant(id).kind.clone(),
            _ => return None,
        };
        let cells = &mut self.metadata.cells;
        let mut words = words_of(&kind, 1);
        let is_unsigned =
            code == ENUMERATOR && matches!(cells[at - 1], Cell::Plain(header) if header & 2 != 0);
        if is_unsigned && words.len() > 1 {
            words.pop_if(|top| *top == 0);
        }
        let len = words.len() as u64;
        match code {
            ENUMERATOR => cells[at] = Cell::Plain(64 * len),
            _ => cells.push(Cell::Plain((len << 32) | (64 * len))),
        }
        cells.extend(words.into_iter().map(Cell::Plain));
        Some(())
    }
}
