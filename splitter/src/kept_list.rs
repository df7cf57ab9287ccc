//! `@llvm.compiler.used`, where it names variables that belong in one image.
//!
//! Outside SPIR that list holds every device global. Were it whole in each image, the output would
//! grow with kernels × variables.

use kerf_ir::{ConstId, ConstantKind, GlobalId, Module, Type};
use kerf_passes::CallGraph;
use rustc_hash::FxHashMap;

use crate::image_scope::Homes;

/// An entry, after its position.
type Entry = (usize, ConstId);

#[derive(Debug)]
pub(crate) struct KeptList {
    pub id: GlobalId,
    by_group: FxHashMap<usize, Vec<Entry>>,
    general: Vec<Entry>,
}

impl KeptList {
    /// `None` if all images get the same list.
    pub fn new(module: &Module, graph: &CallGraph, homes: &Homes) -> Option<Self> {
        let id = module.find_global("llvm.compiler.used")?;
        let entries = module.constant(module.global(id).variable()?.initializer?).operands();
        let mut list = Self { id, by_group: FxHashMap::default(), general: Vec::new() };
        for entry in entries.iter().copied().enumerate() {
            let mut home = None;
            module.for_each_global_in(entry.1, |id| home = home.or(homes.variables.get(&id)));
            home.map_or(&mut list.general, |it| list.by_group.entry(it.group).or_default())
                .push(entry);
        }
        (!list.by_group.is_empty() && graph.edges_to(id.into()).next().is_none()).then_some(list)
    }

    pub fn entries(&self, group: usize) -> Vec<ConstId> {
        let mut entries =
            Vec::from_iter(self.by_group.get(&group).into_iter().flatten().chain(&self.general));
        entries.sort_unstable();
        entries.into_iter().map(|it| it.1).collect()
    }

    /// Gives the list in `image` these entries, or removes it if there are none.
    pub fn set(&self, image: &mut Module, entries: Vec<ConstId>) {
        let Some(&first) = entries.first() else { return image.retain_globals(|id| id != self.id) };
        let element = image.constant(first).ty;
        let ty = image.intern_type(Type::Array { len: entries.len() as u64, element });
        let initializer = image.intern_constant(ty, ConstantKind::Aggregate(entries.into()));
        if let Some(variable) = image.global_mut(self.id).variable_mut() {
            (variable.ty, variable.initializer) = (ty, Some(initializer));
        }
    }
}
