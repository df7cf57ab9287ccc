//! What each function, variable and alias needs, with the reason on each edge.
//!
//! Each signature of an indirect call is a vertex between the callers and the candidates. So 100
//! such calls and 100 functions whose address is taken make 200 edges, not 10,000.

use std::iter::successors;

use kerf_ir::{Body, ConstId, ConstantKind, GlobalId, GlobalKind, InstId, Module, Op, TypeId};
use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::order::printed_order;
use crate::sycl::{self, Kernels, attribute};
use crate::virtual_sets::VirtualSets;

/// A vertex of a [`CallGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vertex {
    /// A function, variable, alias or ifunc.
    Global(GlobalId),
    /// The type of an indirect call. It stands between the callers and the functions that they may
    /// reach, which takes one edge for each of them and not one for each pair.
    Signature(TypeId),
}

impl Vertex {
    /// The global that this is.
    pub fn as_global(self) -> Option<GlobalId> {
        if let Self::Global(id) = self { Some(id) } else { None }
    }
}

impl From<GlobalId> for Vertex {
    fn from(id: GlobalId) -> Self {
        Self::Global(id)
    }
}

/// Why one vertex needs another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EdgeKind {
    /// A function calls it by name.
    Call,
    /// A function uses its address in any other way.
    AddressTaken,
    /// A variable's initializer holds its address.
    Initializer,
    /// An alias stands for it, or an ifunc has it as its resolver.
    AliasTarget,
    /// A `blockaddress` points into it.
    BlockAddress,
    /// A function unwinds through it.
    Personality,
    /// A function calls through a pointer with this [`Vertex::Signature`].
    IndirectCall,
    /// It is a `"referenced-indirectly"` function with that [`Vertex::Signature`].
    Candidate,
    /// It is a virtual function in a set that a kernel's `"calls-indirectly"` names. The two are in
    /// different images, so this is no need: only an [`AspectPath`](crate::AspectPath) has it.
    VirtualCall,
}

/// Whether a walk takes [`EdgeKind::VirtualCall`]s.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VirtualCalls {
    Skipped,
    Followed,
}

impl EdgeKind {
    /// Whether the IR is invalid if the target is only declared.
    pub fn needs_definition(self) -> bool {
        matches!(self, Self::AliasTarget | Self::BlockAddress)
    }
}

/// An edge of a [`CallGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Edge {
    /// What has the need.
    pub from: Vertex,
    /// What is needed.
    pub to: Vertex,
    /// Why.
    pub kind: EdgeKind,
}

impl Edge {
    /// The first instruction that gives rise to it, if it leaves a function's code.
    pub fn site(self, module: &Module) -> Option<InstId> {
        let body = module.global(self.from.as_global()?).body()?;
        let mut scan = Scan::new(module, self.from);
        body.insts().find(|&inst| {
            scan.inst(body, inst);
            scan.edges.drain(..).any(|edge| edge == self)
        })
    }
}

/// The needs of a module's globals. Mentions in metadata and shared comdats are not needs.
///
/// A vertex has its edges in the order in which the globals at their other ends are printed, so
/// every walk is the same for the text and the bitcode of a module.
#[derive(Clone, Debug)]
pub struct CallGraph {
    graph: DiGraph<Vertex, EdgeKind>,
    indices: FxHashMap<Vertex, NodeIndex>,
    pub(crate) virtual_sets: VirtualSets,
}

impl CallGraph {
    /// Builds the graph, on rayon's current pool.
    pub fn new(module: &Module) -> Self {
        let kernels = Kernels::new(module);
        let globals = printed_order(module);
        let places: FxHashMap<_, _> = globals.iter().copied().zip(0..).collect();
        let edges: Vec<_> =
            globals.par_iter().map(|&id| edges_of(module, &kernels, &places, id)).collect();

        let mut graph = DiGraph::with_capacity(globals.len(), edges.iter().map(Vec::len).sum());
        let mut indices = FxHashMap::with_capacity_and_hasher(globals.len(), Default::default());
        // petgraph lists the edges of a vertex newest first.
        for edge in edges.iter().flatten().rev() {
            let [from, to] = [edge.from, edge.to]
                .map(|vertex| *indices.entry(vertex).or_insert_with(|| graph.add_node(vertex)));
            graph.add_edge(from, to, edge.kind);
        }
        Self { graph, indices, virtual_sets: VirtualSets::new(module) }
    }

    /// The edges to what `vertex` needs, each once.
    pub fn edges_from(&self, vertex: Vertex) -> impl Iterator<Item = Edge> {
        self.edges(vertex, Direction::Outgoing)
    }

    /// The edges from what needs `vertex`, each once.
    pub fn edges_to(&self, vertex: Vertex) -> impl Iterator<Item = Edge> {
        self.edges(vertex, Direction::Incoming)
    }

    fn edges(&self, vertex: Vertex, direction: Direction) -> impl Iterator<Item = Edge> {
        let index = self.indices.get(&vertex).into_iter();
        index.flat_map(move |&index| self.graph.edges_directed(index, direction)).map(|edge| Edge {
            from: self.graph[edge.source()],
            to: self.graph[edge.target()],
            kind: *edge.weight(),
        })
    }

    /// The roots and the globals that they reach by edges that `follow` accepts, nearest first.
    ///
    /// `follow` sees each edge that leads from a reached vertex to one that is not reached yet. The
    /// cost follows what is reached, not the size of the graph.
    pub fn reachable(
        &self,
        roots: impl IntoIterator<Item = GlobalId>,
        follow: impl FnMut(Edge) -> bool,
    ) -> Vec<GlobalId> {
        self.search(roots, Direction::Outgoing, VirtualCalls::Skipped, follow)
    }

    /// As [`CallGraph::reachable`], but against the edges: the targets and all that needs them.
    pub fn reaching(
        &self,
        targets: impl IntoIterator<Item = GlobalId>,
        follow: impl FnMut(Edge) -> bool,
    ) -> Vec<GlobalId> {
        self.search(targets, Direction::Incoming, VirtualCalls::Skipped, follow)
    }

    /// The edges of a shortest path from `start` to a global that `is_goal` accepts, by edges that
    /// `follow` accepts. It is empty if `start` is such a global.
    pub fn shortest_path(
        &self,
        start: GlobalId,
        is_goal: impl FnMut(GlobalId) -> bool,
        follow: impl FnMut(Edge) -> bool,
    ) -> Option<Vec<Edge>> {
        self.path(start, VirtualCalls::Skipped, is_goal, follow)
    }

    pub(crate) fn path(
        &self,
        start: GlobalId,
        virtual_calls: VirtualCalls,
        mut is_goal: impl FnMut(GlobalId) -> bool,
        mut follow: impl FnMut(Edge) -> bool,
    ) -> Option<Vec<Edge>> {
        let mut arrivals = FxHashMap::default();
        let reached = self.search([start], Direction::Outgoing, virtual_calls, |edge| {
            follow(edge) && arrivals.insert(edge.to, edge).is_none()
        });
        let goal = reached.into_iter().find(|&id| is_goal(id))?;
        let backwards = successors(arrivals.get(&goal.into()), |edge| arrivals.get(&edge.from));
        let mut path: Vec<_> = backwards.copied().collect();
        path.reverse();
        Some(path)
    }

    pub(crate) fn search(
        &self,
        roots: impl IntoIterator<Item = GlobalId>,
        direction: Direction,
        virtual_calls: VirtualCalls,
        mut follow: impl FnMut(Edge) -> bool,
    ) -> Vec<GlobalId> {
        let mut reached = FxHashSet::default();
        let mut queue: Vec<_> =
            roots.into_iter().map(Vertex::Global).filter(|&root| reached.insert(root)).collect();
        let (mut next, mut crossed) = (0, FxHashSet::default());
        while let Some(&vertex) = queue.get(next) {
            next += 1;
            let through_sets = match virtual_calls {
                VirtualCalls::Skipped => Vec::new(),
                VirtualCalls::Followed => self.virtual_sets.cross(vertex, direction, &mut crossed),
            };
            for edge in self.edges(vertex, direction).chain(through_sets) {
                let far = if direction == Direction::Outgoing { edge.to } else { edge.from };
                if !reached.contains(&far) && follow(edge) {
                    reached.insert(far);
                    queue.push(far);
                }
            }
        }
        queue.into_iter().filter_map(Vertex::as_global).collect()
    }
}

/// The edges that one global gives rise to: by the places of their targets, and last those to
/// signatures, in the order of the calls.
fn edges_of(
    module: &Module,
    kernels: &Kernels,
    places: &FxHashMap<GlobalId, usize>,
    id: GlobalId,
) -> Vec<Edge> {
    let global = module.global(id);
    let from = Vertex::Global(id);
    let mut scan = Scan::new(module, from);
    match &global.kind {
        GlobalKind::Variable(variable) => {
            scan.constants(variable.initializer, EdgeKind::Initializer)
        }
        GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) => {
            scan.constants([*target], EdgeKind::AliasTarget);
        }
        GlobalKind::Function(function) => {
            scan.constants(function.personality, EdgeKind::Personality);
            scan.constants(function.prefix, EdgeKind::AddressTaken);
            scan.constants(function.prologue, EdgeKind::AddressTaken);
            if let Some(body) = function.body() {
                body.insts().for_each(|inst| scan.inst(body, inst));
            }
            if sycl::has_attribute(module, id, attribute::REFERENCED_INDIRECTLY)
                && !kernels.contains(id)
            {
                let signature = Vertex::Signature(module.value_type(id));
                scan.edges.push(Edge { from: signature, to: from, kind: EdgeKind::Candidate });
            }
        }
    }
    scan.edges.sort_by_cached_key(|edge| {
        let place = edge.to.as_global().and_then(|id| places.get(&id));
        (place.copied().unwrap_or(usize::MAX), edge.kind)
    });
    scan.edges.dedup();
    scan.edges
}

/// Collects the edges that leave one global.
struct Scan<'a> {
    module: &'a Module,
    from: Vertex,
    edges: Vec<Edge>,
    /// Constants share their parts, so entering one twice could take exponential time.
    entered: FxHashSet<(ConstId, EdgeKind)>,
    signatures: FxHashSet<TypeId>,
}

impl<'a> Scan<'a> {
    fn new(module: &'a Module, from: Vertex) -> Self {
        let (edges, entered, signatures) = Default::default();
        Self { module, from, edges, entered, signatures }
    }

    fn add(&mut self, to: Vertex, kind: EdgeKind) {
        self.edges.push(Edge { from: self.from, to, kind });
    }

    fn inst(&mut self, body: &Body, inst: InstId) {
        let mut operands = body.operands(inst).iter().map(|operand| operand.as_const());
        if let Op::Call(_, signature) = body[inst].op {
            match operands.next().flatten() {
                Some(callee) => self.constants([callee], EdgeKind::Call),
                None => {
                    let ty = self.module.signature(signature).ty;
                    if self.signatures.insert(ty) {
                        self.add(Vertex::Signature(ty), EdgeKind::IndirectCall);
                    }
                }
            }
        }
        self.constants(operands.flatten(), EdgeKind::AddressTaken);
    }

    fn constants(&mut self, roots: impl IntoIterator<Item = ConstId>, kind: EdgeKind) {
        let mut roots = roots.into_iter();
        let mut pending = Vec::new();
        while let Some(id) = pending.pop().or_else(|| roots.next()) {
            let constant = self.module.constant(id);
            match constant.kind {
                ConstantKind::Global(global) => self.add(Vertex::Global(global), kind),
                ConstantKind::BlockAddress(function, _) => {
                    self.add(Vertex::Global(function), EdgeKind::BlockAddress);
                }
                _ if !constant.operands().is_empty() && self.entered.insert((id, kind)) => {
                    pending.extend(constant.operands());
                }
                _ => {}
            }
        }
    }
}
