//! Sets of known attribute words as bits, so that a rule about many words is one test.

use std::ops::{BitAnd, BitOr, Not};

use crate::model::vocabulary::{ATTRIBUTES, attribute_rank};

/// One bit for each position in [`ATTRIBUTES`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Words(u128);

/// The set of these words, with spaces between them. A misspelt word does not compile.
macro_rules! words {
    ($text:literal) => {
        const { $crate::verify::words::Words::listed($text) }
    };
}

pub(super) use words;

impl Words {
    pub const fn listed(text: &str) -> Self {
        let (mut rest, mut bits) = (text.as_bytes(), 0);
        while !rest.is_empty() {
            let mut rank = 0;
            while !starts_with_word(rest, ATTRIBUTES[rank].0.as_bytes()) {
                rank += 1;
            }
            bits |= 1 << rank;
            rest = rest.split_at(ATTRIBUTES[rank].0.len()).1.trim_ascii_start();
        }
        Self(bits)
    }

    /// The set of one word; empty if it is unknown.
    pub fn named(name: &str) -> Self {
        Self(attribute_rank(name).map_or(0, |rank| 1 << rank))
    }

    pub fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let name = ATTRIBUTES.get(bits.trailing_zeros() as usize)?.0;
            bits &= bits - 1;
            Some(name)
        })
    }
}

const fn starts_with_word(text: &[u8], word: &[u8]) -> bool {
    let mut at = 0;
    while at < word.len() && at < text.len() && text[at] == word[at] {
        at += 1;
    }
    at == word.len() && (at == text.len() || text[at].is_ascii_whitespace())
}

impl BitAnd for Words {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Words {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Words {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
