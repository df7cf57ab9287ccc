//! The option syntax of LLVM's tools.
//!
//! An option has one or two dashes. Its value follows `=` or, unless it is a flag, is the next
//! argument. A command is a table of options, each of which stores into the command's settings.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap_lex::OsStrExt;

/// A command line that fills in settings of type `S`.
pub struct Syntax<S: 'static> {
    pub about: &'static str,
    /// The positional arguments, as the help shows them.
    pub operands: &'static str,
    pub max_operands: usize,
    pub options: &'static [Opt<S>],
    /// Arguments that show a typical use.
    pub examples: &'static [&'static str],
}

pub struct Opt<S> {
    pub name: &'static str,
    pub help: &'static str,
    kind: Kind<S>,
}

/// Stores a value, or says what is wrong with it.
type Store<S> = fn(&mut S, &OsStr) -> Result<(), String>;

enum Kind<S> {
    Flag(fn(&mut S, bool)),
    /// A flag that can only be off. Its help says why.
    RefusedFlag,
    Path(fn(&mut S, PathBuf)),
    Value {
        placeholder: &'static str,
        store: Store<S>,
    },
}

/// Why a command line gives no settings.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotUnderstood {
    #[error("it asks for help")]
    Help,
    #[error("it asks for the version")]
    Version,
    #[error("Unknown command line argument '{}'", .0.display())]
    Unknown(OsString),
    #[error("for the {}{option} option: {problem}", if .option.len() == 1 { "-" } else { "--" })]
    Refused { option: &'static str, problem: String },
    #[error("there is no input")]
    NoOperand,
    #[error("Too many positional arguments specified!")]
    TooManyOperands,
}

impl<S> Opt<S> {
    pub const fn flag(name: &'static str, help: &'static str, store: fn(&mut S, bool)) -> Self {
        Self { name, help, kind: Kind::Flag(store) }
    }

    /// A flag of a command line that only drivers write, and that so has no help.
    pub(crate) const fn switch(name: &'static str, store: fn(&mut S, bool)) -> Self {
        Self::flag(name, "", store)
    }

    pub(crate) const fn path(name: &'static str, store: fn(&mut S, PathBuf)) -> Self {
        Self { name, help: "", kind: Kind::Path(store) }
    }

    /// An option with a value, on such a command line.
    pub(crate) const fn word(name: &'static str, store: Store<S>) -> Self {
        Self::value(name, "", "", store)
    }

    pub const fn refused_flag(name: &'static str, reason: &'static str) -> Self {
        Self { name, help: reason, kind: Kind::RefusedFlag }
    }

    pub const fn value(
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
        store: Store<S>,
    ) -> Self {
        Self { name, help, kind: Kind::Value { placeholder, store } }
    }

    fn apply(
        &self,
        settings: &mut S,
        value: Option<&OsStr>,
        next: impl FnOnce() -> Option<OsString>,
    ) -> Result<(), String> {
        let given =
            || value.map(OsStr::to_owned).or_else(next).ok_or(String::from("requires a value!"));
        match self.kind {
            Kind::Flag(store) => value.map_or(Ok(true), boolean).map(|on| store(settings, on)),
            Kind::RefusedFlag if value.map_or(Ok(true), boolean)? => Err(self.help.to_owned()),
            Kind::RefusedFlag => Ok(()),
            Kind::Path(store) => given().map(|path| store(settings, path.into())),
            Kind::Value { store, .. } => store(settings, &given()?),
        }
    }

    /// What the help calls its value; `None` for a flag.
    pub fn placeholder(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Flag(_) | Kind::RefusedFlag => None,
            Kind::Path(_) => Some("FILE"),
            Kind::Value { placeholder, .. } => Some(placeholder),
        }
    }
}

impl<S: Default> Syntax<S> {
    /// A command line that only drivers write, with any number of operands.
    pub(crate) const fn of(options: &'static [Opt<S>]) -> Self {
        Self { about: "", operands: "", max_operands: usize::MAX, options, examples: &[] }
    }

    /// The settings and the positional arguments. It reads no response file.
    pub fn interpret(&self, args: Vec<OsString>) -> Result<(S, Vec<OsString>), NotUnderstood> {
        let (mut settings, mut operands) = (S::default(), Vec::new());
        let mut args = args.into_iter();
        while let Some(arg) = args.next() {
            if arg == "--" {
                operands.extend(args.by_ref());
            } else if let Some(option) = arg.strip_prefix("-").filter(|rest| !rest.is_empty()) {
                let option = option.strip_prefix("-").unwrap_or(option);
                let (name, value) = name_and_value(option);
                let Some(option) = self.options.iter().find(|option| name == option.name) else {
                    return Err(match name.to_str() {
                        Some("help" | "h") => NotUnderstood::Help,
                        Some("version") => NotUnderstood::Version,
                        _ => NotUnderstood::Unknown(arg),
                    });
                };
                option
                    .apply(&mut settings, value, || args.next())
                    .map_err(|problem| NotUnderstood::Refused { option: option.name, problem })?;
            } else {
                operands.push(arg);
            }
        }
        if operands.len() > self.max_operands {
            return Err(NotUnderstood::TooManyOperands);
        }
        Ok((settings, operands))
    }
}

fn name_and_value(option: &OsStr) -> (&OsStr, Option<&OsStr>) {
    let starts_with_digit =
        |rest: &&OsStr| rest.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit);
    match (option.split_once("="), option.strip_prefix("j").filter(starts_with_digit)) {
        (Some((name, value)), _) => (name, Some(value)),
        // As make takes it: `-j8`.
        (None, Some(count)) => ("j".as_ref(), Some(count)),
        (None, None) => (option, None),
    }
}

/// The meaning of a value that has to be one of some words.
pub fn choose<T: Copy>(value: &OsStr, choices: &[(&str, T)]) -> Result<T, String> {
    let choice = choices.iter().find(|(word, _)| value == *word);
    choice
        .map(|&(_, meaning)| meaning)
        .ok_or_else(|| format!("Cannot find option named '{}'!", value.display()))
}

fn boolean(value: &OsStr) -> Result<bool, String> {
    match value.to_str() {
        Some("" | "true" | "True" | "TRUE" | "1") => Ok(true),
        Some("false" | "False" | "FALSE" | "0") => Ok(false),
        _ => {
            Err(format!("'{}' is invalid value for boolean argument! Try 0 or 1", value.display()))
        }
    }
}
