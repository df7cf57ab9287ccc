//! What a module remembers of the bitcode that it was read from, so that the same LLVM accepts
//! the output.

use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    pub producer: Vec<u8>,
    pub memory: MemoryEncoding,
    /// By code: the length of the debug-info records, which vendors extend.
    pub record_lens: FxHashMap<u32, usize>,
    pub has_unnamed_attributes: bool,
    /// Whether a constant repeats its parts so often that it cannot be spelled out.
    pub is_too_large_for_text: bool,
    /// Whether a derived type's record ends with its annotations, as until LLVM 18.
    pub ends_with_annotations: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MemoryEncoding {
    Until20,
    Of21,
    Of22,
    /// On AArch64, LLVM 23 widens the effects of all earlier ones.
    Since23,
}
