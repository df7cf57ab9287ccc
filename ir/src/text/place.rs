//! Finding a part of a module in the text that it was parsed from.
//!
//! A module keeps no positions, because only an error needs them. So the text is parsed once more.

use super::builder::Context;
use super::error::{Fault, ParseError};
use super::lexer::{Span, Token, Tokens};
use super::{bom_len, parse_stretch};
use crate::Module;

/// A part of a module, by its position among its like.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// A global, and perhaps an instruction of it.
    Global { definition: usize, statement: Option<usize> },
    /// An entry of named metadata.
    Entry { list: &'static str, position: usize },
}

impl Place {
    pub fn error_in(&self, source: &[u8], message: String) -> Option<ParseError> {
        let whole = Span::new(bom_len(source) as u32, source.len().try_into().ok()?);
        let span = match *self {
            Self::Global { definition, statement } => {
                find_global(source, whole, definition, statement)
            }
            Self::Entry { list, position } => find_entry(source, whole, list, position),
        };
        Some(ParseError::new(source, *Fault::new(span?, message)))
    }
}

fn find_global(
    source: &[u8],
    whole: Span,
    definition: usize,
    statement: Option<usize>,
) -> Option<Span> {
    let context = Context { notes_statements: true, ..Context::default() };
    let fragment = parse_stretch(source, whole, Module::default(), context, None).ok()?.fragment;
    let name = fragment.definitions.get(definition)?.at;
    let mut own = fragment.statements.into_iter().filter(|statement| statement.start > name.start);
    statement.map_or(Some(name), |position| own.nth(position))
}

/// The line that defines the entry, or the list itself if the entry is spelled out in it.
fn find_entry(source: &[u8], whole: Span, list: &str, position: usize) -> Option<Span> {
    let tokens = || Tokens::new(source, whole, None).map_while(|token| Some(token.ok()?.1));
    let text = |span: Span| &source[span.range()];
    let mut rest = tokens();
    let name = rest.find_map(|token| match token {
        Token::MetadataDef(name) if text(name)[1..] == *list.as_bytes() => Some(name),
        _ => None,
    })?;
    let entries = rest.skip(2).filter(|token| *token != Token::Comma);
    let mut numbers = entries.map_while(|token| match token {
        Token::NodeNumber(number) => Some(number),
        _ => None,
    });
    let definition = numbers.nth(position).and_then(|number| {
        tokens().find_map(|token| match token {
            Token::NodeDef(defined) if text(defined) == text(number) => Some(defined),
            _ => None,
        })
    });
    definition.or(Some(name))
}
