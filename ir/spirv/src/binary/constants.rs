//! Constants and variables of the module.

use spirv::{Op, StorageClass};

use super::{Id, Operands, Shape, Ty, Value, Writer};

#[derive(PartialEq, Eq, Hash)]
pub enum ConstantKey {
    Number(Ty, u64),
    Null(Ty),
    Undef(Ty),
}

impl Writer<'_> {
    /// The bool, integer or float with these low bits, or a vector with it in every lane.
    pub fn number(&mut self, ty: Ty, bits: u64) -> Value {
        let bits = bits & u64::MAX >> (64 - self.bits(ty));
        self.cached(ty, ConstantKey::Number(ty, bits), |out| match out.shape(ty) {
            Shape::Vector(element, lanes) => {
                let lane = out.number(element, bits);
                out.global(Op::ConstantComposite, ty, vec![lane; lanes as usize])
            }
            Shape::Bool if bits == 0 => out.global(Op::ConstantFalse, ty, ()),
            Shape::Bool => out.global(Op::ConstantTrue, ty, ()),
            _ => out.global(Op::Constant, ty, out.literal(ty, bits)),
        })
    }

    /// A 32-bit integer.
    pub fn word(&mut self, number: u32) -> Value {
        let ty = self.int(32);
        self.number(ty, number.into())
    }

    /// The one or two words of a number of this type.
    pub fn literal(&self, ty: Ty, bits: u64) -> (u32, Option<u32>) {
        (bits as u32, (self.bits(ty) > 32).then_some((bits >> 32) as u32))
    }

    /// The value whose bits are all zero.
    pub fn null(&mut self, ty: Ty) -> Value {
        match self.shape(ty) {
            Shape::Bool | Shape::Int(_) | Shape::Float(_) => self.number(ty, 0),
            _ => self.cached(ty, ConstantKey::Null(ty), |out| out.global(Op::ConstantNull, ty, ())),
        }
    }

    pub fn undef(&mut self, ty: Ty) -> Value {
        self.cached(ty, ConstantKey::Undef(ty), |out| out.global(Op::Undef, ty, ()))
    }

    /// A new constant or variable, outside all functions.
    pub fn global(&mut self, op: Op, ty: Ty, operands: impl Operands) -> Value {
        let id = self.id();
        self.sections.globals.push(op, (ty, id, operands));
        Value { id, ty }
    }

    pub fn variable(&mut self, class: StorageClass, ty: Ty, initializer: Option<Value>) -> Value {
        let pointer = self.pointer(class, ty);
        self.global(Op::Variable, pointer, (class, initializer))
    }

    fn cached(&mut self, ty: Ty, key: ConstantKey, make: impl FnOnce(&mut Self) -> Value) -> Value {
        let id: Id = match self.constants.get(&key) {
            Some(&id) => id,
            None => {
                let id = make(self).id;
                self.constants.insert(key, id);
                id
            }
        };
        Value { id, ty }
    }
}
