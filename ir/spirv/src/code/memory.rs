//! Stack slots, addresses, loads and stores.

use kerf_ir::{Align, Flags, InstId, Operand, TypeId};
use spirv::{Capability, MemoryAccess, Op, StorageClass};

use super::Code;
use crate::binary::{Operands, Shape, Ty, Value, Writer};
use crate::refusal::{Result, refuse};
use crate::symbols::{Translator, storage_class};

pub fn check_writable(out: &Writer<'_>, pointer: Value) -> Result {
    match out.pointer_parts(pointer.ty) {
        Some((class @ (StorageClass::UniformConstant | StorageClass::Input), _)) => {
            refuse!("a write to {class:?} storage")
        }
        _ => Ok(()),
    }
}

impl Code<'_, '_> {
    pub(super) fn alloca(
        &mut self,
        inst: InstId,
        ty: TypeId,
        align: Option<Align>,
    ) -> Result<Value> {
        let count = self.body.operands(inst).first().copied();
        let slot = match count.filter(|&count| self.known_number(count) != Some(1)) {
            None => {
                let ty = self.translator.storage_type(ty)?;
                self.fixed_slot(inst, ty, align)?
            }
            Some(count) => self.array_slot(inst, ty, count, align)?,
        };
        let space = self.module.address_space(self.body[inst].ty).unwrap_or(0);
        match storage_class(space)? {
            StorageClass::Function => Ok(slot),
            StorageClass::Generic => {
                let pointee = self.translator.pointer_parts(slot.ty)?.1;
                let generic = self.out().pointer(StorageClass::Generic, pointee);
                Ok(self.out().op(Op::PtrCastToGeneric, generic, slot))
            }
            _ => refuse!("an alloca in address space {space}"),
        }
    }

    fn fixed_slot(&mut self, inst: InstId, ty: Ty, align: Option<Align>) -> Result<Value> {
        // One variable would stand for the slots of all rounds, which may be in use together.
        if self.body[inst].block().is_some_and(|block| self.is_in_loop(block)) {
            refuse!("an alloca of a fixed size within a loop");
        }
        let variable = self.temporary(ty);
        self.translator.align(variable, align)?;
        self.slots.insert(inst, variable);
        Ok(variable)
    }

    fn array_slot(
        &mut self,
        inst: InstId,
        ty: TypeId,
        count: Operand,
        align: Option<Align>,
    ) -> Result<Value> {
        let element = self.translator.ty(ty)?;
        let shape = match self.known_number(count) {
            Some(count @ ..=0xFFFF_FFFF) => Shape::Array(element, count.max(1)),
            Some(count) => refuse!("an alloca of {count} elements"),
            None => match self.index(count, 1)? {
                count if self.translator.specialized.contains(&count.id) => {
                    Shape::SpecializedArray(element, count.id)
                }
                count => {
                    let out = self.out();
                    out.needs.capability(Capability::VariableLengthArrayINTEL);
                    let pointer = out.pointer(StorageClass::Function, element);
                    let array = out.op(Op::VariableLengthArrayINTEL, pointer, count);
                    return self.translator.align(array, align).map(|()| array);
                }
            },
        };
        let array = self.out().ty(shape);
        let variable = self.fixed_slot(inst, array, align)?;
        Ok(self.out().point_to(variable, element))
    }

    /// The variable whose address an operand is, and its bytes if they are known and fit a word.
    pub fn slot_at(&mut self, pointer: Operand) -> Option<(Value, Option<u32>)> {
        let inst = self.under_casts(pointer).as_inst()?;
        Some((*self.slots.get(&inst)?, self.size_of_slot(inst)))
    }

    fn size_of_slot(&mut self, inst: InstId) -> Option<u32> {
        let kerf_ir::Op::Alloca(ty, _) = self.body[inst].op else { return None };
        let count = self.body.operands(inst).first();
        let count = count.map_or(Some(1), |&count| self.known_number(count))?;
        let layout = self.translator.layout.of(self.module, ty).ok()?;
        layout.alloc_size.checked_mul(count)?.try_into().ok()
    }

    pub(super) fn element_address(
        &mut self,
        source: TypeId,
        flags: Flags,
        base: Operand,
        indices: &[Operand],
    ) -> Result<Value> {
        if indices.is_empty() {
            return self.value(base);
        }
        let (source, element) = self.translator.indexed_types(source, indices)?;
        let base = self.pointer_to(base, source)?;
        let indices = indices.iter().map(|&index| self.index(index, u64::MAX));
        let indices = indices.collect::<Result<Vec<_>>>()?;
        let class = self.translator.class_of(base.ty)?;
        let ty = self.out().pointer(class, element);
        let op = if flags.contains(Flags::INBOUNDS) {
            Op::InBoundsPtrAccessChain
        } else {
            Op::PtrAccessChain
        };
        Ok(self.out().op(op, ty, (base, indices)))
    }

    pub(super) fn load(&mut self, inst: InstId, align: Option<Align>) -> Result<Value> {
        let ty = self.translator.ty(self.body[inst].ty)?;
        let pointer = self.pointer_to(self.body.operands(inst)[0], ty)?;
        let pointer = self.with_cache_controls(pointer, 0)?;
        let access = self.access(inst, align)?;
        Ok(self.out().op(Op::Load, ty, (pointer, access)))
    }

    pub(super) fn store(&mut self, inst: InstId, align: Option<Align>) -> Result {
        let operands = self.body.operands(inst);
        let value = self.plain_value(operands[0])?;
        let pointer = self.pointer_to(operands[1], value.ty)?;
        check_writable(self.out(), pointer)?;
        let pointer = self.with_cache_controls(pointer, 1)?;
        let access = self.access(inst, align)?;
        self.out().code.push(Op::Store, (pointer, value, access));
        Ok(())
    }

    /// The mask of a load or store, and the operands that its bits call for.
    fn access(&mut self, inst: InstId, align: Option<Align>) -> Result<impl Operands + use<>> {
        let align = align.map(Translator::alignment).transpose()?;
        let [scopes, no_alias] = self.alias_scopes()?;
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, self.body[inst].flags.contains(Flags::VOLATILE));
        mask.set(MemoryAccess::ALIGNED, align.is_some());
        mask.set(MemoryAccess::NONTEMPORAL, self.hints.is_nontemporal);
        mask.set(MemoryAccess::ALIAS_SCOPE_INTEL_MASK, scopes.is_some());
        mask.set(MemoryAccess::NO_ALIAS_INTEL_MASK, no_alias.is_some());
        Ok((!mask.is_empty()).then_some((mask, align, scopes, no_alias)))
    }
}
