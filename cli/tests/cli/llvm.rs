//! Stock LLVM 22 as a second opinion, where it is installed.

use std::io::{self, Write};

use crate::sandbox::Sandbox;

/// What a tool prints. It must succeed without a warning. `None` if it is not installed.
pub fn run(sandbox: &Sandbox, tool: &str, args: &str) -> Option<String> {
    let Ok(output) = sandbox.command(format!("{tool}-22"), args).output() else {
        assert!(std::env::var_os("KERF_TEST_NEEDS_LLVM").is_none(), "there is no {tool}-22");
        // The harness would swallow `eprintln!`.
        _ = writeln!(io::stderr(), "skipped a check: there is no {tool}-22");
        return None;
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    // Stock LLVM has no backend for SPIR.
    let is_quiet = complaint.lines().all(|it| it.contains("failed to create target machine"));
    assert!(output.status.success() && is_quiet, "{tool} {args}: {complaint}");
    Some(String::from_utf8(output.stdout).unwrap())
}

pub fn verify(sandbox: &Sandbox, file: &str) {
    run(sandbox, "opt", &format!("-passes=verify -disable-output {file}"));
}

/// Verifies each text image in a directory.
pub fn verify_images(sandbox: &Sandbox, directory: &str) {
    for name in sandbox.outputs(directory).iter().filter(|name| name.ends_with(".ll")) {
        verify(sandbox, &format!("{directory}/{name}"));
    }
}
