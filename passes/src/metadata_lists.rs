//! Pruning named metadata, such as `!nvvm.annotations`, whose entries are about single globals.
//!
//! They grow with the number of kernels, so they are indexed once, and each image looks up the
//! entries of its own globals.

use kerf_ir::{GlobalId, Metadata, Module, NodeId, Symbol};
use rustc_hash::FxHashMap;

use crate::sycl::{self, metadata};

const EXECUTION_MODES: &str = "spirv.ExecutionMode";

/// An entry with its position in the list.
type Entry = (usize, NodeId);

/// The entries of one list, by the globals that they are about.
#[derive(Debug, Default)]
pub struct ListIndex {
    by_global: FxHashMap<GlobalId, Vec<Entry>>,
    /// The entries that are about no global.
    general: Vec<Entry>,
}

impl ListIndex {
    /// Indexes entries, each given with its subjects. An image keeps an entry if it has one of
    /// those, or if there are none.
    pub fn new<S: IntoIterator<Item = GlobalId>>(
        entries: impl IntoIterator<Item = (NodeId, S)>,
    ) -> Self {
        let mut index = Self::default();
        for (position, (node, subjects)) in entries.into_iter().enumerate() {
            let mut subjects = subjects.into_iter().peekable();
            if subjects.peek().is_none() {
                index.general.push((position, node));
            }
            for id in subjects {
                index.by_global.entry(id).or_default().push((position, node));
            }
        }
        index
    }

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
pub struct Annotations(Vec<(&'static str, ListIndex)>);

impl Annotations {
    pub const LISTS: [&str; 3] =
        [metadata::NVVM_ANNOTATIONS, metadata::AMDGCN_ANNOTATIONS, EXECUTION_MODES];

    pub fn new(source: &Module) -> Self {
        let with_subject = |&node: &NodeId| {
            match (sycl::annotated_global(source, node), source.node(node).get(0)) {
                // The entry's global was removed before the split.
                (None, Some(Metadata::Null | Metadata::Const(_))) => None,
                (subject, _) => Some((node, subject)),
            }
        };
        let index = |name| {
            let entries = source.named_metadata(name)?.iter().filter_map(with_subject);
            Some((name, ListIndex::new(entries)))
        };
        Self(Self::LISTS.into_iter().filter_map(index).collect())
    }

    /// Drops the entries of the globals that `image` lacks.
    pub fn prune(&self, image: &mut Module) {
        for (name, index) in &self.0 {
            let entries = index.entries_for(image);
            if *name == EXECUTION_MODES {
                set_unless_empty(image, name, entries);
            } else {
                image.set_named_metadata(name, entries);
            }
        }
    }
}

/// `!sycl_registered_kernels`, whose entries name their function in a string.
#[derive(Debug)]
pub struct RegisteredKernels(ListIndex);

/// An entry of `!sycl_registered_kernels`.
pub struct Registration {
    pub node: NodeId,
    pub public_name: Symbol,
    pub function_name: Symbol,
}

impl RegisteredKernels {
    pub fn new(source: &Module) -> Option<Self> {
        let entries = registrations(source)?.filter_map(|entry| {
            Some((entry.node, [source.global_by_symbol(entry.function_name)?]))
        });
        Some(Self(ListIndex::new(entries)))
    }

    /// Drops the entries of the functions that `image` lacks, and malformed ones.
    pub fn prune(&self, image: &mut Module) {
        let list = image.tuple(self.0.entries_for(image).into_iter().map(Metadata::Node));
        image.set_named_metadata(metadata::REGISTERED_KERNELS, [list]);
    }
}

/// The well-formed entries of `!sycl_registered_kernels`, if it has its one operand.
pub fn registrations(module: &Module) -> Option<impl Iterator<Item = Registration>> {
    let &[list] = module.named_metadata(metadata::REGISTERED_KERNELS)? else { return None };
    Some(module.node(list).children().filter_map(|node| {
        let [public, function] = module.node(node).fields else { return None };
        let (public_name, function_name) = (public.value.as_string()?, function.value.as_string()?);
        Some(Registration { node, public_name, function_name })
    }))
}

/// The globals among an entry's operands.
pub fn subjects(module: &Module, entry: NodeId) -> Vec<GlobalId> {
    let mut subjects = Vec::new();
    for constant in module.node(entry).values().filter_map(Metadata::as_const) {
        module.for_each_global_in(constant, |id| subjects.push(id));
    }
    subjects
}

/// Gives a list these entries, or removes the list if there are none.
pub fn set_unless_empty(image: &mut Module, name: &str, entries: Vec<NodeId>) {
    if entries.is_empty() {
        image.remove_named_metadata(name);
    } else {
        image.set_named_metadata(name, entries);
    }
}
