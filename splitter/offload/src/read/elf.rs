//! The sections of an ELF object that hold device code.

use std::io::{Read, Seek};

use bstr::ByteSlice;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, ReadCache, ReadRef};
use rustc_hash::FxHashSet;

use super::allowance::Allowance;
use super::extent::Extent;
use super::{is_host_bundle, offload_binary, text, without_device_code};
use crate::{BUNDLE_MAGIC, Bundle, FileKind, Member, ReadError};

const SHT_LLVM_OFFLOADING: elf::SectionType = elf::SectionType(0x6fff_4c0b);

enum Holds {
    Bundle { name: String },
    OffloadBinaries,
}

pub fn read(file: &mut (impl Read + Seek), whole: Extent) -> Result<Member, ReadError> {
    let (kind, sections) = {
        let cache = ReadCache::new(&mut *file);
        let headers = cache.range(whole.offset, whole.size);
        match FileHeader32::<Endianness>::parse(headers) {
            Ok(header) => survey(header, headers, whole)?,
            Err(_) => {
                let header = FileHeader64::parse(headers).map_err(ReadError::damaged)?;
                survey(header, headers, whole)?
            }
        }
    };
    let mut member = without_device_code(kind);
    let mut names = FxHashSet::default();
    for (holds, extent) in sections {
        match holds {
            Holds::OffloadBinaries => {
                offload_binary::read(&extent.read(file)?, &mut member.images)?
            }
            Holds::Bundle { name } => {
                // Each object brings one byte to the host's section.
                let is_host = is_host_bundle(&name);
                if !names.insert(name.clone()) || is_host && extent.size > 1 {
                    return Err(ReadError::Joined);
                }
                if !is_host {
                    member.bundles.push(Bundle { name, bytes: extent.read(file)? });
                }
            }
        }
    }
    Ok(member)
}

/// What the file is, and where its device code lies.
fn survey<'a, Elf: FileHeader<Endian = Endianness>>(
    header: &Elf,
    file: impl ReadRef<'a>,
    whole: Extent,
) -> Result<(FileKind, Vec<(Holds, Extent)>), ReadError> {
    let endian = header.endian().map_err(ReadError::damaged)?;
    match header.e_type(endian) {
        elf::ET_REL => {}
        elf::ET_DYN | elf::ET_EXEC => return Ok((FileKind::SharedLibrary, Vec::new())),
        _ => return Ok((FileKind::Other, Vec::new())),
    }
    let sections = header.section_headers(endian, file).map_err(ReadError::damaged)?;
    // In one piece, since an object of C++ can have a hundred thousand names.
    let names = header.shstrndx(endian, file).map_err(ReadError::damaged)?;
    let names = sections.get(names as usize).and_then(|section| section.data(endian, file).ok());
    let names = names.ok_or_else(|| ReadError::damaged("the sections' names are missing"))?;

    let (mut found, mut allowance) = (Vec::new(), Allowance::for_size(whole.size));
    for section in sections {
        let bad_name = || ReadError::damaged("a section's name is missing");
        let name = names.get(section.sh_name(endian) as usize..).ok_or_else(bad_name)?;
        let holds = if section.sh_type(endian) == SHT_LLVM_OFFLOADING {
            Holds::OffloadBinaries
        } else if let Some(rest) = name.strip_prefix(BUNDLE_MAGIC) {
            let (name, _) = rest.split_once_str(b"\0").ok_or_else(bad_name)?;
            allowance.spend(name.len() as u64)?;
            Holds::Bundle { name: text(name)? }
        } else {
            continue;
        };
        if section.sh_flags(endian).contains(elf::SHF_COMPRESSED) {
            return Err(ReadError::Compressed);
        }
        let range = section.file_range(endian);
        let (offset, size) = range.ok_or_else(|| ReadError::damaged("a bundle has no contents"))?;
        found.push((holds, whole.part(offset, size, "a section of device code")?));
        allowance.spend(size)?;
    }
    Ok((FileKind::Object, found))
}
