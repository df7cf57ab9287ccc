//! Bitcode, as LLVM 15 to 23 write it.
//!
//! [`stream`] is the container of blocks and records. [`read`] and [`mod@write`] map those records to
//! and from the model.

mod attribute_values;
mod codes;
mod dialect;
mod flags;
mod memory_effects;
mod read;
mod stream;
mod write;

use std::fmt;

pub(crate) use self::read::{UnreadBodies, open};
use crate::{Attribute, Module, Op, ParseError};

/// Why some bytes are not a module in bitcode. It displays as the place and the message.
#[derive(Clone, Debug, thiserror::Error)]
pub struct BitcodeError(Box<Fault>);

#[derive(Clone, Debug)]
struct Fault {
    message: String,
    place: Option<Place>,
}

/// A record, or the spot between two.
#[derive(Clone, Copy, Debug)]
struct Place {
    offset: usize,
    block: u32,
    code: Option<u32>,
}

impl BitcodeError {
    #[cold]
    fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Fault { message: message.into(), place: None }))
    }

    /// The innermost place is the one that is kept.
    #[cold]
    fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offset in the input of the byte in which the faulty record starts.
    pub fn offset(&self) -> usize {
        self.0.place.map_or(0, |place| place.offset)
    }
}

impl fmt::Display for BitcodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bitcode at offset {}", self.offset())?;
        if let Some(Place { block, code: Some(code), .. }) = self.0.place {
            write!(f, ", record {code} of the {} block", codes::block::name(block))?;
        }
        write!(f, ": {}", self.message())
    }
}

/// Why some bytes are not a module.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// They are text, with this fault.
    #[error(transparent)]
    Text(#[from] ParseError),
    /// They are bitcode, with this fault.
    #[error(transparent)]
    Bitcode(#[from] BitcodeError),
}

/// A module holds something that the wanted form cannot express, such as a word from a newer LLVM
/// whose number is unknown, or a vendor's numbered attribute whose name is unknown.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct EncodeError(Box<str>);

impl EncodeError {
    #[cold]
    fn in_bitcode(what: impl fmt::Display) -> Self {
        Self(format!("{what} cannot be written as bitcode").into())
    }
}

/// An attribute whose number is unknown is carried as a word that no text can spell: this and the number.
pub(crate) const UNNAMED_ATTRIBUTE: &str = "?";

pub(crate) fn is_bitcode(source: &[u8]) -> bool {
    source.starts_with(codes::MAGIC) || source.starts_with(codes::WRAPPER_MAGIC)
}

/// Bitcode.
impl Module {
    /// Reads text or bitcode, whichever the bytes are.
    pub fn read(source: impl AsRef<[u8]>) -> Result<Self, ReadError> {
        let source = source.as_ref();
        if is_bitcode(source) { Ok(Self::from_bitcode(source)?) } else { Ok(Self::parse(source)?) }
    }

    /// Reads bitcode. As with `opt`, use-list orders and a summary are dropped.
    pub fn from_bitcode(source: impl AsRef<[u8]>) -> Result<Self, BitcodeError> {
        read::read(source.as_ref())
    }

    /// Whether the module, or the one from which it was selected, was read from bitcode.
    pub(crate) fn is_from_bitcode(&self) -> bool {
        self.dialect.is_some()
    }

    /// The module as bitcode, without use-list orders or a summary.
    ///
    /// If it was read from bitcode, the LLVM which wrote that reads the result. Otherwise LLVM 15 to 23
    /// do, as far as they know what is in it.
    pub fn to_bitcode(&self) -> Result<Vec<u8>, EncodeError> {
        write::write(self)
    }

    /// Fails if the module uses an attribute that is known only by its number, or its text is endless.
    pub(crate) fn check_spellable(&self) -> Result<(), EncodeError> {
        if self.dialect.as_ref().is_some_and(|dialect| dialect.is_too_large_for_text) {
            let message = "a constant repeats its parts more often than the limit for text, so only bitcode can hold it";
            return Err(EncodeError(message.into()));
        }
        if !self.dialect.as_ref().is_some_and(|dialect| dialect.has_unnamed_attributes) {
            return Ok(());
        }
        for (id, global) in self.globals() {
            let calls =
                global.body().into_iter().flat_map(|body| body.insts().map(|inst| body[inst].op));
            let calls = calls.filter_map(|op| {
                if let Op::Call(_, signature) = op { Some(signature) } else { None }
            });
            let signatures = calls.chain(global.function().map(|function| function.signature));
            let sets = signatures
                .flat_map(|signature| self.signature(signature).sets())
                .chain([self.global_attributes(id)]);
            for attribute in sets.flat_map(|set| self.attributes(set)) {
                if let Attribute::Word(name, _) = attribute
                    && let Some(number) = self.text(*name).strip_prefix(UNNAMED_ATTRIBUTE)
                {
                    let name = self.global_name(id);
                    let message = format!(
                        "@{name} uses attribute number {number}, whose name is unknown, so only bitcode can hold it"
                    );
                    return Err(EncodeError(message.into()));
                }
            }
        }
        Ok(())
    }
}
