//! `kerf module-split`, which is `sycl-module-split`.

use std::ffi::OsString;
use std::path::PathBuf;

use kerf_splitter::Pipeline;

use super::StandIn;
use crate::failure::Result;
use crate::files::image_files::{Column, ImageFiles, Table, with_suffix};
use crate::files::ir_file::{self, Format};
use crate::files::output;
use crate::llvm_args;
use crate::pipeline::splitting;
use crate::process::threads::Threads;
use crate::report::wording;
use kerf_launcher::command_line::common::{self, Common};
use kerf_launcher::command_line::syntax::Syntax;

pub const COMMAND: StandIn = StandIn {
    command: "module-split",
    program: Some("sycl-module-split"),
    about: SYNTAX.about,
    options: || llvm_args::for_completion(&SYNTAX),
    run,
};

#[derive(Default)]
struct Settings {
    common: Common,
}

impl AsMut<Common> for Settings {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

const SYNTAX: Syntax<Settings> = Syntax {
    about: "Split a module and nothing more, with the command line of sycl-module-split",
    operands: "[INPUT]",
    max_operands: 1,
    options: &[
        common::output_option("PREFIX", "The start of all file names [default: output]"),
        common::text_option(),
        common::split_option(),
        common::dependencies_option(),
        common::dynamic_linking_option(),
        common::compat_option(),
        common::prune_option(),
        common::canonical_option(),
        common::jobs_option(),
        common::timings_option(),
    ],
    examples: &["-split=kernel -S linked.ll -o images/app"],
};

fn run(tool: &str, args: &[OsString]) -> Result {
    let (settings, operands) = llvm_args::parse(&SYNTAX, tool, args)?;
    Threads::of(&settings.common).run(|| split(settings, common::input(operands)))
}

fn split(settings: Settings, input: PathBuf) -> Result {
    let mut options = settings.common.options().map_err(crate::failure::Failure::Usage)?;
    options.pipeline = Pipeline::SplitOnly;

    let module = ir_file::read(&input)?;
    let format = Format::from_flag(settings.common.text);
    let splitter = splitting::analyse(module, options)?;
    let prefix = settings.common.output.unwrap_or_else(|| "output".into());
    let files = ImageFiles {
        library_directory: None,
        replaces_earlier_split: false,
        tables: vec![Table::derived(with_suffix(&prefix, ".table"), None)],
        columns: vec![Column::Code(format), Column::EmptyProperties, Column::PaddedSymbols],
        prefix,
    };
    let warnings = files.write(&splitter, |image| wording::warnings(image, &input))?;
    output::to_stderr(&warnings.concat().concat());
    Ok(())
}
