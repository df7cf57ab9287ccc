//! The mistakes that an edit refuses at once, as they would otherwise give another program in silence.

use crate::{Editor, Op, Operand, Type, TypeId};

impl Editor<'_> {
    /// The operand, which a debug build checks to be of this function and module.
    #[track_caller]
    pub(super) fn own(&self, operand: impl Into<Operand>) -> Operand {
        let operand = operand.into();
        self.body.check_operand(operand);
        self.module.check_ids(&operand);
        operand
    }

    /// Looks only at the result, since operands may be stand-ins that a later edit replaces.
    #[track_caller]
    pub(super) fn check_op(&self, op: Op, result: TypeId) {
        self.module.check_ids(&op);
        self.module.check_ids(&result);
        if matches!(op, Op::Binary(_) | Op::FNeg) {
            self.check_domain(op, result);
        }
    }

    /// Bitcode has one number for `add` and `fadd`, and tells them apart by the type alone.
    #[track_caller]
    pub(super) fn check_domain(&self, op: Op, ty: TypeId) {
        let wants_floats = match op {
            Op::Binary(op) => op.is_float(),
            Op::Compare(predicate) => predicate.is_float(),
            _ => op == Op::FNeg,
        };
        let fits = match self.module.ty(self.module.scalar_type(ty)) {
            Type::Float(_) => wants_floats,
            Type::Int(_) => !wants_floats,
            _ => !wants_floats && matches!(op, Op::Compare(_)),
        };
        let wanted = if wants_floats { "floating-point numbers" } else { "integers" };
        assert!(
            fits,
            "`{}` takes {wanted}, not `{}`",
            op.keyword(),
            self.module.type_to_string(ty)
        );
    }

    #[track_caller]
    pub(super) fn expect_type(&self, what: &str, value: Operand, expected: TypeId) {
        let found = self.type_of(value);
        assert!(
            found == expected,
            "{what} must be `{}`, not `{}`",
            self.module.type_to_string(expected),
            self.module.type_to_string(found)
        );
    }
}
