//! Values under keys. It knows nothing of the jobs that make them.

mod counts;
mod entry;
mod history;
mod key;
mod remote;
mod server;
mod store;
mod upkeep;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;

use self::counts::Tally;
pub use self::counts::{MissReason, Statistics};
pub(crate) use self::history::VariableList;
pub(crate) use self::key::{Digest, Key, digest};
use self::remote::Remote;
pub(crate) use self::server::SECRET_VARIABLES;
use self::server::{Direction, Server};
use self::store::{Shelf, Store};
use crate::error::{Error, Result};
use crate::jobs::Printed;
use crate::process::threads;

const FOLDER_VARIABLE: &str = "KERF_CACHE_DIR";
const SIZE_VARIABLE: &str = "KERF_CACHE_SIZE";
const DEFAULT_SIZE: u64 = 5 << 30;
/// How long a server that made a link wait in vain is left alone.
const PAUSE: Duration = Duration::from_secs(60);

/// The results of per-image jobs.
pub struct Cache {
    store: Store,
    remote: Option<Remote>,
    /// What this process has to add to the ledger.
    tally: Mutex<Tally>,
}

/// What a job gave.
pub(crate) struct Value {
    pub output: Vec<u8>,
    pub printed: Printed,
    /// How long the job took.
    pub duration: Duration,
}

impl Value {
    fn to_entry(&self, key: Digest) -> Vec<u8> {
        let duration = (self.duration.as_millis() as u64).to_le_bytes();
        entry::encode(key, [&self.output, &self.printed.stdout, &self.printed.stderr, &duration])
    }

    fn from_fields([output, stdout, stderr, duration]: [Vec<u8>; 4]) -> Option<Self> {
        let duration = Duration::from_millis(u64::from_le_bytes(duration.try_into().ok()?));
        Some(Self { output, printed: Printed { stdout, stderr }, duration })
    }
}

fn seconds_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Cache {
    /// The cache in `KERF_CACHE_DIR`, or else in the platform's cache folder. It takes at most
    /// `KERF_CACHE_SIZE`, or else 5 GiB.
    pub fn open() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("kerf"));
        let folder = variable(FOLDER_VARIABLE).map(PathBuf::from).or_else(usual);
        let folder = folder.ok_or_else(|| {
            Error::Setting(format!("there is no home folder; set {FOLDER_VARIABLE}"))
        })?;
        let limit = variable(SIZE_VARIABLE)
            .map_or(Ok(DEFAULT_SIZE), |size| parse_size::parse_size(size.as_encoded_bytes()));
        let limit = limit.map_err(|_| {
            Error::Setting(format!("{SIZE_VARIABLE} is not a size such as 500MB or 5GiB"))
        })?;
        Ok(Self { store: Store::new(folder, limit), remote: None, tally: Mutex::default() })
    }

    /// Adds the server in `KERF_REMOTE_CACHE`, if that is set. The error is a warning that it is not fully used.
    pub(crate) fn connect(&mut self, is_read_only: bool) -> Result<(), String> {
        let server = Server::from_environment()
            .map_err(|fault| format!("the remote cache is not used: {fault}"))?;
        let Some(server) = server else { return Ok(()) };
        let check = |direction| {
            if self.is_paused(server.pause_key(direction)) {
                return Err(remote::warning(direction, "it was too slow less than a minute ago"));
            }
            Ok(())
        };
        check(Direction::Read)?;
        let writing = if is_read_only { Ok(()) } else { check(Direction::Write) };
        self.remote = Some(Remote::new(server, is_read_only || writing.is_err()));
        writing
    }

    fn is_paused(&self, pause_key: Digest) -> bool {
        let since = self.recall(pause_key).and_then(|[time]| time.try_into().ok());
        since.is_some_and(|time| seconds_now().abs_diff(u64::from_le_bytes(time)) < PAUSE.as_secs())
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// Lists the folder, and sums up the links that have used it.
    pub fn statistics(&self) -> Statistics {
        let (listing, tally) = (self.store.list(), self.store.tally());
        let results = listing
            .entries
            .iter()
            .filter(|entry| entry.shelf == Shelf::Results && !entry.is_temporary());
        Statistics {
            results: results.count(),
            size: listing.space(),
            limit: self.store.limit,
            hits: tally.hits,
            remote_hits: tally.remote_hits,
            saved: Duration::from_millis(tally.saved_milliseconds),
            misses: tally.misses,
            reasons: MissReason::ALL.iter().copied().zip(tally.reasons).collect(),
            uncached: tally.uncached,
        }
    }

    /// Removes the least recently used entries down to the limit, and gives the bytes that this freed.
    pub fn trim(&self) -> Result<u64> {
        self.store.trim(self.store.limit, self.store.limit)
    }

    /// Removes all entries and the counts, and nothing else in the folder.
    pub fn clear(&self) -> Result {
        self.store.clear()
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks only in the folder.
    pub(crate) fn get(&self, key: Key) -> Option<Value> {
        let value = Value::from_fields(self.store.get(Shelf::Results, key.digest())?)?;
        self.tally().add_hit(value.duration);
        Some(value)
    }

    /// Asks the server for many values at once, and keeps those that it has in the folder.
    pub(crate) fn fetch(&self, keys: &[Key]) -> Vec<Option<Value>> {
        let mut values = Vec::from_iter(keys.iter().map(|_| None));
        let Some(remote) = &self.remote else { return values };
        let (keys, cores) =
            (Vec::from_iter(keys.iter().map(|key| key.digest())), threads::cores() as u32);
        remote.fetch(keys.clone(), |position, entry| {
            let Some(value) = entry::decode(keys[position], &entry).and_then(Value::from_fields)
            else {
                return Duration::ZERO;
            };
            self.store.put_entry(Shelf::Results, keys[position], &entry);
            let mut tally = self.tally();
            tally.add_hit(value.duration);
            tally.remote_hits += 1;
            values[position].insert(value).duration / cores
        });
        values
    }

    pub(crate) fn put(&self, key: Key, value: &Value) {
        let entry = value.to_entry(key.digest());
        self.store.put_entry(Shelf::Results, key.digest(), &entry);
        if let Some(remote) = &self.remote {
            remote.upload(key.digest(), entry, value.duration);
        }
    }

    pub(crate) fn remove(&self, key: Key) {
        self.store.remove(Shelf::Results, key.digest());
    }

    /// Counts a miss of a tool for these kernels, and says which part of the key has changed.
    pub(crate) fn record_miss(
        &self,
        tool: &str,
        kernels: &[u8],
        key: Key,
        variables: &VariableList,
    ) -> String {
        let (reason, explanation) =
            history::explain_and_record(&self.store, tool, kernels, key, variables);
        let mut tally = self.tally();
        tally.misses += 1;
        tally.reasons[reason as usize] += 1;
        explanation
    }

    pub(crate) fn record_uncached(&self, jobs: usize) {
        self.tally().uncached += jobs as u64;
    }

    /// A fact about a tool that was costly to find.
    pub(crate) fn recall<const N: usize>(&self, key: Digest) -> Option<[Vec<u8>; N]> {
        self.store.get(Shelf::Tools, key)
    }

    pub(crate) fn remember<const N: usize>(&self, key: Digest, fact: [&[u8]; N]) {
        self.store.put(Shelf::Tools, key, fact);
    }

    /// A fact that another machine has [shared](Self::share).
    pub(crate) fn recall_shared(&self, key: Digest) -> Option<Vec<u8>> {
        let mut fact = None;
        self.remote.as_ref()?.fetch(vec![key], |_, entry| {
            fact = entry::decode(key, &entry);
            Duration::ZERO
        });
        fact.map(|[fact]| fact)
    }

    pub(crate) fn share(&self, key: Digest, fact: &[u8]) {
        if let Some(remote) = &self.remote {
            remote.upload(key, entry::encode(key, [fact]), Duration::ZERO);
        }
    }

    /// Ends a link's use of the cache, and gives the warnings for the user.
    pub(crate) fn close(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(remote) = &self.remote {
            let verdict = remote.close();
            warnings.extend(verdict.warning);
            for key in verdict.pauses {
                self.remember(key, [&seconds_now().to_le_bytes()]);
            }
        }
        let tally = std::mem::take(&mut *self.tally());
        self.store.close(tally);
        let fault = self.store.fault().filter(|_| tally.misses > 0);
        warnings.extend(fault.map(|fault| format!("the cache cannot be written: {fault}")));
        warnings
    }
}
