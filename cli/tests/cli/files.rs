//! What a command may replace or remove, and what it leaves when it is interrupted.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use crate::sandbox::{KERF, Sandbox};

const KERNELS: &str = "
    define spir_kernel void @plain() { ret void }
    define spir_kernel void @needs_double(ptr %p) { store double 1.0, ptr %p ret void }";

const REFUSAL: &str = "would overwrite the input";

/// Runs a script in which `$0` is kerf.
fn shell(sandbox: &Sandbox, script: &str) -> bool {
    sandbox.command("sh", "-c").args([script, KERF]).status().unwrap().success()
}

#[test]
fn no_name_of_an_input_is_overwritten() {
    let cases = [
        ("page.html", "info in.ll --html page.html"),
        ("app_0.ll", "post-link -split=kernel -S in.ll -o app.table"),
        ("app_1.sym", "post-link -split=kernel -symbols -S in.ll -o app.table"),
        ("in.files", "post-link -symbols -S in.ll"),
        ("in.out", "post-link -split=auto -ir-output-only -S in.ll"),
        ("app_0.ll", "module-split -S in.ll -o app"),
        ("app.table", "module-split -S in.ll -o app"),
        ("in_0.prop", "split in.ll -o ."),
        ("in.table", "split in.ll -o ."),
    ];
    for (name, args) in cases {
        for link in [symlink, fs::hard_link] {
            let sandbox = Sandbox::new(KERNELS);
            link(sandbox.path("in.ll"), sandbox.path(name)).unwrap();
            let record = sandbox.run(args);
            assert!(record.contains(REFUSAL) && record.ends_with("[exit 1]\n"), "{record}");
            assert_eq!([sandbox.read("in.ll"), sandbox.read(name)], [KERNELS; 2]);
        }
    }
}

#[test]
fn side_files_and_standard_input_are_inputs_too() {
    let cases = [
        ("app_0.sym", "-symbols", "post-link @app_0.sym in.ll -o app.table"),
        ("own.tsv", "board - -", "info in.ll --device-config own.tsv --html own.tsv"),
        ("in_0.sym", "board - -", "split in.ll --device-config in_0.sym -o ."),
    ];
    for (name, text, args) in cases {
        let sandbox = Sandbox::new(KERNELS);
        fs::write(sandbox.path(name), text).unwrap();
        assert!(sandbox.run(args).contains(REFUSAL), "{args}");
        assert_eq!(sandbox.read(name), text);
    }

    let sandbox = Sandbox::new(KERNELS);
    assert!(shell(&sandbox, "$0 split - -o . < in.ll"));
    let image = sandbox.read("image_0.ll");
    assert!(!shell(&sandbox, "$0 split - -o . < image_0.ll"));
    assert_eq!(sandbox.read("image_0.ll"), image);
}

#[test]
fn an_input_that_names_the_table_goes_only_on_success() {
    let sandbox = Sandbox::new(KERNELS);
    sandbox.run("post-link -symbols -S in.ll -o in.ll -out-dir missing");
    assert_eq!(sandbox.read("in.ll"), KERNELS);
    sandbox.run("post-link -symbols -S in.ll -o in.ll");
    assert_eq!(sandbox.read("in.ll"), "[Code|Symbols]\nin_0.ll|in_0.sym\n");
}

#[test]
fn a_second_split_leaves_nothing_of_the_first() {
    let firsts = [
        "--by kernel",
        "--by kernel --target intel_gpu_dg1 --target intel_gpu_pvc",
        "--by kernel --target intel_gpu_dg1 --emit bitcode",
        "--by none --target intel_gpu_dg1",
    ];
    let esimd = "define spir_kernel void @simd() !sycl_explicit_simd !{} { ret void }";
    for (first, loses_tables) in
        firsts.into_iter().flat_map(|first| [(first, false), (first, true)])
    {
        let sandbox = Sandbox::new(format!("{KERNELS} {esimd}"));
        sandbox.run(&format!("split in.ll -o old --infer-aspects {first}"));
        assert!(!loses_tables || shell(&sandbox, "rm old/*.table"));
        fs::rename(sandbox.path("old"), sandbox.path("out")).unwrap();
        fs::write(sandbox.path("in.ll"), KERNELS).unwrap();
        sandbox.run("split in.ll -o out --by none");
        assert_eq!(
            sandbox.outputs("out"),
            ["in.table", "in_0.ll", "in_0.prop", "in_0.sym"],
            "{first}"
        );
    }
}

#[test]
fn a_split_keeps_the_files_of_the_user_and_of_other_stems() {
    let sandbox = Sandbox::new(KERNELS);
    sandbox.run("split in.ll -o .");
    fs::copy(sandbox.path("in.table"), sandbox.path("in_backup.table")).unwrap();
    fs::copy(sandbox.path("in_0.ll"), sandbox.path("in_9.ll")).unwrap();
    for name in ["in_7.ll", "in_7.sym", "in_7.prop", "in_0.spv", "in_x_0.prop", "in_notes.table"] {
        fs::write(sandbox.path(name), KERNELS).unwrap();
    }
    let dg1 = "--infer-aspects --target intel_gpu_dg1";
    for (stem, options) in [("in_v2", ""), ("in_1", ""), ("in_esimd", ""), ("in_v3", dg1)] {
        fs::write(sandbox.path(&format!("{stem}.ll")), KERNELS).unwrap();
        sandbox.run(&format!("split {stem}.ll -o . --by none {options}"));
    }
    let before = sandbox.outputs(".");
    assert!(sandbox.run("split in.ll -o .").contains("Wrote 1 image"));
    assert_eq!(sandbox.outputs("."), before);
}

/// Starts a split, and returns when it is writing its image: that has a pipe for its symbol list,
/// so the split cannot end before somebody reads `out/in_0.sym`.
fn stalled_split(sandbox: &Sandbox, prelude: &str) -> Child {
    assert!(shell(sandbox, "mkdir out && mkfifo out/in_0.sym"));
    let script = format!("{prelude} exec $0 split in.ll -o out");
    let mut child = sandbox.command("sh", "-c").args([&script, KERF]).spawn().unwrap();
    while !sandbox.path("out/in_0.prop").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    child
}

#[test]
fn a_split_waits_for_another_with_its_stem() {
    let sandbox = Sandbox::new(KERNELS);
    let mut first = stalled_split(&sandbox, "");
    fs::copy(sandbox.path("in.ll"), sandbox.path("other.ll")).unwrap();
    assert!(sandbox.run("split other.ll -o out").contains("Wrote 1 image"));

    let mut second = sandbox.command(KERF, "split in.ll -o out --by kernel");
    let mut second = second.stderr(Stdio::piped()).spawn().unwrap();
    let note = BufReader::new(second.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(note, "note: waiting for another split that writes 'out/in_*'");
    assert!(!sandbox.path("out/in_1.ll").exists());

    // Open for both reading and writing, the pipe takes the lists of both splits.
    let _pipe = File::options().read(true).write(true).open(sandbox.path("out/in_0.sym")).unwrap();
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
    assert_eq!(sandbox.read("out/in.table").lines().count(), 3);
    assert!(sandbox.outputs("out").iter().all(|name| !name.starts_with('.')));
}

#[test]
fn a_signal_leaves_no_hidden_or_partial_file() {
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        let sandbox = Sandbox::new(KERNELS);
        // Tests that run in the background or under nohup pass on an ignored signal.
        if shell(&sandbox, &format!("kill -{name} $$")) {
            eprintln!("skipped: SIG{name} is ignored here");
            continue;
        }
        let mut child = stalled_split(&sandbox, "");
        assert!(shell(&sandbox, &format!("kill -{name} {}", child.id())));
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(sandbox.outputs("out"), ["in_0.sym"]);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::new(KERNELS);
    let mut child = stalled_split(&sandbox, "trap '' HUP;");
    assert!(shell(&sandbox, &format!("kill -HUP {0} && kill -TERM {0}", child.id())));
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_stream_is_written_where_it_stands() {
    let sandbox = Sandbox::new("declare void @f()");
    symlink("/dev/stdout", sandbox.path("link")).unwrap();
    for (path, number) in
        [("/dev/stdout", 1), ("link", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/7", 7)]
    {
        // Where the system refuses to duplicate a descriptor, only appending is sure to work.
        let redirection = if number == 7 { ">>" } else { ">" };
        let steps =
            format!("echo before >&{number}; $0 fmt in.ll -o {path}; echo after >&{number}");
        assert!(shell(&sandbox, &format!("rm -f log; {{ {steps}; }} {number}{redirection} log")));
        let log = sandbox.read("log");
        assert_eq!(
            Vec::from_iter(log.split_whitespace()),
            ["before", "declare", "void", "@f()", "after"],
            "{path}"
        );
    }
    assert_eq!(sandbox.run("fmt in.ll -o /dev/null"), "$ kerf fmt in.ll -o /dev/null\n");
    assert!(sandbox.run("info in.ll --html /dev/stdout").ends_with("</script>\n"));
    assert!(shell(
        &sandbox,
        "mkfifo pipe; cat pipe > log & $0 fmt in.ll -o pipe; wait; test -p pipe"
    ));
    assert_eq!(sandbox.read("log").trim(), "declare void @f()");
}

#[test]
fn an_output_keeps_its_permissions_and_links() {
    let sandbox = Sandbox::new(KERNELS);
    let mode = || sandbox.path("out.ll").metadata().unwrap().permissions().mode() & 0o777;
    symlink("out.ll", sandbox.path("link")).unwrap();
    assert!(shell(&sandbox, "umask 027; $0 fmt in.ll -o link"));
    assert_eq!(mode(), 0o640);
    fs::set_permissions(sandbox.path("out.ll"), Permissions::from_mode(0o664)).unwrap();
    assert!(shell(&sandbox, "umask 077; $0 fmt in.ll -o link"));
    assert_eq!(mode(), 0o664);
    assert!(sandbox.path("link").is_symlink());
}
