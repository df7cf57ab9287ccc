//! What holds of every instruction: its operands exist, and its result and flags suit it.

use super::{Breach, Verdict, Verifier, require};
use crate::{Body, Flags, GlobalId, Inst, InstId, Op, Operand, TypeId};

/// The rare things in a body, whose rules take another walk.
#[derive(Default)]
pub(super) struct Special {
    pub handles_exceptions: bool,
    pub has_error_slot: bool,
}

impl Special {
    pub fn note(&mut self, inst: &Inst) {
        use Op::*;
        self.has_error_slot |= inst.flags.contains(Flags::SWIFTERROR);
        self.handles_exceptions |= matches!(
            inst.op,
            LandingPad
                | Resume
                | CatchSwitch { .. }
                | CatchPad
                | CatchRet
                | CleanupPad
                | CleanupRet
        );
    }
}

fn has_no_result(op: Op) -> bool {
    match op {
        Op::Call(..) | Op::CatchSwitch { .. } => false,
        Op::Store(..) | Op::Fence(_) | Op::DebugRecord(_) => true,
        _ => op.is_terminator(),
    }
}

/// Whether `op` takes each of these flags.
pub(super) fn check_flags(op: Op, flags: Flags) -> Verdict {
    let extra = flags - Flags::allowed_on(op);
    if extra.is_empty() {
        let tail = (flags & Flags::ANY_TAIL).bits();
        return require(
            tail.count_ones() < 2,
            "`tail`, `musttail` and `notail` exclude each other",
        );
    }
    let word =
        Flags::WORDS.iter().find(|&&(flag, _)| extra.contains(flag)).map_or("?", |&(_, word)| word);
    Err(Breach::new(format!("`{}` does not take the flag `{word}`", op.keyword())))
}

impl Verifier<'_> {
    /// `types` is a buffer.
    pub fn check_inst(
        &self,
        function: GlobalId,
        body: &Body,
        id: InstId,
        types: &mut Vec<TypeId>,
    ) -> Verdict {
        let inst = &body[id];
        let unprintable = |breach| Breach { is_printable: false, ..breach };
        let mut is_bundled = false;
        types.clear();
        for (index, &operand) in body.operands(id).iter().enumerate() {
            // A call has its own rules for the constants that it calls and bundles.
            is_bundled |= matches!(operand, Operand::Bundle(_));
            let is_left_to_call = matches!((inst.op, operand), (Op::Call(..), Operand::Const(_)));
            if !(is_left_to_call && (index == 0 || is_bundled)) {
                self.check_operand(body, inst.op, operand).map_err(unprintable)?;
            }
            types.push(self.module.type_of(body, operand));
        }
        self.types.check(inst.ty)?;
        inst.op.named_type().map_or(Ok(()), |ty| self.types.check(ty))?;
        if has_no_result(inst.op) && inst.ty != TypeId::VOID {
            let rule = format!("`{}` has no result", inst.op.keyword());
            return Err(self.mismatch(&rule, TypeId::VOID, inst.ty));
        }
        require(inst.name.is_none() || inst.ty != TypeId::VOID, "only a result can have a name")?;
        if !inst.flags.is_empty() {
            check_flags(inst.op, inst.flags)?;
            let is_any_type = matches!(inst.op, Op::Select | Op::Phi | Op::Call(..));
            if is_any_type
                && inst.flags.intersects(Flags::FAST)
                && !self.types.holds_floats(inst.ty)
            {
                let rule = "fast-math flags do not apply to this result";
                return Err(self.unexpected(rule, "floating-point numbers", inst.ty));
            }
        }
        match (inst.op, body.call(id)) {
            (_, Some(call)) => self.check_call(function, body, id, call, &types[1..])?,
            (Op::Call(..), None) => return Err(unprintable(Breach::new("a call needs a callee"))),
            _ => {
                self.check_operation(function, body, id, types)?;
                self.check_atomic(inst, types)?;
            }
        }
        self.check_attachments(body, id)
    }

    fn check_operand(&self, body: &Body, op: Op, operand: Operand) -> Verdict {
        const FOREIGN: &str = "an operand belongs to another function";
        match operand {
            Operand::Const(id) => self.check_constant(id),
            Operand::Inst(id) => {
                require(id.index() < body.insts.len(), FOREIGN)?;
                require(body[id].block().is_some(), "an erased instruction is used")?;
                require(body[id].ty != TypeId::VOID, "an instruction without a result is used")
            }
            Operand::Param(id) => require(id.index() < body.params.len(), FOREIGN),
            Operand::Block(id) => {
                let block = body.blocks.get(id.index()).ok_or_else(|| Breach::new(FOREIGN))?;
                require(block.last().is_some(), "it uses a block that is empty or was erased")
            }
            Operand::Wrapper(id) => {
                let wrapper = body.insts.get(id.index());
                let is_wrapper = wrapper
                    .is_some_and(|wrapper| matches!(wrapper.op, Op::AsMetadata | Op::ArgList));
                require(is_wrapper, "a metadata operand must wrap values")
            }
            Operand::Index(_) => require(
                matches!(op, Op::ExtractValue | Op::InsertValue),
                "only `extractvalue` and `insertvalue` take fixed indices",
            ),
            Operand::Bundle(_) => {
                require(matches!(op, Op::Call(..)), "only a call takes operand bundles")
            }
            Operand::Node(_) | Operand::String(_) => Ok(()),
        }
    }
}
