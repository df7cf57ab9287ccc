//! `kerf llvm-link`, which is `llvm-link`.

use std::ffi::OsString;
use std::path::PathBuf;

use anstream::ColorChoice;

use super::StandIn;
use crate::failure::Result;
use crate::files::ir_file::Format;
use crate::files::link_input::{Accepted, OtherMembers};
use crate::llvm_args;
use crate::pipeline::link_job::{LinkJob, LinkSettings};
use crate::process::threads::Threads;
use kerf_launcher::command_line::common::{self, Common};
use kerf_launcher::command_line::syntax::{NotUnderstood, Opt, Syntax};

pub const COMMAND: StandIn = StandIn {
    command: "llvm-link",
    program: Some("llvm-link"),
    about: SYNTAX.about,
    options: || llvm_args::for_completion(&SYNTAX),
    run,
};

/// A command line that kerf can honour in full.
struct Request {
    job: LinkJob,
    threads: Threads,
    colour: Option<ColorChoice>,
}

#[derive(Default)]
struct Settings {
    common: Common,
    link: LinkSettings,
    colour: Option<ColorChoice>,
}

impl AsMut<Common> for Settings {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

const NO_THIN_LTO: &str = "kerf does not import functions by a ThinLTO summary";
const NO_USE_LISTS: &str = "kerf does not keep the order of use lists";

const SYNTAX: Syntax<Settings> = Syntax {
    about: "Link modules, with the command line of llvm-link",
    operands: "INPUT...",
    max_operands: usize::MAX,
    options: &[
        common::output_option("FILE", "The file to write [default: standard output]"),
        common::text_option(),
        Opt::flag("f", "Allow bitcode on a terminal", |settings, on| {
            settings.link.allows_terminal = on
        }),
        Opt::flag(
            "only-needed",
            "After the first input, take only what is needed",
            |settings, on| settings.link.only_needed = on,
        ),
        Opt::flag(
            "internalize",
            "After the first input, make definitions internal",
            |settings, on| settings.link.internalize = on,
        ),
        Opt::value(
            "override",
            "FILE",
            "An input that replaces earlier definitions",
            |settings, path| {
                settings.link.overrides.push(path.into());
                Ok(())
            },
        ),
        Opt::flag("ignore-non-bitcode", "Skip an archive's other members", |settings, on| {
            let others = if on { OtherMembers::Skipped } else { OtherMembers::Refused };
            settings.link.accepted = Accepted::Modules(others)
        }),
        Opt::flag("suppress-warnings", "Print no warnings", |settings, on| {
            settings.link.verbosity.hides_warnings = on
        }),
        Opt::flag("v", "Name each input as it is linked", |settings, on| {
            settings.link.verbosity.names_inputs = on
        }),
        Opt::flag("d", "Also print the result to standard error", |settings, on| {
            settings.link.prints_to_stderr = on
        }),
        Opt::flag("color", "Colour the messages, or with =false do not", |settings, on| {
            settings.colour = Some(if on { ColorChoice::Always } else { ColorChoice::Never })
        }),
        Opt::flag("disable-verify", "Trust that the result is valid", |settings, on| {
            settings.link.skips_verifier = on
        }),
        Opt::flag("disable-lazy-loading", "Accepted; the result is the same", |_, _| {}),
        common::jobs_option(),
        common::timings_option(),
        Opt::refused_flag("disable-debug-info-type-map", "kerf always merges debug types"),
        Opt::refused_flag("preserve-bc-uselistorder", NO_USE_LISTS),
        Opt::refused_flag("preserve-ll-uselistorder", NO_USE_LISTS),
        Opt::value("import", "FUNCTION:FILE", NO_THIN_LTO, |_, _| Err(NO_THIN_LTO.into())),
        Opt::value("summary-index", "FILE", NO_THIN_LTO, |_, _| Err(NO_THIN_LTO.into())),
    ],
    examples: &["a.bc b.bc -o linked.bc", "-only-needed linked.bc libdevice.a -o app.bc"],
};

fn parse(args: Vec<OsString>) -> Result<Request, NotUnderstood> {
    let (Settings { common, mut link, colour }, operands) = SYNTAX.interpret(args)?;
    if operands.is_empty() {
        return Err(NotUnderstood::NoOperand);
    }
    link.inputs = operands.into_iter().map(PathBuf::from).collect();
    let (output, format) =
        (common.output.clone().unwrap_or("-".into()), Format::from_flag(common.text));
    Ok(Request {
        job: LinkJob { settings: link, output, format },
        threads: Threads::of(&common),
        colour,
    })
}

fn request(tool: &str, args: &[OsString]) -> Result<Request> {
    parse(llvm_args::expand(args)?).map_err(|reason| llvm_args::answer(&SYNTAX, tool, reason))
}

fn run(tool: &str, args: &[OsString]) -> Result {
    let request = request(tool, args)?;
    if let Some(choice) = request.colour {
        choice.write_global();
    }
    request.threads.run(|| request.job.run().map(std::mem::forget))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(line: &str) -> Result<LinkJob, NotUnderstood> {
        parse(line.split_whitespace().map(OsString::from).collect()).map(|settings| settings.job)
    }

    #[test]
    fn the_drivers_command_line_is_understood() {
        let job = job("-only-needed a.bc lib.bc -o out.bc --suppress-warnings").unwrap();
        assert_eq!(job.settings.inputs, ["a.bc", "lib.bc"].map(PathBuf::from));
        assert!(job.settings.only_needed && job.settings.verbosity.hides_warnings);
        assert_eq!((job.output, job.format), ("out.bc".into(), Format::Bitcode));
    }

    #[test]
    fn what_kerf_cannot_honour_is_not_understood() {
        assert_eq!(job("a.bc --sparkly"), Err(NotUnderstood::Unknown("--sparkly".into())));
        assert_eq!(job("a.bc --help"), Err(NotUnderstood::Help));
        assert_eq!(job("-o out.bc"), Err(NotUnderstood::NoOperand));
        for option in ["-import=f:b.bc", "-preserve-bc-uselistorder", "-o"] {
            let outcome = job(&format!("a.bc {option}"));
            assert!(matches!(outcome, Err(NotUnderstood::Refused { .. })), "{option}");
        }
        assert_eq!(job("a.bc -preserve-bc-uselistorder=false"), job("a.bc"));
    }
}
