//! The instructions that compute a value or touch memory.

use crate::{
    Align, Atomic, BinaryOp, Cursor, InstId, NewInst, Op, Operand, Ordering, RmwOp, TypeId,
};

macro_rules! binary_methods {
    ($($method:ident $op:ident,)*) => {$(
        #[doc = concat!("`", stringify!($method), "`")]
        #[track_caller]
        pub fn $method(&mut self, left: impl Into<Operand>, right: impl Into<Operand>) -> InstId {
            self.binary(BinaryOp::$op, left, right)
        }
    )*};
}

/// Arithmetic, vectors, aggregates and atomics.
impl Cursor<'_, '_> {
    /// Any operation on two numbers of one type.
    #[track_caller]
    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> InstId {
        let (left, right) = (left.into(), right.into());
        self.editor.expect_type("the right operand", right, self.editor.type_of(left));
        self.compute(Op::Binary(op), [left, right])
    }

    binary_methods! {
        add Add, sub Sub, mul Mul, udiv UDiv, sdiv SDiv, urem URem, srem SRem,
        shl Shl, lshr LShr, ashr AShr, and And, or Or, xor Xor,
        fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv, frem FRem,
    }

    /// `fneg`
    #[track_caller]
    pub fn fneg(&mut self, value: impl Into<Operand>) -> InstId {
        self.compute(Op::FNeg, [value.into()])
    }

    /// `freeze`
    #[track_caller]
    pub fn freeze(&mut self, value: impl Into<Operand>) -> InstId {
        self.compute(Op::Freeze, [value.into()])
    }

    /// `extractelement`
    #[track_caller]
    pub fn extract_element(
        &mut self,
        vector: impl Into<Operand>,
        index: impl Into<Operand>,
    ) -> InstId {
        self.compute(Op::ExtractElement, [vector.into(), index.into()])
    }

    /// `insertelement`
    #[track_caller]
    pub fn insert_element(
        &mut self,
        vector: impl Into<Operand>,
        element: impl Into<Operand>,
        index: impl Into<Operand>,
    ) -> InstId {
        let (vector, element) = (vector.into(), element.into());
        let lane = self.editor.module.scalar_type(self.editor.type_of(vector));
        self.editor.expect_type("the element", element, lane);
        self.compute(Op::InsertElement, [vector, element, index.into()])
    }

    /// `shufflevector`, whose mask is a constant vector of `i32`.
    #[track_caller]
    pub fn shuffle_vector(
        &mut self,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        mask: impl Into<Operand>,
    ) -> InstId {
        let (left, right) = (left.into(), right.into());
        self.editor.expect_type("the right operand", right, self.editor.type_of(left));
        self.compute(Op::ShuffleVector, [left, right, mask.into()])
    }

    /// `extractvalue`
    #[track_caller]
    pub fn extract_value(&mut self, aggregate: impl Into<Operand>, indices: &[u32]) -> InstId {
        let aggregate = aggregate.into();
        let (ty, indices) = self.member(aggregate, indices);
        self.insert(NewInst::new(Op::ExtractValue, ty, [aggregate].into_iter().chain(indices)))
    }

    /// `insertvalue`
    #[track_caller]
    pub fn insert_value(
        &mut self,
        aggregate: impl Into<Operand>,
        member: impl Into<Operand>,
        indices: &[u32],
    ) -> InstId {
        let (aggregate, member) = (aggregate.into(), member.into());
        let (ty, indices) = self.member(aggregate, indices);
        self.editor.expect_type("the member", member, ty);
        let operands = [aggregate, member].into_iter().chain(indices);
        self.insert(NewInst::new(Op::InsertValue, self.editor.type_of(aggregate), operands))
    }

    /// `va_arg`
    pub fn va_arg(&mut self, ty: TypeId, list: impl Into<Operand>) -> InstId {
        self.insert(NewInst::new(Op::VaArg, ty, [list.into()]))
    }

    /// `fence`
    pub fn fence(&mut self, atomic: impl Into<Atomic>) -> InstId {
        self.insert(NewInst::new(Op::Fence(atomic.into()), TypeId::VOID, []))
    }

    /// `atomicrmw`, which gives the old value.
    #[track_caller]
    pub fn atomic_rmw(
        &mut self,
        op: RmwOp,
        pointer: impl Into<Operand>,
        value: impl Into<Operand>,
        align: Align,
        atomic: impl Into<Atomic>,
    ) -> InstId {
        let (op, value) = (Op::AtomicRmw(op, Some(align), atomic.into()), value.into());
        self.insert(NewInst::new(op, self.editor.type_of(value), [pointer.into(), value]))
    }

    /// `cmpxchg`, which gives the old value and whether it was the expected one.
    #[track_caller]
    pub fn compare_exchange(
        &mut self,
        pointer: impl Into<Operand>,
        expected: impl Into<Operand>,
        new: impl Into<Operand>,
        align: Align,
        success: impl Into<Atomic>,
        failure: Ordering,
    ) -> InstId {
        let (expected, new) = (expected.into(), new.into());
        let ty = self.editor.type_of(expected);
        self.editor.expect_type("the new value", new, ty);
        let (op, ty) = (
            Op::CmpXchg(Some(align), success.into(), failure),
            self.editor.module.exchange_type(ty),
        );
        self.insert(NewInst::new(op, ty, [pointer.into(), expected, new]))
    }

    /// An instruction whose type follows from its operands.
    #[track_caller]
    fn compute<const N: usize>(&mut self, op: Op, operands: [Operand; N]) -> InstId {
        let types = operands.map(|operand| self.editor.type_of(operand));
        let Some(ty) = self.editor.module.result_type(op, &types) else {
            let types = types.map(|ty| self.editor.module.type_to_string(ty));
            panic!("`{}` does not take `{}`", op.keyword(), types.join(", "));
        };
        self.insert(NewInst::new(op, ty, operands))
    }

    /// The type of the member at `path`, and the path as operands.
    #[track_caller]
    fn member(&self, aggregate: Operand, path: &[u32]) -> (TypeId, Vec<Operand>) {
        let (module, outer) = (self.editor.module(), self.editor.type_of(aggregate));
        let indices: Vec<_> = path.iter().copied().map(Operand::Index).collect();
        match module.indexed_type(outer, &indices) {
            Some(ty) if !path.is_empty() => (ty, indices),
            _ => panic!("`{}` has no member at {path:?}", module.type_to_string(outer)),
        }
    }
}

/// With the whole system as its scope.
impl From<Ordering> for Atomic {
    fn from(ordering: Ordering) -> Self {
        Self { ordering, scope: crate::Symbol::EMPTY }
    }
}
