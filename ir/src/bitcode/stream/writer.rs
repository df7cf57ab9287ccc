//! Writing the container.

use super::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, PLAIN_RECORD,
    VBR6_MARKS,
};
use crate::bitcode::codes::{block, single};

/// A record's code, and the encodings of its slots.
pub(in crate::bitcode) type Abbreviation = (u32, &'static [Encoding]);

/// The width of the entries of every block but the outermost.
const WIDTH: u32 = 5;

/// What fits a word beside the pending bits.
const MOST_BITS: u32 = 56;

/// By byte: its place in [`CHAR6`].
const CHAR6_INDEX: [u8; 256] = {
    let (mut table, mut index) = ([u8::MAX; 256], 0);
    while index < CHAR6.len() {
        table[CHAR6[index] as usize] = index as u8;
        index += 1;
    }
    table
};

#[derive(Default)]
pub(in crate::bitcode) struct Writer {
    bytes: Vec<u8>,
    /// The bits that do not fill a byte yet.
    pending: u64,
    pending_len: u32,
    /// For each open block: where its length goes, and the abbreviations of its parent.
    open: Vec<(usize, &'static [Abbreviation])>,
    abbreviations: &'static [Abbreviation],
    /// Whether this is a piece that goes into a block of another writer.
    is_piece: bool,
}

impl Writer {
    /// For whole blocks that [`Writer::append`] later puts into another block.
    pub fn piece() -> Self {
        Self { is_piece: true, ..Self::default() }
    }

    /// For records that go into the open block of another writer, which has these abbreviations.
    pub fn piece_of(abbreviations: &'static [Abbreviation]) -> Self {
        Self { abbreviations, ..Self::piece() }
    }

    /// At most [`MOST_BITS`]. It stores a whole word and keeps the full bytes, which needs no branch.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        let (word, len) = (self.pending | value << self.pending_len, self.pending_len + width);
        let kept = self.bytes.len() + len as usize / 8;
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(kept);
        (self.pending, self.pending_len) = (word >> (len & !7), len & 7);
    }

    pub fn vbr(&mut self, mut value: u64, width: u32) {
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
        if value >> 20 != 0 {
            return self.vbr(value, 6);
        }
        let spread = (0..4).fold(0, |spread, chunk| spread | (value & 31 << (5 * chunk)) << chunk);
        let last_chunk = (spread | 1).ilog2() / 6 * 6;
        self.fixed(spread | VBR6_MARKS & ((1 << last_chunk) - 1), last_chunk + 6);
    }

    fn align(&mut self) {
        self.fixed(0, (8 - self.pending_len) % 8);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Adds a piece. Before one that holds blocks must come the end of a block, which leaves whole words.
    pub fn append(&mut self, mut piece: Self) {
        if self.pending_len > 0 {
            return piece.take_bits().into_iter().for_each(|(bits, width)| self.fixed(bits, width));
        }
        self.bytes.append(&mut piece.bytes);
        (self.pending, self.pending_len) = (piece.pending, piece.pending_len);
    }

    fn entry(&mut self, id: u64) {
        self.fixed(id, if self.open.is_empty() && !self.is_piece { 2 } else { WIDTH });
    }

    /// Opens a block, whose abbreviations the block info has.
    pub fn enter(&mut self, id: u32, abbreviations: &'static [Abbreviation]) {
        self.entry(ENTER_BLOCK);
        self.vbr(id.into(), 8);
        self.vbr(WIDTH.into(), 4);
        self.align();
        self.open
            .push((self.bytes.len(), std::mem::replace(&mut self.abbreviations, abbreviations)));
        self.fixed(0, 32);
    }

    /// Opens a block that defines its own abbreviations.
    pub fn enter_defining(&mut self, id: u32, abbreviations: &'static [Abbreviation]) {
        self.enter(id, abbreviations);
        abbreviations.iter().for_each(|it| self.define(it));
    }

    pub fn end(&mut self) {
        self.entry(END_BLOCK);
        self.align();
        let Some((at, outer)) = self.open.pop() else { return };
        let words = (self.bytes.len() - at) / 4 - 1;
        self.bytes[at..at + 4].copy_from_slice(&(words as u32).to_le_bytes());
        self.abbreviations = outer;
    }

    pub fn block_info(&mut self, blocks: &[(u32, &[Abbreviation])]) {
        self.enter(block::INFO, &[]);
        for &(id, abbreviations) in blocks {
            self.record(single::SET_BLOCK, &[id.into()]);
            abbreviations.iter().for_each(|it| self.define(it));
        }
        self.end();
    }

    fn define(&mut self, &(code, encodings): &Abbreviation) {
        self.entry(DEFINE_ABBREVIATION);
        self.vbr(encodings.len() as u64 + 1, 5);
        for &encoding in [Encoding::Literal(code.into())].iter().chain(encodings) {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (1, Some(width)),
                Encoding::Vbr(width) => (2, Some(width)),
                Encoding::Array => (3, None),
                Encoding::Char6 => (4, None),
                Encoding::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            width.into_iter().for_each(|it| self.vbr(it.into(), 5));
        }
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding, value: u64) {
        match encoding {
            Encoding::Vbr(6) => self.vbr6(value),
            Encoding::Vbr(width) if value >> (width - 1) == 0 => self.fixed(value, width),
            Encoding::Vbr(width) => self.vbr(value, width),
            Encoding::Fixed(width) => self.fixed(value, width),
            Encoding::Char6 => self.fixed(CHAR6_INDEX[value as usize].into(), 6),
            Encoding::Literal(_) | Encoding::Array | Encoding::Blob => {}
        }
    }

    /// Writes a record in the first abbreviation that fits it, or else in none.
    pub fn record(&mut self, code: u32, slots: &[u64]) {
        let Some(index) =
            self.abbreviations.iter().position(|it| it.0 == code && fits(it.1, slots))
        else {
            self.start_plain_record(code, slots.len());
            for &slot in slots {
                self.vbr6(slot);
            }
            return;
        };
        self.entry(FIRST_ABBREVIATION + index as u64);
        let (scalars, element) = split(self.abbreviations[index].1);
        for (&encoding, &value) in scalars.iter().zip(slots) {
            self.scalar(encoding, value);
        }
        if let Some(element) = element {
            self.vbr6((slots.len() - scalars.len()) as u64);
            for &value in &slots[scalars.len()..] {
                self.scalar(element, value);
            }
        }
    }

    /// Starts a record that has no abbreviation.
    pub fn start_plain_record(&mut self, code: u32, len: usize) {
        self.entry(PLAIN_RECORD);
        self.vbr6(code.into());
        self.vbr6(len as u64);
    }

    /// Takes out what was written, as values and widths for [`Writer::fixed`].
    pub fn take_bits(&mut self) -> Vec<(u64, u32)> {
        let (whole, rest) = self.bytes.as_chunks::<{ MOST_BITS as usize / 8 }>();
        let number =
            |bytes: &[u8], top| bytes.iter().rfold(top, |word, &it| word << 8 | u64::from(it));
        let last = (number(rest, self.pending), 8 * rest.len() as u32 + self.pending_len);
        let bits = whole.iter().map(|it| (number(it, 0), MOST_BITS)).chain([last]).collect();
        self.bytes.clear();
        (self.pending, self.pending_len) = (0, 0);
        bits
    }

    /// A record of some slots and then one for each byte.
    pub fn text_record(&mut self, code: u32, lead: &[u64], text: &[u8]) {
        self.record(
            code,
            &Vec::from_iter(lead.iter().copied().chain(text.iter().map(|&it| it.into()))),
        );
    }

    /// The block needs an abbreviation for this code that ends in a blob.
    pub fn blob_record(&mut self, code: u32, slots: &[u64], blob: &[&[u8]]) {
        self.record(code, slots);
        self.vbr(blob.iter().map(|it| it.len() as u64).sum(), 6);
        self.align();
        blob.iter().for_each(|it| self.bytes.extend_from_slice(it));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}

/// The encodings of the single slots, and that of the array's elements.
fn split(encodings: &[Encoding]) -> (&[Encoding], Option<Encoding>) {
    match encodings {
        [scalars @ .., Encoding::Array, element] => (scalars, Some(*element)),
        [scalars @ .., Encoding::Blob] | scalars => (scalars, None),
    }
}

fn fits(encodings: &[Encoding], slots: &[u64]) -> bool {
    let holds = |encoding, value: u64| match encoding {
        Encoding::Literal(literal) => value == literal,
        Encoding::Fixed(width) => value >> width == 0,
        Encoding::Char6 => CHAR6_INDEX.get(value as usize).is_some_and(|&it| it != u8::MAX),
        _ => true,
    };
    let (scalars, element) = split(encodings);
    let Some((single, rest)) = slots.split_at_checked(scalars.len()) else { return false };
    element.map_or(rest.is_empty(), |element| rest.iter().all(|&it| holds(element, it)))
        && scalars.iter().zip(single).all(|(&encoding, &value)| holds(encoding, value))
}
