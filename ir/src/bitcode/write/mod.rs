//! The bitcode writer.
//!
//! Types and attributes get their numbers when they are first used. So the blocks that use them are
//! written first, as pieces, and the tables are then put in front. All tables are hash maps over what
//! this module uses, which keeps the cost of a selection in proportion to its size.

mod attributes;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod nodes;
mod shared;
mod types;

use rustc_hash::FxHashMap;

pub(crate) use self::shared::RecordPage;
use super::EncodeError;
use super::codes::{self, MAGIC, block, single};
use super::stream::{Abbreviation, Encoding, Writer};
use crate::model::uniqued::FxIndexSet;
use crate::{ConstId, Global, GlobalId, GlobalKind, Module, Symbol, TypeId};

type Result<T> = std::result::Result<T, EncodeError>;

/// From here on, writing the nodes is worth a thread of its own.
const MANY_NODES: usize = 10_000;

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

struct Encoder<'m> {
    module: &'m Module,
    /// The slots of the record that is being put together.
    slots: Vec<u64>,
    types: types::Table,
    attributes: attributes::Tables,
    /// The numbers of the globals, which come first among the values.
    globals: FxHashMap<GlobalId, u64>,
    /// The module's constants, followed within a function by the function's.
    constants: FxIndexSet<Value>,
    /// Where the function's constants start, and how many parameters come before them.
    local_constants: (usize, usize),
    metadata: metadata::Tables,
    code: function::Code,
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
    order.sort_by_key(|it| kind(it.1));
    Encoder::new(module, &order).file(&order)
}

impl<'m> Encoder<'m> {
    fn new(module: &'m Module, order: &[(GlobalId, &Global)]) -> Self {
        Self {
            module,
            slots: Vec::new(),
            types: types::Table::default(),
            attributes: attributes::Tables::default(),
            globals: order.iter().map(|it| it.0).zip(0..).collect(),
            constants: FxIndexSet::default(),
            local_constants: (usize::MAX, 0),
            metadata: metadata::Tables::new(module),
            code: function::Code::default(),
            bundle_tags: FxIndexSet::default(),
            sync_scopes: FxIndexSet::default(),
        }
    }

    fn file(&mut self, order: &[(GlobalId, &'m Global)]) -> Result<Vec<u8>> {
        order
            .iter()
            .flat_map(|it| it.1.constants())
            .for_each(|it| self.add_constant(Value::Const(it)));
        self.gather_metadata(order)?;
        let (mut data, mut code) = (Writer::piece(), Writer::piece());
        self.constants_block(0, &mut data)?;
        let headers = self.global_records(order)?;
        self.begin_metadata(&mut data)?;
        let records = self.metadata.take_records();
        // Selections are written side by side already.
        let is_large = records.len() > MANY_NODES && self.module.nodes.is_all_own();
        let mut bodies = order.iter().filter_map(|&(id, global)| Some((id, global.body()?)));
        let mut functions =
            || bodies.try_for_each(|(id, body)| self.function_block(id, body, &mut code));
        match is_large {
            true => rayon::join(functions, || records.write(&mut data)).0?,
            false => functions().map(|()| records.write(&mut data))?,
        }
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
        out.text_record(
            single::PRODUCER,
            &[],
            self.module.dialect.as_ref().map_or(b"kerf", |it| &it.producer),
        );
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
        self.type_block(&mut out)?;
        self.attribute_blocks(&mut out);
        headers.write(self.module, &mut out);
        self.name_blocks(&mut out);
        out.append(data);
        out.append(code);
        out.end();

        out.enter_defining(block::STRINGS, STRING_TABLE);
        out.blob_record(single::BLOB, &[], &[&headers.string_table]);
        out.end();
        Ok(out.finish())
    }

    fn name_blocks(&self, out: &mut Writer) {
        let bytes = |&name: &Symbol| self.module.bytes(name);
        if !self.bundle_tags.is_empty() {
            out.enter(block::BUNDLE_TAGS, &[]);
            self.bundle_tags
                .iter()
                .for_each(|it| out.text_record(single::BUNDLE_TAG, &[], &bytes(it)));
            out.end();
        }
        if !self.sync_scopes.is_empty() {
            out.enter(block::SYNC_SCOPES, &[]);
            let standard = [&b"singlethread"[..], b""].map(Into::into);
            standard
                .into_iter()
                .chain(self.sync_scopes.iter().map(bytes))
                .for_each(|it| out.text_record(single::SYNC_SCOPE, &[], &it));
            out.end();
        }
        self.kinds_block(out);
    }

    /// Writes the slots that were pushed as a record.
    #[inline]
    fn emit(&mut self, code: u32, out: &mut Writer) {
        out.record(code, &self.slots);
        self.slots.clear();
    }

    fn push_text(&mut self, text: Symbol) {
        self.slots.extend(self.module.bytes(text).iter().map(|&byte| u64::from(byte)));
    }
}
