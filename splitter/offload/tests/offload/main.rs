//! Tests of reading and wrapping, on files that are built here.

mod damage;
mod fixtures;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linked;
mod llvm;
mod reading;
mod wrapping;

use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use kerf_offload::{HostFile, ImageFormat, Layout, ReadError, Wrapper};

const WRAPPER: Wrapper<'_> = Wrapper {
    layout: Layout::V2,
    target: "spir64",
    compile_options: b"-g",
    link_options: b"",
    format: ImageFormat::None,
    compression: None,
};

fn read(bytes: &[u8]) -> Result<HostFile, ReadError> {
    kerf_offload::read(Cursor::new(bytes))
}

/// What a command prints. It must succeed without a warning.
fn run(folder: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{command}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaint.is_empty(), "{command}: {complaint}");
    String::from_utf8(output.stdout).unwrap()
}
