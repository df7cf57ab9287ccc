//! Running jobs in parallel, each in a slot of its own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::process::slots::Slot;

/// How often a worker without a slot asks for one, and how often `tick` is called.
const PATIENCE: Duration = Duration::from_millis(25);

/// Calls `work` with each item and the number of its worker, starting them in order.
///
/// Worker 0 has the slot in which kerf was started, so there is always progress. The others take a
/// slot for each item and give it back, which lets the rest of a build in between.
pub fn for_each<T: Sync, R: Send>(
    items: &[T],
    most_workers: usize,
    work: impl Fn(&T, usize) -> R + Sync,
    tick: impl Fn(),
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let waiting = Mutex::new(());
    // Only one worker at a time keeps asking.
    let await_slot = || {
        let _waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        while next.load(Ordering::Relaxed) < items.len() {
            match Slot::try_take().ok()? {
                Some(slot) => return Some(slot),
                None => thread::sleep(PATIENCE),
            }
        }
        None
    };
    let serve = |worker: usize, sender: mpsc::Sender<(usize, R)>| {
        while let Some(_slot) = if worker == 0 { Some(Slot::Unshared) } else { await_slot() } {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return };
            _ = sender.send((index, work(item, worker)));
        }
    };
    let mut results = Vec::new();
    thread::scope(|scope| {
        let start = |worker| {
            let (serve, sender) = (&serve, sender.clone());
            scope.spawn(move || serve(worker, sender))
        };
        let threads = Vec::from_iter((0..most_workers.min(items.len())).map(start));
        drop(sender);
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(result) => results.push(result),
                Err(RecvTimeoutError::Timeout) => tick(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        // The scope would replace the message of a worker's panic with its own.
        if let Some(panic) = threads.into_iter().find_map(|thread| thread.join().err()) {
            std::panic::resume_unwind(panic);
        }
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
