//! The digest of a tool's files.
//!
//! A device compiler is hundreds of megabytes, so each file's digest is remembered under its stamp:
//! all that the file system changes when it is written or replaced.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::key::{Digest, digest};
use super::store::{Shelf, Store};

/// A file that changed more recently may change again within the same tick of its clock.
const SETTLING_TIME: Duration = Duration::from_secs(3);

pub struct Fingerprint {
    pub digest: Digest,
    files: Vec<(PathBuf, Stamp)>,
}

#[derive(Debug, PartialEq)]
struct Stamp {
    len: u64,
    modified: SystemTime,
    /// No program can set this time back.
    changed: SystemTime,
    device_and_inode: [u64; 2],
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        #[cfg(unix)]
        let (changed, device_and_inode) = {
            use std::os::unix::fs::MetadataExt;
            let since_epoch =
                Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            (SystemTime::UNIX_EPOCH + since_epoch, [metadata.dev(), metadata.ino()])
        };
        #[cfg(not(unix))]
        let (changed, device_and_inode) = (SystemTime::now(), [0; 2]);
        Ok(Self { len: metadata.len(), modified: metadata.modified()?, changed, device_and_inode })
    }
}

impl Fingerprint {
    pub fn new(name: &str, paths: Vec<PathBuf>, store: &Store) -> io::Result<Self> {
        let stamped = paths.into_iter().map(|path| Stamp::of(&path).map(|stamp| (path, stamp)));
        let files = stamped.collect::<io::Result<Vec<_>>>()?;
        // Inodes mean something on one machine only, and the store may serve several.
        let machine = fs::read("/proc/sys/kernel/random/boot_id").ok();
        let contents =
            files.par_iter().map(|(path, stamp)| contents(path, stamp, machine.as_deref(), store));
        let contents = contents.collect::<io::Result<Vec<_>>>()?;
        let parts = [name.as_bytes()].into_iter().chain(contents.iter().map(|it| &it[..]));
        Ok(Self { digest: digest("kerf tool", parts), files })
    }

    /// Whether the tool is still the one that was hashed.
    pub fn is_current(&self) -> bool {
        self.files.iter().all(|(path, stamp)| Stamp::of(path).is_ok_and(|it| it == *stamp))
    }
}

fn contents(
    path: &Path,
    stamp: &Stamp,
    machine: Option<&[u8]>,
    store: &Store,
) -> io::Result<Digest> {
    let is_settled = stamp.changed.elapsed().is_ok_and(|it| it > SETTLING_TIME);
    let key = machine.filter(|_| is_settled).map(|machine| {
        digest(
            "kerf stamp",
            [machine, path.as_os_str().as_encoded_bytes(), format!("{stamp:?}").as_bytes()],
        )
    });
    if let Some([known]) = key.and_then(|it| store.get(Shelf::Tools, it))
        && let Ok(known) = known.try_into()
    {
        return Ok(known);
    }
    let contents: Digest =
        blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into();
    if let Some(key) = key.filter(|_| Stamp::of(path).is_ok_and(|it| it == *stamp)) {
        store.put(Shelf::Tools, key, [&contents]);
    }
    Ok(contents)
}
