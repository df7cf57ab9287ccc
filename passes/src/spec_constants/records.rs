//! The named metadata in which a lowered module records its constants.

use std::ops::Range;

use indexmap::IndexMap;
use kerf_ir::{ConstId, ConstantKind, DataLayout, Metadata, Module, NodeId, Type, TypeId};

use super::memory_image::MemoryImage;
use super::problem::Problem;
use super::{Lowering, parts};
use crate::PassError;

const CONSTANTS: &str = "sycl.specialization-constants";
const DEFAULT_VALUES: &str = "sycl.specialization-constants-default-values";
const DEFAULTS_FOLDED_IN: &str = "sycl.specialization-constants-default-values-module";

/// Ties a numeric id to some bytes of a constant.
#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    pub id: u32,
    pub offset: u32,
    pub size: u32,
}

impl Descriptor {
    const FILLER_ID: u32 = u32::MAX;

    /// Bytes that the runtime must skip.
    pub fn filler(offset: u32, size: u32) -> Self {
        Self { id: Self::FILLER_ID, offset, size }
    }
}

/// What the first read of a constant has settled.
pub(super) struct Record {
    pub first_id: u32,
    pub descriptors: Vec<Descriptor>,
    pub default: ConstId,
    /// Its bytes in the emulation buffer, and how many are unused before the next constant.
    pub slot: Range<u32>,
    pub gap_after: u32,
}

impl Record {
    pub fn new(first_id: u32, descriptors: Vec<Descriptor>, default: ConstId) -> Self {
        Self { first_id, descriptors, default, slot: 0..0, gap_after: 0 }
    }
}

/// The constants of one image, in the order of their numbers.
#[derive(Default)]
pub(super) struct Records {
    by_symbolic_id: IndexMap<Vec<u8>, Record>,
    next_id: u32,
}

impl Records {
    pub fn get(&self, symbolic_id: &[u8]) -> Option<&Record> {
        self.by_symbolic_id.get(symbolic_id)
    }

    pub fn last_mut(&mut self) -> Option<&mut Record> {
        self.by_symbolic_id.last_mut().map(|(_, record)| record)
    }

    pub fn add(&mut self, symbolic_id: &[u8], record: Record) {
        self.by_symbolic_id.insert(symbolic_id.to_vec(), record);
    }

    /// The first of `count` unused numeric ids.
    pub fn take_ids(&mut self, count: usize) -> Result<u32, Problem> {
        let next = u32::try_from(count).ok().and_then(|count| self.next_id.checked_add(count));
        Ok(std::mem::replace(&mut self.next_id, next.ok_or(Problem::TooManyIds)?))
    }

    pub fn write(self, module: &mut Module, lowering: Lowering) {
        let [mut constants, mut defaults] = [CONSTANTS, DEFAULT_VALUES]
            .map(|name| module.named_metadata(name).unwrap_or_default().to_vec());
        for (symbolic_id, record) in self.by_symbolic_id {
            let mut values = vec![Metadata::String(module.intern(symbolic_id))];
            let numbers = record
                .descriptors
                .iter()
                .flat_map(|descriptor| [descriptor.id, descriptor.offset, descriptor.size]);
            values.extend(
                numbers.map(|number| Metadata::Const(module.int(TypeId::I32, number.into()))),
            );
            constants.push(module.tuple(values));

            defaults.push(module.tuple([Metadata::Const(record.default)]));
            if record.gap_after > 0 {
                let len = record.gap_after.into();
                let ty = module.intern_type(Type::Array { len, element: TypeId::I8 });
                let gap = module.intern_constant(ty, ConstantKind::Zero);
                defaults.push(module.tuple([Metadata::Const(gap)]));
            }
        }
        module.set_named_metadata(CONSTANTS, constants);
        module.set_named_metadata(DEFAULT_VALUES, defaults);
        if lowering == Lowering::Defaults {
            module.set_named_metadata(DEFAULTS_FOLDED_IN, []);
        }
    }
}

/// What the runtime must know of an image's specialization constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// For each constant its symbolic id and the payload of its property: triples of numeric id,
    /// offset and size, as little-endian `u32`s.
    pub descriptors: Vec<(Vec<u8>, Vec<u8>)>,
    /// The payload of the property `all`: the bytes of the default values, back to back.
    pub defaults: Vec<u8>,
}

/// Describes the constants that [`lower`](super::lower) has recorded; `None` if there are none.
pub fn describe(module: &Module) -> Result<Option<Description>, PassError> {
    let list = |name| module.named_metadata(name).unwrap_or_default();
    if list(CONSTANTS).is_empty() {
        return Ok(None);
    }
    let descriptors: Option<_> =
        list(CONSTANTS).iter().map(|&entry| descriptor_property(module, entry)).collect();
    let descriptors = descriptors.ok_or_else(|| {
        PassError::named_metadata(CONSTANTS, "an entry is not a string and triples of `i32`")
    })?;

    let values: Option<Vec<_>> =
        list(DEFAULT_VALUES).iter().map(|&node| module.node(node).get(0)?.as_const()).collect();
    let values = values
        .ok_or_else(|| PassError::named_metadata(DEFAULT_VALUES, "an entry holds no constant"))?;
    let defaults = joined_bytes(module, &values)
        .map_err(|problem| PassError::named_metadata(DEFAULT_VALUES, problem))?;
    Ok(Some(Description { descriptors, defaults }))
}

/// As [`describe`], and removes the records from the module. Faulty ones stay, and give `None`.
pub fn take_description(module: &mut Module) -> Option<Description> {
    let description = describe(module).ok()??;
    module.remove_named_metadata(CONSTANTS);
    module.remove_named_metadata(DEFAULT_VALUES);
    Some(description)
}

fn descriptor_property(module: &Module, entry: NodeId) -> Option<(Vec<u8>, Vec<u8>)> {
    let mut values = module.node(entry).values();
    let symbolic_id = module.bytes(values.next()?.as_string()?).into_owned();
    let is_triples = values.len().is_multiple_of(3);
    let mut payload = Vec::new();
    for value in values {
        payload.extend(u32::try_from(module.unsigned(value.as_const()?)?).ok()?.to_le_bytes());
    }
    is_triples.then_some((symbolic_id, payload))
}

fn joined_bytes(module: &Module, values: &[ConstId]) -> Result<Vec<u8>, Problem> {
    let mut layout = DataLayout::new(module)?;
    let mut bytes = Vec::new();
    for &value in values {
        bytes.extend(MemoryImage::of(module, &mut layout, value)?.bytes);
        parts::within_limit(bytes.len() as u64)?;
    }
    Ok(bytes)
}

/// Whether the module was lowered with [`Lowering::Defaults`].
pub fn has_defaults_folded_in(module: &Module) -> bool {
    module.named_metadata(DEFAULTS_FOLDED_IN).is_some()
}
