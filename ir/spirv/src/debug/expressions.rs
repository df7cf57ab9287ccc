//! The expressions that lead from a value to a variable.

use kerf_ir::NodeId;

use super::fields;
use super::numbers::{self, Instruction};
use crate::binary::Id;
use crate::refusal::{Result, refuse};
use crate::symbols::Translator;

impl Translator<'_> {
    pub(super) fn describe_expression(&mut self, node: NodeId, id: Id) -> Result {
        let module = self.module;
        let mut values = module.node(node).values();
        let mut operations = Vec::new();
        while let Some(operator) = values.next() {
            let operator = fields::word(module, Some(operator));
            let (number, count) = numbers::operation(operator)?;
            let mut operands = vec![self.debug_word(number)];
            for _ in 0..count {
                let operand = values.next().and_then(|operand| {
                    let encoding = numbers::dwarf_encoding(fields::word(module, Some(operand)));
                    fields::number(module, operand).or(encoding.map(u64::from))
                });
                let Some(operand) = operand else { refuse!("this operand of {operator}") };
                operands.push(self.debug_number(operand));
            }
            let operation = self.out.id();
            self.describe_as(operation, Instruction::DebugOperation, operands);
            operations.push(operation);
        }
        self.describe_as(id, Instruction::DebugExpression, operations);
        Ok(())
    }
}
