//! Numbering and writing metadata. Strings come first, then constants, then nodes.

use std::sync::Arc;

use super::nodes::Cell;
use super::shared;
use super::{Abbreviation, BYTES, Encoder, Encoding, NUMBER, Result, Value, Writer};
use crate::bitcode::codes::{block, metadata as code};
use crate::model::debug_info::{EXPRESSION, Kind, LOCATION};
use crate::model::node_map::NodeMap;
use crate::model::strings::sym;
use crate::model::uniqued::FxIndexSet;
use crate::{
    Attachment, Body, ConstId, Global, GlobalId, InstId, Metadata, Module, NodeId, Operand, Symbol,
};

const ABBREVIATIONS: &[Abbreviation] = &[
    (code::STRINGS, &[NUMBER, NUMBER, Encoding::Blob]),
    (code::NAME, BYTES),
    (code::VALUE, &[NUMBER, NUMBER]),
    (code::TUPLE, &[Encoding::Array, NUMBER]),
    (LOCATION, &[Encoding::Fixed(1), NUMBER, Encoding::Vbr(8), NUMBER, NUMBER, Encoding::Fixed(1)]),
];

pub(super) struct Tables {
    pub strings: FxIndexSet<Symbol>,
    pub values: FxIndexSet<Value>,
    /// The `n` of each `!DIExpression(DW_OP_consts, n)` that a bound stands for.
    pub constant_expressions: FxIndexSet<i64>,
    nodes: Arc<NodeMap>,
    /// The records of all nodes in turn, and for each its code and end. A shared one has no code.
    pub cells: Vec<Cell>,
    records: Vec<(Option<u32>, usize)>,
    pub kinds: FxIndexSet<Symbol>,
    /// The nodes that the walk has entered.
    open: NodeMap,
    pending: Vec<(NodeId, bool)>,
}

impl Tables {
    pub fn new(module: &Module) -> Self {
        Self {
            strings: FxIndexSet::default(),
            values: FxIndexSet::default(),
            constant_expressions: FxIndexSet::default(),
            nodes: Arc::new(NodeMap::new(module)),
            cells: Vec::new(),
            records: Vec::new(),
            kinds: FxIndexSet::default(),
            open: NodeMap::new(module),
            pending: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.first_node() + self.nodes.order().len()
    }

    #[inline]
    fn first_node(&self) -> usize {
        self.strings.len() + self.values.len() + self.constant_expressions.len()
    }

    #[inline]
    pub fn node_number(&self, id: NodeId) -> u64 {
        self.first_node() as u64
            + u64::from(self.nodes.get(id).expect("nodes are numbered before they are used"))
    }

    #[inline]
    fn starts(&self) -> Starts {
        let (values, nodes) = (self.strings.len() as u64, self.first_node() as u64);
        Starts { values, expressions: values + self.values.len() as u64, nodes }
    }

    /// Takes out the records of all nodes, which need nothing more from the encoder.
    pub fn take_records(&mut self) -> NodeRecords {
        let (cells, records) = (std::mem::take(&mut self.cells), std::mem::take(&mut self.records));
        NodeRecords { cells, records, starts: self.starts(), nodes: self.nodes.clone() }
    }

    #[inline]
    fn number_strings(&mut self, start: usize) {
        for cell in &mut self.cells[start..] {
            if let Cell::Text(text) = *cell {
                *cell = Cell::String(self.strings.insert_full(text).0 as u32);
            }
        }
    }
}

/// The first number of each sort of metadata after the strings.
#[derive(Clone, Copy)]
struct Starts {
    values: u64,
    expressions: u64,
    nodes: u64,
}

impl Starts {
    #[inline(always)]
    fn resolve(self, cell: Cell, nodes: &NodeMap) -> u64 {
        let node = |id| self.nodes + u64::from(nodes.get(id).expect("nodes are numbered first"));
        match cell {
            Cell::Plain(value) => value,
            Cell::String(index) => u64::from(index) + 1,
            Cell::Value(index) => self.values + u64::from(index) + 1,
            Cell::Expression(index) => self.expressions + u64::from(index) + 1,
            Cell::Node(id) => node(id) + 1,
            Cell::RequiredNode(id) => node(id),
            Cell::Text(_) | Cell::Bits(..) => {
                unreachable!("strings are numbered, and bits are copied")
            }
        }
    }
}

pub(super) struct NodeRecords {
    cells: Vec<Cell>,
    records: Vec<(Option<u32>, usize)>,
    starts: Starts,
    nodes: Arc<NodeMap>,
}

impl NodeRecords {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn write(&self, out: &mut Writer) {
        let (mut start, mut slots) = (0, Vec::new());
        let resolve = |cell| self.starts.resolve(cell, &self.nodes);
        for &(code, end) in &self.records {
            let cells = self.cells[start..end].iter().copied();
            if let Some(code) = code {
                slots.clear();
                slots.extend(cells.map(resolve));
                out.record(code, &slots);
            } else {
                cells.for_each(|cell| match cell {
                    Cell::Bits(bits, width) => out.fixed(bits.into(), width),
                    _ => out.plain_slot(resolve(cell)),
                });
            }
            start = end;
        }
    }
}

impl Encoder<'_> {
    /// Numbers the nodes below `root`, children first where that is possible: LLVM's reader has to
    /// patch up a uniqued node whose operands come later. A distinct node may wait for its children.
    #[inline]
    fn add_node(&mut self, root: NodeId) {
        let Tables { nodes, open, pending, .. } = &mut self.metadata;
        if open.contains(root) {
            return;
        }
        let nodes = Arc::get_mut(nodes).expect("all nodes are numbered before any is written");
        let mut roots = vec![root];
        while let Some((id, children_done)) =
            pending.pop().or_else(|| roots.pop().map(|it| (it, false)))
        {
            if children_done {
                nodes.insert(id);
            } else if open.insert(id) {
                let node = self.module.node(id);
                if node.distinct {
                    nodes.insert(id);
                } else {
                    pending.push((id, true));
                }
                for field in node.fields.iter().rev() {
                    match field.value {
                        Metadata::Node(child) if open.contains(child) => {}
                        Metadata::Node(child) if node.distinct => roots.push(child),
                        Metadata::Node(child) => pending.push((child, false)),
                        _ => {}
                    }
                }
            }
        }
    }

    fn add_attachment(&mut self, attachment: &Attachment) {
        self.metadata.kinds.insert(attachment.kind);
        self.add_node(attachment.node);
    }

    /// The location that an instruction's own record can hold.
    #[inline]
    pub(super) fn inline_location(&self, attachment: &Attachment) -> bool {
        let is_location = || {
            self.module
                .node(attachment.node)
                .kind
                .and_then(Kind::named)
                .is_some_and(|it| it.schema.code == LOCATION)
        };
        attachment.kind == sym::DBG && is_location()
    }

    /// What metadata says in place of a constant that mentions a removed global.
    pub(super) fn surviving(&self, id: ConstId) -> Value {
        if self.module.has_all_globals_in(id) {
            Value::Const(id)
        } else {
            Value::Poison(self.module.constant(id).ty)
        }
    }

    fn gather_inst(&mut self, body: &Body, inst: InstId) {
        for &operand in body.operands(inst) {
            match operand {
                Operand::Node(id) => self.add_node(id),
                Operand::String(text) => drop(self.metadata.strings.insert(text)),
                Operand::Wrapper(wrapper) => {
                    for id in body.operands(wrapper).iter().filter_map(|it| it.as_const()) {
                        self.metadata.values.insert(self.surviving(id));
                    }
                }
                _ => {}
            }
        }
        for attachment in body.attachments(inst) {
            if self.inline_location(attachment) {
                self.module.node(attachment.node).children().for_each(|it| self.add_node(it));
            } else {
                self.add_attachment(attachment);
            }
        }
    }

    pub(super) fn gather_metadata(&mut self, order: &[(GlobalId, &Global)]) -> Result<()> {
        let module = self.module;
        module
            .named_metadata
            .iter()
            .flat_map(|it| it.nodes.iter())
            .for_each(|&it| self.add_node(it));
        for (_, global) in order {
            global.attachments.iter().for_each(|it| self.add_attachment(it));
            global
                .body()
                .into_iter()
                .for_each(|body| body.insts().for_each(|inst| self.gather_inst(body, inst)));
        }
        self.metadata
            .kinds
            .sort_by_key(|it| module.kind_ranks.get(it).copied().unwrap_or(u64::MAX));
        for index in 0..self.metadata.nodes.order().len() {
            let (id, start) = (self.metadata.nodes.order()[index], self.metadata.cells.len());
            let mut code = None;
            match shared::record(module, id) {
                Some(cells) => self.metadata.cells.extend_from_slice(cells),
                None => code = Some(self.lower(id)?),
            }
            self.metadata.number_strings(start);
            self.metadata.records.push((code, self.metadata.cells.len()));
        }
        for index in 0..self.metadata.values.len() {
            self.add_constant(self.metadata.values[index]);
        }
        Ok(())
    }

    /// The record of an instruction's location.
    #[inline]
    pub(super) fn push_location(&mut self, id: NodeId) -> Result<()> {
        let start = self.metadata.cells.len();
        self.lower(id)?;
        self.metadata.number_strings(start);
        let (tables, starts) = (&self.metadata, self.metadata.starts());
        // Here the scope too is optional.
        let optional =
            |&cell| if let Cell::RequiredNode(id) = cell { Cell::Node(id) } else { cell };
        self.slots.extend(
            tables.cells[start + 1..]
                .iter()
                .map(optional)
                .map(|it| starts.resolve(it, &tables.nodes)),
        );
        self.metadata.cells.truncate(start);
        Ok(())
    }

    pub(super) fn push_attachment(&mut self, attachment: &Attachment) {
        let kind = self.metadata.kinds.get_index_of(&attachment.kind).unwrap_or_default();
        self.slots.extend([kind as u64, self.metadata.node_number(attachment.node)]);
    }

    pub(super) fn kinds_block(&self, out: &mut Writer) {
        out.enter(block::ATTACHMENT_KINDS, &[]);
        for (&kind, number) in self.metadata.kinds.iter().zip(0..) {
            out.text_record(code::KIND, &[number], &self.module.bytes(kind));
        }
        out.end();
    }

    /// The part of the metadata block before the nodes.
    pub(super) fn begin_metadata(&mut self, out: &mut Writer) -> Result<()> {
        let module = self.module;
        out.enter_defining(block::METADATA, ABBREVIATIONS);
        if !self.metadata.strings.is_empty() {
            let (mut lens, mut text) = (Writer::default(), Vec::new());
            for bytes in self.metadata.strings.iter().map(|&it| module.bytes(it)) {
                lens.vbr(bytes.len() as u64, 6);
                text.extend_from_slice(&bytes);
            }
            let lens = lens.finish();
            out.blob_record(
                code::STRINGS,
                &[self.metadata.strings.len() as u64, lens.len() as u64],
                &[&lens, &text],
            );
        }
        for index in 0..self.metadata.values.len() {
            let value = self.metadata.values[index];
            out.record(code::VALUE, &[self.ty(self.type_of(value)), self.constant_number(value)?]);
        }
        for &value in &self.metadata.constant_expressions {
            const VERSION: u64 = 6;
            const DW_OP_CONSTS: u64 = 0x11;
            out.record(EXPRESSION, &[VERSION, DW_OP_CONSTS, value as u64]);
        }
        Ok(())
    }

    /// The part after the nodes.
    pub(super) fn end_metadata(
        &mut self,
        order: &[(GlobalId, &Global)],
        out: &mut Writer,
    ) -> Result<()> {
        let module = self.module;
        for list in &module.named_metadata {
            out.text_record(code::NAME, &[], &module.bytes(list.name));
            self.slots.extend(list.nodes.iter().map(|&it| self.metadata.node_number(it)));
            self.emit(code::NAMED, out);
        }
        for &(id, global) in
            order.iter().filter(|it| it.1.body().is_none() && !it.1.attachments.is_empty())
        {
            self.slots.push(self.global_number(id)?);
            global.attachments.iter().for_each(|it| self.push_attachment(it));
            self.emit(code::GLOBAL_ATTACHMENT, out);
        }
        out.end();
        Ok(())
    }
}
