//! Recognises a line that differs from an earlier one only in its numbers, strings and callee.
//!
//! Compilers write the same few hundred shapes of line over and over. A *shape* is a line with its
//! *holes* taken out:
//!
//! ```text
//! line                                shape                             holes
//! %5 = load i32, ptr %3, !dbg !17     %_ = load i32, ptr %_, !dbg !_    5, 3, 17    new
//! %9 = load i32, ptr %8, !dbg !20     %_ = load i32, ptr %_, !dbg !_    9, 8, 20    known
//! ```
//!
//! The grammar reads the first line, and the builder keeps the result as a *pattern*. The lexer passes
//! the second, and any known lines after it, as one token. The builder then fills in their patterns.
//!
//! Nothing here knows the syntax. The grammar accepts that token only between items or statements,
//! and being LR(1) it would have ended each of the lines there too. Where it does not fit, the text
//! is read again without shapes.

mod scan;
mod stops;

use hashbrown::HashTable;

use self::scan::{Chunk, Shape};
use self::stops::Stops;
use super::lexer::Span;
use crate::model::ids::Run;

/// More lines than this in one token would no longer be in the cache when they are filled in.
const LONGEST_RUN: usize = 256;

/// A part of a line that is not in its shape: the 7 of `%7`, `!7` or `name: 7`, a node's string, or
/// the `@f` of `@f(`.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    pub at: Span,
    pub number: u32,
}

impl Hole {
    /// Whether it is this token, or all of it but the sigil.
    pub fn is_token(self, token: Span) -> bool {
        self.at.end == token.end && self.at.start.wrapping_sub(token.start) <= 1
    }
}

/// A position in the builder's list of patterns.
#[derive(Clone, Copy)]
pub(super) struct PatternId(pub u32);

/// The lines that the lexer has passed and the builder has not filled in yet, and all their holes.
#[derive(Default)]
pub(super) struct Repeats {
    pub lines: Vec<PatternId>,
    pub holes: Vec<Hole>,
}

#[derive(Default)]
pub(super) struct Shapes {
    /// Each shape is a run of `chunks`.
    known: HashTable<(Run, PatternId)>,
    chunks: Vec<Chunk>,
    /// The shape of the last line that was scanned.
    shape: Shape,
    pub repeats: Repeats,
}

impl Shapes {
    /// Takes lines of known shapes, from the start of a line on. If there are any, it gives the
    /// position at which the lexer goes on.
    pub fn take_repeats(&mut self, source: &[u8], mut start: usize) -> Option<usize> {
        let may_be_known = |start| matches!(source.get(start), Some(b' ' | b'!'));
        if !may_be_known(start) {
            return None;
        }
        let (mut stops, mut count) = (Stops::new(source, start)?, 0);
        while may_be_known(start) {
            let earlier_holes = self.repeats.holes.len();
            let end = self.shape.scan(source, start, &mut stops, &mut self.repeats.holes);
            let Some((end, pattern)) = end.and_then(|end| Some((end, self.pattern()?))) else {
                self.repeats.holes.truncate(earlier_holes);
                break;
            };
            self.repeats.lines.push(pattern);
            count += 1;
            if count == LONGEST_RUN {
                return Some(end);
            }
            start = end + 1;
            if source[end] == b'\r' {
                start += usize::from(source.get(start) == Some(&b'\n'));
                if stops.skip_to(start).is_none() {
                    break;
                }
            }
        }
        (count > 0).then_some(start)
    }

    #[inline(always)]
    fn pattern(&self) -> Option<PatternId> {
        let chunks = self.shape.chunks();
        let is_same = |(run, _): &(Run, _)| self.chunks[run.range()].iter().eq(chunks);
        self.known.find(scan::hash(chunks), is_same).map(|known| known.1)
    }

    /// Whether `tokens` are all of a line, whose shape is new. Its holes are then in `holes`.
    pub fn is_new(&mut self, source: &[u8], tokens: Span, holes: &mut Vec<Hole>) -> bool {
        holes.clear();
        let before = &source[..tokens.start as usize];
        let start = before.len() - before.iter().rev().take_while(|&&byte| byte == b' ').count();
        let end = Stops::new(source, start)
            .and_then(|mut stops| self.shape.scan(source, start, &mut stops, holes));
        end == Some(tokens.end as usize) && self.pattern().is_none()
    }

    /// Makes known the shape that [`Shapes::is_new`] has just accepted.
    pub fn learn(&mut self, pattern: PatternId) {
        let run = Run::push(&mut self.chunks, self.shape.chunks().iter().copied());
        let hash = |known: &(Run, _)| scan::hash(&self.chunks[known.0.range()]);
        self.known.insert_unique(hash(&(run, pattern)), (run, pattern), hash);
    }
}
