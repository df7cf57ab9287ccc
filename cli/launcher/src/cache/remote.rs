//! A team's store, which a link waits for only as long as that pays.
//!
//! Requests run on threads of their own, so the link can stop waiting at any moment. It starts with
//! [`PATIENCE`], and each hit adds half of the time that it saves:
//!
//! ```text
//! 3 s ─ waits 0.4 s ─▶ 2.6 s ─ a hit that saves 10 s on 2 cores ─▶ 5.1 s ─ the server hangs ─▶ gives up
//! ```

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::key::Digest;
use super::server::{CONNECTIONS, Direction, Server};

const PATIENCE: Duration = Duration::from_secs(3);
/// A request that takes longer is slow, and a longer wait for nothing earns the server a pause.
const PROMPT: Duration = Duration::from_secs(1);
const UPLOADERS: usize = 8;
const TOO_SLOW: &str = "it is too slow";

pub(super) struct Remote {
    shared: Arc<Shared>,
    is_read_only: bool,
    lookups: Mutex<Lookups>,
    uploads: Mutex<Option<Uploads>>,
}

/// What the threads of the requests need.
struct Shared {
    server: Server,
    was_prompt: AtomicBool,
    /// Why look-ups have stopped.
    read_fault: OnceLock<String>,
    /// Why uploads have stopped.
    write_fault: OnceLock<String>,
}

#[derive(Clone, Copy, Default)]
struct Lookups {
    waited: Duration,
    /// What the hits have added to [`PATIENCE`].
    earned: Duration,
}

struct Uploads {
    queue: Sender<(Digest, Vec<u8>)>,
    /// Nothing is ever sent. It disconnects when the last uploader ends.
    ended: Receiver<()>,
    /// How long the end of the link may wait for them.
    patience: Duration,
}

/// How the server has served a link.
pub(super) struct Verdict {
    pub warning: Option<String>,
    /// The keys of the directions in which it made the link wait in vain.
    pub pauses: Vec<Digest>,
}

impl Shared {
    fn timed<T>(&self, request: impl FnOnce(&Server) -> Result<T, String>) -> Result<T, String> {
        let start = Instant::now();
        let answer = request(&self.server)?;
        self.was_prompt.fetch_or(start.elapsed() < PROMPT, Ordering::Relaxed);
        Ok(answer)
    }

    fn is_unusable(&self) -> bool {
        self.read_fault.get().is_some() && !self.was_prompt.load(Ordering::Relaxed)
    }
}

impl Remote {
    pub fn new(server: Server, is_read_only: bool) -> Self {
        let (was_prompt, read_fault, write_fault) = Default::default();
        Self {
            shared: Arc::new(Shared { server, was_prompt, read_fault, write_fault }),
            is_read_only,
            lookups: Mutex::default(),
            uploads: Mutex::default(),
        }
    }

    /// Calls `take` with the position and the bytes of each entry that comes in time. `take` gives the
    /// time that the entry saves.
    pub fn fetch(&self, keys: Vec<Digest>, mut take: impl FnMut(usize, Vec<u8>) -> Duration) {
        let (sender, answers) = mpsc::channel();
        let work = Arc::new((AtomicUsize::new(0), keys));
        for _ in 0..CONNECTIONS.min(work.1.len()) {
            let (shared, work, sender) = (self.shared.clone(), work.clone(), sender.clone());
            _ = thread::Builder::new().spawn(move || {
                while shared.read_fault.get().is_none() {
                    let position = work.0.fetch_add(1, Ordering::Relaxed);
                    let Some(&key) = work.1.get(position) else { return };
                    match shared
                        .timed(|server| server.get(key, &|| shared.read_fault.get().is_none()))
                    {
                        Ok(Some(entry)) => _ = sender.send((position, entry)),
                        Ok(None) => {}
                        Err(fault) => _ = shared.read_fault.set(fault),
                    }
                }
            });
        }
        drop(sender);
        let mut lookups = self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let start = Instant::now();
            let answer =
                answers.recv_timeout((PATIENCE + lookups.earned).saturating_sub(lookups.waited));
            lookups.waited += start.elapsed();
            match answer {
                Ok((position, entry)) => lookups.earned += take(position, entry) / 2,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        _ = self.shared.read_fault.set(TOO_SLOW.into());
    }

    /// Sends an entry while the link goes on. `worth` is the time that it took to make.
    pub fn upload(&self, key: Digest, entry: Vec<u8>, worth: Duration) {
        if self.is_read_only || self.shared.is_unusable() {
            return;
        }
        let mut uploads = self.uploads.lock().unwrap_or_else(PoisonError::into_inner);
        let uploads = uploads.get_or_insert_with(|| self.start_uploaders());
        uploads.patience += worth / 10;
        _ = uploads.queue.send((key, entry));
    }

    fn start_uploaders(&self) -> Uploads {
        let (queue, entries) = mpsc::channel::<(Digest, Vec<u8>)>();
        let (entries, (alive, ended)) = (Arc::new(Mutex::new(entries)), mpsc::channel());
        for _ in 0..UPLOADERS {
            let (shared, entries, alive) = (self.shared.clone(), entries.clone(), alive.clone());
            _ = thread::Builder::new().spawn(move || {
                let _alive = alive;
                let next = || entries.lock().ok()?.recv().ok();
                while let Some((key, entry)) = next().filter(|_| shared.write_fault.get().is_none())
                {
                    if let Err(fault) = shared.timed(|server| server.put(key, &entry)) {
                        _ = shared.write_fault.set(fault);
                    }
                }
            });
        }
        Uploads { queue, ended, patience: PATIENCE }
    }

    /// Waits a while for the uploads.
    pub fn close(&self) -> Verdict {
        let uploads = self.uploads.lock().unwrap_or_else(PoisonError::into_inner).take();
        let start = Instant::now();
        if let Some(Uploads { queue, ended, patience }) = uploads {
            drop(queue);
            if ended.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                _ = self.shared.write_fault.set(TOO_SLOW.into());
            }
        }
        let Shared { server, read_fault, write_fault, was_prompt } = &*self.shared;
        let Lookups { waited, earned } =
            *self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let (read_fault, write_fault) = (read_fault.get(), write_fault.get());
        let is_poor_to_read = read_fault.is_some() || !was_prompt.load(Ordering::Relaxed);
        let pauses = [
            (is_poor_to_read && waited > PROMPT + earned).then_some(Direction::Read),
            (write_fault.is_some() && start.elapsed() > PROMPT).then_some(Direction::Write),
        ];
        let fault = read_fault
            .map(|fault| (Direction::Read, fault))
            .or(write_fault.map(|fault| (Direction::Write, fault)));
        Verdict {
            warning: fault.map(|(direction, fault)| warning(direction, fault)),
            pauses: pauses
                .into_iter()
                .flatten()
                .map(|direction| server.pause_key(direction))
                .collect(),
        }
    }
}

pub(super) fn warning(direction: Direction, fault: &str) -> String {
    format!("the remote cache cannot be {}: {fault}", direction.participle())
}
