//! Stretches of a file that are known to lie within it.

use std::io::{self, Read, Seek, SeekFrom};

use crate::ReadError;

#[derive(Clone, Copy)]
pub struct Extent {
    pub offset: u64,
    pub size: u64,
}

impl Extent {
    /// `offset` counts from this extent's start, and `what` names the part for an error.
    pub fn part(self, offset: u64, size: u64, what: &str) -> Result<Self, ReadError> {
        match offset.checked_add(size) {
            Some(end) if end <= self.size => Ok(Self { offset: self.offset + offset, size }),
            _ => Err(ReadError::damaged(format_args!("{what} reaches past the end"))),
        }
    }

    pub fn read(self, file: &mut (impl Read + Seek)) -> io::Result<Vec<u8>> {
        let size = usize::try_from(self.size).map_err(io::Error::other)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size)?;
        bytes.resize(size, 0);
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// At most `limit` bytes.
    pub fn read_start(self, file: &mut (impl Read + Seek), limit: usize) -> io::Result<Vec<u8>> {
        Self { size: self.size.min(limit as u64), ..self }.read(file)
    }

    /// The `N` little-endian words at `offset`.
    pub fn read_words<const N: usize>(
        self,
        file: &mut (impl Read + Seek),
        offset: u64,
        what: &str,
    ) -> Result<[u64; N], ReadError> {
        let bytes = self.part(offset, 8 * N as u64, what)?.read(file)?;
        Ok(std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index])))
    }
}
