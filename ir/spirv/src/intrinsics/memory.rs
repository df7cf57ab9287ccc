//! `memcpy`, `memmove` and `memset`.

use kerf_ir::{Attribute, TypeId};
use spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::byte_loops::ByteLoop;
use crate::Version;
use crate::binary::{Shape, Value};
use crate::code::{Call, Code, check_writable};
use crate::refusal::Result;
use crate::symbols::{Translator, pointer_cast};

/// Beyond this many bytes, a loop is better than a table or a temporary.
const MAX_BUFFER: u64 = 4096;

/// A pointer and its alignment, if that is known.
type Place = (Value, Option<u32>);

/// The arguments that the three intrinsics share.
struct Transfer {
    to: Place,
    /// For `memset`, the byte.
    from: Place,
    length: Value,
    known_length: Option<u64>,
    is_volatile: bool,
}

impl Code<'_, '_> {
    /// `None` if there is nothing to do. SPIR-V forbids a constant length of 0.
    fn transfer(&mut self, call: Call<'_>) -> Result<Option<Transfer>> {
        let &[_, _, length, is_volatile] = call.args else { return Err(call.misfit()) };
        let known_length = self.known_number(length);
        if known_length == Some(0) {
            return Ok(None);
        }
        let (to, from, length) = (self.place(call, 0)?, self.place(call, 1)?, self.value(length)?);
        self.translator.class_of(to.0.ty)?;
        check_writable(self.out(), to.0)?;
        if !matches!(self.out().shape(length.ty), Shape::Int(_)) {
            return Err(call.misfit());
        }
        let is_volatile = self.known_number(is_volatile) != Some(0);
        Ok(Some(Transfer { to, from, length, known_length, is_volatile }))
    }

    fn place(&mut self, call: Call<'_>, position: usize) -> Result<Place> {
        let attributes = self.module.attributes(call.signature.param(position));
        let align = attributes.iter().find_map(Attribute::as_align).map(Translator::alignment);
        let value = self.value(call.args[position])?;
        Ok((self.with_cache_controls(value, position)?, align.transpose()?))
    }

    pub(super) fn copy_memory(&mut self, call: Call<'_>) -> Result {
        let Some(transfer) = self.transfer(call)? else { return Ok(()) };
        self.translator.class_of(transfer.from.0.ty)?;
        self.copy(transfer.to, transfer.from, &transfer);
        Ok(())
    }

    fn copy(&mut self, (to, to_align): Place, (from, from_align): Place, transfer: &Transfer) {
        let out = self.out();
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, transfer.is_volatile);
        mask.set(MemoryAccess::ALIGNED, to_align.is_some());
        let from_align = from_align.unwrap_or(1);
        let differs = to_align.is_some_and(|to_align| to_align != from_align);
        let access = match differs && out.needs.try_version(Version::V1_4) {
            true => (mask, to_align, Some((MemoryAccess::ALIGNED, from_align))),
            false => (mask, to_align.min(Some(from_align)), None),
        };
        out.code.push(Op::CopyMemorySized, (to, from, transfer.length, access));
    }

    pub(super) fn move_memory(&mut self, call: Call<'_>) -> Result {
        let Some(transfer) = self.transfer(call)? else { return Ok(()) };
        let (to, from) = (transfer.to.0, transfer.from.0);
        let classes = [self.translator.class_of(to.ty)?, self.translator.class_of(from.ty)?];
        if pointer_cast(classes[1], classes[0]).is_err() {
            // No address is in both storage classes.
            self.copy(transfer.to, transfer.from, &transfer);
        } else if let Some(length @ ..=MAX_BUFFER) = transfer.known_length {
            let byte = self.out().int(8);
            let bytes = self.out().ty(Shape::Array(byte, length));
            let buffer = (self.temporary(bytes), Some(transfer.from.1.unwrap_or(1)));
            self.out().decorate(buffer.0.id, (Decoration::Alignment, buffer.1));
            self.copy(buffer, transfer.from, &transfer);
            self.copy(transfer.to, buffer, &transfer);
        } else {
            let class = if classes[0] == classes[1] { classes[0] } else { StorageClass::Generic };
            let (to, from) = (self.bytes_in(class, to)?, self.bytes_in(class, from)?);
            self.call_byte_loop(ByteLoop::Move, [to, from, transfer.length], transfer.is_volatile);
        }
        Ok(())
    }

    fn bytes_in(&mut self, class: StorageClass, pointer: Value) -> Result<Value> {
        let cast = pointer_cast(self.translator.class_of(pointer.ty)?, class)?;
        let out = self.out();
        let (byte, ty) = (out.int(8), out.byte_pointer(class));
        let bytes = out.point_to(pointer, byte);
        Ok(cast.map_or(bytes, |cast| out.op(cast, ty, bytes)))
    }

    pub(super) fn fill_memory(&mut self, call: Call<'_>) -> Result {
        let Some(transfer) = self.transfer(call)? else { return Ok(()) };
        if self.module.type_of(self.body, call.args[1]) != TypeId::I8 {
            return Err(call.misfit());
        }
        let (byte, known_byte) = (transfer.from.0, self.known_number(call.args[1]));
        let out = self.out();
        let contents = match (known_byte, transfer.known_length) {
            (Some(0), Some(length @ ..=0xFFFF_FFFF)) => {
                let ty = out.ty(Shape::Array(byte.ty, length));
                out.null(ty)
            }
            (Some(_), Some(length @ ..=MAX_BUFFER)) => {
                let ty = out.ty(Shape::Array(byte.ty, length));
                out.global(Op::ConstantComposite, ty, vec![byte; length as usize])
            }
            _ => {
                let to = out.point_to(transfer.to.0, byte.ty);
                self.call_byte_loop(
                    ByteLoop::Fill,
                    [to, byte, transfer.length],
                    transfer.is_volatile,
                );
                return Ok(());
            }
        };

        // Consumers know a copy from a cast of such a variable as a memset.
        let variable = out.variable(StorageClass::UniformConstant, contents.ty, Some(contents));
        out.decorate(variable.id, Decoration::Constant);
        if let Some(align) = transfer.to.1 {
            out.decorate(variable.id, (Decoration::Alignment, align));
        }
        let source = out.point_to(variable, byte.ty);
        self.translator.uses.add_variable(variable.id, StorageClass::UniformConstant);
        self.mention(variable.id);
        self.copy(transfer.to, (source, transfer.to.1), &transfer);
        Ok(())
    }
}
