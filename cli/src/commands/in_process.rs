//! The stand-ins as steps of `kerf run`. Each fails where the stock tool would do better.

use std::ffi::OsString;
use std::{env, thread};

use kerf_splitter::Splitter;

use super::{llvm_link, post_link, table, upstream};
use crate::failure::{Failure, Result};
use crate::files::{inputs, ir_file};
use crate::process::threads::Threads;

pub fn llvm_link(tool: &str, args: &[OsString], threads: Threads) -> Result {
    inputs::forget();
    let job = llvm_link::request(tool, args)?.job;
    threads.install(|| job.run())?.map(free_meanwhile)
}

pub fn table(tool: &str, args: &[OsString]) -> Result {
    inputs::forget();
    (table::COMMAND.run)(tool, args)
}

pub fn post_link(tool: &str, args: &[OsString], threads: Threads) -> Result {
    inputs::forget();
    let request = post_link::Request::parse(tool, args)?;
    threads.install(|| {
        let module = ir_file::read(&request.input)?;
        if kerf_splitter::has_esimd(&module) {
            return Err(Failure::usage("the program has ESIMD code"));
        }
        let splitter = Splitter::new(module, request.options.clone())?;
        request.write(tool, &splitter).map(|()| free_meanwhile(splitter))
    })?
}

/// Whether the environment says which year's upstream to follow.
pub fn is_compat_chosen() -> bool {
    env::var_os(upstream::COMPAT_VARIABLE).is_some_and(|it| !it.is_empty())
}

/// The device compilers that follow need the memory, but need not wait for it.
fn free_meanwhile(value: impl Send + 'static) {
    _ = thread::Builder::new().spawn(|| drop(value));
}
