//! Small values that both directions pack into a slot.

use crate::{Align, CastOp, Flags, Op};

pub(super) type Bits = &'static [(Flags, u64)];

const FAST_MATH: Bits = &[
    (Flags::NNAN, 2),
    (Flags::NINF, 4),
    (Flags::NSZ, 8),
    (Flags::ARCP, 16),
    (Flags::CONTRACT, 32),
    (Flags::AFN, 64),
    (Flags::REASSOC, 128),
];
/// `nneg` had the lowest bit before `uitofp` took the others.
const UNSIGNED_TO_FLOAT: Bits = &[
    (Flags::NNEG, 1),
    (Flags::NNAN, 4),
    (Flags::NINF, 8),
    (Flags::NSZ, 16),
    (Flags::ARCP, 32),
    (Flags::CONTRACT, 64),
    (Flags::AFN, 128),
    (Flags::REASSOC, 256),
];
pub(super) const TAIL: Bits =
    &[(Flags::TAIL, 1), (Flags::MUST_TAIL, 1 << 14), (Flags::NO_TAIL, 1 << 16)];
pub(super) const ALLOCA: Bits = &[(Flags::INALLOCA, 1 << 5), (Flags::SWIFTERROR, 1 << 7)];

/// What the optional flags slot of an operation holds.
pub(super) fn bits_of(op: Op) -> Bits {
    match Flags::allowed_on(op) {
        _ if op == Op::Cast(CastOp::UiToFp) => UNSIGNED_TO_FLOAT,
        allowed if allowed.contains(Flags::FAST) => FAST_MATH,
        allowed if allowed.contains(Flags::INBOUNDS) => {
            &[(Flags::INBOUNDS, 1), (Flags::NUSW, 2), (Flags::NUW, 4)]
        }
        allowed if allowed.contains(Flags::NSW) => &[(Flags::NUW, 1), (Flags::NSW, 2)],
        Flags::EXACT => &[(Flags::EXACT, 1)],
        Flags::DISJOINT => &[(Flags::DISJOINT, 1)],
        Flags::NNEG => &[(Flags::NNEG, 1)],
        Flags::SAMESIGN => &[(Flags::SAMESIGN, 1)],
        _ => &[],
    }
}

pub(super) fn encode(bits: Bits, mut flags: Flags) -> u64 {
    flags.set(Flags::NUSW, flags.intersects(Flags::INBOUNDS | Flags::NUSW));
    flags.set(Flags::TAIL, flags.intersects(Flags::TAIL | Flags::MUST_TAIL));
    bits.iter().filter(|entry| flags.contains(entry.0)).map(|entry| entry.1).sum()
}

/// The flags, and the bits that stand for none.
pub(super) fn decode(bits: Bits, slot: u64) -> (Flags, u64) {
    let (mut flags, rest) = (bits.iter().filter(|entry| slot & entry.1 != 0))
        .fold((Flags::empty(), slot), |(flags, rest), entry| (flags | entry.0, rest & !entry.1));
    if flags.contains(Flags::MUST_TAIL) {
        flags -= Flags::TAIL;
    }
    (flags.normalized(), rest)
}

pub(super) fn encode_align(align: Option<Align>) -> u64 {
    align.map_or(0, |align| u64::from(align.bytes().trailing_zeros()) + 1)
}

/// The sign goes in the lowest bit, so that small negative numbers stay short.
pub(super) fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

pub(super) fn decode_signed(slot: u64) -> i64 {
    match (slot & 1, (slot >> 1) as i64) {
        (0, magnitude) => magnitude,
        (_, 0) => i64::MIN,
        (_, magnitude) => -magnitude,
    }
}
