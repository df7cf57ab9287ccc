//! Checking the operands of a builtin. A front end declares it freely, and may get it wrong.
//!
//! A signature is about one type, which its first [`Slot::Same`] binds. For `float4 ldexp(float4,
//! int4)` the class is `Float`, the result is `Same`, and the operands are `Same` and `Lanes(I32)`.

use kerf_ir::Operand;
use spirv::{MemorySemantics, Scope, StorageClass};

use crate::binary::{Operands, Shape, Ty, Value, Writer};
use crate::code::{Call, Code, check_writable};
use crate::mangling::{self, Base, SourceType};
use crate::refusal::{Result, refuse};

/// A set of scalars, and of the vectors of those.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Bool,
    /// Of the usual widths, for which consumers have their libraries.
    Int,
    I16,
    I32,
    Float,
    F32,
    Number,
    /// A bool or a number.
    Plain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Void,
    Same,
    /// One lane of the signature's type.
    Element,
    /// With as many lanes as the signature's type.
    Lanes(Class),
    Scalar(Class),
    AnyLanes(Class),
    /// An integer as wide as an address.
    Size,
    /// Four words.
    Ballot,
    Event,
    Scope,
    /// The scope of a work-group or a sub-group.
    Group,
    Semantics,
    /// A constant up to this, which is written as a literal.
    Literal(u32),
    Reads(Pointee),
    Writes(Pointee),
    /// Anything, which the caller checks.
    Unchecked,
    /// The operands after this mark may be left out.
    Optional,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointee {
    Same,
    Element,
    /// A word for each lane.
    Words,
    Half,
    Event,
    /// What the mangled name says.
    Named,
}

#[derive(Clone, Copy)]
pub struct Signature {
    pub class: Class,
    pub result: Slot,
    pub operands: &'static [Slot],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Value(Value),
    Literal(u32),
}

impl Argument {
    pub fn value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl Operands for Argument {
    fn append_to(&self, words: &mut Vec<u32>) {
        match self {
            Self::Value(value) => value.append_to(words),
            Self::Literal(literal) => literal.append_to(words),
        }
    }
}

impl Class {
    pub fn holds(self, out: &Writer<'_>, ty: Ty) -> bool {
        match out.scalar_shape(ty) {
            Shape::Bool => matches!(self, Self::Bool | Self::Plain),
            Shape::Int(16) if self == Self::I16 => true,
            Shape::Int(32) if self == Self::I32 => true,
            Shape::Int(8 | 16 | 32 | 64) => matches!(self, Self::Int | Self::Number | Self::Plain),
            Shape::Float(32) if self == Self::F32 => true,
            Shape::Float(_) => matches!(self, Self::Float | Self::Number | Self::Plain),
            _ => false,
        }
    }
}

/// What a pointer in a mangled name points to, unless that is a class or a further pointer.
pub fn pointee_in_name(out: &mut Writer<'_>, pointer: SourceType) -> Option<Ty> {
    if pointer.indirections != 1 || !matches!(pointer.lanes, 1 | 2 | 3 | 4 | 8 | 16) {
        return None;
    }
    let scalar = out.ty(match pointer.base {
        Base::Void => Shape::Int(8),
        Base::Signed(bits) | Base::Unsigned(bits) => Shape::Int(bits),
        Base::Float(bits) => Shape::Float(bits),
        Base::Other => return None,
    });
    Some(if pointer.lanes == 1 { scalar } else { out.ty(Shape::Vector(scalar, pointer.lanes)) })
}

impl Code<'_, '_> {
    /// The operands for an instruction with this signature and a result of this type.
    pub fn fit(
        &mut self,
        signature: Signature,
        result: Ty,
        call: Call<'_>,
    ) -> Result<Vec<Argument>> {
        let slots = || signature.operands.iter().copied().filter(|&slot| slot != Slot::Optional);
        let required = signature.operands.iter().take_while(|&&slot| slot != Slot::Optional);
        if !(required.count()..=slots().count()).contains(&call.args.len()) {
            return Err(call.misfit());
        }
        let subject = match slots().zip(call.args).find(|(slot, _)| *slot == Slot::Same) {
            _ if signature.result == Slot::Same => Some(result),
            Some((_, &operand)) => Some(self.value(operand)?.ty),
            None => None,
        };
        if subject.is_some_and(|subject| !signature.class.holds(self.out(), subject)) {
            return Err(call.misfit());
        }
        let subject = subject.unwrap_or(result);
        if !accepts(self.out(), signature.result, subject, result) {
            return Err(call.misfit());
        }

        let mut arguments = Vec::with_capacity(call.args.len());
        for (position, (slot, &operand)) in slots().zip(call.args).enumerate() {
            let known = self.known_number(operand);
            arguments.push(match slot {
                Slot::Literal(most) => match known.filter(|&known| known <= most.into()) {
                    Some(literal) => Argument::Literal(literal as u32),
                    None => return Err(call.misfit()),
                },
                Slot::Reads(pointee) | Slot::Writes(pointee) => {
                    let pointer = self.pointer_argument(pointee, subject, position, call)?;
                    if matches!(slot, Slot::Writes(_)) {
                        check_writable(self.out(), pointer)?;
                    }
                    Argument::Value(self.with_cache_controls(pointer, position)?)
                }
                _ => {
                    let value = self.value(operand)?;
                    if !accepts(self.out(), slot, subject, value.ty)
                        || !known.is_none_or(|known| permits(slot, known))
                    {
                        return Err(call.misfit());
                    }
                    Argument::Value(value)
                }
            });
        }
        Ok(arguments)
    }

    fn pointer_argument(
        &mut self,
        pointee: Pointee,
        subject: Ty,
        position: usize,
        call: Call<'_>,
    ) -> Result<Value> {
        let operand: Operand = call.args[position];
        let pointer = self.value(operand)?;
        let out = self.out();
        let own = match out.pointer_parts(pointer.ty) {
            Some((class, own)) if class != StorageClass::Input => own,
            _ => return Err(call.misfit()),
        };
        let pointee = match pointee {
            Pointee::Same => subject,
            Pointee::Element => out.scalar(subject),
            Pointee::Words => out.with_lanes_of(subject, Shape::Int(32)),
            Pointee::Half => out.ty(Shape::Float(16)),
            Pointee::Event => out.ty(Shape::Event),
            Pointee::Named if !call.name.starts_with("_Z") => own,
            Pointee::Named => {
                let params = mangling::prototype(call.name).unwrap_or_default().params;
                match params.get(position).and_then(|&named| pointee_in_name(out, named)) {
                    Some(named) => named,
                    // The name gives only a class, which the pointer then has to know.
                    None if out.shape(own) == Shape::Struct && position < params.len() => own,
                    None => refuse!("@{}, whose name does not tell the pointee,", call.name),
                }
            }
        };
        Ok(out.point_to(pointer, pointee))
    }
}

fn accepts(out: &Writer<'_>, slot: Slot, subject: Ty, ty: Ty) -> bool {
    match slot {
        Slot::Void => out.shape(ty) == Shape::Void,
        Slot::Same => ty == subject,
        Slot::Element => ty == out.scalar(subject),
        Slot::Lanes(class) => class.holds(out, ty) && out.lanes(ty) == out.lanes(subject),
        Slot::Scalar(class) => class.holds(out, ty) && out.lanes(ty) == 1,
        Slot::AnyLanes(class) => class.holds(out, ty),
        Slot::Size => out.shape(ty) == Shape::Int(out.address_bits),
        Slot::Ballot => Class::I32.holds(out, ty) && out.lanes(ty) == 4,
        Slot::Event => out.shape(ty) == Shape::Event,
        Slot::Scope | Slot::Group | Slot::Semantics => out.shape(ty) == Shape::Int(32),
        Slot::Unchecked => true,
        Slot::Literal(_) | Slot::Reads(_) | Slot::Writes(_) | Slot::Optional => false,
    }
}

/// Whether a constant makes sense there.
fn permits(slot: Slot, value: u64) -> bool {
    use MemorySemantics as Semantics;
    const ORDERINGS: Semantics = Semantics::ACQUIRE
        .union(Semantics::RELEASE)
        .union(Semantics::ACQUIRE_RELEASE)
        .union(Semantics::SEQUENTIALLY_CONSISTENT);
    const MEMORIES: Semantics = Semantics::SUBGROUP_MEMORY
        .union(Semantics::WORKGROUP_MEMORY)
        .union(Semantics::CROSS_WORKGROUP_MEMORY)
        .union(Semantics::IMAGE_MEMORY);
    match slot {
        Slot::Scope => value <= Scope::Invocation as u64,
        Slot::Group => value == Scope::Workgroup as u64 || value == Scope::Subgroup as u64,
        Slot::Semantics => {
            let semantics = Semantics::from_bits_retain(value as u32);
            (ORDERINGS | MEMORIES).contains(semantics)
                && (semantics & ORDERINGS).bits().count_ones() <= 1
        }
        _ => true,
    }
}
