//! Builds a line from the result of an earlier one with the same [shape](Shapes).
//!
//! While the grammar reads a line, the builder notes what each token was read as. From that and the
//! finished instruction it makes a *pattern*, in which operands point to holes:
//!
//! ```text
//! line       %5 = add i32 %3, %x, !dbg !17          holes: 5, 3, 17
//! pattern    add i32, [Numbered(i32, hole 1), Named(i32, "x")], !dbg Node(hole 2)
//! next line  %9 = add i32 %8, %x, !dbg !20          looks up %8, %x and !20, as the grammar would
//! ```
//!
//! A line gives a pattern only if each of its holes was read as exactly one value.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Builder, Key, Result, Span, Typed};
use crate::model::ids::Run;
use crate::model::node_table::Head;
use crate::text::fragment::NodeRef;
use crate::text::shapes::{Hole, PatternId, Repeats, Shapes};
use crate::{Attachment, Field, Inst, InstId, Metadata, NodeId, Operand, Symbol, TypeId};

/// What the grammar read a token as.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    Local(Key, Typed),
    Node(NodeId),
    /// A bare number or a string in a node.
    Literal,
}

#[derive(Default)]
pub(super) struct Patterns {
    shapes: Option<Rc<RefCell<Shapes>>>,
    all: Vec<Pattern>,
    /// Since the end of the last statement or node.
    readings: Vec<(Span, Reading)>,
    holes: Vec<Hole>,
}

enum Pattern {
    /// The first hole is its number. Each number, string and node among its fields takes another.
    Node(Head, Box<[Field]>),
    Statement(Statement),
}

struct Statement {
    hole_count: usize,
    /// A number stands for the first hole.
    name: Option<Key>,
    /// The wrappers of its metadata operands, and last itself. Their operands are runs of `sources`.
    insts: Box<[Inst]>,
    sources: Box<[Source]>,
    attachments: Box<[(Symbol, Source)]>,
}

/// Where an operand of a repeated line comes from. A `u8` is the position of a hole.
#[derive(Clone, Copy)]
enum Source {
    Fixed(Operand),
    Numbered(TypeId, u8),
    Named(TypeId, Symbol),
    Node(u8),
    /// With the type of its address.
    Callee(TypeId, u8),
    /// By its position in [`Statement::insts`].
    Wrapper(u32),
}

impl Patterns {
    pub fn new(shapes: Option<Rc<RefCell<Shapes>>>) -> Self {
        Self { shapes, ..Self::default() }
    }

    pub fn note(&mut self, at: Span, reading: Reading) {
        self.readings.push((at, reading));
    }
}

impl Builder<'_> {
    fn learn(&mut self, line: Span, make: impl FnOnce(&Self) -> Option<Pattern>) {
        let Patterns { shapes, readings, holes, .. } = &mut self.patterns;
        readings.retain(|reading| reading.0.start >= line.start);
        if let Some(shapes) = shapes.clone()
            && shapes.borrow_mut().is_new(self.source, line, holes)
            && let Some(pattern) = make(self)
        {
            shapes.borrow_mut().learn(PatternId(self.patterns.all.len() as u32));
            self.patterns.all.push(pattern);
        }
        self.patterns.readings.clear();
    }

    /// For the node at `index` in the fragment, which `name` defines.
    pub(super) fn learn_node(&mut self, name: Span, end: u32, index: usize) {
        self.learn(Span::new(name.start, end), |builder| {
            let Patterns { readings, holes, .. } = &builder.patterns;
            let fields = builder.fragment.nodes.get(index).fields;
            let mut varying = fields.iter().filter(|field| takes_hole(field.value));
            let is_from = |&(_, reading): &(Span, Reading)| match (reading, varying.next()) {
                (Reading::Node(id), Some(field)) => field.value == Metadata::Node(id),
                (_, field) => field.is_some_and(|field| field.value.as_node().is_none()),
            };
            let read = [name].into_iter().chain(readings.iter().map(|reading| reading.0));
            (1 + readings.len() == holes.len()
                && read.zip(holes).all(|(token, hole)| hole.is_token(token))
                && readings.iter().all(is_from)
                && varying.next().is_none())
            .then(|| Pattern::Node(builder.fragment.nodes.heads[index], fields.into()))
        });
    }

    /// For the instruction `last` and the wrappers before it, from `first` on.
    pub(super) fn learn_statement(
        &mut self,
        line: Span,
        name: Option<(Key, Span)>,
        (first, last): (usize, InstId),
    ) {
        self.learn(line, |builder| {
            let (body, holes) = (&builder.code.body, &builder.patterns.holes);
            let mut values = builder.values_read()?;
            let is_numbered = matches!(name, Some((Key::Number(_), _)));
            let in_holes =
                values.iter().filter(|value| !matches!(value.1, Source::Named(..))).count();
            let callee = builder.callee_source(last);
            if usize::from(is_numbered) + in_holes + usize::from(callee.is_some()) != holes.len()
                || is_numbered && !holes[0].is_token(name?.1)
            {
                return None;
            }

            let mut source =
                |operand| match (operand, values.iter().position(|value| value.0 == operand)) {
                    (_, Some(position)) => Some(values.swap_remove(position).1),
                    (Operand::Wrapper(id), _) => Some(Source::Wrapper((id.index() - first) as u32)),
                    (Operand::Inst(_) | Operand::Param(_) | Operand::Block(_), _) => None,
                    _ => Some(Source::Fixed(operand)),
                };
            let (mut insts, mut sources) = (Vec::new(), Vec::new());
            for id in (first..=last.index()).map(InstId::new) {
                let start = sources.len();
                for &operand in body.operands(id) {
                    sources.push(source(operand)?);
                }
                let Inst { op, flags, ty, .. } = body[id];
                insts.push(Inst::new(op, flags, ty, Run::tail(&sources, start)));
            }
            if let Some(callee) = callee {
                sources[insts.last()?.operands.start as usize] = callee;
            }
            let attachments = (body.attachments(last).iter())
                .map(|attachment| Some((attachment.kind, source(Operand::Node(attachment.node))?)))
                .collect::<Option<_>>()?;
            values.is_empty().then(|| {
                Pattern::Statement(Statement {
                    hole_count: holes.len(),
                    name: name.map(|name| name.0),
                    insts: insts.into(),
                    sources: sources.into(),
                    attachments,
                })
            })
        });
    }

    /// For a call whose callee is a global in a hole.
    fn callee_source(&self, inst: InstId) -> Option<Source> {
        let address = self.module.constant(self.code.body.call(inst)?.callee.as_const()?);
        let hole = self.patterns.holes.iter().position(|hole| hole.at == self.call.callee)?;
        Some(Source::Callee(address.ty, hole as u8))
    }

    /// The locals and nodes that a statement named. Equal ones could not be told apart.
    fn values_read(&self) -> Option<Vec<(Operand, Source)>> {
        let mut values: Vec<(Operand, Source)> = Vec::new();
        for &(at, reading) in &self.patterns.readings {
            let hole =
                || Some(self.patterns.holes.iter().position(|hole| hole.is_token(at))? as u8);
            let value = match reading {
                Reading::Local(Key::Name(name), local) => {
                    (local.operand, Source::Named(local.ty, name))
                }
                Reading::Local(Key::Number(_), local) => {
                    (local.operand, Source::Numbered(local.ty, hole()?))
                }
                Reading::Node(id) => (Operand::Node(id), Source::Node(hole()?)),
                Reading::Literal => continue,
            };
            if values.iter().any(|earlier| earlier.0 == value.0) {
                return None;
            }
            values.push(value);
        }
        Some(values)
    }

    /// Fills in the lines that the lexer has passed. No error of this is shown: the text is read again.
    pub fn repeat_lines(&mut self, at: Span) -> Result<()> {
        let Some(shapes) = self.patterns.shapes.clone() else { return Ok(()) };
        let Repeats { lines, holes } = &mut shapes.borrow_mut().repeats;
        let patterns = std::mem::take(&mut self.patterns.all);
        let mut rest = &holes[..];
        for line in lines.drain(..) {
            let used = match (&patterns[line.0 as usize], self.code.in_body) {
                (Pattern::Node(head, fields), false) => self.repeat_node(*head, fields, rest),
                (Pattern::Statement(statement), true) => {
                    self.repeat_statement(statement, rest, at)?;
                    statement.hole_count
                }
                _ => return self.expected("another kind of line", at),
            };
            rest = &rest[used..];
        }
        holes.clear();
        self.patterns.all = patterns;
        Ok(())
    }

    /// Gives the number of holes that it took.
    fn repeat_node(&mut self, head: Head, fields: &[Field], holes: &[Hole]) -> usize {
        let (start, mut used) = (self.fragment.nodes.fields.len(), 1);
        for &Field { name, mut value } in fields {
            if takes_hole(value) {
                let Hole { at, number } = holes[used];
                used += 1;
                match &mut value {
                    Metadata::Node(id) => *id = self.fragment.refer_to(NodeRef::Numbered(number)),
                    Metadata::Text(text) | Metadata::String(text) => *text = self.string(at),
                    _ => value = Metadata::Int(number),
                }
            }
            self.fragment.nodes.fields.push(Field { name, value });
        }
        let nodes = &mut self.fragment.nodes;
        self.fragment.node_numbers.push((holes[0].number, nodes.heads.len() as u32));
        nodes.heads.push(Head { fields: Run::tail(&nodes.fields, start), ..head });
        used
    }

    fn repeat_statement(&mut self, pattern: &Statement, holes: &[Hole], at: Span) -> Result<()> {
        let (first, start) = (self.code.body.insts.len(), self.code.body.operands.len() as u32);
        for &source in &pattern.sources {
            let operand = self.fill(source, holes, first, at)?;
            self.code.body.operands.push(operand);
        }
        let attached = self.code.body.attachments.len();
        for &(kind, source) in &pattern.attachments {
            if let Operand::Node(node) = self.fill(source, holes, first, at)? {
                self.code.body.attachments.push(Attachment { kind, node });
            }
        }
        let body = &mut self.code.body;
        body.insts.extend(pattern.insts.iter().map(|inst| {
            let operands = Run { start: start + inst.operands.start, ..inst.operands };
            Inst { operands, ..*inst }
        }));
        let last = InstId::new(body.insts.len() - 1);
        body.insts[last.index()].attachments = Run::tail(&body.attachments, attached);
        let name = pattern.name.map(|key| match key {
            Key::Number(_) => Key::Number(holes[0].number),
            named => named,
        });
        self.place(last, name, at)
    }

    #[inline(always)]
    fn fill(
        &mut self,
        source: Source,
        holes: &[Hole],
        first_inst: usize,
        at: Span,
    ) -> Result<Operand> {
        let number = |hole: u8| holes[usize::from(hole)].number;
        Ok(match source {
            Source::Fixed(operand) => operand,
            Source::Numbered(ty, hole) => self.use_local(ty, Key::Number(number(hole)), at)?,
            Source::Named(ty, name) => self.use_local(ty, Key::Name(name), at)?,
            Source::Node(hole) => {
                Operand::Node(self.fragment.refer_to(NodeRef::Numbered(number(hole))))
            }
            Source::Callee(ty, hole) => self.known_callee(ty, holes[usize::from(hole)].at)?.into(),
            Source::Wrapper(index) => Operand::Wrapper(InstId::new(first_inst + index as usize)),
        })
    }
}

fn takes_hole(value: Metadata) -> bool {
    matches!(value, Metadata::Node(_) | Metadata::Int(_) | Metadata::Text(_) | Metadata::String(_))
}
