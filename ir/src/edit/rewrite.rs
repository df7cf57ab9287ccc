//! Replacing types, constants and nodes wherever a module holds them, at any depth.

use rustc_hash::FxHashMap;

use crate::model::walk::{Id, IdMap, Remap, Visit};
use crate::{
    AttrSetId, ConstId, Constant, ConstantKind, Editor, Field, Global, GlobalId, Module, Node,
    NodeId, SignatureId, Symbol, Type, TypeId,
};

/// Rebuilds whatever holds something that is replaced. Shared parts are rebuilt once.
pub(crate) struct Rewriter<'m, F> {
    pub module: &'m mut Module,
    /// Gives the replacement of a constant. The parts of that are not looked at.
    replacement: F,
    /// These start as the replacements.
    pub types: FxHashMap<TypeId, TypeId>,
    pub nodes: FxHashMap<NodeId, NodeId>,
    constants: FxHashMap<ConstId, ConstId>,
    attributes: FxHashMap<AttrSetId, AttrSetId>,
    signatures: FxHashMap<SignatureId, SignatureId>,
}

impl<'m, F: FnMut(&mut Module, ConstId) -> Option<ConstId>> Rewriter<'m, F> {
    pub fn new(module: &'m mut Module, replacement: F) -> Self {
        let (types, nodes, constants, attributes, signatures) = Default::default();
        Self { module, replacement, types, nodes, constants, attributes, signatures }
    }

    /// Rewrites all globals, and the constants in all metadata that they and the lists lead to.
    pub fn whole_module(mut self) {
        for id in self.module.global_ids().to_vec() {
            // A body that stays the same is not copied, so selections go on sharing it.
            let global = self.module.global(id).clone();
            if self.changes(&global) {
                *self.module.global_mut(id) = global.remapped(&mut self);
            }
        }
        for id in self.module.nodes_with_constants() {
            let Node { kind, distinct, fields } = self.module.node(id);
            let old = fields.to_vec();
            let new: Vec<Field> = old.iter().map(|field| field.remapped(&mut self)).collect();
            if new != old {
                self.module.nodes.replace(id, Node { kind, distinct, fields: &new });
            }
        }
    }

    fn changes(&mut self, global: &Global) -> bool {
        let mut changes = false;
        global.visit(&mut |id| {
            changes = changes
                || match id {
                    Id::Type(id) => self.ty(id) != id,
                    Id::Constant(id) => self.constant(id) != id,
                    Id::Attributes(id) => self.attributes(id) != id,
                    Id::Signature(id) => self.signature(id) != id,
                    Id::Node(id) => self.node(id) != id,
                    Id::Symbol(_) | Id::Global(_) => false,
                };
        });
        changes
    }
}

impl<F: FnMut(&mut Module, ConstId) -> Option<ConstId>> IdMap for Rewriter<'_, F> {
    fn symbol(&mut self, id: Symbol) -> Symbol {
        id
    }

    /// An identified struct is not entered: it changes only if it is among the replacements.
    fn ty(&mut self, id: TypeId) -> TypeId {
        if self.types.is_empty() || id <= TypeId::DOUBLE {
            return id;
        }
        if let Some(&known) = self.types.get(&id) {
            return known;
        }
        let ty: Type = self.module.ty(id).clone().remapped(self);
        *self.types.entry(id).or_insert(self.module.intern_type(ty))
    }

    fn constant(&mut self, id: ConstId) -> ConstId {
        if let Some(&known) = self.constants.get(&id) {
            return known;
        }
        let new = (self.replacement)(self.module, id).unwrap_or_else(|| {
            let Constant { ty, kind } = self.module.constant(id).clone().remapped(self);
            self.module.intern_constant(ty, kind)
        });
        *self.constants.entry(id).or_insert(new)
    }

    fn attributes(&mut self, id: AttrSetId) -> AttrSetId {
        if self.types.is_empty() {
            return id;
        }
        if let Some(&known) = self.attributes.get(&id) {
            return known;
        }
        let mut attributes = self.module.attributes(id).to_vec();
        attributes.remap(self);
        *self.attributes.entry(id).or_insert(self.module.intern_attributes(attributes))
    }

    fn signature(&mut self, id: SignatureId) -> SignatureId {
        if self.types.is_empty() {
            return id;
        }
        if let Some(&known) = self.signatures.get(&id) {
            return known;
        }
        let signature = self.module.signature(id).clone().remapped(self);
        *self.signatures.entry(id).or_insert(self.module.intern_signature(signature))
    }

    fn node(&mut self, id: NodeId) -> NodeId {
        self.nodes.get(&id).copied().unwrap_or(id)
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        id
    }
}

impl Module {
    /// All nodes that the globals and then the lists refer to directly, perhaps with repeats.
    pub(crate) fn root_nodes(&self) -> impl Iterator<Item = NodeId> {
        let listed = self.named_metadata.iter().flat_map(|list| list.nodes.iter().copied());
        self.global_ids().iter().flat_map(|&global| self.nodes_of(global)).chain(listed)
    }

    /// The nodes in use that hold a constant other than a number.
    pub(crate) fn nodes_with_constants(&self) -> Vec<NodeId> {
        let mut found = Vec::new();
        self.walk_nodes(self.root_nodes(), |id, node| {
            let mut constants = node.values().filter_map(|value| value.as_const());
            found.extend(
                constants.any(|constant| !self.constant(constant).is_number()).then_some(id),
            );
            true
        });
        found
    }
}

impl Editor<'_> {
    /// Makes the function use other globals, also within constant expressions. `replacement` gives
    /// one in the same address space, or `None` to keep a global.
    pub fn replace_globals(&mut self, mut replacement: impl FnMut(GlobalId) -> Option<GlobalId>) {
        let mut rewriter = Rewriter::new(self.module, |module: &mut Module, id| {
            let (ty, global) = (module.constant(id).ty, module.constant(id).as_global()?);
            Some(module.intern_constant(ty, ConstantKind::Global(replacement(global)?)))
        });
        let mut changes = Vec::new();
        for inst in self.body.insts() {
            for (index, &old) in self.body.operands(inst).iter().enumerate() {
                let new = old.remapped(&mut rewriter);
                changes.extend((new != old).then_some((inst, index, new)));
            }
        }
        changes.into_iter().for_each(|(inst, index, new)| self.set_operand(inst, index, new));
    }
}
