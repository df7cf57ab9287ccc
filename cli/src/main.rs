//! The `kerf` command: arguments, files, diagnostics and progress around the libraries.

mod commands;
mod failure;
mod files;
mod llvm_args;
mod pipeline;
mod process;
mod report;
mod targets;

use std::env;
use std::process::ExitCode;

use commands::Invocation;

fn main() -> ExitCode {
    let invocation = Invocation::new(env::args_os().collect());
    invocation
        .run()
        .map_or_else(|failure| failure.report(invocation.tool()), |()| ExitCode::SUCCESS)
}
