//! `kerf run`

mod variables;

use std::env;
use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, FromArgMatches};
use kerf_launcher::command_line::response_file;
use kerf_launcher::masquerade::{self, Course, Detour};
use kerf_launcher::{Event, Job, Outcome, Settings, StepKind, Timeline};

use crate::failure::{Failure, Result};
use crate::files::{inputs, output};
use crate::report::events::Console;
use crate::report::timeline;

pub const TOOL: &str = "kerf run";
const OFF_SWITCH: &str = "KERF_DISABLE";
/// The exit status of a shell that finds no program of a name.
const NOT_FOUND: i32 = 127;

/// The steps that kerf can do itself.
const OWN_STEPS: [StepKind; 5] =
    [StepKind::Unbundle, StepKind::Link, StepKind::Split, StepKind::Translate, StepKind::Wrap];

fn own_step() -> impl TypedValueParser<Value = StepKind> {
    let step =
        |name: String| OWN_STEPS.into_iter().find(|step| name.eq_ignore_ascii_case(step.name()));
    PossibleValuesParser::new(OWN_STEPS.map(StepKind::name))
        .try_map(move |name| step(name).ok_or("it is no step"))
}

/// Run a SYCL link command sooner: its images in parallel, and unchanged ones from a cache
#[derive(Args)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  kerf icpx -fsycl a.o b.o -o app
  kerf run --explain --timings mpicxx -fsycl a.o b.o -o app
  cmake -B build -DCMAKE_CXX_COMPILER=icpx -DCMAKE_CXX_LINKER_LAUNCHER=kerf

Each option has a variable, such as KERF_JOBS=4 or KERF_NO_CACHE=1. KERF_DISABLE=1 switches kerf off.
The cache is in KERF_CACHE_DIR, and holds at most KERF_CACHE_SIZE (5GiB).
KERF_REMOTE_CACHE=URL adds a team's server, and KERF_REMOTE_TOKEN is sent to it.
The exit status is the one that the compiler would give."
)]
pub struct Run {
    /// Run at most N jobs at once [default: the cores that make or other links leave free]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each step's time and its cache hits
    #[arg(long)]
    timings: bool,
    /// Write each step and job as a Chrome trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Say for each cache miss which kernels it holds and which file, option or variable changed
    #[arg(long)]
    explain: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Run the tools on hits as well, and fail if a result differs
    #[arg(long)]
    check_cache: bool,
    /// Read the remote cache, but send it nothing
    #[arg(long)]
    remote_read_only: bool,
    /// Keep a large image whole when compiling ahead of time
    #[arg(long)]
    no_subdivide: bool,
    /// Leave these steps to the compiler's own tools
    #[arg(long, value_name = "STEP,...", action = ArgAction::Set, value_delimiter = ',', ignore_case = true, value_parser = own_step())]
    stock: Vec<StepKind>,
    /// Put these words before each per-image job that missed, such as 'srun -n1'
    #[arg(long, value_name = "WORDS")]
    job_prefix: Option<String>,
    /// Keep temporary files in here, where the machines of --job-prefix see them
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Drop the debug info of imports, types and enums that an image does not use
    #[arg(long)]
    prune_debug_info: bool,
    /// Put the kernels that use one device_image_scope variable in one image
    #[arg(long)]
    merge_image_scope: bool,
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMPILER ARGS")]
    command: Vec<OsString>,
}

/// Whether `kerf WORD` is short for `kerf run WORD`. Any other word may be a mistyped command.
pub fn is_compiler(word: &OsStr) -> bool {
    let path = Path::new(word);
    let is_usual = |name: &str| {
        name.starts_with("mpi") || ["cc", "CC", "c++", "ccache", "sccache"].contains(&name)
    };
    masquerade::is_driver_name(path)
        || word.to_str().is_some_and(is_usual)
        || (path.components().count() > 1 && masquerade::is_executable(path))
}

/// Runs the driver in whose place a symbolic link has put kerf.
pub fn run_as_driver(name: &OsStr, args: &[OsString]) -> Result {
    match masquerade::course(name, args, &env::current_exe().unwrap_or_default()) {
        Course::Link(driver) => run(&[&["--".into(), driver.into()], args].concat()),
        Course::HandOver(command) => hand_over(command),
        Course::StopCcache => Err(Failure::Negative),
        Course::NotFound => {
            output::to_stderr(&format!(
                "kerf: error: it stands in for '{}', but no other is on the PATH\n",
                name.display()
            ));
            process::exit(NOT_FOUND)
        }
    }
}

/// `args` are the options and the command.
pub fn run(args: &[OsString]) -> Result {
    let command_line = Run::augment_args(clap::Command::new("run"));
    let is_off = variables::is_on(OFF_SWITCH)?;
    let defaults = if is_off { Vec::new() } else { variables::to_words(&command_line)? };
    let words = [&[TOOL.into()], &defaults[..], args].concat();
    let given = command_line
        .clone()
        .bin_name(TOOL)
        .try_get_matches_from(words)
        .map_err(super::clap_failure)?;
    let options = Run::from_arg_matches(&given).map_err(super::clap_failure)?;
    if is_off {
        let mut command = Command::new(&options.command[0]);
        command.args(&options.command[1..]);
        return hand_over(command);
    }
    options.link(variables::of_options(&command_line, &given))
}

impl Run {
    /// `variables` stand for the options.
    fn link(self, variables: Vec<(String, OsString)>) -> Result {
        let command = Job::from_words(self.command.clone())
            .ok_or_else(|| Failure::usage("there is no command"))?;
        if let Some(trace) = &self.trace {
            self.command.iter().for_each(|word| inputs::reserve(word.as_ref()));
            inputs::check_spared(trace)?;
        }
        let (console, timeline, start) = (Console::new(TOOL), Timeline::default(), Instant::now());
        let outcome =
            kerf_launcher::run(&command, &self.settings(), &|event| console.show(event), &timeline);
        match outcome {
            Ok(Outcome::HandOver(command)) => return hand_over(command),
            Ok(Outcome::NoDriver(mut wrapper)) => {
                let detour =
                    env::current_exe().ok().and_then(|kerf| Detour::for_wrapper(&command, &kerf));
                if self.explain {
                    console.show(Event::Note(match detour {
                        Some(_) => "the command is no SYCL compiler's driver, so kerf gains only if it calls one by name",
                        None => "running the command without kerf: it is no SYCL compiler's driver",
                    }));
                }
                let Some(detour) = detour else { return hand_over(wrapper) };
                // The wrapper may change its folder.
                let paths = [("KERF_TRACE", &self.trace), ("KERF_TEMP_DIR", &self.temp_dir)];
                let paths = paths
                    .into_iter()
                    .filter_map(|(name, path)| Some((name, path::absolute(path.as_ref()?).ok()?)));
                wrapper.envs(variables).envs(paths);
                end_like(detour.run(wrapper)?);
            }
            _ => {}
        }
        let spans = timeline.into_spans();
        if self.timings {
            output::to_stderr(&timeline::table(&spans, start.elapsed()));
        }
        let write_trace = |path: &PathBuf| {
            output::replace(path, |out| {
                out.write_all(timeline::trace(&spans).to_string().as_bytes())
            })
        };
        outcome.map_err(Failure::from).and(self.trace.as_ref().map_or(Ok(()), write_trace))
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.jobs = self.jobs;
        settings.explain = self.explain;
        settings.no_cache = self.no_cache;
        settings.check_cache = self.check_cache;
        settings.remote_read_only = self.remote_read_only;
        settings.no_subdivide = self.no_subdivide;
        settings.stock = self.stock.clone();
        settings.job_prefix = response_file::words(self.job_prefix.as_deref().unwrap_or_default());
        settings.temp_dir = self.temp_dir.clone();
        settings.prune_debug_info = self.prune_debug_info;
        settings.merge_image_scope = self.merge_image_scope;
        settings
    }
}

/// Runs a command as it would run without kerf. On Unix it takes the place of this process.
fn hand_over(mut command: Command) -> Result {
    #[cfg(unix)]
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    let error = match command.status() {
        Ok(status) => end_like(status),
        Err(error) => error,
    };
    Err(kerf_launcher::Error::File { action: "run", path: command.get_program().into(), error }
        .into())
}

/// Ends this process as another has ended.
fn end_like(status: ExitStatus) -> ! {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        kerf_launcher::process::interruption::end(signal);
    }
    process::exit(status.code().unwrap_or(1))
}
