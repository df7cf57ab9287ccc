//! Help, version and errors of the commands that have the syntax of LLVM's tools.

use std::ffi::OsString;

use kerf_launcher::command_line::response_file;
use kerf_launcher::command_line::syntax::{NotUnderstood, Opt, Syntax};

use crate::failure::{Failure, Result};
use crate::files::{inputs, output};

/// The settings and the positional arguments. `--help` and `--version` are answered here.
pub fn parse<S: Default>(
    syntax: &Syntax<S>,
    tool: &str,
    args: &[OsString],
) -> Result<(S, Vec<OsString>)> {
    syntax.interpret(expand(args)?).map_err(|reason| answer(syntax, tool, reason))
}

/// The arguments with their response files read.
pub fn expand(args: &[OsString]) -> Result<Vec<OsString>> {
    response_file::expand(args, &inputs::open).map_err(Failure::Usage)
}

/// The options in their form with two dashes, which is all that a completion script can offer.
pub fn for_completion<S>(syntax: &Syntax<S>) -> Vec<clap::Arg> {
    let describe = |option: &Opt<S>| {
        let arg = clap::Arg::new(option.name).long(option.name).help(option.help);
        match option.placeholder() {
            None => arg.action(clap::ArgAction::SetTrue),
            Some(placeholder) => arg.value_name(placeholder),
        }
    };
    syntax.options.iter().map(describe).collect()
}

/// Prints the help or the version, or else words the error as LLVM does.
pub fn answer<S>(syntax: &Syntax<S>, tool: &str, reason: NotUnderstood) -> Failure {
    let print = |text: String| {
        output::to_stdout(|out| out.write_all(text.as_bytes())).err().unwrap_or(Failure::Finished)
    };
    Failure::Usage(match reason {
        NotUnderstood::Help => return print(help(syntax, tool)),
        NotUnderstood::Version => return print(format!("kerf {}\n", env!("CARGO_PKG_VERSION"))),
        NotUnderstood::Unknown(_) => format!("{reason}.  Try: '{tool} --help'"),
        NotUnderstood::Refused { .. } => reason.to_string(),
        NotUnderstood::NoOperand => format!("error: {reason}.  Try: '{tool} --help'"),
        NotUnderstood::TooManyOperands => {
            format!(
                "{reason}\nCan specify at most {} positional arguments: See: {tool} --help",
                syntax.max_operands
            )
        }
    })
}

fn help<S>(syntax: &Syntax<S>, tool: &str) -> String {
    let Syntax { about, operands, options, examples, .. } = syntax;
    let usage = |option: &Opt<S>| match option.placeholder() {
        None => format!("-{}", option.name),
        Some(placeholder) => format!("-{}={placeholder}", option.name),
    };
    let mut rows: Vec<_> = options.iter().map(|option| (usage(option), option.help)).collect();
    rows.push(("@FILE".to_owned(), "Read more arguments from FILE"));
    rows.push(("-help".to_owned(), "Print this help"));
    rows.push(("-version".to_owned(), "Print the version"));
    let width = rows.iter().map(|(usage, _)| usage.len()).max().unwrap_or(0);

    let mut text = format!("{about}\n\nUsage: {tool} [OPTIONS] {operands}\n\nOptions:\n");
    text.extend(rows.iter().map(|(usage, help)| format!("  {usage:width$}  {help}\n")));
    text += "\nExamples:\n";
    text.extend(examples.iter().map(|example| format!("  {tool} {example}\n")));
    text
}
