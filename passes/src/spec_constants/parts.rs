//! Taking the type of a constant apart.
//!
//! `{ i32, [2 x float] }` gives five parts: `i32` at offset 0, `float` at 4, `float` at 8, the array
//! at 4, and the struct at 0.

use kerf_ir::{DataLayout, Module, Type, TypeId};

use super::memory_image::MemoryImage;
use super::problem::Problem;
use super::{MAX_BYTES, MAX_MEMBERS};

/// A constant, or a member of it at any depth.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub kind: PartKind,
    pub ty: TypeId,
    /// From the start of the constant.
    pub offset: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PartKind {
    Scalar,
    /// A member, of any type, at whose offset the default value has no scalar.
    Padding,
    /// A struct, array or vector.
    Composite {
        members: usize,
    },
}

/// The parts of `ty`, depth first. Each composite follows its members, so the last is the whole.
pub(super) fn of(
    module: &Module,
    layout: &mut DataLayout,
    ty: TypeId,
    default: &MemoryImage,
) -> Result<Vec<Part>, Problem> {
    store_size(module, layout, ty)?;
    let mut budget = MemberBudget::default();
    let (mut parts, mut pending) = (Vec::new(), vec![(ty, 0)]);
    // The stack visits each composite first and then its members from last to first. Reversing
    // the result gives the order described above.
    while let Some((ty, offset)) = pending.pop() {
        let is_member = !parts.is_empty();
        let kind = match module.member_count(ty) {
            _ if is_member && default.scalar_type_at(offset).is_none() => PartKind::Padding,
            None => PartKind::Scalar,
            Some(count) => {
                budget.spend(count)?;
                for index in 0..count {
                    let (member, start) = member(module, layout, ty, index)?;
                    pending.push((member, offset + start));
                }
                PartKind::Composite { members: count as usize }
            }
        };
        parts.push(Part { kind, ty, offset });
    }
    parts.reverse();
    Ok(parts)
}

/// The type and offset of a member.
pub(super) fn member(
    module: &Module,
    layout: &mut DataLayout,
    aggregate: TypeId,
    index: u64,
) -> Result<(TypeId, u64), Problem> {
    let unsupported = || Problem::UnsupportedType(module.type_to_string(aggregate));
    let ty = module.member_type(aggregate, index).ok_or_else(unsupported)?;
    // Such lanes share bytes, so they have no offsets.
    if let (Type::Vector { .. }, Type::Int(bits)) = (module.ty(aggregate), module.ty(ty))
        && !bits.is_multiple_of(8)
    {
        return Err(unsupported());
    }
    Ok((ty, layout.member_offset(module, aggregate, index)?))
}

/// The store size of a type, if that is within the limit.
pub(super) fn store_size(
    module: &Module,
    layout: &mut DataLayout,
    ty: TypeId,
) -> Result<u32, Problem> {
    within_limit(layout.of(module, ty)?.store_size)
}

pub(super) fn within_limit(bytes: u64) -> Result<u32, Problem> {
    u32::try_from(bytes).ok().filter(|_| bytes <= MAX_BYTES).ok_or(Problem::TooManyBytes)
}

/// Limits the number of members that a walk visits. The limit on bytes is not enough, because a
/// member can have size zero.
#[derive(Default)]
pub(super) struct MemberBudget {
    spent: u64,
}

impl MemberBudget {
    pub fn spend(&mut self, members: u64) -> Result<(), Problem> {
        self.spent = self.spent.saturating_add(members);
        if self.spent > MAX_MEMBERS { Err(Problem::TooManyMembers) } else { Ok(()) }
    }
}
