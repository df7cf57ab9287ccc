//! Rules for globals.

use rustc_hash::FxHashMap;

use super::{Breach, Verdict, Verifier, require};
use crate::{
    DllStorage, Global, GlobalId, GlobalKind, Linkage, Module, Type, TypeId, Variable, Visibility,
};

impl Verifier<'_> {
    pub fn check_global(&self, id: GlobalId) -> Verdict {
        let module = self.module;
        let global = module.global(id);
        let owner = global.name().and_then(|name| module.global_by_symbol(name));
        require(owner.is_none_or(|owner| owner == id), "another global has the same name")?;
        let is_external = matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
        if global.is_declaration() {
            require(is_external, "a declaration must be `external` or `extern_weak`")?;
            require(global.comdat.is_none(), "a declaration cannot be in a comdat")?;
        } else {
            require(global.linkage != Linkage::ExternWeak, "a definition cannot be `extern_weak`")?;
        }
        let is_plain = !global.linkage.is_local() || global.visibility == Visibility::Default;
        require(is_plain, "a `private` or `internal` global must have default visibility")?;
        let shape = module.ty(module.value_type(id));
        let may_append = global.variable().is_some() && matches!(shape, Type::Array { .. });
        require(
            global.linkage != Linkage::Appending || may_append,
            "only an array variable can be `appending`",
        )?;
        check_linkage(global)?;
        self.types.check(module.value_type(id))?;
        require(global.address_space < 1 << 24, "an address space must be below 16777216")?;
        global.constants().try_for_each(|constant| self.check_constant(constant))?;
        self.check_global_attachments(id)?;

        match &global.kind {
            GlobalKind::Variable(variable) => self.check_variable(id, variable),
            GlobalKind::Function(function) => self.check_function(id, function),
            GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) => {
                let (ty, space) = (module.constant(*target).ty, global.address_space);
                if module.address_space(ty) != Some(space) {
                    let expected = format!("a pointer into address space {space}");
                    return Err(self.unexpected("the target does not fit", &expected, ty));
                }
                let (mut is_defined, mut is_fixed) = (true, true);
                module.for_each_global_in(*target, |aliasee| {
                    let target = module.global(aliasee);
                    is_defined &= !target.is_declaration();
                    is_fixed &= !matches!(target.kind, GlobalKind::Alias(..))
                        || !matches!(target.linkage, Linkage::Weak | Linkage::LinkOnce);
                });
                require(is_defined, "an alias or ifunc must lead to a definition")?;
                require(is_fixed, "an alias cannot lead to one that the linker may replace")
            }
        }
    }

    fn check_variable(&self, id: GlobalId, variable: &Variable) -> Verdict {
        let (module, global, t) = (self.module, self.module.global(id), &self.types);
        if !t.is_storable(variable.ty) || t.is_scalable(variable.ty) {
            let rule = "a variable cannot have this type";
            return Err(self.unexpected(rule, "one of fixed size", variable.ty));
        }
        self.check_global_position(variable.attributes)?;
        let Some(initializer) = variable.initializer.map(|constant| module.constant(constant))
        else {
            return Ok(());
        };
        let rule = "the initializer does not have the variable's type";
        self.expect(rule, variable.ty, initializer.ty)?;
        if global.linkage == Linkage::Common {
            require(initializer.is_zero(), "a `common` variable must be zero")?;
            require(!variable.constant, "a `common` variable cannot be constant")?;
            require(global.comdat.is_none(), "a `common` variable cannot be in a comdat")?;
        }
        let (expected, is_entry): (_, &dyn Fn(_) -> bool) = match module.global_name(id) {
            "llvm.used" | "llvm.compiler.used" => {
                ("an array of pointers", &|entry| t.is_pointer(entry))
            }
            "llvm.global_ctors" | "llvm.global_dtors" => {
                ("an array of `{ i32, ptr, ptr }`", &|entry| {
                    matches!(module.resolved_type(entry), Type::Struct { fields, .. }
                if matches!(**fields, [TypeId::I32, code, data] if t.is_pointer(code) && t.is_pointer(data)))
                })
            }
            _ => return Ok(()),
        };
        require(global.linkage == Linkage::Appending, "this list must be `appending`")?;
        match module.member_type(variable.ty, 0).is_some_and(is_entry) {
            true => Ok(()),
            false => Err(self.unexpected("this list has the wrong type", expected, variable.ty)),
        }
    }
}

fn check_linkage(global: &Global) -> Verdict {
    let is_variable = global.variable().is_some();
    require(is_variable || global.linkage != Linkage::Common, "only a variable can be `common`")?;
    require(
        global.comdat.is_none() || global.linkage != Linkage::AvailableExternally,
        "an `available_externally` global cannot be in a comdat",
    )?;
    let Some(storage) = global.dll_storage else { return Ok(()) };
    require(
        !global.linkage.is_local(),
        "a `private` or `internal` global cannot cross a DLL's boundary",
    )?;
    if storage == DllStorage::Export {
        return require(
            global.visibility != Visibility::Hidden,
            "a `dllexport` global cannot be hidden",
        );
    }
    require(
        global.visibility == Visibility::Default,
        "a `dllimport` global must have default visibility",
    )?;
    require(!global.dso_local, "a `dllimport` global cannot be `dso_local`")?;
    require(global.only_declares(), "a `dllimport` global must be defined elsewhere")
}

/// The rules that concern several globals.
pub(super) fn check_together(module: &Module) -> Result<(), (GlobalId, Breach)> {
    let mut comdats = FxHashMap::default();
    // A chain of aliases is followed from each global in turn. This maps each visited alias to the
    // start of its chain: to meet it again from the same start is a cycle.
    let mut chain_starts = FxHashMap::default();
    for (id, global) in module.globals() {
        if let Some(comdat) = global.comdat {
            let agrees = *comdats.entry(comdat.name).or_insert(comdat.kind) == comdat.kind;
            require(agrees, "the members of a comdat disagree on its kind")
                .map_err(|breach| (id, breach))?;
        }
        let mut next = Some(id);
        while let Some((alias, &GlobalKind::Alias(_, target))) =
            next.map(|alias| (alias, &module.global(alias).kind))
        {
            if let Some(&start) = chain_starts.get(&alias) {
                require(start != id, "an alias leads back to itself")
                    .map_err(|breach| (id, breach))?;
                break;
            }
            chain_starts.insert(alias, id);
            next = None;
            module.for_each_global_in(target, |aliasee| next = next.or(Some(aliasee)));
        }
    }
    Ok(())
}
