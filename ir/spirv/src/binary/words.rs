//! Instructions as words.

use spirv::Op;

use super::Ty;
use crate::refusal::{Result, refuse};

/// The name of a type, value, block or function within one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(super) u32);

impl Id {
    /// Holds a place for [`Section::patch`].
    pub const PLACEHOLDER: Self = Self(0);
}

/// Something that instructions compute with. As an operand it is its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub id: Id,
    pub ty: Ty,
}

/// A literal string.
#[derive(Clone, Copy)]
pub struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        if bytes.contains(&0) {
            refuse!("the NUL in the string \"{}\"", bytes.escape_ascii());
        }
        Ok(Self(bytes))
    }

    /// One of kerf's own words.
    pub fn of(word: &'static str) -> Self {
        Self(word.as_bytes())
    }
}

/// Any number of operands. A tuple gives its members in turn.
pub trait Operands {
    fn append_to(&self, words: &mut Vec<u32>);
}

macro_rules! one_word {
    (|$operand:ident| $word:expr, for $($ty:ty),*) => {$(
        impl Operands for $ty {
            #[inline]
            fn append_to(&self, words: &mut Vec<u32>) {
                let $operand = *self;
                words.push($word);
            }
        }
    )*};
}

one_word!(|word| word, for u32);
one_word!(|id| id.0, for Id);
one_word!(|named| named.id.0, for Ty, Value);
one_word!(|mask| mask.bits(), for
    spirv::FPFastMathMode, spirv::FunctionControl, spirv::ImageOperands, spirv::LoopControl,
    spirv::MemoryAccess
);
one_word!(|choice| choice as u32, for
    spirv::AddressingModel, spirv::BuiltIn, spirv::Decoration, spirv::ExecutionMode,
    spirv::ExecutionModel, spirv::FPRoundingMode, spirv::FunctionParameterAttribute,
    spirv::LinkageType, spirv::MemoryModel, spirv::NonsemanticShaderDebuginfo100Op,
    spirv::Op, spirv::OpenclStd100Op,
    spirv::SourceLanguage, spirv::StorageClass
);

impl Operands for Text<'_> {
    fn append_to(&self, words: &mut Vec<u32>) {
        let (whole, rest) = self.0.as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        words.extend(whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes)));
    }
}

impl<T: Operands> Operands for [T] {
    fn append_to(&self, words: &mut Vec<u32>) {
        self.iter().for_each(|operand| operand.append_to(words));
    }
}

impl<T: Operands, const N: usize> Operands for [T; N] {
    fn append_to(&self, words: &mut Vec<u32>) {
        self[..].append_to(words);
    }
}

impl<T: Operands> Operands for Vec<T> {
    fn append_to(&self, words: &mut Vec<u32>) {
        self[..].append_to(words);
    }
}

impl<T: Operands> Operands for Option<T> {
    fn append_to(&self, words: &mut Vec<u32>) {
        self.as_slice().append_to(words);
    }
}

impl<T: Operands + ?Sized> Operands for &T {
    fn append_to(&self, words: &mut Vec<u32>) {
        (**self).append_to(words);
    }
}

impl Operands for () {
    fn append_to(&self, _: &mut Vec<u32>) {}
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<$($member: Operands),*> Operands for ($($member,)*) {
            #[inline]
            fn append_to(&self, words: &mut Vec<u32>) {
                $(self.$index.append_to(words);)*
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

/// A run of instructions.
#[derive(Default)]
pub struct Section {
    words: Vec<u32>,
    has_overflowed: bool,
}

impl Section {
    pub fn push(&mut self, op: Op, operands: impl Operands) {
        let start = self.words.len();
        self.words.push(op as u32);
        operands.append_to(&mut self.words);
        let count = u16::try_from(self.words.len() - start);
        self.has_overflowed |= count.is_err();
        self.words[start] |= u32::from(count.unwrap_or(0)) << 16;
    }

    /// Moves all of `other` to the end.
    pub fn append(&mut self, other: &mut Self) {
        self.append_from(other, 0);
    }

    /// Moves the words of `other` from `start` on to the end.
    pub fn append_from(&mut self, other: &mut Self, start: usize) {
        self.words.extend_from_slice(&other.words[start..]);
        other.words.truncate(start);
        self.has_overflowed |= other.has_overflowed;
    }

    /// Fills in an operand that was not known when its instruction was written.
    pub fn patch(&mut self, position: usize, id: Id) {
        self.words[position] = id.0;
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    /// Whether an instruction was too long for its word count.
    pub(super) fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// The words of each instruction, unless it has overflowed.
    pub(super) fn instructions(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || rest.split_off(..(*rest.first()? >> 16) as usize))
    }
}

impl<'a> FromIterator<&'a [u32]> for Section {
    fn from_iter<I: IntoIterator<Item = &'a [u32]>>(instructions: I) -> Self {
        Self { words: instructions.into_iter().flatten().copied().collect(), has_overflowed: false }
    }
}
