//! The order of an image's globals.

use indexmap::IndexSet;
use kerf_ir::{GlobalId, Metadata, Module, base_name};
use kerf_passes::sycl::{self, attribute};
use kerf_passes::used_lists;

use super::content;
use crate::grouping::name_bytes;
use crate::kept_list;

/// Puts the entry points first, by name, and the rest as a walk from them reaches it.
///
/// What they do not reach starts further walks: what other modules can see, what a list such as
/// `@llvm.used` is about, those lists, and last the partners in comdats.
pub(super) fn sort(module: &mut Module, entry_points: &mut [GlobalId]) {
    entry_points.sort_by_cached_key(|&id| name_bytes(module, id));
    let lists = Vec::from_iter(kept_list::find_all(module));
    let mut walk = Walk::default();
    walk.start_at(module, entry_points.iter().copied());

    let is_visible = |id: &GlobalId| {
        let global = module.global(*id);
        !(global.linkage.is_local() || global.is_declaration() || lists.contains(id))
    };
    walk.start_at_new(module, module.global_ids().iter().copied().filter(is_visible));
    let entries = lists.iter().flat_map(|&list| used_lists::entries(module, list));
    walk.start_at_new(module, entries.filter_map(|&entry| used_lists::subject(module, entry)));

    for &list in &lists {
        let entries: IndexSet<_> = used_lists::entries(module, list).iter().copied().collect();
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_cached_key(|&entry| {
            used_lists::subject(module, entry).and_then(|id| walk.reached.get_index_of(&id))
        });
        if !entries.is_empty() {
            used_lists::set(module, list, entries);
        }
    }
    walk.start_at(module, lists);
    walk.start_at_new(module, module.global_ids().iter().copied());
    module.sort_globals_by_key(|_, id| walk.reached.get_index_of(&id));
}

#[derive(Default)]
struct Walk {
    reached: IndexSet<GlobalId>,
}

impl Walk {
    fn start_at(&mut self, module: &Module, roots: impl IntoIterator<Item = GlobalId>) {
        let mut next = self.reached.len();
        self.reached.extend(roots);
        while let Some(&id) = self.reached.get_index(next) {
            module.for_each_mention(id, |id| _ = self.reached.insert(id));
            next += 1;
        }
    }

    /// Takes the roots in an order of their own. Local names may differ only in their endings.
    fn start_at_new(&mut self, module: &Module, roots: impl Iterator<Item = GlobalId>) {
        let mut roots = Vec::from_iter(roots.filter(|id| !self.reached.contains(id)));
        roots.sort_by_cached_key(|&id| {
            let (global, name) = (module.global(id), module.global_name(id));
            if !global.linkage.is_local() && !name.is_empty() {
                return (name, None, Vec::new());
            }
            let unique_id = sycl::attribute_value(module, id, attribute::UNIQUE_ID);
            let contents = global
                .constants()
                .flat_map(|constant| content::key(module, Metadata::Const(constant)));
            (base_name(name), unique_id.map(|symbol| module.text(symbol)), contents.collect())
        });
        self.start_at(module, roots);
    }
}
