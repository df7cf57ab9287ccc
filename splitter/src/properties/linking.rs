//! The names by which other images and the host reach into an image, and it into them.

use indexmap::IndexSet;
use kerf_ir::{CallingConv, GlobalId};
use kerf_passes::sycl::{self, attribute};

use crate::global_lists::registrations;
use crate::grouping::name_bytes;
use crate::{Compat, Image, Properties, PropertyValue};

pub(super) fn exported_symbols(image: &Image<'_>, properties: &mut Properties) {
    let exported = image.entry_points().iter().copied().filter(|&id| {
        sycl::convention(image.module(), id) == Some(CallingConv::SPIR_FUNC)
            && !is_virtual(image, id)
    });
    properties.add_set("SYCL/exported symbols", names(image, exported));
}

pub(super) fn kernel_names(image: &Image<'_>, properties: &mut Properties) {
    let kernels =
        image.entry_points().iter().copied().filter(|&id| image.splitter.kernels.contains(id));
    properties.add_set("SYCL/kernel names", names(image, kernels));
}

pub(super) fn imported_symbols(image: &Image<'_>, properties: &mut Properties) {
    let (module, options) = (image.module(), &image.splitter.options);
    let may_import = options.allow_dependencies || options.compat == Compat::Mid2024;
    let imported = image.declared_functions().filter(|&id| {
        sycl::is_bfloat16_conversion(module.global_name(id))
            || (may_import && sycl::is_importable(module, id) && !is_virtual(image, id))
    });
    properties.add_set("SYCL/imported symbols", names(image, imported));
}

/// An image that is not split may both provide a set and use some.
pub(super) fn virtual_functions(image: &Image<'_>, properties: &mut Properties) {
    let module = image.module();
    let values = |key| {
        let values =
            module.bodies().filter_map(move |(id, _)| sycl::attribute_value(module, id, key));
        values.map(|value| module.bytes(value))
    };
    let provided = values(attribute::INDIRECTLY_CALLABLE).next();
    let lists: Vec<_> = values(attribute::CALLS_INDIRECTLY).collect();
    let names = lists.iter().flat_map(|list| list.split(|&byte| byte == b','));
    let used: IndexSet<_> = names.filter(|name| !name.is_empty()).collect();
    let used = (!used.is_empty()).then(|| Vec::from_iter(used).join(&b','));

    let provided = provided.map(|set| ("virtual-functions-set", PropertyValue::bytes(set)));
    let used = used.map(|sets| ("uses-virtual-functions-set", PropertyValue::bytes(sets)));
    properties.add_set("SYCL/virtual functions", provided.into_iter().chain(used));
}

pub(super) fn registered_kernels(image: &Image<'_>, properties: &mut Properties) {
    let module = image.module();
    for entry in registrations(module).into_iter().flatten() {
        let function = PropertyValue::bytes(module.bytes(entry.function_name));
        let set = properties.ensure_set("SYCL/registered kernels");
        set.entry(module.bytes(entry.public_name).into_owned()).or_insert(function);
    }
}

fn is_virtual(image: &Image<'_>, id: GlobalId) -> bool {
    sycl::has_attribute(image.module(), id, attribute::INDIRECTLY_CALLABLE)
}

/// The entries of a set that just lists functions.
pub(super) fn names(
    image: &Image<'_>,
    functions: impl Iterator<Item = GlobalId>,
) -> impl Iterator<Item = (Vec<u8>, PropertyValue)> {
    functions.map(|id| (name_bytes(image.module(), id), PropertyValue::TRUE))
}
