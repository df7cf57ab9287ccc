//! Debug info within code: scopes, lines, and where variables are.

use kerf_ir::{ConstantKind, GlobalId, InstId, Metadata, NodeId, Op, Operand};

use super::fields::Fields;
use super::numbers::Instruction;
use crate::binary::{Id, Operands};
use crate::code::Code;
use crate::refusal::{Result, refuse};

/// What the instructions so far have said. It lapses at the end of a block.
#[derive(Default)]
pub struct Positions {
    location: Option<NodeId>,
    /// With the location that it was inlined at.
    scope: Option<(NodeId, Option<NodeId>)>,
    /// The path of that scope's file.
    path: Option<Id>,
    line: Option<(Id, u32, u32)>,
    /// Where in the code a record names a value that comes later.
    early_mentions: Vec<(usize, InstId)>,
}

impl Positions {
    pub fn leave_block(&mut self) {
        (self.location, self.scope, self.line) = (None, None, None);
    }
}

impl Code<'_, '_> {
    fn debug_instruction(&mut self, instruction: Instruction, operands: impl Operands) {
        let set = self.translator.debug_set();
        self.out().op(spirv::Op::ExtInst, set.void, (set.id, instruction, operands));
    }

    /// Ties the function to its subprogram.
    pub fn mark_definition(&mut self, global: GlobalId) -> Result {
        let translator = &mut *self.translator;
        let (Some(set), Some(subprogram)) =
            (translator.debug.set, self.module.attachment(global, "dbg"))
        else {
            return Ok(());
        };
        let described = translator.debug_entry(subprogram)?;
        if translator.is_kernel(global) || Fields::of(self.module, subprogram).is_main {
            let unit = self.module.field(subprogram, "unit").and_then(Metadata::as_node);
            let unit = unit.unwrap_or(set.first_unit);
            let operands = [
                described,
                translator.debug_entry(unit)?,
                translator.debug_string_field(unit, "producer")?,
                translator.debug_string_field(unit, "flags")?,
            ];
            let id = translator.out.id();
            translator.write_debug(id, Instruction::DebugEntryPoint, operands);
        }
        self.debug_instruction(Instruction::DebugFunctionDefinition, [described, self.function.id]);
        Ok(())
    }

    /// Says where the code that follows comes from, if that has changed.
    pub fn locate(&mut self, inst: InstId) -> Result {
        if self.translator.debug.set.is_none() {
            return Ok(());
        }
        let location = match (self.body[inst].op, self.body.operands(inst)) {
            (Op::DebugRecord(_), &[.., Operand::Node(location)]) => Some(location),
            _ => self.body.debug_location(inst),
        };
        if location == std::mem::replace(&mut self.positions.location, location) {
            return Ok(());
        }
        let fields = location.map(|location| Fields::of(self.module, location));
        let Some(Fields { scope: Some(scope), inlined_at, line, column, .. }) = fields else {
            self.positions.scope = None;
            self.debug_instruction(Instruction::DebugNoScope, ());
            return Ok(());
        };

        if self.positions.scope.replace((scope, inlined_at)) != Some((scope, inlined_at)) {
            let file = self.module.field(scope, "file").and_then(Metadata::as_node);
            self.positions.path = Some(self.translator.debug_path(file)?);
            let scope = self.translator.debug_entry(scope)?;
            let inlined_at =
                inlined_at.map(|call| self.translator.debug_entry(call)).transpose()?;
            self.debug_instruction(Instruction::DebugScope, (scope, inlined_at));
        }
        if let Some(path) = self.positions.path
            && self.positions.line.replace((path, line, column)) != Some((path, line, column))
        {
            let [line, start, end] =
                [line, column, column.wrapping_add(1)].map(|number| self.out().word(number));
            self.debug_instruction(Instruction::DebugLine, (path, [line, line, start, end]));
        }
        Ok(())
    }

    /// A debug record, or a call of the intrinsic that it used to be. SPIR-V has no labels.
    pub fn debug_record(&mut self, inst: InstId) -> Result {
        let (Some(set), Some(record)) =
            (self.translator.debug.set, self.module.variable_record(self.body, inst))
        else {
            return Ok(());
        };
        let operands = self.body.call(inst).map_or(self.body.operands(inst), |call| call.args);
        // Of a list of values, the set holds only the first.
        let value = match operands[0] {
            Operand::Wrapper(wrapper) => self.body.operands(wrapper).first().copied(),
            _ => None,
        };
        let is_undefined = |value: Operand| {
            let kind = value.as_const().map(|constant| &self.module.constant(constant).kind);
            matches!(kind, Some(ConstantKind::Undef | ConstantKind::Poison))
        };
        let (mut later, is_declaration) = (None, record.is_declaration);
        let value = match value {
            None if is_declaration => set.none,
            Some(address) if is_declaration && is_undefined(address) => set.none,
            None => return Ok(()),
            Some(Operand::Inst(value)) if self.result_of(value).is_none() => {
                later = Some(value);
                Id::PLACEHOLDER
            }
            Some(Operand::Const(constant)) if self.translator.mentions_removed_global(constant) => {
                let ty = self.translator.ty(self.module.constant(constant).ty)?;
                self.out().undef(ty).id
            }
            Some(value) => self.value(value)?.id,
        };
        if self.module.node_kind(record.variable.node()) != "DILocalVariable" {
            refuse!("a debug record of something that is no local variable");
        }
        let variable = self.translator.debug_entry(record.variable.node())?;
        let expression = self.translator.debug_entry(record.expression)?;
        let instruction =
            if is_declaration { Instruction::DebugDeclare } else { Instruction::DebugValue };
        self.debug_instruction(instruction, [variable, value, expression]);
        let position = self.out().code.len() - 2;
        self.positions.early_mentions.extend(later.map(|value| (position, value)));
        Ok(())
    }

    pub fn complete_debug_records(&mut self) -> Result {
        for (position, inst) in std::mem::take(&mut self.positions.early_mentions) {
            let value = match self.result_of(inst) {
                Some(value) => value,
                // Its block cannot be reached.
                None => self.translator.ty(self.body[inst].ty).map(|ty| self.out().undef(ty))?,
            };
            self.out().code.patch(position, value.id);
        }
        Ok(())
    }
}
