//! `kerf run`: the result that a link command gives by itself, sooner.
//!
//! ```text
//! driver -### ─▶ plan ─▶ decision ─┬─▶ hand the command over
//!                                  └─▶ execution, job by job ─┬─▶ llvm-link, post-link, tables: in kerf
//!                                                             ├─▶ llvm-foreach: batch ⇄ cache
//!                                                             └─▶ any other: as printed
//! ```
//!
//! [`plan`], [`decision`], [`foreach`] and the cache's keys are pure functions.

mod batch;
pub mod cache;
mod child;
mod decision;
mod execution;
mod foreach;
mod kernels;
mod plan;
mod timeline;
mod workers;

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::time::Instant;
use std::{env, fmt, fs};

use clap_lex::OsStrExt;

use self::child::{Printed, Runner};
use self::decision::Decision;
use self::execution::Execution;
pub use self::plan::Job;
use self::plan::Plan;
use self::timeline::{Lane, Timeline};
use crate::failure::{Failure, Result};
use crate::files::{inputs, output, response_file};
use crate::process::interruption::{self, Cleanup};
use crate::process::threads::{self, Threads};

pub const TOOL: &str = "kerf run";

pub struct Settings {
    pub threads: Threads,
    pub timings: bool,
    pub trace: Option<PathBuf>,
    pub explain: bool,
    pub use_cache: bool,
    pub check_cache: bool,
    pub job_prefix: Vec<OsString>,
    pub temp_dir: Option<PathBuf>,
    /// For kerf's own post-link step.
    pub post_link_options: Vec<OsString>,
}

fn note(text: fmt::Arguments<'_>) {
    output::to_stderr(&format!("{TOOL}: note: {text}\n"));
}

/// The folder for all temporary files of a link. It goes when the link ends, however that is.
struct Scratch {
    folder: tempfile::TempDir,
    _cleanup: Cleanup,
}

impl Scratch {
    fn new(parent: Option<&Path>) -> Result<Self> {
        let parent = parent.map_or_else(env::temp_dir, Path::to_owned);
        let made = interruption::postponed(|registry| {
            fs::create_dir_all(&parent)?;
            let folder =
                tempfile::Builder::new().prefix("kerf-").tempdir_in(path::absolute(&parent)?)?;
            let doomed = folder.path().to_owned();
            Ok(Self {
                folder,
                _cleanup: registry.on_signal(move |_| _ = fs::remove_dir_all(doomed)),
            })
        });
        made.map_err(|error| Failure::CreateDirectory { path: parent, error })
    }
}

pub fn run(command: &Job, settings: &Settings) -> Result {
    threads::jobserver();
    let (timeline, start) = (Timeline::new(), Instant::now());
    let scratch = Scratch::new(settings.temp_dir.as_deref())?;
    let runner = Runner(scratch.folder.path());
    let plan = match ask_for_plan(command, runner)? {
        Decision::Run(plan) => plan,
        declined => {
            if let Decision::HandOver(reason) = declined {
                note(format_args!("running the command without kerf: {reason}"));
            }
            drop(scratch);
            return child::hand_over(command);
        }
    };
    timeline.record("plan", Lane::Steps, start, String::new());
    if let Some(trace) = &settings.trace {
        command.args.iter().for_each(|it| inputs::reserve(it.as_ref()));
        inputs::check_spared(trace)?;
    }
    let outcome = execute(&plan, settings, runner, &timeline);
    drop(scratch);
    if settings.timings {
        output::to_stderr(&timeline.table());
    }
    let write_trace = |path: &PathBuf| {
        output::replace(path, |out| out.write_all(timeline.trace().to_string().as_bytes()))
    };
    outcome.and(settings.trace.as_ref().map_or(Ok(()), write_trace))
}

fn ask_for_plan(command: &Job, runner: Runner<'_>) -> Result<Decision> {
    let is_pipe = |arg: &OsString| {
        arg.strip_prefix("@").and_then(|it| fs::metadata(it).ok()).is_some_and(|it| !it.is_file())
    };
    if command.args.iter().any(is_pipe) {
        return Ok(Decision::HandOver("a response file can be read only once".into()));
    }
    let args = response_file::expand(&command.args).unwrap_or_else(|_| command.args.clone());
    if args.iter().any(|it| it == "-###") {
        return Ok(Decision::NoDeviceLink);
    }
    let mut question = command.clone();
    let end = question.args.iter().position(|it| it == "--").unwrap_or(question.args.len());
    question.args.insert(end, "-###".into());
    let (status, printed) = runner.capture(&question)?;
    Ok(match decision::decide(&args, &printed.stderr, runner.0) {
        Decision::Run(_) if !status.success() => {
            Decision::HandOver("the driver reports an error".into())
        }
        decision => decision,
    })
}

fn execute(plan: &Plan, settings: &Settings, runner: Runner<'_>, timeline: &Timeline) -> Result {
    Printed { stdout: Vec::new(), stderr: plan.messages.clone() }.show();
    let store = settings.use_cache.then(cache::open).transpose()?;
    let (store, kernels) = (store.as_ref(), Default::default());
    let mut execution =
        Execution { settings, plan, runner, store, timeline, kernels, hits: 0, misses: 0 };
    let outcome = execution.run();
    if let Some(store) = store {
        store.close(execution.hits, execution.misses);
        if let Some(fault) = store.fault().filter(|_| execution.misses > 0) {
            output::to_stderr(&format!("{TOOL}: warning: the cache cannot be written: {fault}\n"));
        }
    }
    outcome
}
