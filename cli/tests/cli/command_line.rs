//! Arguments, file names, messages and exit statuses.

use std::fs;
use std::process::Stdio;

use crate::sandbox::{KERF, Sandbox};

const TWO_KERNELS: &str = "
    define spir_kernel void @a() { ret void }
    define spir_kernel void @b() { ret void }";

#[test]
fn help() {
    let commands = [
        "--help",
        "split --help",
        "fmt --help",
        "post-link -help",
        "module-split --help",
        "spirv --help",
    ];
    let sandbox = Sandbox::new("");
    insta::assert_snapshot!(commands.map(|args| sandbox.run(args)).join("\n"));
}

#[test]
#[cfg(unix)] // Other systems have other words for a missing file.
fn a_failure_gives_one_message_and_leaves_no_file() {
    let cases: &[(&[u8], &str)] = &[
        (b"", "post-link in.ll"),
        (b"", "post-link -bogus"),
        (b"", "post-link -split=file"),
        (b"", "post-link -symbols=maybe"),
        (b"", "post-link -symbols -o"),
        (b"", "post-link -symbols in.ll in.ll"),
        (b"", "post-link -split=kernel -ir-output-only"),
        (b"", "post-link -split-esimd=false -symbols -ir-output-only"),
        (b"", "post-link -symbols -S in.ll -o a|b.table"),
        (b"", "split in.ll -o images --device-config missing.tsv"),
        (b"", "post-link -symbols -S missing.ll -o out.table"),
        (b"", "post-link -symbols -S in.ll -o missing/out.table"),
        (b"", "split in.ll"),
        (b"", "split in.ll -o in.ll/images"),
        (b"declare void @f() sparkly", "fmt in.ll -o out.bc"),
        (b"define void @f() { ret i8 0 }", "verify in.ll"),
        (b"BC\xC0\xDE", "fmt in.ll"),
        (b"define void @\"caf\xE9\"() { ret oid }", "module-split -S in.ll"),
    ];
    let messages = cases.iter().map(|(input, args)| {
        let sandbox = Sandbox::new(input);
        let record = sandbox.run(args);
        assert!(record.ends_with("[exit 1]\n") && sandbox.outputs(".").is_empty(), "{record}");
        record
    });
    insta::assert_snapshot!(Vec::from_iter(messages).join("\n"));
}

#[test]
fn a_failed_split_does_not_leave_the_table_of_an_earlier_one() {
    let sandbox = Sandbox::new(TWO_KERNELS);
    let args = "module-split -split=kernel -S in.ll";
    sandbox.run(args);
    assert!(sandbox.path("output.table").exists());
    fs::remove_file(sandbox.path("output_1.sym")).unwrap();
    fs::create_dir(sandbox.path("output_1.sym")).unwrap();
    assert!(sandbox.run(args).contains("error opening the file 'output_1.sym'"));
    assert!(!sandbox.path("output.table").exists());
}

#[test]
fn options_have_llvms_syntax_and_may_come_from_files() {
    let sandbox = Sandbox::new(TWO_KERNELS);
    fs::write(sandbox.path("outer"), "--split kernel @inner -o 'a b.table'").unwrap();
    fs::write(sandbox.path("inner"), "-properties --properties=0\n-symbols=true").unwrap();
    sandbox.run("post-link -split=source in.ll @outer -S -o=copy");
    let expected = "[Code|Symbols]\na b_0.ll|a b_0.sym\na b_1.ll|a b_1.sym\n";
    assert_eq!([sandbox.read("a b.table"), sandbox.read("copy")], [expected; 2]);

    fs::write(sandbox.path("inner"), "@outer").unwrap();
    assert!(sandbox.run("post-link @outer").contains("recursive expansion of: 'outer'"));
}

#[test]
fn without_an_output_an_unchanged_input_is_its_own_image() {
    let sandbox = Sandbox::new(TWO_KERNELS);
    assert!(sandbox.run("post-link -symbols -S in.ll").contains("NOTE: no modifications"));
    assert_eq!(sandbox.outputs("."), ["in.files", "in_0.sym"]);
    assert_eq!(sandbox.read("in.files"), "[Code|Symbols]\nin.ll|in_0.sym\n");
}

#[test]
#[cfg(unix)]
fn the_name_of_the_binary_and_the_environment_select_the_tool() {
    let sandbox = Sandbox::new(TWO_KERNELS);
    let shim = sandbox.path("sycl-module-split");
    std::os::unix::fs::symlink(KERF, &shim).unwrap();
    for (year, marks_entry_points) in [("2024", false), ("2025", true)] {
        let mut command = sandbox.command(&shim, "-S in.ll");
        assert!(command.env("KERF_COMPAT", year).status().unwrap().success());
        assert_eq!(sandbox.read("output_0.ll").contains("sycl-entry-point"), marks_entry_points);
    }
}

#[test]
fn fmt_may_replace_its_input() {
    let sandbox = Sandbox::new("declare   void @f( )");
    sandbox.run("fmt in.ll -o in.ll");
    assert_eq!(sandbox.read("in.ll").trim(), "declare void @f()");
    assert!(sandbox.outputs(".").is_empty());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with_testdata("example/imaging.ll");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(KERF, "fmt in.ll");
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
