//! The grammar's actions. A builder lowers one stretch of the input into a [`Fragment`].

mod attributes;
mod calls;
mod code;
mod constants;
mod globals;
mod instructions;
mod locals;
mod metadata;
mod patterns;
mod types;

use std::cell::RefCell;
use std::rc::Rc;
use std::str::FromStr;

use rustc_hash::FxHashMap;

pub(super) use self::attributes::Piece;
pub(super) use self::calls::CallHead;
pub(super) use self::constants::{Bracket, Raw, RawKind};
use super::error::{Fault, Result, quote};
use super::fragment::{Fragment, Key};
use super::lexer::Span;
use super::shapes::Shapes;
use crate::model::strings::{as_plain, unescape};
use crate::{Attachment, ConstId, Field, GlobalId, Module, Operand, Symbol, TypeId};

/// Where a list starts on one of the builder's stacks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark(u32);

impl Mark {
    fn of<T>(stack: &[T]) -> Self {
        Self(stack.len() as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }

    pub fn distance(self, from: Self) -> u32 {
        self.0 - from.0
    }
}

/// An operand and its type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Typed {
    pub ty: TypeId,
    pub operand: Operand,
}

/// What the top of a file tells the stretches below it.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// `%name = type i32`, which old files have for types other than structs.
    pub aliases: FxHashMap<TypeId, TypeId>,
    pub spaces: crate::layout::DefaultSpaces,
    /// Whether [`Fragment::statements`] is filled.
    pub notes_statements: bool,
}

pub(super) struct Builder<'s> {
    source: &'s [u8],
    pub module: Module,
    pub context: Context,
    pub fragment: Fragment,

    types: Vec<TypeId>,
    numbers: Vec<u32>,
    constants: Vec<ConstId>,
    fields: Vec<Field>,
    attributes: attributes::Lists<'s>,
    /// The attachments of the global that is being read.
    attachments: Vec<Attachment>,
    code: code::Code,
    call: calls::Pending<'s>,
    patterns: patterns::Patterns,
}

impl<'s> Builder<'s> {
    pub fn new(
        source: &'s [u8],
        module: Module,
        context: Context,
        shapes: Option<Rc<RefCell<Shapes>>>,
    ) -> Self {
        Self {
            source,
            module,
            context,
            fragment: Fragment::default(),
            types: Vec::new(),
            numbers: Vec::new(),
            constants: Vec::new(),
            fields: Vec::new(),
            attributes: attributes::Lists::default(),
            attachments: Vec::new(),
            code: code::Code::default(),
            call: calls::Pending::default(),
            patterns: patterns::Patterns::new(shapes),
        }
    }

    fn bytes(&self, at: Span) -> &'s [u8] {
        &self.source[at.range()]
    }

    /// The text of a token that can only be ASCII.
    fn text(&self, at: Span) -> &'s str {
        str::from_utf8(self.bytes(at)).unwrap_or_default()
    }

    #[cold]
    fn expected<T>(&self, what: &str, at: Span) -> Result<T> {
        Err(Fault::new(at, format!("expected {what}, found {}", quote(self.source, at))))
    }

    fn number<T: FromStr>(&self, at: Span, what: &str) -> Result<T> {
        self.text(at).parse().or_else(|_| self.expected(what, at))
    }

    /// The number after a sigil such as `%` or `!`, if any.
    fn id_number(&self, at: Span) -> Result<u32> {
        let digits = self.bytes(at);
        let digits = if digits[0].is_ascii_digit() { digits } else { &digits[1..] };
        match decimal(digits.strip_suffix(b":").unwrap_or(digits)).map(u32::try_from) {
            Some(Ok(number)) => Ok(number),
            _ => self.expected("a number below 4294967296", at),
        }
    }

    pub fn word(&mut self, at: Span) -> Symbol {
        self.module.strings.intern(self.text(at))
    }

    /// Interns a name that may be quoted and may hold escapes.
    fn spelled(&mut self, text: &[u8]) -> Symbol {
        let text = if let [b'"', inner @ .., b'"'] = text { inner } else { text };
        match as_plain(text) {
            Some(text) => self.module.strings.intern(text),
            None => self.module.intern(unescape(text)),
        }
    }

    pub fn string(&mut self, at: Span) -> Symbol {
        self.spelled(self.bytes(at))
    }

    /// The name after a sigil.
    fn name(&mut self, at: Span) -> Symbol {
        self.spelled(&self.bytes(at)[1..])
    }

    fn key(&mut self, at: Span) -> Result<Key> {
        if self.bytes(at)[1].is_ascii_digit() {
            return self.id_number(at).map(Key::Number);
        }
        match self.name(at) {
            Symbol::EMPTY => self.expected("a name that is not empty", at),
            name => Ok(Key::Name(name)),
        }
    }

    /// Stands for a global until the fragments are stitched: see [`Fragment`].
    pub fn global_key(&mut self, at: Span) -> Result<GlobalId> {
        let symbol = match self.key(at)? {
            Key::Name(name) => name,
            // A name cannot start with a bare quote, so this meets none.
            Key::Number(number) => self.module.strings.intern(&format!("\"{number}")),
        };
        Ok(GlobalId::new(symbol.index()))
    }

    pub fn number_mark(&self) -> Mark {
        Mark::of(&self.numbers)
    }

    pub fn list_number(&mut self, at: Span) -> Result<()> {
        self.numbers.push(self.number(at, "an unsigned 32-bit number")?);
        Ok(())
    }
}

/// The value of up to 18 decimal digits.
fn decimal(digits: &[u8]) -> Option<u64> {
    let push = |value: u64, digit: &u8| {
        digit.is_ascii_digit().then(|| value * 10 + u64::from(digit - b'0'))
    };
    if matches!(digits.len(), 1..=18) { digits.iter().try_fold(0, push) } else { None }
}
