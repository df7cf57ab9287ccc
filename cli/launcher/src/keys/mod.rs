//! The keys of per-image jobs. A wrong hit is a miscompile, so a job with any input in doubt gets no key.
//!
//! Only a running tool shows which libraries it opens, so keys are made in a cycle:
//!
//! 1. The tool's files are hashed, with the libraries that its earlier jobs opened. That is its [`Toolchain`].
//! 2. Each image is looked up under that.
//! 3. A job that misses runs under a [`Watch`], which records what the loader gives it.
//! 4. If it opened a further library, the toolchain is hashed again, and the cache remembers the request.
//! 5. The result is stored under the key of the updated toolchain.
//!
//! | File | What it adds to a key |
//! |---|---|
//! | [`image`] | The input |
//! | [`tool`] | Which tools are cached at all, and the fixed files that each reads |
//! | [`options`], [`settings`] | The arguments, if each is known to touch no further file |
//! | [`loader`], [`libraries`] | The libraries that the tool loads |
//! | [`variables`] | The environment variables that it could read |
//! | [`toolchain`], [`fingerprint`], [`stamp`] | The digests of all those files, and whether one has changed |

mod fingerprint;
mod image;
mod libraries;
mod loader;
mod options;
mod settings;
mod stamp;
mod tool;
mod toolchain;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;
use std::{env, fs, io};

pub use self::image::image_digest;
use self::libraries::Requests;
use self::loader::{STARTS_PROGRAMS, Trace};
use self::options::{Host, PROCESSOR_VARIABLE};
use self::tool::Tool;
use self::toolchain::{Installation, Toolchain};
use crate::cache::{Cache, Digest, Key, VariableList, digest};
use crate::command_line::foreach::Foreach;
use crate::jobs::tool_name;
use crate::process::interruption;

/// Where jobs run.
#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    This,
    /// Wherever the job prefix sends them.
    Unknown,
}

/// Makes the keys for the jobs of one loop.
pub struct KeyMaker<'a> {
    cache: &'a Cache,
    name: &'a str,
    options: Digest,
    installation: Installation<'a>,
    /// Where the cache has the requests that jobs like these made of the loader.
    requests_key: Digest,
    /// It grows when a job makes a new request.
    known: Mutex<Arc<HashedTool>>,
    /// Why caching was turned off for this loop.
    refusal: OnceLock<String>,
}

/// The toolchain as it was last hashed, with the parts of a key that follow from it.
struct HashedTool {
    toolchain: Toolchain,
    tool: Digest,
    variables: VariableList,
    variables_digest: Digest,
}

/// Records what one job loads.
pub struct Watch {
    folder: PathBuf,
    start: SystemTime,
}

impl Watch {
    pub fn start(scratch: &Path) -> io::Result<Self> {
        let folder = interruption::with_signals_deferred(|_| tempfile::tempdir_in(scratch))?.keep();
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

impl HashedTool {
    fn new(name: &str, toolchain: Toolchain) -> Arc<Self> {
        let variables = VariableList::new(&toolchain.variables);
        let tool = digest("kerf named tool", [name.as_bytes(), &toolchain.files]);
        Arc::new(Self { tool, variables_digest: variables.digest(), variables, toolchain })
    }
}

impl<'a> KeyMaker<'a> {
    /// `None` for a tool that is never cached. `Err` if the tool is cacheable, but not in this loop.
    /// `is_private` tells whether all their files are in kerf's own folder.
    pub fn new(
        cache: &'a Cache,
        foreach: &'a Foreach,
        machine: Machine,
        is_private: bool,
    ) -> Option<Result<Self, String>> {
        let name = tool_name(&foreach.tool.program);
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
            let installation = Installation::new(tool, &foreach.tool.program, cache)?;
            let requests_key = digest("kerf requests", [installation.program()?, options]);
            let [requests] = cache.recall(requests_key).unwrap_or_default();
            let toolchain = installation.hash_inputs(Requests::from_bytes(&requests))?;
            let (known, refusal) = (Mutex::new(HashedTool::new(name, toolchain)), OnceLock::new());
            Ok(Self { cache, name, options, installation, requests_key, known, refusal })
        };
        Some(open())
    }

    fn known(&self) -> MutexGuard<'_, Arc<HashedTool>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn key_under(&self, known: &HashedTool, image: Digest) -> Key {
        Key { tool: known.tool, options: self.options, variables: known.variables_digest, image }
    }

    pub fn key(&self, image: Digest) -> Key {
        self.key_under(&self.known(), image)
    }

    /// Adds the requests that the tool made on other machines. Without them a new machine would have
    /// other keys until it had run a job.
    pub fn learn_from_remote(&self) {
        let Some(shared) = self.cache.recall_shared(self.requests_key) else { return };
        let known = self.known().clone();
        let requests = known.toolchain.requests.union(Requests::from_bytes(&shared));
        if requests != known.toolchain.requests
            && let Ok(wider) = self.installation.hash_inputs(requests)
        {
            *self.known() = self.remembered(wider);
        }
    }

    pub fn teach_remote(&self) {
        self.cache.share(self.requests_key, &self.known().toolchain.requests.to_bytes());
    }

    fn remembered(&self, wider: Toolchain) -> Arc<HashedTool> {
        self.cache.remember(self.requests_key, [&wider.requests.to_bytes()]);
        HashedTool::new(self.name, wider)
    }

    /// The key that covers all that a finished job read, which may be more than the one that it missed.
    /// `None` if there is none.
    pub fn key_for_storing(
        &self,
        image: Digest,
        watch: &Watch,
        has_run_programs: bool,
    ) -> Option<Key> {
        let cover = || {
            if has_run_programs {
                return Err(STARTS_PROGRAMS.to_owned());
            }
            let (trace, mut known) = (Trace::read(&watch.folder)?, self.known());
            if let Some(wider) =
                self.installation.check_trace(&known.toolchain, &trace, watch.start)?
            {
                *known = self.remembered(wider);
            }
            Ok(self.key_under(&known, image))
        };
        // After one refusal nothing more is cached, so that a changed tool is not hashed for each job.
        self.refusal().is_none().then(cover)?.map_err(|reason| _ = self.refusal.set(reason)).ok()
    }

    pub fn refusal(&self) -> Option<&str> {
        self.refusal.get().map(|reason| &**reason)
    }

    pub fn key_and_variables(&self, image: Digest) -> (Key, VariableList) {
        let known = self.known().clone();
        (self.key_under(&known, image), known.variables.clone())
    }
}
