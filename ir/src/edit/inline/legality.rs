//! Which calls can be inlined without changing what the program does.

use std::sync::Arc;

use super::is_fixed_alloca;
use crate::{
    AttrSetId, Attribute, BlockId, Body, CallKind, Editor, Flags, GlobalId, InstId, Linkage,
    Module, Op,
};

/// Why [`Editor::inline_call`] left a call as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum InlineError {
    /// It is no direct call of another function that has a body.
    #[error("this is no direct call of another defined function")]
    UnknownCallee,
    /// A linker or loader may pick another definition.
    #[error("the callee may be replaced by another definition")]
    Interposable,
    /// It is an `invoke` or `musttail`, has bundles, or differs from its callee in type or convention.
    #[error("this is no plain call with the callee's type and convention")]
    UnusualCall,
    /// The callee is variadic, or a parameter is `byval`, `inalloca`, `preallocated` or `swifterror`.
    #[error("an argument is not passed as a plain value")]
    UnusualArgument,
    /// The two functions differ in target features, floating-point modes, sanitizers or the like.
    #[error("the caller and the callee are compiled differently")]
    DifferentAttributes,
    /// The callee has exception pads.
    #[error("the callee handles exceptions")]
    HandlesExceptions,
    /// The callee has dynamic allocas, block addresses, `musttail`, `setjmp` or the like.
    #[error("the callee needs a frame or an address of its own")]
    NeedsOwnFrame,
}

const SPECIAL_PARAMS: &[&str] = &["byval", "inalloca", "preallocated", "swifterror", "swiftasync"];

/// Attributes of the callee, or of a call within it, that tie code to its function.
const UNMOVABLE: &[&str] =
    &["naked", "returns_twice", "noduplicate", "presplitcoroutine", "coroutine.presplit"];

/// How the names of the intrinsics start that depend on the function in which they stand.
#[rustfmt::skip]
const FRAME_INTRINSICS: &[&str] = &[
    "llvm.addressofreturnaddress", "llvm.call.preallocated", "llvm.coro.", "llvm.eh.",
    "llvm.experimental.convergence", "llvm.experimental.deoptimize", "llvm.experimental.guard",
    "llvm.frameaddress", "llvm.icall.", "llvm.instrprof", "llvm.local", "llvm.returnaddress",
    "llvm.sponentry", "llvm.stack", "llvm.swift.", "llvm.va_start",
];

/// How the word attributes start that govern all code of a function.
#[rustfmt::skip]
const GOVERNING_WORDS: &[&str] = &[
    "alignstack", "denormal_fpenv", "disable_sanitizer", "noimplicitfloat", "noprofile", "noredzone",
    "nosanitize", "null_pointer_is_valid", "safestack", "sanitize_", "shadowcallstack",
    "speculative_load_hardening", "ssp", "strictfp", "vscale_range",
];

/// Anyone can define a string attribute, so all but these are taken to govern code.
const HARMLESS_KEYS: &[&str] =
    &["frame-pointer", "stack-protector-buffer-size", "sycl-module-id", "tune-cpu"];

fn require(holds: bool, otherwise: InlineError) -> Result<(), InlineError> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn has_any(module: &Module, set: AttrSetId, names: &[&str]) -> bool {
    module.attributes(set).iter().any(|attribute| names.contains(&module.text(attribute.name())))
}

fn governing(module: &Module, function: GlobalId) -> impl Iterator<Item = &Attribute> {
    module.attributes(module.global_attributes(function)).iter().filter(|attribute| {
        let name = module.text(attribute.name());
        match attribute {
            Attribute::Word(..) => GOVERNING_WORDS.iter().any(|prefix| name.starts_with(prefix)),
            Attribute::String(..) => !HARMLESS_KEYS.contains(&name),
        }
    })
}

fn is_interposable(module: &Module, function: GlobalId) -> bool {
    let global = module.global(function);
    let flags = module.named_metadata("llvm.module.flags").unwrap_or_default();
    let loader_may_replace =
        flags.iter().filter_map(|&node| module.module_flag(node)).any(|flag| {
            module.text(flag.name) == "SemanticInterposition"
                && flag
                    .value
                    .as_const()
                    .is_some_and(|constant| !module.constant(constant).is_zero())
        });
    matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce)
        || (loader_may_replace && !global.dso_local && !global.is_implicitly_dso_local())
}

fn check_movable(module: &Module, body: &Body, inst: InstId) -> Result<(), InlineError> {
    let is_movable = match body[inst].op {
        Op::LandingPad | Op::CatchSwitch { .. } | Op::CleanupPad | Op::Resume => {
            return Err(InlineError::HandlesExceptions);
        }
        Op::IndirectBr | Op::Call(CallKind::CallBr, _) => false,
        Op::Alloca(..) => is_fixed_alloca(body, inst) && body[inst].block == Some(BlockId::ENTRY),
        Op::Call(_, signature) => {
            let is_tied = |callee| {
                has_any(module, module.global_attributes(callee), UNMOVABLE)
                    || FRAME_INTRINSICS
                        .iter()
                        .any(|prefix| module.global_name(callee).starts_with(prefix))
            };
            !body[inst].flags.contains(Flags::MUST_TAIL)
                && !has_any(module, module.signature(signature).function, UNMOVABLE)
                && !module.direct_callee(body, inst).is_some_and(is_tied)
        }
        _ => true,
    };
    require(is_movable, InlineError::NeedsOwnFrame)
}

impl Editor<'_> {
    pub(super) fn inlinable_callee(
        &mut self,
        call: InstId,
    ) -> Result<(GlobalId, Arc<Body>), InlineError> {
        use InlineError::*;
        let module = &*self.module;
        let callee =
            module.direct_callee(&self.body, call).filter(|&callee| callee != self.function);
        let (callee, parts) = callee.zip(self.body.call(call)).ok_or(UnknownCallee)?;
        let function = module.global(callee).function().ok_or(UnknownCallee)?;
        let body = function.body.clone().ok_or(UnknownCallee)?;
        require(!is_interposable(module, callee), Interposable)?;

        let [called, defined] =
            [parts.signature, function.signature].map(|signature| module.signature(signature));
        let is_plain = parts.kind == CallKind::Call
            && !self.body[call].flags.contains(Flags::MUST_TAIL)
            && parts.bundles().next().is_none()
            && (called.ty, called.convention) == (defined.ty, defined.convention);
        require(is_plain, UnusualCall)?;
        let mut params = called.params.iter().chain(&defined.params);
        require(!params.any(|&set| has_any(module, set, SPECIAL_PARAMS)), UnusualArgument)?;
        require(!module.function_type(defined.ty).2, UnusualArgument)?;

        let own_gc = module.global(self.function).function().and_then(|function| function.gc);
        let agree = governing(module, callee).eq(governing(module, self.function));
        require(agree && function.gc == own_gc, DifferentAttributes)?;
        let is_tied = has_any(module, defined.function, UNMOVABLE) || function.prologue.is_some();
        require(!is_tied, NeedsOwnFrame)?;
        body.insts().try_for_each(|inst| check_movable(module, &body, inst))?;
        let has_address =
            body.blocks().any(|block| self.module.block_address(callee, block).is_some());
        require(!has_address, NeedsOwnFrame)?;
        Ok((callee, body))
    }
}
