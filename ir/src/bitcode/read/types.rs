//! The type table.

use rustc_hash::FxHashMap;

use super::{Block, BlockInfo, Extent, Reader, Result, Slots, bytes_of, fail, known};
use crate::bitcode::codes::ty;
use crate::{FloatKind, StructName, Type, TypeId};

impl<'s> Reader<'s> {
    pub(super) fn type_block(&mut self, block: Block<'s>, info: &BlockInfo) -> Result<()> {
        let (mut name, mut extents) = (Vec::new(), FxHashMap::<TypeId, Extent>::default());
        block.for_each(info, |record, _| {
            let mut slots = Slots(&record.slots);
            let (shape, is_named) = match record.code {
                ty::COUNT => return Ok(()),
                ty::NAME => {
                    name = bytes_of(slots.rest());
                    return Ok(());
                }
                ty::OPAQUE => (None, true),
                code => {
                    (Some(self.type_record(code, &mut slots, &mut name)?), code == ty::NAMED_STRUCT)
                }
            };
            let parts = shape
                .iter()
                .flat_map(Type::children)
                .map(|it| extents.get(&it).copied().unwrap_or(Extent { depth: 0, parts: 1 }));
            let extent = self.extent(parts)?;
            let shape = shape.map(|it| self.module.intern_type(it));
            let id = match shape {
                Some(id) if !is_named => *extents.entry(id).insert_entry(extent).key(),
                body => self.identified_struct(&std::mem::take(&mut name), body)?,
            };
            self.types.push(id);
            slots.finish()
        })
    }

    fn identified_struct(&mut self, name: &[u8], body: Option<TypeId>) -> Result<TypeId> {
        let known = self.module.types.table.len();
        let name = if name.is_empty() {
            StructName::Numbered(known as u32)
        } else {
            StructName::Named(self.module.intern(name))
        };
        let id = self.module.intern_type(Type::Named(name));
        if id.index() != known {
            return fail("two struct types have the same name");
        }
        body.into_iter().for_each(|it| self.module.set_struct_body(id, it));
        Ok(id)
    }

    fn member_types(&self, slots: &[u64]) -> Result<Box<[TypeId]>> {
        slots.iter().map(|&it| self.ty(it)).collect()
    }

    fn type_record(
        &mut self,
        code: u32,
        slots: &mut Slots<'_>,
        name: &mut Vec<u8>,
    ) -> Result<Type> {
        Ok(match code {
            ty::VOID => Type::Void,
            ty::LABEL => Type::Label,
            ty::METADATA => Type::Metadata,
            ty::TOKEN => Type::Token,
            ty::X86_MMX => Type::X86Mmx,
            ty::X86_AMX => Type::X86Amx,
            ty::INT => match slots.narrow()? {
                bits @ 1..=Type::MAX_INT_BITS => Type::Int(bits),
                bits => return fail(format!("an integer cannot have {bits} bits")),
            },
            ty::POINTER => Type::Pointer(slots.narrow()?),
            ty::TYPED_POINTER => slots.next().and(slots.narrow()).map(Type::Pointer)?,
            ty::ARRAY => Type::Array { len: slots.next()?, element: self.ty(slots.next()?)? },
            ty::VECTOR => Type::Vector {
                len: slots.narrow()?,
                element: self.ty(slots.next()?)?,
                scalable: slots.optional() != 0,
            },
            ty::STRUCT | ty::NAMED_STRUCT => Type::Struct {
                packed: slots.next()? != 0,
                fields: self.member_types(slots.rest())?,
            },
            ty::FUNCTION => Type::Function {
                variadic: slots.next()? != 0,
                result: self.ty(slots.next()?)?,
                params: self.member_types(slots.rest())?,
            },
            ty::TARGET => {
                let count = slots.next()?;
                let types = self.member_types(slots.take(count)?)?;
                Type::Target {
                    name: self.module.intern(std::mem::take(name)),
                    types,
                    ints: slots.rest().iter().map(|&it| it as u32).collect(),
                }
            }
            _ => Type::Float(known(
                FloatKind::from_code(code.into()),
                "kind of type with",
                code.into(),
            )?),
        })
    }
}
