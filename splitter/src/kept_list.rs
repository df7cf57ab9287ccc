//! The variables that list globals: `@llvm.compiler.used` and its like.
//!
//! Outside SPIR that list holds every device global. Were it whole in each image, the output would
//! grow with kernels × variables. So an entry may follow its subject into the images that have it.

use kerf_ir::{ConstId, GlobalId, Module};
use kerf_passes::CallGraph;
use kerf_passes::used_lists::{LLVM_COMPILER_USED, LLVM_USED, entries, subject};
use rustc_hash::FxHashMap;

const NAMES: [&str; 3] = [LLVM_COMPILER_USED, "llvm.global.annotations", LLVM_USED];

/// An entry with its position in the list.
type Entry = (usize, ConstId);

#[derive(Debug)]
pub(crate) struct KeptList {
    pub id: GlobalId,
    by_subject: FxHashMap<GlobalId, Vec<Entry>>,
    general: Vec<Entry>,
}

impl KeptList {
    /// Indexes the lists that differ between images. An entry whose subject `leads` accepts goes only
    /// to the images that have the subject; any other goes to all.
    pub fn all(module: &Module, graph: &CallGraph, leads: impl Fn(GlobalId) -> bool) -> Vec<Self> {
        let index = |id| {
            let mut list = Self { id, by_subject: FxHashMap::default(), general: Vec::new() };
            for entry in entries(module, id).iter().copied().enumerate() {
                match subject(module, entry.1).filter(|&id| leads(id)) {
                    Some(id) => list.by_subject.entry(id).or_default().push(entry),
                    None => list.general.push(entry),
                }
            }
            list
        };
        let unused = find_all(module).filter(|&id| graph.edges_to(id.into()).next().is_none());
        unused.map(index).filter(|list| !list.by_subject.is_empty()).collect()
    }

    /// The globals that entries follow, in no order.
    pub fn subjects(&self) -> impl Iterator<Item = GlobalId> {
        self.by_subject.keys().copied()
    }

    /// The entries that every image has.
    pub fn general(&self) -> impl Iterator<Item = ConstId> {
        self.general.iter().map(|&(_, entry)| entry)
    }

    pub fn about(&self, subject: GlobalId) -> impl Iterator<Item = ConstId> {
        self.by_subject.get(&subject).into_iter().flatten().map(|&(_, entry)| entry)
    }

    /// The list of an image that has these globals.
    pub fn entries_for(&self, globals: &[GlobalId]) -> Vec<ConstId> {
        let own = globals.iter().filter_map(|id| self.by_subject.get(id)).flatten();
        let mut entries = Vec::from_iter(own.chain(&self.general));
        entries.sort_unstable();
        entries.into_iter().map(|&(_, entry)| entry).collect()
    }
}

pub(crate) fn find_all(module: &Module) -> impl Iterator<Item = GlobalId> {
    NAMES.into_iter().filter_map(|name| module.find_global(name))
}
