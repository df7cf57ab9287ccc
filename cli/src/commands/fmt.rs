//! `kerf fmt`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::failure::Result;
use crate::files::ir_file::{self, Format};
use crate::files::output;
use crate::process::threads::Threads;

/// Read a module and print it as LLVM prints it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kerf fmt module.ll\n  kerf fmt module.ll -o module.bc")]
pub struct Fmt {
    /// The module, or - for standard input
    input: PathBuf,
    /// The file to write, which may be the input, or - for standard output; a .bc file gets bitcode
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    pub threads: Threads,
}

impl Fmt {
    pub fn run(self) -> Result {
        let format = Format::from_path(&self.output);
        let module = ManuallyDrop::new(ir_file::read(&self.input)?);
        output::replace(&self.output, |out| format.write(&module, out))
    }
}
