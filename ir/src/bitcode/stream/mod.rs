//! The bitstream container: blocks of records, each a code and some numbers.
//!
//! Each number of a record is a *slot*. LLVM calls it an operand, which here means an instruction's input.

mod cursor;
mod reader;
mod writer;

pub(super) use self::reader::{Bits, Block, BlockInfo, Entry, Record, Slots};
pub(super) use self::writer::{Abbreviation, Writer};

/// How an abbreviation stores one slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    Literal(u64),
    Fixed(u32),
    /// In chunks of this width, whose top bit says that another follows.
    Vbr(u32),
    /// A length, and then elements in the next encoding.
    Array,
    Char6,
    Blob,
}

// What an entry of a block starts with. Higher numbers select an abbreviation.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// In four chunks of six bits: the bits which say that another chunk follows.
const VBR6_MARKS: u64 = 0x82_0820;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
