//! Counting what the cache holds, and keeping it within its limit.
//!
//! Listing a large cache takes longer than a link. So each link adds a line to a ledger, and the folder
//! is listed only when the ledger's sum is over the limit, or the ledger is long or missing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::store::{Shelf, Store, write_whole};
use crate::failure::{Failure, Result};

const LONGEST_LEDGER: usize = 1000;

/// A temporary file of this age belongs to a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// One line of the ledger, or their sum.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub bytes: u64,
    pub hits: u64,
    pub misses: u64,
}

impl Tally {
    fn line(self) -> String {
        format!("{} {} {}\n", self.bytes, self.hits, self.misses)
    }
}

pub struct Entry {
    pub shelf: Shelf,
    pub len: u64,
    used: SystemTime,
    path: PathBuf,
}

impl Entry {
    pub fn is_temporary(&self) -> bool {
        self.path.extension().is_some_and(|it| it == "tmp")
    }
}

fn entries_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

impl Store {
    fn ledger(&self) -> PathBuf {
        self.root().join("ledger")
    }

    /// The sum of the ledger's lines, and their number. Lines that cannot be read count as nothing.
    pub fn tally(&self) -> (Tally, usize) {
        let text = fs::read_to_string(self.ledger()).unwrap_or_default();
        let mut sum = Tally::default();
        for line in text.lines() {
            let numbers = line.split(' ').map(|it| it.parse().unwrap_or(0));
            for (total, number) in
                [&mut sum.bytes, &mut sum.hits, &mut sum.misses].into_iter().zip(numbers)
            {
                *total = total.saturating_add(number);
            }
        }
        (sum, text.lines().count())
    }

    /// Enters a link in the ledger, and trims the cache if need be. Others may do the same at once,
    /// so a failure here is no fault.
    pub fn close(&self, hits: u64, misses: u64) {
        let line = Tally { bytes: self.bytes_added(), hits, misses }.line();
        let ledger = File::options().append(true).create(true).open(self.ledger());
        if ledger.and_then(|mut it| it.write_all(line.as_bytes())).is_ok() {
            let (sum, lines) = self.tally();
            if sum.bytes > self.limit || !(2..=LONGEST_LEDGER).contains(&lines) {
                // The room that is left saves the next links a listing.
                _ = self.trim(self.limit, self.limit - self.limit / 10);
            }
        }
    }

    pub fn entries(&self) -> Vec<Entry> {
        let on_shelf = |shelf| {
            entries_in(&self.shelf(shelf)).flat_map(|it| entries_in(&it.path())).filter_map(
                move |entry| {
                    let metadata = entry.metadata().ok().filter(|it| it.is_file())?;
                    Some(Entry {
                        shelf,
                        len: metadata.len(),
                        used: metadata.modified().ok()?,
                        path: entry.path(),
                    })
                },
            )
        };
        Shelf::ALL.into_iter().flat_map(on_shelf).collect()
    }

    /// If the cache is over `limit`, removes the least recently used entries down to `goal`.
    /// Gives the bytes that were freed.
    pub fn trim(&self, limit: u64, goal: u64) -> Result<u64> {
        let mut entries = self.entries();
        entries.sort_by_key(|it| it.used);
        let before: u64 = entries.iter().map(|it| it.len).sum();
        let mut bytes = before;
        for entry in &entries {
            let is_due = match entry.is_temporary() {
                true => entry.used.elapsed().is_ok_and(|it| it > ABANDONED_AFTER),
                false => before > limit && bytes > goal,
            };
            if is_due {
                remove(&entry.path, fs::remove_file(&entry.path))?;
                bytes -= entry.len;
            }
        }
        if self.root().exists() {
            // Two lines, to tell it from a ledger that a link has just begun.
            let lines = Tally { bytes, ..self.tally().0 }.line() + &Tally::default().line();
            write_whole(&self.ledger(), lines.as_bytes())?;
        }
        Ok(before - bytes)
    }

    /// Removes all that kerf wrote, and nothing else in the folder.
    pub fn clear(&self) -> Result {
        for folder in Shelf::ALL.map(|it| self.shelf(it)) {
            remove(&folder, fs::remove_dir_all(&folder))?;
        }
        remove(&self.ledger(), fs::remove_file(self.ledger()))
    }
}

fn remove(path: &Path, outcome: io::Result<()>) -> Result {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Failure::Remove { path: path.into(), error })
        }
        _ => Ok(()),
    }
}
