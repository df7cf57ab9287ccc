//! Values under keys. It knows nothing of the jobs that make them.

mod history;
mod key;
mod store;
mod upkeep;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use etcetera::BaseStrategy;

pub(crate) use self::history::VariableList;
pub(crate) use self::key::{Digest, Key, digest};
use self::store::{Shelf, Store};
use self::upkeep::Tally;
use crate::error::{Error, Result};
use crate::jobs::Printed;

const FOLDER_VARIABLE: &str = "KERF_CACHE_DIR";
const SIZE_VARIABLE: &str = "KERF_CACHE_SIZE";
const DEFAULT_SIZE: u64 = 5 << 30;

/// The results of per-image jobs.
pub struct Cache {
    store: Store,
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

/// What a cache holds, and how it has served since it was last cleared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// How many results it holds.
    pub results: usize,
    /// The bytes of disk that it takes.
    pub size: u64,
    /// The most that it may take.
    pub limit: u64,
    /// How many jobs it spared.
    pub hits: u64,
    /// How many jobs had to run.
    pub misses: u64,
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
        Ok(Self { store: Store::new(folder, limit), tally: Mutex::default() })
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// Lists the folder, and sums up the links that have used it.
    pub fn statistics(&self) -> Statistics {
        let (listing, Tally { hits, misses, .. }) = (self.store.list(), self.store.tally());
        let results = listing
            .entries
            .iter()
            .filter(|entry| entry.shelf == Shelf::Results && !entry.is_temporary());
        Statistics {
            results: results.count(),
            size: listing.space(),
            limit: self.store.limit,
            hits,
            misses,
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

    pub(crate) fn get(&self, key: Key) -> Option<Value> {
        let [output, stdout, stderr, duration] = self.store.get(Shelf::Results, key.digest())?;
        let duration = Duration::from_millis(u64::from_le_bytes(duration.try_into().ok()?));
        self.tally().hits += 1;
        Some(Value { output, printed: Printed { stdout, stderr }, duration })
    }

    pub(crate) fn put(&self, key: Key, Value { output, printed, duration }: &Value) {
        let duration = (duration.as_millis() as u64).to_le_bytes();
        self.store.put(
            Shelf::Results,
            key.digest(),
            [output, &printed.stdout, &printed.stderr, &duration],
        );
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
        self.tally().misses += 1;
        history::explain_and_record(&self.store, tool, kernels, key, variables)
    }

    /// A fact about a tool that was costly to find.
    pub(crate) fn recall<const N: usize>(&self, key: Digest) -> Option<[Vec<u8>; N]> {
        self.store.get(Shelf::Tools, key)
    }

    pub(crate) fn remember<const N: usize>(&self, key: Digest, fact: [&[u8]; N]) {
        self.store.put(Shelf::Tools, key, fact);
    }

    /// Ends a link's use of the cache, and gives the warnings for the user.
    pub(crate) fn close(&self) -> Vec<String> {
        let tally = std::mem::take(&mut *self.tally());
        self.store.close(tally);
        let fault = self.store.fault().filter(|_| tally.misses > 0);
        Vec::from_iter(fault.map(|fault| format!("the cache cannot be written: {fault}")))
    }
}
