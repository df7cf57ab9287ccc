//! The builtins that tell a work-item where it is.

use spirv::{BuiltIn, MemoryAccess, Op};

use super::signature::Class;
use crate::binary::{Shape, Value};
use crate::code::{Call, Code};
use crate::refusal::{Result, refuse};

const DIMENSIONS: u32 = 3;

/// The builtin that a name such as `__spirv_BuiltInGlobalSize` stands for.
pub fn variable_named(name: &str) -> Result<Option<BuiltIn>> {
    use BuiltIn::*;
    let Some(rest) = name.strip_prefix("__spirv_BuiltIn") else { return Ok(None) };
    match rest.strip_suffix("KHR").unwrap_or(rest).parse() {
        Ok(
            builtin @ (NumWorkgroups
            | WorkgroupSize
            | WorkgroupId
            | LocalInvocationId
            | GlobalInvocationId
            | LocalInvocationIndex
            | WorkDim
            | GlobalSize
            | EnqueuedWorkgroupSize
            | GlobalOffset
            | GlobalLinearId
            | SubgroupSize
            | SubgroupMaxSize
            | NumSubgroups
            | NumEnqueuedSubgroups
            | SubgroupId
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask),
        ) => Ok(Some(builtin)),
        _ => refuse!("the builtin {name}"),
    }
}

/// What a dimension beyond the last has: 1 for a size or count, else 0.
fn beyond_last_dimension(builtin: BuiltIn) -> u64 {
    use BuiltIn::{EnqueuedWorkgroupSize, GlobalSize, NumWorkgroups, WorkgroupSize};
    matches!(builtin, NumWorkgroups | WorkgroupSize | GlobalSize | EnqueuedWorkgroupSize).into()
}

impl<'m> Code<'_, 'm> {
    pub(super) fn read_builtin(
        &mut self,
        builtin: BuiltIn,
        name: &'m str,
        call: Call<'_>,
    ) -> Result<Value> {
        let ty = self.translator.ty(call.result)?;
        let args = self.values(call.args)?;
        let out = self.out();
        let is_index = |value: &Value| Class::Int.holds(out, value.ty) && out.lanes(value.ty) == 1;
        let whole = match args[..] {
            _ if !Class::Int.holds(out, ty) => return Err(call.misfit()),
            [] => ty,
            [index] if is_index(&index) && out.lanes(ty) == 1 => {
                out.ty(Shape::Vector(ty, DIMENSIONS))
            }
            _ => return Err(call.misfit()),
        };
        let variable = self.translator.builtin_variable(name, builtin, whole)?;
        self.mention(variable.id);

        let known = call.args.first().and_then(|&index| self.known_number(index));
        let out = self.out();
        let align = out.lanes(whole).next_power_of_two() * out.bits(whole) / 8;
        let all = out.op(Op::Load, whole, (variable, MemoryAccess::ALIGNED, align));
        let Some(&index) = args.first() else { return Ok(all) };
        if let Some(known) = known.filter(|&known| known < DIMENSIONS.into()) {
            return Ok(out.lane(all, known as u32));
        }
        let (first, beyond) = (out.null(index.ty), out.number(ty, beyond_last_dimension(builtin)));
        if known.is_some() {
            return Ok(beyond);
        }
        let exists = out.test_with(Op::ULessThan, index, DIMENSIONS.into());
        let index = out.select(exists, index, first);
        let lane = out.op(Op::VectorExtractDynamic, ty, [all, index]);
        Ok(out.select(exists, lane, beyond))
    }
}
