//! Rules for `call`, `invoke` and `callbr`.

use super::attributes::forbid;
use super::functions::convention_name;
use super::words::{Words, words};
use super::{Breach, Verdict, Verifier, require};
use crate::{
    Body, CallKind, CallParts, CastOp, ConstantKind, Flags, GlobalId, InlineAsm, InstId, Op,
    Operand, Signature, Type, TypeId,
};

/// The bundles of which a call has at most one.
const SINGLE_BUNDLES: [&str; 9] = [
    "deopt",
    "gc-transition",
    "funclet",
    "cfguardtarget",
    "ptrauth",
    "kcfi",
    "preallocated",
    "gc-live",
    "clang.arc.attachedcall",
];

impl Verifier<'_> {
    /// `types` are those of the operands after the callee.
    pub fn check_call(
        &self,
        caller: GlobalId,
        body: &Body,
        id: InstId,
        call: CallParts<'_>,
        types: &[TypeId],
    ) -> Verdict {
        let (module, signature) = (self.module, self.module.signature(call.signature));
        let types = &types[..call.args.len()];
        let callee_type = module.type_of(body, call.callee);
        if !self.types.is_pointer(callee_type) {
            return Err(self.unexpected("the callee must be a pointer", "a pointer", callee_type));
        }
        let callee = call.callee.as_const().map(|id| (id, module.constant(id)));
        let intrinsic =
            callee.and_then(|(_, constant)| self.intrinsics.get_key_value(&constant.as_global()?));
        if intrinsic.is_some_and(|(_, intrinsic)| intrinsic.may_be_upgraded) {
            self.check_function_type(signature.ty)?;
            self.check_positions(signature)?;
        } else {
            self.check_signature(call.signature)?;
            self.check_call_attributes(caller, body, call)?;
        }
        self.check_arguments(signature, types, body[id].ty)?;
        let has_destinations = match call.kind {
            CallKind::Call => true,
            CallKind::Invoke => call.destinations.len() == 2,
            CallKind::CallBr => !call.destinations.is_empty(),
        };
        require(has_destinations, "this call lacks a block to go on in")?;
        self.check_bundles(body, call)?;
        if body[id].flags.contains(Flags::MUST_TAIL) {
            self.check_must_tail(caller, body, id, signature)?;
        }

        if let Some((&global, intrinsic)) = intrinsic {
            return self.check_intrinsic_call(global, intrinsic, body, call);
        }
        if let Some((id, constant)) = callee {
            match &constant.kind {
                ConstantKind::InlineAsm(assembly) => {
                    return self.check_assembly(assembly, call, types);
                }
                _ => self.check_constant(id)?,
            }
        }
        // Any other function may be called with another type; that is only undefined when it happens.
        require(call.kind != CallKind::CallBr, "`callbr` takes inline assembly or an intrinsic")?;
        let words = self.signature_words(call.signature);
        forbid(words & words!("immarg elementtype"), "applies only to an intrinsic")?;
        require(!types.contains(&TypeId::METADATA), "only an intrinsic can take metadata")?;
        let has_token = body[id].ty == TypeId::TOKEN
            || module.function_type(signature.ty).1.contains(&TypeId::TOKEN);
        require(!has_token, "only an intrinsic can take or return a token")
    }

    fn check_arguments(&self, signature: &Signature, types: &[TypeId], ty: TypeId) -> Verdict {
        let (result, params, variadic) = self.module.function_type(signature.ty);
        let is_value = |&ty: &TypeId| ty != TypeId::VOID && ty != TypeId::LABEL;
        if result != ty
            || !(types == params || variadic && types.starts_with(params))
            || !types.iter().all(is_value)
        {
            return Err(Breach::new(format!(
                "the arguments or result do not fit the type of the call: expected `{}`, found `{} ({})`",
                self.module.type_to_string(signature.ty),
                self.module.type_to_string(ty),
                self.type_list(types)
            )));
        }
        if signature.params.len() <= params.len() {
            return Ok(());
        }
        require(signature.params.len() <= types.len(), "attributes stand past the last argument")?;
        self.check_params(signature, types)
    }

    fn check_bundles(&self, body: &Body, call: CallParts<'_>) -> Verdict {
        let mut seen = [false; SINGLE_BUNDLES.len()];
        for bundle in call.bundles() {
            let tag = self.module.text(bundle.tag);
            if let Some(kind) = SINGLE_BUNDLES.iter().position(|&known| known == tag)
                && std::mem::replace(&mut seen[kind], true)
            {
                return Err(Breach::new(format!("a call takes only one `{tag}` bundle")));
            }
            // This one names the intrinsic that is to be called next.
            if tag != "clang.arc.attachedcall" {
                let mut constants = bundle.inputs.iter().filter_map(|input| input.as_const());
                constants.try_for_each(|constant| self.check_constant(constant))?;
            }
            let is_pad = matches!(*bundle.inputs,
                [Operand::Inst(pad)] if matches!(body[pad].op, Op::CatchPad | Op::CleanupPad));
            require(
                tag != "funclet" || is_pad,
                "a `funclet` bundle takes one `catchpad` or `cleanuppad`",
            )?;
        }
        Ok(())
    }

    fn check_call_attributes(&self, caller: GlobalId, body: &Body, call: CallParts<'_>) -> Verdict {
        let (module, signature) = (self.module, self.module.signature(call.signature));
        let words = self.signature_words(call.signature);
        if !words.has_any(words!("speculatable swifterror inalloca")) {
            return Ok(());
        }
        let callee =
            call.callee.as_const().and_then(|constant| module.constant(constant).as_global());
        let is_speculatable =
            callee.filter(|&callee| module.contains(callee)).is_some_and(|callee| {
                self.intrinsics.contains_key(&callee)
                    || self.words(module.global_attributes(callee)).has_any(words!("speculatable"))
            });
        if !is_speculatable {
            forbid(words & words!("speculatable"), "on a call needs a callee that is so too")?;
        }
        for (&argument, &set) in call.args.iter().zip(&signature.params) {
            if !self.is_error_slot(caller, body, argument) {
                let why = "takes a `swifterror` alloca or parameter";
                forbid(self.words(set) & words!("swifterror"), why)?;
            }
            if let Some(inst) = argument.as_inst().map(|inst| &body[inst])
                && matches!(inst.op, Op::Alloca(..))
                && !inst.flags.contains(Flags::INALLOCA)
            {
                forbid(self.words(set) & words!("inalloca"), "takes an `inalloca` alloca")?;
            }
        }
        Ok(())
    }

    fn check_must_tail(
        &self,
        caller: GlobalId,
        body: &Body,
        id: InstId,
        callee: &Signature,
    ) -> Verdict {
        const PASSING: Words = words!(
            "alignstack byref byval inalloca inreg preallocated sret swiftasync swifterror swiftself"
        );
        let module = self.module;
        let Some(caller) = module.global(caller).function() else { return Ok(()) };
        let caller = module.signature(caller.signature);
        let (own_result, own_params, own_variadic) = module.function_type(caller.ty);
        let (result, params, variadic) = module.function_type(callee.ty);
        self.expect("a `musttail` call must have its caller's result type", own_result, result)?;
        require(
            caller.convention == callee.convention && own_variadic == variadic,
            "a `musttail` call must agree with its caller in convention and in being variadic",
        )?;

        let mut following = std::iter::successors(body[id].next(), |&inst| body[inst].next())
            .filter(|&inst| !matches!(body[inst].op, Op::DebugRecord(_)))
            .peekable();
        let is_cast = |&inst: &InstId| {
            body[inst].op == Op::Cast(CastOp::BitCast) && body.operands(inst) == [id.into()]
        };
        let value = following.next_if(is_cast).unwrap_or(id);
        let is_result = |&operand: &Operand| match operand.as_const() {
            Some(constant) => {
                matches!(module.constant(constant).kind, ConstantKind::Undef | ConstantKind::Poison)
            }
            None => operand == value.into(),
        };
        let returns = following.next().is_some_and(|inst| {
            body[inst].op == Op::Ret && body.operands(inst).iter().all(is_result)
        });
        require(returns, "a `musttail` call must be followed by a `ret` of its result")?;

        if matches!(convention_name(callee.convention), "tailcc" | "swifttailcc") {
            require(!variadic, "a `musttail` call of this convention cannot be variadic")?;
            return caller.params.iter().chain(&callee.params).try_for_each(|&set| {
                let banned = words!("byref inalloca inreg preallocated swifterror");
                forbid(self.words(set) & banned, "does not go with `musttail` in this convention")
            });
        }
        let target = module.direct_callee(body, id);
        if own_params != params
            && !target.is_some_and(|callee| self.intrinsics.contains_key(&callee))
        {
            let rule = "a `musttail` call must have its caller's parameters";
            return Err(self.mismatch(rule, caller.ty, callee.ty));
        }
        let passing = |set| {
            let is_in_memory = self.words(set).has_any(words!("byref byval"));
            module.attributes(set).iter().filter(move |attribute| {
                Words::named(module.text(attribute.name())).has_any(PASSING)
                    || (is_in_memory && attribute.as_align().is_some())
            })
        };
        require(
            (0..own_params.len())
                .all(|index| passing(caller.param(index)).eq(passing(callee.param(index)))),
            "a `musttail` call must pass its arguments as its caller takes them",
        )
    }

    /// `"=r,=*m,r,!i,~{memory}"` has one result, two arguments of which the first is an address, and
    /// one block to jump to.
    fn check_assembly(
        &self,
        assembly: &InlineAsm,
        call: CallParts<'_>,
        types: &[TypeId],
    ) -> Verdict {
        let (module, signature) = (self.module, self.module.signature(call.signature));
        self.expect("inline assembly must be called with its own type", assembly.ty, signature.ty)?;
        let (mut results, mut arguments, mut labels) = (0, 0, 0);
        for constraint in module.text(assembly.constraints).split_terminator(',') {
            let is_address = constraint.trim_start_matches('=').starts_with('*');
            match constraint.as_bytes().first() {
                Some(b'~') => {}
                Some(b'!') => labels += 1,
                Some(b'=') if !is_address => results += 1,
                _ => {
                    let has_pointee =
                        self.words(signature.param(arguments)).has_any(words!("elementtype"));
                    require(
                        has_pointee == is_address,
                        "an indirect operand of inline assembly, and no other, needs `elementtype`",
                    )?;
                    arguments += 1;
                }
            }
        }
        let result = module.function_type(signature.ty).0;
        let returned = match module.resolved_type(result) {
            Type::Void => 0,
            Type::Struct { fields, .. } => fields.len(),
            _ => 1,
        };
        require(
            (results, arguments, labels)
                == (
                    returned,
                    types.len(),
                    match call.kind {
                        CallKind::CallBr => call.destinations.len() - 1,
                        _ => 0,
                    },
                ),
            "the constraints of inline assembly do not fit its results, arguments and blocks",
        )
    }
}
