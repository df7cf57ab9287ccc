//! `kerf link`

use std::path::PathBuf;

use crate::failure::Result;
use crate::files::ir_file::Format;
use crate::files::link_input::Accepted;
use crate::files::offload_target::TargetChoice;
use crate::pipeline::link_job::{LinkJob, LinkSettings};
use crate::process::threads::Threads;

/// Link modules and archives into one module, by the rules of llvm-link
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kerf link a.ll b.bc -o linked.bc
  kerf link app.bc libdevice.a --only-needed --internalize -o linked.bc")]
pub struct Link {
    /// Text, bitcode, objects with device code, or ar archives; - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file to write, which may be an input, or - for standard output; a .bc file gets bitcode
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// After the first input, take only the definitions that those before need
    #[arg(long)]
    only_needed: bool,
    /// After the first input, give the definitions that are taken internal linkage
    #[arg(long)]
    internalize: bool,
    #[command(flatten)]
    offload_target: TargetChoice,
    #[command(flatten)]
    pub threads: Threads,
}

impl Link {
    pub fn run(self) -> Result {
        let Self { inputs, output, only_needed, internalize, offload_target, .. } = self;
        let accepted = Accepted::Objects(offload_target);
        let settings =
            LinkSettings { inputs, accepted, only_needed, internalize, ..Default::default() };
        LinkJob { settings, format: Format::from_path(&output), output }.run().map(std::mem::forget)
    }
}
