//! How many threads a command gets.

use std::num::NonZeroUsize;

use kerf_launcher::command_line::common::Common;
use kerf_launcher::process::threads;

use crate::failure::{Failure, Result};
use crate::process::timings;

/// The options of every command that reads a module.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Threads {
    /// Use at most N threads [default: all cores, or as many as a parallel make has free]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print the time of each phase and the peak memory
    #[arg(long)]
    pub timings: bool,
}

impl Threads {
    pub fn of(common: &Common) -> Self {
        Self { jobs: common.jobs, timings: common.timings }
    }

    /// Does a command's work on a pool of its own.
    pub fn run(self, work: impl FnOnce() -> Result + Send) -> Result {
        timings::start();
        let (outcome, count) =
            threads::install(self.jobs, || (work(), rayon::current_num_threads()))?;
        if self.timings && matches!(outcome, Ok(()) | Err(Failure::Negative)) {
            timings::report(count);
        }
        outcome
    }
}
