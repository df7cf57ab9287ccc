//! `kerf verify`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::failure::Result;
use crate::files::{ir_file, output};
use crate::process::threads::Threads;
use crate::process::timings;

/// Check that a module is well formed, by the rules of LLVM's verifier
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kerf verify module.ll\n\nA valid module gives no output, or only warnings."
)]
pub struct Verify {
    /// The module, or - for standard input
    input: PathBuf,
    #[command(flatten)]
    pub threads: Threads,
}

impl Verify {
    pub fn run(self) -> Result {
        let (module, source) = ir_file::read_with_source(&self.input)?;
        let module = ManuallyDrop::new(module);
        source.verify(&module)?;
        for warning in module.warnings() {
            output::to_stderr(&format!("warning: {}: {warning}\n", source.name));
        }
        timings::finished("verify");
        Ok(())
    }
}
