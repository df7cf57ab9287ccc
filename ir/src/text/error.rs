//! What is wrong with a text, and where.

use std::ops::Range;

use super::lexer::{Span, Token};

/// Why a text is not LLVM IR. It displays as `LINE:COLUMN: message`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ParseError {
    message: String,
    line: usize,
    column: usize,
    labels: Vec<Label>,
}

/// A place in the input that a [`ParseError`] concerns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Label {
    /// Byte offsets in the input.
    pub span: Range<usize>,
    /// What to say at that place; may be empty.
    pub note: String,
}

impl ParseError {
    pub(super) fn new(source: &[u8], fault: Fault) -> Self {
        let before = &source[..fault.labels[0].span.start];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let start = memchr::memrchr(b'\n', before).map_or(super::bom_len(before), |at| at + 1);
        Self {
            message: fault.message,
            line,
            column: before.len() - start + 1,
            labels: fault.labels,
        }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line of the fault, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column of the fault in bytes, from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The place of the fault, then any related places, such as an earlier definition.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }
}

/// An error whose line is not worked out yet. It travels boxed, to keep the parser's results small.
#[derive(Debug)]
pub(crate) struct Fault {
    message: String,
    labels: Vec<Label>,
}

pub(crate) type Result<T> = std::result::Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub fn new(at: Span, message: impl Into<String>) -> Box<Self> {
        let labels = vec![Label { span: at.range(), note: String::new() }];
        Box::new(Self { message: message.into(), labels })
    }

    #[cold]
    pub fn undefined(source: &[u8], at: Span) -> Box<Self> {
        Self::new(at, format!("{} is used but never defined", quote(source, at)))
    }

    #[cold]
    pub fn redefined(source: &[u8], at: Span, first: Span) -> Box<Self> {
        let mut fault = Self::new(at, format!("{} is defined twice", quote(source, at)));
        fault.labels[0].note = "defined again here".into();
        fault.labels.push(Label { span: first.range(), note: "first defined here".into() });
        fault
    }

    #[cold]
    pub fn mistyped(source: &[u8], at: Span, actual: &str, used: &str) -> Box<Self> {
        Self::new(at, format!("{} has type `{actual}` but is used as `{used}`", quote(source, at)))
    }

    /// For the character at `start`, with which no token begins.
    pub fn stray(source: &[u8], start: usize) -> Box<Self> {
        let head = &source[start..source.len().min(start + 4)];
        let (what, len) =
            match head.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
                Some(char) if char.is_ascii_graphic() => (format!("`{char}`"), 1),
                Some('\u{a0}') => ("no-break space".to_owned(), 2),
                Some(char) => (format!("character U+{:04X}", u32::from(char)), char.len_utf8()),
                None => (format!("byte 0x{:02X}", head[0]), 1),
            };
        Self::new(Span::new(start as u32, (start + len) as u32), format!("unexpected {what}"))
    }

    pub fn from_grammar(
        source: &[u8],
        error: lalrpop_util::ParseError<u32, Token, Box<Self>>,
    ) -> Box<Self> {
        use lalrpop_util::ParseError::*;
        let (at, found, expected) = match error {
            User { error } => return error,
            // A token such as `@x =` falls apart at a stray byte, which is then the cause.
            UnrecognizedToken { token: (.., end), .. }
                if let rest = source[end as usize..].trim_ascii_start()
                    && rest.first().is_some_and(|byte| !byte.is_ascii()) =>
            {
                return Self::stray(source, source.len() - rest.len());
            }
            UnrecognizedToken { token: (start, _, end), expected } => {
                (Span::new(start, end), quote(source, Span::new(start, end)), expected)
            }
            UnrecognizedEof { location, expected } => {
                (Span::new(location, location), "the end of the input".into(), expected)
            }
            ExtraToken { token: (location, ..) } | InvalidToken { location } => {
                return Self::new(Span::new(location, location), "unexpected text");
            }
        };
        Self::new(at, format!("expected {}, found {found}", in_words(&expected)))
    }
}

/// A piece of the input for a message: on one line, and cut if it is long.
pub(super) fn quote(source: &[u8], at: Span) -> String {
    const MOST: usize = 100;
    let text = &source[at.range()];
    let shown = text[..text.len().min(MOST)].escape_ascii().to_string();
    let shown = shown.replace("\\\"", "\"").replace("\\\\", "\\");
    format!("`{shown}{}`", if text.len() > MOST { "..." } else { "" })
}

/// Each phrase stands for its terminals whenever the first of them is expected.
const PHRASES: &[(&str, &str)] = &[
    (
        "a definition or declaration",
        "declare define attributes source_filename target module \
      GlobalDef LocalDef NodeDef MetadataDef ComdatName Summary uselistorder uselistorder_bb",
    ),
    (
        "an instruction",
        "load store ret br switch indirectbr resume unreachable cleanupret catchret \
      catchswitch call invoke callbr phi va_arg extractvalue insertvalue alloca fence cmpxchg \
      atomicrmw getelementptr landingpad Binary Cast Plain Pad Compare Tail LocalDef DebugRecord \
      Label uselistorder Attachment",
    ),
    (
        "a value",
        "zeroinitializer null none undef poison splat blockaddress dso_local_equivalent \
      no_cfi ptrauth asm Bool Int Float Bytes Global Local Binary Cast Plain Compare getelementptr \
      [ { < <{ ( * addrspace",
    ),
    ("a type", "CommonType RareType PointerIn Local void metadata target [ { < <{ Flag"),
    ("metadata", "NodeNumber NodeKind ArgList ! null distinct"),
    ("an attribute", "align Word String Group cc addrspace comdat StringField DataField"),
];

const CLASSES: &[(&str, &str)] = &[
    ("Local", "a `%name`"),
    ("Global", "an `@name`"),
    ("ComdatName", "a `$name`"),
    ("MetadataName", "an attachment"),
    ("Attachment", "an attachment"),
    ("Group", "an attribute group such as `#0`"),
    ("Label", "a `name:`"),
    ("String", "a string"),
    ("Int", "an integer"),
    ("Word", "a keyword"),
    ("Bool", "`true` or `false`"),
    ("Flag", "a flag"),
    ("Variable", "`global` or `constant`"),
    ("Clause", "`catch` or `filter`"),
];

/// Sums up the grammar's terminals in a few words.
fn in_words(expected: &[String]) -> String {
    let all: Vec<_> = expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
    let mut rest = all.clone();
    let mut words = Vec::new();
    for (phrase, terminals) in PHRASES {
        let terminals: Vec<_> = terminals.split_whitespace().collect();
        // A lone `align` after a comma is no attribute.
        if all.contains(&terminals[0]) && (terminals[0] != "align" || all.contains(&"String")) {
            rest.retain(|terminal| !terminals.contains(terminal));
            words.push((*phrase).to_owned());
        }
    }
    // Any type could go on as a pointer or function type, which is rarely what was meant.
    if all.contains(&"*") {
        rest.retain(|terminal| !["*", "(", "addrspace"].contains(terminal));
    }
    for terminal in rest {
        match CLASSES.iter().find(|&&(class, _)| class == terminal) {
            Some((_, class)) => words.push((*class).to_owned()),
            None if terminal.starts_with(char::is_uppercase) => {}
            None => words.push(format!("`{terminal}`")),
        }
    }
    match words.split_last() {
        None => "something else".into(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
