//! Putting new instructions in the place of a read.

use kerf_ir::{
    Align, CallKind, CastOp, ConstId, Editor, InstId, NewInst, Op, Operand, Position, SignatureId,
    TypeId,
};
use rustc_hash::FxHashSet;

use super::reads::{Form, IdStore};

/// All that is needed to replace one read. Carrying it out cannot fail.
pub(super) struct Replacement {
    pub call: InstId,
    pub form: Form,
    pub id_store: Option<IdStore>,
    pub value: Value,
    /// The ABI alignment of the value's type.
    pub align: Align,
    /// What a private array takes as its length, if not the value.
    pub count: Option<ConstId>,
}

/// How the value of a constant comes about.
pub(super) enum Value {
    Constant(ConstId),
    /// The `bool` in this byte.
    Truncated(ConstId),
    /// From the buffer that the read receives.
    Loaded {
        ty: TypeId,
        offset: u32,
    },
    /// By steps that leave it alone on a stack.
    Built(Vec<Step>),
}

/// An operation on a stack of values.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Push(ConstId),
    /// Replaces the arguments on top with the result of this function.
    Call(ConstId, SignatureId),
    /// Truncates the byte on top.
    ToBool,
}

pub(super) fn apply(editor: &mut Editor<'_>, replacements: &[Replacement]) {
    for replacement in replacements {
        Site { editor, call: replacement.call }.replace(replacement);
    }
    // Reads may share a slot, and other code may load from it too.
    let stores: FxHashSet<_> =
        replacements.iter().filter_map(|replacement| replacement.id_store).collect();
    for IdStore { store, slot } in stores {
        if !editor.uses(slot).iter().any(|usage| matches!(editor[usage.inst].op, Op::Load(..))) {
            editor.erase(store);
        }
    }
}

/// The place of a read.
struct Site<'e, 'm> {
    editor: &'e mut Editor<'m>,
    call: InstId,
}

impl Site<'_, '_> {
    fn replace(mut self, replacement: &Replacement) {
        let &Replacement { call, form, align, .. } = replacement;
        let operands = self.editor.operands(call);
        let (result_pointer, id, buffer) =
            (operands[1], operands[form.id_operand()], operands[form.id_operand() + 2]);
        let value = match replacement.value {
            Value::Constant(value) => value.into(),
            Value::Truncated(byte) => self.truncate(byte.into(), "bool"),
            Value::Loaded { ty, offset } => self.load(buffer, offset, ty, align),
            Value::Built(ref steps) => self.build(steps),
        };
        match form {
            Form::Returned(_) => self.editor.replace_uses(call, value),
            Form::Stored(_) => {
                let store = Op::Store(Some(align), None);
                self.insert(NewInst::new(store, TypeId::VOID, [value, result_pointer]));
            }
            Form::Alloca { element, align } => {
                let count = replacement.count.map_or(value, Operand::from);
                let pointer = self.editor.type_of(call);
                let alloca = NewInst::new(Op::Alloca(element, Some(align)), pointer, [count]);
                let alloca = self.insert(alloca.named("alloca"));
                self.editor.replace_uses(call, alloca);
            }
        }
        self.editor.erase(call);
        if replacement.id_store.is_some() {
            self.erase_unused_load(id);
        }
    }

    /// Erases the casts that lead from a load to `pointer`, and the load, as far as they are unused.
    fn erase_unused_load(&mut self, mut pointer: Operand) {
        while let Some(inst) = pointer.as_inst().filter(|&inst| !self.editor.is_used(inst)) {
            pointer = self.editor.operands(inst)[0];
            self.editor.erase(inst);
            if matches!(self.editor[inst].op, Op::Load(..)) {
                break;
            }
        }
    }

    fn insert(&mut self, new: NewInst) -> Operand {
        self.editor.at(Position::Before(self.call)).insert(new).into()
    }

    fn truncate(&mut self, byte: Operand, name: &str) -> Operand {
        self.insert(NewInst::new(Op::Cast(CastOp::Trunc), TypeId::I1, [byte]).named(name))
    }

    fn load(&mut self, buffer: Operand, offset: u32, ty: TypeId, align: Align) -> Operand {
        let pointer = self.editor.type_of(buffer);
        let offset = self.editor.module_mut().int(TypeId::I32, offset.into());
        let address = NewInst::new(Op::GetElementPtr(TypeId::I8), pointer, [buffer, offset.into()]);
        let address = self.insert(address.named("gep"));
        let load = |ty, from| NewInst::new(Op::Load(Some(align), None), ty, [from]).named("load");
        if ty == TypeId::I1 {
            let byte = self.insert(load(TypeId::I8, address));
            return self.truncate(byte, "tobool");
        }
        // The cast does nothing; it keeps the output the same as sycl-post-link's.
        let cast = NewInst::new(Op::Cast(CastOp::BitCast), pointer, [address]);
        let address = self.insert(cast.named("bc"));
        self.insert(load(ty, address))
    }

    fn build(&mut self, steps: &[Step]) -> Operand {
        let mut stack = Vec::new();
        for &step in steps {
            let value = match step {
                Step::Push(constant) => constant.into(),
                Step::Call(callee, signature) => {
                    let module = self.editor.module();
                    let (result, params, _) = module.function_type(module.signature(signature).ty);
                    let arguments = stack.drain(stack.len() - params.len()..);
                    let operands = std::iter::once(callee.into()).chain(arguments);
                    self.insert(NewInst::new(Op::Call(CallKind::Call, signature), result, operands))
                }
                Step::ToBool => {
                    let byte = stack.remove(stack.len() - 1);
                    self.truncate(byte, "tobool")
                }
            };
            stack.push(value);
        }
        stack[0]
    }
}
