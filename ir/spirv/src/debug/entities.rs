//! Units, scopes, functions and variables.

use kerf_ir::{Metadata, NodeId};

use super::Storage;
use super::fields::{self, Fields, tuple_nodes};
use super::numbers::{self, Instruction};
use crate::binary::{Id, Operands, Shape};
use crate::refusal::{Result, refuse};
use crate::symbols::Translator;

impl Translator<'_> {
    /// Writes the instruction for a node, and mentions the nodes that it needs.
    pub(super) fn describe(&mut self, node: NodeId, id: Id) -> Result {
        let (kind, fields) = (self.module.node_kind(node), &Fields::of(self.module, node));
        if let Some(field) = fields.unsupported {
            refuse!("this {field}: of a !{kind}");
        }
        match kind {
            "DILocation" => {
                let place = [fields.line, fields.column].map(|number| self.debug_word(number));
                let scope = self.mention_scope(fields.scope)?;
                let outer = fields.inlined_at.map(|outer| self.mention_node(outer));
                self.describe_as(id, Instruction::DebugInlinedAt, (place, scope, outer));
                Ok(())
            }
            "DICompileUnit" => self.describe_unit(node, id, fields),
            "DISubprogram" => self.describe_function(id, fields),
            "DILexicalBlock" | "DINamespace" | "DILexicalBlockFile" => {
                self.describe_block(node, id, fields)
            }
            "DILocalVariable" => self.describe_local(node, id, fields),
            "DIGlobalVariable" => self.describe_global(node, id, fields),
            "DIImportedEntity" => self.describe_import(node, id, fields),
            "DIExpression" => self.describe_expression(node, id),
            _ => self.describe_type(node, id, fields),
        }
    }

    pub(super) fn write_build_identifier(&mut self, unit: NodeId) -> Result {
        let number = self.number_field(unit, "dwoId").unwrap_or(0);
        let operands = [self.made_up_string(number.to_string().into())?, self.debug_word(1)];
        let path = self.debug_string_field(unit, "splitDebugFilename")?;
        let [identifier_id, path_id] = [self.out.id(), self.out.id()];
        self.write_debug(identifier_id, Instruction::DebugBuildIdentifier, operands);
        self.write_debug(path_id, Instruction::DebugStoragePath, path);
        Ok(())
    }

    pub(super) fn number_field(&self, node: NodeId, name: &str) -> Option<u64> {
        fields::number(self.module, self.module.field(node, name)?)
    }

    fn describe_unit(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        let module = self.module;
        let mut flags = module.named_metadata("llvm.module.flags").unwrap_or_default().iter();
        let dwarf_version = flags.find_map(|&flag| {
            let name = module.text(module.node(flag).get(1)?.as_string()?);
            self.word_at(flag, 2).filter(|_| name == "Dwarf Version")
        });
        let language = numbers::language(fields::word(module, module.field(node, "language")));
        let operands = [
            self.debug_word(numbers::SET_VERSION),
            self.debug_word(dwarf_version.unwrap_or(0)),
            self.debug_source(fields.file)?,
            self.debug_word(language),
            self.debug_string_field(node, "producer")?,
        ];
        self.describe_as(id, Instruction::DebugCompilationUnit, operands);
        Ok(())
    }

    fn describe_function(&mut self, id: Id, fields: &Fields<'_>) -> Result {
        let module = self.module;
        let scope = fields.scope.filter(|&scope| module.node_kind(scope) != "DIFile");
        let head = (
            [self.debug_string(fields.name)?, self.mention_or_none(fields.ty)],
            self.debug_place(fields)?,
            [self.mention_scope(scope.or(fields.unit))?, self.debug_string(fields.linkage_name)?],
            self.flags_with_access(fields),
        );
        if fields.flags & numbers::DEFINITION == 0 {
            self.describe_template(id, fields, Instruction::DebugFunctionDeclaration, head);
            return Ok(());
        }
        let declaration = fields.declaration.map(|declaration| self.mention_node(declaration));
        let operands = (head, self.debug_word(fields.scope_line), declaration);
        self.describe_template(id, fields, Instruction::DebugFunction, operands);
        let retained = tuple_nodes(module, fields.retained);
        self.debug.retained.extend(retained.filter(|&node| module.node_kind(node) != "DILabel"));
        Ok(())
    }

    /// Writes a class or function. If it is a template, `id` goes to a wrapper with the arguments.
    pub(super) fn describe_template(
        &mut self,
        id: Id,
        fields: &Fields<'_>,
        instruction: Instruction,
        operands: impl Operands,
    ) {
        if fields.template_params.is_none() {
            return self.describe_as(id, instruction, operands);
        }
        let wrapped = self.out.id();
        self.describe_as(wrapped, instruction, operands);
        let params = tuple_nodes(self.module, fields.template_params);
        let params = Vec::from_iter(params.map(|param| self.mention_node(param)));
        self.describe_as(id, Instruction::DebugTypeTemplate, (wrapped, params));
    }

    /// LLVM leaves out the access that a member has by default.
    pub(super) fn flags_with_access(&mut self, fields: &Fields<'_>) -> Id {
        let owner = fields.scope.and_then(|scope| self.module.field(scope, "tag"));
        let access = match fields::word(self.module, owner) {
            _ if fields.flags & numbers::PUBLIC != 0 => 0,
            "DW_TAG_class_type" => numbers::PRIVATE,
            "DW_TAG_structure_type" | "DW_TAG_union_type" => numbers::PUBLIC,
            _ => 0,
        };
        self.debug_word(fields.flags | access)
    }

    fn describe_block(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        let (place, scope) = (self.debug_place(fields)?, self.mention_scope(fields.scope)?);
        match self.module.node_kind(node) {
            "DILexicalBlockFile" => {
                let discriminator =
                    self.debug_number(self.number_field(node, "discriminator").unwrap_or(0));
                self.describe_as(
                    id,
                    Instruction::DebugLexicalBlockDiscriminator,
                    [place[0], discriminator, scope],
                );
            }
            "DINamespace" => {
                let is_inline =
                    self.module.field(node, "exportSymbols") == Some(Metadata::Bool(true));
                let bool_type = self.out.ty(Shape::Bool);
                let name =
                    (self.debug_string(fields.name)?, self.out.number(bool_type, is_inline.into()));
                self.describe_as(id, Instruction::DebugLexicalBlock, (place, scope, name));
            }
            _ => self.describe_as(id, Instruction::DebugLexicalBlock, (place, scope)),
        }
        Ok(())
    }

    fn describe_local(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        // The one operand of the set that is a literal.
        let position = self.number_field(node, "arg").filter(|&position| position > 0);
        let operands = (
            [self.debug_string(fields.name)?, self.mention_or_none(fields.ty)],
            self.debug_place(fields)?,
            [self.mention_scope(fields.scope)?, self.debug_word(fields.flags)],
            position.map(|position| position as u32),
        );
        self.describe_as(id, Instruction::DebugLocalVariable, operands);
        Ok(())
    }

    fn describe_global(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        let module = self.module;
        // A consumer finds a static member only through its class.
        let class = fields.declaration.and_then(|member| module.field(member, "scope")?.as_node());
        self.mention_scope(class)?;
        let is_parent = |&scope: &NodeId| {
            matches!(
                module.node_kind(scope),
                "DINamespace" | "DISubprogram" | "DIModule" | "DICompileUnit"
            )
        };
        let storage = match self.debug.storage.get(&node) {
            Some(&Storage::Variable(variable)) => variable,
            Some(&Storage::Expression(expression)) => self.mention_node(expression),
            None => self.debug_set().none,
        };
        let operands = (
            [self.debug_string(fields.name)?, self.mention_or_none(fields.ty)],
            self.debug_place(fields)?,
            [
                self.mention_scope(fields.scope.filter(is_parent))?,
                self.debug_string(fields.linkage_name)?,
            ],
            [storage, self.debug_word(fields.flags)],
            fields.declaration.map(|member| self.mention_node(member)),
        );
        self.describe_as(id, Instruction::DebugGlobalVariable, operands);
        Ok(())
    }

    fn describe_import(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        let tag = match fields.tag {
            "imported_module" => 0,
            "imported_declaration" => 1,
            other => refuse!("an import with the tag DW_TAG_{other}"),
        };
        let [source, line, column] = self.debug_place(fields)?;
        let entity =
            self.mention_or_none(self.module.field(node, "entity").and_then(Metadata::as_node));
        let head = [self.debug_string(fields.name)?, self.debug_word(tag)];
        let scope = self.mention_scope(fields.scope)?;
        self.describe_as(
            id,
            Instruction::DebugImportedEntity,
            (head, [source, entity, line, column, scope]),
        );
        Ok(())
    }
}
