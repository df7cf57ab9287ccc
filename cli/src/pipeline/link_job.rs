//! A link from files to a file, apart from the command line that asked for it.

use std::io;
use std::path::PathBuf;

use kerf_ir::{LinkOptions, Module};

use super::linking::{self, Verbosity};
use crate::failure::{Failure, Result};
use crate::files::ir_file::Format;
use crate::files::link_input::{Accepted, LinkInput};
use crate::files::output;
use crate::process::timings;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkSettings {
    pub inputs: Vec<PathBuf>,
    /// Inputs that come last, and whose definitions replace earlier ones.
    pub overrides: Vec<PathBuf>,
    pub only_needed: bool,
    pub internalize: bool,
    pub accepted: Accepted,
    pub verbosity: Verbosity,
    pub skips_verifier: bool,
    pub prints_to_stderr: bool,
    pub allows_terminal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkJob {
    pub settings: LinkSettings,
    pub output: PathBuf,
    pub format: Format,
}

impl LinkJob {
    /// Gives the module, for the caller to free or not.
    pub fn run(&self) -> Result<Module> {
        let Self { settings, output, format } = self;
        if !settings.allows_terminal {
            format.check_destination(output)?;
        }
        let paths = [&settings.inputs[..], &settings.overrides].concat();
        let inputs = settings.accepted.load(&paths)?.into_iter();
        let inputs = inputs.enumerate().map(|(index, input)| (input, settings.options_of(index)));
        let mut inputs = Vec::from_iter(inputs);
        let (module, bitcode) = match self.link(&inputs, settings.verbosity) {
            Err(Failure::InvalidLink(_))
                if linking::strip_broken_debug_info(&mut inputs, settings.verbosity)? =>
            {
                self.link(&inputs, Verbosity { hides_warnings: true, names_inputs: false })?
            }
            outcome => outcome?,
        };
        if settings.prints_to_stderr {
            Format::Text
                .write(&module, &mut io::stderr().lock())
                .map_err(|error| Failure::Write { path: "<stderr>".into(), error })?;
        }
        output::replace(output, |out| match &bitcode {
            Some(bytes) => out.write_all(bytes),
            None => format.write(&module, out),
        })?;
        Ok(module)
    }

    /// The verified module, and its bitcode if that is wanted.
    fn link(
        &self,
        inputs: &[(LinkInput, LinkOptions)],
        verbosity: Verbosity,
    ) -> Result<(Module, Option<Vec<u8>>)> {
        let module = linking::link(inputs, verbosity)?;
        // The bitcode writer leaves most threads idle, so the verifier runs beside it.
        let (bitcode, verdict) = rayon::join(
            || (self.format == Format::Bitcode).then(|| module.to_bitcode().ok()).flatten(),
            || match self.settings.skips_verifier {
                true => Ok(()),
                false => module.verify().and_then(|()| match linking::has_debug_info(&module) {
                    true => module.verify_debug_info(),
                    false => Ok(()),
                }),
            },
        );
        verdict.map_err(Failure::InvalidLink)?;
        timings::finished("verify and encode");
        Ok((module, bitcode))
    }
}

impl LinkSettings {
    /// As in `llvm-link`, the first input and the first override are taken whole and as they are.
    fn options_of(&self, index: usize) -> LinkOptions {
        let is_first = index == 0 || index == self.inputs.len();
        let mut options = LinkOptions::default();
        options.only_needed = self.only_needed && !is_first;
        options.internalize = self.internalize && !is_first;
        options.overrides = index >= self.inputs.len();
        options
    }
}
