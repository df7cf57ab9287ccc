//! `kerf run`: the result that a link command gives by itself, sooner.
//!
//! ```text
//! driver -### ─▶ plan ─▶ decision ─┬─▶ hand the command over
//!                                  └─▶ execution, job by job ─┬─▶ llvm-link, post-link, tables: in kerf
//!                                                             ├─▶ llvm-foreach: batch ⇄ cache
//!                                                             └─▶ any other: as printed
//! ```
//!
//! [`plan`], [`decision`] and [`foreach`] are pure functions.

mod batch;
pub mod cache;
mod child;
mod decision;
mod driver;
mod execution;
mod foreach;
mod kernels;
mod outputs;
mod plan;
mod release;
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
use crate::process::threads::Threads;
use crate::process::{descendants, tokens};

pub const TOOL: &str = "kerf run";

/// These make the driver itself report on each job.
const DRIVERS_OWN_VARIABLES: [&str; 2] = ["CC_PRINT_OPTIONS", "CC_PRINT_PROC_STAT"];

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
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix("kerf-").tempdir_in(path::absolute(&parent)?)?;
            let doomed = folder.path().to_owned();
            let remove = move |signal| {
                descendants::stop(signal);
                _ = fs::remove_dir_all(doomed);
            };
            Ok(Self { folder, _cleanup: registry.on_signal(remove) })
        });
        made.map_err(|error| Failure::CreateDirectory { path: parent, error })
    }
}

pub fn run(command: &Job, settings: &Settings) -> Result {
    tokens::jobserver();
    if !driver::is_sycl_driver(&command.program) {
        if settings.explain {
            note(format_args!("running the command without kerf: it is no SYCL compiler's driver"));
        }
        return child::hand_over(command);
    }
    descendants::adopt_orphans(true);
    let (timeline, start) = (Timeline::new(), Instant::now());
    let scratch = Scratch::new(settings.temp_dir.as_deref())?;
    let runner = Runner(scratch.folder.path());
    // A pipe can be read only once, and the driver reads its inputs even to make a plan.
    let has_pipe = command.args.iter().any(is_pipe);
    let args = (!has_pipe).then(|| response_file::expand(&command.args).ok()).flatten();
    let args = args.unwrap_or_else(|| command.args.clone());
    let decision = match has_pipe {
        true => Decision::HandOver("one of its files is a pipe".into()),
        false => ask_for_plan(command, &args, runner)?,
    };
    let plan = match decision {
        Decision::Run(plan) => plan,
        declined => {
            if let Decision::HandOver(reason) = declined {
                note(format_args!("running the command without kerf: {reason}"));
            }
            drop(scratch);
            descendants::adopt_orphans(false);
            return child::hand_over(command);
        }
    };
    timeline.record("plan", Lane::Steps, start, String::new());
    if let Some(trace) = &settings.trace {
        command.args.iter().for_each(|it| inputs::reserve(it.as_ref()));
        inputs::check_spared(trace)?;
    }
    let outcome = execute(&plan, &args, settings, runner, &timeline);
    drop(scratch);
    if settings.timings {
        output::to_stderr(&timeline.table());
    }
    let write_trace = |path: &PathBuf| {
        output::replace(path, |out| out.write_all(timeline.trace().to_string().as_bytes()))
    };
    outcome.and(settings.trace.as_ref().map_or(Ok(()), write_trace))
}

fn is_pipe(arg: &OsString) -> bool {
    let Ok(metadata) = fs::metadata(arg.strip_prefix("@").unwrap_or(arg)) else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
        return true;
    }
    arg.starts_with("@") && !metadata.is_file()
}

/// `args` are those of the command, with response files read.
fn ask_for_plan(command: &Job, args: &[OsString], runner: Runner<'_>) -> Result<Decision> {
    if args.iter().any(|it| it == "-###") {
        return Ok(Decision::NoDeviceLink);
    }
    let mut question = command.clone();
    let end = question.args.iter().position(|it| it == "--").unwrap_or(question.args.len());
    question.args.insert(end, "-###".into());
    let (ending, printed) = runner.capture(&question, &[])?;
    Ok(match decision::decide(args, &printed.stderr, runner.0) {
        Decision::Run(_) if !ending.status.success() => {
            Decision::HandOver("the driver reports an error".into())
        }
        Decision::Run(_)
            if let Some(name) =
                DRIVERS_OWN_VARIABLES.iter().find(|it| env::var_os(it).is_some()) =>
        {
            Decision::HandOver(format!("only the driver can honour {name}"))
        }
        decision => decision,
    })
}

fn execute(
    plan: &Plan,
    args: &[OsString],
    settings: &Settings,
    runner: Runner<'_>,
    timeline: &Timeline,
) -> Result {
    Printed { stdout: Vec::new(), stderr: plan.messages.clone() }.show();
    let store = settings.use_cache.then(cache::open).transpose()?;
    let (store, kernels) = (store.as_ref(), Default::default());
    let mut execution =
        Execution { settings, plan, runner, store, timeline, kernels, hits: 0, misses: 0 };
    let outcome = execution.run(args);
    if let Some(store) = store {
        store.close(execution.hits, execution.misses);
        if let Some(fault) = store.fault().filter(|_| execution.misses > 0) {
            output::to_stderr(&format!("{TOOL}: warning: the cache cannot be written: {fault}\n"));
        }
    }
    outcome
}
