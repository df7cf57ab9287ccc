//! The values of operands.

use kerf_ir::{ConstId, ConstantKind, GlobalId, InstId, Op, Operand};
use spirv::{MemoryAccess, StorageClass};

use super::Code;
use crate::binary::{Shape, Ty, Value};
use crate::order::parts_first;
use crate::refusal::{Refusal, Result, refuse};
use crate::symbols::Translator;

impl Code<'_, '_> {
    /// A pointer keeps the pointee that it has.
    pub fn value(&mut self, operand: Operand) -> Result<Value> {
        match operand {
            Operand::Inst(inst) => match self.result_of(inst) {
                Some(result) => Ok(result),
                None => refuse!("a use of this {} before its result", self.body[inst].op.keyword()),
            },
            Operand::Param(param) => Ok(self.params[param.index()]),
            Operand::Const(constant) => self.constant(constant),
            _ => refuse!("a label or metadata in place of a value"),
        }
    }

    /// `None` until the instruction is translated.
    pub fn result_of(&self, inst: InstId) -> Option<Value> {
        *self.results.get(inst.index())?
    }

    pub fn values(&mut self, operands: &[Operand]) -> Result<Vec<Value>> {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }

    /// With exactly this type, which differs from the operand's own at most in the pointee.
    pub fn value_as(&mut self, operand: Operand, ty: Ty) -> Result<Value> {
        if let Operand::Const(constant) = operand
            && let ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison =
                self.module.constant(constant).kind
        {
            return self.translator.constant_as(constant, ty);
        }
        let value = self.value(operand)?;
        Ok(self.out().bitcast(value, ty))
    }

    /// With the type that it has in memory or in an aggregate, where a pointer points to bytes.
    pub fn plain_value(&mut self, operand: Operand) -> Result<Value> {
        let ty = self.translator.ty(self.module.type_of(self.body, operand))?;
        self.value_as(operand, ty)
    }

    pub fn pointer_to(&mut self, operand: Operand, pointee: Ty) -> Result<Value> {
        let pointer = self.value(operand)?;
        Ok(self.out().point_to(pointer, pointee))
    }

    /// The value of an operand that is a constant integer, read as unsigned.
    pub fn known_number(&self, operand: Operand) -> Option<u64> {
        self.module.unsigned(operand.as_const()?)
    }

    /// The pointer under any casts and any `getelementptr` by zeros.
    pub fn under_casts(&self, mut pointer: Operand) -> Operand {
        while let Some(inst) = pointer.as_inst()
            && let [base, indices @ ..] = self.body.operands(inst)
            && let Op::Cast(kerf_ir::CastOp::AddrSpaceCast | kerf_ir::CastOp::BitCast)
            | Op::GetElementPtr(_) = self.body[inst].op
            && indices.iter().all(|&index| self.known_number(index) == Some(0))
        {
            pointer = *base;
        }
        pointer
    }

    /// A new variable of this function.
    pub fn temporary(&mut self, ty: Ty) -> Value {
        let out = self.out();
        let variable = Value { ty: out.pointer(StorageClass::Function, ty), id: out.id() };
        self.variables.push(spirv::Op::Variable, (variable.ty, variable, StorageClass::Function));
        variable
    }

    fn constant(&mut self, root: ConstId) -> Result<Value> {
        match self.module.constant(root).kind {
            ConstantKind::Int(_) | ConstantKind::Float(_) => return self.translator.constant(root),
            _ if let Some(&known) = self.constants.get(&root) => return Ok(known),
            _ => {}
        }
        let order = parts_first(root, |id, parts| {
            if let ConstantKind::Expr(expression) = &self.module.constant(id).kind {
                parts.extend(
                    expression.operands.iter().filter(|part| !self.constants.contains_key(part)),
                );
            }
        });
        let start = self.out().code.len();
        for id in order.map_err(|_| Refusal::unsupported("a constant within itself"))? {
            let value = self.compute_constant(id)?;
            self.constants.insert(id, value);
        }
        self.prologue.append_from(&mut self.translator.out.code, start);
        Ok(self.constants[&root])
    }

    /// An expression becomes instructions, since not every consumer takes it as a constant.
    fn compute_constant(&mut self, id: ConstId) -> Result<Value> {
        let constant = self.module.constant(id);
        match constant.kind {
            ConstantKind::Expr(ref expression) => {
                let operands =
                    Vec::from_iter(expression.operands.iter().copied().map(Operand::Const));
                self.operation(expression.op, expression.flags, constant.ty, &operands)
            }
            ConstantKind::Global(global)
                if self.module.contains(global)
                    && let Some(contents) = self.translator.private_constant(global) =>
            {
                self.copy_of(global, contents)
            }
            _ => {
                self.translator.ty(constant.ty)?;
                let value = self.translator.constant(id)?;
                self.mention(value.id);
                Ok(value)
            }
        }
    }

    fn copy_of(&mut self, global: GlobalId, contents: ConstId) -> Result<Value> {
        let ty = self.translator.storage_type(self.module.constant(contents).ty)?;
        let contents = self.translator.constant_as(contents, ty)?;
        self.mention(contents.id);
        let (copy, align) = (self.temporary(ty), self.module.global(global).align);
        self.translator.align(copy, align)?;
        let access = align.map(Translator::alignment).transpose()?;
        let access = access.map(|bytes| (MemoryAccess::ALIGNED, bytes));
        self.out().code.push(spirv::Op::Store, (copy, contents, access));
        Ok(copy)
    }

    pub(super) fn freeze(&mut self, operand: Operand) -> Result<Value> {
        let value = self.value(operand)?;
        let kind = operand.as_const().map(|constant| &self.module.constant(constant).kind);
        Ok(match kind {
            Some(ConstantKind::Undef | ConstantKind::Poison) => self.out().null(value.ty),
            _ => value,
        })
    }

    pub(super) fn select(
        &mut self,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    ) -> Result<Value> {
        let (condition, then) = (self.value(condition)?, self.value(then)?);
        if let Shape::Event | Shape::Sampler | Shape::Image(_) | Shape::SampledImage(_) =
            self.out().shape(then.ty)
        {
            refuse!("a select of events, samplers or images");
        }
        let otherwise = self.value_as(otherwise, then.ty)?;
        Ok(self.out().select(condition, then, otherwise))
    }
}
