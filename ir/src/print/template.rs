//! Text with holes, and the printer that makes it.
//!
//! A *hole* is a place left open in something that is made once and used many times. Here it stands
//! for a number that is known only later: `ret void, !dbg !▯` becomes `ret void, !dbg !7`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::digits;
use super::names::{SHORT_WORDS, ShortWord};
use super::numbering::Numbering;
use crate::layout::DefaultSpaces;
use crate::{AttrSetId, Body, ConstId, FloatKind, GlobalId, Module, NodeId, TypeId};

/// Something that is printed as a number which depends on the whole module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Hole {
    Node(NodeId),
    Group(AttrSetId),
    Global(GlobalId),
    Struct(TypeId),
}

/// Something that may lead to an identified struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TypeSource {
    Type(TypeId),
    Constant(ConstId),
    Node(NodeId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Template {
    pub text: Vec<u8>,
    /// With their offsets in `text`, in order.
    pub holes: Vec<(usize, Hole)>,
    /// For a body: all but its nodes, in the order in which LLVM looks for types.
    pub type_sources: Vec<TypeSource>,
    /// Whether the text depends on more of the module than the names that it mentions.
    pub is_volatile: bool,
}

impl Template {
    pub fn clear(&mut self) {
        self.text.clear();
        self.holes.clear();
        self.type_sources.clear();
        self.is_volatile = false;
    }

    pub fn fill(&self, numbering: &Numbering, out: &mut Vec<u8>) {
        Excerpt { text: &self.text, range: 0..self.text.len(), holes: &self.holes }
            .fill(numbering, out);
    }
}

/// A range of a template's text, and the holes in it.
pub(super) struct Excerpt<'a> {
    pub text: &'a [u8],
    pub range: Range<usize>,
    pub holes: &'a [(usize, Hole)],
}

impl Excerpt<'_> {
    pub fn fill(self, numbering: &Numbering, out: &mut Vec<u8>) {
        let mut done = self.range.start;
        for &(at, hole) in self.holes {
            copy(self.text, done..at, out);
            digits::push_u32(out, numbering.number(hole));
            done = at;
        }
        copy(self.text, done..self.range.end, out);
    }
}

/// The fixed length that [`copy`] uses.
pub(super) const SHORT_COPY: usize = 64;

/// Most ranges are short, and copying a fixed length needs no call.
#[inline(always)]
pub(super) fn copy(text: &[u8], range: Range<usize>, out: &mut Vec<u8>) {
    let end = out.len() + range.len();
    match text[range.start..].first_chunk::<SHORT_COPY>() {
        Some(chunk) if range.len() <= chunk.len() => out.extend_from_slice(chunk),
        _ => out.extend_from_slice(&text[range]),
    }
    out.truncate(end);
}

/// The numbers of one function's unnamed values.
#[derive(Default)]
pub(super) struct LocalNumbers {
    pub params: Vec<u32>,
    pub blocks: Vec<u32>,
    pub insts: Vec<u32>,
}

impl LocalNumbers {
    pub fn assign(&mut self, body: &Body) {
        let mut next = 0;
        let mut number = |is_unnamed: bool| {
            next += u32::from(is_unnamed);
            next.wrapping_sub(1)
        };
        self.params.clear();
        self.params.extend(body.params.iter().map(|param| number(param.name.is_none())));
        self.blocks.resize(body.blocks.len(), 0);
        self.insts.resize(body.insts.len(), 0);
        for block in body.blocks() {
            self.blocks[block.index()] = number(body[block].name.is_none());
            for id in body.block_insts(block) {
                self.insts[id.index()] =
                    number(body[id].name.is_none() && body[id].ty != TypeId::VOID);
            }
        }
    }
}

pub(super) struct Printer<'m> {
    pub module: &'m Module,
    pub out: Template,
    /// Once it is known, numbers are printed in place of holes.
    pub numbering: Option<&'m Numbering>,
    pub program_space: u32,
    /// The function whose code is being printed.
    pub body: &'m Body,
    pub is_variadic: bool,
    pub locals: LocalNumbers,
    pub floats: FxHashMap<(FloatKind, [u64; 2]), String>,
    pub attribute_texts: FxHashMap<AttrSetId, Box<[u8]>>,
    pub short_words: &'static [Option<ShortWord>],
    /// The numbers in the functions whose blocks have their address taken.
    pub foreign_locals: FxHashMap<GlobalId, LocalNumbers>,
    /// For the module that this one was selected from.
    pub for_origin: Option<Box<Self>>,
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module) -> Self {
        static NO_BODY: std::sync::LazyLock<Body> = std::sync::LazyLock::new(Body::default);
        Self {
            module,
            out: Template::default(),
            numbering: None,
            program_space: DefaultSpaces::of(module).program,
            body: &NO_BODY,
            is_variadic: false,
            locals: LocalNumbers::default(),
            floats: FxHashMap::default(),
            attribute_texts: FxHashMap::default(),
            short_words: &SHORT_WORDS,
            foreign_locals: FxHashMap::default(),
            for_origin: None,
        }
    }

    pub fn numbered(module: &'m Module, numbering: &'m Numbering) -> Self {
        Self { numbering: Some(numbering), ..Self::new(module) }
    }

    pub fn enter(&mut self, body: &'m Body) {
        self.body = body;
        self.locals.assign(body);
    }

    pub fn put(&mut self, text: &str) {
        self.out.text.extend_from_slice(text.as_bytes());
    }

    /// A word and a space.
    pub fn word(&mut self, word: &str) {
        self.put(word);
        self.put(" ");
    }

    /// `word` and a space, if `present`.
    pub fn word_if(&mut self, present: bool, word: &str) {
        if present {
            self.word(word);
        }
    }

    pub fn number(&mut self, number: impl itoa::Integer + TryInto<u32>) {
        match number.try_into() {
            Ok(small) => digits::push_u32(&mut self.out.text, small),
            Err(_) => digits::push_any(&mut self.out.text, number),
        }
    }

    #[inline(always)]
    pub fn hole(&mut self, sigil: &str, hole: Hole) {
        self.put(sigil);
        match self.numbering {
            Some(numbering) => digits::push_u32(&mut self.out.text, numbering.number(hole)),
            None => self.out.holes.push((self.out.text.len(), hole)),
        }
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            print(self, item);
        }
    }

    /// The text so far, for a message, where the module is not numbered.
    pub fn into_message(self) -> String {
        let Template { mut text, holes, .. } = self.out;
        for (at, hole) in holes.into_iter().rev() {
            let number = match hole {
                Hole::Struct(ty)
                    if let crate::Type::Named(crate::StructName::Numbered(number)) =
                        self.module.ty(ty) =>
                {
                    number.to_string()
                }
                _ => "?".into(),
            };
            text.splice(at..at, number.into_bytes());
        }
        text.into_iter().map(char::from).collect()
    }
}
