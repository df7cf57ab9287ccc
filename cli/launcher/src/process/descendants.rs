//! Ending all processes below kerf.
//!
//! Jobs stay in kerf's process group, so that Ctrl-Z and a build tool's kill reach them as they would
//! reach the driver's. A signal to kerf alone therefore has to find them one by one.

#[cfg(target_os = "linux")]
use linux::adopt_orphans;
#[cfg(target_os = "linux")]
pub use linux::{has_run_programs, stop};

/// While this exists, kerf is a child subreaper: a process whose parent ends stays below kerf.
/// The setting would outlast an `exec`.
pub struct Adoption(());

impl Adoption {
    pub fn begin() -> Self {
        adopt_orphans(true);
        Self(())
    }
}

impl Drop for Adoption {
    fn drop(&mut self) {
        adopt_orphans(false);
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeSet;
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use bstr::ByteSlice;
    use rustix::process::{Pid, Signal, getpid, kill_process, set_child_subreaper};

    /// How long a process has to end after each signal.
    const GRACE: Duration = Duration::from_secs(1);

    pub fn adopt_orphans(on: bool) {
        _ = set_child_subreaper(on.then(getpid));
    }

    /// Passes the signal on, and waits until no descendant can write a file. `SIGTERM` comes before
    /// `SIGKILL`, because `srun` outlives one `SIGINT`, and leaves its job on the cluster if it is killed.
    pub fn stop(signal: i32) {
        for signal in
            [Signal::from_named_raw(signal).unwrap_or(Signal::TERM), Signal::TERM, Signal::KILL]
        {
            let (start, mut told) = (Instant::now(), BTreeSet::new());
            while start.elapsed() < GRACE {
                let living = living();
                if living.is_empty() {
                    return;
                }
                let untold = living.into_iter().filter(|&id| told.insert(id));
                untold.filter_map(Pid::from_raw).for_each(|id| _ = kill_process(id, signal));
                thread::sleep(Duration::from_millis(10));
            }
        }
    }

    /// Parents come first, so that a shell does not go on to its next command.
    fn living() -> Vec<i32> {
        let ids = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = ids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let all = Vec::from_iter(ids.filter_map(|id| Some((id, Status::of(id)?))));
        let mut found = vec![getpid().as_raw_nonzero().get()];
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            let children =
                all.iter().filter(|process| process.1.parent == parent && !process.1.has_ended);
            found.extend(children.map(|process| process.0));
            next += 1;
        }
        found.split_off(1)
    }

    /// Whether a child, which has ended and is not yet reaped, waited for children of its own.
    pub fn has_run_programs(id: u32) -> bool {
        Status::of(id as i32).is_some_and(|status| status.faults_of_children > 0)
    }

    struct Status {
        has_ended: bool,
        parent: i32,
        /// `cminflt`, which is above zero only if the process has reaped a child.
        faults_of_children: u64,
    }

    impl Status {
        fn of(id: i32) -> Option<Self> {
            let text = fs::read(format!("/proc/{id}/stat")).ok()?;
            // The program's name comes first, in brackets, and may hold anything.
            let fields = Vec::from_iter(text.rsplit_once_str(") ")?.1.to_str().ok()?.split(' '));
            Some(Self {
                has_ended: matches!(*fields.first()?, "Z" | "X"),
                parent: fields.get(1)?.parse().ok()?,
                faults_of_children: fields.get(8)?.parse().ok()?,
            })
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn adopt_orphans(_: bool) {}

#[cfg(not(target_os = "linux"))]
pub fn stop(_: i32) {}

#[cfg(not(target_os = "linux"))]
pub fn has_run_programs(_: u32) -> bool {
    false
}
