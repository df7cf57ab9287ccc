//! Reducing an image to what its entry points use.

use kerf_ir::{Attribute, GlobalId, Module, Symbol};
use kerf_passes::metadata_lists::{Annotations, RegisteredKernels};
use kerf_passes::sycl::{self, Kernels, attribute};
use kerf_passes::{DebugInfoPruner, internalize, remove_dead_globals};

use crate::canonical::Lists;
use crate::{Compat, Options};

/// The attributes of the functions that something outside an image may call.
pub(crate) const EXPORTING_ATTRIBUTES: [&str; 3] =
    [attribute::ENTRY_POINT, attribute::INDIRECTLY_CALLABLE, attribute::REFERENCED_INDIRECTLY];

/// Cleans up any selection from one module, as often as edits leave something dead in it.
#[derive(Debug)]
pub(crate) struct Cleaner {
    exports: Exports,
    annotations: Annotations,
    registered_kernels: Option<RegisteredKernels>,
    canonical_lists: Option<Lists>,
    debug_info: DebugInfoPruner,
}

/// Which functions keep their linkage.
#[derive(Debug)]
enum Exports {
    All,
    EntryPoints,
    KernelsAndImportable(Kernels),
}

impl Cleaner {
    pub fn new(source: &Module, kernels: &Kernels, options: &Options) -> Self {
        let (exports, registered_kernels) = match options.compat {
            Compat::Mid2024 => (Exports::All, None),
            _ if options.allow_dependencies => {
                (Exports::KernelsAndImportable(kernels.clone()), RegisteredKernels::new(source))
            }
            _ => (Exports::EntryPoints, RegisteredKernels::new(source)),
        };
        let mut debug_info = DebugInfoPruner::new(source);
        if options.canonical {
            debug_info = debug_info.with_all_unused(source);
        } else if options.prune_debug_info {
            debug_info = debug_info.with_unused_names(source);
        }
        let annotations = Annotations::new(source);
        let canonical_lists = options.canonical.then(|| Lists::new(source));
        Self { exports, annotations, registered_kernels, canonical_lists, debug_info }
    }

    /// An entry point that is discardable and unused is removed too, and leaves `entry_points`.
    pub fn clean(&self, image: &mut Module, entry_points: &mut Vec<GlobalId>) {
        match &self.exports {
            Exports::All => {}
            Exports::EntryPoints => {
                mark_entry_points(image, entry_points);
                internalize(image, |image, id| {
                    EXPORTING_ATTRIBUTES.iter().any(|key| sycl::has_attribute(image, id, key))
                });
            }
            Exports::KernelsAndImportable(kernels) => {
                internalize(image, |image, id| {
                    kernels.contains(id) || sycl::is_importable(image, id)
                });
            }
        }
        remove_dead_globals(image);
        entry_points.retain(|&id| image.contains(id));

        self.annotations.prune(image);
        if let Some(registered_kernels) = &self.registered_kernels {
            registered_kernels.prune(image);
        }
        if let Some(lists) = &self.canonical_lists {
            lists.prune(image);
        }
        // Last, since the lists above may lead to compile units.
        self.debug_info.prune_image(image, entry_points);
    }
}

fn mark_entry_points(image: &mut Module, entry_points: &[GlobalId]) {
    let mark = Attribute::String(image.intern(attribute::ENTRY_POINT), Symbol::EMPTY);
    for &id in entry_points {
        let attributes = image.with_attribute(image.global_attributes(id), mark.clone());
        image.set_global_attributes(id, attributes);
    }
}
