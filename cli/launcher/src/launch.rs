//! The way of one command: ask the driver for its plan, describe that as steps, and run them.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io};

use crate::command_line::response_file;
use crate::error::{Error, Result};
use crate::execution::{Context, Execution};
use crate::front_end::{self, Decision, Request};
use crate::jobs::Scratch;
use crate::process::slots::Sharing;
use crate::process::{descendants, panics, tokens};
use crate::steps::Step;
use crate::{Cache, Event, Job, Reporter, Settings, Timeline, driver};

/// These make the driver itself report on each job.
const DRIVERS_OWN_VARIABLES: [&str; 2] = ["CC_PRINT_OPTIONS", "CC_PRINT_PROC_STAT"];

/// How [`run`] dealt with a command.
#[derive(Debug)]
pub enum Outcome {
    /// The link is done.
    Linked,
    /// kerf has done nothing. The caller runs this, as it would without kerf.
    HandOver(Command),
    /// The same, for a command that is no SYCL compiler's driver. It may be a wrapper that calls one.
    NoDriver(Command),
}

/// Runs a link command, or hands it back if kerf cannot speed it up.
///
/// Call it before the process opens any file, because it takes over the descriptors of a jobserver that
/// `MAKEFLAGS` names. It also catches the signals that end a process, to stop its jobs and remove its files.
pub fn run(
    command: &Job,
    settings: &Settings,
    report: &Reporter<'_>,
    timeline: &Timeline,
) -> Result<Outcome> {
    let hand_over = || Ok(Outcome::HandOver(command.to_command()));
    if !driver::is_sycl_driver(&command.program) {
        return Ok(Outcome::NoDriver(command.to_command()));
    }
    if driver::arguments::link_no_device_code(&command.args) {
        return hand_over();
    }
    tokens::jobserver();
    let start = Instant::now();
    let _adoption = descendants::Adoption::begin();
    let scratch = match Scratch::new(settings.temp_dir.as_deref()) {
        // The driver may need no temporary file, and otherwise says so itself.
        Err(_) if settings.temp_dir.is_none() => return hand_over(),
        made => made?,
    };
    let (args, decision) = match read_arguments(command) {
        Ok(args) => {
            ask_and_describe(command, &args, settings, &scratch).map(|decision| (args, decision))?
        }
        Err(reason) => (Vec::new(), Decision::HandOver(reason)),
    };
    let reason = match decision {
        Decision::NoDeviceLink => return hand_over(),
        Decision::HandOver(reason) => reason,
        Decision::Run { steps, messages } => {
            timeline.record("plan", None, start, String::new());
            report(Event::Printed { stdout: &[], stderr: &messages });
            let cache = open_cache(settings, report);
            // Whoever gives a number of jobs, or sends them elsewhere, has decided for themselves.
            let _sharing =
                (settings.jobs.is_none() && settings.job_prefix.is_empty()).then(Sharing::begin);
            let context =
                Context { settings, scratch: &scratch, cache: cache.as_ref(), report, timeline };
            // If kerf cannot write a module that a stock tool needs, or the like, the driver starts again
            // from the objects.
            match panics::catch(|| execute(&steps, &args, context)) {
                Ok(Err(Error::Stuck(reason))) => reason,
                Err(panic) => format!("kerf has a fault: {panic}"),
                Ok(outcome) => return outcome.map(|()| Outcome::Linked),
            }
        }
    };
    report(Event::Note(&format!("running the command without kerf: {reason}")));
    hand_over()
}

fn open_cache(settings: &Settings, report: &Reporter<'_>) -> Option<Cache> {
    let opened = (!settings.no_cache).then(Cache::open)?;
    let mut cache = opened
        .map_err(|error| report(Event::Warning(&format!("there is no cache: {error}"))))
        .ok()?;
    if let Err(reason) = cache.connect(settings.remote_read_only) {
        report(Event::Warning(&reason));
    }
    Some(cache)
}

/// The arguments with their response files read, or why kerf must leave the command alone.
fn read_arguments(command: &Job) -> Result<Vec<OsString>, String> {
    // A pipe can be read only once, and the driver reads its inputs even to make a plan.
    const PIPE: &str = "one of its files is a pipe";
    let open = |path: &Path| match fs::metadata(path)?.is_file() {
        true => fs::File::open(path),
        false => Err(io::Error::other(PIPE)),
    };
    let args = response_file::expand(&command.args, &open)?;
    if args.iter().any(is_pipe) { Err(PIPE.into()) } else { Ok(args) }
}

fn is_pipe(arg: &OsString) -> bool {
    #[cfg(unix)]
    return fs::metadata(arg)
        .is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_fifo(&file.file_type()));
    #[cfg(not(unix))]
    return arg.as_encoded_bytes().starts_with(br"\\.\pipe\");
}

/// `args` are those of the command, with response files read.
fn ask_and_describe(
    command: &Job,
    args: &[OsString],
    settings: &Settings,
    scratch: &Scratch,
) -> Result<Decision> {
    if args.iter().any(|arg| arg == "-###") {
        return Ok(Decision::NoDeviceLink);
    }
    let answer = driver::ask(command, scratch)?;
    let set_variable = DRIVERS_OWN_VARIABLES.iter().find(|name| env::var_os(name).is_some());
    let ask_again =
        |args| driver::ask(&Job { program: command.program.clone(), args }, scratch).ok();
    let request = Request { args, settings, folder: scratch.path(), ask_again: &ask_again };
    Ok(match (front_end::decide(&request, &answer.printed), set_variable) {
        (Decision::Run { .. }, _) if !answer.is_success => {
            Decision::HandOver("the driver reports an error".into())
        }
        (Decision::Run { .. }, Some(name)) => {
            Decision::HandOver(format!("only the driver can honour {name}"))
        }
        (decision, _) => decision,
    })
}

fn execute(steps: &[Step], args: &[OsString], context: Context<'_>) -> Result {
    let outcome = Execution::new(context).run_all(steps, args);
    for warning in context.cache.into_iter().flat_map(Cache::close) {
        (context.report)(Event::Warning(&warning));
    }
    outcome
}
