//! Builtins that name a core instruction.

use rspirv::grammar::Instruction;
use spirv::{Capability, Decoration, FPRoundingMode, GroupOperation, Op, Scope, StorageClass};

use super::signature::{Argument, Class};
use super::{require_atomic, shapes};
use crate::Version;
use crate::binary::{Shape, Ty, Value, Writer};
use crate::code::{Call, Code, check_writable};
use crate::refusal::{Result, refuse};

impl<'m> Code<'_, 'm> {
    pub(super) fn core_builtin(
        &mut self,
        grammar: &Instruction<'_>,
        suffixes: &str,
        mut call: Call<'m>,
    ) -> Result<Option<Value>> {
        let op = match grammar.opcode {
            Op::AtomicCompareExchangeWeak => Op::AtomicCompareExchange,
            Op::LessOrGreater => Op::FOrdNotEqual,
            op => op,
        };
        let in_memory = self.module.word_attribute(call.signature.param(0), "sret");
        let mut destination = None;
        if let Some(ty) = in_memory.and_then(|attribute| attribute.type_argument()) {
            destination = call.args.split_off_first();
            call.result = ty;
        }
        let ty = self.translator.ty(call.result)?;

        let result = if let Some(arguments) = self.matrix_arguments(op, ty, call)? {
            self.emit(op, ty, &arguments)
        } else if let Some(arguments) = self.image_arguments(op, ty, call)? {
            self.out().needs.any_capability(grammar.capabilities);
            self.emit(op, ty, &arguments)
        } else {
            self.listed_instruction(op, grammar, ty, call)?
        };
        for suffix in suffixes.split('_') {
            if !apply_suffix(self.out(), suffix, op, result) {
                return Err(call.misfit());
            }
        }

        let (Some(&destination), Some(result)) = (destination, result) else { return Ok(result) };
        let destination = self.pointer_to(destination, result.ty)?;
        check_writable(self.out(), destination)?;
        self.out().code.push(Op::Store, [destination, result]);
        Ok(None)
    }

    fn emit(&mut self, op: Op, ty: Ty, arguments: &[Argument]) -> Option<Value> {
        let out = self.out();
        if out.shape(ty) == Shape::Void {
            out.code.push(op, arguments);
            return None;
        }
        Some(out.op(op, ty, arguments))
    }

    fn listed_instruction(
        &mut self,
        op: Op,
        grammar: &Instruction<'_>,
        declared: Ty,
        call: Call<'_>,
    ) -> Result<Option<Value>> {
        let Some(signature) = shapes::signature_of(op) else {
            refuse!("the builtin __spirv_{}", grammar.opname);
        };
        let gives_integers = shapes::is_relational(op) && Class::Int.holds(self.out(), declared);
        let mut ty =
            if gives_integers { self.out().with_lanes_of(declared, Shape::Bool) } else { declared };
        let mut arguments = self.fit(signature, ty, call)?;
        if !self.has_fitting_details(op, ty, &arguments, call) {
            return Err(call.misfit());
        }
        self.require_for(op, grammar, &arguments, call)?;

        if op == Op::GenericCastToPtr {
            // Only the builtin repeats the storage class.
            arguments.truncate(1);
        }
        let out = self.out();
        if matches!(op, Op::GenericCastToPtr | Op::GenericCastToPtrExplicit)
            && let Some((class, _)) = out.pointer_parts(ty)
            && let Some((_, pointee)) =
                arguments[0].value().and_then(|from| out.pointer_parts(from.ty))
        {
            ty = out.pointer(class, pointee);
        }
        let result = self.emit(op, ty, &arguments);
        let out = self.out();
        let if_true = if out.lanes(declared) == 1 { 1 } else { u64::MAX };
        Ok(result.map(|result| {
            if gives_integers { out.select_number(result, declared, if_true) } else { result }
        }))
    }

    /// The rules that a signature cannot state.
    fn has_fitting_details(
        &self,
        op: Op,
        result: Ty,
        arguments: &[Argument],
        call: Call<'_>,
    ) -> bool {
        use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
        let out = &self.translator.out;
        let ty = |position: usize| arguments[position].value().map_or(result, |value| value.ty);
        let class = |ty: Ty| out.pointer_parts(ty).map(|parts| parts.0);
        match op {
            Op::UConvert | Op::SConvert | Op::FConvert => ty(0) != result,
            Op::Dot
            | Op::VectorTimesScalar
            | Op::VectorExtractDynamic
            | Op::VectorInsertDynamic
            | Op::Any
            | Op::All => out.lanes(ty(0)) > 1,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                out.shape(result) == Shape::Struct && out.members(result) == [ty(0); 2]
            }
            Op::BitwiseFunctionINTEL => self.known_number(call.args[3]).is_some(),
            Op::GenericPtrMemSemantics => class(ty(0)) == Some(Generic),
            Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => {
                match (class(ty(0)), class(result)) {
                    (Some(Generic), Some(to @ (CrossWorkgroup | Workgroup | Function))) => {
                        arguments[1] == Argument::Literal(to as u32)
                    }
                    _ => false,
                }
            }
            Op::ReadClockKHR => {
                let scopes = Scope::Device as u64..=Scope::Subgroup as u64;
                matches!((out.bits(result), out.lanes(result)), (64, 1) | (32, 2))
                    && self.known_number(call.args[0]).is_none_or(|scope| scopes.contains(&scope))
            }
            Op::GroupBroadcast => out.lanes(ty(2)) <= 3,
            Op::GroupAsyncCopy => match (out.pointer_parts(ty(1)), out.pointer_parts(ty(2))) {
                (Some((Workgroup, to)), Some((CrossWorkgroup, from)))
                | (Some((CrossWorkgroup, to)), Some((Workgroup, from))) => {
                    to == from && Class::Number.holds(out, to)
                }
                _ => false,
            },
            _ if is_clustered(arguments) => {
                let size = call.args.get(3).and_then(|&size| self.known_number(size));
                size.is_some_and(u64::is_power_of_two)
            }
            _ => !matches!(arguments, [_, Argument::Literal(_), _, _]),
        }
    }

    fn require_for(
        &mut self,
        op: Op,
        grammar: &Instruction<'_>,
        arguments: &[Argument],
        call: Call<'_>,
    ) -> Result {
        if op == Op::GroupNonUniformBroadcast && self.known_number(call.args[2]).is_none() {
            self.out().needs.version(Version::V1_5, "a broadcast from a lane that is no constant");
        }
        let out = self.out();
        match (arguments.first(), grammar.capabilities) {
            (Some(&Argument::Value(pointer)), _) if grammar.opname.starts_with("Atomic") => {
                require_atomic(out, op, pointer)?;
            }
            _ if is_clustered(arguments) => {
                out.needs.capability(Capability::GroupNonUniformClustered)
            }
            (_, &[uniform @ Capability::GroupUniformArithmeticKHR]) => {
                out.needs.capability(Capability::Groups);
                out.needs.capability(uniform);
            }
            (_, choices) => out.needs.any_capability(choices),
        }
        Ok(())
    }
}

fn is_clustered(arguments: &[Argument]) -> bool {
    const CLUSTERED: u32 = GroupOperation::ClusteredReduce as u32;
    matches!(arguments, [_, Argument::Literal(CLUSTERED), _, ..])
}

/// Says whether the suffix suits the instruction. Most only tell overloads apart.
fn apply_suffix(out: &mut Writer<'_>, suffix: &str, op: Op, result: Option<Value>) -> bool {
    use Op::{ConvertFToS, ConvertFToU, ConvertSToF, ConvertUToF, FConvert, SConvert, UConvert};
    let rounding = match suffix {
        "rte" => Some(FPRoundingMode::RTE),
        "rtz" => Some(FPRoundingMode::RTZ),
        "rtp" => Some(FPRoundingMode::RTP),
        "rtn" => Some(FPRoundingMode::RTN),
        "sat" => None,
        _ => return true,
    };
    match (rounding, op, result) {
        (
            Some(mode),
            ConvertFToS | ConvertFToU | ConvertSToF | ConvertUToF | FConvert,
            Some(result),
        ) => {
            out.decorate(result.id, (Decoration::FPRoundingMode, mode));
        }
        (None, ConvertFToS | ConvertFToU | SConvert | UConvert, Some(result)) => {
            out.decorate(result.id, Decoration::SaturatedConversion);
        }
        // These saturate in any case.
        (None, Op::SatConvertSToU | Op::SatConvertUToS, _) => {}
        _ => return false,
    }
    true
}
