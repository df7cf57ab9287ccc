//! Adding to `@llvm.global_ctors`, `@llvm.global_dtors` and `@llvm.used`.

use crate::layout::DefaultSpaces;
use crate::{
    CastOp, ConstExpr, ConstId, ConstantKind, Flags, GlobalId, Linkage, Module, Op, Type, TypeId,
};

/// LLVM's lists. Each method makes its list if need be, and takes time in proportion to all of it.
impl Module {
    /// Has these functions run before `main`, those with the lowest priority first. C's is 65535.
    #[track_caller]
    pub fn add_constructors(&mut self, functions: impl IntoIterator<Item = (GlobalId, u32)>) {
        self.add_structors("llvm.global_ctors", functions);
    }

    /// Has these functions run at exit, those with the lowest priority last. C's is 65535.
    #[track_caller]
    pub fn add_destructors(&mut self, functions: impl IntoIterator<Item = (GlobalId, u32)>) {
        self.add_structors("llvm.global_dtors", functions);
    }

    /// Adds globals to `@llvm.used`, so that no tool removes them. Panics on one without a name.
    #[track_caller]
    pub fn add_used(&mut self, globals: impl IntoIterator<Item = GlobalId>) {
        let element = self.list_element("llvm.used").unwrap_or(TypeId::PTR);
        let mut entries = Vec::new();
        for global in globals {
            assert!(self.global(global).name.is_some(), "a member of @llvm.used needs a name");
            entries.push(self.address_as(global, element));
        }
        if let Some(list) = self.extend_list("llvm.used", element, entries) {
            self.global_mut(list).section = Some(self.intern("llvm.metadata"));
        }
    }

    #[track_caller]
    fn add_structors(&mut self, name: &str, functions: impl IntoIterator<Item = (GlobalId, u32)>) {
        let element = self.list_element(name).unwrap_or_else(|| {
            let code = self.intern_type(Type::Pointer(DefaultSpaces::of(self).program));
            self.intern_type(Type::Struct {
                fields: [TypeId::I32, code, TypeId::PTR].into(),
                packed: false,
            })
        });
        let Some(code) = self.member_type(element, 1) else {
            panic!("@{name} is no list of priorities and functions");
        };
        let key = self.member_type(element, 2).map(|ty| self.zero(ty));
        let mut entries = Vec::new();
        for (function, priority) in functions {
            let members = [self.int(TypeId::I32, priority.into()), self.address_as(function, code)];
            let members = members.into_iter().chain(key).collect();
            entries.push(self.intern_constant(element, ConstantKind::Aggregate(members)));
        }
        self.extend_list(name, element, entries);
    }

    fn list_element(&self, name: &str) -> Option<TypeId> {
        self.member_type(self.value_type(self.find_global(name)?), 0)
    }

    /// The address of a global in the address space of the pointer type `ty`.
    fn address_as(&mut self, global: GlobalId, ty: TypeId) -> ConstId {
        let address = self.address_of(global);
        if self.constant(address).ty == ty {
            return address;
        }
        let (op, operands) = (Op::Cast(CastOp::AddrSpaceCast), [address].into());
        let cast = ConstExpr { op, flags: Flags::empty(), operands, in_range: None };
        self.intern_constant(ty, ConstantKind::Expr(Box::new(cast)))
    }

    /// Gives the list, unless there was nothing to add.
    #[track_caller]
    fn extend_list(&mut self, name: &str, element: TypeId, new: Vec<ConstId>) -> Option<GlobalId> {
        if new.is_empty() {
            return None;
        }
        let list = self.find_global(name);
        let old = list.and_then(|list| self.global(list).variable()?.initializer);
        let entries = [old.map(|array| self.members_of(array)).unwrap_or_default(), new].concat();
        let ty = self.intern_type(Type::Array { len: entries.len() as u64, element });
        let array = self.intern_constant(ty, ConstantKind::Aggregate(entries.into()));
        let list = list.unwrap_or_else(|| self.add_variable(name, Linkage::Appending, array));
        let global = self.global_mut(list);
        global.linkage = Linkage::Appending;
        let Some(variable) = global.variable_mut() else { panic!("@{name} is no variable") };
        (variable.ty, variable.initializer) = (ty, Some(array));
        Some(list)
    }
}
