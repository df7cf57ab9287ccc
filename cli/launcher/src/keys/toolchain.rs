//! The tool and the variables of a key, as they are at one moment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::fingerprint::{Fingerprint, Occurrence};
use super::libraries::{self, Requests};
use super::loader::{Loader, Trace};
use super::stamp::Stamp;
use super::tool::Tool;
use super::variables::Variable;
use crate::cache::{Cache, Digest, digest};
use crate::naming::reason;

/// The times of files come from a clock that may be this far behind.
const CLOCK_TICK: Duration = Duration::from_millis(10);

pub const CHANGED: &str = "one of its files changed during the link";

/// A tool as it is installed, and its environment.
pub struct Installation<'a> {
    tool: Tool,
    program: PathBuf,
    loader: Loader,
    icds: Vec<Vec<PathBuf>>,
    variables: Vec<Variable>,
    cache: &'a Cache,
}

/// All that a job of the tool can read, if it asks the loader for no more than `requests`.
pub struct Toolchain {
    pub requests: Requests,
    pub files: Digest,
    /// By name, the digest of each one's value and of the files that it names.
    pub variables: BTreeMap<OsString, Digest>,
    /// `None` means that the file is absent, which counts too.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
}

impl<'a> Installation<'a> {
    pub fn new(tool: Tool, program: &Path, cache: &'a Cache) -> Result<Self, String> {
        let program = crate::driver::locate(program).ok_or("it is not on the PATH")?;
        let (loader, variables) = (Loader::of(&program)?, Variable::candidates(tool)?);
        Ok(Self { tool, icds: tool.opencl_icds(&program), program, loader, variables, cache })
    }

    /// The digest of the program alone.
    pub fn program(&self) -> Result<Digest, String> {
        let stamp = Stamp::of(&self.program).ok_or("it cannot be read")?;
        Ok(self.fingerprint(&self.program, &stamp, &self.names())?.contents)
    }

    fn names(&self) -> Vec<&[u8]> {
        self.variables.iter().map(|variable| variable.name.as_encoded_bytes()).collect()
    }

    fn fingerprint(
        &self,
        path: &Path,
        stamp: &Stamp,
        names: &[&[u8]],
    ) -> Result<Fingerprint, String> {
        Fingerprint::of(path, stamp, names, self.cache)
            .map_err(|error| format!("'{}' cannot be read: {}", path.display(), reason(&error)))
    }

    /// Finds and hashes all files and variables that the tool can read.
    pub fn hash_inputs(&self, requests: Requests) -> Result<Toolchain, String> {
        let mut groups = libraries::find(&self.loader, &self.program, &requests, &self.icds)?;
        let loaded = groups.concat();
        groups.push(self.tool.fixed_files(&loaded)?);
        let mut files = Files::default();
        // Only programs and libraries are searched for the names of variables.
        files.add(self, &loaded, &self.names())?;
        files.add(self, &groups[groups.len() - 1], &[])?;

        let mut variables = BTreeMap::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let occurrences =
                files.fingerprints.values().filter_map(|file| file.occurrences.get(index));
            let occurrence = occurrences.copied().max().unwrap_or(Occurrence::Absent);
            if let Some(paths) = variable.paths(self.tool, occurrence)? {
                files.add(self, &paths, &[])?;
                let parts = [variable.value.as_encoded_bytes(), &files.digest(&paths)];
                variables.insert(variable.name.clone(), digest("kerf variable", parts));
            }
        }
        let groups = digest("kerf groups", groups.iter().map(|group| files.digest(group)));
        let tool = digest("kerf tool", [&requests.to_bytes()[..], &groups]);
        Ok(Toolchain { requests, files: tool, variables, stamps: files.stamps })
    }

    /// Checks that each library in the trace of a job was hashed, and has not changed since the job's
    /// `start`. If the job made new calls of `dlopen`, hashes again and gives the new toolchain.
    pub fn check_trace(
        &self,
        known: &Toolchain,
        trace: &Trace,
        start: SystemTime,
    ) -> Result<Option<Toolchain>, String> {
        let requests = known.requests.with(&trace.requests, &self.icds);
        let wider = (requests != known.requests).then(|| self.hash_inputs(requests)).transpose()?;
        let current = wider.as_ref().unwrap_or(known);

        // A file that was first seen after the job may not be what the job saw.
        let is_too_new = |(path, stamp): (&PathBuf, &Option<Stamp>)| {
            !known.stamps.contains_key(path)
                && stamp.as_ref().is_some_and(|stamp| stamp.last_change() + CLOCK_TICK > start)
        };
        if current.stamps.iter().any(is_too_new) || !current.is_unchanged() {
            return Err(CHANGED.into());
        }
        if wider.is_some() && !known.is_unchanged() {
            return Err(CHANGED.into());
        }
        match trace.libraries.iter().find(|library| !current.has(library)) {
            Some(library) => Err(format!("kerf cannot tell why it loads '{}'", library.display())),
            None => Ok(wider),
        }
    }
}

impl Toolchain {
    fn is_unchanged(&self) -> bool {
        self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    fn has(&self, library: &Path) -> bool {
        let is_among_stamps = |wanted: Stamp| {
            self.stamps
                .values()
                .flatten()
                .any(|stamp| stamp.device_and_inode == wanted.device_and_inode)
        };
        self.stamps.contains_key(library) || Stamp::of(library).is_some_and(is_among_stamps)
    }
}

/// The files that have been hashed. One that has several paths is read once.
#[derive(Default)]
struct Files {
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    /// By device and inode.
    fingerprints: BTreeMap<[u64; 2], Fingerprint>,
}

impl Files {
    fn add(
        &mut self,
        tool: &Installation<'_>,
        paths: &[PathBuf],
        names: &[&[u8]],
    ) -> Result<(), String> {
        let mut unread = BTreeMap::new();
        for path in paths {
            let stamp = self.stamps.entry(path.clone()).or_insert_with(|| Stamp::of(path)).clone();
            if let Some(stamp) =
                stamp.filter(|stamp| !self.fingerprints.contains_key(&stamp.device_and_inode))
            {
                unread.entry(stamp.device_and_inode).or_insert((path, stamp));
            }
        }
        let read = |(id, (path, stamp)): (_, (&PathBuf, Stamp))| {
            Ok((id, tool.fingerprint(path, &stamp, names)?))
        };
        self.fingerprints
            .extend(unread.into_par_iter().map(read).collect::<Result<Vec<_>, String>>()?);
        Ok(())
    }

    fn digest(&self, paths: &[PathBuf]) -> Digest {
        let contents = |path| match &self.stamps[path] {
            Some(stamp) => &self.fingerprints[&stamp.device_and_inode].contents[..],
            None => &[],
        };
        digest("kerf files", paths.iter().map(contents))
    }
}
