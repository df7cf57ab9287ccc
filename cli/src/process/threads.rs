//! How many threads a command gets.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::{hint, iter, thread};

use jobserver::Client;

use crate::failure::{Failure, Result};
use crate::process::timings;

/// Room for input that is nested as deeply as the reader allows. Only what is used costs memory.
const STACK_SIZE: usize = 64 << 20;

/// Idle threads look for work in all the others, so thousands would never finish.
const MAX_THREADS_BEYOND_CORES: usize = 32;

/// The jobserver of the make, ninja or cargo that started kerf, if it passed one on.
#[expect(unsafe_code, reason = "the only way to inherit a jobserver")]
static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| {
    // SAFETY: this takes over the descriptors that `MAKEFLAGS` names, so no file of ours may have
    // their numbers. It runs once, before the command's work, and no file is open then.
    unsafe { Client::from_env_ext(true) }.client.ok()
});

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
    /// Does a command's work on a pool of its own.
    pub fn run(self, work: impl FnOnce() -> Result + Send) -> Result {
        timings::start();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let wanted =
            self.jobs.map_or(cores, |it| it.get().min(cores.max(MAX_THREADS_BEYOND_CORES)));
        // The first thread runs on the slot in which kerf was started. Waiting for more would only
        // hold up the build.
        let tokens = JOBSERVER.as_ref().map(|server| {
            Vec::from_iter(iter::from_fn(|| server.try_acquire().ok()?).take(wanted - 1))
        });
        let count = tokens.as_ref().map_or(wanted, |it| 1 + it.len());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE);
        let outcome = pool.start_handler(|_| widen_heap()).build()?.install(work);
        if self.timings && matches!(outcome, Ok(()) | Err(Failure::Negative)) {
            timings::report(count);
        }
        outcome
    }
}

/// glibc grows a thread's heap by one system call for each page, unless it was larger before. The first
/// block raises its limit for blocks in the heap, and the second is put there. Neither is touched.
fn widen_heap() {
    for mebibytes in [24, 23] {
        hint::black_box(Vec::<u8>::with_capacity(mebibytes << 20));
    }
}
