//! The result types that follow from an operation's operands.

use crate::{ConstId, Module, Op, Operand, Type, TypeId};

impl Module {
    /// The type of `op` on operands of these types, if they are the right number and shape for that.
    pub(crate) fn result_type(&mut self, op: Op, types: &[TypeId]) -> Option<TypeId> {
        match (op, types) {
            (Op::FNeg | Op::Freeze, &[ty]) | (Op::InsertElement, &[ty, _, _]) => Some(ty),
            (Op::Binary(_), &[ty, other]) | (Op::Select, &[_, ty, other]) => {
                (ty == other).then_some(ty)
            }
            (Op::Compare(_), &[ty, other]) if ty == other => Some(self.shaped_like(ty, TypeId::I1)),
            (Op::ExtractElement, &[vector, _]) => {
                self.is_vector(vector).then(|| self.scalar_type(vector))
            }
            (Op::ShuffleVector, &[vector, _, mask])
                if self.is_vector(vector) && self.is_vector(mask) =>
            {
                Some(self.shaped_like(mask, self.scalar_type(vector)))
            }
            (Op::GetElementPtr(_), &[base, ..]) => {
                match types.iter().find(|&&ty| self.is_vector(ty)) {
                    Some(&vector) => Some(self.shaped_like(vector, self.scalar_type(base))),
                    None => Some(base),
                }
            }
            _ => None,
        }
    }

    pub(crate) fn is_vector(&self, ty: TypeId) -> bool {
        matches!(self.ty(ty), Type::Vector { .. })
    }

    /// The member that the indices of an `extractvalue` or `insertvalue` select.
    pub(crate) fn indexed_type(&self, aggregate: TypeId, indices: &[Operand]) -> Option<TypeId> {
        indices.iter().try_fold(aggregate, |ty, index| {
            let &Operand::Index(index) = index else { return None };
            let is_member = !self.is_vector(ty) && u64::from(index) < self.member_count(ty)?;
            self.member_type(ty, index.into()).filter(|_| is_member)
        })
    }

    /// Whether these are all the members that a constant of type `ty` needs.
    pub(crate) fn are_members_of(&self, ty: TypeId, members: &[ConstId]) -> bool {
        let fits = |(&member, index)| self.member_type(ty, index) == Some(self.constant(member).ty);
        self.member_count(ty) == Some(members.len() as u64) && members.iter().zip(0..).all(fits)
    }

    /// The result of a `cmpxchg` on values of type `ty`.
    pub(crate) fn exchange_type(&mut self, ty: TypeId) -> TypeId {
        self.intern_type(Type::Struct { fields: [ty, TypeId::I1].into(), packed: false })
    }
}
