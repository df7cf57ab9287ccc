//! The host object that carries a program's images, and registers them when it is loaded.

mod elf;
mod records;
mod section;

use std::borrow::Cow;

use kerf_splitter::Properties;
use rayon::prelude::*;
use zstd::bulk::Compressor;

use crate::{Layout, WrapError};

/// What all images of one object have in common.
#[derive(Clone, Copy, Debug)]
pub struct Wrapper<'a> {
    /// The one that the program's runtime expects.
    pub layout: Layout,
    /// A bare architecture, such as `spir64` or `spir64_gen`.
    pub target: &'a str,
    /// What the runtime passes to the device compiler.
    pub compile_options: &'a [u8],
    /// What the runtime passes to the device linker.
    pub link_options: &'a [u8],
    /// What the images' code is.
    pub format: ImageFormat,
    /// It applies only under [`ImageFormat::None`].
    pub compression: Option<Compression>,
}

/// What the runtime is told about an image's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ImageFormat {
    /// Nothing: it goes by the code's first bytes.
    #[default]
    None = 0,
    /// A device's own code.
    Native = 1,
    /// SPIR-V.
    SpirV = 2,
    /// LLVM bitcode.
    Bitcode = 3,
}

/// How images are compressed with zstd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compression {
    /// zstd's level. The default is 10.
    pub level: i32,
    /// An image of fewer bytes stays as it is. The default is 512.
    pub threshold: usize,
}

impl Default for Compression {
    fn default() -> Self {
        Self { level: 10, threshold: 512 }
    }
}

/// A row of a file table.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// What the device runs or compiles.
    pub code: &'a [u8],
    /// The text of a `.sym` file.
    pub symbols: Option<&'a [u8]>,
    /// The text of a `.prop` file.
    pub properties: Option<&'a [u8]>,
}

/// An image after the work that needs no other.
struct Prepared<'a> {
    original: Image<'a>,
    /// Owned if it was compressed.
    code: Cow<'a, [u8]>,
    properties: Properties,
}

impl Wrapper<'_> {
    /// The x86-64 ELF object, for an executable or a shared library. Its bytes do not depend on the
    /// number of threads.
    pub fn wrap(&self, images: &[Image<'_>]) -> Result<Vec<u8>, WrapError> {
        let count = u16::try_from(images.len());
        let count = count.map_err(|_| WrapError::TooManyImages(images.len()))?;
        let is_bare = self.target.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_bare || matches!(self.target, "" | "native_cpu") {
            return Err(WrapError::Target(self.target.into()));
        }
        let prepared = images.par_iter().enumerate().map_init(
            || None,
            |compressor, (index, &image)| self.prepare(index, image, compressor),
        );
        // In order, so that the error does not depend on the threads.
        let prepared = prepared.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        let sections = records::lay_out(self, &prepared, count)?;
        elf::write(self.target, &sections).map_err(|error| WrapError::Object(error.to_string()))
    }

    fn prepare<'a>(
        &self,
        index: usize,
        original: Image<'a>,
        compressor: &mut Option<Compressor<'_>>,
    ) -> Result<Prepared<'a>, WrapError> {
        let properties = Properties::parse(original.properties.unwrap_or_default())
            .map_err(|error| WrapError::Properties { image: index, error })?;
        let code = match self.compression {
            Some(Compression { level, threshold })
                if self.format == ImageFormat::None && original.code.len() >= threshold =>
            {
                compress(original.code, level, compressor).map_err(WrapError::Compression)?.into()
            }
            _ => original.code.into(),
        };
        Ok(Prepared { original, code, properties })
    }
}

/// One frame. Made in one call, it states the content's size, without which the runtime throws.
fn compress(
    code: &[u8],
    level: i32,
    compressor: &mut Option<Compressor<'_>>,
) -> std::io::Result<Vec<u8>> {
    let compressor = match compressor {
        Some(compressor) => compressor,
        None => compressor.insert(Compressor::new(level)?),
    };
    let mut frame = compressor.compress(code)?;
    frame.shrink_to_fit();
    Ok(frame)
}
