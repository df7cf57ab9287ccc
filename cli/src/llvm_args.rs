//! The option syntax of LLVM's tools, for the commands that stand in for one.
//!
//! An option has one or two dashes. Its value follows `=` or, unless it is a flag, is the next
//! argument. A command is a table of options, each of which stores into the command's settings.

use std::ffi::{OsStr, OsString};

use clap_lex::OsStrExt;

use crate::failure::{Failure, Result};
use crate::files::{output, response_file};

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
    name: &'static str,
    help: &'static str,
    kind: Kind<S>,
}

/// Stores a value, or says what is wrong with it.
type Store<S> = fn(&mut S, &OsStr) -> Result<(), String>;

enum Kind<S> {
    Flag(fn(&mut S, bool)),
    /// A flag that can only be off. Its help says why.
    RefusedFlag,
    Value {
        placeholder: &'static str,
        store: Store<S>,
    },
}

/// Why a command line gives no settings.
#[derive(Debug, PartialEq, Eq)]
pub enum NotUnderstood {
    Help,
    Version,
    Unknown(OsString),
    Refused { option: &'static str, problem: String },
    NoOperand,
    TooManyOperands,
}

impl<S> Opt<S> {
    pub const fn flag(name: &'static str, help: &'static str, store: fn(&mut S, bool)) -> Self {
        Self { name, help, kind: Kind::Flag(store) }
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
        match self.kind {
            Kind::Flag(store) => value.map_or(Ok(true), boolean).map(|on| store(settings, on)),
            Kind::RefusedFlag if value.map_or(Ok(true), boolean)? => Err(self.help.to_owned()),
            Kind::RefusedFlag => Ok(()),
            Kind::Value { store, .. } => store(
                settings,
                &value.map(OsStr::to_owned).or_else(next).ok_or("requires a value!")?,
            ),
        }
    }

    fn usage(&self) -> String {
        match self.kind {
            Kind::Flag(_) | Kind::RefusedFlag => format!("-{}", self.name),
            Kind::Value { placeholder, .. } => format!("-{}={placeholder}", self.name),
        }
    }
}

impl<S: Default> Syntax<S> {
    /// The options in their form with two dashes, which is all that a completion script can offer.
    pub fn for_completion(&self) -> Vec<clap::Arg> {
        let describe = |option: &Opt<S>| {
            let arg = clap::Arg::new(option.name).long(option.name).help(option.help);
            match option.kind {
                Kind::Flag(_) | Kind::RefusedFlag => arg.action(clap::ArgAction::SetTrue),
                Kind::Value { placeholder, .. } => arg.value_name(placeholder),
            }
        };
        self.options.iter().map(describe).collect()
    }

    /// The settings and the positional arguments. `--help` and `--version` are answered here.
    pub fn parse(&self, tool: &str, args: &[OsString]) -> Result<(S, Vec<OsString>)> {
        self.interpret(response_file::expand(args)?).map_err(|it| self.answer(tool, it))
    }

    /// As [`Syntax::parse`], but it reads no response file and prints nothing.
    pub fn interpret(&self, args: Vec<OsString>) -> Result<(S, Vec<OsString>), NotUnderstood> {
        let (mut settings, mut operands) = (S::default(), Vec::new());
        let mut args = args.into_iter();
        while let Some(arg) = args.next() {
            if arg == "--" {
                operands.extend(args.by_ref());
            } else if let Some(option) = arg.strip_prefix("-").filter(|it| !it.is_empty()) {
                let option = option.strip_prefix("-").unwrap_or(option);
                let (name, value) = name_and_value(option);
                let Some(option) = self.options.iter().find(|it| name == it.name) else {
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

    /// Prints the help or the version, or else words the error as LLVM does.
    pub fn answer(&self, tool: &str, reason: NotUnderstood) -> Failure {
        let print = |text: String| {
            output::to_stdout(|out| out.write_all(text.as_bytes()))
                .err()
                .unwrap_or(Failure::Finished)
        };
        Failure::Usage(match reason {
            NotUnderstood::Help => return print(self.help(tool)),
            NotUnderstood::Version => {
                return print(format!("kerf {}\n", env!("CARGO_PKG_VERSION")));
            }
            NotUnderstood::Unknown(arg) => {
                format!("Unknown command line argument '{}'.  Try: '{tool} --help'", arg.display())
            }
            NotUnderstood::Refused { option, problem } => {
                let dashes = if option.len() == 1 { "-" } else { "--" };
                format!("for the {dashes}{option} option: {problem}")
            }
            NotUnderstood::NoOperand => format!("error: there is no input.  Try: '{tool} --help'"),
            NotUnderstood::TooManyOperands => format!(
                "Too many positional arguments specified!\n\
                 Can specify at most {} positional arguments: See: {tool} --help",
                self.max_operands
            ),
        })
    }

    fn help(&self, tool: &str) -> String {
        let Self { about, operands, .. } = self;
        let mut rows: Vec<_> = self.options.iter().map(|it| (it.usage(), it.help)).collect();
        rows.push(("@FILE".to_owned(), "Read more arguments from FILE"));
        rows.push(("-help".to_owned(), "Print this help"));
        rows.push(("-version".to_owned(), "Print the version"));
        let width = rows.iter().map(|(usage, _)| usage.len()).max().unwrap_or(0);

        let mut text = format!("{about}\n\nUsage: {tool} [OPTIONS] {operands}\n\nOptions:\n");
        text.extend(rows.iter().map(|(usage, help)| format!("  {usage:width$}  {help}\n")));
        text += "\nExamples:\n";
        text.extend(self.examples.iter().map(|example| format!("  {tool} {example}\n")));
        text
    }
}

fn name_and_value(option: &OsStr) -> (&OsStr, Option<&OsStr>) {
    let starts_with_digit =
        |it: &&OsStr| it.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit);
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
        .map(|&(_, it)| it)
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
