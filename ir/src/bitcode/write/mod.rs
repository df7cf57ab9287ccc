//! The bitcode writer.
//!
//! First all that the code [uses] gets its number. Then the function blocks and the records of nodes
//! are written as pieces, in parallel, and last the tables are put in front. No step costs more than
//! the module holds, so a selection does not pay for the module that it came from.

mod attributes;
mod block_users;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod metadata_numbers;
mod nodes;
mod shared;
mod types;
mod uses;

use self::metadata_numbers::MetadataNumbers;
use self::uses::Uses;
use super::EncodeError;
use super::codes::{self, MAGIC, block, single};
use super::dialect::{OWN_PRODUCER, OWN_PRODUCER_UNTIL_20};
use super::stream::{Abbreviation, Encoding, Writer};
use crate::batches::{batches, map_in_turn};
use crate::model::dwarf::OPENCL_KERNEL;
use crate::model::id_table::IdTable;
use crate::model::strings::seeded;
use crate::model::uniqued::FxIndexSet;
use crate::{ConstId, Global, GlobalId, GlobalKind, Metadata, Module, Symbol, TypeId};

type Result<T> = std::result::Result<T, EncodeError>;

/// Fewer are not worth handing to another thread.
const INSTS_PER_BATCH: usize = 6144;

/// Globals in the order of the file.
type Globals<'m> = [(GlobalId, &'m Global)];

const NUMBER: Encoding = Encoding::Vbr(6);
const BYTES: &[Encoding] = &[Encoding::Array, Encoding::Fixed(8)];

const STRING_TABLE: &[Abbreviation] = &[(single::BLOB, &[Encoding::Blob])];

/// A constant, or one that bitcode needs but the text leaves implicit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Const(ConstId),
    Int(TypeId, i64),
    Poison(TypeId),
}

#[derive(Clone)]
struct Encoder<'m> {
    module: &'m Module,
    /// The slots of the record that is being put together.
    slots: Vec<u64>,
    types: types::Table,
    attributes: attributes::Tables,
    /// The numbers of the globals, which come first among the values.
    globals: &'m IdTable<GlobalId>,
    constants: constants::Table,
    metadata: &'m MetadataNumbers,
    code: function::Code,
    block_users: block_users::BlockUsers,
    bundle_tags: FxIndexSet<Symbol>,
    /// Without the two that LLVM always has.
    sync_scopes: FxIndexSet<Symbol>,
}

pub(super) fn write(module: &Module) -> Result<Vec<u8>> {
    let kind = |global: &Global| match global.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Function(_) => 1,
        GlobalKind::Alias(..) => 2,
        GlobalKind::IFunc(..) => 3,
    };
    let mut order: Vec<_> = module.globals().collect();
    order.sort_by_key(|entry| kind(entry.1));
    let mut globals = IdTable::new(module);
    globals.extend(order.iter().map(|entry| entry.0));
    let batches =
        batches(&order, INSTS_PER_BATCH, |entry| entry.1.body().map_or(0, |body| body.insts.len()));
    let uses = Uses::of(module, &batches);
    let mut encoder = Encoder {
        module,
        slots: Vec::new(),
        types: types::Table::new(module),
        attributes: attributes::Tables::new(module),
        globals: &globals,
        constants: constants::Table::new(module),
        metadata: &MetadataNumbers::new(module, &uses),
        code: function::Code::default(),
        block_users: block_users::BlockUsers::default(),
        bundle_tags: FxIndexSet::default(),
        sync_scopes: FxIndexSet::default(),
    };
    encoder.number_uses(uses, &order)?;
    encoder.file(&order, &batches)
}

impl Encoder<'_> {
    fn file(&mut self, order: &Globals<'_>, batches: &[&Globals<'_>]) -> Result<Vec<u8>> {
        let initializers = order.iter().flat_map(|entry| entry.1.constants()).map(Value::Const);
        initializers.chain(self.metadata.values()).for_each(|value| self.add_constant(value));
        let mut data = Writer::piece();
        self.constants_block(0, self.globals.len(), &mut data)?;
        let headers = self.global_records(order)?;
        self.begin_metadata(&mut data)?;
        let (module, numbers) = (self.module, self.metadata);
        let mut nodes = || metadata::node_records(module, numbers, &mut data);
        let (nodes, code) = match batches {
            [all] => (nodes(), self.function_blocks(all).map(|piece| vec![piece])),
            _ => rayon::join(nodes, || self.functions_in_parallel(batches)),
        };
        let code = nodes.and(code)?;
        self.end_metadata(order, &mut data)?;
        if let Some(ty) = self.types.recursive {
            let name = self.module.type_to_string(ty);
            return Err(EncodeError::in_bitcode(format_args!(
                "the type `{name}`, which holds itself,"
            )));
        }

        let mut out = Writer::default();
        MAGIC.iter().for_each(|&byte| out.fixed(byte.into(), 8));
        out.enter(block::IDENTIFICATION, &[]);
        out.text_record(single::PRODUCER, &[], self.producer());
        out.record(single::EPOCH, &[0]);
        out.end();

        out.enter_defining(block::MODULE, globals::ABBREVIATIONS);
        out.record(codes::module::VERSION, &[2]);
        out.block_info(&[
            (block::CONSTANTS, constants::ABBREVIATIONS),
            (block::FUNCTION, instructions::ABBREVIATIONS),
            (block::VALUE_NAMES, function::NAME_ABBREVIATIONS),
            (block::ATTACHMENTS, function::ATTACHMENT_ABBREVIATIONS),
        ]);
        self.type_block(&mut out);
        self.attribute_blocks(&mut out);
        headers.write(self.module, &mut out)?;
        self.name_blocks(&mut out);
        out.append(data);
        code.into_iter().for_each(|piece| out.append(piece));
        out.end();

        out.enter_defining(block::STRINGS, STRING_TABLE);
        out.blob_record(single::BLOB, &[], &[&headers.string_table]);
        out.end();
        Ok(out.finish())
    }

    /// The input's own, if it had one. Otherwise it tells a reader which words the text had.
    fn producer(&self) -> &[u8] {
        let module = self.module;
        if let Some(dialect) = module.dialect.as_ref().filter(|dialect| !dialect.is_own()) {
            return &dialect.producer;
        }
        let [kind, old_word] = ["DISubroutineType", OPENCL_KERNEL].map(seeded);
        let nodes = self.metadata.nodes.order().iter().map(|&id| module.node(id));
        let mut values = nodes.filter(|node| node.kind == kind).flat_map(|node| node.values());
        match values.any(|value| Some(value) == old_word.map(Metadata::Word)) {
            true => OWN_PRODUCER_UNTIL_20,
            false => OWN_PRODUCER,
        }
    }

    fn function_blocks(&mut self, globals: &Globals<'_>) -> Result<Writer> {
        let mut out = Writer::piece();
        for &(id, global) in globals {
            if let Some(body) = global.body() {
                self.function_block(id, global, body, &mut out)?;
            }
        }
        Ok(out)
    }

    /// Each batch is written by a copy of the encoder, whose tables must not grow. If they do, since
    /// [`Uses`] missed something, the encoder itself writes that batch again.
    fn functions_in_parallel(&mut self, batches: &[&Globals<'_>]) -> Result<Vec<Writer>> {
        let table_sizes = |encoder: &Self| {
            [
                encoder.types.len(),
                encoder.attributes.len(),
                encoder.bundle_tags.len(),
                encoder.sync_scopes.len(),
            ]
        };
        let attempt = |batch: &&Globals<'_>| {
            let mut copy = self.clone();
            let piece = copy.function_blocks(batch);
            (table_sizes(&copy) == table_sizes(self)).then_some(piece)
        };
        (map_in_turn(batches, attempt).into_iter().zip(batches))
            .map(|(piece, batch)| piece.unwrap_or_else(|| self.function_blocks(batch)))
            .collect()
    }

    fn name_blocks(&self, out: &mut Writer) {
        let bytes = |&name: &Symbol| self.module.bytes(name);
        if !self.bundle_tags.is_empty() {
            out.enter(block::BUNDLE_TAGS, &[]);
            self.bundle_tags
                .iter()
                .for_each(|tag| out.text_record(single::BUNDLE_TAG, &[], &bytes(tag)));
            out.end();
        }
        if !self.sync_scopes.is_empty() {
            out.enter(block::SYNC_SCOPES, &[]);
            let standard = [&b"singlethread"[..], b""].map(Into::into);
            standard
                .into_iter()
                .chain(self.sync_scopes.iter().map(bytes))
                .for_each(|scope| out.text_record(single::SYNC_SCOPE, &[], &scope));
            out.end();
        }
        self.kinds_block(out);
    }

    /// Writes the slots that were pushed as a record.
    fn emit(&mut self, code: u32, out: &mut Writer) {
        out.record(code, &self.slots);
        self.slots.clear();
    }

    fn push_text(&mut self, text: Symbol) {
        self.slots.extend(self.module.bytes(text).iter().map(|&byte| u64::from(byte)));
    }
}
