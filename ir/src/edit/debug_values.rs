//! Telling a debugger the value of a variable.

use crate::{
    CallKind, CallingConv, Editor, Flags, Inst, InstId, NewInst, Op, Operand, Position, Signature,
    TypeId,
};

impl Editor<'_> {
    /// Says that from `position` on, a variable has this value. The variable, expression and
    /// location are those of `declaration`, and so is the form: `#dbg_value` or `@llvm.dbg.value`.
    /// Panics unless `declaration` is a `#dbg_declare` or a call of `@llvm.dbg.declare`.
    #[track_caller]
    pub fn insert_debug_value(
        &mut self,
        position: Position,
        declaration: InstId,
        value: impl Into<Operand>,
    ) -> InstId {
        let record = self.module.variable_record(&self.body, declaration);
        assert!(record.is_some_and(|record| record.is_declaration), "this declares no variable");
        let mut operands = self.operands(declaration).to_vec();
        let wrapper = self.wrap(Op::AsMetadata, [value.into()]);
        let op = if let Op::Call(_, signature) = self.body[declaration].op {
            let signature = Signature::new(self.module.signature(signature).ty, CallingConv::C);
            let intrinsic = self.module.declare_function("llvm.dbg.value", signature.clone());
            (operands[0], operands[1]) = (self.module.address_of(intrinsic).into(), wrapper);
            Op::Call(CallKind::Call, self.module.intern_signature(signature))
        } else {
            operands[0] = wrapper;
            Op::DebugRecord(self.module.intern("dbg_value"))
        };
        let attachments = self.attachments(declaration).to_vec();
        self.insert(position, NewInst::new(op, TypeId::VOID, operands).attachments(attachments))
    }

    /// Values as an operand of type `metadata`.
    pub(super) fn wrap(&mut self, op: Op, values: impl IntoIterator<Item = Operand>) -> Operand {
        let values = self.body.push_operands(values);
        let wrapper = self.body.push_inst(Inst::new(op, Flags::empty(), TypeId::METADATA, values));
        self.uses.add_all(&self.body, wrapper);
        Operand::Wrapper(wrapper)
    }
}
