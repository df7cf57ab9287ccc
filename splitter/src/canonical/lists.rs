//! Named metadata, to which every input of a link adds its own entries.

use std::sync::Arc;

use indexmap::IndexSet;
use kerf_ir::{Metadata, Module, NamedMetadata, NodeId};
use kerf_passes::metadata_lists::{
    Annotations, ListIndex, registrations, set_unless_empty, subjects,
};
use kerf_passes::sycl::{self, metadata};
use rustc_hash::{FxHashMap, FxHashSet};

use super::content;
use super::units::UNIT_LIST;

/// What a list means, and so what an image may do to it.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Neither order nor repeats matter, as is usual where a linker joins lists in any order.
    Set,
    /// A set whose first entry stays first, because the SPIR-V translator reads only that one.
    FirstCounts,
    /// Linker options: their order matters, and repeats can be dropped.
    Options,
    /// Entries are referred to by position, so the list is left as it is.
    Sequence,
    /// Nothing reads the list after the link, so it is dropped.
    Spent,
    /// Another step of the clean-up prunes the list.
    Pruned,
}

fn kind(name: &str) -> Kind {
    match name {
        "spirv.Source" | "spirv.MemoryModel" => Kind::FirstCounts,
        "llvm.linker.options" | "llvm.dependent-libraries" => Kind::Options,
        "llvm.debugify" | "llvm.mir.debugify" | "sycl-esimd-split-status" => Kind::Sequence,
        _ if name.starts_with("sycl.specialization-constants") => Kind::Sequence,
        "sycl_types_that_use_aspects" => Kind::Spent,
        UNIT_LIST | metadata::REGISTERED_KERNELS | metadata::ASPECTS => Kind::Pruned,
        _ if Annotations::LISTS.contains(&name) => Kind::Pruned,
        _ => Kind::Set,
    }
}

/// The lists of the whole module, sorted and indexed once.
#[derive(Debug)]
pub(crate) struct Lists {
    indices: Vec<(String, ListIndex)>,
    /// The entries of `!sycl_aspects` by number. The first name for a number counts.
    aspects: FxHashMap<u64, NodeId>,
}

impl Lists {
    pub fn new(source: &Module) -> Self {
        let index = |(name, nodes): (String, Arc<[NodeId]>)| {
            let entries = || Vec::from_iter(IndexSet::<_>::from_iter(nodes.iter().copied()));
            let index = match kind(&name) {
                // An empty list can serve as a flag, so it is left as it is.
                Kind::Set | Kind::FirstCounts if nodes.is_empty() => return None,
                Kind::Sequence | Kind::Pruned => return None,
                Kind::Spent => ListIndex::default(),
                Kind::Options => index(source, entries(), usize::MAX),
                Kind::FirstCounts => index(source, entries(), 1),
                Kind::Set => index(source, entries(), 0),
            };
            Some((name, index))
        };
        let pairs = source.named_metadata(metadata::ASPECTS).unwrap_or_default().iter().rev();
        Self {
            indices: all_lists(source).into_iter().filter_map(index).collect(),
            aspects: pairs
                .filter_map(|&pair| Some((sycl::named_aspect(source, pair)?.0, pair)))
                .collect(),
        }
    }

    /// Drops repeated entries, and those about globals or aspects that `image` lacks.
    pub fn prune(&self, image: &mut Module) {
        for (name, index) in &self.indices {
            let entries = index.entries_for(image);
            set_unless_empty(image, name, entries);
        }
        let mut numbers = Vec::new();
        for kind in metadata::ASPECT_LISTS.iter().filter(|_| !self.aspects.is_empty()) {
            let ids = image.global_ids().iter();
            numbers.extend(ids.flat_map(|&id| sycl::attached_integers(image, id, kind)));
        }
        numbers.sort_unstable();
        numbers.dedup();
        let pairs = numbers.iter().filter_map(|number| self.aspects.get(number).copied());
        set_unless_empty(image, metadata::ASPECTS, pairs.collect());
    }
}

/// Sorts entries by content and indexes them. The first `fixed` stay in place, and entries about
/// globals keep their relative order.
fn index(source: &Module, mut entries: Vec<NodeId>, fixed: usize) -> ListIndex {
    if let Some(rest) = entries.get_mut(fixed..) {
        rest.sort_by_cached_key(|&entry| {
            let is_general = subjects(source, entry).is_empty();
            is_general.then(|| content::key(source, Metadata::Node(entry)))
        });
    }
    ListIndex::new(entries.into_iter().map(|entry| (entry, subjects(source, entry))))
}

/// Sorts the lists of a cleaned image by name, and their entries by the order of its globals.
pub(super) fn sort(image: &mut Module) {
    sort_registrations(image);
    let places: FxHashMap<_, _> = image.global_ids().iter().copied().zip(0_usize..).collect();
    let mut lists = all_lists(image);
    lists.sort();
    for (name, nodes) in lists {
        let (kind, mut entries) = (kind(&name), nodes.to_vec());
        if kind == Kind::Set || Annotations::LISTS.contains(&&*name) {
            let mut seen = FxHashSet::default();
            entries.retain(|&entry| seen.insert(entry));
            entries.sort_by_cached_key(|&entry| {
                subjects(image, entry).iter().filter_map(|id| places.get(id)).min()
            });
        }
        image.remove_named_metadata(&name);
        if !(kind == Kind::Pruned && entries.is_empty()) {
            image.set_named_metadata(&name, entries);
        }
    }
}

fn sort_registrations(image: &mut Module) {
    let Some(mut entries) = registrations(image).map(Vec::from_iter) else { return };
    entries.sort_by_key(|entry| image.text(entry.public_name));
    entries.dedup_by_key(|entry| entry.node);
    let list = image.tuple(entries.iter().map(|entry| Metadata::Node(entry.node)));
    let list = Vec::from_iter((!entries.is_empty()).then_some(list));
    set_unless_empty(image, metadata::REGISTERED_KERNELS, list);
}

pub(super) fn all_lists(module: &Module) -> Vec<(String, Arc<[NodeId]>)> {
    let named = |list: &NamedMetadata| {
        let name = module.text(list.name);
        // A list cannot be set under a name that needs escapes.
        (!name.contains('\\')).then(|| (name.to_owned(), list.nodes.clone()))
    };
    module.all_named_metadata().iter().filter_map(named).collect()
}
