//! The `kerf` command: arguments, files, diagnostics and progress around the libraries.

mod aspects;
mod columns;
mod commands;
mod diagnostic;
mod failure;
mod image_files;
mod ir_file;
mod llvm_args;
mod names;
mod output;
mod passes;
mod progress;
mod response_file;
mod source_location;
mod spelling;
mod splitting;
mod style;
mod targets;
mod threads;
mod timings;
mod wording;

use std::env;
use std::process::ExitCode;

use commands::Invocation;

fn main() -> ExitCode {
    let invocation = Invocation::new(env::args_os().collect());
    invocation
        .run()
        .map_or_else(|failure| failure.report(invocation.tool()), |()| ExitCode::SUCCESS)
}
