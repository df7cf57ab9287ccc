//! LLVM's `OffloadBinary`, in which the new driver keeps device code.
//!
//! A section holds binaries back to back. Each row here is of 64-bit words, `|` divides a word from
//! its low end, and offsets count from the binary's start:
//!
//! ```text
//! header  magic|version            size     entries  the entry's size (1), or their number (2)
//! entry   image kind|kind|flags    strings  number of strings  image  image's size
//! string  key                      value    the value's size (2 only)
//! ```

use bstr::ByteSlice;

use super::allowance::Allowance;
use super::text;
use crate::{OffloadImage, ReadError};

const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";
const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
const BITCODE: u16 = 2;
const SYCL: u16 = 8;
/// SYCL's number until April 2025, and HIP's since.
const SYCL_OR_HIP: u16 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    One,
    Two,
}

struct Binary<'a> {
    bytes: &'a [u8],
    version: Version,
    allowance: Allowance,
}

/// Adds the images of one section.
pub fn read(mut section: &[u8], images: &mut Vec<OffloadImage>) -> Result<(), ReadError> {
    while !section.is_empty() {
        if !section.starts_with(MAGIC) {
            return Err(ReadError::damaged("an offload binary lacks its magic number"));
        }
        let [start, size, entries, size_or_count] = words(section, 0)?;
        let (version, count) = match (start >> 32) as u32 {
            1 if size_or_count == ENTRY_SIZE => (Version::One, 1),
            1 => return Err(ReadError::damaged("an offload binary's entry has the wrong size")),
            2 => (Version::Two, size_or_count),
            other => return Err(ReadError::UnknownVersion(other)),
        };
        if size < HEADER_SIZE {
            return Err(ReadError::damaged("an offload binary is smaller than its header"));
        }
        let bytes = part(section, 0, size)?;
        let mut binary = Binary { bytes, version, allowance: Allowance::for_size(size) };
        for entry in part(bytes, entries, count.saturating_mul(ENTRY_SIZE))?.chunks(ENTRY_SIZE as _)
        {
            images.push(binary.image(words(entry, 0)?)?);
        }
        section = &section[bytes.len()..];
    }
    Ok(())
}

impl Binary<'_> {
    fn image(&mut self, entry: [u64; 5]) -> Result<OffloadImage, ReadError> {
        let [kinds, strings, string_count, offset, size] = entry;
        let (image_kind, offload_kind) = (kinds as u16, (kinds >> 16) as u16);
        if let flags @ 1.. = (kinds >> 32) as u32 {
            return Err(ReadError::UnknownFlags(flags));
        }
        let bytes = part(self.bytes, offset, size)?;
        self.allowance.spend(size)?;
        let keys = ["triple\0", "arch\0", "compile-opts\0", "link-opts\0"];
        let [triple, arch, compile_options, link_options] =
            self.values(strings, string_count, keys)?;
        let is_sycl = offload_kind == SYCL || offload_kind == SYCL_OR_HIP && is_not_hips(&triple);
        Ok(OffloadImage {
            is_sycl_bitcode: is_sycl && image_kind == BITCODE,
            triple,
            arch: Some(arch).filter(|arch| !matches!(&arch[..], "" | "generic")),
            compile_options,
            link_options,
            bytes: bytes.to_vec(),
        })
    }

    /// The value of each key among `count` strings. That of a missing key is empty.
    fn values<const N: usize>(
        &mut self,
        offset: u64,
        count: u64,
        keys: [&str; N],
    ) -> Result<[String; N], ReadError> {
        let record_size = if self.version == Version::One { 16 } else { 24 };
        let records = part(self.bytes, offset, count.saturating_mul(record_size))?;
        self.allowance.spend(records.len() as u64)?;
        let mut values = [const { String::new() }; N];
        for record in records.chunks(record_size as usize) {
            let [key, value] = words(record, 0)?;
            let key = rest(self.bytes, key)?;
            let Some(index) = keys.iter().position(|known| key.starts_with_str(known)) else {
                continue;
            };
            let value = match self.version {
                Version::One => rest(self.bytes, value)?.split_once_str(b"\0").ok_or_else(cut)?.0,
                Version::Two => part(self.bytes, value, words::<1>(record, 16)?[0])?,
            };
            self.allowance.spend(value.len() as u64)?;
            values[index] = text(value)?;
        }
        Ok(values)
    }
}

/// HIP compiles for `amdgcn` and `spirv64`, so an image for those may be either's.
fn is_not_hips(triple: &str) -> bool {
    let architecture = triple.split(['-', '_']).next();
    matches!(architecture, Some("spir" | "spir64" | "nvptx64"))
}

fn cut() -> ReadError {
    ReadError::damaged("a part of an offload binary reaches past the end")
}

fn rest(bytes: &[u8], offset: u64) -> Result<&[u8], ReadError> {
    usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).ok_or_else(cut)
}

fn part(bytes: &[u8], offset: u64, size: u64) -> Result<&[u8], ReadError> {
    let rest = rest(bytes, offset)?;
    usize::try_from(size).ok().and_then(|size| rest.get(..size)).ok_or_else(cut)
}

fn words<const N: usize>(bytes: &[u8], offset: u64) -> Result<[u64; N], ReadError> {
    let words = rest(bytes, offset)?.as_chunks().0.first_chunk::<N>().ok_or_else(cut)?;
    Ok(words.map(u64::from_le_bytes))
}
