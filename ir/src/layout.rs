//! Sizes, alignments and offsets, by a module's `target datalayout`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Align, Module, Type, TypeId};

/// Why there is no layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// This part of the data layout string makes no sense.
    #[error("the data layout has a malformed part: `{0}`")]
    Malformed(String),
    /// This type has no fixed size that fits 64 bits.
    #[error("the type `{0}` has no fixed size")]
    Unsized(String),
}

/// The room that a type takes, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeLayout {
    /// What a store writes.
    pub store_size: u64,
    /// The distance between the elements of an array: the store size, rounded up to the alignment.
    pub alloc_size: u64,
    /// The ABI alignment.
    pub align: Align,
}

/// A module's data layout. It remembers each type that it has laid out.
///
/// ```
/// use kerf_ir::{DataLayout, Module};
///
/// let module = Module::parse(r#"target datalayout = "i64:64"  @pair = external global { i8, i64 }"#)?;
/// let pair = module.value_type(module.find_global("pair").unwrap());
/// assert_eq!(DataLayout::new(&module)?.of(&module, pair)?.alloc_size, 16);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct DataLayout {
    big_endian: bool,
    spaces: DefaultSpaces,
    /// Alignments by width in bits.
    ints: BTreeMap<u64, Align>,
    floats: BTreeMap<u64, Align>,
    vectors: BTreeMap<u64, Align>,
    /// Width and alignment by address space.
    pointers: BTreeMap<u32, (u64, Align)>,
    index_bits: BTreeMap<u32, u64>,
    aggregates: Align,
    known: FxHashMap<TypeId, WithOffsets>,
}

/// A layout, and for a struct the offsets of its members.
type WithOffsets = (TypeLayout, Option<Arc<[u64]>>);

/// The address spaces of code, allocas and variables.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DefaultSpaces {
    pub program: u32,
    pub alloca: u32,
    pub globals: u32,
}

fn parts(module: &Module) -> impl Iterator<Item = &str> {
    module
        .data_layout
        .into_iter()
        .flat_map(|layout| module.text(layout).split('-'))
        .filter(|part| !part.is_empty())
}

impl DefaultSpaces {
    pub fn of(module: &Module) -> Self {
        let space = |letter| {
            parts(module)
                .filter_map(|part| part.strip_prefix(letter)?.parse().ok())
                .last()
                .unwrap_or(0)
        };
        Self { program: space('P'), alloca: space('A'), globals: space('G') }
    }
}

/// The address space that a part such as `p1(global):64:64` gives this name.
pub(crate) fn named_address_space(module: &Module, name: &[u8]) -> Option<u32> {
    parts(module).find_map(|part| {
        let (number, rest) = part.strip_prefix('p')?.split_once('(')?;
        let number = number.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        (rest.split(')').next()?.as_bytes() == name).then(|| number.parse().unwrap_or(0))
    })
}

fn align_of_bits(bits: u64) -> Option<Align> {
    Align::new((bits / 8).max(1)).filter(|_| bits.is_multiple_of(8))
}

impl DataLayout {
    /// The layout that the module states, with LLVM's defaults for what it leaves open.
    pub fn new(module: &Module) -> Result<Self, LayoutError> {
        let mut layout = Self {
            big_endian: false,
            spaces: DefaultSpaces::of(module),
            ints: BTreeMap::new(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            pointers: BTreeMap::new(),
            index_bits: BTreeMap::new(),
            aggregates: Align::ONE,
            known: FxHashMap::default(),
        };
        let defaults = "p:64:64 i1:8 i8:8 i16:16 i32:32 i64:32".split(' ');
        for part in defaults.chain(parts(module)) {
            layout.apply(part).ok_or_else(|| LayoutError::Malformed(part.into()))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letters, rest) =
            part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        // An address space may carry its name: `p1(global):64:64`.
        let number = |text: &str| {
            if text.is_empty() { Some(0) } else { text.split('(').next()?.parse::<u64>().ok() }
        };
        let mut numbers = rest.split(':').map(number);
        let mut next = || numbers.next().flatten();
        match letters {
            "e" | "E" => self.big_endian = letters == "E",
            "i" => drop(self.ints.insert(next()?, align_of_bits(next()?)?)),
            "f" => drop(self.floats.insert(next()?, align_of_bits(next()?)?)),
            "v" => drop(self.vectors.insert(next()?, align_of_bits(next()?)?)),
            "a" => self.aggregates = next().and(next()).and_then(align_of_bits)?,
            // Further letters say how pointers are represented, which does not change their size.
            _ if letters.starts_with('p') => {
                let (space, bits) = (next()?.try_into().ok()?, next()?);
                self.pointers.insert(space, (bits, align_of_bits(next()?)?));
                self.index_bits.insert(space, next().and(next()).unwrap_or(bits));
            }
            // The other parts do not bear on the size of a type.
            _ => {}
        }
        Some(())
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The address space of stack slots.
    pub fn alloca_address_space(&self) -> u32 {
        self.spaces.alloca
    }

    /// The size and alignment of a type.
    pub fn of(&mut self, module: &Module, ty: TypeId) -> Result<TypeLayout, LayoutError> {
        let no_size = |ty| LayoutError::Unsized(module.type_to_string(ty));
        let mut open = FxHashSet::default();
        let mut pending = vec![ty];
        while let Some(&next) = pending.last() {
            if self.known.contains_key(&next) {
                pending.pop();
            } else if open.insert(next)
                && matches!(module.resolved_type(next), Type::Struct { .. } | Type::Array { .. })
            {
                pending.extend(
                    module.resolved_type(next).children().filter(|child| !open.contains(child)),
                );
            } else {
                // This fails for a struct that contains itself, since that member has no layout yet.
                let layout = self.lay_out(module, next).ok_or_else(|| no_size(next))?;
                self.known.insert(next, layout);
            }
        }
        Ok(self.known[&ty].0)
    }

    /// The offset of a member of a struct, array or vector, whose elements lie back to back.
    pub fn member_offset(
        &mut self,
        module: &Module,
        aggregate: TypeId,
        index: u64,
    ) -> Result<u64, LayoutError> {
        self.of(module, aggregate)?;
        let offset = match (&self.known[&aggregate].1, module.resolved_type(aggregate)) {
            (Some(offsets), _) => offsets.get(index as usize).copied(),
            (_, Type::Array { element, .. }) => {
                self.of(module, *element)?.alloc_size.checked_mul(index)
            }
            (_, Type::Vector { element, .. }) => {
                self.of(module, *element)?.store_size.checked_mul(index)
            }
            _ => None,
        };
        offset.ok_or_else(|| LayoutError::Unsized(module.type_to_string(aggregate)))
    }

    /// The width of the offsets from a pointer.
    pub(crate) fn index_bits(&self, space: u32) -> u64 {
        self.index_bits.get(&space).or_else(|| self.index_bits.get(&0)).copied().unwrap_or(64)
    }

    fn pointer(&self, space: u32) -> Option<(u64, Align)> {
        self.pointers.get(&space).or_else(|| self.pointers.get(&0)).copied()
    }

    /// The width in bits and the alignment of what is no aggregate.
    fn scalar(&self, module: &Module, ty: TypeId) -> Option<(u64, Align)> {
        let natural = |bits: u64| Align::new(bits.div_ceil(8).checked_next_power_of_two()?);
        let listed = |table: &BTreeMap<u64, Align>, bits| {
            Some((bits, table.get(&bits).copied().or_else(|| natural(bits))?))
        };
        match *module.ty(ty) {
            Type::Int(bits) | Type::Byte(bits) => {
                let next_wider =
                    self.ints.range(u64::from(bits)..).next().or(self.ints.last_key_value());
                Some((bits.into(), *next_wider?.1))
            }
            Type::Float(kind) => listed(&self.floats, kind.bits().into()),
            Type::Pointer(space) => self.pointer(space),
            Type::Target { name, .. } if module.text(name).starts_with("spirv.") => self.pointer(0),
            Type::Vector { len, scalable: false, element } if !module.is_vector(element) => {
                listed(&self.vectors, self.scalar(module, element)?.0.checked_mul(len.into())?)
            }
            _ => None,
        }
    }

    /// Needs the layouts of the members.
    fn lay_out(&self, module: &Module, ty: TypeId) -> Option<WithOffsets> {
        let member = |ty| self.known.get(ty).map(|&(layout, _)| layout);
        let (store_size, align, offsets) = match module.resolved_type(ty) {
            Type::Array { len, element } => {
                (member(element)?.alloc_size.checked_mul(*len)?, member(element)?.align, None)
            }
            Type::Struct { fields, packed } => {
                let (mut end, mut strictest, mut offsets) = (0u64, Align::ONE, Vec::new());
                for field in fields {
                    let field = member(field)?;
                    let align = if *packed { Align::ONE } else { field.align };
                    let offset = end.checked_next_multiple_of(align.bytes())?;
                    (end, strictest) =
                        (offset.checked_add(field.alloc_size)?, strictest.max(align));
                    offsets.push(offset);
                }
                let align = if *packed { Align::ONE } else { strictest.max(self.aggregates) };
                (end.checked_next_multiple_of(strictest.bytes())?, align, Some(offsets.into()))
            }
            _ => self.scalar(module, ty).map(|(bits, align)| (bits.div_ceil(8), align, None))?,
        };
        Some((
            TypeLayout {
                store_size,
                alloc_size: store_size.checked_next_multiple_of(align.bytes())?,
                align,
            },
            offsets,
        ))
    }
}
