//! What the writer has to know about the LLVM that wrote the input.

use rustc_hash::FxHashMap;

use super::attribute_values::MOST_LOCATIONS;

#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    pub(super) producer: Vec<u8>,
    /// How many locations `memory(...)` has.
    pub(super) memory_locations: usize,
    /// By code: the length of the debug-info records, which vendors extend.
    pub(super) record_lens: FxHashMap<u32, usize>,
    pub(super) has_unnamed_attributes: bool,
    /// Whether a derived type's record ends with its annotations, as until LLVM 18.
    pub(super) ends_with_annotations: bool,
}

impl Dialect {
    pub(super) fn new(producer: Vec<u8>) -> Self {
        let mut dialect = Self {
            producer,
            memory_locations: MOST_LOCATIONS,
            record_lens: FxHashMap::default(),
            has_unnamed_attributes: false,
            ends_with_annotations: false,
        };
        match dialect.major() {
            Some(..=20) => dialect.memory_locations = 3,
            Some(21) => dialect.memory_locations = 4,
            _ => {}
        }
        dialect
    }

    /// The version of the LLVM that wrote the file, if it says.
    pub fn major(&self) -> Option<u32> {
        let version = self.producer.strip_prefix(b"LLVM")?.split(|&byte| byte == b'.').next()?;
        str::from_utf8(version).ok()?.parse().ok()
    }

    /// The dialect of the newest among several inputs. Text has none, and the result has none only
    /// if all are text.
    pub fn of_link<'a>(inputs: impl Iterator<Item = Option<&'a Self>> + Clone) -> Option<Self> {
        let newest =
            inputs.clone().flatten().reduce(|a, b| if b.major() > a.major() { b } else { a })?;
        let mut linked = newest.clone();
        for input in inputs {
            let locations = input.map_or(MOST_LOCATIONS, |it| it.memory_locations);
            linked.memory_locations = linked.memory_locations.max(locations);
            let Some(input) = input else { continue };
            linked.has_unnamed_attributes |= input.has_unnamed_attributes;
            linked.ends_with_annotations |=
                input.ends_with_annotations && input.major() == newest.major();
            for (&code, &len) in &input.record_lens {
                let longest = linked.record_lens.entry(code).or_default();
                *longest = len.max(*longest);
            }
        }
        Some(linked)
    }
}
