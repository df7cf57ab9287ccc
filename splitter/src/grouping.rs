//! Finding the entry points, and deciding which of them share an image.

use std::collections::BTreeMap;

use kerf_ir::{CallingConv, GlobalId, Module, Symbol};
use kerf_passes::original_of_offset_clone;
use kerf_passes::sycl::{self, Kernels, attribute};

use crate::{Compat, Criterion, EntryPoints, Mode, Options, Pipeline, criteria};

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
        Compat::Late2025 | Compat::Mid2026 => kernels.contains(id),
    };
    is_kernel
        || match options.entry_points {
            EntryPoints::KernelsAndExternal => is_sycl_external(module, id),
            EntryPoints::KernelsAndVirtual => {
                sycl::has_attribute(module, id, attribute::INDIRECTLY_CALLABLE)
            }
        }
}

/// Whether a function is one that the source offers to other programs.
pub(crate) fn is_sycl_external(module: &Module, id: GlobalId) -> bool {
    let name = module.global_name(id);
    sycl::has_attribute(module, id, attribute::MODULE_ID)
        && !sycl::is_builtin_name(name)
        && !name.starts_with("__builtin_")
}

fn source_key(module: &Module, id: GlobalId, compat: Compat) -> Vec<u8> {
    let unknown = match compat {
        Compat::Mid2024 => Some(Criterion::VirtualFunctionSet),
        Compat::Late2025 => None,
        Compat::Mid2026 => Some(Criterion::RegisterAllocation),
    };
    criteria::key(module, id, |criterion| Some(criterion) != unknown)
}

/// Equal for entry points that can be in one image, whatever their source files.
pub(crate) fn requirement_key(module: &Module, id: GlobalId) -> Vec<u8> {
    criteria::key(module, id, |criterion| {
        !matches!(criterion, Criterion::SourceFile | Criterion::OptimizationLevel)
    })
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
