//! The variables that list globals: `@llvm.compiler.used` and its like.
//!
//! Outside SPIR that list holds every device global. Were it whole in each image, the output would
//! grow with kernels × variables. So an entry may follow its subject into the images that have it.

use kerf_ir::{ConstId, ConstantKind, GlobalId, Module, Type};
use kerf_passes::CallGraph;
use rustc_hash::{FxHashMap, FxHashSet};

const USED_LISTS: [&str; 2] = ["llvm.compiler.used", "llvm.used"];
const NAMES: [&str; 3] = [USED_LISTS[0], "llvm.global.annotations", USED_LISTS[1]];

/// An entry, after its position.
type Entry = (usize, ConstId);

#[derive(Debug)]
pub(crate) struct KeptList {
    pub id: GlobalId,
    by_subject: FxHashMap<GlobalId, Vec<Entry>>,
    general: Vec<Entry>,
}

impl KeptList {
    /// The lists that differ between images, if entries follow the subjects that `leads` accepts.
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
        unused.map(index).filter(|it| !it.by_subject.is_empty()).collect()
    }

    /// The globals that entries follow, in no order.
    pub fn subjects(&self) -> impl Iterator<Item = GlobalId> {
        self.by_subject.keys().copied()
    }

    /// The entries that every image has.
    pub fn general(&self) -> impl Iterator<Item = ConstId> {
        self.general.iter().map(|it| it.1)
    }

    pub fn about(&self, subject: GlobalId) -> impl Iterator<Item = ConstId> {
        self.by_subject.get(&subject).into_iter().flatten().map(|it| it.1)
    }

    /// The list of an image that has these globals.
    pub fn entries_for(&self, globals: &[GlobalId]) -> Vec<ConstId> {
        let own = globals.iter().filter_map(|id| self.by_subject.get(id)).flatten();
        let mut entries = Vec::from_iter(own.chain(&self.general));
        entries.sort_unstable();
        entries.into_iter().map(|it| it.1).collect()
    }
}

pub(crate) fn find_all(module: &Module) -> impl Iterator<Item = GlobalId> {
    NAMES.into_iter().filter_map(|name| module.find_global(name))
}

/// The globals in `@llvm.used` and `@llvm.compiler.used`.
pub(crate) fn marked_used(module: &Module) -> FxHashSet<GlobalId> {
    let lists = USED_LISTS.into_iter().filter_map(|name| module.find_global(name));
    let entries = lists.flat_map(|list| entries(module, list));
    entries.filter_map(|&entry| subject(module, entry)).collect()
}

pub(crate) fn entries(module: &Module, list: GlobalId) -> &[ConstId] {
    let initializer = module.global(list).variable().and_then(|it| it.initializer);
    let is_array = matches!(module.ty(module.value_type(list)), Type::Array { .. });
    initializer.filter(|_| is_array).map_or(&[], |it| module.constant(it).operands())
}

/// The global that an entry is about. An annotation is a struct that starts with it.
pub(crate) fn subject(module: &Module, mut entry: ConstId) -> Option<GlobalId> {
    loop {
        let constant = module.constant(entry);
        match constant.as_global() {
            Some(id) => return Some(id),
            None => entry = *constant.operands().first()?,
        }
    }
}

/// Gives a list these entries, or removes it if there are none.
pub(crate) fn set(image: &mut Module, list: GlobalId, entries: Vec<ConstId>) {
    let Some(&first) = entries.first() else { return image.retain_globals(|id| id != list) };
    let element = image.constant(first).ty;
    let ty = image.intern_type(Type::Array { len: entries.len() as u64, element });
    let initializer = image.intern_constant(ty, ConstantKind::Aggregate(entries.into()));
    if let Some(variable) = image.global_mut(list).variable_mut() {
        (variable.ty, variable.initializer) = (ty, Some(initializer));
    }
}
