//! Telling what a file is, and going through an archive's members.

mod allowance;
mod container;
mod elf;
mod extent;
mod offload_binary;

use std::io::{Read, Seek, SeekFrom};

use object::ReadCache;
use object::archive::{MAGIC, THIN_MAGIC};
use object::elf::ELFMAG;
use object::read::archive::ArchiveFile;

use self::extent::Extent;
use crate::{BUNDLE_MAGIC, FileKind, HostFile, Member, ReadError};

/// That of a path. Members can share a name, so without a limit its copies could fill the memory.
const MAX_MEMBER_NAME: usize = 4096;

/// Finds the device code in a file of a host link.
///
/// It reads only headers and the sections with device code, since host code can be gigabytes.
pub fn read(mut file: impl Read + Seek) -> Result<HostFile, ReadError> {
    let whole = Extent { offset: 0, size: file.seek(SeekFrom::End(0))? };
    if whole.read_start(&mut file, MAGIC.len())? != MAGIC {
        let only = member(&mut file, whole)?;
        return Ok(HostFile { kind: only.kind, members: vec![only] });
    }
    let mut members = Vec::new();
    for (name, extent) in archive_members(&mut file, whole)? {
        match member(&mut file, extent) {
            Ok(member) => members.push(Member { name: Some(name), ..member }),
            Err(error) => return Err(ReadError::InMember { name, error: error.into() }),
        }
    }
    Ok(HostFile { kind: FileKind::Archive, members })
}

fn archive_members(
    file: impl Read + Seek,
    whole: Extent,
) -> Result<Vec<(Vec<u8>, Extent)>, ReadError> {
    let file = &ReadCache::new(file);
    let archive = ArchiveFile::parse(file).map_err(ReadError::damaged)?;
    let members = archive.members().map(|member| {
        let member = member.map_err(ReadError::damaged)?;
        if member.name().len() > MAX_MEMBER_NAME {
            return Err(ReadError::damaged("a member's name is longer than any path"));
        }
        let (offset, size) = member.file_range();
        Ok((member.name().to_vec(), whole.part(offset, size, "a member")?))
    });
    members.collect()
}

fn member(file: &mut (impl Read + Seek), extent: Extent) -> Result<Member, ReadError> {
    let start = extent.read_start(file, BUNDLE_MAGIC.len())?;
    match &start[..] {
        BUNDLE_MAGIC => container::read(file, extent),
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            Ok(without_device_code(FileKind::Bitcode))
        }
        _ if start.starts_with(&ELFMAG) => elf::read(file, extent),
        _ if start.starts_with(b"CCOB") => Err(ReadError::Compressed),
        _ if start.starts_with(&THIN_MAGIC) => Err(ReadError::ThinArchive),
        _ if start.starts_with(&MAGIC) => Err(ReadError::NestedArchive),
        _ => Ok(without_device_code(FileKind::Other)),
    }
}

fn without_device_code(kind: FileKind) -> Member {
    Member { name: None, kind, bundles: Vec::new(), images: Vec::new() }
}

fn is_host_bundle(name: &str) -> bool {
    name.starts_with("host-")
}

fn text(bytes: &[u8]) -> Result<String, ReadError> {
    let text = str::from_utf8(bytes).map(str::to_owned);
    text.map_err(|_| ReadError::damaged("a target's name or options are not UTF-8"))
}
