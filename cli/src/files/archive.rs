//! `ar` archives, in GNU's and BSD's form, and thin ones. Nothing here does I/O.

use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveMember};

pub struct Member<'a> {
    pub name: &'a [u8],
    /// A thin archive has none. The name is then a path that starts from its directory.
    pub contents: Option<&'a [u8]>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

pub fn members<'a>(bytes: &'a [u8]) -> object::Result<Vec<Member<'a>>> {
    let member = |entry: ArchiveMember<'a>| {
        Ok(Member {
            name: entry.name(),
            contents: (!entry.is_thin()).then(|| entry.data(bytes)).transpose()?,
        })
    };
    ArchiveFile::parse(bytes)?.members().map(|entry| member(entry?)).collect()
}
