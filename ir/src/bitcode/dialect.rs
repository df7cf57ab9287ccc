//! What the writer has to know about the LLVM that wrote the input.

use rustc_hash::FxHashMap;

use crate::Module;
use crate::model::dialect::{Dialect, MemoryEncoding};

/// The producer of bitcode that was text.
pub(super) const OWN_PRODUCER: &[u8] = b"kerf";
/// The same, if the text had a word that LLVM 21 renamed.
pub(super) const OWN_PRODUCER_UNTIL_20: &[u8] = b"kerf, in the words of LLVM 20";

impl Dialect {
    pub(super) fn new(producer: Vec<u8>) -> Self {
        let mut dialect = Self {
            producer,
            memory: MemoryEncoding::Since23,
            is_too_large_for_text: false,
            record_lens: FxHashMap::default(),
            has_unnamed_attributes: false,
            ends_with_annotations: false,
        };
        dialect.memory = MemoryEncoding::of_llvm(dialect.major());
        dialect
    }

    /// Whether the file was text before it was bitcode.
    pub(super) fn is_own(&self) -> bool {
        self.producer.starts_with(OWN_PRODUCER)
    }

    /// Whether its text should have the words that LLVM 21 renamed.
    pub(super) fn has_words_until_20(&self) -> bool {
        matches!(self.major(), Some(..=20)) || self.producer == OWN_PRODUCER_UNTIL_20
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
            let memory = input.map_or(MemoryEncoding::Since23, |dialect| dialect.memory);
            linked.memory = linked.memory.max(memory);
            let Some(input) = input else { continue };
            linked.has_unnamed_attributes |= input.has_unnamed_attributes;
            linked.is_too_large_for_text |= input.is_too_large_for_text;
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

/// Whether a derived type's record has to end with its annotations. LLVM 18 refuses one that goes on,
/// and LLVM 19 passes over the annotations of one that does not.
pub(super) fn ends_with_annotations(module: &Module) -> bool {
    let dialect = module.dialect.as_deref();
    let compilers = module.clang_versions();
    let has_records = ["dbg_value", "dbg_declare"].iter().any(|name| module.symbol(name).is_some());
    match compilers.chain(dialect.and_then(Dialect::major)).max() {
        Some(major) => major <= 18 && !has_records,
        None => dialect.is_some_and(|dialect| dialect.ends_with_annotations),
    }
}

impl Module {
    /// The major versions of clang that `!llvm.ident` names.
    pub(crate) fn clang_versions(&self) -> impl Iterator<Item = u32> {
        let idents = self.named_metadata("llvm.ident").unwrap_or_default().iter();
        idents.filter_map(|&node| {
            let ident = self.text(self.node(node).get(0)?.as_string()?);
            let (vendor, number) = ident.split_once("clang version ")?;
            // The version numbers of Apple's clang are not LLVM's.
            number.split('.').next().filter(|_| !vendor.contains("Apple"))?.parse().ok()
        })
    }
}
