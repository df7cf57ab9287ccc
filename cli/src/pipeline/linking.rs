//! Making one module of several inputs.

use std::path::PathBuf;

use kerf_ir::{LinkError, LinkFile, LinkFileError, LinkOptions, Linker, Module};

use crate::failure::{Failure, Result};
use crate::files::ir_file::{Format, Source};
use crate::files::link_input::LinkInput;
use crate::files::offload_target::TargetChoice;
use crate::files::{device_code, output};
use crate::process::timings;

/// How much a link says on standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verbosity {
    pub hides_warnings: bool,
    pub names_inputs: bool,
}

/// The one module of a command that takes several inputs.
pub struct Program {
    pub module: Module,
    /// What messages call each input.
    pub inputs: Vec<String>,
    /// Bitcode if any input is.
    pub format: Format,
}

impl Program {
    pub fn read(paths: &[PathBuf], target: &TargetChoice) -> Result<Self> {
        Self::of(device_code::load(paths, target)?)
    }

    /// A lone module stays as it is, since linking drops what is discardable and unused.
    pub fn of(inputs: Vec<LinkInput>) -> Result<Self> {
        let names = inputs.iter().map(|input| input.name().to_owned()).collect();
        let sources = Vec::from_iter(inputs.iter().flat_map(LinkInput::sources));
        let format = Format::from_flag(!sources.iter().any(|source| source.is_bitcode()));
        let module = if let [only] = sources[..] {
            only.parse().inspect(|_| timings::finished("parse"))?
        } else {
            let plain = inputs.into_iter().map(|input| (input, LinkOptions::default()));
            link(&Vec::from_iter(plain), Verbosity::default())?
        };
        Ok(Self { module, inputs: names, format })
    }
}

/// Links the inputs in their order. Messages are the same for any number of threads.
pub fn link(inputs: &[(LinkInput, LinkOptions)], verbosity: Verbosity) -> Result<Module> {
    link_all(inputs, verbosity).map_err(|failure| match failure {
        Failure::Link(error) => Failure::Link(between_members(inputs, &error).unwrap_or(error)),
        other => other,
    })
}

pub fn has_debug_info(module: &Module) -> bool {
    module.named_metadata("llvm.dbg.cu").is_some()
}

/// Looks for the cause of an invalid link in the inputs. As in LLVM, one whose debug info is broken
/// loses its debug info, and any other fault is an error in that input. Tells if an input has changed.
pub fn strip_broken_debug_info(
    inputs: &mut [(LinkInput, LinkOptions)],
    verbosity: Verbosity,
) -> Result<bool> {
    let mut has_changed = false;
    for source in inputs.iter_mut().flat_map(|(input, _)| input.sources_mut()) {
        let mut module = source.parse()?;
        let Err(fault) = module.verify_debug_info() else {
            source.verify(&module)?;
            continue;
        };
        if !verbosity.hides_warnings {
            output::to_stderr(&format!(
                "warning: {}: its debug info is left out: {fault}\n",
                source.name
            ));
        }
        module.strip_debug_info();
        let mut bytes = Vec::new();
        let written = Format::from_flag(!source.is_bitcode()).write(&module, &mut bytes);
        written.map_err(|error| Failure::malformed(source.name.clone(), error))?;
        (source.bytes, has_changed) = (bytes, true);
    }
    Ok(has_changed)
}

/// Finds the conflict again, naming archive members instead of archives. The linker saw an archive as
/// one module, so only linking the members one by one shows which member is at fault.
fn between_members(inputs: &[(LinkInput, LinkOptions)], error: &LinkError) -> Option<LinkError> {
    let is_involved = |input: &LinkInput| error.inputs().contains(&input.name());
    inputs
        .iter()
        .find(|(input, _)| matches!(input, LinkInput::Archive { .. }) && is_involved(input))?;
    let mut linker = Linker::new();
    let mut sources = inputs
        .iter()
        .flat_map(|(input, options)| input.sources().iter().map(move |source| (source, *options)));
    let found = sources.find_map(|(source, options)| {
        linker.add(&source.name, source.parse().ok()?, options).err()
    })?;

    let mut in_terms_of_archives = found.to_string();
    for (member, archive) in found.inputs().into_iter().zip(error.inputs()) {
        in_terms_of_archives = in_terms_of_archives.replacen(member, archive, 1);
    }
    (in_terms_of_archives == error.to_string()).then_some(found)
}

fn link_all(inputs: &[(LinkInput, LinkOptions)], verbosity: Verbosity) -> Result<Module> {
    let mut link = Link { linker: Linker::new(), verbosity };
    let is_module = |(input, _): &(LinkInput, _)| matches!(input, LinkInput::Module(_));
    for run in inputs.chunk_by(|a, b| is_module(a) && is_module(b)) {
        match run {
            // The members become one module first, so that a needed one finds all that it needs.
            [(LinkInput::Archive { name, members }, options)] => {
                let mut archive = Link { linker: Linker::new(), verbosity };
                archive.add_files(
                    members.iter().map(|member| (member, LinkOptions::default())).collect(),
                )?;
                link.announce(name);
                let outcome = link.linker.add(name, archive.linker.finish(), *options);
                link.warn();
                outcome?;
            }
            _ => link.add_files(
                run.iter().map(|(input, options)| (&input.sources()[0], *options)).collect(),
            )?,
        }
    }
    let module = link.linker.finish();
    timings::finished("parse and link");
    Ok(module)
}

struct Link {
    linker: Linker,
    verbosity: Verbosity,
}

impl Link {
    fn add_files(&mut self, sources: Vec<(&Source, LinkOptions)>) -> Result {
        let files = sources.iter().map(|&(source, options)| LinkFile {
            name: &source.name,
            bytes: &source.bytes,
            options,
        });
        let files = Vec::from_iter(files.inspect(|file| self.announce(file.name)));
        let outcome = self.linker.add_files(&files);
        self.warn();
        outcome.map_err(|error| match error {
            LinkFileError::Unreadable { index, error, .. } => sources[index].0.failure(error),
            LinkFileError::Conflict(error) => error.into(),
        })
    }

    fn announce(&self, name: &str) {
        if self.verbosity.names_inputs {
            output::to_stderr(&format!("Linking in '{name}'\n"));
        }
    }

    fn warn(&mut self) {
        for warning in self.linker.take_warnings().iter().filter(|_| !self.verbosity.hides_warnings)
        {
            output::to_stderr(&format!("warning: {warning}\n"));
        }
    }
}
