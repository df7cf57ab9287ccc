//! Packing numbers into bits. A cursor is a local value, so its position stays in registers.

use super::{CHAR6, Encoding, VBR6_MARKS};

/// What fits a word beside the pending bits.
pub(super) const MOST_BITS: u32 = 56;

/// By byte: its place in [`CHAR6`].
const CHAR6_INDEX: [u8; 256] = {
    let (mut table, mut index) = ([u8::MAX; 256], 0);
    while index < CHAR6.len() {
        table[CHAR6[index] as usize] = index as u8;
        index += 1;
    }
    table
};

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// How many bytes are full.
    pub len: usize,
    /// The bits that do not fill a byte yet.
    pub pending: u64,
    pub pending_len: u32,
}

pub(in crate::bitcode) struct Cursor<'b> {
    pub(super) bytes: &'b mut [u8],
    pub(super) position: Position,
}

impl Cursor<'_> {
    /// In bytes. A number in the narrowest chunks takes 16, and a word is stored beyond the last.
    pub(super) fn room_for(numbers: usize) -> usize {
        16 * numbers + 8
    }

    /// At most [`MOST_BITS`]. It stores a whole word and keeps the full bytes, which needs no branch.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        let Position { len, pending, pending_len } = self.position;
        let (word, bits) = (pending | value << pending_len, pending_len + width);
        self.bytes[len..len + 8].copy_from_slice(&word.to_le_bytes());
        self.position = Position {
            len: len + bits as usize / 8,
            pending: word >> (bits & !7),
            pending_len: bits & 7,
        };
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline(always)]
    pub(super) fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// Chunks of six bits, which most numbers are stored in. A loop over them would often be mispredicted.
    #[inline(always)]
    pub fn vbr6(&mut self, value: u64) {
        match usize::try_from(value).ok().and_then(|index| SHORT_VBR6.get(index)) {
            Some(&bits) => self.fixed((bits >> 4).into(), (bits & 15).into()),
            None if value >> 20 == 0 => {
                let (bits, width) = in_four_chunks(value);
                self.fixed(bits, width);
            }
            None => self.vbr(value, 6),
        }
    }

    /// Tells whether the encoding holds the value.
    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding, value: u64) -> bool {
        match encoding {
            Encoding::Vbr(6) => self.vbr6(value),
            Encoding::Vbr(width) => self.vbr(value, width),
            Encoding::Fixed(width) if value >> width == 0 => self.fixed(value, width),
            Encoding::Char6 => match CHAR6_INDEX.get(value as usize) {
                None | Some(&u8::MAX) => return false,
                Some(&index) => self.fixed(index.into(), 6),
            },
            _ => return encoding == Encoding::Literal(value),
        }
        true
    }

    /// Tells whether the encodings hold the slots. If not, the cursor is to be thrown away.
    #[inline(always)]
    pub(super) fn abbreviated(&mut self, encodings: &[Encoding], slots: &[u64]) -> bool {
        let (scalars, element) = match encodings {
            [scalars @ .., Encoding::Array, element] => (scalars, Some(*element)),
            [scalars @ .., Encoding::Blob] | scalars => (scalars, None),
        };
        let Some((single, rest)) = slots.split_at_checked(scalars.len()) else { return false };
        if element.is_none() && !rest.is_empty() {
            return false;
        }
        for (&encoding, &value) in scalars.iter().zip(single) {
            if !self.scalar(encoding, value) {
                return false;
            }
        }
        let Some(element) = element else { return true };
        self.vbr6(rest.len() as u64);
        for &value in rest {
            if !self.scalar(element, value) {
                return false;
            }
        }
        true
    }
}

/// The bits of a number below 2²⁰, and their count.
const fn in_four_chunks(value: u64) -> (u64, u32) {
    let spread =
        value & 31 | (value & 31 << 5) << 1 | (value & 31 << 10) << 2 | (value & 31 << 15) << 3;
    let last_chunk = (spread | 1).ilog2() / 6 * 6;
    (spread | VBR6_MARKS & ((1 << last_chunk) - 1), last_chunk + 6)
}

/// By number of one or two chunks: its bits, above four that hold their count.
static SHORT_VBR6: [u16; 1024] = {
    let (mut table, mut value) = ([0; 1024], 0);
    while value < table.len() {
        let (bits, width) = in_four_chunks(value as u64);
        table[value] = (bits << 4) as u16 | width as u16;
        value += 1;
    }
    table
};
