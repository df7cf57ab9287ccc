//! Telling without reading a file whether it has changed.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// All that the file system changes when a file is written or replaced, or a symbolic link to it
/// gets another target.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    /// No program can set this time back.
    changed: SystemTime,
    links_changed: Option<SystemTime>,
    pub device_and_inode: [u64; 2],
}

impl Stamp {
    /// `None` where there is no regular file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(Metadata::is_file)?;
        Some(Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
            changed: changed(&metadata),
            links_changed: links_changed(path, MAX_LINKS),
            device_and_inode: device_and_inode(&metadata),
        })
    }

    pub fn last_change(&self) -> SystemTime {
        self.links_changed.map_or(self.changed, |link| link.max(self.changed))
    }
}

/// When the newest symbolic link on the way to `path` was made.
fn links_changed(path: &Path, depth: usize) -> Option<SystemTime> {
    let of_link = |link: &Path| {
        let metadata = fs::symlink_metadata(link)
            .ok()
            .filter(|metadata| metadata.is_symlink() && depth > 0)?;
        let target = link.parent()?.join(fs::read_link(link).ok()?);
        links_changed(&target, depth - 1).max(Some(changed(&metadata)))
    };
    path.ancestors().filter_map(of_link).max()
}

#[cfg(unix)]
fn changed(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) = (metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH + std::time::Duration::new(seconds, nanoseconds)
}

#[cfg(unix)]
fn device_and_inode(metadata: &Metadata) -> [u64; 2] {
    use std::os::unix::fs::MetadataExt;
    [metadata.dev(), metadata.ino()]
}

/// Without such a time, every file counts as just changed.
#[cfg(not(unix))]
fn changed(_: &Metadata) -> SystemTime {
    SystemTime::now()
}

#[cfg(not(unix))]
fn device_and_inode(_: &Metadata) -> [u64; 2] {
    [0; 2]
}
