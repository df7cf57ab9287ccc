//! Making one module of several inputs.

use std::mem;
use std::path::PathBuf;

use kerf_ir::{LinkError, LinkOptions, Linker, Module};
use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::files::ir_file::{Format, Source};
use crate::files::link_input::{LinkInput, OtherMembers};
use crate::files::output;
use crate::process::timings;

/// How far parsing runs ahead of linking. More would hold more modules in memory.
const INPUTS_AHEAD_PER_THREAD: usize = 4;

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
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        Self::of(LinkInput::load_all(paths, OtherMembers::Refused)?)
    }

    /// A lone module stays as it is, since linking drops what is discardable and unused.
    pub fn of(inputs: Vec<LinkInput>) -> Result<Self> {
        let names = inputs.iter().map(|it| it.name().to_owned()).collect();
        let sources = Vec::from_iter(inputs.iter().flat_map(LinkInput::sources));
        let format = Format::from_flag(!sources.iter().any(|it| it.is_bitcode()));
        let module = if let [only] = sources[..] {
            only.parse().inspect(|_| timings::finished("parse"))?
        } else {
            let plain = inputs.into_iter().map(|it| (it, LinkOptions::default()));
            link(&Vec::from_iter(plain), Verbosity::default())?
        };
        Ok(Self { module, inputs: names, format })
    }
}

/// Links the inputs in their order. Messages are the same for any number of threads.
pub fn link(inputs: &[(LinkInput, LinkOptions)], verbosity: Verbosity) -> Result<Module> {
    link_in_batches(inputs, verbosity).map_err(|failure| match failure {
        Failure::Link(error) => Failure::Link(between_members(inputs, &error).unwrap_or(error)),
        other => other,
    })
}

/// The same conflict with the names of members for those of archives. The linker saw an archive as
/// one module, so only linking the members one by one tells which it was.
fn between_members(inputs: &[(LinkInput, LinkOptions)], error: &LinkError) -> Option<LinkError> {
    let is_involved = |input: &LinkInput| error.inputs().contains(&input.name());
    inputs.iter().find(|(it, _)| matches!(it, LinkInput::Archive { .. }) && is_involved(it))?;
    let mut linker = Linker::new();
    let mut sources = inputs
        .iter()
        .flat_map(|(input, options)| input.sources().iter().map(move |it| (it, *options)));
    let found =
        sources.find_map(|(it, options)| linker.add(&it.name, it.parse().ok()?, options).err())?;

    let mut in_terms_of_archives = found.to_string();
    for (member, archive) in found.inputs().into_iter().zip(error.inputs()) {
        in_terms_of_archives = in_terms_of_archives.replacen(member, archive, 1);
    }
    (in_terms_of_archives == error.to_string()).then_some(found)
}

fn link_in_batches(inputs: &[(LinkInput, LinkOptions)], verbosity: Verbosity) -> Result<Module> {
    let mut link = Link { linker: Linker::new(), verbosity };
    let batch_size = INPUTS_AHEAD_PER_THREAD * rayon::current_num_threads();
    let mut parsed = Vec::new();
    for next in inputs.chunks(batch_size).chain([&[][..]]) {
        let ready = mem::take(&mut parsed);
        let (outcome, ()) = rayon::join(
            || ready.into_iter().try_for_each(|(input, options)| link.add_input(input, options)),
            || parsed.par_extend(next.par_iter().map(|(it, options)| (Parsed::new(it), *options))),
        );
        outcome?;
    }
    let module = link.linker.finish();
    timings::finished("parse and link");
    Ok(module)
}

/// An error waits here for its turn.
type NamedModule = (String, Result<Module>);

enum Parsed {
    Module(Box<NamedModule>),
    Archive { name: String, members: Vec<NamedModule> },
}

impl Parsed {
    fn new(input: &LinkInput) -> Self {
        let parse = |source: &Source| (source.name.clone(), source.parse());
        match input {
            LinkInput::Module(source) => Self::Module(Box::new(parse(source))),
            LinkInput::Archive { name, members } => Self::Archive {
                name: name.clone(),
                members: members.par_iter().map(parse).collect(),
            },
        }
    }
}

struct Link {
    linker: Linker,
    verbosity: Verbosity,
}

impl Link {
    fn add_input(&mut self, input: Parsed, options: LinkOptions) -> Result {
        match input {
            Parsed::Module(module) => self.add(*module, options),
            // The members become one module first, so that a needed one finds all that it needs.
            Parsed::Archive { name, members } => {
                let mut archive = Self { linker: Linker::new(), verbosity: self.verbosity };
                members.into_iter().try_for_each(|it| archive.add(it, LinkOptions::default()))?;
                self.add((name, Ok(archive.linker.finish())), options)
            }
        }
    }

    fn add(&mut self, (name, module): NamedModule, options: LinkOptions) -> Result {
        if self.verbosity.names_inputs {
            output::to_stderr(&format!("Linking in '{name}'\n"));
        }
        let outcome = self.linker.add(name, module?, options);
        let warnings = self.linker.take_warnings();
        for warning in warnings.iter().filter(|_| !self.verbosity.hides_warnings) {
            output::to_stderr(&format!("warning: {warning}\n"));
        }
        Ok(outcome?)
    }
}
