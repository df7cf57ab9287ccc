//! The cache folder.
//!
//! ```text
//! v1/results/3f/9a01…    what a job gave: its output and its two streams
//! v1/history/…           the keys of earlier jobs for the same kernels, for --explain
//! v1/tools/…             the digests of tools' files
//! v1/ledger              a line for each link: bytes added, hits, misses
//! ```
//!
//! An entry is [`MAGIC`], a checksum, and its fields, each after its length as 64 bits, low byte first.
//! The checksum covers the key too. An entry appears by rename, so any number of processes and machines
//! can share the folder without a lock. Its modification time is that of its last use.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use super::key::{Digest, digest};
use crate::failure::Failure;
use crate::files::output;

const MAGIC: &[u8] = b"kerf cache 1\n";
const VERSION_FOLDER: &str = "v1";

#[derive(Clone, Copy, PartialEq)]
pub enum Shelf {
    Results,
    History,
    Tools,
}

impl Shelf {
    pub const ALL: [Self; 3] = [Self::Results, Self::History, Self::Tools];

    fn name(self) -> &'static str {
        match self {
            Self::Results => "results",
            Self::History => "history",
            Self::Tools => "tools",
        }
    }
}

pub struct Store {
    pub folder: PathBuf,
    /// The most bytes that it keeps.
    pub limit: u64,
    added: AtomicU64,
    /// Why the first write failed. There are no more attempts after it.
    fault: OnceLock<String>,
}

impl Store {
    pub fn new(folder: PathBuf, limit: u64) -> Self {
        Self { folder, limit, added: AtomicU64::new(0), fault: OnceLock::new() }
    }

    /// All that kerf writes lies in here.
    pub fn root(&self) -> PathBuf {
        self.folder.join(VERSION_FOLDER)
    }

    pub fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.root().join(shelf.name())
    }

    fn path(&self, shelf: Shelf, key: Digest) -> PathBuf {
        let name = blake3::Hash::from(key).to_hex();
        self.shelf(shelf).join(&name[..2]).join(&name[2..])
    }

    /// The fields of an entry. One that is damaged is as good as none.
    pub fn get<const N: usize>(&self, shelf: Shelf, key: Digest) -> Option<[Vec<u8>; N]> {
        let (mut file, mut bytes) = (File::open(self.path(shelf, key)).ok()?, Vec::new());
        let len = file.metadata().ok()?.len();
        (&mut file).take(len).read_to_end(&mut bytes).ok()?;
        let (stated, mut rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let mut fields = Vec::new();
        while let Some((len, after)) = rest.split_first_chunk() {
            let (field, after) =
                after.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
            fields.push(field);
            rest = after;
        }
        let fields: [_; N] =
            fields.try_into().ok().filter(|it| rest.is_empty() && checksum(key, it) == *stated)?;
        mark_used(&file);
        Some(fields.map(<[u8]>::to_vec))
    }

    pub fn put<const N: usize>(&self, shelf: Shelf, key: Digest, fields: [&[u8]; N]) {
        if self.fault.get().is_some() {
            return;
        }
        let mut bytes = [MAGIC, &checksum(key, &fields)].concat();
        for field in fields {
            bytes.extend((field.len() as u64).to_le_bytes().iter().chain(field));
        }
        match write_whole(&self.path(shelf, key), &bytes) {
            Ok(()) => _ = self.added.fetch_add(bytes.len() as u64, Ordering::Relaxed),
            Err(failure) => _ = self.fault.set(failure.to_string()),
        }
    }

    pub fn remove(&self, shelf: Shelf, key: Digest) {
        _ = fs::remove_file(self.path(shelf, key));
    }

    pub fn bytes_added(&self) -> u64 {
        self.added.load(Ordering::Relaxed)
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.get().map(|it| &**it)
    }
}

fn checksum<const N: usize>(key: Digest, fields: &[&[u8]; N]) -> Digest {
    digest("kerf entry", [&key[..]].iter().chain(fields))
}

/// In a folder that is read-only the order of use is simply not kept.
fn mark_used(file: &File) {
    // Setting the time to "now" needs only the right to write, and not ownership.
    #[cfg(unix)]
    let is_done = {
        use rustix::fs::{Timespec, Timestamps, UTIME_NOW, futimens};
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        futimens(file, &Timestamps { last_access: now, last_modification: now }).is_ok()
    };
    #[cfg(not(unix))]
    let is_done = false;
    if !is_done {
        _ = file.set_modified(SystemTime::now());
    }
}

pub(super) fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)
        .map_err(|error: io::Error| Failure::CreateDirectory { path: folder.into(), error })?;
    output::replace(path, |out: &mut dyn Write| out.write_all(bytes))
}
