//! `kerf run`

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::files::response_file;
use crate::launcher::{self, Job, Settings};
use crate::process::threads::Threads;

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
        let own = [
            ("-prune-debug-info", self.prune_debug_info),
            ("-merge-image-scope", self.merge_image_scope),
        ];
        let settings = Settings {
            threads: Threads { jobs: self.jobs, timings: false },
            timings: self.timings,
            trace: self.trace,
            explain: self.explain,
            use_cache: !self.no_cache,
            check_cache: self.check_cache,
            job_prefix: response_file::words(&self.job_prefix.unwrap_or_default()),
            temp_dir: self.temp_dir,
            post_link_options: own.into_iter().filter(|it| it.1).map(|it| it.0.into()).collect(),
        };
        let command =
            Job::from_words(self.command).ok_or_else(|| Failure::usage("there is no command"))?;
        launcher::run(&command, &settings)
    }
}
