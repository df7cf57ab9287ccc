//! Writing a SPIR-V module: its sections, and what must be declared only once.
//!
//! Nothing here fails. What the options do not permit is noted and written all the same, and
//! [`Writer::check`] reports it. So a sequence of instructions reads as one.

mod constants;
mod decorations;
mod instructions;
mod requirements;
mod types;
pub mod unpublished;
mod words;

use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, MemoryModel, Op};

use self::constants::ConstantKey;
use self::requirements::Requirements;
use self::types::Types;
pub use self::types::{Image, Matrix, Shape, Ty};
pub use self::words::{Id, Operands, Section, Text, Value};
use crate::refusal::Result;
use crate::{Options, Reason};

/// The number for a tool that has registered none.
const GENERATOR: u32 = 0;

/// Whether a file starts as the result of [`translate`](crate::translate) does. The translator and
/// other registered tools put their own number there.
pub fn has_own_header(bytes: &[u8]) -> bool {
    matches!(bytes.as_chunks().0, &[magic, _, generator, ..]
        if [magic, generator].map(u32::from_le_bytes) == [spirv::MAGIC_NUMBER, GENERATOR])
}

/// The sections of a module that follow its memory model, in their order.
#[derive(Default)]
pub struct Sections {
    pub entry_points: Section,
    pub execution_modes: Section,
    pub strings: Section,
    pub source: Section,
    pub names: Section,
    pub alias_scopes: Section,
    decorations: Section,
    /// Types, constants and variables.
    pub globals: Section,
    pub debug_info: Section,
    pub imported_functions: Section,
    pub functions: Section,
}

impl Sections {
    fn in_order(&self) -> [&Section; 11] {
        [
            &self.entry_points,
            &self.execution_modes,
            &self.strings,
            &self.source,
            &self.names,
            &self.alias_scopes,
            &self.decorations,
            &self.globals,
            &self.debug_info,
            &self.imported_functions,
            &self.functions,
        ]
    }
}

/// A module that is being written.
pub struct Writer<'o> {
    pub sections: Sections,
    /// Where instructions go: a part of the function that is being written.
    pub code: Section,
    pub needs: Requirements<'o>,
    /// The width of an address.
    pub address_bits: u32,
    last_id: u32,
    imports: Section,
    opencl_set: Id,
    types: Types,
    constants: FxHashMap<ConstantKey, Id>,
    may_repeat_decorations: bool,
}

impl<'o> Writer<'o> {
    pub fn new(options: &'o Options, address_bits: u32) -> Self {
        let mut writer = Self {
            sections: Sections::default(),
            code: Section::default(),
            needs: Requirements::new(options),
            address_bits,
            last_id: 0,
            imports: Section::default(),
            opencl_set: Id::PLACEHOLDER,
            types: Types::default(),
            constants: FxHashMap::default(),
            may_repeat_decorations: false,
        };
        writer.needs.capability(Capability::Addresses);
        writer.needs.capability(Capability::Kernel);
        writer.opencl_set = writer.import_set("OpenCL.std");
        writer
    }

    /// An id that nothing has yet.
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    pub fn import_set(&mut self, name: &'static str) -> Id {
        let set = self.id();
        self.imports.push(Op::ExtInstImport, (set, Text::of(name)));
        set
    }

    pub fn name(&mut self, target: Id, name: Text<'_>) {
        self.sections.names.push(Op::Name, (target, name));
    }

    /// Fails if anything that was written so far is too long or not permitted.
    pub fn check(&mut self) -> Result {
        self.needs.check()?;
        if self.sections.in_order().into_iter().any(Section::has_overflowed) {
            return Err(Reason::TooLong.into());
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if self.sections.entry_points.is_empty() {
            self.needs.capability(Capability::Linkage);
        }
        self.check()?;
        self.drop_repeated_decorations();

        let addressing = match self.address_bits {
            32 => AddressingModel::Physical32,
            _ => AddressingModel::Physical64,
        };
        let mut start = self.needs.declarations();
        start.append(&mut self.imports);
        start.push(Op::MemoryModel, (addressing, MemoryModel::OpenCL));

        let version = 0x10000 | self.needs.earliest_version().minor() << 8;
        let header = [spirv::MAGIC_NUMBER, version, GENERATOR, self.last_id + 1, 0];
        let sections = self.sections.in_order().map(Section::words);
        let parts = || [&header[..], start.words()].into_iter().chain(sections);
        let mut bytes = Vec::with_capacity(parts().map(size_of_val).sum());
        for part in parts() {
            bytes.extend(part.iter().flat_map(|word| word.to_le_bytes()));
        }
        Ok(bytes)
    }
}
