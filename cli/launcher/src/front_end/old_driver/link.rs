//! The job of `llvm-link`.

use std::path::PathBuf;

use clap_lex::OsStrExt;
use kerf_ir::LinkOptions;

use super::Described;
use crate::Job;
use crate::command_line::syntax::{Opt, Syntax};
use crate::steps::{Link, LinkInput, Reason};
use crate::workspace::Format;

#[derive(Default)]
struct LinkArguments {
    options: LinkOptions,
    hides_warnings: bool,
    is_text: bool,
    output: Option<PathBuf>,
}

/// The options that drivers give `llvm-link`.
const LINK_SYNTAX: Syntax<LinkArguments> = Syntax::of(&[
    Opt::path("o", |link, path| link.output = Some(path)),
    Opt::switch("S", |link, on| link.is_text = on),
    Opt::switch("only-needed", |link, on| link.options.only_needed = on),
    Opt::switch("internalize", |link, on| link.options.internalize = on),
    Opt::switch("suppress-warnings", |link, on| link.hides_warnings = on),
]);

pub(super) fn describe(job: &Job) -> Described {
    let (given, operands) =
        LINK_SYNTAX.interpret(job.args.clone()).map_err(|error| error.to_string())?;
    let input = |operand: &std::ffi::OsString| match operand.strip_prefix("@") {
        Some(list) => LinkInput::List(list.into()),
        None => LinkInput::Module(operand.into()),
    };
    Ok(Box::new(Link {
        inputs: operands.iter().map(input).collect(),
        options: given.options,
        shows_warnings: !given.hides_warnings,
        output: given.output.filter(|_| !operands.is_empty()).ok_or(Reason::None)?,
        format: if given.is_text { Format::Text } else { Format::Bitcode },
    }))
}
