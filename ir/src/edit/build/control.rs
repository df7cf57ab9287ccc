//! Terminators, phis, calls and exception handling.

use crate::model::ids::Run;
use crate::{
    BlockId, CallKind, ConstId, Cursor, Editor, GlobalId, InstId, NewInst, Op, Operand, Signature,
    SignatureId, TypeId, Use,
};

/// Control flow.
impl Cursor<'_, '_> {
    /// `ret` with a value.
    #[track_caller]
    pub fn ret(&mut self, value: impl Into<Operand>) -> InstId {
        let value = value.into();
        self.editor.expect_type("the returned value", value, self.result_type());
        self.statement(Op::Ret, [value])
    }

    /// `ret void`
    #[track_caller]
    pub fn ret_void(&mut self) -> InstId {
        assert!(self.result_type() == TypeId::VOID, "this function must return a value");
        self.statement(Op::Ret, [])
    }

    /// `unreachable`
    pub fn unreachable(&mut self) -> InstId {
        self.statement(Op::Unreachable, [])
    }

    /// `switch`. [`Editor::add_case`] adds more cases.
    #[track_caller]
    pub fn switch(
        &mut self,
        value: impl Into<Operand>,
        default: BlockId,
        cases: impl IntoIterator<Item = (ConstId, BlockId)>,
    ) -> InstId {
        let switch = self.statement(Op::Switch, [value.into(), default.into()]);
        for (case, target) in cases {
            self.editor.add_case(switch, case, target);
        }
        switch
    }

    /// `indirectbr`
    pub fn indirect_branch(&mut self, address: impl Into<Operand>, targets: &[BlockId]) -> InstId {
        self.statement(Op::IndirectBr, [address.into()].into_iter().chain(labels(targets)))
    }

    /// `phi`. [`Editor::add_incoming`] adds the values that do not exist yet.
    #[track_caller]
    pub fn phi(
        &mut self,
        ty: TypeId,
        incoming: impl IntoIterator<Item = (Operand, BlockId)>,
    ) -> InstId {
        let phi = self.insert(NewInst::new(Op::Phi, ty, []));
        for (value, from) in incoming {
            self.editor.add_incoming(phi, value, from);
        }
        phi
    }

    /// A `call` of a function, with its type, its convention and the attributes of its result and parameters.
    #[track_caller]
    pub fn call_function(
        &mut self,
        function: GlobalId,
        args: impl IntoIterator<Item = Operand>,
    ) -> InstId {
        let module = &mut *self.editor.module;
        let Some(declared) = module.global(function).function() else {
            panic!("@{} is no function", module.global_name(function));
        };
        let declared = module.signature(declared.signature).clone();
        let signature =
            module.intern_signature(Signature { function: crate::AttrSetId::EMPTY, ..declared });
        let callee = module.address_of(function).into();
        self.checked_call(CallKind::Call, signature, callee, args, &[])
    }

    /// `invoke`
    #[track_caller]
    pub fn invoke(
        &mut self,
        signature: SignatureId,
        callee: impl Into<Operand>,
        args: impl IntoIterator<Item = Operand>,
        normal: BlockId,
        unwind: BlockId,
    ) -> InstId {
        self.checked_call(CallKind::Invoke, signature, callee.into(), args, &[normal, unwind])
    }

    /// `callbr`. The first target is the default one.
    #[track_caller]
    pub fn call_branch(
        &mut self,
        signature: SignatureId,
        callee: impl Into<Operand>,
        args: impl IntoIterator<Item = Operand>,
        targets: &[BlockId],
    ) -> InstId {
        self.checked_call(CallKind::CallBr, signature, callee.into(), args, targets)
    }

    /// `landingpad`. A clause is a filter if it is an array, and [`Flags::CLEANUP`](crate::Flags::CLEANUP) makes a cleanup.
    pub fn landing_pad(&mut self, ty: TypeId, clauses: &[ConstId]) -> InstId {
        self.insert(NewInst::new(Op::LandingPad, ty, clauses.iter().map(|&clause| clause.into())))
    }

    /// `resume`
    pub fn resume(&mut self, exception: impl Into<Operand>) -> InstId {
        self.statement(Op::Resume, [exception.into()])
    }

    /// `catchswitch`, within a pad or none. Without `unwind` it unwinds to the caller.
    pub fn catch_switch(
        &mut self,
        parent: Option<InstId>,
        handlers: &[BlockId],
        unwind: Option<BlockId>,
    ) -> InstId {
        let targets = labels(handlers).chain(unwind.map(Operand::from));
        self.pad(Op::CatchSwitch { unwinds: unwind.is_some() }, parent, targets)
    }

    /// `catchpad`
    pub fn catch_pad(&mut self, switch: InstId, args: impl IntoIterator<Item = Operand>) -> InstId {
        self.pad(Op::CatchPad, Some(switch), args)
    }

    /// `cleanuppad`, within a pad or none.
    pub fn cleanup_pad(
        &mut self,
        parent: Option<InstId>,
        args: impl IntoIterator<Item = Operand>,
    ) -> InstId {
        self.pad(Op::CleanupPad, parent, args)
    }

    /// `catchret`
    pub fn catch_return(&mut self, pad: InstId, target: BlockId) -> InstId {
        self.statement(Op::CatchRet, [pad.into(), target.into()])
    }

    /// `cleanupret`. Without `unwind` it unwinds to the caller.
    pub fn cleanup_return(&mut self, pad: InstId, unwind: Option<BlockId>) -> InstId {
        self.statement(Op::CleanupRet, [pad.into()].into_iter().chain(unwind.map(Operand::from)))
    }

    fn result_type(&self) -> TypeId {
        self.editor.module.function_type(self.editor.signature().ty).0
    }

    #[track_caller]
    fn statement(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> InstId {
        self.insert(NewInst::new(op, TypeId::VOID, operands))
    }

    fn pad(
        &mut self,
        op: Op,
        parent: Option<InstId>,
        rest: impl IntoIterator<Item = Operand>,
    ) -> InstId {
        let parent =
            parent.map_or_else(|| self.editor.module.zero(TypeId::TOKEN).into(), Operand::from);
        self.insert(NewInst::new(op, TypeId::TOKEN, [parent].into_iter().chain(rest)))
    }

    #[track_caller]
    fn checked_call(
        &mut self,
        kind: CallKind,
        signature: SignatureId,
        callee: Operand,
        args: impl IntoIterator<Item = Operand>,
        targets: &[BlockId],
    ) -> InstId {
        let (module, args) = (self.editor.module(), Vec::from_iter(args));
        let (result, params, variadic) = module.function_type(module.signature(signature).ty);
        let given = args.iter().take_while(|arg| !matches!(arg, Operand::Bundle(_))).count();
        assert!(
            given == params.len() || (variadic && given > params.len()),
            "the callee has {} parameters, but gets {given} arguments",
            params.len()
        );
        for (&arg, &param) in args.iter().zip(params) {
            self.editor.expect_type("the argument", arg, param);
        }
        let operands = [callee].into_iter().chain(args).chain(labels(targets));
        self.insert(NewInst::new(Op::Call(kind, signature), result, operands))
    }
}

fn labels(blocks: &[BlockId]) -> impl Iterator<Item = Operand> {
    blocks.iter().map(|&block| block.into())
}

/// Instructions that grow.
impl Editor<'_> {
    /// Gives a phi its value for one more edge. Panics if the value has another type.
    #[track_caller]
    pub fn add_incoming(&mut self, phi: InstId, value: impl Into<Operand>, from: BlockId) {
        let value = value.into();
        assert!(self.body[phi].op == Op::Phi, "only a `phi` has incoming values");
        self.expect_type("the incoming value", value, self.body[phi].ty);
        self.append_pair(phi, [value, from.into()]);
    }

    /// Gives a `switch` one more case. Panics if the case has another type.
    #[track_caller]
    pub fn add_case(&mut self, switch: InstId, case: ConstId, target: BlockId) {
        assert!(self.body[switch].op == Op::Switch, "only a `switch` has cases");
        assert!(self.body[switch].block.is_some(), "an erased instruction cannot grow");
        self.expect_type("the case", case.into(), self.type_of(self.operands(switch)[0]));
        self.append_pair(switch, [case.into(), target.into()]);
    }

    /// Operands that outgrow their room move to one of twice the size, so growing takes linear time.
    #[track_caller]
    fn append_pair(&mut self, inst: InstId, pair: [Operand; 2]) {
        assert!(self.body[inst].block.is_some(), "an erased instruction cannot grow");
        let (pair, mut run) = (pair.map(|operand| self.own(operand)), self.body[inst].operands);
        let (old_len, pool) = (run.len as usize, &mut self.body.operands);
        let room = self.reserved.get(&inst).filter(|room| room.start == run.start);
        if room.is_none_or(|room| room.len < run.len + 2) {
            let start = pool.len();
            pool.extend_from_within(run.range());
            pool.resize(start + (2 * old_len).max(old_len + 4), Operand::Index(0));
            self.reserved.insert(inst, Run::tail(pool, start));
            run.start = start as u32;
        }
        run.len += 2;
        pool[run.range()][old_len..].copy_from_slice(&pair);
        self.body.insts[inst.index()].operands = run;
        for (index, operand) in (old_len..).zip(pair) {
            self.uses.add(&self.body, Use { inst, index }, operand);
        }
    }
}
