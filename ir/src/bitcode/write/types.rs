//! The type table.

use super::{Abbreviation, Encoder, Encoding, NUMBER, Writer};
use crate::bitcode::codes::{block, ty};
use crate::model::id_table::IdTable;
use crate::model::uniqued::FxIndexSet;
use crate::{Module, StructName, Type, TypeId};

const MEMBERS: &[Encoding] = &[Encoding::Fixed(1), Encoding::Array, NUMBER];
const ABBREVIATIONS: &[Abbreviation] = &[
    (ty::NAME, &[Encoding::Array, Encoding::Char6]),
    (ty::NAME, &[Encoding::Array, Encoding::Fixed(7)]),
    (ty::FUNCTION, MEMBERS),
    (ty::STRUCT, MEMBERS),
    (ty::NAMED_STRUCT, MEMBERS),
    (ty::ARRAY, &[Encoding::Vbr(8), NUMBER]),
];

#[derive(Clone)]
pub(super) struct Table {
    /// Members come before what holds them.
    order: IdTable<TypeId>,
    /// A struct that holds itself has no place in that order.
    pub recursive: Option<TypeId>,
}

impl Table {
    pub fn new(module: &Module) -> Self {
        Self { order: IdTable::new(module), recursive: None }
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }
}

impl Encoder<'_> {
    /// The number of a type.
    pub(super) fn ty(&mut self, id: TypeId) -> u64 {
        self.types.order.get(id).map_or_else(|| self.add_type(id) as u64, u64::from)
    }

    pub(super) fn push_type(&mut self, id: TypeId) {
        let number = self.ty(id);
        self.slots.push(number);
    }

    #[cold]
    fn add_type(&mut self, root: TypeId) -> usize {
        let Table { order, recursive } = &mut self.types;
        let (mut pending, mut open) = (vec![(root, false)], FxIndexSet::default());
        while let Some((id, members_done)) = pending.pop() {
            if members_done {
                order.insert(id);
            } else if order.contains(id) {
            } else if open.insert(id) {
                pending.push((id, true));
                pending.extend(
                    self.module.resolved_type(id).children().rev().map(|child| (child, false)),
                );
            } else {
                *recursive = Some(id);
            }
        }
        order.len() - 1
    }

    pub(super) fn type_block(&mut self, out: &mut Writer) {
        let module = self.module;
        out.enter_defining(block::TYPES, ABBREVIATIONS);
        out.record(ty::COUNT, &[self.types.order.len() as u64]);
        for index in 0..self.types.order.len() {
            let id = self.types.order.order()[index];
            if let Type::Named(StructName::Named(name)) | Type::Target { name, .. } = module.ty(id)
            {
                out.text_record(ty::NAME, &[], &module.bytes(*name));
            }
            let shape = module.resolved_type(id);
            let (code, first) = match *shape {
                Type::Void => (ty::VOID, None),
                Type::Label => (ty::LABEL, None),
                Type::Metadata => (ty::METADATA, None),
                Type::Token => (ty::TOKEN, None),
                Type::X86Mmx => (ty::X86_MMX, None),
                Type::X86Amx => (ty::X86_AMX, None),
                Type::Float(kind) => (kind.code() as u32, None),
                Type::Int(bits) => (ty::INT, Some(bits.into())),
                Type::Byte(bits) => (ty::BYTE, Some(bits.into())),
                Type::Pointer(space) => (ty::POINTER, Some(space.into())),
                Type::Array { len, .. } => (ty::ARRAY, Some(len)),
                Type::Vector { len, .. } => (ty::VECTOR, Some(len.into())),
                Type::Struct { packed, .. } if shape == module.ty(id) => {
                    (ty::STRUCT, Some(packed.into()))
                }
                Type::Struct { packed, .. } => (ty::NAMED_STRUCT, Some(packed.into())),
                Type::Named(_) => (ty::OPAQUE, Some(0)),
                Type::Function { variadic, .. } => (ty::FUNCTION, Some(variadic.into())),
                Type::Target { ref types, .. } => (ty::TARGET, Some(types.len() as u64)),
            };
            self.slots.extend(first);
            shape.children().for_each(|child| self.push_type(child));
            match shape {
                Type::Vector { scalable: true, .. } => self.slots.push(1),
                Type::Target { ints, .. } => {
                    self.slots.extend(ints.iter().map(|&int| u64::from(int)))
                }
                _ => {}
            }
            self.emit(code, out);
        }
        out.end();
    }
}
