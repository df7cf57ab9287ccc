//! Instructions other than calls.

use super::{Builder, Fault, Mark, Raw, Result, Span, Typed};
use crate::{Atomic, Flags, Inst, InstId, Op, Operand, Ordering, RmwOp, Symbol, TypeId};

impl Builder<'_> {
    pub fn instruction<const N: usize>(
        &mut self,
        op: Op,
        flags: Flags,
        ty: TypeId,
        operands: [Typed; N],
    ) -> InstId {
        let operands = self.code.body.push_operands(operands.map(|typed| typed.operand));
        self.code.body.push_inst(Inst::new(op, flags, ty, operands))
    }

    /// An instruction without a result.
    pub fn effect<const N: usize>(&mut self, op: Op, operands: [Typed; N]) -> InstId {
        self.instruction(op, Flags::empty(), TypeId::VOID, operands)
    }

    pub fn operand_mark(&self) -> Mark {
        Mark::of(&self.code.staged)
    }

    pub fn stage(&mut self, operand: Operand) {
        self.code.staged.push(operand);
    }

    pub fn stage_index(&mut self, at: Span) -> Result<()> {
        self.stage(Operand::Index(self.number(at, "an index of at most 32 bits")?));
        Ok(())
    }

    /// An instruction on the staged operands.
    pub fn staged_with(&mut self, op: Op, flags: Flags, ty: TypeId) -> InstId {
        let operands = self.code.body.push_operands(self.code.staged.drain(..));
        self.code.body.push_inst(Inst::new(op, flags, ty, operands))
    }

    pub fn staged(&mut self, op: Op, ty: TypeId) -> InstId {
        self.staged_with(op, Flags::empty(), ty)
    }

    /// An instruction on the staged operands, whose type follows from theirs.
    pub fn derived(&mut self, op: Op, flags: Flags, at: Span) -> Result<InstId> {
        let start = self.types.len();
        for index in 0..self.code.staged.len() {
            self.types.push(self.type_of(self.code.staged[index]));
        }
        let types = &self.types[start..];
        let ty = match op {
            Op::ExtractValue => self.module.indexed_type(types[0], &self.code.staged[1..]),
            Op::InsertValue => Some(types[0]),
            _ => self.module.result_type(op, types),
        };
        self.types.truncate(start);
        let fault = || Fault::new(at, format!("these are not the operands of `{}`", op.keyword()));
        Ok(self.staged_with(op, flags.normalized(), ty.ok_or_else(fault)?))
    }

    pub fn binary(&mut self, op: Op, flags: Flags, left: Typed, right: Raw) -> Result<InstId> {
        let right = self.typed(left.ty, right)?;
        let ty = match op {
            Op::Compare(_) => self.module.shaped_like(left.ty, TypeId::I1),
            _ => left.ty,
        };
        Ok(self.instruction(op, flags, ty, [left, right]))
    }

    pub fn incoming(&mut self, ty: TypeId, value: Raw, from: Span) -> Result<()> {
        let pair = [self.typed(ty, value)?.operand, self.local(TypeId::LABEL, from)?.operand];
        self.code.staged.extend(pair);
        Ok(())
    }

    pub fn landing_pad(&mut self, ty: TypeId, cleanup: bool) -> InstId {
        self.staged_with(Op::LandingPad, if cleanup { Flags::CLEANUP } else { Flags::empty() }, ty)
    }

    pub fn compare_exchange(&mut self, op: Op, flags: Flags, operands: [Typed; 3]) -> InstId {
        let ty = self.module.exchange_type(operands[1].ty);
        self.instruction(op, flags, ty, operands)
    }

    pub fn alloca_count(&mut self, alloca: InstId, count: Typed) -> InstId {
        let constant = count.operand.as_const().map(|constant| self.module.constant(constant));
        if !constant
            .is_some_and(|constant| constant.ty == TypeId::I32 && constant.as_int() == Some(1))
        {
            self.code.body.insts[alloca.index()].operands =
                self.code.body.push_operands([count.operand]);
        }
        alloca
    }

    pub fn alloca_align(&mut self, alloca: InstId, bytes: Span) -> Result<InstId> {
        let given = self.alignment(bytes)?;
        if let Op::Alloca(_, align) = &mut self.code.body.insts[alloca.index()].op {
            *align = Some(given);
        }
        Ok(alloca)
    }

    pub fn alloca_space(&mut self, alloca: InstId, space: u32) -> InstId {
        self.code.body.insts[alloca.index()].ty = self.pointer(space);
        alloca
    }

    /// The flags that are no keywords, since they are also linkages or attributes.
    pub fn modifier(&self, word: Span) -> Result<Flags> {
        match self.text(word) {
            "atomic" => Ok(Flags::empty()),
            "weak" => Ok(Flags::WEAK),
            "inalloca" => Ok(Flags::INALLOCA),
            "swifterror" => Ok(Flags::SWIFTERROR),
            _ => self.expected("a type", word),
        }
    }

    pub fn ordering(&self, word: Span) -> Result<Ordering> {
        let ordering = Ordering::from_keyword(self.text(word));
        ordering.map_or_else(|| self.expected("an instruction or a memory ordering", word), Ok)
    }

    pub fn atomic(&mut self, scope: Option<Span>, word: Span) -> Result<Atomic> {
        Ok(Atomic {
            ordering: self.ordering(word)?,
            scope: scope.map_or(Symbol::EMPTY, |span| self.string(span)),
        })
    }

    pub fn rmw_op(&self, word: Span) -> Result<RmwOp> {
        let op = RmwOp::from_keyword(self.text(word));
        op.map_or_else(|| self.expected("an atomic operation such as `xchg`", word), Ok)
    }

    pub fn as_metadata(&mut self, value: Typed) -> Operand {
        Operand::Wrapper(self.instruction(
            Op::AsMetadata,
            Flags::empty(),
            TypeId::METADATA,
            [value],
        ))
    }

    pub fn arg_list(&mut self, start: Mark) -> Operand {
        let values = self.code.body.push_operands(self.code.staged.drain(start.index()..));
        let list = Inst::new(Op::ArgList, Flags::empty(), TypeId::METADATA, values);
        Operand::Wrapper(self.code.body.push_inst(list))
    }

    pub fn debug_record(&mut self, name: Span) -> InstId {
        let kind = self.word(Span::new(name.start + 1, name.end));
        self.staged(Op::DebugRecord(kind), TypeId::VOID)
    }
}
