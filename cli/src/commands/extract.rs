//! `kerf extract`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use regex_lite::Regex;

use crate::failure::Result;
use crate::files::ir_file::Format;
use crate::files::offload_target::TargetChoice;
use crate::files::output;
use crate::pipeline::linking::Program;
use crate::process::threads::Threads;
use crate::process::timings;
use crate::report::names;

/// Write some functions with all that they need, for a bug report or a test
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kerf extract linked.bc --function MyKernel -o small.ll
  kerf extract linked.bc --regex '^blas::.*<float>' -o small.bc

A name may be mangled, demangled, or a part that no other has.")]
pub struct Extract {
    /// The module, or - for standard input; several modules, objects and archives are linked
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A function to keep; may be repeated
    #[arg(long = "function", value_name = "NAME", required_unless_present = "patterns")]
    functions: Vec<String>,
    /// Keep each function with a match in its mangled or demangled name; may be repeated
    #[arg(long = "regex", value_name = "REGEX", value_parser = Regex::new)]
    patterns: Vec<Regex>,
    /// The file to write, or - for standard output; a .bc file gets bitcode
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    offload_target: TargetChoice,
    #[command(flatten)]
    pub threads: Threads,
}

impl Extract {
    pub fn run(self) -> Result {
        let mut module =
            ManuallyDrop::new(Program::read(&self.inputs, &self.offload_target)?.module);
        let named = self.functions.iter().map(|name| names::find_function(&module, name));
        let mut roots = named.collect::<Result<Vec<_>>>()?;
        for pattern in &self.patterns {
            roots.extend(names::find_functions(&module, pattern)?);
        }
        kerf_passes::extract(&mut module, &roots);
        timings::finished("extract");
        output::replace(&self.output, |out| Format::from_path(&self.output).write(&module, out))
    }
}
