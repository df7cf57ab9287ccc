//! The bitcode reader.

mod attributes;
mod bodies;
mod constants;
mod function;
mod globals;
mod instructions;
mod locations;
mod metadata;
mod nodes;
mod parallel;
mod types;

pub(crate) use self::bodies::UnreadBodies;
use super::BitcodeError;
use super::codes::{MAGIC, WRAPPER_MAGIC, block, single};
use super::stream::{Bits, Block, BlockInfo, Entry, Record, Slots};
use crate::model::dialect::Dialect;
use crate::model::float::FloatSyntax;
use crate::{Align, MAX_INPUT_SIZE, MAX_NESTING, Module, Operand, Symbol, TypeId};

type Result<T> = std::result::Result<T, BitcodeError>;

#[cold]
fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(BitcodeError::new(message))
}

/// A closed vocabulary's entry, if the number has one.
fn known<T>(entry: Option<T>, what: &str, number: u64) -> Result<T> {
    entry.ok_or_else(|| unknown(what, number))
}

#[cold]
fn unknown(what: &str, number: u64) -> BitcodeError {
    BitcodeError::new(format!("there is no {what} number {number}"))
}

fn lookup<T: Copy>(table: &[T], what: &str, number: u64) -> Result<T> {
    known(table.get(number as usize).copied(), what, number)
}

/// In tables where zero means none.
fn lookup_optional<T: Copy>(table: &[T], what: &str, number: u64) -> Result<Option<T>> {
    number.checked_sub(1).map(|index| lookup(table, what, index)).transpose()
}

fn alignment(slot: u64) -> Result<Option<Align>> {
    let align = |log2: u64| {
        known(1u64.checked_shl(log2.min(64) as u32).and_then(Align::new), "alignment", log2)
    };
    slot.checked_sub(1).map(align).transpose()
}

fn bytes_of(slots: &[u64]) -> Vec<u8> {
    slots.iter().map(|&slot| slot as u8).collect()
}

/// How large a type or constant is as text, where its shared parts are spelled out each time.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    parts: u64,
}

impl Extent {
    /// The extent of something with these parts.
    fn holding(parts: impl Iterator<Item = Self>) -> Result<Self> {
        let grow = |whole: Self, part: Self| Self {
            depth: whole.depth.max(part.depth + 1),
            parts: whole.parts.saturating_add(part.parts),
        };
        let extent = parts.fold(Self { depth: 0, parts: 1 }, grow);
        if extent.depth > MAX_NESTING {
            return fail(format!("nesting is deeper than the limit of {MAX_NESTING}"));
        }
        Ok(extent)
    }
}

#[derive(Clone, Copy)]
struct Value {
    operand: Operand,
    ty: TypeId,
}

struct Reader<'s> {
    module: Module,
    dialect: Dialect,
    /// The version of the LLVM that wrote the file, if it says.
    major: Option<u32>,
    input_len: usize,
    string_table: &'s [u8],
    types: Vec<TypeId>,
    attributes: attributes::Tables,
    globals: globals::Tables,
    /// Globals, constants, and within a function its parameters, constants and instructions.
    values: Vec<Value>,
    /// By [`ConstId`](crate::ConstId).
    constant_extents: Vec<Extent>,
    metadata: metadata::Tables,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<Symbol>,
    code: function::Code,
    constant_records: constants::Records,
}

pub(super) fn read(source: &[u8]) -> Result<Module> {
    outline(source)?.into_whole_module()
}

/// Reads all but the bodies of functions, which stay empty.
pub(crate) fn open(source: &[u8]) -> Result<(Module, UnreadBodies<'_>)> {
    outline(source)?.without_bodies()
}

/// Reads as much as every function block depends on.
fn outline(source: &[u8]) -> Result<UnreadBodies<'_>> {
    if source.len() as u64 > MAX_INPUT_SIZE {
        return fail("the input is larger than the limit of 4 GiB");
    }
    let mut outermost = Block::outermost(Bits::new(source, payload(source)?));
    let (none, mut record) = (BlockInfo::default(), Record::default());
    let (mut producer, mut module, mut string_table) = (Vec::new(), None, None);
    // Archivers and the wrapper pad the file with a few bytes.
    while outermost.bits.left() >= 96 {
        let Entry::Block(inner) = outermost.next(&none, &mut record)? else { break };
        match inner.id {
            block::IDENTIFICATION => {
                inner.for_each(&none, |record, _| match (record.code, &*record.slots) {
                    (single::EPOCH, [epoch, ..]) if *epoch != 0 => {
                        fail("the file is of a later epoch of LLVM")
                    }
                    (single::PRODUCER, text) => {
                        producer = bytes_of(text);
                        Ok(())
                    }
                    _ => Ok(()),
                })?
            }
            block::MODULE if module.is_some() => {
                return fail("the file holds several modules")
                    .map_err(|error| error.at(outermost.place(None)));
            }
            block::MODULE => module = Some(inner),
            block::STRINGS => inner.for_each(&none, |record, _| {
                string_table = Some(record.blob);
                Ok(())
            })?,
            // A symbol table for linkers, which they can rebuild.
            _ => {}
        }
    }
    let (Some(module), Some(string_table)) = (module, string_table) else {
        return Err(BitcodeError::new(
            "the module or its string table is missing; the file is cut off or damaged",
        )
        .at(outermost.place(None)));
    };
    Reader::new(producer, string_table, source.len()).module_block(module)
}

/// The bytes after the magic number, within the wrapper if there is one.
fn payload(source: &[u8]) -> Result<std::ops::Range<usize>> {
    let word =
        |index: usize| Some(u32::from_le_bytes(*source.get(4 * index..)?.first_chunk()?) as usize);
    let range = match source.starts_with(WRAPPER_MAGIC) {
        true => word(2).zip(word(3)).map(|(start, len)| start..start.saturating_add(len)),
        false => Some(0..source.len()),
    };
    let is_bitcode = |range: &std::ops::Range<usize>| {
        range.start.is_multiple_of(4)
            && source.get(range.clone()).is_some_and(|bytes| bytes.starts_with(MAGIC))
    };
    range.filter(is_bitcode).map_or_else(
        || fail("this is not bitcode, or its wrapper is cut off or damaged"),
        |range| Ok(range.start + 4..range.end),
    )
}

impl<'s> Reader<'s> {
    fn new(producer: Vec<u8>, string_table: &'s [u8], input_len: usize) -> Self {
        let dialect = Dialect::new(producer);
        let mut module = Module::default();
        if dialect.major() >= Some(23) {
            module.float_syntax = FloatSyntax::Typed;
        }
        Self {
            sync_scopes: vec![module.intern("singlethread"), Symbol::EMPTY],
            module,
            major: dialect.major(),
            dialect,
            input_len,
            string_table,
            types: Vec::new(),
            attributes: attributes::Tables::default(),
            globals: globals::Tables::default(),
            values: Vec::new(),
            constant_extents: Vec::new(),
            metadata: metadata::Tables::default(),
            bundle_tags: Vec::new(),
            code: function::Code::default(),
            constant_records: constants::Records::default(),
        }
    }

    fn module_block(mut self, mut block: Block<'s>) -> Result<UnreadBodies<'s>> {
        let (mut info, mut record) = (BlockInfo::default(), Record::default());
        let (mut bodies, mut metadata) = (Vec::new(), metadata::Records::default());
        loop {
            let inner = match block.next(&info, &mut record)? {
                Entry::Block(inner) => inner,
                Entry::Record => {
                    let place = block.place(Some(record.code));
                    self.module_record(record.code, Slots(&record.slots), place)
                        .map_err(|error| error.at(place))?;
                    continue;
                }
                Entry::End => break,
            };
            match inner.id {
                block::INFO => info = BlockInfo::read(inner)?,
                block::TYPES => self.type_block(inner, &info)?,
                block::ATTRIBUTE_GROUPS => {
                    inner.for_each(&info, |entry, _| self.attribute_group(Slots(&entry.slots)))?
                }
                block::ATTRIBUTE_LISTS => {
                    inner.for_each(&info, |entry, _| self.attribute_list(&entry.slots))?
                }
                block::CONSTANTS => self.constants_block(inner, &info)?,
                block::ATTACHMENT_KINDS => {
                    inner.for_each(&info, |entry, _| self.attachment_kind(Slots(&entry.slots)))?
                }
                block::METADATA => self.number_metadata(inner, &info, &mut metadata)?,
                block::BUNDLE_TAGS => self.bundle_tags = self.names(inner, &info)?,
                block::SYNC_SCOPES => self.sync_scopes = self.names(inner, &info)?,
                block::FUNCTION => bodies.push(inner),
                block::VALUE_NAMES | block::USE_LISTS | block::SUMMARY | block::FULL_SUMMARY => {}
                _ => return Err(inner.unknown()),
            }
        }
        self.finish_globals()?;
        let defined = std::mem::take(&mut self.globals.defined);
        if defined.len() != bodies.len() {
            return fail("the number of bodies is not that of the defined functions")
                .map_err(|error| error.at(block.place(None)));
        }
        let function = |(id, block)| function::Unread { id, ty: self.module.value_type(id), block };
        let functions = defined.into_iter().zip(bodies).map(function).collect();
        Ok(UnreadBodies::new(self, info, metadata, functions, block.place(None)))
    }

    fn text(&mut self, slots: &[u64]) -> Symbol {
        self.module.intern(bytes_of(slots))
    }

    fn names(&mut self, block: Block<'s>, info: &BlockInfo) -> Result<Vec<Symbol>> {
        let mut names = Vec::new();
        block.for_each(info, |record, _| {
            names.push(self.text(&record.slots));
            Ok(())
        })?;
        Ok(names)
    }

    fn ty(&self, number: u64) -> Result<TypeId> {
        lookup(&self.types, "type", number)
    }

    /// Sharing must not make the text of a small file endless.
    fn check_text_size(&self, extent: Extent) -> Result<()> {
        const PARTS_IN_ANY_FILE: u64 = 1 << 25;
        if extent.parts > PARTS_IN_ANY_FILE && extent.parts / 512 > self.input_len as u64 {
            return fail(
                "a type or constant has more parts than the limit of 512 for each byte of the file",
            );
        }
        Ok(())
    }
}
