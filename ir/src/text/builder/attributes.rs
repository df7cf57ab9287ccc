//! Lists of attributes, and of the other words that may stand among them.
//!
//! The grammar only records the pieces of a list. The same few lists recur on every call, so a list
//! is lowered once and then known by its text.

use rustc_hash::FxHashMap;

use super::{Builder, Mark, Result, Span};
use crate::model::module::SummaryEntry;
use crate::model::vocabulary::{attribute_rank, convention_number};
use crate::{Align, AttrSetId, Attribute, CallingConv, Symbol, Term, TypeId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::text) enum Piece {
    // These start an entry of the list.
    Name,
    Key,
    Group,
    Convention,
    AddressSpace(u32),
    // These go on with it. The arguments of a `Name` end with a `Close`.
    Word,
    Label,
    Int,
    String,
    Summary,
    Type(TypeId),
    Comma,
    Bar,
    Open,
    Close,
}

type Pieces<'a> = std::iter::Peekable<std::slice::Iter<'a, (Piece, Span)>>;

/// A lowered list.
#[derive(Default)]
pub(super) struct Words {
    pub attributes: Vec<(Attribute, Span)>,
    pub convention: Option<CallingConv>,
    pub address_space: Option<u32>,
}

/// What stands between `call` and the type.
#[derive(Clone, Copy)]
pub(super) struct CallPrefix {
    pub convention: CallingConv,
    pub address_space: Option<u32>,
    pub result: AttrSetId,
}

impl Default for CallPrefix {
    fn default() -> Self {
        Self { convention: CallingConv::C, address_space: None, result: AttrSetId::EMPTY }
    }
}

#[derive(Default)]
pub(super) struct Lists<'s> {
    pieces: Vec<(Piece, Span)>,
    sets: FxHashMap<&'s [u8], AttrSetId>,
    prefixes: FxHashMap<&'s [u8], CallPrefix>,
}

impl<'s> Builder<'s> {
    pub fn piece_mark(&self) -> Mark {
        Mark::of(&self.attributes.pieces)
    }

    pub fn piece(&mut self, piece: Piece, at: Span) {
        self.attributes.pieces.push((piece, at));
    }

    pub fn attribute_with_number(&mut self, name: Span, number: Span) {
        self.attributes.pieces.extend([
            (Piece::Name, name),
            (Piece::Int, number),
            (Piece::Close, number),
        ]);
    }

    fn list_text(&self, start: Mark) -> Option<&'s [u8]> {
        let pieces = &self.attributes.pieces[start.index()..];
        Some(self.bytes(Span::new(pieces.first()?.1.start, pieces.last()?.1.end)))
    }

    pub fn attribute_set(&mut self, start: Mark) -> Result<AttrSetId> {
        let Some(text) = self.list_text(start) else { return Ok(AttrSetId::EMPTY) };
        if let Some(&set) = self.attributes.sets.get(text) {
            self.attributes.pieces.truncate(start.index());
            return Ok(set);
        }
        let words = self.words(start)?;
        let set = self.intern_words(words);
        self.attributes.sets.insert(text, set);
        Ok(set)
    }

    pub(super) fn call_prefix(&mut self, start: Mark) -> Result<CallPrefix> {
        let Some(text) = self.list_text(start) else { return Ok(CallPrefix::default()) };
        if let Some(&prefix) = self.attributes.prefixes.get(text) {
            self.attributes.pieces.truncate(start.index());
            return Ok(prefix);
        }
        let mut words = self.words(start)?;
        let (convention, address_space) = (self.take_convention(&mut words), words.address_space);
        let prefix = CallPrefix { convention, address_space, result: self.intern_words(words) };
        self.attributes.prefixes.insert(text, prefix);
        Ok(prefix)
    }

    pub(super) fn intern_words(&mut self, words: Words) -> AttrSetId {
        self.module.intern_attributes(
            words.attributes.into_iter().map(|(attribute, _)| attribute).collect(),
        )
    }

    /// Takes the calling convention from the front of a list.
    pub(super) fn take_convention(&mut self, words: &mut Words) -> CallingConv {
        let keyword = |(attribute, _): &(Attribute, Span)| {
            let Attribute::Word(name, arguments) = attribute else { return None };
            let word = self.module.text(*name);
            let number = match **arguments {
                [] => convention_number(word).or_else(|| word.strip_prefix("cc")?.parse().ok()),
                [Term::Int(bits)] => convention_number(&format!("{word}({bits})")),
                _ => None,
            };
            let is_new =
                arguments.is_empty() && word.ends_with("cc") && attribute_rank(word).is_none();
            number.map(CallingConv::Number).or(is_new.then_some(CallingConv::Word(*name)))
        };
        let named = words.attributes.first().and_then(keyword);
        if named.is_some() {
            words.attributes.remove(0);
        }
        named.or(words.convention).unwrap_or(CallingConv::C)
    }

    /// Lowers and drops the pieces from `start` on. `#0` becomes a word of that name, until stitching.
    pub(super) fn words(&mut self, start: Mark) -> Result<Words> {
        let mut stack = std::mem::take(&mut self.attributes.pieces);
        let mut pieces = stack[start.index()..].iter().peekable();
        let mut words = Words::default();
        while let Some(&(piece, at)) = pieces.next() {
            let attribute = match piece {
                Piece::Convention => {
                    words.convention =
                        Some(CallingConv::Number(self.number(at, "a convention's number")?));
                    continue;
                }
                Piece::AddressSpace(space) => {
                    words.address_space = Some(space);
                    continue;
                }
                Piece::Key => {
                    let value = pieces.next_if(|&&(piece, _)| piece == Piece::String);
                    Attribute::String(
                        self.string(at),
                        value.map_or(Symbol::EMPTY, |&(_, span)| self.string(span)),
                    )
                }
                Piece::Group => Attribute::Word(self.group_name(at)?, Box::default()),
                _ => {
                    if let (b"align", Some((_, bytes))) = (self.bytes(at), pieces.peek()) {
                        self.alignment(*bytes)?;
                    }
                    Attribute::Word(self.word(at), self.terms(&mut pieces)?)
                }
            };
            words.attributes.push((attribute, at));
        }
        stack.truncate(start.index());
        self.attributes.pieces = stack;
        Ok(words)
    }

    /// The terms up to the closing bracket or the next entry.
    fn terms(&mut self, pieces: &mut Pieces<'_>) -> Result<Box<[Term]>> {
        use Piece::*;
        let goes_on = |(piece, _): &&(Piece, Span)| {
            !matches!(piece, Name | Key | Group | Convention | AddressSpace(_))
        };
        let mut terms = Vec::new();
        while let Some(&(piece, at)) = pieces.next_if(goes_on) {
            terms.push(match piece {
                Word => Term::Word(self.word(at)),
                Label => Term::Label(self.label_name(at)),
                Int => match Term::integer(self.unsized_integer(at)?) {
                    Some(number) => number,
                    None => return self.expected("a number", at),
                },
                String => Term::String(self.string(at)),
                Summary => Term::Summary(self.id_number(at)?),
                Type(ty) => Term::Type(ty),
                Comma => Term::Comma,
                Bar => Term::Bar,
                Open => Term::Group(self.terms(pieces)?),
                _ => break,
            });
        }
        Ok(terms.into())
    }

    pub fn alignment(&self, at: Span) -> Result<Align> {
        let align = super::decimal(self.bytes(at)).and_then(Align::new);
        align.map_or_else(|| self.expected("an alignment: a power of two up to 4294967296", at), Ok)
    }

    fn group_name(&mut self, at: Span) -> Result<Symbol> {
        Ok(self.module.strings.intern(&format!("#{}", self.id_number(at)?)))
    }

    pub fn define_group(&mut self, name: Span, start: Mark) -> Result<()> {
        if let Some(inner) = self.attributes.pieces[start.index()..]
            .iter()
            .find(|&&(piece, _)| piece == Piece::Group)
        {
            return self.expected("an attribute", inner.1);
        }
        let group = (self.group_name(name)?, self.attribute_set(start)?);
        self.fragment.groups.push(group);
        Ok(())
    }

    fn take_terms(&mut self, start: Mark) -> Result<Box<[Term]>> {
        let pieces = self.attributes.pieces.split_off(start.index());
        self.terms(&mut pieces.iter().peekable())
    }

    pub fn assembly_block(&mut self, start: Mark) -> Result<()> {
        let target = self.take_terms(start)?;
        self.module.start_assembly_block(target);
        self.fragment.changes_context = true;
        Ok(())
    }

    pub fn plain_assembly_block(&mut self) {
        self.module.start_assembly_block(Box::default());
        self.fragment.changes_context = true;
    }

    pub fn define_summary(&mut self, number: Span, start: Mark) -> Result<()> {
        let terms = self.take_terms(start)?;
        self.fragment.summary.push(SummaryEntry { number: self.id_number(number)?, terms });
        Ok(())
    }
}
