//! The operands of debug instructions, all of which are ids.

use kerf_ir::{ConstId, Metadata, NodeId, Symbol};
use spirv::Op;

use super::fields::{self, Fields};
use super::numbers::{self, Instruction};
use crate::binary::{Id, Text};
use crate::refusal::{Result, refuse};
use crate::symbols::Translator;

impl Translator<'_> {
    pub(super) fn debug_word(&mut self, number: u32) -> Id {
        self.out.word(number).id
    }

    /// 64 bits wide only if it must be.
    pub(super) fn debug_number(&mut self, number: u64) -> Id {
        let ty = self.out.int(if u32::try_from(number).is_ok() { 32 } else { 64 });
        self.out.number(ty, number).id
    }

    pub(super) fn mention_or_none(&mut self, node: Option<NodeId>) -> Id {
        node.map_or(self.debug_set().none, |node| self.mention_node(node))
    }

    /// What has no scope lies in the first unit. A file as a scope is the string of its path.
    pub(super) fn mention_scope(&mut self, scope: Option<NodeId>) -> Result<Id> {
        match scope {
            Some(file) if self.module.node_kind(file) == "DIFile" => self.debug_path(scope),
            _ => Ok(self.mention_node(scope.unwrap_or(self.debug_set().first_unit))),
        }
    }

    /// The source, line and column of a node.
    pub(super) fn debug_place(&mut self, fields: &Fields<'_>) -> Result<[Id; 3]> {
        Ok([
            self.debug_source(fields.file)?,
            self.debug_word(fields.line),
            self.debug_word(fields.column),
        ])
    }

    /// The value of a template's argument or a static member.
    pub(super) fn debug_constant(&mut self, constant: ConstId) -> Result<Id> {
        let module = self.module;
        Ok(match module.constant(constant).as_global() {
            _ if self.mentions_removed_global(constant) => self.null_argument(),
            Some(global) if module.global(global).function().is_some() => self.function(global)?.id,
            _ => self.constant(constant)?.id,
        })
    }

    pub(super) fn mentions_removed_global(&self, constant: ConstId) -> bool {
        let (module, mut is_removed) = (self.module, false);
        module.for_each_global_in(constant, |global| is_removed |= !module.contains(global));
        is_removed
    }

    /// Stands for the address of a global that the optimiser or a split has removed.
    pub(super) fn null_argument(&mut self) -> Id {
        let ty = self.out.byte_pointer(spirv::StorageClass::Function);
        self.out.null(ty).id
    }

    pub(super) fn debug_string(&mut self, text: Option<Symbol>) -> Result<Id> {
        let text = text.unwrap_or(Symbol::EMPTY);
        if let Some(&known) = self.debug.strings.get(&text) {
            return Ok(known);
        }
        let id = self.write_string(&self.module.bytes(text))?;
        self.debug.strings.insert(text, id);
        Ok(id)
    }

    pub(super) fn debug_string_field(&mut self, node: NodeId, field: &str) -> Result<Id> {
        self.debug_string(self.module.field(node, field).and_then(Metadata::as_string))
    }

    /// For a string that is not among the module's symbols.
    pub(super) fn made_up_string(&mut self, text: Vec<u8>) -> Result<Id> {
        if let Some(&known) = self.debug.strings_by_bytes.get(&text) {
            return Ok(known);
        }
        let id = self.write_string(&text)?;
        self.debug.strings_by_bytes.insert(text, id);
        Ok(id)
    }

    fn write_string(&mut self, text: &[u8]) -> Result<Id> {
        let id = self.out.id();
        self.out.sections.strings.push(Op::String, (id, Text::new(text)?));
        Ok(id)
    }

    /// The string of a file's name, joined to its directory.
    pub(super) fn debug_path(&mut self, file: Option<NodeId>) -> Result<Id> {
        if let Some(&known) = self.debug.paths.get(&file) {
            return Ok(known);
        }
        let module = self.module;
        let part = |field| {
            file.and_then(|file| Some(module.bytes(module.field(file, field)?.as_string()?)))
        };
        let (directory, name) =
            (part("directory").unwrap_or_default(), part("filename").unwrap_or_default());
        let path = match (&*directory, &*name) {
            ([], _) | (_, [b'/', ..]) => name.to_vec(),
            ([.., b'/'], _) | (_, []) => [&*directory, &*name].concat(),
            _ => [&*directory, b"/", &*name].concat(),
        };
        let id = self.made_up_string(path)?;
        self.debug.paths.insert(file, id);
        Ok(id)
    }

    pub(super) fn debug_source(&mut self, file: Option<NodeId>) -> Result<Id> {
        let path = self.debug_path(file)?;
        if let Some(&known) = self.debug.sources.get(&path) {
            return Ok(known);
        }
        let module = self.module;
        let field = |name| module.field(file?, name);
        let mut operands = vec![path];
        if let Some(checksum) = field("checksum") {
            let Some(kind) = numbers::checksum_kind(fields::word(module, field("checksumkind")))
            else {
                refuse!("this kind of checksum in debug info");
            };
            operands.extend([self.debug_word(kind), self.debug_string(checksum.as_string())?]);
        }
        if let Some(text) = field("source") {
            operands.resize(3, self.debug_set().none);
            operands.push(self.debug_string(text.as_string())?);
        }
        let id = self.out.id();
        self.write_debug(id, Instruction::DebugSource, operands);
        self.debug.sources.insert(path, id);
        Ok(id)
    }
}
