//! The cache folder.
//!
//! ```text
//! v1/results/3f/9a01…    what a job gave: its output, its two streams and its duration
//! v1/history/…           the keys of earlier jobs for the same kernels, for --explain
//! v1/tools/…             the digests of tools' files, and the libraries that they ask for
//! v1/ledger              a line for each link: disk space added, hits, misses and further counts
//! ```
//!
//! An [entry](super::entry) appears by rename, so any number of processes and machines
//! can share the folder without a lock. Its modification time is that of its last use.
//!
//! The folder may hold other people's files too, so nothing is written or removed through a symbolic link.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use super::entry;
use super::key::Digest;
use crate::naming::reason;
use crate::process::{interruption, ordinary_file};

pub(super) const TEMPORARY_NAME: [&str; 2] = [".kerf-", ".tmp"];
const USUAL_BLOCK: u64 = 4096;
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
    /// The most bytes of disk that it takes.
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
        entry::decode(key, &bytes).inspect(|_| mark_used(&file))
    }

    pub fn put<const N: usize>(&self, shelf: Shelf, key: Digest, fields: [&[u8]; N]) {
        self.put_entry(shelf, key, &entry::encode(key, fields));
    }

    pub fn put_entry(&self, shelf: Shelf, key: Digest, bytes: &[u8]) {
        if self.fault.get().is_some() {
            return;
        }
        let path = self.path(shelf, key);
        match self.write_whole(&path, bytes) {
            Ok(space) => _ = self.added.fetch_add(space, Ordering::Relaxed),
            Err(error) => _ = self.fault.set(format!("'{}': {}", path.display(), reason(&error))),
        }
    }

    /// Makes a file appear complete, and gives the disk space that this took.
    pub(super) fn write_whole(&self, path: &Path, bytes: &[u8]) -> io::Result<u64> {
        let folder = path.parent().unwrap_or(path);
        let attempt = || {
            let space_of_folders = self.make_folder(folder)?;
            let mut builder = ordinary_file();
            builder.prefix(TEMPORARY_NAME[0]).suffix(TEMPORARY_NAME[1]);
            interruption::with_signals_deferred(|_| {
                let mut file = builder.tempfile_in(folder)?;
                file.as_file_mut().write_all(bytes)?;
                Ok::<_, io::Error>(space_of_folders + disk_space(&file.persist(path)?.metadata()?))
            })
        };
        // Another process may clear the cache meanwhile, and so remove an empty folder.
        let has_vanished = |outcome: &io::Result<_>| {
            outcome.as_ref().is_err_and(|outcome| outcome.kind() == io::ErrorKind::NotFound)
        };
        (0..5).map(|_| attempt()).find(|outcome| !has_vanished(outcome)).unwrap_or_else(attempt)
    }

    /// Gives the disk space of the folders that are new.
    fn make_folder(&self, folder: &Path) -> io::Result<u64> {
        let Some(parent) = folder.parent().filter(|_| folder != self.folder) else {
            return if folder.is_dir() { Ok(0) } else { fs::create_dir_all(folder).map(|()| 0) };
        };
        let space_of_parents = self.make_folder(parent)?;
        if is_real_folder(folder) {
            return Ok(space_of_parents);
        }
        match fs::create_dir(folder) {
            Ok(()) => Ok(space_of_parents + disk_space(&folder.metadata()?)),
            Err(_) if folder.is_symlink() => {
                Err(io::Error::other(format!("'{}' is a symbolic link", folder.display())))
            }
            Err(_) if is_real_folder(folder) => Ok(space_of_parents),
            Err(error) => Err(error),
        }
    }

    pub fn remove(&self, shelf: Shelf, key: Digest) {
        let path = self.path(shelf, key);
        if path.ancestors().skip(1).take_while(|folder| *folder != self.folder).all(is_real_folder)
        {
            _ = fs::remove_file(path);
        }
    }

    pub fn bytes_added(&self) -> u64 {
        self.added.load(Ordering::Relaxed)
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.get().map(|text| &**text)
    }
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

pub(super) fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// A file takes whole blocks. One that was just written may not have them yet.
pub(super) fn disk_space(metadata: &fs::Metadata) -> u64 {
    #[cfg(unix)]
    let allocated = std::os::unix::fs::MetadataExt::blocks(metadata) * 512;
    #[cfg(not(unix))]
    let allocated = 0;
    metadata.len().next_multiple_of(USUAL_BLOCK).max(allocated)
}
