//! The cache, for the jobs of one loop.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;
use std::{env, fs, io};

use bstr::ByteSlice;

use super::history::{self, VariableList};
use super::key::{Digest, Key, digest};
use super::libraries::Requests;
use super::loader::{STARTS_PROGRAMS, Trace};
use super::options::{self, Host, PROCESSOR_VARIABLE};
use super::store::{Shelf, Store};
use super::tool::{self, Tool};
use super::toolchain::{Installation, Toolchain};
use crate::launcher::child::Printed;
use crate::launcher::foreach::Foreach;
use crate::launcher::plan::tool_name;
use crate::process::interruption;

/// Stand for a job's two paths in what it printed.
const PATH_MARKS: [&[u8]; 2] = [b"\0input\0", b"\0output\0"];

/// Where jobs run.
#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    This,
    Unknown,
}

pub struct LoopCache<'a> {
    store: &'a Store,
    name: &'a str,
    options: Digest,
    installation: Installation<'a>,
    /// Where the store has the requests that jobs like these made of the loader.
    requests_key: Digest,
    /// It grows when a job makes a new request.
    known: Mutex<Arc<Known>>,
    /// Why the first job that could not be kept was not.
    refusal: OnceLock<String>,
}

struct Known {
    toolchain: Toolchain,
    tool: Digest,
    variables: VariableList,
    variables_digest: Digest,
}

/// What a job gave.
#[derive(PartialEq)]
pub struct Outcome {
    pub output: Vec<u8>,
    pub printed: Printed,
}

/// Records what one job loads.
pub struct Watch {
    folder: PathBuf,
    start: SystemTime,
}

impl Watch {
    pub fn start(scratch: &Path) -> io::Result<Self> {
        let folder = interruption::postponed(|_| tempfile::tempdir_in(scratch))?.keep();
        Ok(Self { folder, start: SystemTime::now() })
    }

    /// What the job needs in its environment.
    pub fn variables(&self) -> [(&'static str, PathBuf); 2] {
        Trace::variables(&self.folder)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

impl Known {
    fn new(name: &str, toolchain: Toolchain) -> Arc<Self> {
        let variables = VariableList::new(&toolchain.variables);
        let tool = digest("kerf named tool", [name.as_bytes(), &toolchain.files]);
        Arc::new(Self { tool, variables_digest: variables.digest(), variables, toolchain })
    }
}

impl<'a> LoopCache<'a> {
    /// `None` for a tool that is never cached. The error says why these jobs of one that is cannot be.
    /// `is_private` tells whether all their files are in kerf's own folder.
    pub fn new(
        store: &'a Store,
        foreach: &'a Foreach,
        machine: Machine,
        is_private: bool,
    ) -> Option<Result<Self, String>> {
        let name = tool_name(&foreach.program);
        let tool = Tool::named(name)?;
        let open = || {
            if tool == Tool::GpuCompiler && !is_private {
                return Err("it may read and write files beside the ones that are kept".into());
            }
            let processor = (machine == Machine::This).then(tool::processor).flatten();
            let chosen = env::var_os(PROCESSOR_VARIABLE);
            let host =
                Host { processor: processor.as_deref(), chosen_processor: chosen.as_deref() };
            let options = options::options_digest(tool, foreach, &host)?;
            let installation = Installation::new(tool, &foreach.program, store)?;
            let requests_key = digest("kerf requests", [installation.program()?, options]);
            let [requests] = store.get(Shelf::Tools, requests_key).unwrap_or_default();
            let toolchain = installation.survey(Requests::from_bytes(&requests))?;
            let (known, refusal) = (Mutex::new(Known::new(name, toolchain)), OnceLock::new());
            Ok(Self { store, name, options, installation, requests_key, known, refusal })
        };
        Some(open())
    }

    fn known(&self) -> MutexGuard<'_, Arc<Known>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn key_under(&self, known: &Known, image: Digest) -> Key {
        Key { tool: known.tool, options: self.options, variables: known.variables_digest, image }
    }

    pub fn key(&self, image: &[u8]) -> Key {
        let image = blake3::hash(image).into();
        self.key_under(&self.known(), image)
    }

    /// The key that covers all that a finished job read, which may be more than the one that it missed.
    /// `None` if there is none.
    pub fn key_after(&self, missed: Key, watch: &Watch, has_run_programs: bool) -> Option<Key> {
        let cover = || {
            if has_run_programs {
                return Err(STARTS_PROGRAMS.to_owned());
            }
            let (trace, mut known) = (Trace::read(&watch.folder)?, self.known());
            if let Some(wider) = self.installation.cover(&known.toolchain, &trace, watch.start)? {
                self.store.put(Shelf::Tools, self.requests_key, [&wider.requests.to_bytes()]);
                *known = Known::new(self.name, wider);
            }
            Ok(self.key_under(&known, missed.image))
        };
        // After one refusal nothing more is kept, so that a changed tool is not surveyed for each job.
        self.refusal().is_none().then(cover)?.map_err(|reason| _ = self.refusal.set(reason)).ok()
    }

    pub fn refusal(&self) -> Option<&str> {
        self.refusal.get().map(|it| &**it)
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
        if output.is_empty() || is_disk_full(paths[1]) {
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
        let known = self.known().clone();
        let key = self.key_under(&known, key.image);
        history::explain_and_record(self.store, self.name, kernels, key, &known.variables)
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
