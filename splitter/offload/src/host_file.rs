//! What a file of a host link holds for devices.

use crate::ReadError;

/// The device code of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostFile {
    /// What the file is.
    pub kind: FileKind,
    /// An archive's members in order. Any other file has one member, itself.
    pub members: Vec<Member>,
}

/// What a file or a member is, by its content. Only objects and containers give device code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A relocatable ELF file.
    Object,
    /// An `ar` archive.
    Archive,
    /// A shared library or an executable, whose device code is already linked.
    SharedLibrary,
    /// The old driver's bundles without an object around them, as under `-flto`.
    Container,
    /// LLVM bitcode. Under `-flto` the new driver hides device code in it, which is not looked for.
    Bitcode,
    /// A linker script, an empty file, or anything else.
    Other,
}

/// One file of an archive, or a file alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name, if it is in an archive.
    pub name: Option<Vec<u8>>,
    /// What it is.
    pub kind: FileKind,
    /// The old driver's device code. The host's bundle is not among them.
    pub bundles: Vec<Bundle>,
    /// The new driver's device code.
    pub images: Vec<OffloadImage>,
}

/// The old driver's code for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// The kind and the triple, such as `sycl-spir64-unknown-unknown`.
    pub name: String,
    /// The code, which is usually bitcode.
    pub bytes: Vec<u8>,
}

/// The new driver's code for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OffloadImage {
    /// Whether it is marked as SYCL's, and as bitcode.
    pub is_sycl_bitcode: bool,
    /// Such as `spir64-unknown-unknown`.
    pub triple: String,
    /// The processor, unless it is empty or `generic`.
    pub arch: Option<String>,
    /// What the compilation asks of the device compiler.
    pub compile_options: String,
    /// What it asks of the device linker.
    pub link_options: String,
    /// The code.
    pub bytes: Vec<u8>,
}

impl Member {
    /// The bundle with exactly this name.
    ///
    /// If there is none, one of the same kind and architecture is an error. Releases spell a triple
    /// in several ways, and only the compiler's bundler knows which of them it takes as equal.
    pub fn bundle(&self, name: &str) -> Result<Option<&Bundle>, ReadError> {
        if let Some(exact) = self.bundles.iter().find(|bundle| bundle.name == name) {
            return Ok(Some(exact));
        }
        let is_similar =
            |bundle: &&Bundle| bundle.name.split('-').take(2).eq(name.split('-').take(2));
        self.bundles.iter().find(is_similar).map_or(Ok(None), |similar| {
            Err(ReadError::SimilarBundle { wanted: name.into(), found: similar.name.clone() })
        })
    }
}
