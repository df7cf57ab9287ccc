//! Selecting what a group of entry points needs from the whole module.

use std::sync::Arc;

use indexmap::IndexSet;
use kerf_ir::{AttrSetId, Global, GlobalId, Linkage, Module, SharedModule};
use kerf_passes::sycl::{self, Kernels, attribute};
use kerf_passes::used_lists;
use kerf_passes::{CallGraph, Edge, EdgeKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::copies::Vtables;
use crate::grouping::{Extent, Group};
use crate::image_scope::{Home, Homes};
use crate::kept_list::KeptList;
use crate::placement::{Placement, Plan};
use crate::{Compat, Options};

/// The whole module, and what is worked out about it once for all images.
#[derive(Debug)]
pub(crate) struct Extractor {
    source: Arc<SharedModule>,
    graph: Arc<CallGraph>,
    placement: Placement,
    vtables: Vtables,
    homes: Homes,
    /// Definitions that belong in the images of virtual functions, and that others only declare.
    virtual_functions: FxHashSet<GlobalId>,
    /// Those of them that are entry points, each with its group.
    virtual_homes: FxHashMap<GlobalId, usize>,
    /// Definitions that belong in their own group's image, and that others only declare.
    importable: FxHashSet<GlobalId>,
}

impl Extractor {
    pub fn new(
        module: Arc<SharedModule>,
        graph: Arc<CallGraph>,
        kernels: &Kernels,
        groups: &[Group],
        homes: Homes,
        marked_used: &FxHashSet<GlobalId>,
        options: &Options,
    ) -> Self {
        let definitions = || module.bodies().map(|(id, _)| id);
        let virtual_functions: FxHashSet<_> = definitions()
            .filter(|_| options.compat != Compat::Mid2024)
            .filter(|&id| sycl::has_attribute(&module, id, attribute::INDIRECTLY_CALLABLE))
            .collect();
        let virtual_homes = (groups.iter().enumerate())
            .flat_map(|(index, group)| group.entry_points.iter().map(move |&id| (id, index)))
            .filter(|(id, _)| virtual_functions.contains(id))
            .collect();
        let vtables = Vtables::find(&module, &graph, &virtual_functions);

        let importable: FxHashSet<_> = definitions()
            .filter(|&id| options.allow_dependencies && sycl::is_importable(&module, id))
            .collect();
        let placement = Placement::new(&Plan {
            module: &module,
            graph: &graph,
            kernels,
            groups,
            homes: &homes,
            vtables: &vtables,
            options,
            marked_used,
            is_left_to_others: &|id| importable.contains(&id) || virtual_functions.contains(&id),
        });
        Self {
            placement,
            vtables,
            virtual_homes,
            source: module,
            graph,
            homes,
            virtual_functions,
            importable,
        }
    }

    pub fn source(&self) -> &Arc<SharedModule> {
        &self.source
    }

    pub fn graph(&self) -> &Arc<CallGraph> {
        &self.graph
    }

    /// The variables that an image has whether or not its code uses them.
    pub fn variable_roots(&self, home: Home) -> impl Iterator<Item = GlobalId> {
        self.placement.roots(home)
    }

    pub fn is_vtable(&self, id: GlobalId) -> bool {
        self.vtables.contains(id)
    }

    /// Whether a global is kept to one image for the sake of `device_image_scope`.
    pub fn has_home(&self, id: GlobalId) -> bool {
        self.homes.holders.contains_key(&id)
    }

    /// Whether an edge leads from a list such as `@llvm.compiler.used` to a variable that belongs in
    /// another image than those that `is_here` accepts.
    pub fn lists_foreign_variable(&self, edge: Edge, is_here: impl Fn(Home) -> bool) -> bool {
        let home = edge.to.as_global().and_then(|id| self.homes.variables.get(&id));
        let is_list = |id| self.source.global(id).linkage == Linkage::Appending;
        home.is_some_and(|&home| !is_here(home)) && edge.from.as_global().is_some_and(is_list)
    }

    /// The definitions that the group needs, and declarations of what it leaves to other images.
    pub fn extract(&self, index: usize, group: &Group) -> Module {
        let owns_virtual_functions =
            group.entry_points.iter().any(|id| self.virtual_functions.contains(id));
        let is_foreign = |id| !owns_virtual_functions && self.virtual_functions.contains(&id);
        let is_imported =
            |id, edge: Edge| edge.kind != EdgeKind::Candidate && self.importable.contains(&id);

        let mut roots = group.entry_points.clone();
        match group.extent {
            Extent::WholeModule => roots.extend(self.source.global_ids()),
            Extent::Reachable => {
                roots.extend(self.variable_roots(Home { group: index, is_esimd_half: false }));
                let esimd_half = Home { group: index, is_esimd_half: true };
                roots.extend(self.placement.own_roots(esimd_half));
                roots.extend(self.vtables.kept_by(&group.entry_points));
            }
        }
        let lists = &self.placement.lists;
        roots.retain(|&id| lists.iter().all(|list| list.id != id));
        let mut entries = Vec::from_iter(lists.iter().flat_map(KeptList::general));
        let (mut needed, mut declared) =
            (IndexSet::<_, FxBuildHasher>::default(), FxHashSet::default());
        // An entry of a list comes with its subject, and may need more: an annotation has strings.
        while !(roots.is_empty() && entries.is_empty()) {
            for entry in entries.drain(..) {
                self.source.for_each_global_in(entry, |id| {
                    declared.insert(id);
                    roots.extend((!self.importable.contains(&id)).then_some(id));
                });
            }
            let new_roots = roots.drain(..).filter(|&id| !is_foreign(id) && !needed.contains(&id));
            let reached = self.graph.reachable(new_roots, |edge| {
                let Some(id) = edge.to.as_global() else { return true };
                let is_needed = edge.kind.needs_definition()
                    || !(is_foreign(id)
                        || is_imported(id, edge)
                        || self.lists_foreign_variable(edge, |home| home.group == index));
                declared.extend((!is_needed).then_some(id));
                is_needed && !needed.contains(&id)
            });
            entries.extend(
                lists.iter().flat_map(|list| reached.iter().flat_map(|&id| list.about(id))),
            );
            needed.extend(reached);
        }
        let needed = Vec::from_iter(needed);
        // What one edge only declares, another may have needed.
        for id in &needed {
            declared.remove(id);
        }

        let list_ids = lists.iter().map(|list| &list.id);
        let mut image = self.source.select(needed.iter().chain(&declared).chain(list_ids).copied());
        for list in lists {
            used_lists::set(&mut image, list.id, list.entries_for(&needed));
        }
        for id in declared {
            declare(&mut image, id);
        }
        for id in needed.into_iter().filter(|id| self.virtual_functions.contains(id)) {
            let belongs_elsewhere = self.virtual_homes.get(&id).is_some_and(|&home| home != index);
            if owns_virtual_functions && !belongs_elsewhere {
                export(image.global_mut(id));
            } else {
                // An alias, a block address or another virtual function needs this copy, which
                // must not pass for the real one.
                let attributes = image.global_attributes(id);
                let attributes =
                    image.without_attribute(attributes, attribute::INDIRECTLY_CALLABLE);
                image.set_global_attributes(id, attributes);
            }
        }
        image
    }
}

fn export(global: &mut Global) {
    global.dso_local |= global.linkage.is_local();
    global.linkage = Linkage::External;
}

/// Leaves a global to another image. The runtime must not take a declaration for a `device_global`.
pub(crate) fn declare(image: &mut Module, id: GlobalId) {
    image.global_mut(id).make_declaration();
    if sycl::has_image_scope(image, id) {
        image.set_global_attributes(id, AttrSetId::EMPTY);
    }
}
