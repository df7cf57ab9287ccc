//! Keeping each `device_image_scope` variable in one image.
//!
//! The host reads and writes such a variable in the one image that has it, so a second copy gives
//! wrong values. Every step here passes each edge of the graph at most twice.

use std::collections::VecDeque;

use kerf_ir::{GlobalId, Linkage, Module};
use kerf_passes::{CallGraph, Edge, EdgeKind, sycl};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::grouping::{self, Group};
use crate::{Error, Options};

/// An image: a group, or one half of it if its ESIMD code is written apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Home {
    pub group: usize,
    pub is_esimd_half: bool,
}

/// The variables with `device_image_scope`, and the code and data that lead to them.
pub(crate) struct ScopedVariables<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    options: &'a Options,
    variables: Vec<GlobalId>,
}

/// Where the variables belong.
#[derive(Debug, Default)]
pub(crate) struct Homes {
    /// The variables that some image uses.
    pub variables: FxHashMap<GlobalId, Home>,
    /// Those, and all else that would bring one of them into an image, but for lists of globals.
    pub holders: FxHashMap<GlobalId, Home>,
}

fn is_mention(edge: Edge) -> bool {
    !matches!(edge.kind, EdgeKind::IndirectCall | EdgeKind::Candidate)
}

impl<'a> ScopedVariables<'a> {
    /// `None` if the module has none.
    pub fn find(module: &'a Module, graph: &'a CallGraph, options: &'a Options) -> Option<Self> {
        let ids = module.global_ids().iter().copied();
        let variables: Vec<_> = ids.filter(|&id| sycl::has_image_scope(module, id)).collect();
        (!variables.is_empty()).then_some(Self { module, graph, options, variables })
    }

    fn is_in_esimd_half(&self, entry_point: GlobalId) -> bool {
        self.options.split_esimd && sycl::is_esimd(self.module, entry_point)
    }

    /// Entry points with equal keys can be in one image.
    fn merge_key(&self, entry_point: GlobalId) -> (Vec<u8>, bool) {
        (grouping::requirement_key(self.module, entry_point), self.is_in_esimd_half(entry_point))
    }

    /// Joins the groups that use one variable, or may do so through a pointer, if they agree in
    /// their requirements. A joined group takes the place of the first of them.
    pub fn merge(&self, groups: Vec<Group>) -> Vec<Group> {
        let users = self.graph.reaching(self.variables.iter().copied(), |_| true);
        let users: FxHashSet<_> = users.into_iter().collect();
        let entry_points = groups.iter().flat_map(|group| &group.entry_points).copied();
        let mut indices = FxHashMap::default();
        let mut sets = UnionFind::new_empty();
        let mut join = |vertices: [_; 2]| -> usize {
            let [a, b] =
                vertices.map(|vertex| *indices.entry(vertex).or_insert_with(|| sets.new_set()));
            sets.union(a, b);
            a
        };
        // A signature counts only if one of its candidates does.
        let mut signatures = FxHashSet::default();
        for &id in &users {
            let candidacies = self.graph.edges_to(id.into()).filter(|edge| !is_mention(*edge));
            signatures.extend(candidacies.map(|edge| edge.from));
        }
        let follow = |edge: Edge| match edge.to.as_global() {
            Some(id) => users.contains(&id),
            None => signatures.contains(&edge.to),
        };
        let mut pending =
            Vec::from_iter(entry_points.filter(|id| users.contains(id)).map(Into::into));
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(vertex) = pending.pop() {
            for edge in self.graph.edges_from(vertex).filter(|&edge| follow(edge)) {
                join([edge.from, edge.to]);
                pending.extend(seen.insert(edge.to).then_some(edge.to));
            }
        }
        let anchors: Vec<_> = (groups.iter())
            .map(|group| {
                let mut using = group.entry_points.iter().copied().filter(|id| users.contains(id));
                let first = using.next()?;
                using.for_each(|other| _ = join([first.into(), other.into()]));
                Some((join([first.into(); 2]), self.merge_key(first)))
            })
            .collect();

        let mut merged: Vec<Group> = Vec::new();
        let mut places = FxHashMap::default();
        for (group, anchor) in groups.into_iter().zip(anchors) {
            let place = anchor.map_or(merged.len(), |(index, key)| {
                *places.entry((sets.find_mut(index), key)).or_insert(merged.len())
            });
            match merged.get_mut(place) {
                Some(earlier) => earlier.absorb(group),
                None => merged.push(group),
            }
        }
        merged
    }

    /// Fails at the first variable that the entry points of two images mention.
    pub fn homes(&self, groups: &[Group]) -> Result<Homes, Error> {
        let users = self.graph.reaching(self.variables.iter().copied(), is_mention);
        let mut visitors: FxHashMap<_, Vec<(Home, GlobalId)>> =
            users.into_iter().map(|id| (id, Vec::new())).collect();
        let mut queue = VecDeque::new();
        for (group, entry_points) in groups.iter().map(|group| &group.entry_points).enumerate() {
            let home = |id| Home { group, is_esimd_half: self.is_in_esimd_half(id) };
            queue.extend(entry_points.iter().map(|&id| (id, home(id), id)));
        }
        while let Some((id, home, entry_point)) = queue.pop_front() {
            // Two images are enough to know of a conflict.
            let is_news = |seen: &&mut Vec<(Home, _)>| {
                seen.len() < 2 && seen.iter().all(|(other, _)| *other != home)
            };
            let Some(seen) = visitors.get_mut(&id).filter(is_news) else { continue };
            seen.push((home, entry_point));
            let mentioned = self.graph.edges_from(id.into()).filter(|&edge| is_mention(edge));
            queue.extend(
                mentioned.filter_map(|edge| Some((edge.to.as_global()?, home, entry_point))),
            );
        }

        let mut homes = Homes::default();
        for &variable in &self.variables {
            match visitors[&variable][..] {
                [(home, _)] => _ = homes.variables.insert(variable, home),
                [(_, first), (_, second)] => return Err(self.conflict(variable, [first, second])),
                _ => {}
            }
        }
        for (variable, &home) in
            self.variables.iter().filter_map(|id| Some((*id, homes.variables.get(id)?)))
        {
            let is_new = |edge: Edge| {
                let user = edge
                    .from
                    .as_global()
                    .filter(|id| is_mention(edge) && !homes.holders.contains_key(id));
                user.is_some_and(|id| self.module.global(id).linkage != Linkage::Appending)
            };
            let holders = self.graph.reaching([variable], is_new);
            homes.holders.extend(holders.into_iter().map(|id| (id, home)));
        }
        Ok(homes)
    }

    fn conflict(&self, variable: GlobalId, kernels: [GlobalId; 2]) -> Error {
        let paths = kernels.map(|kernel| {
            let edges = self.graph.shortest_path(kernel, |id| id == variable, is_mention);
            let steps = edges.into_iter().flatten().filter_map(|edge| edge.to.as_global());
            [kernel]
                .into_iter()
                .chain(steps)
                .map(|id| sycl::readable_name(self.module, id))
                .collect()
        });
        Error::SharedImageScope {
            variable: self.module.global_name(variable).to_owned(),
            paths,
            can_merge: self.merge_key(kernels[0]) == self.merge_key(kernels[1]),
        }
    }
}
