//! The instructions that tie values to variables of the source.

use super::SourceVariable;
use crate::{Body, InstId, Module, NodeId, Op, Operand};

/// A `#dbg_declare`, `#dbg_value` or `#dbg_assign`, or a call of the intrinsic of that name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VariableRecord<'m> {
    /// The variable that it describes.
    pub variable: SourceVariable<'m>,
    /// Whether `value` is the variable's address for all of its life, and not its present value.
    pub is_declaration: bool,
    /// The value, unless there is none or a `!DIArgList` of them.
    pub value: Option<Operand>,
    /// The `!DIExpression` that is applied to the value.
    pub expression: NodeId,
}

impl Module {
    /// What an instruction says about a variable, in either form.
    pub fn variable_record(&self, body: &Body, inst: InstId) -> Option<VariableRecord<'_>> {
        let (kind, operands) = match body[inst].op {
            Op::DebugRecord(kind) => (self.text(kind).strip_prefix("dbg_")?, body.operands(inst)),
            _ => {
                let name = self.global_name(self.direct_callee(body, inst)?);
                (name.strip_prefix("llvm.dbg.")?, body.call(inst)?.args)
            }
        };
        let [value, Operand::Node(variable), Operand::Node(expression), ..] = *operands else {
            return None;
        };
        let value = match value {
            Operand::Wrapper(wrapper) if body[wrapper].op == Op::AsMetadata => {
                body.operands(wrapper).first().copied()
            }
            _ => None,
        };
        let variable = self.source_variable(variable)?;
        Some(VariableRecord { variable, is_declaration: kind == "declare", value, expression })
    }
}
