//! Debug info, as the set `NonSemantic.Shader.DebugInfo.200`.
//!
//! A node gets its id when it is first mentioned, and is written after all that it mentions. Only a
//! cycle leaves a forward reference. For `struct List { List *next; }` the order is:
//!
//! ```text
//! %3 = DebugTypePointer %1
//! %2 = DebugTypeMember "next" %3
//! %1 = DebugTypeComposite "List" %2
//! ```

mod entities;
mod expressions;
mod fields;
mod numbers;
mod operands;
mod positions;
mod types;

use std::collections::VecDeque;

use kerf_ir::{Module, NodeId, Symbol};
use rustc_hash::FxHashMap;
use spirv::Op;

use self::fields::{Fields, tuple_nodes};
pub use self::positions::Positions;
use crate::DebugInfoFormat;
use crate::binary::{Id, Operands, Section, Ty, Value};
use crate::refusal::{Result, refuse};
use crate::symbols::Translator;

/// What every debug instruction starts with, and the one that stands for anything absent.
#[derive(Clone, Copy)]
struct Set {
    void: Ty,
    id: Id,
    none: Id,
    first_unit: NodeId,
}

#[derive(Default)]
pub struct DebugInfo {
    /// `None` if the module has no debug info.
    set: Option<Set>,
    entries: FxHashMap<NodeId, Entry>,
    /// The nodes that were mentioned before their translation began.
    mentioned: Vec<NodeId>,
    /// The variables of functions, which follow when nothing else waits.
    retained: VecDeque<NodeId>,
    /// The instructions of the nodes that wait for those which they mention, innermost last.
    waiting: Section,
    strings: FxHashMap<Symbol, Id>,
    paths: FxHashMap<Option<NodeId>, Id>,
    strings_by_bytes: FxHashMap<Vec<u8>, Id>,
    /// By the string of a path.
    sources: FxHashMap<Id, Id>,
    /// Where each `DIGlobalVariable` lies, or the expression that gives its value.
    storage: FxHashMap<NodeId, Storage>,
}

#[derive(Clone, Copy)]
struct Entry {
    id: Id,
    has_begun: bool,
}

#[derive(Clone, Copy)]
enum Storage {
    Variable(Id),
    Expression(NodeId),
}

impl DebugInfo {
    /// Notes that `variable` holds what a `DIGlobalVariableExpression` describes.
    pub fn add_variable(&mut self, module: &Module, description: NodeId, variable: Value) {
        if let Some(described) = module.field(description, "var").and_then(|field| field.as_node())
        {
            self.storage.insert(described, Storage::Variable(variable.id));
        }
    }
}

impl<'m> Translator<'m> {
    fn units(&self) -> &'m [NodeId] {
        self.module.named_metadata("llvm.dbg.cu").unwrap_or_default()
    }

    pub fn start_debug_info(&mut self) -> Result {
        let Some(&first_unit) = self.units().first() else { return Ok(()) };
        if self.options.debug_info != DebugInfoFormat::NonSemanticShader200 {
            refuse!(
                "debug info in another form than -spirv-debug-info-version=nonsemantic-shader-200"
            );
        }
        self.out.needs.implied_extension("SPV_KHR_non_semantic_info");
        let id = self.out.import_set("NonSemantic.Shader.DebugInfo.200");
        let set = Set { void: self.out.void(), id, none: self.out.id(), first_unit };
        self.debug.set = Some(set);
        self.write_debug(set.none, numbers::Instruction::DebugInfoNone, ());
        self.write_build_identifier(first_unit)?;
        self.units().iter().try_for_each(|&unit| self.debug_entry(unit).map(drop))
    }

    /// Writes what the units list, whether or not any code mentions it.
    pub fn write_unit_lists(&mut self) -> Result {
        let module = self.module;
        let units = Vec::from_iter(self.units().iter().map(|&unit| Fields::of(module, unit)));
        let globals = units.iter().flat_map(|unit| tuple_nodes(module, unit.globals));
        let mut variables = Vec::new();
        for global in globals.map(|global| Fields::of(module, global)) {
            let Some(variable) = global.variable else { continue };
            variables.push(variable);
            if let Some(expression) =
                global.expression.filter(|&node| !module.node(node).fields.is_empty())
            {
                self.debug.storage.entry(variable).or_insert(Storage::Expression(expression));
            }
        }
        for unit in &units {
            for list in [unit.imports, unit.enums, unit.retained] {
                tuple_nodes(module, list).try_for_each(|node| self.debug_entry(node).map(drop))?;
            }
        }
        variables.into_iter().try_for_each(|variable| self.debug_entry(variable).map(drop))
    }

    /// The id of a node, which is written by now with all that it mentions.
    fn debug_entry(&mut self, root: NodeId) -> Result<Id> {
        let id = self.mention_node(root);
        // For each waiting node: where its words start, and how many mentions are not its own.
        let mut open = Vec::new();
        loop {
            while let Some((start, _)) =
                open.pop_if(|&mut (_, earlier)| earlier == self.debug.mentioned.len())
            {
                self.out.sections.debug_info.append_from(&mut self.debug.waiting, start);
            }
            let Some(node) = self.debug.mentioned.pop() else {
                let Some(retained) = self.debug.retained.pop_front() else { return Ok(id) };
                self.mention_node(retained);
                continue;
            };
            let Some(entry) = self.debug.entries.get_mut(&node).filter(|entry| !entry.has_begun)
            else {
                continue;
            };
            entry.has_begun = true;
            let (id, earlier) = (entry.id, self.debug.mentioned.len());
            open.push((self.debug.waiting.len(), earlier));
            self.describe(node, id)?;
            self.debug.mentioned[earlier..].reverse();
        }
    }

    /// The id of a node, whose translation follows.
    fn mention_node(&mut self, node: NodeId) -> Id {
        let entry = self.debug.entries.entry(node);
        let entry = entry.or_insert_with(|| Entry { id: self.out.id(), has_begun: false });
        if !entry.has_begun {
            self.debug.mentioned.push(node);
        }
        entry.id
    }

    fn debug_set(&self) -> Set {
        self.debug.set.expect("only a module with a compile unit has its debug info translated")
    }

    /// Writes an instruction that mentions no node which is still to come.
    fn write_debug(&mut self, id: Id, instruction: impl Operands, operands: impl Operands) {
        let set = self.debug_set();
        self.out
            .sections
            .debug_info
            .push(Op::ExtInst, (set.void, id, set.id, instruction, operands));
    }

    /// Writes an instruction of the node that is being described.
    fn describe_as(&mut self, id: Id, instruction: impl Operands, operands: impl Operands) {
        let set = self.debug_set();
        self.debug.waiting.push(Op::ExtInst, (set.void, id, set.id, instruction, operands));
    }
}
