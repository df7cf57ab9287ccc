//! Questions about types, and which types are well formed.

use super::{Breach, Verdict};
use crate::{CastOp, ConstantKind, Module, Operand, Type, TypeId};

bitflags::bitflags! {
    /// What holds of a type because it holds of a part.
    #[derive(Clone, Copy)]
    struct Facts: u8 {
        const ENTERED = 1;
        const FINISHED = 2;
        const UNSIZED = 4;
        const SCALABLE = 8;
        const MALFORMED = 16;
    }
}

/// The questions about bits and address spaces look through a vector to its elements.
pub(super) struct Types<'m> {
    module: &'m Module,
    facts: Vec<Facts>,
}

impl<'m> Types<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut types = Self { module, facts: vec![Facts::empty(); module.types.table.len()] };
        let mut pending: Vec<_> =
            (0..types.facts.len()).rev().map(|index| (TypeId::new(index), false)).collect();
        while let Some((ty, has_parts)) = pending.pop() {
            if has_parts {
                types.facts[ty.index()] = types.gather(ty);
            } else if types.facts[ty.index()].is_empty() {
                types.facts[ty.index()] = Facts::ENTERED;
                pending.push((ty, true));
                pending.extend(module.resolved_type(ty).children().map(|child| (child, false)));
            }
        }
        types
    }

    fn gather(&self, ty: TypeId) -> Facts {
        let shape = self.module.resolved_type(ty);
        let mut facts = shape.children().fold(Facts::FINISHED, |all, part| {
            let facts = self.facts[part.index()];
            // An unfinished part means that the type contains itself.
            all | if facts.contains(Facts::FINISHED) { facts } else { Facts::MALFORMED }
        });
        let is_member = |ty: TypeId| self.is_storable(ty) && *self.module.ty(ty) != Type::X86Amx;
        let is_well_formed = match *shape {
            Type::Int(bits) | Type::Byte(bits) => (1..=Type::MAX_INT_BITS).contains(&bits),
            Type::Pointer(space) => space < 1 << 24,
            Type::Array { element, .. } => is_member(element),
            Type::Struct { ref fields, .. } => fields.iter().all(|&field| self.is_storable(field)),
            Type::Vector { len, element, .. } => {
                use Type::{Byte, Float, Int, Pointer, Target};
                len > 0
                    && matches!(
                        self.module.ty(element),
                        Int(_) | Byte(_) | Float(_) | Pointer(_) | Target { .. }
                    )
            }
            Type::Function { result, ref params, .. } => {
                let is_function = |ty| matches!(self.module.ty(ty), Type::Function { .. });
                !matches!(result, TypeId::LABEL | TypeId::METADATA)
                    && !is_function(result)
                    && params.iter().all(|&param| param != TypeId::VOID && !is_function(param))
            }
            _ => true,
        };
        if !is_well_formed {
            facts |= Facts::MALFORMED;
        }
        match shape {
            // Its parameters are not its contents.
            Type::Target { .. } => facts & (Facts::FINISHED | Facts::MALFORMED),
            Type::Vector { scalable: true, .. } => facts | Facts::SCALABLE,
            Type::Named(_) => facts | Facts::UNSIZED,
            _ if !self.is_storable(ty) => facts | Facts::UNSIZED,
            _ => facts,
        }
    }

    pub fn check(&self, ty: TypeId) -> Verdict {
        if !self.facts[ty.index()].contains(Facts::MALFORMED) {
            return Ok(());
        }
        let ty = self.module.type_to_string(ty);
        Err(Breach::new(format!("the type `{ty}` has a part or a width that it cannot have")))
    }

    /// Whether memory can hold a value of this type, once its size is known.
    pub fn is_storable(&self, ty: TypeId) -> bool {
        !matches!(
            self.module.ty(ty),
            Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function { .. }
        )
    }

    pub fn is_sized(&self, ty: TypeId) -> bool {
        !self.facts[ty.index()].contains(Facts::UNSIZED)
    }

    pub fn is_scalable(&self, ty: TypeId) -> bool {
        self.facts[ty.index()].contains(Facts::SCALABLE)
    }

    /// Whether `ty` is a floating-point type, or arrays or a literal struct of one such type.
    pub fn holds_floats(&self, mut ty: TypeId) -> bool {
        if let Type::Struct { fields, .. } = self.module.ty(ty) {
            return fields.first().is_some_and(|&first| {
                self.float_bits(first).is_some() && fields.iter().all(|&field| field == first)
            });
        }
        while let Type::Array { element, .. } = self.module.ty(ty) {
            ty = *element;
        }
        self.float_bits(ty).is_some()
    }

    pub fn int_bits(&self, ty: TypeId) -> Option<u32> {
        if let Type::Int(bits) = self.module.ty(self.module.scalar_type(ty)) {
            Some(*bits)
        } else {
            None
        }
    }

    pub fn byte_bits(&self, ty: TypeId) -> Option<u32> {
        if let Type::Byte(bits) = self.module.ty(self.module.scalar_type(ty)) {
            Some(*bits)
        } else {
            None
        }
    }

    pub fn float_bits(&self, ty: TypeId) -> Option<u32> {
        if let Type::Float(kind) = self.module.ty(self.module.scalar_type(ty)) {
            Some(kind.bits())
        } else {
            None
        }
    }

    pub fn space(&self, ty: TypeId) -> Option<u32> {
        if let Type::Pointer(space) = self.module.ty(self.module.scalar_type(ty)) {
            Some(*space)
        } else {
            None
        }
    }

    pub fn lanes(&self, ty: TypeId) -> Option<(u32, bool)> {
        if let Type::Vector { len, scalable, .. } = self.module.ty(ty) {
            Some((*len, *scalable))
        } else {
            None
        }
    }

    pub fn is_int(&self, ty: TypeId) -> bool {
        matches!(self.module.ty(ty), Type::Int(_))
    }

    pub fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.module.ty(ty), Type::Pointer(_))
    }

    /// The width of a number or a vector of numbers, and whether it scales.
    pub fn width(&self, ty: TypeId) -> Option<(u64, bool)> {
        let (lanes, scalable) = self.lanes(ty).unwrap_or((1, false));
        let bits = match self.module.ty(ty) {
            Type::X86Mmx => 64,
            Type::X86Amx => 8192,
            _ => self.int_bits(ty).or(self.float_bits(ty)).or(self.byte_bits(ty))?,
        };
        Some((u64::from(bits) * u64::from(lanes), scalable))
    }

    pub fn can_cast(&self, op: CastOp, from: TypeId, to: TypeId) -> bool {
        use CastOp::*;
        let both = |first: Option<u32>, second: Option<u32>| {
            first.zip(second).filter(|_| self.lanes(from) == self.lanes(to))
        };
        let (ints, floats) = (
            both(self.int_bits(from), self.int_bits(to)),
            both(self.float_bits(from), self.float_bits(to)),
        );
        match op {
            Trunc => ints.is_some_and(|(from, to)| from > to),
            ZExt | SExt => ints.is_some_and(|(from, to)| from < to),
            FpTrunc => floats.is_some_and(|(from, to)| from > to),
            FpExt => floats.is_some_and(|(from, to)| from < to),
            FpToUi | FpToSi => both(self.float_bits(from), self.int_bits(to)).is_some(),
            UiToFp | SiToFp => both(self.int_bits(from), self.float_bits(to)).is_some(),
            PtrToInt | PtrToAddr => both(self.space(from), self.int_bits(to)).is_some(),
            IntToPtr => both(self.int_bits(from), self.space(to)).is_some(),
            AddrSpaceCast => {
                both(self.space(from), self.space(to)).is_some_and(|(from, to)| from != to)
            }
            BitCast if self.byte_bits(from).is_some() && self.space(to).is_some() => true,
            BitCast if self.space(from).is_some() && self.byte_bits(to).is_some() => true,
            BitCast if self.space(from).is_some() => {
                let [from_lanes, to_lanes] =
                    [from, to].map(|ty| self.lanes(ty).unwrap_or((1, false)));
                self.space(from) == self.space(to) && from_lanes == to_lanes
            }
            BitCast => self.width(from).is_some() && self.width(from) == self.width(to),
        }
    }

    pub fn can_index(
        &self,
        source: TypeId,
        result: TypeId,
        operands: &[Operand],
        types: &[TypeId],
    ) -> bool {
        let has_lanes =
            |&ty: &TypeId| self.lanes(ty).is_none_or(|lanes| Some(lanes) == self.lanes(result));
        let step = |ty: TypeId, index: &Operand| match self.module.resolved_type(ty) {
            Type::Struct { .. } => {
                let index = self.module.constant(index.as_const()?);
                let lanes = index.operands();
                let is_splat = !matches!(index.kind, ConstantKind::Expr(_))
                    && lanes.iter().all(|lane| *lane == lanes[0]);
                let lane = lanes
                    .first()
                    .filter(|_| is_splat)
                    .map_or(index, |&lane| self.module.constant(lane));
                let number = if lane.is_zero() { 0 } else { lane.as_int()? };
                self.module
                    .member_type(ty, number as u64)
                    .filter(|_| self.int_bits(index.ty) == Some(32))
            }
            _ => self.module.member_type(ty, 0),
        };
        self.space(result).is_some()
            && self.is_sized(source)
            && self.lanes(result).is_some() == types.iter().any(|&ty| self.lanes(ty).is_some())
            && self.space(types[0]) == self.space(result)
            && types.iter().all(has_lanes)
            && types[1..].iter().all(|&ty| self.int_bits(ty).is_some())
            && operands.iter().skip(2).try_fold(source, step).is_some()
    }
}
