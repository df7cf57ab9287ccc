//! Definitions that several images have, where the runtime links those images together.
//!
//! It does so for virtual functions and for `SYCL_EXTERNAL` functions that images take from each
//! other. Two strong definitions of one name then clash, so the copies have to merge.

use kerf_ir::{GlobalId, Linkage, Module};
use kerf_passes::sycl::{self, attribute};
use kerf_passes::{CallGraph, Edge, EdgeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::grouping::Group;
use crate::{Compat, Options};

/// Whether the runtime may link an image that has these functions to another.
pub(crate) fn is_linked(module: &Module, functions: &[GlobalId], options: &Options) -> bool {
    let names_a_set = |&id: &GlobalId| {
        [attribute::INDIRECTLY_CALLABLE, attribute::CALLS_INDIRECTLY]
            .iter()
            .any(|key| sycl::has_attribute(module, id, key))
    };
    options.allow_dependencies
        || (options.compat != Compat::Mid2024 && functions.iter().any(names_a_set))
}

/// The globals that lead to a virtual function, so that their images use its set.
pub(crate) fn set_users(
    module: &Module,
    graph: &CallGraph,
    options: &Options,
) -> FxHashSet<GlobalId> {
    let functions = module.global_ids().iter().copied().filter(|&id| {
        options.compat != Compat::Mid2024
            && sycl::has_attribute(module, id, attribute::INDIRECTLY_CALLABLE)
    });
    graph.reaching(functions, |_| true).into_iter().collect()
}

/// Lets each strong definition merge with its copies, but for those that `is_own` accepts.
pub(crate) fn weaken(image: &mut Module, is_own: impl Fn(GlobalId) -> bool) {
    let mut mentioned = FxHashSet::default();
    for &id in image.global_ids() {
        image.for_each_mention(id, |id| mentioned.extend([id]));
    }
    for id in image.global_ids().to_vec() {
        let global = image.global(id);
        let is_strong = match global.linkage {
            Linkage::External => !global.is_declaration(),
            // Of the linkages that merge, SPIR-V has only `linkonce_odr`. Weak functions stay as
            // upstream's tests expect them.
            Linkage::WeakOdr => global.variable().is_some() && sycl::targets_spir(image),
            _ => false,
        };
        if is_strong && !is_own(id) {
            // A backend may drop an unused `linkonce_odr`, which the host would then miss.
            let must_stay = is_known_to_host(image, id) && !mentioned.contains(&id);
            image.global_mut(id).linkage =
                if must_stay { Linkage::WeakOdr } else { Linkage::LinkOnceOdr };
        }
    }
}

fn is_known_to_host(module: &Module, id: GlobalId) -> bool {
    sycl::has_attribute(module, id, attribute::UNIQUE_ID)
}

/// Those of `variables` that the host knows and some entry point uses. A linked image that does not
/// use one goes without, since an unused copy could neither be dropped nor merge.
pub(crate) fn used_host_variables(
    module: &Module,
    graph: &CallGraph,
    groups: &[Group],
    variables: &[GlobalId],
) -> FxHashSet<GlobalId> {
    let known = variables.iter().copied().filter(|&id| is_known_to_host(module, id));
    let known: FxHashSet<_> = known.collect();
    if known.is_empty() {
        return known;
    }
    let entry_points = groups.iter().flat_map(|group| &group.entry_points).copied();
    graph.reachable(entry_points, |_| true).into_iter().filter(|id| known.contains(id)).collect()
}

/// The variables that hold the address of a virtual function, directly or through other data.
///
/// One belongs only where it is used. Anywhere else it would name functions that the runtime does
/// not link to that image.
#[derive(Debug)]
pub(crate) struct Vtables {
    all: FxHashSet<GlobalId>,
    /// Those that only other modules use, each by a function whose image keeps it for them.
    unused: FxHashMap<GlobalId, Vec<GlobalId>>,
}

impl Vtables {
    pub fn find(module: &Module, graph: &CallGraph, functions: &FxHashSet<GlobalId>) -> Self {
        let mut slots = FxHashMap::default();
        let functions = module.global_ids().iter().copied().filter(|id| functions.contains(id));
        let holders = graph.reaching(functions, |Edge { from, to, kind, .. }| {
            let (Some(holder), Some(held)) = (from.as_global(), to.as_global()) else {
                return false;
            };
            let holds = matches!(kind, EdgeKind::Initializer | EdgeKind::AliasTarget)
                && module.global(holder).linkage != Linkage::Appending;
            if holds {
                slots.insert(holder, slots.get(&held).copied().unwrap_or(held));
            }
            holds
        });

        let is_variable = |id: &GlobalId| module.global(*id).variable().is_some();
        let all = Vec::from_iter(holders.into_iter().filter(is_variable));
        let mut unused = FxHashMap::<_, Vec<_>>::default();
        for &id in &all {
            let is_used = graph.edges_to(id.into()).any(|edge| edge.from != edge.to);
            if !is_used && !module.global(id).linkage.is_discardable() {
                unused.entry(slots[&id]).or_default().push(id);
            }
        }
        Self { all: all.into_iter().collect(), unused }
    }

    pub fn contains(&self, id: GlobalId) -> bool {
        self.all.contains(&id)
    }

    /// The vtables that the image with these entry points has even though it does not use them.
    pub fn kept_by(&self, entry_points: &[GlobalId]) -> impl Iterator<Item = GlobalId> {
        entry_points.iter().filter_map(|id| self.unused.get(id)).flatten().copied()
    }
}
