//! Finds the *stops* of a text: the bytes at which a hole may start or a line may end.
//!
//! ```text
//! %5 = call i32 @f(i32 %31), !dbg !17\n
//!  ^            ^       ^          ^ ^
//! ```
//!
//! It tests a window of 64 bytes at once, without a branch, and keeps one bit for each.

const WINDOW: usize = 64;

/// How many bytes before a digit tell whether it starts a hole.
const LOOK_BEHIND: usize = 2;

pub(super) struct Stops<'s> {
    source: &'s [u8],
    /// Where the window starts.
    start: usize,
    /// The stops in the window that have not been returned yet.
    bits: u64,
}

impl<'s> Stops<'s> {
    pub fn new(source: &'s [u8], start: usize) -> Option<Self> {
        Some(Self { source, start, bits: stops_in_window(source, start)? })
    }

    /// `None` near the end of the text.
    pub fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            *self = Self::new(self.source, self.start + WINDOW)?;
        }
        let at = self.start + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(at)
    }

    /// Skips the stops before `at`.
    pub fn skip_to(&mut self, at: usize) -> Option<()> {
        match at - self.start {
            passed @ ..WINDOW => self.bits &= u64::MAX << passed,
            _ => *self = Self::new(self.source, at)?,
        }
        Some(())
    }
}

fn stops_in_window(source: &[u8], start: usize) -> Option<u64> {
    let bytes: &[u8; LOOK_BEHIND + WINDOW] =
        source.get(start.checked_sub(LOOK_BEHIND)?..)?.first_chunk()?;
    Some(stops_among(bytes.first_chunk()?, bytes[1..].first_chunk()?, bytes.last_chunk()?))
}

/// The compiler vectorises this only if it cannot see that the three slices overlap.
#[inline(never)]
fn stops_among(two_before: &[u8; WINDOW], one_before: &[u8; WINDOW], window: &[u8; WINDOW]) -> u64 {
    let mut flags = [0u8; WINDOW];
    for (index, flag) in flags.iter_mut().enumerate() {
        let [second_last, last, byte] = [two_before[index], one_before[index], window[index]];
        let follows_lead =
            (last == b'%') | (last == b'!') | ((second_last == b':') & (last == b' '));
        let is_control_or_not_ascii = byte.cast_signed() < b' '.cast_signed();
        let is_mark = is_control_or_not_ascii | (byte == b'"') | (byte == b'@');
        *flag = u8::from(is_mark | (byte.is_ascii_digit() & follows_lead));
    }
    // The product has the lowest bit of each of eight bytes in its top byte.
    let pack =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | pack(eight))
}

#[test]
fn stops_are_found_across_windows() {
    let line = "%5 = call i32 @f(i32 %31), !dbg !17 x: 4 \"\n:15 ";
    let text = format!("  {}{}", line.repeat(5), " ".repeat(2 * WINDOW));
    let mut stops = Stops::new(text.as_bytes(), 2).unwrap();
    let expected =
        (0..5).flat_map(|copy| [1, 14, 22, 33, 39, 41, 42].map(|at| 2 + copy * line.len() + at));
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| stops.next())), Vec::from_iter(expected));
}
