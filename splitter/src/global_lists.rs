//! The module-level lists that have entries for single globals.
//!
//! They grow with the number of kernels, so they are indexed once, and each image looks up the
//! entries of its own globals.

use kerf_ir::{GlobalId, Metadata, Module, NodeId, Symbol};
use kerf_passes::sycl::{self, metadata};
use rustc_hash::FxHashMap;

const EXECUTION_MODES: &str = "spirv.ExecutionMode";

/// An entry of a list, after its position.
type Entry = (usize, NodeId);

#[derive(Debug, Default)]
pub(crate) struct ListIndex {
    pub by_global: FxHashMap<GlobalId, Vec<Entry>>,
    /// The entries that are about no global.
    pub general: Vec<Entry>,
}

impl ListIndex {
    /// The list as `image` is to have it.
    pub fn entries_for(&self, image: &Module) -> Vec<NodeId> {
        let own = image.global_ids().iter().filter_map(|id| self.by_global.get(id)).flatten();
        let mut entries: Vec<_> = own.chain(&self.general).collect();
        entries.sort_unstable();
        entries.dedup();
        entries.into_iter().map(|&(_, node)| node).collect()
    }
}

/// The lists whose entries start with the address of their global.
#[derive(Debug)]
pub(crate) struct Annotations(Vec<(&'static str, ListIndex)>);

impl Annotations {
    pub const LISTS: [&str; 3] =
        [metadata::NVVM_ANNOTATIONS, metadata::AMDGCN_ANNOTATIONS, EXECUTION_MODES];

    pub fn new(source: &Module) -> Self {
        let index = |name| {
            let mut index = ListIndex::default();
            for entry @ (_, node) in source.named_metadata(name)?.iter().copied().enumerate() {
                match (sycl::annotated_global(source, node), source.node(node).get(0)) {
                    (Some(id), _) => index.by_global.entry(id).or_default().push(entry),
                    // Its global was removed before the split.
                    (None, Some(Metadata::Null | Metadata::Const(_))) => {}
                    (None, _) => index.general.push(entry),
                }
            }
            Some((name, index))
        };
        Self(Self::LISTS.into_iter().filter_map(index).collect())
    }

    /// Drops the entries of the globals that `image` lacks.
    pub fn prune(&self, image: &mut Module) {
        for (name, index) in &self.0 {
            let entries = index.entries_for(image);
            if entries.is_empty() && *name == EXECUTION_MODES {
                image.remove_named_metadata(name);
            } else {
                image.set_named_metadata(name, entries);
            }
        }
    }
}

/// `!sycl_registered_kernels`, whose entries name their function in a string.
#[derive(Debug)]
pub(crate) struct RegisteredKernels(ListIndex);

/// An entry of `!sycl_registered_kernels`.
pub(crate) struct Registration {
    pub node: NodeId,
    pub public_name: Symbol,
    pub function_name: Symbol,
}

impl RegisteredKernels {
    pub fn new(source: &Module) -> Option<Self> {
        let mut index = ListIndex::default();
        for (position, entry) in registrations(source)?.enumerate() {
            if let Some(id) = source.global_by_symbol(entry.function_name) {
                index.by_global.entry(id).or_default().push((position, entry.node));
            }
        }
        Some(Self(index))
    }

    /// Drops the entries of the functions that `image` lacks, and malformed ones.
    pub fn prune(&self, image: &mut Module) {
        let list = image.tuple(self.0.entries_for(image).into_iter().map(Metadata::Node));
        image.set_named_metadata(metadata::REGISTERED_KERNELS, [list]);
    }
}

/// The well-formed entries of `!sycl_registered_kernels`, if it has its one operand.
pub(crate) fn registrations(module: &Module) -> Option<impl Iterator<Item = Registration>> {
    let &[list] = module.named_metadata(metadata::REGISTERED_KERNELS)? else { return None };
    Some(module.node(list).children().filter_map(|node| {
        let [public, function] = module.node(node).fields else { return None };
        let (public_name, function_name) = (public.value.as_string()?, function.value.as_string()?);
        Some(Registration { node, public_name, function_name })
    }))
}
