//! Splits one linked module of SYCL device code into the images that a SYCL runtime loads.
//!
//! The cost follows what is read plus what is written: an image is a selection from the one
//! unchanged module, and nothing that is done for an image touches the rest of that module.
//!
//! ```
//! use kerf_ir::Module;
//! use kerf_splitter::{Mode, Options, Splitter};
//!
//! let module = Module::parse(
//!     b"define spir_kernel void @a() { ret void }
//!       define spir_kernel void @b() { ret void }",
//! )?;
//! let mut options = Options::default();
//! options.mode = Mode::Kernel;
//!
//! let splitter = Splitter::new(module, options)?;
//! let symbols = splitter.map_images(|image| image.symbol_list())?;
//! assert_eq!(symbols, [b"b\n", b"a\n"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod canonical;
mod cleanup;
mod copies;
mod criteria;
mod devices;
mod error;
mod esimd;
mod esimd_deferral;
mod extraction;
mod grouping;
mod image;
mod image_scope;
mod kept_list;
mod options;
mod placement;
mod properties;
mod requirements;
mod splitter;
mod subdivision;
mod table;

pub use devices::{Device, DeviceFileError, Devices, Unmet};
pub use error::{Error, Warning};
pub use image::{Image, ImageKind};
pub use options::{
    Compat, DeviceLibraries, EntryPoints, ImageScope, Mode, Options, Pipeline, SpecConstants,
};
pub use properties::{
    Bfloat16Library, IdQueriesRange, Properties, PropertyFileError, PropertyOptions, PropertyValue,
};
pub use requirements::{Aspect, Requirements};
pub use splitter::Splitter;
pub use table::{FileTable, TableError};

// These are for kerf's other crates, and may change in any release.
#[doc(hidden)]
pub use {
    canonical::canonical_form, criteria::Criterion, esimd::has_esimd,
    esimd_deferral::can_defer_esimd, splitter::sampling::Sampler,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/splitter.md")]
struct Guide;
