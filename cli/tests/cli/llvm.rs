//! Stock LLVM 22 as a second opinion. The tests that ask it are ignored by default.

use crate::sandbox::Sandbox;

/// What a tool prints. It must succeed without a warning.
pub fn run(sandbox: &Sandbox, tool: &str, args: &str) -> String {
    let output =
        sandbox.command(format!("{tool}-22"), args).output().expect("LLVM 22 is installed");
    let complaint = String::from_utf8_lossy(&output.stderr);
    // Stock LLVM has no backend for SPIR.
    let is_quiet = complaint.lines().all(|line| line.contains("failed to create target machine"));
    assert!(output.status.success() && is_quiet, "{tool} {args}: {complaint}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn verify(sandbox: &Sandbox, file: &str) {
    run(sandbox, "opt", &format!("-passes=verify -disable-output {file}"));
}

/// Verifies each module in a directory.
pub fn verify_images(sandbox: &Sandbox, directory: &str) {
    for name in sandbox
        .outputs(directory)
        .iter()
        .filter(|name| name.ends_with(".ll") || name.ends_with(".bc"))
    {
        verify(sandbox, &format!("{directory}/{name}"));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_what_each_command_writes() {
    for (input, args) in [
        ("example/imaging.ll", "split in.ll -o . --by kernel"),
        ("example/imaging.ll", "split in.ll -o . --by kernel --canonical --emit bitcode"),
        ("example/imaging.ll", "link in.ll in.ll --only-needed -o out.bc"),
        ("example/imaging.ll", "extract in.ll --function Vignette -o out.ll"),
        ("passes/offset-nvptx.ll", "split in.ll -o . --by kernel --passes globaloffset"),
    ] {
        let sandbox = Sandbox::with_testdata(input);
        assert!(!sandbox.run(args).contains("[exit"), "{args}");
        verify_images(&sandbox, ".");
    }
}
