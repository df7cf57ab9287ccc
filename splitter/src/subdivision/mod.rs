//! Dividing a large group into parts that compile in parallel, and that an edit mostly leaves alone.
//!
//! Entry points that could notice the division form a cluster: see `ties`. Each cluster has a hash
//! of its name, and a part that is too large halves by the next bit of those hashes:
//!
//! ```text
//! 60 kernels ─┬─ 0: 22 kernels
//!             └─ 1: 38 kernels ─┬─ 10: 17 kernels
//!                               └─ 11: 21 kernels
//! ```
//!
//! A new kernel whose hash starts with `10` changes only that part, which at worst halves.

mod kept_addresses;
mod ties;

use kerf_ir::{Body, GlobalId, Module, Op};
use kerf_passes::CallGraph;
use kerf_passes::sycl::{self, Kernels};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::ties::Ties;
use crate::grouping::{Extent, Group};
use crate::{Mode, Options, Pipeline};

/// The size above which a part halves: about a second of a device compiler's work, in instructions.
const PART_LIMIT: usize = 20_000;
/// What a compiler spends on a kernel whatever its code, in instructions.
const KERNEL_COST: usize = 350;
/// How large two halves may be together, in percent of the whole. Both have the helpers they share.
const MAX_HALVES_PERCENT: usize = 150;

/// Replaces each large group by its parts, if the options ask for that.
pub(crate) fn subdivide(
    module: &Module,
    graph: &CallGraph,
    kernels: &Kernels,
    groups: Vec<Group>,
    options: &Options,
) -> Vec<Group> {
    let is_wanted =
        options.subdivide && options.mode == Mode::Auto && options.pipeline == Pipeline::PostLink;
    if !is_wanted || acts_on_whole_images(module) {
        return groups;
    }
    let sizes = Sizes::new(module, graph, kernels);
    let is_large = |group: &Group| {
        group.extent == Extent::Reachable && sizes.of(&group.entry_points) > PART_LIMIT
    };
    if !groups.iter().any(is_large) {
        return groups;
    }

    let ties = Ties::new(module, graph, kernels, options);
    let parts_of = |group: Group| {
        if !is_large(&group) {
            return vec![group];
        }
        let clusters = ties.clusters(&group.entry_points).into_par_iter();
        let mut clusters: Vec<_> = clusters.map(|members| Cluster::new(module, members)).collect();
        clusters.sort_by_key(|cluster| cluster.hash);
        let mut parts = Vec::new();
        Part::new(&clusters, &sizes).divide(&sizes, &mut parts);
        parts
    };
    groups.into_par_iter().flat_map_iter(parts_of).collect()
}

/// Whether the module has something that runs, or is set up, once for each image.
fn acts_on_whole_images(module: &Module) -> bool {
    sycl::sanitizer_table(module).is_some()
        || !module.assembly.is_empty()
        || ["llvm.global_ctors", "llvm.global_dtors"]
            .iter()
            .any(|list| module.find_global(list).is_some())
}

/// Entry points that have to share an image.
struct Cluster {
    hash: u64,
    members: Vec<GlobalId>,
}

impl Cluster {
    /// A clone's name extends that of its original, so it is never the smallest.
    fn new(module: &Module, members: Vec<GlobalId>) -> Self {
        let name =
            members.iter().map(|&id| sycl::readable_name(module, id)).min().unwrap_or_default();
        Self { hash: stable_hash(users_kernel(&name).unwrap_or(&name).as_bytes()), members }
    }
}

/// `parallel_for` over a range makes a second kernel, which rounds the range up. An edit changes both,
/// so the second goes by the name of the first:
///
/// ```text
/// sycl::_V1::detail::__pf_kernel_wrapper<Blur>                                Blur
/// sycl::_V1::detail::RoundedRangeKernel<sycl::_V1::item<1, true>, 1, Blur>    Blur
/// ```
fn users_kernel(name: &str) -> Option<&str> {
    let (template, arguments) = name.strip_prefix("sycl::_V1::detail::")?.split_once('<')?;
    let arguments = arguments.strip_suffix('>')?.trim_end();
    match template {
        "__pf_kernel_wrapper" => Some(arguments),
        "RoundedRangeKernel" | "RoundedRangeKernelWithKH" => {
            Some(arguments.split_once(">, ")?.1.split_once(", ")?.1)
        }
        _ => None,
    }
}

/// FNV-1a, stirred so that names which differ only at their ends differ in the first bits too.
/// Any change here makes every cached part useless.
fn stable_hash(name: &[u8]) -> u64 {
    let absorb = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let stir = |hash: u64| (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    stir(stir(name.iter().fold(0xcbf2_9ce4_8422_2325, absorb)))
}

/// The clusters whose hashes start alike, in the order of those hashes.
struct Part<'a> {
    clusters: &'a [Cluster],
    size: usize,
}

impl<'a> Part<'a> {
    fn new(clusters: &'a [Cluster], sizes: &Sizes<'_>) -> Self {
        Self { clusters, size: sizes.of(&members(clusters)) }
    }

    /// Each level takes a bit of the hash, so this recurses at most 64 deep.
    fn divide(self, sizes: &Sizes<'_>, parts: &mut Vec<Group>) {
        match self.halves(sizes) {
            Some(halves) => halves.into_iter().for_each(|half| half.divide(sizes, parts)),
            None => {
                let entry_points = members(self.clusters);
                parts.push(Group { entry_points, extent: Extent::Reachable });
            }
        }
    }

    /// The two sides of the first bit in which the hashes differ, if halving is worth its cost.
    fn halves(&self, sizes: &Sizes<'_>) -> Option<[Self; 2]> {
        if self.size <= PART_LIMIT {
            return None;
        }
        let bit = (self.clusters.first()?.hash ^ self.clusters.last()?.hash).checked_ilog2()?;
        let middle = self.clusters.partition_point(|cluster| (cluster.hash >> bit) & 1 == 0);
        let (low, high) = self.clusters.split_at(middle);
        let [low, high] = [low, high].map(|half| Self::new(half, sizes));
        ((low.size + high.size) * 100 <= self.size * MAX_HALVES_PERCENT).then_some([low, high])
    }
}

fn members(clusters: &[Cluster]) -> Vec<GlobalId> {
    clusters.iter().flat_map(|cluster| &cluster.members).copied().collect()
}

/// Estimates a compiler's work.
struct Sizes<'a> {
    graph: &'a CallGraph,
    by_function: FxHashMap<GlobalId, usize>,
}

impl<'a> Sizes<'a> {
    fn new(module: &Module, graph: &'a CallGraph, kernels: &Kernels) -> Self {
        let size = |(id, body)| {
            (id, instruction_count(body) + if kernels.contains(id) { KERNEL_COST } else { 0 })
        };
        Self { graph, by_function: module.bodies().map(size).collect() }
    }

    /// The size of an image with these entry points.
    fn of(&self, entry_points: &[GlobalId]) -> usize {
        let reached = self.graph.reachable(entry_points.iter().copied(), |_| true);
        reached.iter().filter_map(|id| self.by_function.get(id)).sum()
    }
}

fn instruction_count(body: &Body) -> usize {
    body.insts().filter(|&inst| !is_debug_info(body[inst].op)).count()
}

fn is_debug_info(op: Op) -> bool {
    matches!(op, Op::DebugRecord(_) | Op::AsMetadata | Op::ArgList)
}
