//! The type table.

use rustc_hash::FxHashMap;

use super::{Block, BlockInfo, Extent, Reader, Result, Slots, bytes_of, fail, known};
use crate::bitcode::codes::ty;
use crate::{FloatKind, StructName, Type, TypeId};

/// By their number in the table.
type IdentifiedStructs = FxHashMap<u64, TypeId>;

impl<'s> Reader<'s> {
    pub(super) fn type_block(&mut self, block: Block<'s>, info: &BlockInfo) -> Result<()> {
        let structs = self.identified_structs(block.clone(), info)?;
        let (mut name, mut extents) = (Vec::new(), FxHashMap::<TypeId, Extent>::default());
        block.for_each(info, |record, _| {
            let mut slots = Slots(&record.slots);
            let identified = structs.get(&(self.types.len() as u64)).copied();
            match record.code {
                ty::COUNT => return Ok(()),
                ty::NAME => {
                    name = bytes_of(slots.rest());
                    return Ok(());
                }
                ty::OPAQUE => self.types.extend(identified),
                code => {
                    let shape = self.type_record(code, &mut slots, &name, &structs)?;
                    let extent_of =
                        |part| extents.get(&part).copied().unwrap_or(Extent { depth: 0, parts: 1 });
                    let extent = Extent::holding(shape.children().map(extent_of))?;
                    self.check_text_size(extent)?;
                    let shape = self.module.intern_type(shape);
                    match identified {
                        Some(id) => self.module.set_struct_body(id, shape),
                        None => _ = extents.insert(shape, extent),
                    }
                    self.types.push(identified.unwrap_or(shape));
                }
            }
            name.clear();
            slots.finish()
        })
    }

    /// They are made first, since with typed pointers a type can hold one that comes later.
    fn identified_structs(
        &mut self,
        block: Block<'s>,
        info: &BlockInfo,
    ) -> Result<IdentifiedStructs> {
        let (mut structs, mut name) = (IdentifiedStructs::default(), Vec::new());
        let mut number = self.types.len() as u64;
        block.for_each(info, |record, _| {
            match record.code {
                ty::COUNT => {}
                ty::NAME => name = bytes_of(&record.slots),
                code => {
                    if matches!(code, ty::OPAQUE | ty::NAMED_STRUCT) {
                        structs.insert(number, self.identified_struct(&name)?);
                    }
                    name.clear();
                    number += 1;
                }
            }
            Ok(())
        })?;
        Ok(structs)
    }

    fn identified_struct(&mut self, name: &[u8]) -> Result<TypeId> {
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
        Ok(id)
    }

    fn type_record(
        &mut self,
        code: u32,
        slots: &mut Slots<'_>,
        name: &[u8],
        structs: &IdentifiedStructs,
    ) -> Result<Type> {
        let member =
            |number: u64| structs.get(&number).map_or_else(|| self.ty(number), |&id| Ok(id));
        let members =
            |numbers: &[u64]| numbers.iter().map(|&number| member(number)).collect::<Result<_>>();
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
            ty::BYTE => match slots.narrow()? {
                bits @ 1..=Type::MAX_INT_BITS => Type::Byte(bits),
                bits => return fail(format!("a byte type cannot have {bits} bits")),
            },
            ty::POINTER => Type::Pointer(slots.narrow()?),
            ty::TYPED_POINTER => slots.next().and(slots.narrow()).map(Type::Pointer)?,
            ty::ARRAY => Type::Array { len: slots.next()?, element: member(slots.next()?)? },
            ty::VECTOR => Type::Vector {
                len: slots.narrow()?,
                element: member(slots.next()?)?,
                scalable: slots.optional() != 0,
            },
            ty::STRUCT | ty::NAMED_STRUCT => {
                Type::Struct { packed: slots.next()? != 0, fields: members(slots.rest())? }
            }
            ty::FUNCTION => Type::Function {
                variadic: slots.next()? != 0,
                result: member(slots.next()?)?,
                params: members(slots.rest())?,
            },
            ty::TARGET => {
                let count = slots.next()?;
                let types = members(slots.take(count)?)?;
                Type::Target {
                    name: self.module.intern(name),
                    types,
                    ints: slots.rest().iter().map(|&slot| slot as u32).collect(),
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
