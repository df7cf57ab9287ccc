//! Prints an instruction from the text of an earlier one that differs only in its *blanks*: its
//! local values, its callee and its nodes.
//!
//! ```text
//! instruction                          blanks          pieces
//! %5 = load i32, ptr %3, !dbg !17      %5, %3, !17     "  ", " = load i32, ptr ", ", !dbg ", "\n"
//! %9 = load i32, ptr %x, !dbg !20      %9, %x, !20     the same
//! ```
//!
//! The first is printed in full, and its text is cut into pieces at the blanks. The pieces are kept
//! under a *key*, which holds everything else that the text depends on. So nothing here knows the
//! syntax, except that operands are printed in their order. A debug build also prints each line in
//! full and compares the two, so every test and fuzz run checks this.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::template::{Hole, Printer, TypeSource, copy};
use crate::model::ids::Run;
use crate::{Body, Flags, InstId, Module, Op, Operand, TypeId};

/// A longer line is unlikely to come again.
const MOST_OPERANDS: usize = 32;
/// This bounds the memory that a module without repeats costs.
const MOST_LINES: usize = 1 << 14;

/// The lines of one module that have been printed in full.
#[derive(Default)]
pub(crate) struct Lines {
    known: HashTable<Line>,
    parts: Vec<Part>,
    pieces: Vec<Piece>,
    text: Vec<u8>,
    type_sources: Vec<TypeSource>,
    /// How many functions have been started.
    functions: u64,
    /// The key of the present instruction.
    key: Key,
}

struct Line {
    head: Head,
    hash: u64,
    parts: Run,
    pieces: Run,
    type_sources: Run,
    /// The last function whose template got the type sources. Each needs them once.
    noted_in: u64,
}

/// The part of a key that every instruction has.
type Head = (Op, Flags, TypeId);

#[derive(Default)]
struct Key {
    parts: Vec<Part>,
    hash: u64,
    blanks: Vec<Operand>,
}

/// What the text around the blanks takes from an operand or attachment: a [`Role`] and an index.
/// It is one word, so that keys are compared without branches.
#[derive(Clone, Copy, PartialEq)]
struct Part(u64);

enum Role {
    BlankOfType,
    Constant,
    String,
    Wrapper,
    ArgList,
    Index,
    Bundle,
    Attachment,
}

struct Piece {
    text: Run,
    then: Gap,
}

#[derive(Clone, Copy)]
enum Gap {
    Blank,
    Hole(Hole),
    End,
}

/// An operand, and where its text is.
pub(super) type Spelled = (Operand, Range<usize>);

impl Key {
    /// Hashes as it goes, which saves a second pass.
    fn push(&mut self, role: Role, index: usize) {
        let word = (role as u64) << 32 | index as u64;
        self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5);
        self.parts.push(Part(word));
    }

    fn blank(&mut self, operand: Operand, ty: TypeId) {
        self.blanks.push(operand);
        self.push(Role::BlankOfType, ty.index());
    }

    #[inline(always)]
    fn operand(&mut self, module: &Module, body: &Body, operand: Operand) {
        match operand {
            Operand::Inst(_) | Operand::Param(_) | Operand::Block(_) | Operand::Node(_) => {
                self.blank(operand, module.type_of(body, operand))
            }
            Operand::Const(id) => self.push(Role::Constant, id.index()),
            Operand::String(text) => self.push(Role::String, text.index()),
            Operand::Index(index) => self.push(Role::Index, index as usize),
            Operand::Bundle(tag) => self.push(Role::Bundle, tag.index()),
            Operand::Wrapper(id) => self.wrapper(module, body, id),
        }
    }

    fn wrapper(&mut self, module: &Module, body: &Body, id: InstId) {
        let role = if body[id].op == Op::ArgList { Role::ArgList } else { Role::Wrapper };
        self.push(role, body.operands(id).len());
        body.operands(id).iter().for_each(|&it| self.operand(module, body, it));
    }

    fn set(&mut self, module: &Module, body: &Body, id: InstId, head: Head) {
        self.parts.clear();
        self.blanks.clear();
        self.hash = FxBuildHasher.hash_one(head);
        if head.2 != TypeId::VOID {
            self.blanks.push(id.into());
        }
        let mut operands = body.operands(id);
        if let (Op::Call(..), &[callee @ Operand::Const(address), ref rest @ ..]) =
            (head.0, operands)
            && module.constant(address).as_global().is_some()
        {
            self.blank(callee, module.constant(address).ty);
            operands = rest;
        }
        for &operand in operands {
            self.operand(module, body, operand);
        }
        for attachment in body.attachments(id) {
            self.blanks.push(Operand::Node(attachment.node));
            self.push(Role::Attachment, attachment.kind.index());
        }
        // The table uses the low bits, and a product mixes the high ones best.
        self.hash = self.hash.rotate_left(26);
    }
}

impl Lines {
    pub(super) fn start_function(&mut self) {
        self.functions += 1;
    }
}

impl Printer<'_> {
    /// Does what [`Printer::line_in_full`] does.
    pub fn line(&mut self, id: InstId, lines: &mut Lines) {
        let inst = &self.body[id];
        // The text of a `musttail` call also depends on its function.
        if inst.operands.len as usize > MOST_OPERANDS || inst.flags.contains(Flags::MUST_TAIL) {
            return self.line_in_full(id);
        }
        let head = (inst.op, inst.flags, inst.ty);
        lines.key.set(self.module, self.body, id, head);
        let Lines { known, parts, key, .. } = lines;
        let is_it = |it: &Line| it.head == head && parts[it.parts.range()].iter().eq(&key.parts);
        let Some(line) = known.find_mut(key.hash, is_it) else {
            return self.learn_line(id, head, lines);
        };
        if line.type_sources.len > 0 && line.noted_in != lines.functions {
            line.noted_in = lines.functions;
            self.out.type_sources.extend(&lines.type_sources[line.type_sources.range()]);
        }
        let (start, holes) = (self.out.text.len(), self.out.holes.len());
        let mut blanks = key.blanks.iter();
        for piece in &lines.pieces[line.pieces.range()] {
            copy(&lines.text, piece.text.range(), &mut self.out.text);
            match piece.then {
                Gap::Blank => self.spell(*blanks.next().expect("the key tells the blanks")),
                Gap::Hole(hole) => self.hole("", hole),
                Gap::End => {}
            }
        }
        if cfg!(debug_assertions) {
            self.check_line(id, start, holes);
        }
    }

    /// Prints the last line again, which starts after this much text and this many holes.
    fn check_line(&mut self, id: InstId, start: usize, holes: usize) {
        let (its_text, its_holes) =
            (self.out.text.split_off(start), self.out.holes.split_off(holes));
        let type_sources = self.out.type_sources.len();
        self.line_in_full(id);
        self.out.type_sources.truncate(type_sources);
        assert_eq!(str::from_utf8(&its_text), str::from_utf8(&self.out.text[start..]));
        assert_eq!(its_holes, self.out.holes[holes..]);
    }

    /// Prints a line in full, and keeps its pieces if they can serve again.
    #[inline(never)]
    fn learn_line(&mut self, id: InstId, head: Head, lines: &mut Lines) {
        let (start, holes) = (self.out.text.len(), self.out.holes.len());
        let type_sources = self.out.type_sources.len();
        let was_volatile = std::mem::take(&mut self.out.is_volatile);
        self.line_in_full(id);
        if !self.out.is_volatile
            && lines.known.len() < MOST_LINES
            && let Some(gaps) = gaps(&lines.key.blanks, &self.spelled, &self.out.holes[holes..])
        {
            let (mut done, end) = (start, self.out.text.len());
            let pieces = gaps.into_iter().chain([(end..end, Gap::End)]).map(|(at, then)| {
                let text = &self.out.text[std::mem::replace(&mut done, at.end)..at.start];
                Piece { text: Run::push(&mut lines.text, text.iter().copied()), then }
            });
            let type_sources = self.out.type_sources[type_sources..].iter().copied();
            let line = Line {
                head,
                hash: lines.key.hash,
                parts: Run::push(&mut lines.parts, lines.key.parts.iter().copied()),
                pieces: Run::push(&mut lines.pieces, pieces),
                type_sources: Run::push(&mut lines.type_sources, type_sources),
                noted_in: lines.functions,
            };
            lines.known.insert_unique(line.hash, line, |it| it.hash);
        }
        self.out.is_volatile |= was_volatile;
    }
}

/// Where a line's blanks are, and its holes outside them, in order. `None` if a blank was not printed.
fn gaps(
    blanks: &[Operand],
    spelled: &[Spelled],
    holes: &[(usize, Hole)],
) -> Option<Vec<(Range<usize>, Gap)>> {
    let mut spelled = spelled.iter();
    let place = |blank| Some((spelled.find(|it| it.0 == blank)?.1.clone(), Gap::Blank));
    let mut gaps: Vec<_> = blanks.iter().copied().map(place).collect::<Option<_>>()?;
    for &(at, hole) in holes {
        // A hole follows its sigil, so it may be at the end of a blank but not at the start.
        let position = gaps.partition_point(|it| it.0.start < at);
        if gaps[..position].last().is_none_or(|it| it.0.end < at) {
            gaps.insert(position, (at..at, Gap::Hole(hole)));
        }
    }
    Some(gaps)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs of lines that differ in one thing. In the first of a pair, values often coincide.
    const TWINS: &str = r#"
%0 = type { i8 }
%1 = type { i16 }
@0 = global i32 0
@1 = global i32 1
declare void @2(ptr, ptr)
declare void @g(ptr, ptr)
declare void @m(metadata)

define void @f(i32 %a, i32, i64 %wide, ptr %p, ptr %"a b") personality ptr @g {
  %same = add i32 %a, %a
  %2 = add i32 %a, %0
  %3 = add nsw i32 %0, %a
  %4 = add i32 %a, 1
  %5 = add i32 %a, 2
  %6 = trunc i32 %a to i8
  %7 = trunc i64 %wide to i8
  %8 = load i32, ptr @0, align 4, !one !0, !two !0
  %9 = load i32, ptr @0, align 4, !one !1, !two !DIExpression()
  %10 = load i32, ptr @1, align 4, !one !1, !three !0
  %11 = load i32, ptr @0, align 2, !one !1, !two !0
  %12 = alloca %0
  %13 = alloca %1
  %14 = alloca %0
  %15 = extractvalue [2 x i8] poison, 0
  %16 = extractvalue [2 x i8] poison, 1
  call void @2(ptr @2, ptr %p) nounwind
  call void @g(ptr @2, ptr %"a b") nounwind
  call void %p(ptr @2, ptr %p) nounwind
  call void @g(ptr @2, ptr %p) cold
  call void @g(ptr %p, ptr %p) [ "one"(ptr %p) ]
  call void @g(ptr %p, ptr %12) [ "one"(ptr %13) ]
  call void @g(ptr %p, ptr %12) [ "two"(ptr %13) ]
  call void @m(metadata !0)
  call void @m(metadata !1)
  call void @m(metadata !"one")
  call void @m(metadata !"two")
  call void @m(metadata i32 %a)
  call void @m(metadata i32 %0)
  call void @m(metadata !DIArgList(i32 %0))
  call void @m(metadata ptr @0)
  invoke void @g(ptr %p, ptr %p) to label %next unwind label %next
next:
  invoke void @g(ptr %p, ptr %12) to label %last unwind label %next
last:
  ret void
}
define void @fixed(ptr %p) {
  musttail call void (ptr, ...) %p(ptr %p)
  ret void
}
define void @variadic(ptr %p, ...) {
  musttail call void (ptr, ...) %p(ptr %p, ...)
  ret void
}
!0 = !{}
!1 = !{!0}
"#;

    #[test]
    fn a_line_from_pieces_is_the_line_in_full() {
        let samples = [
            TWINS,
            include_str!("../../../testdata/ir/instructions.ll"),
            include_str!("../../../testdata/ir/debug-info.ll"),
        ];
        for source in samples {
            let module = Module::parse(source).unwrap();
            let (mut printer, mut lines) = (Printer::new(&module), Lines::default());
            // The second time round, every line that can be known is.
            for (function, body) in module.bodies().chain(module.bodies()) {
                printer.enter(body);
                printer.is_variadic = module.function_type(module.value_type(function)).2;
                for id in body.insts() {
                    printer.line_in_full(id);
                    let expected = std::mem::take(&mut printer.out);
                    lines.start_function();
                    printer.line(id, &mut lines);
                    let actual = std::mem::take(&mut printer.out);
                    assert_eq!(str::from_utf8(&actual.text), str::from_utf8(&expected.text));
                    assert_eq!(actual.holes, expected.holes);
                    assert_eq!(actual.type_sources, expected.type_sources);
                    assert_eq!(actual.is_volatile, expected.is_volatile);
                }
            }
            assert!(!lines.known.is_empty());
        }
    }
}
