//! What decides the result of a per-image job.

pub type Digest = [u8; blake3::OUT_LEN];

/// Hashes a sequence of byte strings. Their lengths count, so no two sequences give the same bytes.
pub fn digest<T: AsRef<[u8]>>(purpose: &str, parts: impl IntoIterator<Item = T>) -> Digest {
    let mut hasher = blake3::Hasher::new_derive_key(purpose);
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().into()
}

/// A key is kept in parts, so that a miss can say which of them changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// The contents of the program, of all that it loads, and of its fixed files.
    pub tool: Digest,
    /// Its arguments with the two paths left open, and perhaps the processor.
    pub options: Digest,
    /// The variables that it could read, and the files that they name.
    pub variables: Digest,
    /// The bytes of its input.
    pub image: Digest,
}

impl Key {
    pub fn from_parts([tool, options, variables, image]: [Digest; 4]) -> Self {
        Self { tool, options, variables, image }
    }

    pub fn parts(self) -> [Digest; 4] {
        [self.tool, self.options, self.variables, self.image]
    }

    pub fn digest(self) -> Digest {
        digest("kerf result", self.parts())
    }
}
