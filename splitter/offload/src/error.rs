//! Why a file cannot be read, or images cannot be wrapped. Each message is one line.

use std::io;

use kerf_splitter::PropertyFileError;

/// Why the device code of a file cannot be given.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The reader failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// The file contradicts itself. The text says where.
    #[error("the file is damaged or cut off: {0}")]
    Damaged(String),
    /// A compressed container, or a section with `SHF_COMPRESSED`.
    #[error("the device code is compressed")]
    Compressed,
    /// Several objects' modules lie in one section, with nothing to say where each ends.
    #[error("the device code of several objects was joined, as by `ld -r`")]
    Joined,
    /// The members are other files, which only the caller can open.
    #[error("the archive is thin")]
    ThinArchive,
    /// A member of an archive is an archive.
    #[error("the archive lies inside another")]
    NestedArchive,
    /// The new driver's data has this version, which is neither 1 nor 2.
    #[error("version {0} of the offload binary format is not known")]
    UnknownVersion(u32),
    /// An image of the new driver has these flags.
    #[error("an offload image has the unknown flags {0:#x}")]
    UnknownFlags(u32),
    /// See [`Member::bundle`](crate::Member::bundle).
    #[error("there is no bundle {wanted:?}, but {found:?} may be for the same target")]
    SimilarBundle {
        /// The name that was asked for.
        wanted: String,
        /// The name in the file.
        found: String,
    },
    /// One of the above, in a member of an archive.
    #[error("member '{}': {error}", .name.escape_ascii())]
    InMember {
        /// The member's name.
        name: Vec<u8>,
        /// What is wrong with it.
        error: Box<ReadError>,
    },
}

impl ReadError {
    pub(crate) fn damaged(problem: impl ToString) -> Self {
        Self::Damaged(problem.to_string())
    }
}

/// Why images cannot be wrapped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WrapError {
    /// There are this many images, and the descriptor counts them in 16 bits.
    #[error("{0} images are more than the 65535 that the runtime can count")]
    TooManyImages(usize),
    /// The target is not a bare architecture, or its images have another layout.
    #[error("images for the target {0:?} cannot be wrapped")]
    Target(String),
    /// The runtime would see only the start of this name or option.
    #[error("'{}' holds a zero byte", .0.escape_ascii())]
    ZeroByte(Vec<u8>),
    /// A property file is malformed.
    #[error("the properties of image {image}: {error}")]
    Properties {
        /// The image's index.
        image: usize,
        /// What is wrong with its file.
        error: PropertyFileError,
    },
    /// zstd failed.
    #[error("cannot compress an image: {0}")]
    Compression(io::Error),
    /// The ELF writer failed, as it does without memory for the object.
    #[error("cannot write the object: {0}")]
    Object(String),
}
