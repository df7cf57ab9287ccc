//! How the runtime is to compile and launch an image's kernels.

use kerf_ir::{CallingConv, GlobalId, Module};
use kerf_passes::sycl::{self, attribute, metadata};

use super::MISCELLANY;
use crate::grouping::name_bytes;
use crate::{Compat, IdQueriesRange, Image, ImageKind, Properties, PropertyValue};

pub(super) fn omitted_parameters(image: &Image<'_>, properties: &mut Properties) {
    let module = image.module();
    let masks = image.functions().filter_map(|id| {
        let flags = sycl::attached_integers(module, id, metadata::OMITTED_ARGUMENTS);
        let omitted: Vec<_> = flags.map(|flag| flag != 0).collect();
        (!omitted.is_empty()).then(|| (name_bytes(module, id), PropertyValue::bits(&omitted)))
    });
    properties.ensure_set("SYCL/kernel param opt").extend(masks);
}

pub(super) fn program_metadata(image: &Image<'_>, properties: &mut Properties) {
    type Encoder = fn(Vec<u32>) -> PropertyValue;
    let list: Encoder = PropertyValue::u32_list;
    let scalar: Encoder = |values| PropertyValue::Int(values[0]);
    let is_current = image.splitter.options.compat != Compat::Mid2024;
    let facts = [
        ("@reqd_work_group_size", metadata::WORK_GROUP_SIZE, list, true),
        ("@reqd_sub_group_size", metadata::SUB_GROUP_SIZE, scalar, is_current),
        ("@work_group_num_dim", metadata::WORK_GROUP_DIMENSIONS, scalar, true),
        ("@max_work_group_size", metadata::MAX_WORK_GROUP_SIZE, list, is_current),
        ("@max_linear_work_group_size", metadata::MAX_LINEAR_WORK_GROUP_SIZE, scalar, is_current),
    ];

    let module = image.module();
    let mut entries = Vec::new();
    for id in image.functions() {
        for (suffix, kind, encode, wanted) in facts {
            let values: Vec<_> =
                sycl::attached_integers(module, id, kind).map(|number| number as u32).collect();
            if wanted && !values.is_empty() {
                entries
                    .push(([&name_bytes(module, id), suffix.as_bytes()].concat(), encode(values)));
            }
        }
    }
    for &id in module.global_ids() {
        if sycl::has_attribute(module, id, attribute::DEVICE_GLOBAL_SIZE)
            && let Some(unique_id) = sycl::attribute_value(module, id, attribute::UNIQUE_ID)
        {
            let key = [&module.bytes(unique_id)[..], b"@global_id_mapping"].concat();
            entries.push((key, PropertyValue::bytes(name_bytes(module, id))));
        }
    }
    properties.add_set("SYCL/program metadata", entries);
}

pub(super) fn compile_options(image: &Image<'_>, properties: &mut Properties) {
    let options = [
        (attribute::REGISTER_ALLOC_MODE, attribute::REGISTER_ALLOC_MODE),
        (attribute::GRF_SIZE, attribute::GRF_SIZE),
        ("optLevel", attribute::OPT_LEVEL),
    ];
    let is_esimd = image.kind() == ImageKind::Esimd;
    properties.add_set(MISCELLANY, is_esimd.then_some(("isEsimdImage", PropertyValue::TRUE)));
    let applies = |&(_, attribute): &_| match attribute {
        // The two kinds of code are compiled in different ways, so no one level describes both.
        attribute::OPT_LEVEL => image.kind() != ImageKind::Joined,
        attribute::REGISTER_ALLOC_MODE => image.splitter.options.compat != Compat::Mid2026,
        _ => true,
    };
    let entry_points = image.entry_points_in_plain_order();
    let given = options.into_iter().filter(applies).filter_map(|(key, attribute)| {
        let value =
            entry_points.iter().find_map(|&id| numeric_attribute(image.module(), id, attribute))?;
        Some((key, PropertyValue::Int(value)))
    });
    properties.add_set(MISCELLANY, given);
}

pub(super) fn id_queries_range(range: IdQueriesRange, properties: &mut Properties) {
    let number = match range {
        IdQueriesRange::Int => return,
        IdQueriesRange::Uint => 1,
        IdQueriesRange::SizeT => 2,
    };
    properties.add_set(MISCELLANY, [("idQueriesRange", PropertyValue::Int(number))]);
}

pub(super) fn implicit_local_arguments(image: &Image<'_>, properties: &mut Properties) {
    let module = image.module();
    let kernels = spir_kernels(image).filter(|&id| {
        sycl::targets_spir(module) && sycl::has_attribute(module, id, attribute::WORK_GROUP_STATIC)
    });
    let positions = kernels.filter_map(|id| {
        let parameters = &module.signature(module.global(id).function()?.signature).params;
        let is_marked =
            |&set| module.string_attribute(set, attribute::IMPLICIT_LOCAL_ARG).is_some();
        let position =
            parameters.iter().position(is_marked).map_or(u32::MAX, |position| position as u32);
        Some((name_bytes(module, id), PropertyValue::Int(position)))
    });
    properties.add_set("SYCL/implicit local arg", positions);
}

pub(super) fn spir_kernels(image: &Image<'_>) -> impl Iterator<Item = GlobalId> {
    image
        .functions()
        .filter(|&id| sycl::convention(image.module(), id) == Some(CallingConv::SPIR_KERNEL))
}

pub(super) fn numeric_attribute(module: &Module, id: GlobalId, key: &str) -> Option<u32> {
    module.text(sycl::attribute_value(module, id, key)?).parse().ok()
}
