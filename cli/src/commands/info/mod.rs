//! `kerf info`

mod decoding;
mod json;
mod modes;
mod page;
mod property_files;
mod survey;
mod text;

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use self::survey::Survey;
use super::choices::Choices;
use crate::failure::{Failure, Result};
use crate::files::destination::Destination;
use crate::files::ir_file::{self, Format};
use crate::files::{inputs, output};
use crate::process::threads::Threads;
use crate::process::timings;

/// How many rows a list has without `--all`.
const SHORT_LIST: usize = 15;

/// Explain a split without writing it, or decode a .table or .prop file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kerf info linked.ll
  kerf info linked.ll --by kernel --infer-aspects --target intel_gpu_dg1
  kerf info linked.ll --by kernel --html report.html
  kerf info images/linked.table")]
pub struct Info {
    /// The linked device module, a table or a property file; - for standard input
    input: PathBuf,
    #[command(flatten)]
    choices: Choices,
    /// The form of the images whose sizes are given [default: that of the input]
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
    pub threads: Threads,
}

impl Info {
    pub fn run(self) -> Result {
        let limit = if self.all { usize::MAX } else { SHORT_LIST };
        let bytes = ir_file::load(&self.input)?;
        if let Some(files) = property_files::read(&self.input, &bytes)? {
            if self.html.is_some() || self.emit.is_some() || self.choices != Choices::default() {
                return Err(Failure::usage("a table or property file takes only --all and --json"));
            }
            return if self.json { json::print(&files) } else { output::show(&files.text(limit)) };
        }

        let catalog = self.choices.catalog()?;
        let targets = self.choices.targets(&catalog);
        self.html
            .as_deref()
            .filter(|it| !output::is_standard_stream(it))
            .map_or(Ok(()), inputs::check_spared)?;
        let module = ir_file::parse(&bytes, &self.input)?;
        drop(bytes);
        let splitter = self.choices.analyse(module)?;
        let format = self.emit.unwrap_or(Format::of(splitter.source()));
        let survey = Survey::new(ir_file::name(&self.input), &splitter, self.choices.by, format)?;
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
