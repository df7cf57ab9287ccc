//! Which entry points could notice that they are in different images.
//!
//! Each image has its own copy of a variable and of a function. So entry points stay together if
//! they reach one global whose copies could be told apart, called *single* here:
//!
//! ```text
//! a ─▶ bump ─▶ @counter ◀─ b      c ─▶ sqrt ◀─ d      gives {a, b}, {c}, {d}
//! ```
//!
//! Code is *opaque* if the graph does not show all that it may reach, or all that may reach it. The
//! entry points with such code form one cluster, with the users of all that it could get at.

use indexmap::IndexMap;
use kerf_ir::{Body, ConstantKind, GlobalId, Module};
use kerf_passes::sycl::{self, Kernels, attribute};
use kerf_passes::{CallGraph, Edge, EdgeKind, original_of_offset_clone};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::kept_addresses;
use crate::Options;
use crate::canonical::Words;

/// Work-group memory does not outlive a launch.
const LOCAL_ADDRESS_SPACE: u32 = 3;
/// Where the device library notes a failed `assert`, and the only function that reads the note.
const ASSERT_RECORD: &str = "SPIR_AssertHappenedMem";
const ASSERT_READER: &str = "__devicelib_assert_read";

const CALLED_THROUGH_POINTERS: [&str; 2] =
    [attribute::INDIRECTLY_CALLABLE, attribute::REFERENCED_INDIRECTLY];

pub(super) struct Ties<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    kernels: &'a Kernels,
    opaque: FxHashSet<GlobalId>,
    /// The single globals that opaque code may get at without an edge.
    exposed: FxHashSet<GlobalId>,
    /// The single and the opaque globals, and all that reaches one. Nothing else ties its users.
    tying: FxHashSet<GlobalId>,
}

impl<'a> Ties<'a> {
    pub fn new(
        module: &'a Module,
        graph: &'a CallGraph,
        kernels: &'a Kernels,
        options: &Options,
    ) -> Self {
        let ids = || module.global_ids().iter().copied();
        let with_assembly = module.bodies().filter(|(_, body)| has_assembly(module, body));
        let mut opaque = FxHashSet::from_iter(with_assembly.map(|(id, _)| id));
        let named =
            if opaque.is_empty() { <_>::default() } else { Words::of(module).globals(module) };
        opaque.extend(ids().filter(|&id| {
            // A part would have to import a function that the whole image has.
            let is_import = options.allow_dependencies
                && !kernels.contains(id)
                && sycl::is_importable(module, id);
            is_import || is_opaque(module, graph, id)
        }));

        let mut single = single_variables(module, graph);
        let is_visible = |&id: &_| !module.global(id).linkage.is_local();
        let doors = (ids().filter(|&id| is_called_through_pointers(module, id)))
            .chain(single.iter().copied().filter(is_visible))
            .chain(named);
        let mut exposed = FxHashSet::from_iter(graph.reachable(doors, |_| true));
        exposed.retain(|id| single.contains(id));

        // The host finds a kernel by its name, so one that another calls must not be copied.
        single.extend(ids().filter(|&id| kernels.contains(id)));
        let tying = graph.reaching(single.union(&opaque).copied(), |_| true).into_iter().collect();
        Self { module, graph, kernels, opaque, exposed, tying }
    }

    /// Sorts the entry points of one group into the smallest sets that can be apart.
    pub fn clusters(&self, entry_points: &[GlobalId]) -> Vec<Vec<GlobalId>> {
        let is_tying = |edge: Edge| edge.to.as_global().is_some_and(|id| self.tying.contains(&id));
        let reached = self.graph.reachable(entry_points.iter().copied(), is_tying);
        let indices: FxHashMap<_, _> = reached.iter().copied().zip(0_usize..).collect();
        let mut sets = UnionFind::new(reached.len());
        for (index, &id) in reached.iter().enumerate() {
            let needs = self.graph.edges_from(id.into()).filter(|&edge| is_tying(edge));
            // The runtime looks for both versions of a kernel in one image.
            let partners = (needs.filter_map(|edge| edge.to.as_global()))
                .chain(original_of_offset_clone(self.module, id));
            for &partner in partners.filter_map(|partner| indices.get(&partner)) {
                sets.union(index, partner);
            }
        }

        let exports = entry_points.iter().filter(|&&id| !self.kernels.contains(id));
        let mut opaque = reached.iter().filter(|id| self.opaque.contains(id)).chain(exports);
        if let Some(first) = opaque.next() {
            for other in opaque.chain(reached.iter().filter(|id| self.exposed.contains(id))) {
                sets.union(indices[first], indices[other]);
            }
        }

        let mut clusters = IndexMap::<_, Vec<_>>::new();
        for id in entry_points {
            clusters.entry(sets.find_mut(indices[id])).or_default().push(*id);
        }
        clusters.into_values().collect()
    }
}

fn is_called_through_pointers(module: &Module, id: GlobalId) -> bool {
    CALLED_THROUGH_POINTERS.iter().any(|key| sycl::has_attribute(module, id, key))
}

fn is_opaque(module: &Module, graph: &CallGraph, id: GlobalId) -> bool {
    let is_function = |id| module.global(id).function().is_some();
    let is_undefined = is_function(id)
        && module.global(id).is_declaration()
        && !sycl::is_reserved_name(module.global_name(id));
    let handles_function_pointer = |edge: Edge| match edge.to.as_global() {
        Some(target) if is_function(target) => edge.kind != EdgeKind::Call,
        Some(_) => edge.kind == EdgeKind::Call,
        None => true,
    };
    is_undefined
        || [attribute::INDIRECTLY_CALLABLE, attribute::CALLS_INDIRECTLY]
            .iter()
            .any(|key| sycl::has_attribute(module, id, key))
        || graph.edges_from(id.into()).any(handles_function_pointer)
}

fn has_assembly(module: &Module, body: &Body) -> bool {
    let mut callees = body.insts().filter_map(|inst| body.call(inst)?.callee.as_const());
    callees.any(|callee| matches!(module.constant(callee).kind, ConstantKind::InlineAsm(_)))
}

/// The variables that hold state, and the constants whose address one kernel may leave for another.
fn single_variables(module: &Module, graph: &CallGraph) -> FxHashSet<GlobalId> {
    let reads_asserts = (module.find_global(ASSERT_READER))
        .is_some_and(|reader| graph.edges_to(reader.into()).next().is_some());
    let (mut single, mut constants) = (FxHashSet::default(), FxHashSet::default());
    for (id, global) in module.globals() {
        let Some(variable) = global.variable() else { continue };
        let name = module.global_name(id);
        let is_known_to_host = [attribute::DEVICE_GLOBAL_SIZE, attribute::UNIQUE_ID]
            .iter()
            .any(|key| sycl::has_attribute(module, id, key));
        let is_stateless = global.address_space == LOCAL_ADDRESS_SPACE
            || (global.is_declaration() && name.starts_with("__spirv_BuiltIn"))
            || global.section.is_some_and(|section| module.text(section) == "llvm.metadata")
            || (name == ASSERT_RECORD && !reads_asserts);
        if is_stateless && !is_known_to_host {
            continue;
        }
        if variable.constant && !variable.externally_initialized && !is_known_to_host {
            constants.insert(id);
        } else {
            single.insert(id);
        }
    }
    single.extend(kept_addresses::among(module, graph, &constants));
    single
}
