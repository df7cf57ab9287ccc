//! Arrays with `appending` linkage, such as `@llvm.used`. Their members are gathered, and each array
//! is built once at the end.

use super::import::Import;
use super::{LinkError, Linker};
use crate::model::walk::{IdMap, Remap};
use crate::{
    ConstId, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module, Type, TypeId, UnnamedAddr,
};

pub(super) struct Members {
    pub element: TypeId,
    pub values: Vec<ConstId>,
}

fn element_type(module: &Module, id: GlobalId) -> TypeId {
    module.member_type(module.value_type(id), 0).unwrap_or(TypeId::VOID)
}

impl Import<'_> {
    pub fn check_appending(&mut self, id: GlobalId) -> Result<(), LinkError> {
        let Some(other) = self.counterpart(id) else { return Ok(()) };
        let section = self.source.global(id).section.remapped(self);
        let element = self.ty(element_type(&self.source, id));
        let (new, old) = (self.source.global(id), self.linker.module.global(other));
        let header = |global: &Global| {
            let is_constant = global.variable().map(|variable| variable.constant);
            // An optimiser adds `local_unnamed_addr`, so that does not count.
            let is_unnamed = global.unnamed_addr == Some(UnnamedAddr::Global);
            (is_constant, global.align, global.visibility, is_unnamed, global.address_space)
        };
        let problem = match self.linker.appended.get(&other) {
            _ if old.is_declaration() => return Ok(()),
            None => "is `appending` only once",
            Some(members) if members.element != element => "has elements of different types",
            _ if section != old.section => "is in different sections",
            _ if header(new) != header(old) => {
                "differs in constness, alignment, visibility or address space"
            }
            _ => return Ok(()),
        };
        Err(self.error_at(other, problem))
    }

    pub fn append(&mut self, from: GlobalId, to: GlobalId) {
        let mut global = self.source.global(from).clone();
        debug_assert_eq!(global.linkage, Linkage::Appending);
        let element = self.ty(element_type(&self.source, from));
        let is_keyed =
            matches!(self.source.global_name(from), "llvm.global_ctors" | "llvm.global_dtors");
        let mut values = Vec::new();
        if let Some(array) = global.variable_mut().and_then(|variable| variable.initializer.take())
        {
            for member in self.source.members_of(array) {
                if !is_keyed || self.key_of(member).is_none_or(|key| self.is_taken(key)) {
                    values.push(self.constant(member));
                }
            }
        }
        global.remap(self);
        // The array is filled when the link finishes. An empty one keeps the variable a definition until then.
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.initializer =
                Some(self.linker.module.intern_constant(variable.ty, ConstantKind::Zero));
        }
        self.install(to, global);
        let Linker { module, used, .. } = &mut *self.linker;
        for &member in values.iter().filter(|_| module.global_name(to) == "llvm.used") {
            module.for_each_global_in(member, |id| _ = used.insert(id));
        }
        let members = Members { element, values: Vec::new() };
        self.linker.appended.entry(to).or_insert(members).values.extend(values);
    }

    /// The global without which a constructor or destructor must not run.
    fn key_of(&self, entry: ConstId) -> Option<GlobalId> {
        let mut key = None;
        self.source.for_each_global_in(*self.source.constant(entry).operands().get(2)?, |global| {
            key = Some(global)
        });
        key
    }
}

impl Linker {
    pub(super) fn finish_appending(&mut self) {
        for (id, Members { element, values }) in std::mem::take(&mut self.appended) {
            let ty = self.module.intern_type(Type::Array { len: values.len() as u64, element });
            let array = self.module.intern_constant(ty, ConstantKind::Aggregate(values.into()));
            if let Some(variable) = self.module.global_mut(id).variable_mut() {
                (variable.ty, variable.initializer) = (ty, Some(array));
            }
        }
    }
}
