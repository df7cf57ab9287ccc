//! Cleaning up when Ctrl-C, `SIGQUIT`, `SIGTERM` or `SIGHUP` ends the process, since no destructor runs then.
//!
//! Whatever must not outlive kerf (a file, a folder, a child process) is made within [`with_signals_deferred`]
//! and gets a [`Cleanup`] there. A command that registers none pays nothing.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError, RwLock};

/// It gets the number of the signal, to pass on to a child.
type Action = Box<dyn FnOnce(c_int) + Send>;

/// By the order of their registration.
static ACTIONS: Mutex<BTreeMap<u64, Action>> = Mutex::new(BTreeMap::new());

/// Shared by the steps that must not be cut short. A signal takes it for good.
static RUNNING: RwLock<()> = RwLock::new(());

fn actions() -> MutexGuard<'static, BTreeMap<u64, Action>> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The clean-up after a signal waits for `step`, and no step starts once that has begun.
/// A step must not wait for long, nor call this again.
pub fn with_signals_deferred<T>(step: impl FnOnce(&Registry) -> T) -> T {
    static WATCHER: Once = Once::new();
    WATCHER.call_once(|| {
        // Without a watcher the signals still end kerf, so the work can go on.
        #[cfg(unix)]
        let _ = signals::watch();
    });
    let _running = RUNNING.read().unwrap_or_else(PoisonError::into_inner);
    step(&Registry(()))
}

/// Exists only while signals are deferred, so none falls between making a thing and registering it.
pub struct Registry(());

impl Registry {
    /// Actions run newest first, so children stop before their folder goes.
    pub fn on_signal(&self, action: impl FnOnce(c_int) + Send + 'static) -> Cleanup {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let key = NEXT.fetch_add(1, Ordering::Relaxed);
        actions().insert(key, Box::new(action));
        Cleanup(key)
    }
}

/// A registered action. Dropping this withdraws it.
#[must_use]
pub struct Cleanup(u64);

impl Drop for Cleanup {
    fn drop(&mut self) {
        actions().remove(&self.0);
    }
}

#[cfg(unix)]
pub use signals::end;

#[cfg(unix)]
mod signals {
    use std::ffi::c_int;
    use std::{fs, io, mem, process, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    pub fn watch() -> io::Result<()> {
        let mut signals = Signals::new([0; 0])?;
        let handle = signals.handle();
        // The thread comes first: a signal that is caught with nobody to act on it would be lost.
        thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                end(signal)
            }
        })?;
        let ignored = ignored_signals();
        [SIGINT, SIGQUIT, SIGTERM, SIGHUP]
            .into_iter()
            .filter(|signal| ignored >> (signal - 1) & 1 == 0)
            .try_for_each(|signal| handle.add_signal(signal))
    }

    /// A bit for each signal that has to stay ignored, as under `nohup`. Only Linux tells them.
    fn ignored_signals() -> u128 {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        mask.and_then(|digits| u128::from_str_radix(digits.trim(), 16).ok())
            .unwrap_or(1 << (SIGHUP - 1))
    }

    /// Cleans up, and lets the signal end the process.
    pub fn end(signal: c_int) -> ! {
        let _stopped = super::RUNNING.write();
        let actions = mem::take(&mut *super::actions());
        actions.into_values().rev().for_each(|action| action(signal));
        // A shell or make stops only if it sees that the signal ended its child.
        _ = emulate_default_handler(signal);
        process::exit(128 + signal);
    }
}
