//! Reading the container. No count is trusted beyond the bits that are left to back it.

use super::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, PLAIN_RECORD,
    VBR6_MARKS,
};
use crate::bitcode::codes::{block, single};
use crate::bitcode::{BitcodeError, Place};

type Result<T> = std::result::Result<T, BitcodeError>;

/// Literals take no room in the file, so a long abbreviation would multiply its size.
const LONGEST_ABBREVIATION: u64 = 64;

/// No block with a higher id is ever read.
const KNOWN_BLOCKS: usize = 32;

/// A position in the input. Past `end` it may read anything, which the next check then refuses.
#[derive(Clone, Copy)]
pub(in crate::bitcode) struct Bits<'s> {
    bytes: &'s [u8],
    position: usize,
    end: usize,
}

#[cold]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    bytes.get(at..).unwrap_or_default().iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl<'s> Bits<'s> {
    pub fn new(bytes: &'s [u8], range: std::ops::Range<usize>) -> Self {
        Self { bytes, position: range.start * 8, end: range.end * 8 }
    }

    /// The next 57 bits or more.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let at = self.position / 8;
        let word = match self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => last_word(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let (mut word, more) = (self.peek(), 1 << (width - 1));
        let (mut value, mut shift, mut used) = (word & (more - 1), width - 1, width);
        while word & more != 0 && shift < 64 {
            word >>= width;
            if used + width > 57 {
                self.position += used as usize;
                (word, used) = (self.peek(), 0);
            }
            value |= (word & (more - 1)) << shift;
            (shift, used) = (shift + width - 1, used + width);
        }
        self.position += used as usize;
        value
    }

    /// Chunks of six bits, which most numbers are stored in. A loop over them would often be mispredicted.
    #[inline(always)]
    fn vbr6(&mut self) -> u64 {
        let word = self.peek();
        let last_marks = !word & VBR6_MARKS;
        if last_marks == 0 {
            return self.vbr(6);
        }
        self.position += last_marks.trailing_zeros() as usize + 1;
        let chunks = word & (last_marks ^ (last_marks - 1));
        (0..4).fold(0, |value, chunk| value | chunks >> chunk & 31 << (5 * chunk))
    }

    pub fn left(&self) -> usize {
        self.end.saturating_sub(self.position)
    }

    /// Checks that `count` items of at least `width` bits are left.
    pub fn room_for(&self, count: u64, width: u64) -> Result<usize> {
        match count.checked_mul(width) {
            Some(bits) if self.position <= self.end && bits <= self.left() as u64 => {
                Ok(count as usize)
            }
            _ => Err(BitcodeError::new("the data ends too early; the file is cut off or damaged")),
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Vbr(6) => self.vbr6(),
            Encoding::Vbr(width) => self.vbr(width),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Literal(value) => value,
            _ => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    /// Works on a copy of the position, which so stays in a register.
    #[inline(always)]
    fn extend(&mut self, slots: &mut Vec<u64>, count: usize, element: Encoding) {
        let (mut bits, first) = (*self, slots.len());
        slots.resize(first + count, 0);
        for slot in &mut slots[first..] {
            *slot = bits.scalar(element);
        }
        self.position = bits.position;
    }

    fn abbreviation(&mut self) -> Result<Box<[Encoding]>> {
        use Encoding::*;
        let malformed = || BitcodeError::new("an abbreviation is malformed");
        let count =
            Some(self.vbr(5)).filter(|&len| len <= LONGEST_ABBREVIATION).ok_or_else(malformed)?;
        let encoding = |_| {
            if self.fixed(1) == 1 {
                return Ok(Literal(self.vbr(8)));
            }
            match self.fixed(3) {
                kind @ (1 | 2) => match (kind, self.vbr(5)) {
                    (_, 0) => Ok(Literal(0)),
                    (1, width @ ..=32) => Ok(Fixed(width as u32)),
                    (2, width @ 2..=32) => Ok(Vbr(width as u32)),
                    _ => Err(malformed()),
                },
                3 => Ok(Array),
                4 => Ok(Char6),
                5 => Ok(Blob),
                _ => Err(malformed()),
            }
        };
        let encodings: Box<[_]> = (0..count).map(encoding).collect::<Result<_>>()?;
        let ([scalars @ .., Array, Fixed(_) | Vbr(_) | Char6] | [scalars @ .., Blob] | scalars) =
            &*encodings;
        let is_valid =
            !scalars.is_empty() && !scalars.iter().any(|encoding| matches!(encoding, Array | Blob));
        if is_valid { Ok(encodings) } else { Err(malformed()) }
    }
}

/// By block: the abbreviations that every such block starts with.
#[derive(Default)]
pub(in crate::bitcode) struct BlockInfo([Vec<Box<[Encoding]>>; KNOWN_BLOCKS]);

/// A record. One value serves for all records of a block in turn.
#[derive(Default)]
pub(in crate::bitcode) struct Record<'s> {
    pub code: u32,
    pub slots: Vec<u64>,
    pub blob: &'s [u8],
}

pub(in crate::bitcode) enum Entry<'s> {
    Record,
    Block(Block<'s>),
    End,
}

/// A block that is being read. Reading its parent goes on after it, whether or not it is read.
#[derive(Clone)]
pub(in crate::bitcode) struct Block<'s> {
    pub id: u32,
    pub bits: Bits<'s>,
    width: u32,
    abbreviations: Vec<Box<[Encoding]>>,
    /// Where the present entry starts, in bits.
    start: usize,
}

impl<'s> Block<'s> {
    /// What surrounds all blocks.
    pub fn outermost(bits: Bits<'s>) -> Self {
        Self { id: u32::MAX, bits, width: 2, abbreviations: Vec::new(), start: bits.position }
    }

    /// The place of the present entry.
    pub fn place(&self, code: Option<u32>) -> Place {
        Place { offset: self.start / 8, block: self.id, code }
    }

    /// Reads up to the next record or block.
    pub fn next(&mut self, info: &BlockInfo, record: &mut Record<'s>) -> Result<Entry<'s>> {
        self.entry(info, record).map_err(|error| error.at(self.place(None)))
    }

    fn entry(&mut self, info: &BlockInfo, record: &mut Record<'s>) -> Result<Entry<'s>> {
        loop {
            self.start = self.bits.position;
            self.bits.room_for(1, self.width.into())?;
            record.slots.clear();
            match self.bits.fixed(self.width) {
                END_BLOCK => return Ok(Entry::End),
                ENTER_BLOCK => return self.inner_block().map(Entry::Block),
                DEFINE_ABBREVIATION => {
                    self.abbreviations.push(self.bits.abbreviation()?);
                    continue;
                }
                PLAIN_RECORD => {
                    (record.code, record.blob) = (self.bits.vbr6() as u32, &[]);
                    let len = self.bits.vbr6();
                    self.bits.extend(
                        &mut record.slots,
                        self.bits.room_for(len, 6)?,
                        Encoding::Vbr(6),
                    );
                }
                id => self.abbreviated((id - FIRST_ABBREVIATION) as usize, info, record)?,
            }
            return self.bits.room_for(0, 0).map(|_| Entry::Record);
        }
    }

    fn inner_block(&mut self) -> Result<Self> {
        let (id, width) = (self.bits.vbr(8) as u32, self.bits.vbr(4));
        self.bits.align();
        let words = self.bits.fixed(32);
        let end = self.bits.position + 32 * self.bits.room_for(words, 32)?;
        if !(2..=32).contains(&width) {
            return Err(BitcodeError::new("a block has an impossible width of its entries"));
        }
        let inner = Self { id, width: width as u32, ..Self::outermost(Bits { end, ..self.bits }) };
        self.bits.position = end;
        Ok(inner)
    }

    fn abbreviated(
        &mut self,
        index: usize,
        info: &BlockInfo,
        record: &mut Record<'s>,
    ) -> Result<()> {
        let shared = info.0.get(self.id as usize).map_or(&[][..], |list| list);
        let encodings = shared.get(index).or_else(|| self.abbreviations.get(index - shared.len()));
        let encodings = encodings.ok_or_else(|| {
            BitcodeError::new("a record uses an abbreviation that is not defined")
        })?;
        let mut bits = self.bits;
        (record.code, record.blob) = (bits.scalar(encodings[0]) as u32, &[]);
        for &encoding in &encodings[1..] {
            match encoding {
                Encoding::Array => {
                    let len = bits.vbr6();
                    let len = bits.room_for(len, 1)?;
                    bits.extend(&mut record.slots, len, encodings[encodings.len() - 1]);
                    break;
                }
                Encoding::Blob => {
                    let len = bits.vbr(6);
                    bits.align();
                    let len = bits.room_for(len, 8)?;
                    record.blob = &bits.bytes[bits.position / 8..][..len];
                    bits.position += len * 8;
                    bits.align();
                }
                _ => record.slots.push(bits.scalar(encoding)),
            }
        }
        self.bits.position = bits.position;
        Ok(())
    }

    /// Gives each record of a block that has no inner blocks to `read`, and places its errors.
    pub fn for_each(
        mut self,
        info: &BlockInfo,
        mut read: impl FnMut(&Record<'s>, Place) -> Result<()>,
    ) -> Result<()> {
        let mut record = Record::default();
        loop {
            match self.next(info, &mut record)? {
                Entry::Record => {
                    let place = self.place(Some(record.code));
                    read(&record, place).map_err(|error| error.at(place))?;
                }
                Entry::Block(inner) => return Err(inner.unknown()),
                Entry::End => return Ok(()),
            }
        }
    }

    pub fn unknown(&self) -> BitcodeError {
        BitcodeError::new(format!("a block of kind {} is unknown in this place", self.id))
            .at(self.place(None))
    }
}

impl BlockInfo {
    pub fn read(mut from: Block<'_>) -> Result<Self> {
        debug_assert_eq!(from.id, block::INFO);
        let (mut info, mut record, mut target) = (Self::default(), Record::default(), 0);
        loop {
            let entry = from.next(&Self::default(), &mut record)?;
            let defined = std::mem::take(&mut from.abbreviations);
            if let Some(all) = info.0.get_mut(target) {
                all.extend(defined);
            }
            match entry {
                Entry::Record if record.code == single::SET_BLOCK => {
                    target = Slots(&record.slots).next()? as usize
                }
                Entry::Record | Entry::Block(_) => {}
                Entry::End => return Ok(info),
            }
        }
    }
}

/// The slots of a record that are still to be read.
#[derive(Clone, Copy)]
pub(in crate::bitcode) struct Slots<'r>(pub &'r [u64]);

impl<'r> Slots<'r> {
    pub fn next(&mut self) -> Result<u64> {
        self.0
            .split_off_first()
            .copied()
            .ok_or_else(|| BitcodeError::new("the record is too short"))
    }

    /// A slot that older writers leave out.
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().map_or(0, |slot| *slot)
    }

    pub fn narrow(&mut self) -> Result<u32> {
        self.next()?.try_into().map_err(|_| BitcodeError::new("a number does not fit 32 bits"))
    }

    pub fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.0.split_off(..count).ok_or_else(|| BitcodeError::new("the record is too short"))
    }

    pub fn rest(&mut self) -> &'r [u64] {
        std::mem::take(&mut self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A newer writer may add slots, whose meaning is unknown unless they are zero.
    pub fn finish(self) -> Result<()> {
        match self.0.iter().all(|&slot| slot == 0) {
            true => Ok(()),
            false => Err(BitcodeError::new("the record has more fields than LLVM 23 knows")),
        }
    }
}
