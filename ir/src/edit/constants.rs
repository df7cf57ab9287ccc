//! Replacing parts of constants, at any depth.

use rustc_hash::FxHashMap;

use crate::{ConstId, ConstantKind, Editor, GlobalId, Module};

/// Rebuilds constants with some of their parts replaced. Shared parts are rebuilt once.
pub(super) struct Substitution<F> {
    replacement: F,
    done: FxHashMap<ConstId, ConstId>,
}

impl<F: FnMut(&ConstantKind) -> Option<ConstantKind>> Substitution<F> {
    /// A replacement has the type of what it replaces.
    pub fn new(replacement: F) -> Self {
        Self { replacement, done: FxHashMap::default() }
    }

    pub fn apply(&mut self, module: &mut Module, id: ConstId) -> ConstId {
        let constant = module.constant(id);
        let ty = constant.ty;
        if let Some(kind) = (self.replacement)(&constant.kind) {
            return module.intern_constant(ty, kind);
        }
        if constant.operands().is_empty() {
            return id;
        }
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let mut constant = constant.clone();
        for operand in constant.operands_mut() {
            *operand = self.apply(module, *operand);
        }
        *self.done.entry(id).or_insert(module.intern_constant(ty, constant.kind))
    }
}

impl Editor<'_> {
    /// Makes the function use other globals, also within constant expressions. `replacement` gives
    /// one in the same address space, or `None` to keep a global.
    pub fn replace_globals(&mut self, mut replacement: impl FnMut(GlobalId) -> Option<GlobalId>) {
        let mut substitution = Substitution::new(|kind: &ConstantKind| match *kind {
            ConstantKind::Global(id) => replacement(id).map(ConstantKind::Global),
            _ => None,
        });
        for inst in Vec::from_iter(self.insts()) {
            for index in 0..self.operands(inst).len() {
                let Some(old) = self.operands(inst)[index].as_const() else { continue };
                let new = substitution.apply(self.module, old);
                if new != old {
                    self.set_operand(inst, index, new);
                }
            }
        }
    }
}
