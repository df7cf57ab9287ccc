//! Global variables.

use kerf_ir::{ConstId, ConstantKind, GlobalId, Linkage, Variable};
use rspirv::dr::Operand;
use spirv::{BuiltIn, Decoration, LinkageType, Op, StorageClass};

use super::{Subject, Translator, metadata};
use crate::binary::{Shape, Text, Ty, Value};
use crate::builtins;
use crate::refusal::{Result, refuse};

impl<'m> Translator<'m> {
    pub(super) fn add_variable_if_root(&mut self, id: GlobalId) -> Result {
        let global = self.module.global(id);
        let is_for_compiler =
            global.section.is_some_and(|section| self.module.text(section) == "llvm.metadata");
        match self.module.global_name(id) {
            "llvm.global.annotations" => self.annotate_globals(id),
            "llvm.global_ctors" | "llvm.global_dtors" => refuse!("a list of functions to run"),
            _ if is_for_compiler && global.linkage.is_local() => Ok(()),
            // SPIR-V has no such variable, but that matters only where one is used.
            _ if global.address_space == 0
                && (global.linkage.is_local() || global.is_declaration()) =>
            {
                Ok(())
            }
            _ => self.variable(id).map(drop),
        }
    }

    /// The value of a local constant in address space 0, which each function keeps a copy of.
    pub fn private_constant(&self, id: GlobalId) -> Option<ConstId> {
        let global = self.module.global(id);
        let is_private = global.address_space == 0 && global.linkage.is_local();
        global.variable().filter(|variable| is_private && variable.constant)?.initializer
    }

    /// What its initializer mentions is written already.
    pub(super) fn write_variable(&mut self, id: GlobalId) -> Result<Value> {
        let global = self.module.global(id);
        let Some(variable) = global.variable() else { refuse!("this use of a function") };
        self.check_no_esimd(variable.attributes)?;
        let class = match self.class_of_space(global.address_space)? {
            StorageClass::Input if global.is_declaration() => StorageClass::Input,
            StorageClass::Function | StorageClass::Generic | StorageClass::Input => {
                refuse!("a variable in address space {}", global.address_space)
            }
            class => class,
        };
        let ty = self.storage_type(variable.ty)?;
        let initializer = match global.linkage {
            Linkage::Common => None,
            _ => self.initializer(variable, ty)?,
        };
        let value = self.out.variable(class, ty, initializer);
        self.uses.add_variable(value.id, class);
        if let Some(initializer) = initializer {
            self.check_not_builtin(initializer)?;
            self.uses.add(value.id, initializer.id);
        }

        self.name_and_link(id, value.id)?;
        if variable.constant {
            self.out.decorate(value.id, Decoration::Constant);
        }
        if let Some(builtin) = builtins::variable_named(self.module.global_name(id))? {
            if !global.is_declaration() {
                refuse!("a definition of a builtin variable");
            }
            self.mark_builtin(value, builtin);
        }
        self.align(value, global.align)?;
        for attachment in &global.attachments {
            match self.module.text(attachment.kind) {
                "spirv.Decorations" => {
                    self.decorate_from(attachment.node, value, Subject::Variable)?
                }
                "dbg" => self.debug.add_variable(self.module, attachment.node, value),
                kind => metadata::check_ignorable(kind)?,
            }
        }
        Ok(value)
    }

    fn initializer(&mut self, variable: &Variable, ty: Ty) -> Result<Option<Value>> {
        let Some(initializer) = variable.initializer else { return Ok(None) };
        let kind = &self.module.constant(initializer).kind;
        if !matches!(kind, ConstantKind::Undef | ConstantKind::Poison) {
            return self.constant_as(initializer, ty).map(Some);
        }
        if self.out.shape(ty) != Shape::Struct {
            return Ok(None);
        }
        let members = self.out.members(ty).to_vec();
        let members = Vec::from_iter(members.into_iter().map(|member| self.out.undef(member)));
        Ok(Some(self.out.global(Op::ConstantComposite, ty, members)))
    }

    /// The variable that a function such as `__spirv_BuiltInGlobalSize` reads.
    pub fn builtin_variable(&mut self, name: &'m str, builtin: BuiltIn, ty: Ty) -> Result<Value> {
        let declared = self.module.find_global(name);
        let variable = if let Some(&known) = self.builtin_variables.get(name) {
            known
        } else if let Some(id) = declared.filter(|&id| self.module.global(id).variable().is_some())
        {
            self.variable(id)?
        } else {
            let variable = self.out.variable(StorageClass::Input, ty, None);
            let text = Text::new(name.as_bytes())?;
            self.out.name(variable.id, text);
            self.out.link_as(variable.id, text, LinkageType::Import);
            self.out.decorate(variable.id, Decoration::Constant);
            self.uses.add_variable(variable.id, StorageClass::Input);
            self.mark_builtin(variable, builtin);
            self.builtin_variables.insert(name, variable);
            variable
        };
        if self.pointer_parts(variable.ty)?.1 != ty {
            refuse!("a second type for {name}");
        }
        Ok(variable)
    }

    fn mark_builtin(&mut self, variable: Value, builtin: BuiltIn) {
        self.out.needs.any_capability(&Operand::BuiltIn(builtin).required_capabilities());
        self.out.decorate(variable.id, (Decoration::BuiltIn, builtin));
        self.uses.mark_builtin(variable.id);
    }
}
