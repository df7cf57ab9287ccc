//! `kerf spirv`

use std::ffi::{OsStr, OsString};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use kerf_launcher::command_line::common::{self, Common};
use kerf_launcher::command_line::syntax::{Opt, Syntax};
use kerf_spirv::Options;

use super::StandIn;
use crate::failure::{Failure, Result};
use crate::files::{inputs, ir_file, output};
use crate::llvm_args;
use crate::process::threads::Threads;
use crate::process::timings;

/// It gets no shim, since a driver needs the stock translator for what kerf refuses.
pub const COMMAND: StandIn = StandIn {
    command: "spirv",
    program: None,
    about: SYNTAX.about,
    options: || llvm_args::for_completion(&SYNTAX),
    run,
};

#[derive(Default)]
struct Settings {
    common: Common,
    options: Options,
}

impl AsMut<Common> for Settings {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

impl Settings {
    fn apply(&mut self, option: &str, value: &OsStr) -> Result<(), String> {
        let option = format!("-{option}={}", value.display());
        self.options.apply(&option).map_err(|error| error.to_string())
    }
}

/// An option that the library interprets.
macro_rules! translator_option {
    ($name:literal, $placeholder:literal, $help:literal) => {
        Opt::value($name, $placeholder, $help, |settings, value| settings.apply($name, value))
    };
}

const SYNTAX: Syntax<Settings> = Syntax {
    about: "Translate a module to SPIR-V, with the command line of llvm-spirv",
    operands: "[INPUT]",
    max_operands: 1,
    options: &[
        common::output_option("FILE", "The file to write [default: the input's, as .spv]"),
        translator_option!("spirv-max-version", "1.N", "The latest version to use [default: 1.6]"),
        translator_option!(
            "spirv-ext",
            "+A,-B",
            "Permit and forbid extensions, or all [default: none]"
        ),
        translator_option!(
            "spirv-debug-info-version",
            "FORM",
            "Debug info is refused unless this is nonsemantic-shader-200"
        ),
        translator_option!(
            "spirv-allow-unknown-intrinsics",
            "PREFIXES",
            "Accepted; such intrinsics are still refused"
        ),
        Opt::flag("spirv-allow-extra-diexpressions", "Accepted; that form has them all", |_, _| {}),
        common::jobs_option(),
        common::timings_option(),
    ],
    examples: &[
        "kernels.bc",
        "image.ll -o image.spv -spirv-max-version=1.5 -spirv-ext=+SPV_KHR_linkonce_odr",
    ],
};

fn run(tool: &str, args: &[OsString]) -> Result {
    let (settings, operands) = llvm_args::parse(&SYNTAX, tool, args)?;
    Threads::of(&settings.common).run(|| translate(settings, common::input(operands)))
}

fn translate(settings: Settings, input: PathBuf) -> Result {
    let (module, source) = ir_file::read_with_source(&input)?;
    let module = ManuallyDrop::new(module);
    source.verify(&module)?;
    timings::finished("verify");
    let bytes = kerf_spirv::translate(&module, &settings.options)
        .map_err(|refusal| Failure::malformed(source.name, refusal))?;
    timings::finished("translate");

    let path = match settings.common.output {
        Some(path) => path,
        None if output::is_standard_stream(&input) => input,
        None => {
            let path = input.with_extension("spv");
            inputs::check_spared(&path)?;
            path
        }
    };
    output::replace(&path, |out| out.write_all(&bytes))
}
