//! The names by which other images and the host reach into an image, and it into them.

use indexmap::IndexSet;
use kerf_ir::{CallingConv, GlobalId, Linkage, Type};
use kerf_passes::metadata_lists::registrations;
use kerf_passes::sycl::{self, attribute};

use crate::grouping::name_bytes;
use crate::{Compat, Image, Properties, PropertyValue};

pub(super) fn exported_symbols(image: &Image<'_>, properties: &mut Properties) {
    let exported = image.entry_points().iter().copied().filter(|&id| {
        sycl::convention(image.module(), id) == Some(CallingConv::SPIR_FUNC)
            && !is_virtual(image, id)
    });
    let variables = linked_variables(image).filter(|&id| is_exported_device_global(image, id));
    properties.add_set("SYCL/exported symbols", names(image, exported.chain(variables)));
}

/// The variables that may be symbols. Before 2026 only functions are.
fn linked_variables(image: &Image<'_>) -> impl Iterator<Item = GlobalId> {
    let are_symbols = image.splitter.options.compat == Compat::Mid2026;
    let globals = image.module().globals();
    globals.filter(move |(_, global)| are_symbols && global.variable().is_some()).map(|(id, _)| id)
}

fn is_exported_device_global(image: &Image<'_>, id: GlobalId) -> bool {
    let (module, source) = (image.module(), image.splitter.source());
    sycl::has_attribute(module, id, attribute::DEVICE_GLOBAL_SIZE)
        && !sycl::has_image_scope(module, id)
        && !module.global(id).is_declaration()
        // A copy may have a weaker linkage than the program gave it.
        && source.global(id).linkage == Linkage::External
}

/// A declaration has no attributes, so only the name of its type tells.
fn is_imported_device_global(image: &Image<'_>, id: GlobalId) -> bool {
    let source = image.splitter.source();
    let (global, ty) = (source.global(id), source.value_type(id));
    global.is_declaration()
        && global.linkage == Linkage::External
        && matches!(source.ty(ty), Type::Named(_))
        && source.type_to_string(ty).contains("device_global")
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
        if sycl::is_bfloat16_conversion(module.global_name(id)) {
            return !options.runtime_loads_bfloat16();
        }
        may_import && sycl::is_importable(module, id) && !is_virtual(image, id)
    });
    let variables = linked_variables(image)
        .filter(|&id| options.allow_dependencies && is_imported_device_global(image, id));
    properties.add_set("SYCL/imported symbols", names(image, imported.chain(variables)));
}

/// An image that is not split may both provide a set and use some.
///
/// An image also uses the set of each virtual function that it only declares. The compiler cannot
/// mark a kernel that constructs an object whose vtable is in another source file.
pub(super) fn virtual_functions(image: &Image<'_>, properties: &mut Properties) {
    let module = image.module();
    let value = |id, key| sycl::attribute_value(module, id, key).map(|value| module.bytes(value));
    let provided = (image.functions_in_plain_order())
        .filter(|&id| !module.global(id).is_declaration())
        .find_map(|id| value(id, attribute::INDIRECTLY_CALLABLE));
    let stated = module.bodies().filter_map(|(id, _)| value(id, attribute::CALLS_INDIRECTLY));
    let implied = (image.declared_functions())
        .filter(|_| image.splitter.options.compat != Compat::Mid2024)
        .filter_map(|id| value(id, attribute::INDIRECTLY_CALLABLE));
    let lists: Vec<_> = stated.chain(implied).collect();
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

/// The entries of a set that just lists globals.
pub(super) fn names(
    image: &Image<'_>,
    globals: impl Iterator<Item = GlobalId>,
) -> impl Iterator<Item = (Vec<u8>, PropertyValue)> {
    globals.map(|id| (name_bytes(image.module(), id), PropertyValue::TRUE))
}
