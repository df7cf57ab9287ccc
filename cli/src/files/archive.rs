//! `ar` archives, in GNU's and BSD's form, and thin ones.

use std::path::Path;

use bstr::ByteSlice;
use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveMember};

use super::ir_file::{self, Source};
use crate::failure::{Failure, Result};
use crate::report::names;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

/// The members of what was loaded from `path`, each named as `lib.a(member.bc)`.
pub fn members(bytes: &[u8], path: &Path) -> Result<Vec<Source>> {
    let damaged =
        |error| Failure::malformed(ir_file::name(path), format_args!("damaged archive: {error}"));
    let source = |member: ArchiveMember<'_>| {
        let name = format!("{}({})", ir_file::name(path), names::printable(member.name()));
        if !member.is_thin() {
            return Ok(Source { name, bytes: member.data(bytes).map_err(damaged)?.to_vec() });
        }
        // A thin archive has only paths, which start from its own directory.
        let file = member.name().to_path().map_err(|it| Failure::malformed(name.clone(), it))?;
        let directory = super::destination::directory_of(path);
        Source::load_as(&directory.join(file), name)
    };
    let members = ArchiveFile::parse(bytes).map_err(damaged)?.members();
    members.map(|member| source(member.map_err(damaged)?)).collect()
}
