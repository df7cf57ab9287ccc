//! Telling whether two names lead to one file.

use std::fs::File;
use std::path::Path;

/// The same for every name of a regular file. Pipes and devices have none, as they keep nothing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] std::path::PathBuf);

#[cfg(unix)]
impl Identity {
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::new(path.metadata().ok()?)
    }

    /// Of a file that was opened at a path, whatever is there now.
    pub fn of_open(file: &File, _: &Path) -> Option<Self> {
        Self::new(file.metadata().ok()?)
    }

    pub fn of_stdin() -> Option<Self> {
        use std::os::fd::AsFd;
        Self::new(File::from(std::io::stdin().as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }

    fn new(metadata: std::fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self((metadata.dev(), metadata.ino())))
    }
}

/// Here the standard library does not number files, so only their paths can be compared.
#[cfg(not(unix))]
impl Identity {
    pub fn of_path(path: &Path) -> Option<Self> {
        path.canonicalize().ok().filter(|path| path.is_file()).map(Self)
    }

    pub fn of_open(_: &File, path: &Path) -> Option<Self> {
        Self::of_path(path)
    }

    pub fn of_stdin() -> Option<Self> {
        None
    }
}
