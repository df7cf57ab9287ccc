//! A bound on what is copied out of a file.
//!
//! A thousand headers can each name the same megabyte. Every one lies within the file, yet
//! together they would ask for a gigabyte.

use crate::ReadError;

pub struct Allowance(u64);

impl Allowance {
    /// Honest parts share only strings, so a few times the file's size is ample.
    pub fn for_size(size: u64) -> Self {
        Self(size.saturating_mul(4))
    }

    pub fn spend(&mut self, size: u64) -> Result<(), ReadError> {
        let left = self.0.checked_sub(size);
        self.0 = left.ok_or_else(|| ReadError::damaged("its parts overlap"))?;
        Ok(())
    }
}
