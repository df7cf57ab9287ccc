//! The cache of per-image jobs. A wrong hit is a miscompile, so whatever is in doubt is not cached.

mod fingerprint;
mod history;
mod key;
mod store;
mod toolchain;
mod upkeep;

use std::env;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use etcetera::BaseStrategy;

use self::fingerprint::Fingerprint;
pub use self::key::Key;
use self::key::{Digest, Surroundings, Tool};
pub use self::store::{Shelf, Store};
use super::child::Printed;
use super::foreach::Foreach;
use super::plan::tool_name;
use crate::failure::{Failure, Result, reason};

const FOLDER_VARIABLE: &str = "KERF_CACHE_DIR";
const SIZE_VARIABLE: &str = "KERF_CACHE_SIZE";
const DEFAULT_SIZE: u64 = 5 << 30;

/// Stand for a job's two paths in what it printed.
const PATH_MARKS: [&[u8]; 2] = [b"\0input\0", b"\0output\0"];

/// The store that the environment selects.
pub fn open() -> Result<Store> {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty());
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("kerf"));
    let folder = variable(FOLDER_VARIABLE).map(PathBuf::from).or_else(usual);
    let folder = folder.ok_or_else(|| {
        Failure::usage(format_args!("there is no home folder; set {FOLDER_VARIABLE}"))
    })?;
    let limit = variable(SIZE_VARIABLE)
        .map_or(Ok(DEFAULT_SIZE), |it| parse_size::parse_size(it.as_encoded_bytes()));
    let limit = limit.map_err(|_| {
        Failure::usage(format_args!("{SIZE_VARIABLE} is not a size such as 500MB or 5GiB"))
    })?;
    Ok(Store::new(folder, limit))
}

/// Where jobs run.
#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    This,
    Unknown,
}

/// The cache, for the jobs of one loop.
pub struct LoopCache<'a> {
    store: &'a Store,
    name: &'a str,
    tool: Fingerprint,
    options: Digest,
}

/// What a job gave.
#[derive(PartialEq)]
pub struct Outcome {
    pub output: Vec<u8>,
    pub printed: Printed,
}

impl<'a> LoopCache<'a> {
    /// `None` for a tool that is never cached. The error says why these jobs of one that is cannot be.
    pub fn new(
        store: &'a Store,
        foreach: &'a Foreach,
        machine: Machine,
        temporary: &Path,
    ) -> Option<Result<Self, String>> {
        let (tool, name) = (Tool::of(foreach)?, tool_name(&foreach.program));
        let processor = (machine == Machine::This).then(toolchain::processor).flatten();
        let surroundings = Surroundings {
            variables: &Vec::from_iter(env::vars_os()),
            processor: processor.as_deref(),
            is_file: &|word| {
                word.to_path().is_ok_and(|it| it.is_file() || it.starts_with(temporary))
            },
        };
        Some(tool.options(foreach, &surroundings).and_then(|options| {
            let files = toolchain::files_of(tool, &foreach.program)?;
            let tool = Fingerprint::new(name, files, store)
                .map_err(|it| format!("one of its files cannot be read: {}", reason(&it)))?;
            Ok(Self { store, name, tool, options })
        }))
    }

    pub fn key(&self, image: &[u8]) -> Key {
        Key { tool: self.tool.digest, options: self.options, image: blake3::hash(image).into() }
    }

    /// `paths` are the job's input and output.
    pub fn get(&self, key: Key, paths: [&Path; 2]) -> Option<Outcome> {
        let [output, stdout, stderr] = self.store.get(Shelf::Results, key.digest())?;
        let with_paths = |text: Vec<u8>| {
            PATH_MARKS.iter().zip(paths).fold(text, |text, (mark, path)| {
                text.replace(mark, path.as_os_str().as_encoded_bytes())
            })
        };
        Some(Outcome {
            output,
            printed: Printed { stdout: with_paths(stdout), stderr: with_paths(stderr) },
        })
    }

    pub fn put(&self, key: Key, paths: [&Path; 2], Outcome { output, printed }: &Outcome) {
        if output.is_empty() || is_disk_full(paths[1]) || !self.tool.is_current() {
            return;
        }
        let with_marks = |text: &Vec<u8>| {
            PATH_MARKS.iter().zip(paths).fold(text.clone(), |text, (mark, path)| {
                text.replace(path.as_os_str().as_encoded_bytes(), mark)
            })
        };
        self.store.put(
            Shelf::Results,
            key.digest(),
            [output, &with_marks(&printed.stdout), &with_marks(&printed.stderr)],
        );
    }

    pub fn remove(&self, key: Key) {
        self.store.remove(Shelf::Results, key.digest());
    }

    /// Says why the job for these kernels missed.
    pub fn record_miss(&self, key: Key, kernels: &[u8]) -> String {
        history::explain_and_record(self.store, self.name, kernels, key)
    }
}

/// A tool that does not check its writes leaves a short file on a full disk, and still succeeds.
fn is_disk_full(file: &Path) -> bool {
    #[cfg(unix)]
    return rustix::fs::statvfs(file)
        .is_ok_and(|it| it.f_blocks > 0 && it.f_bavail.saturating_mul(it.f_frsize) < 1 << 20);
    #[cfg(not(unix))]
    return !file.exists();
}
