//! What an atomic instruction asks of a device.

use spirv::{Capability, Op};

use crate::binary::{Shape, Value, Writer};
use crate::code::check_writable;
use crate::refusal::{Result, refuse};

/// Declares the capability for this operation on what `pointer` points to.
pub fn require_atomic(out: &mut Writer<'_>, op: Op, pointer: Value) -> Result {
    check_writable(out, pointer)?;
    let pointee = out.pointer_parts(pointer.ty).map_or(Shape::Void, |parts| out.shape(parts.1));
    let capability = match (op, pointee) {
        (Op::AtomicFAddEXT, Shape::Float(16)) => {
            // The extension for `half` only adds to the one that has the instruction.
            out.needs.extension("SPV_EXT_shader_atomic_float_add", || "an atomic addition".into());
            Capability::AtomicFloat16AddEXT
        }
        (Op::AtomicFAddEXT, Shape::Float(32)) => Capability::AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, Shape::Float(64)) => Capability::AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Shape::Float(16)) => {
            Capability::AtomicFloat16MinMaxEXT
        }
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Shape::Float(32)) => {
            Capability::AtomicFloat32MinMaxEXT
        }
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Shape::Float(64)) => {
            Capability::AtomicFloat64MinMaxEXT
        }
        (_, Shape::Int(64)) => Capability::Int64Atomics,
        (_, Shape::Int(32) | Shape::Float(32 | 64)) => return Ok(()),
        _ => refuse!("Op{op:?} on anything but a number of 32 or 64 bits"),
    };
    out.needs.capability(capability);
    Ok(())
}
