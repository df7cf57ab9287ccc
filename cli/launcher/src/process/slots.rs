//! The right to run one more job or thread beside the first.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::interruption::Cleanup;
use super::seats::Seat;
use super::tokens::jobserver;

/// How many [`Sharing`]s exist.
static SHARING: AtomicUsize = AtomicUsize::new(0);

/// It is given back when it is dropped.
#[expect(dead_code, reason = "the fields are only held")]
pub enum Slot {
    Token(Cleanup),
    Seat(Seat),
    /// Nobody else has a say.
    Unshared,
}

impl Slot {
    /// `None` if there is none at the moment.
    pub fn try_take() -> io::Result<Option<Self>> {
        Ok(match jobserver() {
            Some(server) => server.try_token()?.map(Self::Token),
            None if SHARING.load(Ordering::Relaxed) > 0 => Seat::take_if_free()?.map(Self::Seat),
            None => Some(Self::Unshared),
        })
    }
}

/// While this exists, the process shares the machine's cores with other links.
pub struct Sharing {
    _own: Option<Seat>,
}

impl Sharing {
    /// `None` if a jobserver shares them out already, or the system has no seats.
    pub fn begin() -> Option<Self> {
        let _own = jobserver().is_none().then(Seat::take)?.ok()?;
        SHARING.fetch_add(1, Ordering::Relaxed);
        Some(Self { _own })
    }
}

impl Drop for Sharing {
    fn drop(&mut self) {
        SHARING.fetch_sub(1, Ordering::Relaxed);
    }
}
