//! Telling a real compiler driver from any other command without running it, and asking it for its plan.
//!
//! A wrapper would lose its own effects under `-###`, a compiler cache would store the plan as a
//! result, and any other program would do its work twice.

pub(crate) mod arguments;
pub(crate) mod plan;
pub(crate) mod release;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Job;
use crate::error::Result;
use crate::front_end::tools::{NEW_DRIVER, POST_LINK};
use crate::jobs::{Scratch, tool_name};

/// A release may follow, as in `clang-21`.
pub(crate) const NAMES: [&str; 5] = ["icpx", "icx", "dpcpp", "clang", "clang++"];

/// Where a driver has its tools, from its own folder: in intel/llvm, oneAPI, and oneAPI before 2024.
const TOOL_FOLDERS: [&str; 3] = [".", "compiler", "../bin-llvm"];

/// Whether `program` leads to a binary with a driver's name that is installed with the tools for SYCL.
/// A wrapper that only borrows the name lacks one of these.
pub fn is_sycl_driver(program: &Path) -> bool {
    let Some(real) = locate(program).and_then(|path| path.canonicalize().ok()) else {
        return false;
    };
    let has_tools = |folder: &&str| {
        let tool = |name| format!("{name}{}", env::consts::EXE_SUFFIX);
        [POST_LINK, NEW_DRIVER]
            .iter()
            .any(|name| real.with_file_name(folder).join(tool(name)).is_file())
    };
    is_driver_name(&real) && is_binary(&real) && TOOL_FOLDERS.iter().any(has_tools)
}

/// Whether a file is named like a driver, whatever it is.
pub fn is_driver_name(program: &Path) -> bool {
    let is_of_release = |letter: char| letter.is_ascii_digit() || "-.".contains(letter);
    NAMES.contains(&tool_name(program).trim_end_matches(is_of_release))
}

/// What a driver says to `-###`.
pub(crate) struct Answer {
    pub printed: Vec<u8>,
    pub is_success: bool,
}

pub(crate) fn ask(command: &Job, scratch: &Scratch) -> Result<Answer> {
    let mut question = command.clone();
    let end = question.args.iter().position(|arg| arg == "--").unwrap_or(question.args.len());
    question.args.insert(end, "-###".into());
    let (ending, printed) = scratch.capture(&question, &[])?;
    Ok(Answer { printed: printed.stderr, is_success: ending.status.success() })
}

pub(crate) fn is_binary(path: &Path) -> bool {
    const MAGICS: [&[u8]; 3] = [b"\x7FELF", b"MZ", b"\xCF\xFA\xED\xFE"];
    let mut start = [0; 4];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && MAGICS.iter().any(|magic| start.starts_with(magic))
}

/// The file that starting `program` runs.
pub fn locate(program: &Path) -> Option<PathBuf> {
    let on_path = || {
        env::split_paths(&env::var_os("PATH")?)
            .map(|folder| folder.join(program))
            .find(|path| is_executable(path))
    };
    if program.components().count() > 1 { Some(program.into()) } else { on_path() }
}

/// Whether it is a file that can be started.
pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    let has_right =
        |metadata: &fs::Metadata| std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0;
    #[cfg(not(unix))]
    let has_right = |_: &fs::Metadata| true;
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && has_right(&metadata))
}
