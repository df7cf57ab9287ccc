//! The tokens of the make, ninja or cargo that started kerf.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::LazyLock;

use jobserver::Client;

use crate::process::interruption::{self, Cleanup};

pub enum Jobserver {
    Inherited(Client),
    /// One at a path with a space, which [`Client`] cuts short.
    Fifo(File),
}

#[expect(unsafe_code, reason = "the only way to inherit a jobserver")]
static JOBSERVER: LazyLock<Option<Jobserver>> = LazyLock::new(|| {
    // SAFETY: this takes over the descriptors that `MAKEFLAGS` names, so no file of ours may have
    // their numbers. It runs once, before the command's work, and no file is open then.
    let found = unsafe { Client::from_env_ext(true) };
    let fifo = found.var.and_then(|(_, flags)| fifo_with_spaces(flags.to_str()?));
    fifo.map(Jobserver::Fifo).or(found.client.ok().map(Jobserver::Inherited))
});

/// The first call must come before any file is opened.
pub fn jobserver() -> Option<&'static Jobserver> {
    JOBSERVER.as_ref()
}

/// In `-j4 --jobserver-auth=fifo:/a b/f -k` nothing marks the end of the path, so each is tried. Some
/// versions of make put a backslash before each space.
#[cfg(unix)]
fn fifo_with_spaces(flags: &str) -> Option<File> {
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

    let rest = flags.rsplit_once("--jobserver-auth=")?.1.strip_prefix("fifo:")?;
    let ends = rest.match_indices(' ').map(|space| space.0).chain([rest.len()]).skip(1);
    let mut paths = ends.flat_map(|end| [rest[..end].to_owned(), rest[..end].replace("\\ ", " ")]);
    let path =
        paths.find(|path| std::fs::metadata(path).is_ok_and(|path| path.file_type().is_fifo()))?;
    let never_wait = rustix::fs::OFlags::NONBLOCK.bits() as i32;
    File::options().read(true).write(true).custom_flags(never_wait).open(path).ok()
}

#[cfg(not(unix))]
fn fifo_with_spaces(_: &str) -> Option<File> {
    None
}

impl Jobserver {
    /// A token, if one is free. It goes back when it is dropped, and also when a signal ends kerf.
    pub fn try_token(&'static self) -> io::Result<Option<Cleanup>> {
        interruption::with_signals_deferred(|registry| {
            Ok(match self {
                Self::Inherited(client) => {
                    client.try_acquire()?.map(|token| registry.on_signal(|_| drop(token)))
                }
                Self::Fifo(fifo) => {
                    FifoToken::take(fifo)?.map(|token| registry.on_signal(|_| drop(token)))
                }
            })
        })
    }
}

struct FifoToken {
    fifo: &'static File,
    byte: [u8; 1],
}

impl FifoToken {
    fn take(mut fifo: &'static File) -> io::Result<Option<Self>> {
        let mut byte = [0];
        match fifo.read_exact(&mut byte) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            outcome => outcome.map(|()| Some(Self { fifo, byte })),
        }
    }
}

impl Drop for FifoToken {
    fn drop(&mut self) {
        _ = self.fifo.write_all(&self.byte);
    }
}
