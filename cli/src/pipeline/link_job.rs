//! A link from files to a file, apart from the command line that asked for it.

use std::io;
use std::path::PathBuf;

use kerf_ir::{LinkOptions, Module};

use super::linking::{self, Verbosity};
use crate::failure::{Failure, Result};
use crate::files::ir_file::Format;
use crate::files::link_input::{LinkInput, OtherMembers};
use crate::files::output;
use crate::process::timings;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkSettings {
    pub inputs: Vec<PathBuf>,
    /// Inputs that come last, and whose definitions replace earlier ones.
    pub overrides: Vec<PathBuf>,
    pub only_needed: bool,
    pub internalize: bool,
    pub other_members: OtherMembers,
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
        let inputs = LinkInput::load_all(&paths, settings.other_members)?.into_iter();
        let inputs = inputs.enumerate().map(|(index, it)| (it, settings.options_of(index)));
        let module = linking::link(&Vec::from_iter(inputs), settings.verbosity)?;
        if settings.prints_to_stderr {
            Format::Text
                .write(&module, &mut io::stderr().lock())
                .map_err(|error| Failure::Write { path: "<stderr>".into(), error })?;
        }
        // The bitcode writer leaves most threads idle, so the verifier runs beside it.
        let (bitcode, verdict) = rayon::join(
            || (*format == Format::Bitcode).then(|| module.to_bitcode().ok()).flatten(),
            || if settings.skips_verifier { Ok(()) } else { module.verify() },
        );
        verdict.map_err(Failure::InvalidLink)?;
        timings::finished("verify and encode");
        output::replace(output, |out| match &bitcode {
            Some(bytes) => out.write_all(bytes),
            None => format.write(&module, out),
        })?;
        Ok(module)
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
