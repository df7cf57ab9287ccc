//! Specialization constants, which are calls in the IR and constants in SPIR-V.

use kerf_ir::{ConstantKind, Operand};
use spirv::{Decoration, Op};

use crate::binary::{Shape, Value};
use crate::code::{Call, Code};
use crate::refusal::Result;

impl Code<'_, '_> {
    pub(super) fn specialization_constant(&mut self, call: Call<'_>) -> Result<Value> {
        let &[number, Operand::Const(default)] = call.args else { return Err(call.misfit()) };
        let number = self.known_number(number).and_then(|number| u32::try_from(number).ok());
        let number = number.ok_or_else(|| call.misfit())?;
        let bits = match self.module.constant(default).kind {
            ConstantKind::Float([bits, _]) => bits,
            _ => self.module.unsigned(default).ok_or_else(|| call.misfit())?,
        };
        let has_own_type = self.module.constant(default).ty == call.result;
        let ty = self.translator.ty(call.result)?;
        let out = self.out();
        let constant = match out.shape(ty) {
            // The default of a bool may come as the byte that memory holds.
            Shape::Bool if bits == 0 => out.global(Op::SpecConstantFalse, ty, ()),
            Shape::Bool => out.global(Op::SpecConstantTrue, ty, ()),
            Shape::Int(_) | Shape::Float(_) if has_own_type => {
                out.global(Op::SpecConstant, ty, out.literal(ty, bits))
            }
            _ => return Err(call.misfit()),
        };
        out.decorate(constant.id, (Decoration::SpecId, number));
        self.translator.specialized.insert(constant.id);
        Ok(constant)
    }

    pub(super) fn specialization_composite(&mut self, call: Call<'_>) -> Result<Value> {
        let module = self.module;
        if module.member_count(call.result) != Some(call.args.len() as u64) {
            return Err(call.misfit());
        }
        let ty = self.translator.ty(call.result)?;
        let mut members = Vec::with_capacity(call.args.len());
        for (&arg, position) in call.args.iter().zip(0..) {
            let member_type = module.type_of(self.body, arg);
            if module.member_type(call.result, position) != Some(member_type) {
                return Err(call.misfit());
            }
            let member_type = self.translator.ty(member_type)?;
            let member = match arg {
                Operand::Const(constant) => self.translator.constant_as(constant, member_type)?,
                _ => self.value(arg)?,
            };
            if arg.as_const().is_none() && !self.translator.specialized.contains(&member.id) {
                return Err(call.misfit());
            }
            self.mention(member.id);
            members.push(member);
        }
        let composite = self.out().global(Op::SpecConstantComposite, ty, members);
        self.translator.specialized.insert(composite.id);
        Ok(composite)
    }
}
