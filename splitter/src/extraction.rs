//! Selecting what a group of entry points needs from the whole module.

use kerf_ir::{Global, GlobalId, Linkage, Module, SharedModule};
use kerf_passes::sycl::{self, attribute};
use kerf_passes::{CallGraph, Edge, EdgeKind};
use rustc_hash::FxHashSet;

use crate::grouping::{Extent, Group};
use crate::{Compat, Options};

/// The whole module, and what is worked out about it once for all images.
#[derive(Debug)]
pub(crate) struct Extractor {
    source: SharedModule,
    graph: CallGraph,
    /// The variables that code outside the module may use, which every image therefore has.
    shared_roots: Vec<GlobalId>,
    /// Definitions that belong in the images of virtual functions, and that others only declare.
    virtual_functions: FxHashSet<GlobalId>,
    /// Definitions that belong in their own group's image, and that others only declare.
    importable: FxHashSet<GlobalId>,
}

impl Extractor {
    pub fn new(module: Module, options: &Options) -> Self {
        let graph = CallGraph::new(&module);
        let is_shared = |it: &Global| {
            it.variable().is_some() && !it.is_declaration() && !it.linkage.is_discardable()
        };
        let shared_roots =
            module.globals().filter(|(_, it)| is_shared(it)).map(|(id, _)| id).collect();
        let definitions = || module.bodies().map(|(id, _)| id);
        let virtual_functions = definitions()
            .filter(|_| options.compat != Compat::Mid2024)
            .filter(|&id| sycl::has_attribute(&module, id, attribute::INDIRECTLY_CALLABLE))
            .collect();
        let importable = definitions()
            .filter(|&id| options.allow_dependencies && sycl::is_importable(&module, id))
            .collect();
        Self {
            source: SharedModule::new(module),
            graph,
            shared_roots,
            virtual_functions,
            importable,
        }
    }

    pub fn source(&self) -> &Module {
        &self.source
    }

    /// The definitions that the group needs, and declarations of what it leaves to other images.
    pub fn extract(&self, group: &Group) -> Module {
        let owns_virtual_functions =
            group.entry_points.iter().any(|id| self.virtual_functions.contains(id));
        let is_foreign = |id| !owns_virtual_functions && self.virtual_functions.contains(&id);
        let is_imported =
            |id, edge: Edge| edge.kind != EdgeKind::Candidate && self.importable.contains(&id);

        let other_roots = match group.extent {
            Extent::WholeModule => self.source.global_ids(),
            Extent::Reachable => &self.shared_roots,
        };
        let roots = group.entry_points.iter().chain(other_roots).copied();
        let mut declared = FxHashSet::default();
        let needed = self.graph.reachable(roots.filter(|&id| !is_foreign(id)), |edge| {
            let Some(id) = edge.to.as_global() else { return true };
            let is_needed =
                edge.kind.needs_definition() || !(is_foreign(id) || is_imported(id, edge));
            declared.extend((!is_needed).then_some(id));
            is_needed
        });
        // What one edge only declares, another may have needed.
        for id in &needed {
            declared.remove(id);
        }

        let mut image = self.source.select(needed.iter().chain(&declared).copied());
        for id in declared {
            image.global_mut(id).make_declaration();
        }
        for id in needed.into_iter().filter(|id| self.virtual_functions.contains(id)) {
            if owns_virtual_functions {
                export(image.global_mut(id));
            } else {
                // An alias or block address needs this copy, which must not pass for the real one.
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
