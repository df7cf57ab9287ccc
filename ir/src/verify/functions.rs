//! Rules for the header of a function, and for the parameters whose use it restricts.

use super::attributes::forbid;
use super::words::words;
use super::{Breach, Verdict, Verifier, each_inst, require};
use crate::model::vocabulary::convention_keyword;
use crate::{
    Body, CallingConv, Flags, Function, GlobalId, Op, Operand, Signature, Type, TypeId, UnnamedAddr,
};

/// The keyword of a convention; empty if it has none that LLVM 22 knows.
pub(super) fn convention_name(convention: CallingConv) -> &'static str {
    match convention {
        CallingConv::Number(number) => convention_keyword(number).unwrap_or(""),
        CallingConv::Word(_) => "",
    }
}

impl Verifier<'_> {
    pub fn check_function_type(&self, ty: TypeId) -> Verdict {
        match self.module.ty(ty) {
            Type::Function { .. } => self.types.check(ty),
            _ => {
                Err(self.unexpected("a function must have a function type", "a function type", ty))
            }
        }
    }

    pub fn check_function(&self, id: GlobalId, function: &Function) -> Verdict {
        let (module, signature) = (self.module, self.module.signature(function.signature));
        self.check_function_type(signature.ty)?;
        let (result, params, _) = module.function_type(signature.ty);
        require(
            signature.params.len() <= params.len(),
            "attributes stand past the last parameter",
        )?;
        if let Some(intrinsic) = self.intrinsics.get(&id) {
            require(function.body().is_none(), "an intrinsic cannot be defined")?;
            // LLVM puts its own attributes in the place of those that are written.
            if intrinsic.may_be_known {
                return self.check_positions(signature);
            }
        } else {
            let words = self.signature_words(function.signature);
            forbid(words & words!("immarg elementtype"), "applies only to an intrinsic")?;
            if let Some(&ty) = params.iter().chain([&result]).find(|&&ty| {
                ty != TypeId::VOID
                    && (!self.types.is_storable(ty) || *module.ty(ty) == Type::X86Amx)
            }) {
                let rule = "only an intrinsic can take or return this type";
                return Err(self.unexpected(rule, "the type of an ordinary value", ty));
            }
        }
        self.check_signature(function.signature)?;
        let words = self.signature_words(function.signature);
        forbid(words & words!("builtin"), "applies only to a call")?;
        if module.global(id).unnamed_addr != Some(UnnamedAddr::Global) {
            forbid(words & words!("jumptable"), "needs `unnamed_addr`")?;
        }
        if words.has_any(words!("sret")) {
            self.expect("a function with `sret` returns nothing", TypeId::VOID, result)?;
        }
        self.check_convention(function, signature)?;
        let Some(body) = function.body() else {
            return require(
                function.personality.is_none(),
                "a declaration cannot have a `personality`",
            );
        };
        let found = || body.params().map(|param| body[param].ty);
        if found().eq(params.iter().copied()) {
            return Ok(());
        }
        Err(Breach::new(format!(
            "the parameters do not fit the function's type: expected `({})`, found `({})`",
            self.type_list(params),
            self.type_list(&found().collect::<Vec<_>>())
        )))
    }

    fn check_convention(&self, function: &Function, signature: &Signature) -> Verdict {
        let name = convention_name(signature.convention);
        let (result, params, variadic) = self.module.function_type(signature.ty);
        let words = self.signature_words(function.signature);
        let is_kernel = matches!(
            name,
            "spir_kernel" | "amdgpu_kernel" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve"
        );
        let is_shader =
            matches!(name, "amdgpu_vs" | "amdgpu_hs" | "amdgpu_gs" | "amdgpu_ps" | "amdgpu_cs");
        if is_kernel {
            self.expect("this calling convention returns nothing", TypeId::VOID, result)?;
        }
        if is_kernel || is_shader {
            let on_stack = match name {
                "spir_kernel" => words!("sret"),
                _ => words!("byval inalloca preallocated sret"),
            };
            forbid(words & on_stack, "does not go with this calling convention")?;
        }
        let is_fixed = is_kernel
            || is_shader
            || matches!(name, "fastcc" | "coldcc" | "intel_ocl_bicc" | "ptx_kernel" | "ptx_device");
        require(!(is_fixed && variadic), "this calling convention cannot be variadic")?;
        require(
            name != "x86_intrcc"
                || params.is_empty()
                || self.words(signature.param(0)).has_any(words!("byval")),
            "the first parameter of an `x86_intrcc` function must be `byval`",
        )
    }

    /// The parameters of a `naked` function have no uses, and `swifterror` slots only a few.
    pub fn check_restricted_values(
        &self,
        id: GlobalId,
        body: &Body,
        has_error_slot: bool,
    ) -> Verdict {
        let Some(function) = self.module.global(id).function() else { return Ok(()) };
        let words = self.signature_words(function.signature);
        if !has_error_slot && !words.has_any(words!("naked swifterror")) {
            return Ok(());
        }
        each_inst(body, |inst| {
            for (index, &operand) in body.operands(inst).iter().enumerate() {
                let is_naked =
                    matches!(operand, Operand::Param(_)) && words.has_any(words!("naked"));
                require(!is_naked, "a `naked` function cannot use its parameters")?;
                let may_take_slot = || match (body[inst].op, index) {
                    (Op::Load(..), _) | (Op::Call(..), 0) => true,
                    // LLVM lets a slot be stored into itself.
                    (Op::Store(..), _) => body.operands(inst).get(1) == Some(&operand),
                    (Op::Call(_, signature), _) => {
                        let set = self.module.signature(signature).param(index - 1);
                        self.words(set).has_any(words!("swifterror"))
                    }
                    _ => false,
                };
                require(
                    !self.is_error_slot(id, body, operand) || may_take_slot(),
                    "a `swifterror` value can only be loaded from, stored to, or passed as `swifterror`",
                )?;
            }
            Ok(())
        })
    }

    pub fn is_error_slot(&self, function: GlobalId, body: &Body, operand: Operand) -> bool {
        match operand {
            Operand::Inst(id) => body[id].flags.contains(Flags::SWIFTERROR),
            Operand::Param(id) => self.module.global(function).function().is_some_and(|function| {
                let set = self.module.signature(function.signature).param(id.index());
                self.words(set).has_any(words!("swifterror"))
            }),
            _ => false,
        }
    }
}
