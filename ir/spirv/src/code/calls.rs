//! Calls of functions, by name or through a pointer.

use kerf_ir::{
    AttrSetId, Attribute, Flags, GlobalId, GlobalKind, InstId, Operand, Signature, Term, TypeId,
};
use spirv::{FunctionParameterAttribute, Op};

use super::Code;
use crate::binary::{Shape, Ty, Value, unpublished};
use crate::refusal::{Refusal, Result, refuse};
use crate::symbols::Callee;

/// A call of a function by its name.
#[derive(Clone, Copy)]
pub struct Call<'m> {
    pub inst: InstId,
    pub name: &'m str,
    pub signature: &'m Signature,
    pub args: &'m [Operand],
    pub result: TypeId,
    pub flags: Flags,
}

impl Call<'_> {
    /// For a builtin or an intrinsic that is known, but not with these types or values.
    pub fn misfit(&self) -> Refusal {
        Refusal::unsupported(format_args!("@{} with such operands", self.name))
    }
}

impl Code<'_, '_> {
    pub(super) fn call(&mut self, inst: InstId) -> Result<Option<Value>> {
        let module = self.module;
        let Some(parts) = self.body.call(inst) else { refuse!("a call without a callee") };
        let signature = module.signature(parts.signature);
        let target = self.named_function(parts.callee);
        let name = target.map_or("", |target| module.global_name(target));
        // The bundles of an assumption are further hints.
        if let Some(bundle) = parts.bundles().next().filter(|_| name != "llvm.assume") {
            refuse!("the operand bundle \"{}\"", module.text(bundle.tag));
        }
        let (result, flags) = (self.body[inst].ty, self.body[inst].flags);
        let call = Call { inst, name, signature, args: parts.args, result, flags };

        let declared = target.and_then(|target| self.translator.signature(target));
        let result = match target.map(|target| self.translator.callee(target)).transpose()? {
            None => self.indirect_call(parts.callee, call)?,
            Some(Callee::Intrinsic(intrinsic)) => return self.intrinsic(intrinsic, call),
            Some(Callee::Builtin(builtin)) => match self.builtin(builtin, call)? {
                Some(result) if builtin.touches_memory() => result,
                result => return Ok(result),
            },
            Some(Callee::Function(_))
                if declared.is_some_and(|declared| declared.ty != signature.ty) =>
            {
                refuse!("a call of @{name} with another type than its own");
            }
            Some(Callee::Function(function)) => {
                self.mention(function.id);
                let (result, args) = self.arguments(function.ty, parts.args)?;
                self.out().op(Op::FunctionCall, result, (function.id, args))
            }
        };

        let mut signatures = declared.into_iter().chain([signature]);
        if self.has_alias_scopes() && !signatures.any(|signature| self.is_pure(signature.function))
        {
            self.decorate_with_alias_scopes(result)?;
        }
        Ok(Some(result).filter(|result| self.translator.out.shape(result.ty) != Shape::Void))
    }

    /// The function that an operand names, through any aliases.
    fn named_function(&self, callee: Operand) -> Option<GlobalId> {
        let mut global = self.module.constant(callee.as_const()?).as_global()?;
        // The bound ends a cycle, which only a module that does not verify has.
        for _ in self.module.global_ids() {
            match self.module.global(global).kind {
                GlobalKind::Alias(_, target) => {
                    global = self.module.constant(target).as_global()?
                }
                GlobalKind::Function(_) => return Some(global),
                _ => break,
            }
        }
        None
    }

    /// The result type of a function, and the arguments with its types.
    fn arguments(&mut self, function: Ty, args: &[Operand]) -> Result<(Ty, Vec<Value>)> {
        let mut values = Vec::with_capacity(args.len());
        for (position, &arg) in args.iter().enumerate() {
            let ty = self.out().members(function)[position + 1];
            let value = self.value_as(arg, ty)?;
            values.push(self.with_cache_controls(value, position)?);
        }
        Ok((self.out().members(function)[0], values))
    }

    fn indirect_call(&mut self, callee: Operand, call: Call<'_>) -> Result<Value> {
        self.forbids_fusion = true;
        let pointer = self.value(callee)?;
        let ty = self.translator.function_type(call.signature, "")?;
        let pointer = self.out().point_to(pointer, ty);
        let (result, args) = self.arguments(ty, call.args)?;
        let result = self.out().op(Op::FunctionPointerCallINTEL, result, (pointer, args));

        let module = self.module;
        for (&attributes, position) in call.signature.params.iter().zip(0_u32..) {
            for attribute in module.attributes(attributes) {
                let counterpart = self.translator.parameter_attribute(attribute);
                let implied = (counterpart == Some(FunctionParameterAttribute::ByVal))
                    .then_some(FunctionParameterAttribute::NoCapture);
                for attribute in counterpart.into_iter().chain(implied) {
                    let decoration = (unpublished::ARGUMENT_ATTRIBUTE, position, attribute);
                    self.out().redecorate(result.id, decoration);
                }
            }
        }
        Ok(result)
    }

    /// Whether the attributes of a function say that it touches no memory.
    fn is_pure(&self, attributes: AttrSetId) -> bool {
        let module = self.module;
        module.word_attribute(attributes, "readnone").is_some()
            || matches!(
                module.word_attribute(attributes, "memory"),
                Some(Attribute::Word(_, terms)) if matches!(**terms, [Term::Word(effect)] if module.text(effect) == "none")
            )
    }
}
