//! The files of a link, loaded but not yet parsed.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;

use super::archive::{self, Member};
use super::destination;
use super::ir_file::{self, Source};
use super::output::is_standard_stream;
use crate::failure::{Failure, Result};
use crate::process::timings;
use crate::report::names;

pub enum LinkInput {
    Module(Source),
    Archive { name: String, members: Vec<Source> },
}

/// What becomes of the members of an archive that are not bitcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OtherMembers {
    #[default]
    Refused,
    Skipped,
}

impl LinkInput {
    /// Loads the files in parallel. An error is that of the first file that has one.
    pub fn load_all(paths: &[PathBuf], other_members: OtherMembers) -> Result<Vec<Self>> {
        if paths.iter().filter(|it| is_standard_stream(it)).count() > 1 {
            return Err(Failure::usage("standard input can be read only once"));
        }
        let loaded: Vec<_> = paths.par_iter().map(|it| Self::load(it, other_members)).collect();
        timings::finished("read");
        loaded.into_iter().collect()
    }

    fn load(path: &Path, other_members: OtherMembers) -> Result<Self> {
        let file = Source::load_as(path, ir_file::name(path))?;
        if !archive::is_archive(&file.bytes) {
            return Ok(Self::Module(file));
        }
        let (members, others): (_, Vec<_>) =
            members(&file, path)?.into_iter().partition(Source::is_bitcode);
        match others.into_iter().next().filter(|_| other_members == OtherMembers::Refused) {
            Some(other) => Err(Failure::malformed(other.name, "the member is not bitcode")),
            None => Ok(Self::Archive { name: file.name, members }),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Module(Source { name, .. }) | Self::Archive { name, .. } => name,
        }
    }

    pub fn sources_mut(&mut self) -> &mut [Source] {
        match self {
            Self::Module(source) => std::slice::from_mut(source),
            Self::Archive { members, .. } => members,
        }
    }

    pub fn sources(&self) -> &[Source] {
        match self {
            Self::Module(source) => std::slice::from_ref(source),
            Self::Archive { members, .. } => members,
        }
    }
}

/// The members of an archive that was loaded from `path`, each named as `lib.a(member.bc)`.
fn members(file: &Source, path: &Path) -> Result<Vec<Source>> {
    let damaged =
        |error| Failure::malformed(file.name.clone(), format_args!("damaged archive: {error}"));
    let source = |member: Member<'_>| {
        let name = format!("{}({})", file.name, names::printable(member.name));
        if let Some(contents) = member.contents {
            return Ok(Source { name, bytes: contents.to_vec() });
        }
        let file = member.name.to_path().map_err(|it| Failure::malformed(name.clone(), it))?;
        Source::load_as(&destination::directory_of(path).join(file), name)
    };
    archive::members(&file.bytes).map_err(damaged)?.into_iter().map(source).collect()
}
