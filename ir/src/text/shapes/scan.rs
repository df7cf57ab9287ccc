//! Divides a line into its shape and its holes.

use super::Hole;
use super::stops::Stops;
use crate::text::lexer::Span;

/// Shapes are copied, hashed and compared in pieces of one length, which needs no calls.
const CHUNK_LEN: usize = 32;
pub(super) type Chunk = [u8; CHUNK_LEN];

/// A longer line is unlikely to come again.
const LONGEST_SHAPE: usize = 24 * CHUNK_LEN;

/// Marks a hole in a shape. A line that contains a marker byte, or a zero (the padding), gets no shape.
#[repr(u8)]
enum Mark {
    Number = 0x80,
    String,
    Callee,
}

pub(super) struct Shape {
    bytes: Box<[u8; LONGEST_SHAPE + 2 * CHUNK_LEN]>,
    len: usize,
}

impl Default for Shape {
    fn default() -> Self {
        Self { bytes: Box::new([0; _]), len: 0 }
    }
}

impl Shape {
    pub fn chunks(&self) -> &[Chunk] {
        &self.bytes.as_chunks().0[..self.len.div_ceil(CHUNK_LEN)]
    }

    /// Scans the line at `start` into this shape, and returns the position of its line break.
    #[inline(always)]
    pub fn scan(
        &mut self,
        source: &[u8],
        start: usize,
        stops: &mut Stops<'_>,
        holes: &mut Vec<Hole>,
    ) -> Option<usize> {
        let is_node = source[start] == b'!';
        let (mut done, mut len) = (start, 0);
        loop {
            let at = stops.next()?;
            let word = u64::from_le_bytes(*source.get(at..)?.first_chunk()?);
            let (mark, end, number) = match word as u8 {
                b'0'..=b'9' => {
                    let (digits, number) = leading_number(word);
                    (Mark::Number, at + digits, number)
                }
                b'\n' | b'\r' => {
                    self.len = self.append(len, source, done, at)?;
                    *self.bytes[self.len..].first_chunk_mut()? = [0; CHUNK_LEN];
                    return Some(at);
                }
                b'"' if is_node => {
                    let end = at + 2 + memchr::memchr(b'"', &source[at + 1..])?;
                    stops.skip_to(end)?;
                    (Mark::String, end, 0)
                }
                b'@' if let Some(end) = callee_end(source, at) => (Mark::Callee, end, 0),
                b'"' | b'@' => continue,
                _ => return None,
            };
            len = self.append(len, source, done, at)?;
            self.bytes[len] = mark as u8;
            (done, len) = (end, len + 1);
            holes.push(Hole { at: Span::new(at as u32, end as u32), number });
        }
    }

    /// Puts a part of the source after the first `len` bytes, and gives the new length.
    fn append(&mut self, len: usize, source: &[u8], start: usize, end: usize) -> Option<usize> {
        let new_len = Some(len + end.checked_sub(start)?).filter(|&total| total < LONGEST_SHAPE)?;
        let (mut from, mut to) = (start, len);
        loop {
            let chunk: &Chunk = source.get(from..)?.first_chunk()?;
            *self.bytes.get_mut(to..)?.first_chunk_mut()? = *chunk;
            (from, to) = (from + CHUNK_LEN, to + CHUNK_LEN);
            if to >= new_len {
                return Some(new_len);
            }
        }
    }
}

pub(super) fn hash(chunks: &[Chunk]) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9319_8a2e_8370_f3c4);
        product as u64 ^ (product >> 64) as u64
    };
    chunks.iter().fold(0, |hash, chunk| {
        let word = |index: usize| u64::from_le_bytes(chunk.as_chunks().0[index]);
        fold(word(0) ^ hash, word(1)).wrapping_add(fold(word(2), word(3)).rotate_left(23))
    })
}

/// How many digits the eight bytes start with, at least one, and their value. A ninth digit stays
/// in the shape, and the builder makes no pattern of such a line.
fn leading_number(word: u64) -> (usize, u32) {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let values = word ^ each(b'0');
    let others = (values.wrapping_add(each(0x80 - 10)) | values) & each(0x80);
    let count = others.trailing_zeros() / 8;
    // With zeros in front, neighbours are joined: to pairs of digits, to fours, and to all eight.
    let ones = values << (64 - 8 * count);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (count as usize, (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// The end of a plain name before a bracket. An intrinsic stays in the shape, since its first call
/// may declare it.
fn callee_end(source: &[u8], at: usize) -> Option<usize> {
    let rest = &source[at + 1..];
    if !(rest[0].is_ascii_alphabetic() || rest[0] == b'_') || rest.starts_with(b"llvm.") {
        return None;
    }
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'.');
    let (pieces, _) = rest.as_chunks::<16>();
    for (index, piece) in pieces.iter().enumerate() {
        let others = u128::from_le_bytes(piece.map(|byte| u8::from(!is_plain(byte))));
        if others != 0 {
            let len = 16 * index + others.trailing_zeros() as usize / 8;
            return (rest[len] == b'(').then_some(at + 1 + len);
        }
    }
    None
}

#[test]
fn a_leading_number_ends_at_any_other_byte() {
    for digits in ["0", "7", "10", "909", "007", "65536", "1234567", "99999999"] {
        for next in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
            let text = [digits.as_bytes(), &[next], b"12345678"].concat();
            let found = leading_number(u64::from_le_bytes(*text.first_chunk().unwrap()));
            assert_eq!(found, (digits.len(), digits.parse().unwrap()));
        }
    }
}
