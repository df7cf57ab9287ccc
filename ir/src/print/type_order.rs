//! Which identified structs a module uses, in the order in which LLVM comes upon them.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::template::{Printer, Template, TypeSource};
use crate::model::debug_info::push_children_reversed;
use crate::model::module::UseListSubject;
use crate::model::strings::sym;
use crate::{
    Attribute, ConstId, ConstantKind, GlobalId, InstId, Metadata, Module, NodeId, Op, Operand,
    SignatureId, Term, Type, TypeId,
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
        module.global(id).constants().for_each(|it| finder.constant(it));
        for &source in bodies.next_if(|it| it.0 == id).into_iter().flat_map(|it| &it.1.type_sources)
        {
            match source {
                TypeSource::Type(ty) => finder.ty(ty),
                TypeSource::Constant(constant) => finder.constant(constant),
                TypeSource::Node(node) => finder.node(node),
            }
        }
    }
    module.named_metadata.iter().flat_map(|it| it.nodes.iter()).for_each(|&it| finder.node(it));

    // LLVM overlooks the rest, and then prints text that it cannot read.
    in_nodes.structs.into_iter().for_each(|it| finder.ty(it));
    for &id in globals.iter().filter(|&&id| module.global(id).variable().is_some()) {
        module
            .attributes(module.global_attributes(id))
            .iter()
            .for_each(|it| attribute_type(it, &mut |ty| finder.ty(ty)));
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
    attributes.for_each(|it| attribute_type(it, &mut visit));
}

fn is_leaf(module: &Module, ty: TypeId) -> bool {
    ty <= TypeId::DOUBLE || matches!(module.ty(ty), Type::Pointer(_) | Type::Int(_))
}

impl Finder<'_> {
    fn ty(&mut self, root: TypeId) {
        if is_leaf(self.module, root) || !self.seen.insert(TypeSource::Type(root)) {
            return;
        }
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            self.structs.extend(matches!(self.module.ty(ty), Type::Named(_)).then_some(ty));
            let children =
                self.module.shape(ty).children().rev().filter(|&it| !is_leaf(self.module, it));
            pending.extend(children.filter(|&it| self.seen.insert(TypeSource::Type(it))));
        }
    }

    fn constant(&mut self, root: ConstId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let constant = self.module.constant(id);
            if constant.operands().is_empty() || self.seen.insert(TypeSource::Constant(id)) {
                self.ty(constant.ty);
                if let ConstantKind::Expr(expr) = &constant.kind {
                    expr.op.named_type().into_iter().for_each(|it| self.ty(it));
                }
                pending.extend(constant.operands().iter().rev());
            }
        }
    }

    fn constants_of(&mut self, node: NodeId) {
        let module = self.module;
        let constants = module.node(node).values().filter_map(Metadata::as_const);
        constants.filter(|&it| module.has_all_globals_in(it)).for_each(|it| self.constant(it));
    }

    fn node(&mut self, root: NodeId) {
        let mut pending = Vec::from_iter(self.enters_nodes.then_some(root));
        while let Some(id) = pending.pop() {
            if self.seen.insert(TypeSource::Node(id)) {
                self.constants_of(id);
                push_children_reversed(self.module.node(id), &mut pending);
            }
        }
    }
}

impl Printer<'_> {
    fn note(&mut self, source: TypeSource) {
        if self.noted.insert(source) {
            self.out.type_sources.push(source);
        }
    }

    fn note_type(&mut self, ty: TypeId) {
        if !is_leaf(self.module, ty) {
            self.note(TypeSource::Type(ty));
        }
    }

    fn note_operand(&mut self, operand: Operand) {
        match operand {
            Operand::Const(id) if self.module.is_rich(id) => self.note(TypeSource::Constant(id)),
            Operand::Wrapper(wrapper) => {
                self.body.operands(wrapper).iter().for_each(|&it| self.note_operand(it))
            }
            _ => {}
        }
    }

    /// Records where an instruction may mention structs.
    pub fn note_types(&mut self, id: InstId) {
        let (body, module) = (self.body, self.module);
        self.note_type(body[id].ty);
        for &operand in body.operands(id) {
            match operand {
                Operand::Node(node) if !matches!(body[id].op, Op::DebugRecord(_)) => {
                    self.note(TypeSource::Node(node))
                }
                _ => self.note_operand(operand),
            }
        }
        match body[id].op {
            Op::Alloca(ty, _) | Op::GetElementPtr(ty) => self.note_type(ty),
            Op::Call(_, signature) if !self.plain_signatures.contains(&signature) => {
                let mut is_plain = true;
                attribute_types(module, signature, |ty| {
                    is_plain = false;
                    self.note_type(ty);
                });
                self.plain_signatures.extend(is_plain.then_some(signature));
            }
            _ => {}
        }
        for attachment in body.attachments(id).iter().filter(|it| it.kind != sym::DBG) {
            self.note(TypeSource::Node(attachment.node));
        }
    }
}

impl Module {
    /// Whether a constant is more than a scalar.
    fn is_rich(&self, id: ConstId) -> bool {
        let constant = self.constant(id);
        !is_leaf(self, constant.ty) || !constant.operands().is_empty()
    }
}
