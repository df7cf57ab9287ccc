//! The `kerf` command: arguments, files, diagnostics and progress around the libraries.

mod commands;
mod diagnostic;
mod failure;
mod image_files;
mod ir_file;
mod llvm_args;
mod output;
mod passes;
mod progress;
mod response_file;
mod spelling;
mod targets;
mod wording;

use std::env;
use std::process::ExitCode;

use commands::Invocation;
use failure::Failure;

/// Room for input that is nested as deeply as the reader allows. Only what is used costs memory.
const STACK_SIZE: usize = 64 << 20;

fn main() -> ExitCode {
    let invocation = Invocation::new(env::args_os().collect());
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let outcome = pool.map_err(Failure::from).and_then(|pool| pool.install(|| invocation.run()));
    outcome.map_or_else(|failure| failure.report(invocation.tool()), |()| ExitCode::SUCCESS)
}
