//! Writing decimal numbers, of which a module with debug info has millions.

/// Most have at most eight digits. Those are split in halves three times, in all lanes of a word at once:
///
/// ```text
/// 4021 →  0000 4021  →  00 00 40 21  →  0 0 0 0 4 0 2 1  →  "4021"
/// ```
pub(super) fn push_u32(out: &mut Vec<u8>, number: u32) {
    if number >= 100_000_000 {
        return push_any(out, number);
    }
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    // For lanes this small, the products and shifts divide by 100 and by 10.
    let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (twos - tens * 10) << 8;
    let leading_zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    let end = out.len() + 8 - leading_zeros;
    out.extend_from_slice(
        &((digits | u64::from_ne_bytes([b'0'; 8])) >> (8 * leading_zeros)).to_le_bytes(),
    );
    out.truncate(end);
}

pub(super) fn push_any(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

#[test]
fn digits_are_those_of_the_standard_library() {
    let in_both_halves = (0..10_000).flat_map(|it| [it, it * 10_000, it * 10_001]);
    for number in in_both_halves.chain([100_000_000, u32::MAX]) {
        let mut out = b"!".to_vec();
        push_u32(&mut out, number);
        assert_eq!(out, format!("!{number}").as_bytes());
    }
}
