//! A default value as it lies in memory.
//!
//! The front end often gives a default another type than its constant, without the padding arrays
//! and base classes. The two agree only on what lies at each offset.

use kerf_ir::{ConstId, ConstantKind, DataLayout, Module, Type, TypeId};
use rustc_hash::FxHashMap;

use super::parts::{self, PartKind};
use super::problem::Problem;

pub(super) struct MemoryImage {
    /// Little-endian, and zero where the value is undefined.
    pub bytes: Vec<u8>,
    /// The types of the defined scalars, by offset.
    scalars: FxHashMap<u64, TypeId>,
}

impl MemoryImage {
    pub fn of(module: &Module, layout: &mut DataLayout, value: ConstId) -> Result<Self, Problem> {
        let value = module.constant(value);
        let size = parts::store_size(module, layout, value.ty)?;
        let mut image = Self { bytes: vec![0; size as usize], scalars: FxHashMap::default() };
        let mut budget = parts::MemberBudget::default();
        let mut pending = vec![(0, value.ty, &value.kind)];
        while let Some((offset, ty, kind)) = pending.pop() {
            let unsupported = || Problem::UnsupportedDefault(module.type_to_string(ty));
            if matches!(kind, ConstantKind::Undef | ConstantKind::Poison) {
                continue;
            }
            let Some(count) = module.member_count(ty) else {
                let size = layout.of(module, ty)?.store_size;
                image.put(module, offset, size, ty, kind).ok_or_else(unsupported)?;
                continue;
            };
            budget.spend(count)?;
            for index in 0..count {
                let (member_type, start) = parts::member(module, layout, ty, index)?;
                let start = offset + start;
                let member = match kind {
                    ConstantKind::Zero => kind,
                    ConstantKind::Splat(lane) => &module.constant(*lane).kind,
                    ConstantKind::Aggregate(members) => {
                        let member = members.get(index as usize).ok_or_else(unsupported)?;
                        &module.constant(*member).kind
                    }
                    ConstantKind::Bytes(bytes) => {
                        let byte = bytes.get(index as usize).ok_or_else(unsupported)?;
                        let byte = ConstantKind::Int((*byte).into());
                        image.put(module, start, 1, member_type, &byte).ok_or_else(unsupported)?;
                        continue;
                    }
                    _ => return Err(unsupported()),
                };
                pending.push((start, member_type, member));
            }
        }
        Ok(image)
    }

    /// Writes a scalar, unless it has no bytes that are known before the program runs.
    fn put(
        &mut self,
        module: &Module,
        offset: u64,
        size: u64,
        ty: TypeId,
        value: &ConstantKind,
    ) -> Option<()> {
        let (words, bits): (&[u64], _) = match (value, module.ty(ty)) {
            (ConstantKind::Zero, _) => (&[], 0),
            (ConstantKind::Int(value), Type::Int(bits)) => (&[*value as u64], *bits),
            (ConstantKind::WideInt(words), Type::Int(bits)) => (words, *bits),
            (ConstantKind::Float(words), Type::Float(kind)) if kind.bits() <= 64 => {
                (words, kind.bits())
            }
            (ConstantKind::Float([0, 0]), _) => (&[], 0),
            _ => return None,
        };
        let sign = words.last().map_or(0, |&top| (top as i64 >> 63) as u8);
        let mut source = words.iter().flat_map(|word| word.to_le_bytes());
        let target = self.bytes.get_mut(offset as usize..(offset + size) as usize)?;
        target.fill_with(|| source.next().unwrap_or(sign));
        if let Some(top) = target.last_mut() {
            *top &= u8::MAX >> (bits.next_multiple_of(8) - bits);
        }
        self.scalars.insert(offset, ty);
        Some(())
    }

    /// The type of the defined scalar that starts at `offset`.
    pub fn scalar_type_at(&self, offset: u64) -> Option<TypeId> {
        self.scalars.get(&offset).copied()
    }

    /// What a load of the scalar type `ty` at `offset` gives. Bytes beyond the end are zero.
    pub fn load(&self, module: &mut Module, ty: TypeId, offset: u64) -> Result<ConstId, Problem> {
        let bits = match *module.ty(ty) {
            Type::Int(bits) => bits.into(),
            Type::Float(kind) => kind.bits().into(),
            _ => u64::from(u64::BITS),
        };
        let bytes = self.bytes.get(offset as usize..).unwrap_or_default();
        let bytes = &bytes[..bytes.len().min(bits.div_ceil(8) as usize)];
        let mut words = vec![0; bits.div_ceil(64).max(2) as usize];
        for (at, &byte) in bytes.iter().enumerate() {
            words[at / 8] |= u64::from(byte) << (at % 8 * 8);
        }
        let kind = match module.ty(ty) {
            Type::Int(_) => ConstantKind::WideInt(words.into()),
            Type::Float(_) => ConstantKind::Float([words[0], words[1]]),
            _ if self.scalar_type_at(offset) == Some(ty) => ConstantKind::Zero,
            _ => return Err(Problem::UnsupportedType(module.type_to_string(ty))),
        };
        Ok(module.intern_constant(ty, kind))
    }

    /// The same bytes as a constant of type `ty`.
    pub fn to_constant(
        &self,
        module: &mut Module,
        layout: &mut DataLayout,
        ty: TypeId,
    ) -> Result<ConstId, Problem> {
        let mut values = Vec::new();
        for part in parts::of(module, layout, ty, self)? {
            let value = match part.kind {
                PartKind::Scalar => self.load(module, part.ty, part.offset)?,
                PartKind::Padding => module.intern_constant(part.ty, ConstantKind::Undef),
                PartKind::Composite { members } => {
                    let members = values.split_off(values.len() - members);
                    module.intern_constant(part.ty, ConstantKind::Aggregate(members.into()))
                }
            };
            values.push(value);
        }
        Ok(values[0])
    }
}
