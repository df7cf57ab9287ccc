//! Which images have a variable, or a listed function, that their code does not use.
//!
//! Upstream puts each in every image. The runtime needs less for a device global: it learns the size
//! from any image that lists it, and gives the address of its memory to each that does. So one goes
//! where it is used, and to a single *keeper* image if the runtime might otherwise never see it.
//! Canonical images treat other variables alike, or one new variable would change them all. The
//! exceptions are those that may have a use which the code does not show.

use kerf_ir::{Global, GlobalId, Linkage, Module};
use kerf_passes::sycl::{self, Kernels, attribute, metadata};
use kerf_passes::{CallGraph, Edge, EdgeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::canonical::Words;
use crate::copies::{self, Vtables};
use crate::grouping::Group;
use crate::image_scope::{Home, Homes};
use crate::kept_list::{self, KeptList};

#[derive(Debug)]
pub(crate) struct Placement {
    pub lists: Vec<KeptList>,
    /// What every image has.
    shared: Vec<GlobalId>,
    /// What every image has that other code may be linked to, since that code may use it.
    for_other_code: Vec<GlobalId>,
    /// The members of the two lists above that a runtime-linked image gets only if it uses them.
    used_host_variables: FxHashSet<GlobalId>,
    own: FxHashMap<Home, Vec<GlobalId>>,
    by_group: Vec<Exposure>,
}

/// What other code an image may meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    Alone,
    ExportsFunctions,
    LinkedByRuntime,
}

/// The facts of a split from which the placement follows.
pub(crate) struct Plan<'a> {
    pub module: &'a Module,
    pub graph: &'a CallGraph,
    pub kernels: &'a Kernels,
    pub groups: &'a [Group],
    pub homes: &'a Homes,
    pub vtables: &'a Vtables,
    pub options: &'a Options,
    /// What the input had in `@llvm.used` or `@llvm.compiler.used`.
    pub marked_used: &'a FxHashSet<GlobalId>,
    /// Whether images that mention this function only declare it.
    pub is_left_to_others: &'a dyn Fn(GlobalId) -> bool,
}

impl Placement {
    pub fn new(plan: &Plan<'_>) -> Self {
        let Plan { module, graph, groups, homes, options, .. } = *plan;
        // A sanitizer's runtime looks for its variables in each image, by their names.
        let is_sanitized = sycl::sanitizer_table(module).is_some();
        let is_visible = |global: &Global| {
            global.variable().is_some()
                && !global.is_declaration()
                && !global.linkage.is_discardable()
        };
        let is_plain = |id| !is_device_global(module, id) && !is_list(module, id);
        let may_move_one = options.canonical
            && (kept_list::find_all(module).next().is_some()
                || module.globals().any(|(id, global)| is_visible(global) && is_plain(id)));
        let named = if may_move_one { Words::of(module).globals(module) } else { <_>::default() };
        let goes_where_used = |id| {
            let is_movable = options.canonical
                && !(is_list(module, id) || named.contains(&id) || plan.has_hidden_use(id));
            !is_sanitized && (is_device_global(module, id) || is_movable)
        };

        let set_users = copies::set_users(module, graph, options);
        let mut placement = Self {
            lists: KeptList::all(module, graph, |id| {
                homes.variables.contains_key(&id) || goes_where_used(id)
            }),
            shared: Vec::new(),
            for_other_code: Vec::new(),
            used_host_variables: FxHashSet::default(),
            own: FxHashMap::default(),
            by_group: groups.iter().map(|group| plan.exposure(group, &set_users)).collect(),
        };
        let listed: FxHashSet<_> = placement.lists.iter().flat_map(KeptList::subjects).collect();
        let mut homeless = Vec::new();
        for (id, global) in module.globals() {
            let is_listed = listed.contains(&id) && !global.is_declaration();
            let home = if is_visible(global) { &homes.holders } else { &homes.variables }.get(&id);
            match home {
                _ if !(is_visible(global) || is_listed) || (plan.is_left_to_others)(id) => {}
                Some(&home) => placement.own.entry(home).or_default().push(id),
                None if plan.vtables.contains(id) => {}
                None if goes_where_used(id) => {
                    homeless.push(id);
                    placement
                        .for_other_code
                        .extend((is_visible(global) && is_plain(id)).then_some(id));
                }
                None => placement.shared.push(id),
            }
        }
        let widespread = [&placement.shared[..], &placement.for_other_code].concat();
        placement.used_host_variables =
            copies::used_host_variables(module, graph, groups, &widespread);
        placement.give_to_keeper(plan, homeless);
        placement
    }

    /// Gives the keeper those of `globals` that no other image is sure to have.
    fn give_to_keeper(&mut self, plan: &Plan<'_>, mut globals: Vec<GlobalId>) {
        if globals.is_empty() {
            return;
        }
        let Plan { module, graph, groups, .. } = *plan;
        let demands = Vec::from_iter(groups.iter().map(|group| plan.demands(group)));
        let keeper = (0..groups.len()).min_by_key(|&index| (demands[index], self.by_group[index]));
        let Some(keeper) = keeper else { return };

        let entry_points = groups.iter().flat_map(|group| &group.entry_points).copied();
        let used = FxHashSet::from_iter(graph.reachable(entry_points, |_| true));
        // A target's table omits the images that it cannot run, so a use counts only in an image
        // that demands no more than the keeper.
        let modest = groups.iter().zip(&demands).filter(|(_, demand)| **demand <= demands[keeper]);
        let lasting = (modest.flat_map(|(group, _)| &group.entry_points).copied())
            .filter(|&id| !module.global(id).linkage.is_discardable());
        let is_sure = |edge: Edge| {
            edge.kind != EdgeKind::Candidate
                && !edge.to.as_global().is_some_and(plan.is_left_to_others)
        };
        let surely_used = FxHashSet::from_iter(graph.reachable(lasting, is_sure));

        globals.retain(|id| {
            // A second copy of a variable that lives in its image would give wrong values.
            let may_be_copied =
                is_device_global(module, *id) && !sycl::has_image_scope(module, *id);
            !if may_be_copied { &surely_used } else { &used }.contains(id)
        });
        self.own.entry(Home { group: keeper, is_esimd_half: false }).or_default().extend(globals);
    }

    /// What an image has whether or not its code uses it.
    pub fn roots(&self, home: Home) -> impl Iterator<Item = GlobalId> {
        let exposure = self.by_group[home.group];
        let for_other_code =
            if exposure == Exposure::Alone { &[][..] } else { &self.for_other_code };
        let shared = self.shared.iter().chain(for_other_code).filter(move |id| {
            !(exposure == Exposure::LinkedByRuntime && self.used_host_variables.contains(id))
        });
        shared.copied().chain(self.own_roots(home))
    }

    /// The part of [`Self::roots`] that was given to this image in particular.
    pub fn own_roots(&self, home: Home) -> impl Iterator<Item = GlobalId> {
        self.own.get(&home).into_iter().flatten().copied()
    }
}

impl Plan<'_> {
    /// Whether a backend, linker or loader may look for a global in an image whose code does not
    /// name it. None of them looks for another image's kernel.
    fn has_hidden_use(&self, id: GlobalId) -> bool {
        let global = self.module.global(id);
        let is_for_tools =
            global.section.is_some() || sycl::is_reserved_name(self.module.global_name(id));
        !self.kernels.contains(id) && (is_for_tools || self.marked_used.contains(&id))
    }

    fn exposure(&self, group: &Group, set_users: &FxHashSet<GlobalId>) -> Exposure {
        if copies::is_linked(self.module, &group.entry_points, self.options)
            || group.entry_points.iter().any(|id| set_users.contains(id))
        {
            Exposure::LinkedByRuntime
        } else if group.entry_points.iter().all(|&id| self.kernels.contains(id)) {
            Exposure::Alone
        } else {
            Exposure::ExportsFunctions
        }
    }

    /// Whether some device may be unable to run the group's image.
    fn demands(&self, group: &Group) -> bool {
        const KINDS: [&str; 3] =
            [metadata::USED_ASPECTS, metadata::SUB_GROUP_SIZE, metadata::FIXED_TARGETS];
        group.entry_points.iter().any(|&id| {
            sycl::is_esimd(self.module, id)
                || KINDS.iter().any(|kind| sycl::attached(self.module, id, kind).next().is_some())
        })
    }
}

fn is_device_global(module: &Module, id: GlobalId) -> bool {
    sycl::has_attribute(module, id, attribute::DEVICE_GLOBAL_SIZE)
}

fn is_list(module: &Module, id: GlobalId) -> bool {
    module.global(id).linkage == Linkage::Appending
}
