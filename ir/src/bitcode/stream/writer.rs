//! Writing the container.

use super::cursor::{Cursor, MOST_BITS, Position};
use super::{
    DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, PLAIN_RECORD,
};
use crate::bitcode::codes::{block, single};

/// A record's code, and the encodings of its slots.
pub(in crate::bitcode) type Abbreviation = (u32, &'static [Encoding]);

/// The width of the entries of every block but the outermost.
const WIDTH: u32 = 5;

#[derive(Default)]
pub(in crate::bitcode) struct Writer {
    /// Longer than what was written, so that a [`Cursor`] has room.
    bytes: Vec<u8>,
    position: Position,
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

    /// With room for this many numbers. What it writes counts once its position is taken over.
    #[inline(always)]
    fn cursor(&mut self, numbers: usize) -> Cursor<'_> {
        let needed = self.position.len + Cursor::room_for(numbers);
        if self.bytes.len() < needed {
            self.grow(needed);
        }
        Cursor { bytes: &mut self.bytes, position: self.position }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.bytes.resize(needed + needed.min(4096), 0);
    }

    /// Writes up to this many numbers.
    #[inline(always)]
    pub fn numbers<T>(&mut self, count: usize, write: impl FnOnce(&mut Cursor<'_>) -> T) -> T {
        let mut cursor = self.cursor(count);
        let result = write(&mut cursor);
        self.position = cursor.position;
        result
    }

    /// At most [`MOST_BITS`].
    pub fn fixed(&mut self, value: u64, width: u32) {
        self.numbers(1, |out| out.fixed(value, width));
    }

    pub fn vbr(&mut self, value: u64, width: u32) {
        self.numbers(1, |out| out.vbr(value, width));
    }

    fn align(&mut self) {
        let Position { len, pending_len, .. } = self.position;
        self.fixed(0, (32 - (len % 4 * 8) as u32 - pending_len) % 32);
    }

    /// No bits may be pending.
    fn whole_bytes(&mut self, bytes: &[u8]) {
        self.bytes.truncate(self.position.len);
        self.bytes.extend_from_slice(bytes);
        self.position.len = self.bytes.len();
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes.truncate(self.position.len);
        self.bytes
    }

    /// Adds a piece. Before one that holds blocks must come the end of a block, which leaves whole words.
    pub fn append(&mut self, mut piece: Self) {
        if self.position.pending_len > 0 {
            let all = piece.take_bits();
            return self.numbers(all.len(), |out| {
                all.iter().for_each(|field| out.fixed(field.0, field.1))
            });
        }
        self.whole_bytes(&piece.bytes[..piece.position.len]);
        self.fixed(piece.position.pending, piece.position.pending_len);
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
            .push((self.position.len, std::mem::replace(&mut self.abbreviations, abbreviations)));
        self.fixed(0, 32);
    }

    /// Opens a block that defines its own abbreviations.
    pub fn enter_defining(&mut self, id: u32, abbreviations: &'static [Abbreviation]) {
        self.enter(id, abbreviations);
        abbreviations.iter().for_each(|abbreviation| self.define(abbreviation));
    }

    pub fn end(&mut self) {
        self.entry(END_BLOCK);
        self.align();
        let Some((at, outer)) = self.open.pop() else { return };
        let words = (self.position.len - at) / 4 - 1;
        self.bytes[at..at + 4].copy_from_slice(&(words as u32).to_le_bytes());
        self.abbreviations = outer;
    }

    pub fn block_info(&mut self, blocks: &[(u32, &[Abbreviation])]) {
        self.enter(block::INFO, &[]);
        for &(id, abbreviations) in blocks {
            self.record(single::SET_BLOCK, &[id.into()]);
            abbreviations.iter().for_each(|abbreviation| self.define(abbreviation));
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
            width.into_iter().for_each(|width| self.vbr(width.into(), 5));
        }
    }

    /// Writes a record in the first abbreviation that fits it, or else in none.
    pub fn record(&mut self, code: u32, slots: &[u64]) {
        let abbreviations = (FIRST_ABBREVIATION..).zip(self.abbreviations);
        for (id, &(_, encodings)) in
            abbreviations.filter(|(_, abbreviation)| abbreviation.0 == code)
        {
            let mut cursor = self.cursor(slots.len() + 2);
            cursor.fixed(id, WIDTH);
            if cursor.abbreviated(encodings, slots) {
                self.position = cursor.position;
                return;
            }
        }
        self.start_plain_record(code, slots.len());
        self.numbers(slots.len(), |out| slots.iter().for_each(|&slot| out.vbr6(slot)));
    }

    /// Starts a record that has no abbreviation.
    pub fn start_plain_record(&mut self, code: u32, len: usize) {
        self.numbers(3, |out| {
            out.fixed(PLAIN_RECORD, WIDTH);
            out.vbr6(code.into());
            out.vbr6(len as u64);
        });
    }

    /// Takes out what was written, as values and widths for [`Writer::fixed`].
    pub fn take_bits(&mut self) -> Vec<(u64, u32)> {
        let Position { len, pending, pending_len } = std::mem::take(&mut self.position);
        let (whole, rest) = self.bytes[..len].as_chunks::<{ MOST_BITS as usize / 8 }>();
        let number =
            |bytes: &[u8], top| bytes.iter().rfold(top, |word, &byte| word << 8 | u64::from(byte));
        let last = (number(rest, pending), 8 * rest.len() as u32 + pending_len);
        whole.iter().map(|chunk| (number(chunk, 0), MOST_BITS)).chain([last]).collect()
    }

    /// A record of some slots and then one for each byte.
    pub fn text_record(&mut self, code: u32, lead: &[u64], text: &[u8]) {
        self.record(
            code,
            &Vec::from_iter(lead.iter().copied().chain(text.iter().map(|&byte| byte.into()))),
        );
    }

    /// The block needs an abbreviation for this code that ends in a blob.
    pub fn blob_record(&mut self, code: u32, slots: &[u64], blob: &[&[u8]]) {
        self.record(code, slots);
        self.vbr(blob.iter().map(|part| part.len() as u64).sum(), 6);
        self.align();
        blob.iter().for_each(|part| self.whole_bytes(part));
        self.align();
    }
}
