//! Letting only one process at a time write the files that start with one prefix.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::identity::Identity;
use super::image_files::with_suffix;
use super::provisional::Provisional;
use super::{inputs, output};
use crate::failure::{Failure, Result};
use kerf_launcher::process::interruption::{self, Registry};

/// Leaves room for the suffix in a file name. Prefixes that agree this far merely share a lock.
const MAX_NAME_LENGTH: usize = 200;

/// A locked file beside the images. The system unlocks it however its holder ends.
pub struct PrefixLock {
    // The name goes first, so that whoever gets the lock next can tell that it is obsolete.
    _name: Provisional,
    _file: File,
}

enum Attempt {
    Locked(PrefixLock),
    Busy(File),
    /// Its holder removed the file after it was opened.
    Obsolete,
    Impossible,
}

impl PrefixLock {
    /// Waits for its turn. It gives `None` on a file system without locks, and in a directory that
    /// takes no new file, where the first image has the better error.
    pub fn acquire(prefix: &Path) -> Result<Option<Self>> {
        let path = lock_path(prefix);
        inputs::check_spared(&path)?;
        let mut has_waited = false;
        loop {
            match interruption::with_signals_deferred(|registry| attempt(&path, registry)) {
                Attempt::Locked(lock) => return Ok(Some(lock)),
                Attempt::Impossible => return Ok(None),
                Attempt::Obsolete => {}
                Attempt::Busy(file) => {
                    if !std::mem::replace(&mut has_waited, true) {
                        let prefix = prefix.display();
                        output::to_stderr(&format!(
                            "note: waiting for another split that writes '{prefix}_*'\n"
                        ));
                    }
                    file.lock().map_err(|error| Failure::Create { path: path.clone(), error })?;
                }
            }
        }
    }
}

fn lock_path(prefix: &Path) -> PathBuf {
    // A prefix may end in a separator or a dot, so only with a suffix does it have a file name.
    let start = with_suffix(prefix, "_");
    let name = start.file_name().unwrap_or_default().to_string_lossy();
    let name = &name[..name.floor_char_boundary(MAX_NAME_LENGTH)];
    start.with_file_name(format!(".{name}kerf.lock"))
}

fn attempt(path: &Path, registry: &Registry) -> Attempt {
    // Another user's file can still be locked for reading.
    let opened = File::options().append(true).create(true).open(path).or_else(|_| File::open(path));
    let Ok(file) = opened else { return Attempt::Impossible };
    match file.try_lock() {
        Ok(()) if Identity::of_open(&file, path) != Identity::of_path(path) => Attempt::Obsolete,
        Ok(()) => Attempt::Locked(PrefixLock {
            _name: Provisional::new(path.into(), registry),
            _file: file,
        }),
        Err(TryLockError::WouldBlock) => Attempt::Busy(file),
        Err(TryLockError::Error(_)) => {
            _ = std::fs::remove_file(path);
            Attempt::Impossible
        }
    }
}
