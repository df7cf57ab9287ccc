//! Device code out of host objects, and device images into one.
//!
//! [`read`] finds the modules in the objects and archives of both of DPC++'s offload drivers.
//! [`Wrapper`] writes the object that registers a program's images with the SYCL runtime. A form
//! that this crate does not know is an error, so that the caller can turn to the compiler's tools.
//!
//! ```
//! use kerf_offload::{FileKind, Image, ImageFormat, Layout, Wrapper};
//!
//! let wrapper = Wrapper {
//!     layout: Layout::of_runtime(b"libsycl.so.8").ok_or("an unknown runtime")?,
//!     target: "spir64",
//!     compile_options: b"",
//!     link_options: b"",
//!     format: ImageFormat::None,
//!     compression: None,
//! };
//! let image = Image { code: b"\x03\x02\x23\x07", symbols: Some(b"kernel\n"), properties: None };
//! let object = wrapper.wrap(&[image])?;
//! assert_eq!(kerf_offload::read(std::io::Cursor::new(object))?.kind, FileKind::Object);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod host_file;
mod read;
mod runtime;
mod wrap;

pub use error::{ReadError, WrapError};
pub use host_file::{Bundle, FileKind, HostFile, Member, OffloadImage};
pub use read::read;
pub use runtime::{Layout, soname};
pub use wrap::{Compression, Image, ImageFormat, Wrapper};

/// Starts a container, and the name of each section that holds a bundle or wrapped images.
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

#[cfg(doctest)]
#[doc = include_str!("../../../docs/offload.md")]
struct Guide;
