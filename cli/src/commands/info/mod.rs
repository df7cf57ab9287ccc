//! `kerf info`

mod decoding;
mod json;
mod modes;
mod page;
mod property_files;
mod survey;
mod text;
mod undefined;

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use self::survey::Survey;
use super::choices::Choices;
use crate::failure::{Failure, Result};
use crate::files::destination::Destination;
use crate::files::ir_file::{self, Format};
use crate::files::link_input::LinkInput;
use crate::files::offload_target::TargetChoice;
use crate::files::{device_code, inputs, output};
use crate::pipeline::linking::Program;
use crate::process::threads::Threads;
use crate::process::timings;

/// How many rows a list has without `--all`.
const SHORT_LIST: usize = 15;

/// Explain a split without writing it, or decode a .table or .prop file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kerf info linked.ll
  kerf info linked.ll --by kernel --target intel_gpu_dg1
  kerf info linked.ll --by kernel --html report.html
  kerf info a.o b.o libkernels.a
  kerf info images/linked.table")]
pub struct Info {
    /// The device module, a table or a property file, or - for standard input; several modules,
    /// objects and archives are linked
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    /// The form of the images whose sizes are given [default: bitcode if any input is, else text]
    #[arg(long, value_name = "FORM")]
    emit: Option<Format>,
    /// Cut no list short
    #[arg(long)]
    all: bool,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// Also write a self-contained page with a treemap
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    offload_target: TargetChoice,
    #[command(flatten)]
    pub threads: Threads,
}

impl Info {
    pub fn run(self) -> Result {
        let limit = if self.all { usize::MAX } else { SHORT_LIST };
        let loaded = device_code::load(&self.inputs, &self.offload_target)?;
        // An object without device code is not among those loaded, so positions do not pair them.
        let paths =
            FxHashMap::from_iter(self.inputs.iter().map(|path| (ir_file::name(path), path)));
        for input in &loaded {
            let LinkInput::Module(source) = input else { continue };
            let path = paths[&source.name];
            let Some(files) = property_files::read(path, &source.bytes)? else { continue };
            if self.inputs.len() > 1 {
                let problem = "a table or property file must be the only input";
                return Err(Failure::malformed(source.name.clone(), problem));
            }
            if self.html.is_some() || self.emit.is_some() || self.choices != Choices::default() {
                return Err(Failure::usage("a table or property file takes only --all and --json"));
            }
            return if self.json { json::print(&files) } else { output::show(&files.text(limit)) };
        }

        let catalog = self.choices.catalog()?;
        let targets = self.choices.targets(&catalog)?;
        self.html
            .as_deref()
            .filter(|path| !output::is_standard_stream(path))
            .map_or(Ok(()), inputs::check_spared)?;
        let Program { module, inputs, format } = Program::of(loaded)?;
        catalog.check_aspects(&module)?;
        let splitter = self.choices.analyse(module)?;
        let survey = Survey::new(inputs, &splitter, self.choices.by, self.emit.unwrap_or(format))?;
        let survey = ManuallyDrop::new(survey);
        timings::finished("survey");
        if let Some(error) = &survey.obstacle {
            output::to_stderr(&format!("warning: kerf split would fail: {error}\n"));
        }
        if let Some(path) = &self.html {
            let targets = if targets.is_empty() { &catalog.devices() } else { &targets };
            output::replace(path, |out| page::write(&json::Report::new(&survey, targets), out))?;
            if Destination::of(path) == Destination::Stdout {
                return Ok(());
            }
        }
        if self.json {
            json::print(&json::Report::new(&survey, &targets))
        } else {
            output::show(&text::report(&survey, &targets, limit))
        }
    }
}
