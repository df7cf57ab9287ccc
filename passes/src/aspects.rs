//! The optional device features that functions use. `aspects.tsv` has their usual numbers.

use kerf_ir::{
    Attribute, Body, FloatKind, GlobalId, InstId, Metadata, Module, NodeId, Op, Operand, Signature,
    Type, TypeId,
};
use petgraph::Direction::{Incoming, Outgoing};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::VirtualCalls::Followed;
use crate::sycl::{self, attribute, metadata};
use crate::type_search::TypeSearch;
use crate::{CallGraph, Edge, EdgeKind, Vertex};

/// The numbers and names of `sycl::aspect` in intel/llvm of 2025. Compilers renumber them, so only
/// [a module's own](sycl::stated_aspect_names) are certain.
pub fn usual_aspects() -> impl Iterator<Item = (u32, &'static str)> {
    let rows = include_str!("aspects.tsv").lines().filter_map(|line| line.split_once('\t'));
    rows.filter_map(|(number, name)| Some((number.parse().ok()?, name)))
}

/// Turns each number in `!sycl_used_aspects` into its pair from `!sycl_aspects`, if it has one.
pub fn record_aspect_names(module: &mut Module) -> bool {
    let listed = module.named_metadata(metadata::ASPECTS).unwrap_or_default().iter().rev();
    let pairs: FxHashMap<_, _> =
        listed.filter_map(|&pair| Some((sycl::named_aspect(module, pair)?.0, pair))).collect();
    let mut renamed = FxHashMap::<NodeId, NodeId>::default();
    let mut changed = false;
    for id in module.global_ids().to_vec() {
        let Some(old) = module.attachment(id, metadata::USED_ASPECTS) else { continue };
        let new = *renamed.entry(old).or_insert_with(|| {
            let pair = |value| Some(Metadata::Node(*pairs.get(&sycl::integer(module, value)?)?));
            let values =
                Vec::from_iter(module.node(old).values().map(|value| pair(value).unwrap_or(value)));
            if module.node(old).values().eq(values.clone()) { old } else { module.tuple(values) }
        });
        if new != old {
            sycl::attach(module, id, metadata::USED_ASPECTS, new);
            changed = true;
        }
    }
    changed
}

/// Adds `fp16` and `fp64` to the `!sycl_used_aspects` of each function that uses such numbers or
/// needs one that does, or may call a virtual function that does. What is listed already stays.
pub fn infer_aspects(module: &mut Module) -> bool {
    let graph = CallGraph::new(module);
    let mut changed = false;
    for aspect in FloatAspect::ALL {
        let (number, mut uses) = (aspect.number(module), FloatUses::new(aspect));
        let lists_it = |module: &Module, id| {
            sycl::attached_integers(module, id, metadata::USED_ASPECTS).any(|used| used == number)
        };
        let users = (module.global_ids().iter().copied())
            .filter(|&id| lists_it(module, id) || uses.find(module, id).is_some());
        let users = graph.search(users, Incoming, Followed, |edge| passes_on_aspects(module, edge));

        for id in users {
            if module.global(id).body().is_some() && !lists_it(module, id) {
                let name = Metadata::String(module.intern(aspect.name()));
                let number = Metadata::Const(module.int(TypeId::I32, number as i64));
                let mut list = Vec::from_iter(sycl::attached(module, id, metadata::USED_ASPECTS));
                list.push(Metadata::Node(module.tuple([name, number])));
                let list = module.tuple(list);
                sycl::attach(module, id, metadata::USED_ASPECTS, list);
                changed = true;
            }
        }
    }
    changed
}

/// A virtual function is in an image of its own, so holding its address asks nothing of the device.
fn passes_on_aspects(module: &Module, edge: Edge) -> bool {
    let is_virtual = |id| sycl::has_attribute(module, id, attribute::INDIRECTLY_CALLABLE);
    matches!(edge.kind, EdgeKind::Call | EdgeKind::VirtualCall)
        || !edge.to.as_global().is_some_and(is_virtual)
}

/// How a function comes to need an aspect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AspectPath {
    /// The steps to `user`.
    pub edges: Vec<Edge>,
    /// The function that needs the aspect for itself.
    pub user: GlobalId,
    /// Where it does.
    pub place: AspectUse,
}

/// Where a function uses an aspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AspectUse {
    /// First in this instruction.
    Instruction(InstId),
    /// Only in a parameter or the result.
    Signature,
    /// Its `!sycl_used_aspects` says so, and that of nothing which it needs.
    Listed,
}

impl AspectPath {
    /// A shortest path from `start` to a use of the aspect with this name or number.
    ///
    /// `fp16` and `fp64` are found as [`infer_aspects`] finds them; any aspect also by the lists.
    pub fn find(module: &Module, graph: &CallGraph, start: GlobalId, aspect: &str) -> Option<Self> {
        let follow = |edge| passes_on_aspects(module, edge);
        let path_to = |user, place| {
            Some(Self { edges: graph.path(start, Followed, |id| id == user, follow)?, user, place })
        };
        let reached = graph.search([start], Outgoing, Followed, follow);
        let float = (FloatAspect::ALL.into_iter())
            .find(|float| float.name() == aspect || aspect.parse() == Ok(float.number(module)));
        if let Some(mut uses) = float.map(FloatUses::new) {
            let found = reached.iter().filter_map(|&id| Some((id, uses.find(module, id)?)));
            if let Some((user, place)) = found.min_by_key(|found| found.1 == AspectUse::Signature) {
                return path_to(user, place);
            }
        }

        let listed = sycl::stated_aspect_names(module).find(|pair| module.text(pair.1) == aspect);
        let number = listed.map(|(number, _)| number).or(float.map(|float| float.number(module)));
        let number = number.or(aspect.parse().ok());
        let is_it = |value: Metadata| match value.as_node() {
            Some(pair) => sycl::named_aspect(module, pair)
                .is_some_and(|pair| Some(pair.0) == number || module.text(pair.1) == aspect),
            None => sycl::integer(module, value).is_some_and(|used| Some(used) == number),
        };
        let lists_it = |id| sycl::attached(module, id, metadata::USED_ASPECTS).any(is_it);
        // The compiler lists an aspect on every caller too, so the user is where the listing ends.
        let listing = Vec::from_iter(reached.into_iter().filter(|&id| lists_it(id)));
        let users_of = |vertex| {
            let edges = graph.edges_to(vertex).filter(|&edge| follow(edge) && edge.from != edge.to);
            edges.map(|edge| edge.from)
        };
        let mut users: FxHashSet<_> = listing.iter().flat_map(|&id| users_of(id.into())).collect();
        let signatures =
            Vec::from_iter(users.iter().copied().filter(|user| user.as_global().is_none()));
        users.extend(signatures.into_iter().flat_map(users_of));
        let mut crossed = FxHashSet::default();
        for &id in &listing {
            let calls = graph.virtual_sets.cross(id.into(), Incoming, &mut crossed);
            users.extend(calls.into_iter().map(|call| call.from));
        }
        let users = users.into_iter().filter_map(Vertex::as_global);
        let callers = FxHashSet::from_iter(graph.search(users, Incoming, Followed, follow));
        let last = listing.iter().find(|id| !callers.contains(id)).or(listing.last())?;
        path_to(*last, AspectUse::Listed)
    }
}

/// An aspect that shows in the types of the code.
#[derive(Clone, Copy, PartialEq)]
enum FloatAspect {
    Fp16,
    Fp64,
}

impl FloatAspect {
    const ALL: [Self; 2] = [Self::Fp16, Self::Fp64];

    fn name(self) -> &'static str {
        match self {
            Self::Fp16 => "fp16",
            Self::Fp64 => "fp64",
        }
    }

    /// The module's own number for it, or else the one that all versions of DPC++ so far have.
    fn number(self, module: &Module) -> u64 {
        let listed =
            sycl::stated_aspect_names(module).find(|pair| module.text(pair.1) == self.name());
        listed.map_or(if self == Self::Fp16 { 5 } else { 6 }, |pair| pair.0)
    }
}

/// Finds the uses of a floating-point type: as the type of a value, of a stack slot, of what is
/// indexed or passed `byval`, or of a variable that is named, or as a member of one of those.
struct FloatUses(TypeSearch);

impl FloatUses {
    fn new(aspect: FloatAspect) -> Self {
        Self(TypeSearch::new(match aspect {
            FloatAspect::Fp16 => |ty| *ty == Type::Float(FloatKind::Half),
            FloatAspect::Fp64 => |ty| *ty == Type::Float(FloatKind::Double),
        }))
    }

    /// The use in a defined function itself, not in those that it calls.
    fn find(&mut self, module: &Module, id: GlobalId) -> Option<AspectUse> {
        let function = module.global(id).function()?;
        let body = function.body()?;
        match body.insts().find(|&inst| self.is_in_inst(module, body, inst)) {
            Some(inst) => Some(AspectUse::Instruction(inst)),
            None => (self.is_in_signature(module, module.signature(function.signature)))
                .then_some(AspectUse::Signature),
        }
    }

    fn is_in_signature(&mut self, module: &Module, signature: &Signature) -> bool {
        let attributes = signature.params.iter().flat_map(|&set| module.attributes(set));
        let mut types = attributes.filter_map(Attribute::type_argument).chain([signature.ty]);
        types.any(|ty| self.0.finds_in(module, ty))
    }

    fn is_in_inst(&mut self, module: &Module, body: &Body, inst: InstId) -> bool {
        let mut found = match body[inst].op {
            Op::Call(_, signature) => self.is_in_signature(module, module.signature(signature)),
            op => op.named_type().is_some_and(|ty| self.0.finds_in(module, ty)),
        };
        found |= self.0.finds_in(module, body[inst].ty);
        for &operand in body.operands(inst) {
            found |= self.0.finds_in(module, module.type_of(body, operand));
            let Operand::Const(constant) = operand else { continue };
            module.for_each_global_in(constant, |id| {
                let variable = module.global(id).variable();
                found |= variable.is_some_and(|variable| self.0.finds_in(module, variable.ty));
            });
        }
        found
    }
}
