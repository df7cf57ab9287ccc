//! Appending instructions to the code of a function.

use spirv::{Op, OpenclStd100Op};

use super::{Id, Operands, Shape, Ty, Value, Writer};
use crate::Version;

impl Writer<'_> {
    /// An instruction with a result.
    pub fn op(&mut self, op: Op, ty: Ty, operands: impl Operands) -> Value {
        let id = self.id();
        self.code.push(op, (ty, id, operands));
        Value { id, ty }
    }

    /// An instruction of the set `OpenCL.std`.
    pub fn opencl(&mut self, op: OpenclStd100Op, ty: Ty, operands: impl Operands) -> Value {
        self.op(Op::ExtInst, ty, (self.opencl_set, op, operands))
    }

    pub fn start_block(&mut self, label: Id) {
        self.code.push(Op::Label, label);
    }

    /// An instruction whose result has the type of its operands.
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.op(op, left.ty, [left, right])
    }

    /// Likewise, with this number in each lane of the right operand.
    pub fn binary_with(&mut self, op: Op, left: Value, right: u64) -> Value {
        let right = self.number(left.ty, right);
        self.binary(op, left, right)
    }

    /// An instruction that gives a bool for each lane.
    pub fn test(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = self.with_lanes_of(left.ty, Shape::Bool);
        self.op(op, ty, [left, right])
    }

    pub fn test_with(&mut self, op: Op, left: Value, right: u64) -> Value {
        let right = self.number(left.ty, right);
        self.test(op, left, right)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let is_aggregate = matches!(self.shape(then.ty), Shape::Struct | Shape::Array(..));
        if is_aggregate || self.lanes(condition.ty) != self.lanes(then.ty) {
            self.needs.version(Version::V1_4, "a select of whole aggregates or vectors");
        }
        self.op(Op::Select, then.ty, [condition, then, otherwise])
    }

    /// `number` in the lanes where the condition holds, and zero in the others.
    pub fn select_number(&mut self, condition: Value, ty: Ty, number: u64) -> Value {
        let (then, otherwise) = (self.number(ty, number), self.null(ty));
        self.select(condition, then, otherwise)
    }

    pub fn lane(&mut self, vector: Value, index: u32) -> Value {
        self.op(Op::CompositeExtract, self.scalar(vector.ty), (vector, index))
    }

    /// A value of the struct type `ty`, which has these two members.
    pub fn pair(&mut self, ty: Ty, first: Value, second: Value) -> Value {
        let empty = self.undef(ty);
        let half = self.op(Op::CompositeInsert, ty, (first, empty, 0));
        self.op(Op::CompositeInsert, ty, (second, half, 1))
    }

    pub fn bitcast(&mut self, value: Value, ty: Ty) -> Value {
        self.convert(Op::Bitcast, value, ty)
    }

    /// An integer cut or extended with zeros.
    pub fn resize(&mut self, value: Value, ty: Ty) -> Value {
        self.convert(Op::UConvert, value, ty)
    }

    /// The same address, as one of a `pointee`. Any other value stays as it is.
    pub fn point_to(&mut self, pointer: Value, pointee: Ty) -> Value {
        match self.shape(pointer.ty) {
            Shape::Pointer(class, old) if old != pointee => {
                let ty = self.pointer(class, pointee);
                self.op(Op::Bitcast, ty, pointer)
            }
            _ => pointer,
        }
    }

    pub fn address_bits_of(&mut self, pointer: Value) -> Value {
        let size = self.size_type();
        self.op(Op::ConvertPtrToU, size, pointer)
    }

    fn convert(&mut self, op: Op, value: Value, ty: Ty) -> Value {
        if value.ty == ty { value } else { self.op(op, ty, value) }
    }
}
