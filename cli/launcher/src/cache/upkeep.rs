//! Counting what the cache holds, and keeping it within its limit.
//!
//! Listing a large cache takes longer than a link. So each link adds a line to a ledger, and the folder
//! is listed only when the ledger's sum is over the limit, or the ledger is long or does not
//! start with the result of a listing.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::counts::Tally;
use super::entry::MAGIC;
use super::store::{Shelf, Store, TEMPORARY_NAME, disk_space, is_real_folder};
use crate::error::{Error, Result};

const LONGEST_LEDGER: usize = 1000;

/// The first line of a ledger whose sum starts from a listing.
const LISTED: &str = "listed\n";

/// A temporary file of this age belongs to a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A file that has the name and the place of an entry, or of an unfinished one.
pub struct Entry {
    pub shelf: Shelf,
    space: u64,
    used: SystemTime,
    path: PathBuf,
}

impl Entry {
    pub fn is_temporary(&self) -> bool {
        self.path.extension().is_some()
    }

    /// Whether it starts with [`MAGIC`], or is a truncated part of that. Others name files by digests too.
    fn is_kerfs(&self) -> bool {
        let mut start = Vec::new();
        let read = File::open(&self.path)
            .and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start));
        read.is_ok() && MAGIC.starts_with(&start)
    }
}

/// What the cache holds.
#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// The disk space of each folder of entries.
    folders: HashMap<PathBuf, u64>,
}

impl Listing {
    pub fn space(&self) -> u64 {
        self.entries.iter().map(|entry| entry.space).chain(self.folders.values().copied()).sum()
    }
}

/// The entries of a folder with their names and their own metadata, which is not that of a link's target.
fn entries_in(folder: &Path) -> impl Iterator<Item = (String, PathBuf, fs::Metadata)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        Some((entry.file_name().into_string().ok()?, entry.path(), entry.metadata().ok()?))
    })
}

fn is_hex(name: &str, digits: usize) -> bool {
    name.len() == digits && name.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

impl Store {
    fn ledger(&self) -> PathBuf {
        self.root().join("ledger")
    }

    /// The text of the ledger, which is empty if there is none. `None` if something else is in its place.
    fn read_ledger(&self) -> Option<String> {
        let Ok(metadata) = self.ledger().symlink_metadata() else {
            return is_real_folder(&self.root()).then(String::new);
        };
        let text = (metadata.is_file() && is_real_folder(&self.root()))
            .then(|| fs::read_to_string(self.ledger()))?
            .ok()?;
        // The ledger of the first release has no heading. A crash can leave zero bytes at the end of a file.
        let has_only_numbers =
            text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'\n' | 0));
        (text.starts_with(LISTED) || has_only_numbers).then_some(text)
    }

    /// The sum of the ledger's lines.
    pub fn tally(&self) -> Tally {
        let mut sum = Tally::default();
        self.read_ledger().unwrap_or_default().lines().for_each(|line| sum.add_line(line));
        sum
    }

    /// Enters a link in the ledger, and trims the cache if need be. Others may do the same at once,
    /// so a failure here is no fault.
    pub fn close(&self, link: Tally) {
        let earlier = self.read_ledger();
        if earlier.is_some() {
            let line = Tally { bytes: self.bytes_added(), ..link }.line();
            let ledger = File::options().append(true).create(true).open(self.ledger());
            if ledger.and_then(|mut file| file.write_all(line.as_bytes())).is_err() {
                return;
            }
        }
        let is_sound =
            |text: String| text.starts_with(LISTED) && text.lines().count() < LONGEST_LEDGER;
        if !earlier.is_some_and(is_sound) || self.tally().bytes > self.limit {
            // The room that is left saves the next links a listing.
            _ = self.trim(self.limit, self.limit - self.limit / 10);
        }
    }

    pub fn list(&self) -> Listing {
        let mut listing = Listing::default();
        let is_real =
            |&shelf: &Shelf| is_real_folder(&self.root()) && is_real_folder(&self.shelf(shelf));
        for shelf in Shelf::ALL.into_iter().filter(is_real) {
            let folders = entries_in(&self.shelf(shelf))
                .filter(|entry| is_hex(&entry.0, 2) && entry.2.is_dir());
            for (_, folder, metadata) in folders {
                for (name, path, metadata) in entries_in(&folder).filter(|entry| entry.2.is_file())
                {
                    let is_temporary =
                        name.starts_with(TEMPORARY_NAME[0]) && name.ends_with(TEMPORARY_NAME[1]);
                    if let Ok(used) = metadata.modified()
                        && (is_temporary || is_hex(&name, 2 * blake3::OUT_LEN - 2))
                    {
                        listing.entries.push(Entry {
                            shelf,
                            space: disk_space(&metadata),
                            used,
                            path,
                        });
                    }
                }
                listing.folders.insert(folder, disk_space(&metadata));
            }
        }
        listing
    }

    /// If the cache is over `limit`, removes the least recently used entries down to `goal`.
    /// Gives the disk space that was freed.
    pub fn trim(&self, limit: u64, goal: u64) -> Result<u64> {
        let (before, after) = self.remove_entries(limit, goal)?;
        self.restart_ledger(Tally { bytes: after, ..self.tally() })?;
        Ok(before - after)
    }

    /// Removes all entries and the counts, and nothing else in the folder.
    pub fn clear(&self) -> Result {
        let (_, after) = self.remove_entries(0, 0)?;
        self.restart_ledger(Tally { bytes: after, ..Tally::default() })
    }

    /// Gives the disk space before and after.
    fn remove_entries(&self, limit: u64, goal: u64) -> Result<(u64, u64)> {
        let mut listing = self.list();
        listing.entries.sort_by_key(|entry| entry.used);
        let mut before = listing.space();
        let mut space = before;
        for entry in &listing.entries {
            let is_due = match entry.is_temporary() {
                true => entry.used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER),
                false => before > limit && space > goal,
            };
            if !is_due {
                continue;
            }
            space -= entry.space;
            if entry.is_kerfs() {
                remove(&entry.path)?;
                // This fails unless the entry was its last.
                let emptied = entry.path.parent().filter(|folder| fs::remove_dir(folder).is_ok());
                space -= emptied.and_then(|folder| listing.folders.remove(folder)).unwrap_or(0);
            } else {
                before -= entry.space;
            }
        }
        Ok((before, space))
    }

    fn restart_ledger(&self, tally: Tally) -> Result {
        if self.read_ledger().is_none() {
            return Ok(());
        }
        let written =
            self.write_whole(&self.ledger(), format!("{LISTED}{}", tally.line()).as_bytes());
        written.map(drop).map_err(Error::file("write", self.ledger()))
    }
}

fn remove(path: &Path) -> Result {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::file("remove", path)(error))
        }
        _ => Ok(()),
    }
}
