//! The files that this run reads. All reading goes through here, so that writing can spare them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Stdin};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::identity::Identity;
use crate::failure::{Failure, Result};

/// Each with the name under which it was first read.
static INPUTS: Mutex<BTreeMap<Identity, PathBuf>> = Mutex::new(BTreeMap::new());

fn inputs() -> MutexGuard<'static, BTreeMap<Identity, PathBuf>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn record(identity: Option<Identity>, name: &Path) {
    if let Some(identity) = identity {
        inputs().entry(identity).or_insert_with(|| name.to_owned());
    }
}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path).inspect(|file| record(Identity::of_open(file, path), path))
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn stdin() -> Stdin {
    record(Identity::of_stdin(), "<stdin>".as_ref());
    io::stdin()
}

/// Counts a file that may be read only after writing has begun.
pub fn reserve(path: &Path) {
    record(Identity::of_path(path), path);
}

pub fn contains(path: &Path) -> bool {
    check_spared(path).is_err()
}

/// Fails if writing to `path` would overwrite an input, under whatever name.
pub fn check_spared(path: &Path) -> Result {
    match Identity::of_path(path).and_then(|identity| inputs().get(&identity).cloned()) {
        Some(input) => Err(Failure::OverwritesInput { path: path.into(), input }),
        None => Ok(()),
    }
}
