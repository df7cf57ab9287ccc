//! What an image asks of a device.

use std::collections::BTreeSet;

use kerf_ir::Symbol;
use kerf_passes::sycl::{self, metadata};

use crate::{Compat, Image, Mode, Properties, PropertyValue};

pub(super) fn device_requirements(image: &Image<'_>, properties: &mut Properties) {
    let required = image.requirements();
    let aspects = required.aspects.iter().map(|aspect| aspect.number);
    let targets = Some(union(image, metadata::FIXED_TARGETS)).filter(|targets| !targets.is_empty());

    let entries = [
        ("aspects", Some(PropertyValue::u32_list(aspects))),
        ("fixed_target", targets.map(PropertyValue::u32_list)),
        ("joint_matrix", matrix_shapes(image, metadata::JOINT_MATRIX)),
        ("joint_matrix_mad", matrix_shapes(image, metadata::JOINT_MATRIX_MAD)),
        ("reqd_sub_group_size", required.sub_group_size.map(PropertyValue::Int)),
        ("reqd_work_group_size_uint64_t", work_group_size(image)),
        ("work_group_num_dim", work_group_dimensions(image)),
    ];
    let given = entries.into_iter().filter_map(|(key, value)| Some((key, value?)));
    properties.add_set(super::REQUIREMENTS, given);
}

fn union(image: &Image<'_>, kind: &str) -> BTreeSet<u32> {
    let values = image.functions().flat_map(|id| sycl::attached_integers(image.module(), id, kind));
    values.map(|value| value as u32).collect()
}

fn matrix_shapes(image: &Image<'_>, kind: &str) -> Option<PropertyValue> {
    let module = image.module();
    let functions = image.functions_in_plain_order();
    let mut strings =
        functions.filter_map(|id| sycl::attached(module, id, kind).next()?.as_string());
    let last = strings.rfind(|&shapes| shapes != Symbol::EMPTY)?;
    Some(PropertyValue::bytes(module.bytes(last)))
}

fn work_group_size(image: &Image<'_>) -> Option<PropertyValue> {
    let (module, options) = (image.module(), &image.splitter.options);
    if options.mode == Mode::None && options.compat != Compat::Mid2024 {
        return None;
    }
    let id = image
        .functions_in_plain_order()
        .find(|&id| module.attachment(id, metadata::WORK_GROUP_SIZE).is_some())?;
    let sizes = sycl::attached_integers(module, id, metadata::WORK_GROUP_SIZE);
    Some(PropertyValue::bytes(Vec::from_iter(sizes.flat_map(u64::to_le_bytes))))
}

fn work_group_dimensions(image: &Image<'_>) -> Option<PropertyValue> {
    let module = image.module();
    let mut dimensions = None;
    for id in image.functions_in_plain_order() {
        let own = sycl::attached_integers(module, id, metadata::WORK_GROUP_DIMENSIONS).next();
        dimensions = own.or(dimensions);
        if module.attachment(id, metadata::WORK_GROUP_SIZE).is_some() {
            break;
        }
    }
    dimensions.map(|count| PropertyValue::Int(count as u32))
}
