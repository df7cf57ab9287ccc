//! The files of a link, loaded but not yet parsed.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;

use super::archive::{self, Member};
use super::ir_file::{self, Source};
use super::offload_target::TargetChoice;
use super::output::is_standard_stream;
use super::{destination, device_code};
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

/// Which files a command takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Accepted {
    /// Those of `llvm-link`.
    Modules(OtherMembers),
    /// Host objects too, which stand for their device code.
    Objects(TargetChoice),
}

impl Default for Accepted {
    fn default() -> Self {
        Self::Modules(OtherMembers::default())
    }
}

impl Accepted {
    pub fn load(&self, paths: &[PathBuf]) -> Result<Vec<LinkInput>> {
        match self {
            Self::Modules(others) => load_each(paths, |path| LinkInput::load(path, *others)),
            Self::Objects(target) => device_code::load(paths, target),
        }
    }
}

/// Loads the files in parallel. An error is that of the first file that has one.
pub fn load_each<T: Send>(
    paths: &[PathBuf],
    load: impl Fn(&Path) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if paths.iter().filter(|path| is_standard_stream(path)).count() > 1 {
        return Err(Failure::usage("standard input can be read only once"));
    }
    let loaded: Vec<_> = paths.par_iter().map(|path| load(path)).collect();
    timings::finished("read");
    loaded.into_iter().collect()
}

impl LinkInput {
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

/// The members of an archive that was loaded from `path`.
pub fn members(file: &Source, path: &Path) -> Result<Vec<Source>> {
    let damaged =
        |error| Failure::malformed(file.name.clone(), format_args!("damaged archive: {error}"));
    let source = |member: Member<'_>| {
        let name = member_name(&file.name, member.name);
        if let Some(contents) = member.contents {
            return Ok(Source { name, bytes: contents.to_vec() });
        }
        let file =
            member.name.to_path().map_err(|error| Failure::malformed(name.clone(), error))?;
        Source::load_as(&destination::directory_of(path).join(file), name)
    };
    archive::members(&file.bytes).map_err(damaged)?.into_iter().map(source).collect()
}

/// `lib.a(member.bc)`
pub fn member_name(archive: &str, member: &[u8]) -> String {
    format!("{archive}({})", names::printable(member))
}
