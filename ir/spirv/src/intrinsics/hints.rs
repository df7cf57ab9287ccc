//! The intrinsics that compute nothing of their own.

use kerf_ir::{ConstantKind, Operand, TypeId};
use spirv::{Capability, Op, StorageClass};

use crate::binary::{Shape, Value};
use crate::builtins::Class;
use crate::code::{Call, Code};
use crate::refusal::{Result, refuse};

#[derive(Clone, Copy)]
pub enum Hint {
    Assume,
    Expect,
    ArithmeticFence,
    IsConstant,
    Lifetime(Op),
    SaveStack,
    RestoreStack,
    Annotation,
    Debug,
    Nothing,
}

impl Code<'_, '_> {
    pub(super) fn hint(&mut self, hint: Hint, call: Call<'_>) -> Result<Option<Value>> {
        let type_of = |operand| self.module.type_of(self.body, operand);
        let keeps_type = call.args.iter().all(|&arg| type_of(arg) == call.result);
        match (hint, call.args) {
            (Hint::Assume, &[condition]) if type_of(condition) == TypeId::I1 => {
                if self.out().needs.try_capability(Capability::ExpectAssumeKHR) {
                    let condition = self.value(condition)?;
                    self.out().code.push(Op::AssumeTrueKHR, condition);
                }
            }
            (Hint::Expect, &[value, expected]) if keeps_type => {
                let (value, expected, out) =
                    (self.value(value)?, self.value(expected)?, self.out());
                return Ok(Some(match out.needs.try_capability(Capability::ExpectAssumeKHR) {
                    true => out.binary(Op::ExpectKHR, value, expected),
                    false => value,
                }));
            }
            (Hint::ArithmeticFence, &[value]) if keeps_type => {
                let (value, out) = (self.value(value)?, self.out());
                if !Class::Float.holds(out, value.ty) {
                    return Err(call.misfit());
                }
                out.needs.capability(Capability::ArithmeticFenceEXT);
                return Ok(Some(out.op(Op::ArithmeticFenceEXT, value.ty, value)));
            }
            (Hint::IsConstant, &[value]) if call.result == TypeId::I1 => {
                let mut is_plain = value.as_const().is_some();
                if let Operand::Const(constant) = value {
                    self.module.for_each_global_in(constant, |_| is_plain = false);
                }
                let ty = self.out().ty(Shape::Bool);
                return Ok(Some(self.out().number(ty, is_plain.into())));
            }
            (Hint::Lifetime(op), &[.., pointer]) => self.mark_lifetime(op, pointer)?,
            (Hint::SaveStack, []) if call.result == TypeId::PTR => {
                let out = self.out();
                out.needs.capability(Capability::VariableLengthArrayINTEL);
                let ty = out.byte_pointer(StorageClass::Function);
                return Ok(Some(out.op(Op::SaveMemoryINTEL, ty, ())));
            }
            (Hint::RestoreStack, &[saved]) if type_of(saved) == TypeId::PTR => {
                let saved = self.plain_value(saved)?;
                self.out().needs.capability(Capability::VariableLengthArrayINTEL);
                self.out().code.push(Op::RestoreMemoryINTEL, saved);
            }
            (
                Hint::Annotation,
                &[subject, Operand::Const(text), _file, _line, ref arguments @ ..],
            ) if call.result == TypeId::VOID || call.result == type_of(subject) => {
                let subject = self.value(subject)?;
                let arguments = arguments.first().and_then(|arguments| arguments.as_const());
                self.translator.annotate(subject, text, arguments)?;
                return Ok(Some(subject).filter(|_| call.result != TypeId::VOID));
            }
            (Hint::Debug, _) => self.debug_record(call.inst)?,
            (Hint::Nothing, _) if call.result == TypeId::VOID => {}
            (Hint::Nothing, _) => {
                let ty = self.translator.ty(call.result)?;
                return Ok(Some(self.out().undef(ty)));
            }
            _ => return Err(call.misfit()),
        }
        Ok(None)
    }

    fn mark_lifetime(&mut self, op: Op, pointer: Operand) -> Result {
        let kind = pointer.as_const().map(|constant| &self.module.constant(constant).kind);
        if let Some(ConstantKind::Undef | ConstantKind::Poison) = kind {
            return Ok(());
        }
        // To leave out a start while its end stays would make the slot dead.
        let Some((variable, size)) = self.slot_at(pointer) else {
            refuse!("the lifetime of something that is no alloca of a fixed size");
        };
        // The translator now names the variable itself, with no size. Intel's GPU drivers crash on that.
        let out = self.out();
        let byte = out.int(8);
        let bytes = out.point_to(variable, byte);
        out.code.push(op, (bytes, size.unwrap_or(0)));
        Ok(())
    }
}
