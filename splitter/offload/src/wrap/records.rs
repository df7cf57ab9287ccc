//! The records that the runtime reads, and the functions that hand them over.
//!
//! One image with the kernel `k`, and with `n=1|7` in the set `S`, becomes:
//!
//! ```text
//! descriptor ─▶ image ─┬─▶ "spir64", the options, the code
//!                      ├─▶ entry ─▶ "k"
//!                      └─▶ set ─┬─▶ "S"
//!                               └─▶ property {"n", null, type 1, size 7}
//! ```
//!
//! Records are written from right to left, so that each address is known when it is needed. Code
//! is reached only by 64-bit pointers, so a linker script can put gigabytes of it anywhere.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use kerf_splitter::{Properties, PropertyValue};
use object::elf::{R_X86_64_PC32, R_X86_64_PLT32};
use rustc_hash::FxHashMap;

use super::section::{Address, Section, Sections, Symbol};
use super::{Prepared, Wrapper};
use crate::{Layout, WrapError};

const DESCRIPTOR_VERSION: u64 = 1;
const KIND_SYCL: u8 = 4;
const FORMAT_COMPRESSED: u8 = 4;
const TYPE_INT: u64 = 1;
const TYPE_BITS: u64 = 2;

/// Records side by side, or none.
type Array = Option<Range<Address>>;

#[derive(Default)]
struct Builder<'a> {
    sections: Sections<'a>,
    /// Most names recur in every image.
    strings: FxHashMap<&'a [u8], Address>,
}

/// `count` is the number of images.
pub fn lay_out<'a>(
    wrapper: &Wrapper<'a>,
    images: &'a [Prepared<'a>],
    count: u16,
) -> Result<Sections<'a>, WrapError> {
    let mut builder = Builder::default();
    let images = builder.images(wrapper, images)?;
    let Sections { records, functions, constructors, destructors, .. } = &mut builder.sections;

    let descriptor = records.end();
    records.word(DESCRIPTOR_VERSION | u64::from(count) << 16);
    match images {
        Some(images) => records.pointer(images.start),
        None => records.word(0),
    }
    records.range(None);

    constructors.pointer(pass_descriptor(functions, descriptor, Symbol::Register));
    destructors.pointer(pass_descriptor(functions, descriptor, Symbol::Unregister));
    Ok(builder.sections)
}

/// Adds a function that calls `callee` with the descriptor's address.
fn pass_descriptor(code: &mut Section, descriptor: i64, callee: Symbol) -> Address {
    let start = Symbol::Functions.plus(code.end());
    // The processor counts a distance from the end of its four bytes, the linker from their start.
    code.bytes.extend(b"\xF3\x0F\x1E\xFA"); // endbr64
    code.bytes.extend(b"\x48\x8D\x3D"); // lea rdi, [rip + descriptor]
    code.relocate(R_X86_64_PC32, Symbol::Records.plus(descriptor - 4));
    code.bytes.extend([0; 4]);
    code.bytes.push(0xE9); // jmp callee
    code.relocate(R_X86_64_PLT32, callee.plus(-4));
    code.bytes.extend([0; 4]);
    start
}

impl<'a> Builder<'a> {
    fn images(
        &mut self,
        wrapper: &Wrapper<'a>,
        images: &'a [Prepared<'a>],
    ) -> Result<Array, WrapError> {
        let target = self.string(wrapper.target.as_bytes())?;
        let compile_options = self.string(wrapper.compile_options)?;
        let link_options = self.string(wrapper.link_options)?;
        let mut arrays = Vec::with_capacity(images.len());
        for image in images {
            let entries = self.entries(image.original.symbols.unwrap_or_default())?;
            arrays.push((entries, self.sets(&image.properties)?));
        }

        let start = self.sections.records.end();
        let Sections { records, image_list, images: codes, .. } = &mut self.sections;
        for (image, (entries, sets)) in images.iter().zip(arrays) {
            let version = match wrapper.layout {
                Layout::V2 => 2,
                Layout::V3 => 3,
            };
            let format = match image.code {
                Cow::Borrowed(_) => wrapper.format as u8,
                Cow::Owned(_) => FORMAT_COMPRESSED,
            };
            records.bytes.extend([version, 0, KIND_SYCL, format, 0, 0, 0, 0]);
            records.pointer(target);
            records.pointer(compile_options);
            records.pointer(link_options);
            if wrapper.layout == Layout::V2 {
                records.range(None); // The manifest.
            }
            let code = codes.add(&image.code);
            image_list.pointer(code.start);
            image_list.word(image.original.code.len() as u64);
            records.range(Some(code));
            records.range(entries);
            records.range(sets);
        }
        Ok(self.records_since(start))
    }

    fn entries(&mut self, symbols: &'a [u8]) -> Result<Array, WrapError> {
        let start = self.sections.records.end();
        for name in symbols.lines().filter(|line| !line.is_empty()) {
            let name = self.string(name)?;
            // Of an entry's four words the runtime reads only the name.
            let records = &mut self.sections.records;
            records.word(0);
            records.pointer(name);
            records.bytes.extend([0; 16]);
        }
        Ok(self.records_since(start))
    }

    fn sets(&mut self, properties: &'a Properties) -> Result<Array, WrapError> {
        let mut sets = Vec::new();
        for (name, set) in properties.sets() {
            let start = self.sections.records.end();
            for (key, value) in set {
                self.property(key, value)?;
            }
            sets.push((self.string(name.as_bytes())?, self.records_since(start)));
        }
        let start = self.sections.records.end();
        for (name, properties) in sets {
            self.sections.records.pointer(name);
            self.sections.records.range(properties);
        }
        Ok(self.records_since(start))
    }

    fn property(&mut self, key: &'a [u8], value: &PropertyValue) -> Result<(), WrapError> {
        let key = self.string(key)?;
        let Sections { records, constants, .. } = &mut self.sections;
        records.pointer(key);
        match value {
            // A number stands in place of the size.
            PropertyValue::Int(number) => {
                records.word(0);
                records.word(TYPE_INT);
                records.word((*number).into());
            }
            PropertyValue::Bits { len, bytes } => {
                constants.bytes.resize(constants.bytes.len().next_multiple_of(8), 0);
                records.pointer(Symbol::Constants.plus(constants.end()));
                constants.word(*len);
                constants.bytes.extend(bytes);
                // The runtime reads some values as C strings, such as the name of a set of virtual functions.
                constants.bytes.push(0);
                records.word(TYPE_BITS);
                records.word(8 + bytes.len() as u64);
            }
        }
        Ok(())
    }

    fn string(&mut self, text: &'a [u8]) -> Result<Address, WrapError> {
        if text.contains(&0) {
            return Err(WrapError::ZeroByte(text.into()));
        }
        let constants = &mut self.sections.constants;
        Ok(*self.strings.entry(text).or_insert_with(|| {
            let start = Symbol::Constants.plus(constants.end());
            constants.bytes.extend(text);
            constants.bytes.push(0);
            start
        }))
    }

    fn records_since(&self, start: i64) -> Array {
        let end = self.sections.records.end();
        (start < end).then(|| Symbol::Records.plus(start)..Symbol::Records.plus(end))
    }
}
