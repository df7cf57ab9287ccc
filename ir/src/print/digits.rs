//! Writing decimal numbers, of which a module with debug info has millions.

/// By number: its four digits, one in each byte, with the first in the lowest.
static FOUR_DIGITS: [u32; 10_000] = {
    let (mut table, mut number) = ([0; 10_000], 0);
    while number < 10_000 {
        table[number as usize] = (number / 1000)
            | (number / 100 % 10) << 8
            | (number / 10 % 10) << 16
            | (number % 10) << 24;
        number += 1;
    }
    table
};

/// Most have at most eight digits. Those are stored as one word, which needs no loop or call.
#[inline(always)]
pub(super) fn push_u32(out: &mut Vec<u8>, number: u32) {
    if number >= 100_000_000 {
        return push_any(out, number);
    }
    let four_digits = |number: u32| u64::from(FOUR_DIGITS[number as usize]);
    let digits = four_digits(number / 10_000) | four_digits(number % 10_000) << 32;
    let leading_zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    let end = out.len() + 8 - leading_zeros;
    out.extend_from_slice(
        &((digits | u64::from_ne_bytes([b'0'; 8])) >> (8 * leading_zeros)).to_le_bytes(),
    );
    out.truncate(end);
}

#[cold]
pub(super) fn push_any(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

#[test]
fn digits_are_those_of_the_standard_library() {
    let in_both_halves = (0..10_000).flat_map(|half| [half, half * 10_000, half * 10_001]);
    for number in in_both_halves.chain([100_000_000, u32::MAX]) {
        let mut out = b"!".to_vec();
        push_u32(&mut out, number);
        assert_eq!(out, format!("!{number}").as_bytes());
    }
}
