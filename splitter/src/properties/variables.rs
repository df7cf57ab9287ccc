//! The data that the runtime sets up or exchanges with an image.

use kerf_ir::GlobalId;
use kerf_passes::spec_constants;
use kerf_passes::sycl::{self, attribute};
use rustc_hash::FxHashMap;

use super::MISCELLANY;
use super::kernels::numeric_attribute;
use crate::{Compat, Error, Image, Properties, PropertyValue};

pub(super) fn spec_constants(image: &Image<'_>, properties: &mut Properties) -> Result<(), Error> {
    let taken = image.plain.as_ref().and_then(|plain| plain.spec_constants.clone());
    if let Some(constants) = taken.or(spec_constants::describe(image.module())?) {
        let descriptors = constants.descriptors.into_iter();
        let descriptors = descriptors.map(|(id, bytes)| (id, PropertyValue::bytes(bytes)));
        properties.add_set("SYCL/specialization constants", descriptors);
        let defaults = [("all", PropertyValue::bytes(constants.defaults))];
        properties.add_set("SYCL/specialization constants default values", defaults);
    }
    Ok(())
}

pub(super) fn folded_defaults(image: &Image<'_>, properties: &mut Properties) {
    if spec_constants::has_defaults_folded_in(image.module()) {
        properties.add_set(MISCELLANY, [("specConstsReplacedWithDefault", PropertyValue::TRUE)]);
    }
}

pub(super) fn sanitizer(image: &Image<'_>, properties: &mut Properties) {
    let used = sycl::sanitizer_table(image.module()).map(|(name, _)| name);
    let entry = match image.splitter.options.compat {
        Compat::Mid2024 => (used == Some("asan")).then_some(("asanUsed", PropertyValue::TRUE)),
        Compat::Late2025 | Compat::Mid2026 => {
            used.map(|name| ("sanUsed", PropertyValue::bytes(name)))
        }
    };
    properties.add_set(MISCELLANY, entry);
}

pub(super) fn device_globals(image: &Image<'_>, properties: &mut Properties) {
    let variables = sized(image, attribute::DEVICE_GLOBAL_SIZE).map(|(id, key, size)| {
        (key, PropertyValue::u32_list([size, sycl::has_image_scope(image.module(), id).into()]))
    });
    properties.add_set("SYCL/device globals", variables);
}

pub(super) fn host_pipes(image: &Image<'_>, properties: &mut Properties) {
    let pipes = sized(image, attribute::HOST_PIPE_SIZE);
    properties.add_set(
        "SYCL/host pipes",
        pipes.map(|(_, key, size)| (key, PropertyValue::u32_list([size]))),
    );
}

/// The variables that have a size under this key, each with its unique id and that size.
fn sized<'a>(image: &'a Image<'_>, key: &'a str) -> impl Iterator<Item = (GlobalId, Vec<u8>, u32)> {
    let module = image.module();
    let size_and_id = move |id| {
        module.global(id).variable()?;
        let size = numeric_attribute(module, id, key)?;
        Some((size, sycl::attribute_value(module, id, attribute::UNIQUE_ID)?))
    };
    // Of the variables that share a unique id, the last gives the value.
    let last_by_unique_id: FxHashMap<_, _> = (image.globals_in_plain_order())
        .filter_map(|id| size_and_id(id).map(|(size, unique_id)| (unique_id, (id, size))))
        .collect();
    module.global_ids().iter().filter_map(move |&id| {
        let (_, unique_id) = size_and_id(id)?;
        let &(last, size) = last_by_unique_id.get(&unique_id)?;
        Some((last, module.bytes(unique_id).into_owned(), size))
    })
}
