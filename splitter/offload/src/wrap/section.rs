//! The contents of the wrapped object's sections while they grow.

use std::ops::Range;

use object::elf::{R_X86_64_64, RelocationType};

/// That of each image.
pub const IMAGE_ALIGNMENT: u64 = 16;

/// What a relocation can name: the start of a section, or a function of the runtime.
#[derive(Clone, Copy)]
pub enum Symbol {
    Images,
    Constants,
    Records,
    Functions,
    Register,
    Unregister,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Symbol,
    pub offset: i64,
}

pub struct Relocation {
    pub place: u64,
    pub kind: RelocationType,
    pub target: Address,
}

#[derive(Default)]
pub struct Section {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

#[derive(Default)]
pub struct Sections<'a> {
    pub images: Images<'a>,
    pub constants: Section,
    pub records: Section,
    pub image_list: Section,
    pub functions: Section,
    pub constructors: Section,
    pub destructors: Section,
}

/// Nearly all of the object, so the code is borrowed until it is copied to its final place.
#[derive(Default)]
pub struct Images<'a> {
    pub codes: Vec<&'a [u8]>,
    pub size: u64,
}

impl Symbol {
    pub fn plus(self, offset: i64) -> Address {
        Address { base: self, offset }
    }
}

impl Section {
    pub fn end(&self) -> i64 {
        self.bytes.len() as i64
    }

    pub fn word(&mut self, value: u64) {
        self.bytes.extend(value.to_le_bytes());
    }

    /// Marks the next bytes as ones that the linker fills in.
    pub fn relocate(&mut self, kind: RelocationType, target: Address) {
        self.relocations.push(Relocation { place: self.bytes.len() as u64, kind, target });
    }

    pub fn pointer(&mut self, target: Address) {
        self.relocate(R_X86_64_64, target);
        self.word(0);
    }

    /// Pointers to the start and past the end, or two nulls.
    pub fn range(&mut self, range: Option<Range<Address>>) {
        match range {
            Some(Range { start, end }) => {
                self.pointer(start);
                self.pointer(end);
            }
            None => self.bytes.extend([0; 16]),
        }
    }
}

impl<'a> Images<'a> {
    pub fn add(&mut self, code: &'a [u8]) -> Range<Address> {
        let start = self.size.next_multiple_of(IMAGE_ALIGNMENT);
        self.codes.push(code);
        self.size = start + code.len() as u64;
        Symbol::Images.plus(start as i64)..Symbol::Images.plus(self.size as i64)
    }
}
