//! Types. A pointer points to bytes wherever nothing says more, so no type is recursive.

use kerf_ir::{FloatKind, Operand, StructName, Type, TypeId};
use spirv::{AccessQualifier, Capability, Decoration, Dim, StorageClass};

use super::Translator;
use crate::binary::{Image, Matrix, Shape, Text, Ty};
use crate::order::parts_first;
use crate::refusal::{Refusal, Result, refuse};

/// SPIR-V's limits on the members of a struct, on how deep structs nest, and on indices.
const MAX_MEMBERS: usize = 16_383;
const MAX_DEPTH: usize = 255;

#[derive(Clone, Copy)]
pub struct TranslatedType {
    ty: Ty,
    /// Whether it ends in an empty array, which has one element in SPIR-V.
    has_grown: bool,
    depth: usize,
}

pub fn storage_class(address_space: u32) -> Result<StorageClass> {
    Ok(match address_space {
        0 | 9 => StorageClass::Function,
        1 | 5 | 6 => StorageClass::CrossWorkgroup,
        2 => StorageClass::UniformConstant,
        3 => StorageClass::Workgroup,
        4 => StorageClass::Generic,
        7 => StorageClass::Input,
        _ => refuse!("address space {address_space}"),
    })
}

impl Translator<'_> {
    /// The type for a value, or for anything else whose size matters.
    pub fn ty(&mut self, id: TypeId) -> Result<Ty> {
        let translated = self.translated_type(id)?;
        if translated.has_grown {
            refuse!("this use of the empty array in {}", self.module.type_to_string(id));
        }
        Ok(translated.ty)
    }

    /// The type for memory, which may be larger than the IR says.
    pub fn storage_type(&mut self, id: TypeId) -> Result<Ty> {
        Ok(self.translated_type(id)?.ty)
    }

    /// What the base of a `getelementptr` points to, and what its result does.
    pub fn indexed_types(&mut self, source: TypeId, indices: &[Operand]) -> Result<(Ty, Ty)> {
        let module = self.module;
        if indices.len() > MAX_DEPTH {
            refuse!("a getelementptr with more than {MAX_DEPTH} indices");
        }
        let number = |index: &Operand| module.unsigned(index.as_const()?);
        let base = match indices.first().and_then(number) {
            Some(0) => self.storage_type(source)?,
            _ => self.ty(source)?,
        };
        let mut inner = indices.iter().skip(1);
        match inner.try_fold(source, |ty, index| module.member_type(ty, number(index).unwrap_or(0)))
        {
            Some(element) => Ok((base, self.storage_type(element)?)),
            None => refuse!("this getelementptr into {}", module.type_to_string(source)),
        }
    }

    fn translated_type(&mut self, root: TypeId) -> Result<TranslatedType> {
        if let Some(&known) = self.types.get(&root) {
            return Ok(known);
        }
        let order = parts_first(root, |id, parts| {
            let children = self.module.resolved_type(id).children();
            parts.extend(children.filter(|child| !self.types.contains_key(child)));
        });
        for id in order.map_err(|id| self.unsupported_type(id))? {
            let translated = self.translate_type(id)?;
            self.types.insert(id, translated);
        }
        Ok(self.types[&root])
    }

    fn unsupported_type(&self, id: TypeId) -> Refusal {
        Refusal::unsupported(format_args!("the type {}", self.module.type_to_string(id)))
    }

    /// The types within it are translated already.
    fn translate_type(&mut self, id: TypeId) -> Result<TranslatedType> {
        let ty = self.module.resolved_type(id);
        let parts = Vec::from_iter(ty.children().map(|child| self.types[&child]));
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        // Only at the end of a struct can a member grow and leave all offsets as they are.
        let may_grow = usize::from(matches!(ty, Type::Struct { .. }));
        if parts.iter().rev().skip(may_grow).any(|part| part.has_grown) {
            refuse!("the empty array within {}", self.module.type_to_string(id));
        }
        if depth > MAX_DEPTH || parts.len() > MAX_MEMBERS {
            refuse!(
                "a type beyond SPIR-V's limits of {MAX_MEMBERS} members and {MAX_DEPTH} levels"
            );
        }
        let has_grown = matches!(ty, Type::Array { len: 0, .. })
            || parts.last().is_some_and(|last| last.has_grown);
        let parts = Vec::from_iter(parts.iter().map(|part| part.ty));
        let ty = match ty {
            Type::Struct { .. } | Type::Named(_) => self.struct_type(id, &parts)?,
            _ => {
                let shape = self.shape_of(ty, &parts)?.ok_or_else(|| self.unsupported_type(id))?;
                self.out.ty(shape)
            }
        };
        Ok(TranslatedType { ty, has_grown, depth })
    }

    fn struct_type(&mut self, id: TypeId, members: &[Ty]) -> Result<Ty> {
        let name = match *self.module.ty(id) {
            Type::Named(StructName::Named(name)) => self.module.bytes(name),
            _ => Default::default(),
        };
        // Pointers to such structs stood for images and the like before target types did.
        if name.starts_with(b"opencl.") || name.starts_with(b"spirv.") {
            return Err(self.unsupported_type(id));
        }
        let Type::Struct { packed, .. } = *self.module.resolved_type(id) else {
            return Ok(self.out.opaque_type(Text::new(&name)?));
        };
        let ty = self.out.struct_type(members);
        if !name.is_empty() {
            self.out.name(ty.id, Text::new(&name)?);
        }
        if packed {
            self.out.decorate(ty.id, Decoration::CPacked);
        }
        Ok(ty)
    }

    fn shape_of(&mut self, ty: &Type, parts: &[Ty]) -> Result<Option<Shape>> {
        Ok(Some(match *ty {
            Type::Void => Shape::Void,
            Type::Int(1) => Shape::Bool,
            Type::Int(bits @ ..=64) => Shape::Int(bits),
            Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
                if kind == FloatKind::Half && self.source.computes_with_half {
                    self.out.needs.capability(Capability::Float16);
                }
                Shape::Float(kind.bits())
            }
            Type::Pointer(space) => Shape::Pointer(self.class_of_space(space)?, self.out.int(8)),
            Type::Array { len, .. } if len.checked_shr(self.out.address_bits).unwrap_or(0) == 0 => {
                Shape::Array(parts[0], len.max(1))
            }
            Type::Vector { len: len @ (2 | 3 | 4 | 8 | 16), scalable: false, .. }
                if matches!(
                    self.out.shape(parts[0]),
                    Shape::Bool | Shape::Int(_) | Shape::Float(_)
                ) =>
            {
                Shape::Vector(parts[0], len)
            }
            Type::Target { name, ref ints, .. } => {
                return Ok(self.target_shape(self.module.text(name), parts, ints));
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn class_of_space(&self, space: u32) -> Result<StorageClass> {
        if matches!(space, 5 | 6) && self.options.permits("SPV_INTEL_usm_storage_classes") {
            refuse!("address space {space} under SPV_INTEL_usm_storage_classes");
        }
        storage_class(space)
    }

    fn target_shape(&mut self, name: &str, types: &[Ty], numbers: &[u32]) -> Option<Shape> {
        let is_number = |ty| matches!(self.out.shape(ty), Shape::Int(_) | Shape::Float(_));
        Some(match (name.strip_prefix("spirv.")?, types, numbers) {
            ("Event", [], []) => Shape::Event,
            ("Sampler", [], []) => Shape::Sampler,
            ("Image", &[texel], _) => Shape::Image(self.image(texel, numbers)?),
            ("SampledImage", &[texel], _) => {
                let image =
                    self.image(texel, numbers).filter(|image| image.dim != Dim::DimBuffer)?;
                Shape::SampledImage(self.out.ty(Shape::Image(image)))
            }
            (
                "CooperativeMatrixKHR",
                &[element],
                &[scope @ (2 | 3), rows @ (1..), columns @ (1..), usage @ ..=2],
            ) if is_number(element) => {
                Shape::Matrix(Matrix { element, scope, rows, columns, usage })
            }
            _ => return None,
        })
    }

    fn image(&self, texel: Ty, numbers: &[u32]) -> Option<Image> {
        let &[dim @ (0..=2 | 5), depth @ ..=2, arrayed @ ..=1, multisampled @ ..=1, 0, 0, access] =
            numbers
        else {
            return None;
        };
        matches!(self.out.shape(texel), Shape::Void | Shape::Int(32) | Shape::Float(_)).then_some(
            Image {
                texel,
                dim: Dim::from_u32(dim)?,
                depth: depth as u8,
                is_arrayed: arrayed == 1,
                is_multisampled: multisampled == 1,
                access: AccessQualifier::from_u32(access)?,
            },
        )
    }
}
