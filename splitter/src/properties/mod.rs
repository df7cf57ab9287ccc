//! What a SYCL runtime has to know about an image: the contents of its `.prop` file.

mod asserts;
mod device_library;
mod format;
mod kernels;
mod linking;
mod requirements;
mod variables;

pub use format::{Properties, PropertyFileError, PropertyValue};

pub use device_library::Bfloat16Library;

use crate::{Compat, Error, Image, ImageKind};

/// Which property sets to write, besides those that follow from an image's contents. The default
/// is [all](Self::all), as in `kerf split`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PropertyOptions {
    /// `SYCL/kernel param opt`: the parameters that were optimised away.
    pub param_info: bool,
    /// `SYCL/exported symbols`: the functions that other images may link to.
    pub exported_symbols: bool,
    /// `SYCL/kernel names`
    pub kernel_names: bool,
    /// `SYCL/imported symbols`: the functions that other images have to supply.
    pub imported_symbols: bool,
    /// `SYCL/program metadata`: what backends without SPIR-V cannot read from the code.
    pub program_metadata: bool,
    /// `SYCL/device globals`: the variables that the host can read and write.
    pub device_globals: bool,
    /// What the code assumes of ids and ranges. The runtime refuses a launch that is larger.
    pub id_queries_range: IdQueriesRange,
}

/// The C++ type in which the ids and ranges of every launch fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IdQueriesRange {
    /// `int`
    #[default]
    Int,
    /// `unsigned`
    Uint,
    /// `size_t`
    SizeT,
}

impl Default for PropertyOptions {
    fn default() -> Self {
        Self::all()
    }
}

impl PropertyOptions {
    /// None of the optional sets, as `sycl-post-link -properties` without further flags.
    pub fn upstream() -> Self {
        Self {
            param_info: false,
            exported_symbols: false,
            kernel_names: false,
            imported_symbols: false,
            program_metadata: false,
            device_globals: false,
            id_queries_range: IdQueriesRange::default(),
        }
    }

    /// Every set.
    pub fn all() -> Self {
        Self {
            param_info: true,
            exported_symbols: true,
            kernel_names: true,
            imported_symbols: true,
            program_metadata: true,
            device_globals: true,
            id_queries_range: IdQueriesRange::default(),
        }
    }
}

/// Adds one set, if the image has anything to say in it.
type Describer<'a> = &'a dyn Fn(&Image<'_>, &mut Properties);

pub(crate) fn describe(image: &Image<'_>, options: &PropertyOptions) -> Result<Properties, Error> {
    let mut properties = Properties::default();
    if let ImageKind::Library(library) = image.kind() {
        device_library::describe_library(image, library, &mut properties);
        return properties.checked();
    }
    let is_before_2026 = image.splitter.options.compat != Compat::Mid2026;
    if is_before_2026 {
        device_library::required_libraries(image, &mut properties);
    }
    requirements::device_requirements(image, &mut properties);
    variables::spec_constants(image, &mut properties)?;
    // Four of these add to `SYCL/misc properties`, and the first to do so decides its place.
    let others_in_file_order: [(bool, Describer<'_>); _] = [
        (options.param_info, &kernels::omitted_parameters),
        (options.exported_symbols, &linking::exported_symbols),
        (options.kernel_names, &linking::kernel_names),
        (options.imported_symbols, &linking::imported_symbols),
        (options.program_metadata, &kernels::program_metadata),
        (true, &kernels::compile_options),
        (true, &|_, properties| kernels::id_queries_range(options.id_queries_range, properties)),
        (is_before_2026, &asserts::asserting_kernels),
        (true, &kernels::implicit_local_arguments),
        (true, &variables::sanitizer),
        (options.device_globals, &variables::device_globals),
        (is_before_2026, &variables::host_pipes),
        (true, &variables::folded_defaults),
        (true, &linking::virtual_functions),
        (true, &linking::registered_kernels),
    ];
    for (_, describer) in others_in_file_order.into_iter().filter(|&(wanted, _)| wanted) {
        describer(image, &mut properties);
    }
    properties.checked()
}

const MISCELLANY: &str = "SYCL/misc properties";
const REQUIREMENTS: &str = "SYCL/device requirements";
