//! Constants outside code, where an expression is an `OpSpecConstantOp`.

use kerf_ir::{
    BinaryOp, CastOp, ConstExpr, ConstId, ConstantKind, Flags, GlobalId, GlobalKind, Operand,
};
use spirv::{Op, StorageClass};

use super::Translator;
use crate::binary::{Operands, Ty, Value};
use crate::order::parts_first;
use crate::refusal::{Refusal, Result, refuse};

/// What must be written before the constants and variables that mention it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Constant(ConstId),
    Variable(GlobalId),
}

/// The instruction that casts between two storage classes; `None` if they are one.
pub fn pointer_cast(from: StorageClass, to: StorageClass) -> Result<Option<Op>> {
    use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
    Ok(match (from, to) {
        _ if from == to => None,
        (Function | CrossWorkgroup | Workgroup, Generic) => Some(Op::PtrCastToGeneric),
        (Generic, Function | CrossWorkgroup | Workgroup) => Some(Op::GenericCastToPtr),
        _ => refuse!("a cast of a pointer from {from:?} to {to:?} storage"),
    })
}

impl Translator<'_> {
    /// A pointer keeps the pointee that it has by nature.
    pub fn constant(&mut self, id: ConstId) -> Result<Value> {
        if let Some(&known) = self.constants.get(&id) {
            return Ok(known);
        }
        self.write_with_parts(Part::Constant(id))?;
        Ok(self.constants[&id])
    }

    pub fn variable(&mut self, id: GlobalId) -> Result<Value> {
        if !self.variables.contains_key(&id) {
            self.write_with_parts(Part::Variable(id))?;
        }
        Ok(self.variables[&id])
    }

    /// A constant with exactly this type, which differs from its own at most in the pointee.
    pub fn constant_as(&mut self, id: ConstId, ty: Ty) -> Result<Value> {
        Ok(match self.module.constant(id).kind {
            ConstantKind::Zero => self.out.null(ty),
            ConstantKind::Undef | ConstantKind::Poison => self.out.undef(ty),
            _ => match self.constant(id)? {
                value if value.ty == ty => value,
                value => self.constant_operation(Op::Bitcast, ty, &[value])?,
            },
        })
    }

    fn write_with_parts(&mut self, root: Part) -> Result {
        let order = parts_first(root, |part, parts| self.push_unwritten_parts(part, parts));
        let cycle = |_| Refusal::unsupported("an initializer that leads back to its own variable");
        for part in order.map_err(cycle)? {
            match part {
                Part::Constant(id) => {
                    let value = self.write_constant(id)?;
                    self.constants.insert(id, value);
                }
                Part::Variable(id) => {
                    let value = self.within(id, |translator| translator.write_variable(id))?;
                    self.variables.insert(id, value);
                }
            }
        }
        Ok(())
    }

    fn push_unwritten_parts(&self, part: Part, parts: &mut Vec<Part>) {
        let mut push = |id: ConstId| {
            // These take their type from their use.
            let is_untyped = matches!(
                self.module.constant(id).kind,
                ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison
            );
            if !is_untyped && !self.constants.contains_key(&id) {
                parts.push(Part::Constant(id));
            }
        };
        match part {
            Part::Variable(id) => self.module.global(id).constants().for_each(push),
            Part::Constant(id) => match self.module.constant(id).as_global() {
                None => self.module.constant(id).operands().iter().copied().for_each(push),
                Some(global) if !self.module.contains(global) => {}
                Some(global) => match self.module.global(global).kind {
                    GlobalKind::Alias(_, target) => push(target),
                    GlobalKind::Variable(_) if !self.variables.contains_key(&global) => {
                        parts.push(Part::Variable(global));
                    }
                    _ => {}
                },
            },
        }
    }

    fn write_constant(&mut self, id: ConstId) -> Result<Value> {
        let constant = self.module.constant(id);
        if let Some(global) = constant.as_global() {
            return self.address(global);
        }
        let ty = self.storage_type(constant.ty)?;
        Ok(match &constant.kind {
            &ConstantKind::Int(number) => self.out.number(ty, number as u64),
            &ConstantKind::Float([bits, _]) => self.out.number(ty, bits),
            ConstantKind::Zero => self.out.null(ty),
            ConstantKind::Undef | ConstantKind::Poison => self.out.undef(ty),
            ConstantKind::Bytes(bytes) => {
                let byte_type = self.out.int(8);
                let bytes = bytes.iter().map(|&byte| self.out.number(byte_type, byte.into()));
                let bytes = Vec::from_iter(bytes);
                self.out.global(Op::ConstantComposite, ty, bytes)
            }
            &ConstantKind::Splat(lane) => {
                self.composite(ty, &vec![lane; self.out.lanes(ty) as usize])?
            }
            ConstantKind::Aggregate(members) => self.composite(ty, members)?,
            ConstantKind::Expr(expression) => self.expression(ty, expression)?,
            ConstantKind::InlineAsm(_) => refuse!("inline assembly"),
            ConstantKind::BlockAddress(..) => refuse!("a blockaddress"),
            _ => refuse!("this kind of {} constant", self.module.type_to_string(constant.ty)),
        })
    }

    fn address(&mut self, global: GlobalId) -> Result<Value> {
        if !self.module.contains(global) {
            refuse!("a mention of a global that the module lacks");
        }
        match self.module.global(global).kind {
            GlobalKind::Variable(_) => self.variable(global),
            GlobalKind::Alias(_, target) => self.constant(target),
            GlobalKind::Function(_) => self.function_pointer(global),
            GlobalKind::IFunc(..) => refuse!("an ifunc"),
        }
    }

    fn composite(&mut self, ty: Ty, members: &[ConstId]) -> Result<Value> {
        let mut values = Vec::with_capacity(members.len());
        for &member in members {
            let member_type = self.storage_type(self.module.constant(member).ty)?;
            values.push(self.constant_as(member, member_type)?);
        }
        let is_specialized = values.iter().any(|value| self.specialized.contains(&value.id));
        let op = if is_specialized { Op::SpecConstantComposite } else { Op::ConstantComposite };
        self.constant_of(op, ty, (), &values)
    }

    fn expression(&mut self, ty: Ty, expression: &ConstExpr) -> Result<Value> {
        let ConstExpr { op, flags, operands, .. } = expression;
        let values = operands.iter().map(|&operand| self.constant(operand));
        let mut values = values.collect::<Result<Vec<_>>>()?;
        let keyword = op.keyword();
        if self.out.is_bool(ty) || values.iter().any(|value| self.out.is_bool(value.ty)) {
            refuse!("a constant {keyword} with i1 outside code");
        }
        let opcode = match *op {
            kerf_ir::Op::Cast(CastOp::AddrSpaceCast) => return self.space_cast(values[0], ty),
            kerf_ir::Op::Cast(CastOp::PtrToInt) => Op::ConvertPtrToU,
            kerf_ir::Op::Cast(CastOp::IntToPtr) => Op::ConvertUToPtr,
            kerf_ir::Op::Cast(CastOp::BitCast) => Op::Bitcast,
            kerf_ir::Op::Cast(CastOp::Trunc | CastOp::ZExt) => Op::UConvert,
            kerf_ir::Op::Binary(BinaryOp::Add) => Op::IAdd,
            kerf_ir::Op::Binary(BinaryOp::Sub) => Op::ISub,
            kerf_ir::Op::Binary(BinaryOp::Mul) => Op::IMul,
            kerf_ir::Op::Binary(BinaryOp::Xor) => Op::BitwiseXor,
            kerf_ir::Op::GetElementPtr(source) if values.len() > 1 => {
                let indices = Vec::from_iter(operands[1..].iter().copied().map(Operand::Const));
                let (source, element) = self.indexed_types(source, &indices)?;
                let class = self.class_of(ty)?;
                let (base, ty) =
                    (self.out.pointer(class, source), self.out.pointer(class, element));
                values[0] = self.constant_as(operands[0], base)?;
                return match flags.contains(Flags::INBOUNDS) {
                    true => self.constant_operation(Op::InBoundsPtrAccessChain, ty, &values),
                    false => self.constant_operation(Op::PtrAccessChain, ty, &values),
                };
            }
            _ => refuse!("a constant {keyword} outside code"),
        };
        self.constant_operation(opcode, ty, &values)
    }

    fn space_cast(&mut self, pointer: Value, to_bytes: Ty) -> Result<Value> {
        let ((from, pointee), to) = (self.pointer_parts(pointer.ty)?, self.class_of(to_bytes)?);
        let Some(op) = pointer_cast(from, to)? else { return Ok(pointer) };
        let ty = self.out.pointer(to, pointee);
        self.constant_operation(op, ty, &[pointer])
    }

    fn constant_operation(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Result<Value> {
        self.constant_of(Op::SpecConstantOp, ty, op, operands)
    }

    fn constant_of(
        &mut self,
        op: Op,
        ty: Ty,
        first: impl Operands,
        parts: &[Value],
    ) -> Result<Value> {
        let value = self.out.global(op, ty, (first, parts));
        if op != Op::ConstantComposite {
            self.specialized.insert(value.id);
        }
        for part in parts {
            self.check_not_builtin(*part)?;
            self.uses.add(value.id, part.id);
        }
        Ok(value)
    }

    /// Consumers crash on that.
    pub(super) fn check_not_builtin(&self, part: Value) -> Result {
        if self.uses.is_builtin(part.id) {
            refuse!("the address of a builtin variable within a constant");
        }
        Ok(())
    }

    pub fn pointer_parts(&self, ty: Ty) -> Result<(StorageClass, Ty)> {
        self.out
            .pointer_parts(ty)
            .ok_or_else(|| Refusal::unsupported("a value in place of a pointer"))
    }

    pub fn class_of(&self, pointer: Ty) -> Result<StorageClass> {
        Ok(self.pointer_parts(pointer)?.0)
    }
}
