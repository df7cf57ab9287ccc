//! How many threads a command gets.

use std::num::NonZeroUsize;
use std::{iter, thread};

use crate::failure::{Failure, Result};
use crate::process::tokens::jobserver;
use crate::process::{heap, timings};

/// Room for input that is nested as deeply as the reader allows. Only what is used costs memory.
const STACK_SIZE: usize = 64 << 20;

/// Idle threads look for work in all the others, so thousands would never finish.
const MAX_THREADS_BEYOND_CORES: usize = 32;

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

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

impl Threads {
    /// Does a command's work on a pool of its own.
    pub fn run(self, work: impl FnOnce() -> Result + Send) -> Result {
        timings::start();
        let (outcome, count) = self.install(|| (work(), rayon::current_num_threads()))?;
        if self.timings && matches!(outcome, Ok(()) | Err(Failure::Negative)) {
            timings::report(count);
        }
        outcome
    }

    /// Does some work on a pool of its own, and then gives the jobserver's tokens back.
    pub fn install<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let cores = cores();
        let wanted =
            self.jobs.map_or(cores, |it| it.get().min(cores.max(MAX_THREADS_BEYOND_CORES)));
        // The first thread runs on the slot in which kerf was started. Waiting for more would only
        // hold up the build.
        let tokens = jobserver().map(|server| {
            Vec::from_iter(iter::from_fn(|| server.try_token().ok()?).take(wanted - 1))
        });
        let count = tokens.as_ref().map_or(wanted, |it| 1 + it.len());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE);
        Ok(pool.start_handler(|_| heap::prepare()).build()?.install(work))
    }
}
