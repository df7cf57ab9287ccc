//! Finding the entry points, and deciding which of them share an image.

use std::collections::BTreeMap;

use kerf_ir::{CallingConv, GlobalId, Module, Symbol};
use kerf_passes::original_of_offset_clone;
use kerf_passes::sycl::{self, Kernels, attribute, metadata};

use crate::{Compat, EntryPoints, Mode, Options, Pipeline};

/// The entry points of one image.
#[derive(Debug)]
pub(crate) struct Group {
    pub entry_points: Vec<GlobalId>,
    pub extent: Extent,
}

impl Group {
    pub fn absorb(&mut self, other: Self) {
        self.entry_points.extend(other.entry_points);
    }
}

/// What an image starts from, before its clean-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    WholeModule,
    /// What its entry points need.
    Reachable,
}

/// One thing in which the entry points of an image have to agree.
#[derive(Clone, Copy, PartialEq)]
enum KeyPart {
    Attribute(&'static str),
    /// An attribute that the tools of 2024 did not know.
    NewerAttribute(&'static str),
    Integers(&'static str),
    SortedIntegers(&'static str),
    Strings(&'static str),
}

/// The order of the parts decides the order of the images.
const SOURCE_KEY: [KeyPart; 11] = [
    KeyPart::Attribute(attribute::MODULE_ID),
    KeyPart::NewerAttribute(attribute::INDIRECTLY_CALLABLE),
    KeyPart::Attribute(attribute::REGISTER_ALLOC_MODE),
    KeyPart::Attribute(attribute::GRF_SIZE),
    KeyPart::SortedIntegers(metadata::USED_ASPECTS),
    KeyPart::Integers(metadata::WORK_GROUP_SIZE),
    KeyPart::Integers(metadata::WORK_GROUP_DIMENSIONS),
    KeyPart::Integers(metadata::SUB_GROUP_SIZE),
    KeyPart::Attribute(attribute::OPT_LEVEL),
    KeyPart::Strings(metadata::JOINT_MATRIX),
    KeyPart::Strings(metadata::JOINT_MATRIX_MAD),
];

/// The groups in the order of their images: by descending key. There is at least one.
pub(crate) fn group(module: &Module, kernels: &Kernels, options: &Options) -> Vec<Group> {
    let definitions = module.bodies().map(|(id, _)| id);
    let entry_points: Vec<_> =
        definitions.filter(|&id| is_entry_point(module, kernels, id, options)).collect();
    if options.mode == Mode::None || entry_points.is_empty() {
        return vec![Group { entry_points, extent: Extent::WholeModule }];
    }

    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for id in entry_points {
        let key = match (options.mode, options.pipeline) {
            (Mode::None, _) | (Mode::Auto, Pipeline::SingleModule) => Vec::new(),
            // The runtime looks for both versions of a kernel in one image.
            (Mode::Kernel, _) => {
                name_bytes(module, original_of_offset_clone(module, id).unwrap_or(id))
            }
            (Mode::Source | Mode::Auto, _) => source_key(module, id, options.compat),
        };
        groups.entry(key).or_default().push(id);
    }
    let groups = groups.into_values().rev();
    groups.map(|entry_points| Group { entry_points, extent: Extent::Reachable }).collect()
}

/// The exact name of a global, as files record it.
pub(crate) fn name_bytes(module: &Module, id: GlobalId) -> Vec<u8> {
    module.bytes(module.global(id).name().unwrap_or(Symbol::EMPTY)).into_owned()
}

fn is_entry_point(module: &Module, kernels: &Kernels, id: GlobalId, options: &Options) -> bool {
    let is_kernel = match options.compat {
        Compat::Mid2024 => sycl::convention(module, id) == Some(CallingConv::SPIR_KERNEL),
        Compat::Late2025 => kernels.contains(id),
    };
    is_kernel
        || match options.entry_points {
            EntryPoints::KernelsAndExternal => {
                let name = module.global_name(id);
                sycl::has_attribute(module, id, attribute::MODULE_ID)
                    && !sycl::is_builtin_name(name)
                    && !name.starts_with("__builtin_")
            }
            EntryPoints::KernelsAndVirtual => {
                sycl::has_attribute(module, id, attribute::INDIRECTLY_CALLABLE)
            }
        }
}

/// Spelled exactly as upstream spells it, so that images get the same numbers.
fn source_key(module: &Module, id: GlobalId, compat: Compat) -> Vec<u8> {
    let is_known = |it: &_| compat != Compat::Mid2024 || !matches!(it, KeyPart::NewerAttribute(_));
    key(module, id, SOURCE_KEY.into_iter().filter(is_known))
}

/// Equal for entry points that can be in one image, whatever their source files.
pub(crate) fn requirement_key(module: &Module, id: GlobalId) -> Vec<u8> {
    let of_file = [attribute::MODULE_ID, attribute::OPT_LEVEL].map(KeyPart::Attribute);
    key(module, id, SOURCE_KEY.into_iter().filter(|it| !of_file.contains(it)))
}

fn key(module: &Module, id: GlobalId, parts: impl Iterator<Item = KeyPart>) -> Vec<u8> {
    let mut key = Vec::new();
    for part in parts {
        match part {
            KeyPart::Attribute(name) | KeyPart::NewerAttribute(name) => {
                let value = sycl::attribute_value(module, id, name).unwrap_or(Symbol::EMPTY);
                key.extend_from_slice(&module.bytes(value));
            }
            KeyPart::Integers(kind) | KeyPart::SortedIntegers(kind) => {
                let mut values: Vec<_> = sycl::attached_integers(module, id, kind).collect();
                if matches!(part, KeyPart::SortedIntegers(_)) {
                    values.sort_unstable();
                }
                key.extend(values.iter().flat_map(|value| format!("-{value}").into_bytes()));
            }
            KeyPart::Strings(kind) => {
                for value in sycl::attached(module, id, kind).filter_map(|it| it.as_string()) {
                    key.push(b'-');
                    key.extend_from_slice(&module.bytes(value));
                }
            }
        }
        key.push(b'-');
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_key_is_spelled_as_upstream_spells_it() {
        let text = br#"
            define spir_kernel void @k() "sycl-module-id"="a.cpp" "sycl-optlevel"="2"
                !sycl_used_aspects !0 { ret void }
            !0 = !{i32 -1, !1, i32 10}
            !1 = !{!"fp64", i32 6}"#;
        let module = Module::parse(text).unwrap();
        let key = |compat| source_key(&module, module.global_ids()[0], compat);
        assert_eq!(key(Compat::Late2025), b"a.cpp-----6-10-4294967295----2---");
        assert_eq!(key(Compat::Mid2024), b"a.cpp----6-10-4294967295----2---");
    }
}
