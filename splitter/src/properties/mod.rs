//! What a SYCL runtime has to know about an image.

mod asserts;
mod device_library;
mod format;
mod kernels;
mod linking;
mod requirements;

pub use format::{PropertyFileError, Properties, PropertyValue};

use crate::Image;

/// Which property sets to write, besides those that follow from an image's contents.
#[derive(Clone, Debug, Default)]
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
}

/// Adds one set, if the image has anything to say in it.
type Describer = fn(&Image<'_>, &mut Properties);

pub(crate) fn describe(image: &Image<'_>, options: &PropertyOptions) -> Properties {
    let sets_in_file_order: [(bool, Describer); _] = [
        (true, device_library::required_libraries),
        (true, requirements::device_requirements),
        (options.param_info, kernels::omitted_parameters),
        (options.exported_symbols, linking::exported_symbols),
        (options.kernel_names, linking::kernel_names),
        (options.imported_symbols, linking::imported_symbols),
        (options.program_metadata, kernels::program_metadata),
        (true, kernels::compile_options),
        (true, asserts::asserting_kernels),
        (true, kernels::implicit_local_arguments),
        (true, linking::host_pipes),
        (true, linking::virtual_functions),
        (true, linking::registered_kernels),
    ];
    let mut properties = Properties::default();
    for (_, describer) in sets_in_file_order.into_iter().filter(|&(wanted, _)| wanted) {
        describer(image, &mut properties);
    }
    properties
}
