//! The optional device features that functions use.

use kerf_ir::{
    Attribute, Body, FloatKind, GlobalId, InstId, Metadata, Module, NodeId, Op, Operand, Signature,
    Type, TypeId,
};
use rustc_hash::FxHashMap;

use crate::sycl::{self, attribute, metadata};
use crate::type_search::TypeSearch;
use crate::{CallGraph, Edge, EdgeKind};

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
            let values = Vec::from_iter(module.node(old).values().map(|it| pair(it).unwrap_or(it)));
            if module.node(old).values().eq(values.clone()) { old } else { module.tuple(values) }
        });
        if new != old {
            sycl::attach(module, id, metadata::USED_ASPECTS, new);
            changed = true;
        }
    }
    changed
}

/// Adds `fp16` and `fp64` to the `!sycl_used_aspects` of each function that [uses](FloatUses) such
/// numbers or needs one that does. What is listed already stays.
pub fn infer_aspects(module: &mut Module) -> bool {
    let graph = CallGraph::new(module);
    let mut changed = false;
    for aspect in FloatAspect::ALL {
        let (number, mut uses) = (aspect.number(module), FloatUses::new(aspect));
        let lists_it = |module: &Module, id| {
            sycl::attached_integers(module, id, metadata::USED_ASPECTS).any(|it| it == number)
        };
        let users = (module.global_ids().iter().copied())
            .filter(|&id| lists_it(module, id) || uses.find(module, id).is_some());
        let users = graph.reaching(users, |edge| passes_on_aspects(module, edge));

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
    edge.kind == EdgeKind::Call || !edge.to.as_global().is_some_and(is_virtual)
}

/// An aspect that shows in the types of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatAspect {
    /// `half`
    Fp16,
    /// `double`
    Fp64,
}

impl FloatAspect {
    const ALL: [Self; 2] = [Self::Fp16, Self::Fp64];

    /// The one with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Fp16 => "fp16",
            Self::Fp64 => "fp64",
        }
    }

    /// The module's own number for it, or else the one that all versions of DPC++ so far have.
    fn number(self, module: &Module) -> u64 {
        let listed = sycl::aspect_names(module).find(|it| module.text(it.1) == self.name());
        listed.map_or(if self == Self::Fp16 { 5 } else { 6 }, |it| it.0)
    }
}

/// Where a function uses a floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatUse {
    /// First in this instruction.
    Instruction(InstId),
    /// Only in a parameter or the result.
    Signature,
}

/// Finds the uses of a floating-point type: as the type of a value, of a stack slot, of what is
/// indexed or passed `byval`, or of a variable that is named, or as a member of one of those.
#[derive(Debug)]
pub struct FloatUses(TypeSearch);

impl FloatUses {
    /// A search, for the functions of one module.
    pub fn new(aspect: FloatAspect) -> Self {
        Self(TypeSearch::new(match aspect {
            FloatAspect::Fp16 => |ty| *ty == Type::Float(FloatKind::Half),
            FloatAspect::Fp64 => |ty| *ty == Type::Float(FloatKind::Double),
        }))
    }

    /// The use in a defined function itself, not in those that it calls.
    pub fn find(&mut self, module: &Module, id: GlobalId) -> Option<FloatUse> {
        let function = module.global(id).function()?;
        let body = function.body()?;
        match body.insts().find(|&inst| self.is_in_inst(module, body, inst)) {
            Some(inst) => Some(FloatUse::Instruction(inst)),
            None => (self.is_in_signature(module, module.signature(function.signature)))
                .then_some(FloatUse::Signature),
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
                found |= variable.is_some_and(|it| self.0.finds_in(module, it.ty));
            });
        }
        found
    }
}
