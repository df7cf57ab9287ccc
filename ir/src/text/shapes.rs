//! Recognises a line that differs from an earlier one only in its numbers, strings and callee.
//!
//! Compilers write the same few hundred shapes of line over and over. A *shape* is a line with its
//! *blanks* taken out:
//!
//! ```text
//! line                                  shape                           blanks
//! %5 = load i32, ptr %3, !dbg !17       _ = load i32, ptr _, !dbg _     5, 3, 17      new
//! %9 = load i32, ptr %8, !dbg !20       _ = load i32, ptr _, !dbg _     9, 8, 20      known
//! ```
//!
//! The grammar reads the first line, and the builder keeps the result as a *pattern*. The lexer passes
//! the second, and any known lines after it, as one token. The builder then fills in their patterns.
//!
//! Nothing here knows the syntax. The grammar accepts that token only between items or statements, and
//! being LR(1) it would have ended each of the lines there too. Where it does not fit, the text is read
//! again without shapes.

use rustc_hash::FxHashMap;

use super::lexer::Span;

/// In words of up to eight bytes. A longer line is unlikely to come again.
const LONGEST_SHAPE: usize = 96;

/// A part of a line that is not in its shape: `%7`, `!7`, the 7 of `name: 7`, a node's string, or the
/// `@f` of `@f(`.
#[derive(Clone, Copy)]
pub(super) struct Blank {
    pub at: Span,
    pub number: u32,
}

/// A position in the builder's list of patterns.
#[derive(Clone, Copy)]
pub(super) struct PatternId(pub u32);

/// The lines that the lexer has passed and the builder has not filled in yet, and all their blanks.
#[derive(Default)]
pub(super) struct Repeats {
    pub lines: Vec<PatternId>,
    pub blanks: Vec<Blank>,
}

#[derive(Default)]
pub(super) struct Shapes {
    known: FxHashMap<Box<[u64]>, PatternId>,
    /// The shape of the last line that was scanned.
    words: Vec<u64>,
    pub repeats: Repeats,
}

impl Shapes {
    /// Takes the lines of known shapes from `start` on, and gives the start of the first other one.
    pub fn take_repeats(&mut self, source: &[u8], mut start: usize) -> usize {
        while let Some(rest @ [b' ' | b'!', ..]) = source.get(start..) {
            let indent = rest.iter().take_while(|&&byte| byte == b' ').count();
            let Repeats { lines, blanks } = &mut self.repeats;
            let earlier_blanks = blanks.len();
            let Some((end, &pattern)) = scan(source, start + indent, &mut self.words, blanks)
                .and_then(|end| Some((end, self.known.get(&self.words[..])?)))
            else {
                blanks.truncate(earlier_blanks);
                break;
            };
            lines.push(pattern);
            start = end + if source[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        start
    }

    /// Whether `line` ends a line and has a new shape. Its blanks are then in `blanks`.
    pub fn is_new(&mut self, source: &[u8], line: Span, blanks: &mut Vec<Blank>) -> bool {
        blanks.clear();
        scan(source, line.start as usize, &mut self.words, blanks) == Some(line.end as usize)
            && !self.known.contains_key(&self.words[..])
    }

    /// Makes known the shape that [`Shapes::is_new`] has just accepted.
    pub fn learn(&mut self, pattern: PatternId) {
        self.known.insert(self.words[..].into(), pattern);
    }
}

/// Divides the line at `at` into its shape and its blanks, and gives the position of its line break.
///
/// It reads eight bytes at a time. A *stop* is a byte at which a blank or the line's end may be.
#[inline(always)]
fn scan(
    source: &[u8],
    mut at: usize,
    words: &mut Vec<u64>,
    blanks: &mut Vec<Blank>,
) -> Option<usize> {
    let is_node = source.get(at) == Some(&b'!');
    words.clear();
    while words.len() < LONGEST_SHAPE {
        let word = u64::from_le_bytes(*source.get(at..)?.first_chunk()?);
        let stops = stops_in(word);
        if stops == 0 {
            words.push(word);
            at += 8;
            continue;
        }
        // The word is cut after its first stop. That byte's top bit is set if a blank is there.
        let top_bit = stops & stops.wrapping_neg();
        let head = word & (top_bit - 1);
        at += stops.trailing_zeros() as usize / 8;
        let blank = match source[at] {
            b'%' | b'!' => number(source, at, at + 1),
            b':' if source.get(at + 1) == Some(&b' ') => number(source, at + 2, at + 2),
            b'"' if is_node => {
                let end = at + 2 + memchr::memchr(b'"', &source[at + 1..])?;
                Some(Blank { at: Span::new(at as u32, end as u32), number: 0 })
            }
            b'@' => callee(source, at),
            b'\n' | b'\r' => {
                words.push(word & ((top_bit >> 7) - 1));
                return Some(at);
            }
            b' '..=b'~' => None,
            _ => return None,
        };
        words.push(if blank.is_some() { head | top_bit } else { head });
        at = blank.map_or(at + 1, |it| it.at.end as usize);
        blanks.extend(blank);
    }
    None
}

/// The top bit of each byte that is `:`, `@`, from `!` to `%`, a control character or not ASCII.
#[inline(always)]
fn stops_in(word: u64) -> u64 {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let low = word & each(0x7f);
    let is_above = |byte: u8| low + each(0x7f - byte);
    let is_not = |byte: u8| (low ^ each(byte)) + each(0x7f);
    (word | !is_above(b'%') & is_not(b' ') | !is_not(b':') | !is_not(b'@')) & each(0x80)
}

/// The blank from `start` to the end of the digits at `digits`. One with over nine stays in the shape,
/// and the builder makes no pattern of such a line.
#[inline(always)]
fn number(source: &[u8], start: usize, digits: usize) -> Option<Blank> {
    let (mut number, mut end) = (0u32, digits);
    while let Some(digit @ b'0'..=b'9') = source.get(end) {
        number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
        end += 1;
    }
    matches!(end - digits, 1..=9)
        .then_some(Blank { at: Span::new(start as u32, end as u32), number })
}

/// A plain name before a bracket. An intrinsic stays in the shape, since its first call may declare it.
fn callee(source: &[u8], at: usize) -> Option<Blank> {
    let rest = &source[at + 1..];
    let len = memchr::memchr3(b'(', b' ', b'\n', rest)?;
    // Without an early exit the compiler vectorises this.
    let is_plain = rest[..len].iter().fold(true, |plain, &byte| {
        plain & (byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'.'))
    });
    let starts_well =
        (rest[0].is_ascii_alphabetic() || rest[0] == b'_') && !rest.starts_with(b"llvm.");
    (rest[len] == b'(' && is_plain && starts_well)
        .then_some(Blank { at: Span::new(at as u32, (at + 1 + len) as u32), number: 0 })
}
