//! `kerf run`

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use kerf_launcher::command_line::response_file;
use kerf_launcher::{Job, Outcome, Settings, Timeline};

use crate::failure::{Failure, Result};
use crate::files::{inputs, output};
use crate::report::events::Console;
use crate::report::timeline;

pub const TOOL: &str = "kerf run";

/// Run a SYCL link command sooner: its images in parallel, and unchanged ones from a cache
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kerf run icpx -fsycl a.o b.o -o app
  kerf run --explain --timings icpx -fsycl a.o b.o -o app
  cmake -B build -DCMAKE_CXX_COMPILER=icpx -DCMAKE_CXX_LINKER_LAUNCHER='kerf;run'

The cache is in KERF_CACHE_DIR, and holds at most KERF_CACHE_SIZE (5GiB).
The exit status is the one that the compiler would give.")]
pub struct Run {
    /// Run at most N jobs at once [default: all cores, or as many as a parallel make has free]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each step's time and its cache hits
    #[arg(long)]
    timings: bool,
    /// Write each step and job as a Chrome trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Say for each cache miss which kernels it holds and which file, option or variable changed
    #[arg(long, conflicts_with = "no_cache")]
    explain: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Run the tools on hits as well, and fail if a result differs
    #[arg(long, conflicts_with = "no_cache")]
    check_cache: bool,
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

impl Run {
    pub fn run(self) -> Result {
        let command = Job::from_words(self.command.clone())
            .ok_or_else(|| Failure::usage("there is no command"))?;
        if let Some(trace) = &self.trace {
            self.command.iter().for_each(|word| inputs::reserve(word.as_ref()));
            inputs::check_spared(trace)?;
        }
        let (console, timeline, start) = (Console::new(TOOL), Timeline::default(), Instant::now());
        let outcome =
            kerf_launcher::run(&command, &self.settings(), &|event| console.show(event), &timeline);
        if let Ok(Outcome::HandOver(command)) = outcome {
            return hand_over(command);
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
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    };
    Err(kerf_launcher::Error::File { action: "run", path: command.get_program().into(), error }
        .into())
}
