//! Which identified structs a module uses, in the order in which LLVM comes upon them.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::template::{Printer, Template, TypeSource};
use crate::model::debug_info::push_children_reversed;
use crate::model::module::UseListSubject;
use crate::model::strings::sym;
use crate::{
    Attribute, Body, ConstId, ConstantKind, GlobalId, InstId, Metadata, Module, NodeId, Op,
    Operand, SignatureId, Term, Type, TypeId,
};

struct Finder<'m> {
    module: &'m Module,
    seen: FxHashSet<TypeSource>,
    signatures: FxHashSet<SignatureId>,
    structs: Vec<TypeId>,
    enters_nodes: bool,
}

/// `rich` has the printed nodes that may mention a struct.
pub(super) fn identified_structs(
    module: &Module,
    globals: &[GlobalId],
    bodies: &[(GlobalId, Cow<'_, Template>)],
    rich: &[NodeId],
) -> Vec<TypeId> {
    let finder = |enters_nodes| Finder {
        module,
        seen: FxHashSet::default(),
        signatures: FxHashSet::default(),
        structs: Vec::new(),
        enters_nodes,
    };
    // Walking all metadata again would cost much, and nearly always find nothing.
    let mut in_nodes = finder(false);
    rich.iter().for_each(|&id| in_nodes.constants_of(id));
    let mut finder = finder(!in_nodes.structs.is_empty());

    let mut bodies = bodies.iter().peekable();
    for &id in globals {
        finder.ty(module.value_type(id));
        if let Some(function) = module.global(id).function()
            && finder.signatures.insert(function.signature)
        {
            attribute_types(module, function.signature, |ty| finder.ty(ty));
        }
        module.global(id).constants().for_each(|constant| finder.constant(constant));
        let Some((_, template)) = bodies.next_if(|entry| entry.0 == id) else { continue };
        match module.global(id).body().filter(|_| finder.enters_nodes) {
            Some(body) => body.insts().for_each(|inst| {
                type_sources(module, body, inst, &mut |source| finder.add(source))
            }),
            None => template.type_sources.iter().for_each(|&source| finder.add(source)),
        }
    }
    module
        .named_metadata
        .iter()
        .flat_map(|list| list.nodes.iter())
        .for_each(|&node| finder.node(node));

    // LLVM misses the types found below and prints text that it cannot read back, so kerf adds them.
    in_nodes.structs.into_iter().for_each(|ty| finder.ty(ty));
    for &id in globals.iter().filter(|&&id| module.global(id).variable().is_some()) {
        module
            .attributes(module.global_attributes(id))
            .iter()
            .for_each(|attribute| attribute_type(attribute, &mut |ty| finder.ty(ty)));
    }
    for order in &module.use_list_orders {
        if let UseListSubject::Value(Operand::Const(constant), _) = order.subject {
            finder.constant(constant);
        }
    }
    finder.structs
}

fn attribute_type(attribute: &Attribute, visit: &mut impl FnMut(TypeId)) {
    if let Attribute::Word(_, arguments) = attribute
        && let Some(Term::Type(ty)) = arguments.first()
    {
        visit(*ty);
    }
}

fn attribute_types(module: &Module, signature: SignatureId, mut visit: impl FnMut(TypeId)) {
    let attributes = module.signature(signature).sets().flat_map(|set| module.attributes(set));
    attributes.for_each(|attribute| attribute_type(attribute, &mut visit));
}

fn is_leaf(module: &Module, ty: TypeId) -> bool {
    ty <= TypeId::DOUBLE || matches!(module.ty(ty), Type::Pointer(_) | Type::Int(_))
}

impl Finder<'_> {
    fn add(&mut self, source: TypeSource) {
        match source {
            TypeSource::Type(ty) => self.ty(ty),
            TypeSource::Constant(constant) => self.constant(constant),
            TypeSource::Node(node) => self.node(node),
        }
    }

    fn ty(&mut self, root: TypeId) {
        if is_leaf(self.module, root) || !self.seen.insert(TypeSource::Type(root)) {
            return;
        }
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            self.structs.extend(matches!(self.module.ty(ty), Type::Named(_)).then_some(ty));
            let children = self
                .module
                .resolved_type(ty)
                .children()
                .rev()
                .filter(|&child| !is_leaf(self.module, child));
            pending.extend(children.filter(|&child| self.seen.insert(TypeSource::Type(child))));
        }
    }

    fn constant(&mut self, root: ConstId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let constant = self.module.constant(id);
            if constant.operands().is_empty() || self.seen.insert(TypeSource::Constant(id)) {
                self.ty(constant.ty);
                if let ConstantKind::Expr(expr) = &constant.kind {
                    expr.op.named_type().into_iter().for_each(|ty| self.ty(ty));
                }
                pending.extend(constant.operands().iter().rev());
            }
        }
    }

    fn constants_of(&mut self, node: NodeId) {
        let module = self.module;
        let constants = module.node(node).values().filter_map(Metadata::as_const);
        constants
            .filter(|&constant| module.has_all_globals_in(constant))
            .for_each(|constant| self.constant(constant));
    }

    fn node(&mut self, root: NodeId) {
        let mut pending = Vec::from_iter(self.enters_nodes.then_some(root));
        while let Some(id) = pending.pop() {
            if self.seen.insert(TypeSource::Node(id)) {
                self.constants_of(id);
                push_children_reversed(self.module.node(id), |_| true, &mut pending);
            }
        }
    }
}

/// Where an instruction may mention structs.
fn type_sources(module: &Module, body: &Body, id: InstId, note: &mut dyn FnMut(TypeSource)) {
    let mut note = |source| match source {
        TypeSource::Type(ty) if is_leaf(module, ty) => {}
        TypeSource::Constant(id) if !module.is_rich(id) => {}
        _ => note(source),
    };
    note(TypeSource::Type(body[id].ty));
    for operand in body.operands(id) {
        let values = match *operand {
            Operand::Node(node) if !matches!(body[id].op, Op::DebugRecord(_)) => {
                note(TypeSource::Node(node));
                continue;
            }
            Operand::Wrapper(wrapper) => body.operands(wrapper),
            _ => std::slice::from_ref(operand),
        };
        values
            .iter()
            .filter_map(|value| value.as_const())
            .for_each(|constant| note(TypeSource::Constant(constant)));
    }
    match body[id].op {
        Op::Alloca(ty, _) | Op::GetElementPtr(ty) => note(TypeSource::Type(ty)),
        Op::Call(_, signature) => {
            attribute_types(module, signature, |ty| note(TypeSource::Type(ty)))
        }
        _ => {}
    }
    for attachment in body.attachments(id).iter().filter(|attachment| attachment.kind != sym::DBG) {
        note(TypeSource::Node(attachment.node));
    }
}

impl Printer<'_> {
    pub fn note_types(&mut self, id: InstId) {
        type_sources(self.module, self.body, id, &mut |source| {
            if !matches!(source, TypeSource::Node(_)) {
                self.out.type_sources.push(source);
            }
        });
    }
}

impl Module {
    /// Whether a constant is more than a scalar.
    fn is_rich(&self, id: ConstId) -> bool {
        let constant = self.constant(id);
        !is_leaf(self, constant.ty) || !constant.operands().is_empty()
    }
}
