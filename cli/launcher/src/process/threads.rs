//! How many threads a piece of work gets.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::{iter, thread};

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use super::heap;
use super::slots::Slot;

/// Room for input that is nested as deeply as the reader allows. Only what is used costs memory.
const STACK_SIZE: usize = 64 << 20;

/// The limit on a machine with fewer cores. Work stealing slows down with too many threads.
const MOST_THREADS: usize = 32;

pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Does some work on a pool of at most `limit` threads, and then gives their slots back.
pub fn install<T: Send>(
    limit: Option<NonZeroUsize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, ThreadPoolBuildError> {
    let cores = cores();
    let wanted = limit.map_or(cores, |limit| limit.get().min(cores.max(MOST_THREADS)));
    // The first thread has the slot in which kerf was started. Waiting for more would only hold up the build.
    let slots = Vec::from_iter(iter::from_fn(|| Slot::try_take().ok()?).take(wanted - 1));
    let pool = ThreadPoolBuilder::new().num_threads(1 + slots.len()).stack_size(STACK_SIZE);
    Ok(pool.start_handler(|_| heap::prepare()).build()?.install(work))
}

/// Frees a large value on another thread. The tools that follow need the memory, but need not wait for it.
pub(crate) fn drop_later(value: impl Send + 'static) {
    _ = thread::Builder::new().spawn(|| drop(value));
}
