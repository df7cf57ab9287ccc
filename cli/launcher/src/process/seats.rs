//! Sharing the cores among links that run at once without a jobserver, as under Ninja.
//!
//! Each link takes a seat for itself, whether or not a core is free, so that none ever waits for another.
//! A further job or thread needs a further seat, and gets one only while fewer are taken than there are cores:
//!
//! ```text
//! 4 cores, 1 link     the link, and 3 more jobs
//! 4 cores, 6 links    6 links with one job each
//! ```
//!
//! A seat is the name of an abstract socket. The kernel frees it however its holder ends.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{fs, io};

use super::threads::cores;

pub struct Seat {
    _socket: UnixDatagram,
}

/// Those of one user on one set of cores. There are more than cores, so that surplus links count too.
static ADDRESSES: LazyLock<Vec<SocketAddr>> = LazyLock::new(|| {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let allowed = status.lines().find(|line| line.starts_with("Cpus_allowed:")).unwrap_or_default();
    let (user, allowed) =
        (rustix::process::getuid().as_raw(), blake3::hash(allowed.as_bytes()).to_hex());
    let name = |number| format!("kerf-seat-{user}-{}-{number}", &allowed[..8]);
    (0..2 * cores() + 16)
        .filter_map(|number| SocketAddr::from_abstract_name(name(number)).ok())
        .collect()
});

impl Seat {
    /// Any seat. An error means that this system has no seats.
    pub fn take() -> io::Result<Option<Self>> {
        for address in &*ADDRESSES {
            match UnixDatagram::bind_addr(address) {
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
                bound => return bound.map(|_socket| Some(Self { _socket })),
            }
        }
        Ok(None)
    }

    /// A seat, if a core is free.
    pub fn take_if_free() -> io::Result<Option<Self>> {
        static COUNTING: Mutex<()> = Mutex::new(());
        let _counting = COUNTING.lock().unwrap_or_else(PoisonError::into_inner);
        let probe = UnixDatagram::unbound()?;
        let mut taken = ADDRESSES.iter().filter(|address| probe.connect_addr(address).is_ok());
        if taken.nth(cores() - 1).is_some() { Ok(None) } else { Self::take() }
    }
}
