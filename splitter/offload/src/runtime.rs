//! Telling which records a SYCL runtime expects.

use std::io::{Read, Seek};

use object::elf::{DT_SONAME, FileHeader64};
use object::read::elf::FileHeader;
use object::{Endianness, ReadCache};

use crate::ReadError;

/// The form of an image's record. A runtime knows only one, and crashes on the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// With room for a manifest: oneAPI 2025 and intel/llvm 6.
    V2,
    /// Without it: oneAPI 2026 and intel/llvm 7.
    V3,
}

impl Layout {
    /// The layout of the runtime with this [`soname`], whose number rises with each such change.
    pub fn of_runtime(soname: &[u8]) -> Option<Self> {
        match soname {
            b"libsycl.so.8" => Some(Self::V2),
            b"libsycl.so.9" => Some(Self::V3),
            _ => None,
        }
    }
}

/// The `DT_SONAME` of a library, if it has one. A file that is not 64-bit ELF is an error.
pub fn soname(file: impl Read + Seek) -> Result<Option<Vec<u8>>, ReadError> {
    let file = &ReadCache::new(file);
    let find = || {
        let header = FileHeader64::<Endianness>::parse(file)?;
        let endian = header.endian()?;
        let table = header.sections(endian, file)?.dynamic_table(endian, file)?;
        let entry = table.iter().find(|entry| entry.tag == DT_SONAME);
        entry.map(|entry| table.string(entry).map(<[u8]>::to_vec)).transpose()
    };
    find().map_err(ReadError::damaged)
}
