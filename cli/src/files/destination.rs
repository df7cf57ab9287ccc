//! What the path of an output leads to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::output::is_standard_stream;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(PartialEq, Eq)]
pub enum Destination {
    Stdout,
    Stderr,
    /// Another descriptor that kerf was started with, as in `/dev/fd/3`.
    Descriptor(i32),
    /// A pipe, a device, or anything else that renaming must not replace.
    Special,
    /// A regular file, or the place for one, with symbolic links resolved.
    File(PathBuf),
}

impl Destination {
    /// Links are followed one by one, since `/dev/stdout` is a stream even if it ends at a file.
    pub fn of(path: &Path) -> Self {
        if is_standard_stream(path) {
            return Self::Stdout;
        }
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            if let Some(stream) = Self::of_descriptor(&path) {
                return stream;
            }
            match path.symlink_metadata() {
                Ok(found) if !found.is_file() => match fs::read_link(&path) {
                    Ok(target) => path = directory_of(&path).join(target),
                    Err(_) => break,
                },
                _ => return Self::File(path),
            }
        }
        Self::Special
    }

    fn of_descriptor(path: &Path) -> Option<Self> {
        let number = path.file_name()?.to_str()?.parse().ok()?;
        let directory =
            directory_of(path).canonicalize().ok().filter(|directory| directory.ends_with("fd"))?;
        let is_own = directory == Path::new("/dev/fd")
            || fs::canonicalize("/proc/self").is_ok_and(|own| directory.starts_with(own));
        match number {
            1 if is_own => Some(Self::Stdout),
            2 if is_own => Some(Self::Stderr),
            _ if is_own => Some(Self::Descriptor(number)),
            _ => directory.starts_with("/proc").then_some(Self::Special),
        }
    }
}

/// The directory that holds `path`, in a form that can be opened.
pub fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens a stream without cutting off what it already has.
pub fn open_stream(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

/// On Linux, opening the path would give a position of its own, and the caller's next write would
/// land on top of the output. That is only the last resort, where the system refuses a duplicate.
#[cfg(target_os = "linux")]
pub fn open_descriptor(number: i32, path: &Path) -> io::Result<File> {
    use rustix::fs::OFlags;
    use rustix::process::{PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

    // A close-on-exec descriptor was not inherited: kerf opened it, and the number matches by chance.
    let facts = fs::read_to_string(format!("/proc/self/fdinfo/{number}"))?;
    let flags = facts.lines().find_map(|line| line.strip_prefix("flags:"));
    let flags = flags.and_then(|octal| u32::from_str_radix(octal.trim(), 8).ok());
    if flags.is_some_and(|bits| OFlags::from_bits_retain(bits).contains(OFlags::CLOEXEC)) {
        return Err(rustix::io::Errno::NOENT.into());
    }
    pidfd_open(getpid(), PidfdFlags::empty())
        .and_then(|process| pidfd_getfd(process, number, PidfdGetfdFlags::empty()))
        .map_or_else(|_| open_stream(path), |duplicate| Ok(duplicate.into()))
}

/// Here opening the path duplicates the descriptor.
#[cfg(not(target_os = "linux"))]
pub fn open_descriptor(_: i32, path: &Path) -> io::Result<File> {
    open_stream(path)
}
