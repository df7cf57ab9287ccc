//! The files of a link, loaded but not yet parsed.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::archive;
use super::ir_file::{self, Source};
use super::output::is_standard_stream;
use crate::failure::{Failure, Result};
use crate::process::timings;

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
            archive::members(&file.bytes, path)?.into_iter().partition(Source::is_bitcode);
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

    pub fn sources(&self) -> &[Source] {
        match self {
            Self::Module(source) => std::slice::from_ref(source),
            Self::Archive { members, .. } => members,
        }
    }
}
