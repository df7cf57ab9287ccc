//! The module's metadata block, and attachments.

use super::nodes::{NodeRecord, Reference};
use super::{
    Abbreviation, BYTES, Encoder, Encoding, Globals, MetadataNumbers, NUMBER, Result, Writer,
    shared,
};
use crate::batches::{batches, map_in_turn};
use crate::bitcode::codes::{block, inst, metadata as code};
use crate::model::debug_info::{DW_OP_CONSTS, EXPRESSION, LOCATION};
use crate::{Attachment, Module, NodeId};

/// Fewer are not worth handing to another thread.
const NODES_PER_BATCH: usize = 8192;

const ABBREVIATIONS: &[Abbreviation] = &[
    (code::STRINGS, &[NUMBER, NUMBER, Encoding::Blob]),
    (code::NAME, BYTES),
    (code::VALUE, &[NUMBER, NUMBER]),
    (code::TUPLE, &[Encoding::Array, NUMBER]),
    (LOCATION, &[Encoding::Fixed(1), NUMBER, Encoding::Vbr(8), NUMBER, NUMBER, Encoding::Fixed(1)]),
];

/// The middle of the metadata block.
pub(super) fn node_records(
    module: &Module,
    numbers: &MetadataNumbers,
    out: &mut Writer,
) -> Result<()> {
    let write = |nodes: &[NodeId], out: &mut Writer| {
        let mut record = NodeRecord::default();
        for &id in nodes {
            if !shared::write_record(module, id, numbers, out)? {
                let code = record.lower(module, id)?;
                out.record(code, record.resolve(numbers)?);
            }
        }
        Ok(())
    };
    let batches = batches(numbers.nodes.order(), NODES_PER_BATCH, |_| 1);
    if let [all] = *batches {
        return write(all, out);
    }
    let pieces = map_in_turn(&batches, |nodes| {
        let mut piece = Writer::piece_of(ABBREVIATIONS);
        write(nodes, &mut piece).map(|()| piece)
    });
    pieces.into_iter().try_for_each(|piece| piece.map(|bits| out.append(bits)))
}

impl Encoder<'_> {
    /// The record of an instruction's location.
    pub(super) fn location_record(&mut self, id: NodeId, out: &mut Writer) -> Result<()> {
        let record = &mut self.code.location;
        record.lower(self.module, id)?;
        // Here the scope too is optional, and the header is left out.
        for (_, reference) in &mut record.references {
            if let Reference::RequiredNode(scope) = *reference {
                *reference = Reference::Node(scope);
            }
        }
        out.record(inst::LOCATION, &record.resolve(self.metadata)?[1..]);
        Ok(())
    }

    pub(super) fn push_attachment(&mut self, attachment: &Attachment) {
        let kind = self.metadata.kinds.get(attachment.kind).expect("kinds are numbered first");
        self.slots.extend([kind.into(), self.metadata.of_node(attachment.node)]);
    }

    pub(super) fn kinds_block(&self, out: &mut Writer) {
        out.enter(block::ATTACHMENT_KINDS, &[]);
        for (&kind, number) in self.metadata.kinds.order().iter().zip(0..) {
            out.text_record(code::KIND, &[number], &self.module.bytes(kind));
        }
        out.end();
    }

    /// The part of the metadata block before the nodes.
    pub(super) fn begin_metadata(&mut self, out: &mut Writer) -> Result<()> {
        let module = self.module;
        out.enter_defining(block::METADATA, ABBREVIATIONS);
        if self.metadata.strings.len() > 0 {
            let (mut lens, mut text) = (Writer::default(), Vec::new());
            for bytes in self.metadata.strings.order().iter().map(|&text| module.bytes(text)) {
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
        for value in self.metadata.values() {
            out.record(code::VALUE, &[self.ty(self.type_of(value)), self.constant_number(value)?]);
        }
        for &value in &self.metadata.constant_expressions {
            const VERSION: u64 = 6;
            out.record(EXPRESSION, &[VERSION, DW_OP_CONSTS, value as u64]);
        }
        Ok(())
    }

    /// The part after the nodes.
    pub(super) fn end_metadata(&mut self, order: &Globals<'_>, out: &mut Writer) -> Result<()> {
        let module = self.module;
        for list in &module.named_metadata {
            out.text_record(code::NAME, &[], &module.bytes(list.name));
            self.slots.extend(list.nodes.iter().map(|&node| self.metadata.of_node(node)));
            self.emit(code::NAMED, out);
        }
        for &(id, global) in
            order.iter().filter(|entry| entry.1.body().is_none() && !entry.1.attachments.is_empty())
        {
            self.slots.push(self.global_number(id)?);
            global.attachments.iter().for_each(|attachment| self.push_attachment(attachment));
            self.emit(code::GLOBAL_ATTACHMENT, out);
        }
        out.end();
        Ok(())
    }
}
