//! `kerf link`, `llvm-link`, and the commands that link their inputs in memory.

use std::fs;

use crate::llvm;
use crate::sandbox::Sandbox;

const APP: &str = r#"
    target triple = "spir64-unknown-unknown"
    @table = external addrspace(1) global i32
    define spir_kernel void @kernel() "sycl-module-id"="app.cpp" {
      call spir_func void @helper()
      call spir_func void @__devicelib_thing()
      store i32 1, ptr addrspace(1) @table
      ret void
    }
    declare spir_func void @helper()
    declare spir_func void @never_called()
    declare spir_func void @__devicelib_thing()"#;
const HELPER: &str = r#"
    target triple = "spir64-unknown-unknown"
    define spir_func void @helper() {
      call spir_func void @leaf()
      ret void
    }
    declare spir_func void @leaf()"#;
const LEAF: &str = r#"
    target triple = "spir64-unknown-unknown"
    define spir_func void @leaf() { ret void }
    define spir_func void @spare() { ret void }"#;

/// `in.ll` needs `helper`, which needs `leaf`. Each of those is there as text and as bitcode.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::new(APP);
    for (name, text) in [("helper", HELPER), ("leaf", LEAF)] {
        fs::write(sandbox.path(&format!("{name}.ll")), text).unwrap();
        succeed(&sandbox, &format!("fmt {name}.ll -o {name}.bc"));
    }
    sandbox
}

pub fn succeed(sandbox: &Sandbox, args: &str) -> String {
    let record = sandbox.run(args);
    assert!(!record.contains("[exit"), "{record}");
    record.split_once('\n').unwrap().1.to_owned()
}

pub fn fail(sandbox: &Sandbox, args: &str, words: &[&str]) {
    let record = sandbox.run(args);
    let message = record.split_once('\n').unwrap().1;
    assert!(message.ends_with("[exit 1]\n"), "{record}");
    assert!(words.iter().all(|word| message.contains(word)), "{record}");
}

/// The sorted names of the defined functions. Internal ones have the prefix `internal `.
pub fn definitions(text: &str) -> Vec<String> {
    let describe = |line: &str| {
        let name = line.split(['@', '(']).nth(1).unwrap();
        format!("{}{name}", if line.contains(" internal ") { "internal " } else { "" })
    };
    let mut names =
        Vec::from_iter(text.lines().filter(|line| line.starts_with("define")).map(describe));
    names.sort();
    names
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Gnu,
    Bsd,
    Thin,
}

pub fn write_archive(sandbox: &Sandbox, name: &str, flavour: Flavour, members: &[&str]) {
    let mut bytes = if flavour == Flavour::Thin { b"!<thin>\n" } else { b"!<arch>\n" }.to_vec();
    for member in members {
        let mut data = fs::read(sandbox.path(member)).unwrap();
        let mut title = format!("{member}/");
        if flavour == Flavour::Bsd {
            title = format!("#1/{}", member.len());
            data.splice(..0, member.bytes());
        }
        bytes.extend(
            format!("{title:16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n", 0, 644, data.len()).bytes(),
        );
        if flavour != Flavour::Thin {
            bytes.extend(data);
            bytes.resize(bytes.len().next_multiple_of(2), b'\n');
        }
    }
    fs::write(sandbox.path(name), bytes).unwrap();
}

#[test]
fn the_flags_spare_the_first_input() {
    let sandbox = project();
    let link =
        |flags| definitions(&succeed(&sandbox, &format!("link in.ll helper.bc leaf.ll {flags}")));
    assert_eq!(link(""), ["helper", "kernel", "leaf", "spare"]);
    assert_eq!(link("--only-needed"), ["helper", "kernel", "leaf"]);
    assert_eq!(link("--only-needed --internalize"), ["internal helper", "internal leaf", "kernel"]);
}

#[test]
fn the_output_follows_its_extension_and_may_be_an_input() {
    let sandbox = project();
    succeed(&sandbox, "link in.ll helper.bc -o helper.bc");
    assert!(fs::read(sandbox.path("helper.bc")).unwrap().starts_with(b"BC"));
    assert_eq!(definitions(&succeed(&sandbox, "fmt helper.bc")), ["helper", "kernel"]);
}

#[test]
fn an_archive_is_one_module_before_the_flags_apply() {
    let sandbox = project();
    let wanted = ["helper", "kernel", "leaf"];
    // Linked one by one in this order, `leaf` would not be needed yet.
    for flavour in [Flavour::Gnu, Flavour::Bsd, Flavour::Thin] {
        write_archive(&sandbox, "lib.a", flavour, &["leaf.bc", "helper.bc"]);
        assert_eq!(definitions(&succeed(&sandbox, "link in.ll lib.a --only-needed")), wanted);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_archives_of_llvm_ar_are_read() {
    let sandbox = project();
    fs::create_dir(sandbox.path("sub")).unwrap();
    fs::rename(sandbox.path("leaf.bc"), sandbox.path("a-leaf-with-a-long-name.bc")).unwrap();
    for flags in ["--format=gnu", "--format=bsd", "--format=darwin", "--thin"] {
        let args = format!("{flags} rcs sub/lib.a a-leaf-with-a-long-name.bc helper.bc");
        llvm::run(&sandbox, "llvm-ar", &args);
        let linked = succeed(&sandbox, "link in.ll sub/lib.a --only-needed");
        assert_eq!(definitions(&linked), ["helper", "kernel", "leaf"], "{flags}");
        fs::remove_file(sandbox.path("sub/lib.a")).unwrap();
    }
}

#[test]
fn messages_name_the_members_of_archives() {
    let sandbox = project();
    fs::copy(sandbox.path("leaf.bc"), sandbox.path("twin.bc")).unwrap();
    write_archive(&sandbox, "twice.a", Flavour::Gnu, &["leaf.bc", "twin.bc"]);
    fail(&sandbox, "link twice.a", &["twice.a(leaf.bc)", "twice.a(twin.bc)"]);
    write_archive(&sandbox, "lib.a", Flavour::Gnu, &["helper.bc", "leaf.bc"]);
    fail(&sandbox, "link leaf.ll lib.a", &["leaf.ll", "lib.a(leaf.bc)"]);
    fail(&sandbox, "link lib.a leaf.ll", &["leaf.ll", "lib.a(leaf.bc)"]);
    fail(&sandbox, "fmt lib.a", &["lib.a", "kerf link"]);

    write_archive(&sandbox, "mixed.a", Flavour::Gnu, &["helper.ll", "leaf.bc"]);
    fail(&sandbox, "link mixed.a", &["mixed.a(helper.ll)", "not bitcode"]);
    let linked = succeed(&sandbox, "llvm-link -S -ignore-non-bitcode mixed.a");
    assert_eq!(definitions(&linked), ["leaf", "spare"]);

    write_archive(&sandbox, "thin.a", Flavour::Thin, &["twin.bc"]);
    fs::remove_file(sandbox.path("twin.bc")).unwrap();
    fail(&sandbox, "link thin.a", &["thin.a(twin.bc)", "Could not open"]);
    let whole = fs::read(sandbox.path("lib.a")).unwrap();
    fs::write(sandbox.path("cut.a"), &whole[..whole.len() - 9]).unwrap();
    fail(&sandbox, "link cut.a", &["cut.a", "damaged archive"]);
}

#[test]
fn a_duplicate_names_both_files_and_nothing_is_written() {
    let sandbox = project();
    let before = sandbox.outputs(".");
    for command in ["link -o out.bc", "split -o out", "info", "graph -o out.dot"] {
        fail(
            &sandbox,
            &format!("{command} in.ll helper.ll helper.bc"),
            &["helper.ll", "helper.bc"],
        );
    }
    fail(&sandbox, "link - -", &["only once"]);
    assert_eq!(sandbox.outputs("."), before);
}

#[test]
fn the_first_error_is_the_same_for_any_number_of_threads() {
    let sandbox = project();
    fs::write(sandbox.path("bad.ll"), "define oid").unwrap();
    for jobs in [1, 8] {
        fail(&sandbox, &format!("link -j{jobs} leaf.ll leaf.bc bad.ll"), &["leaf.bc"]);
        fail(&sandbox, &format!("link -j{jobs} leaf.ll bad.ll leaf.bc"), &["bad.ll:1:"]);
    }
}

#[test]
fn under_its_name_kerf_is_llvm_link() {
    let sandbox = project();
    succeed(&sandbox, "shims tools");
    assert_eq!(sandbox.outputs("tools").len(), 3);
    succeed(&sandbox, "shims tools --llvm-link");
    fs::write(sandbox.path("other.ll"), HELPER.replace("spir64", "nvptx64")).unwrap();
    fs::write(sandbox.path("args"), "-only-needed in.ll\nother.ll -o out.ll").unwrap();
    let complaint = |args| {
        let output = sandbox.command(sandbox.path("tools/llvm-link"), args).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint("@args").starts_with("warning: "));
    assert_eq!(complaint("@args --suppress-warnings"), "");
    assert!(fs::read(sandbox.path("out.ll")).unwrap().starts_with(b"BC"));
    fail(&sandbox, "llvm-link in.ll --import=f:leaf.bc", &["--import", "ThinLTO"]);
}

#[test]
fn an_override_replaces_a_definition() {
    let sandbox = project();
    fs::write(sandbox.path("new.ll"), LEAF.replace("ret void", "unreachable")).unwrap();
    let linked = succeed(&sandbox, "llvm-link -S --override new.ll leaf.bc");
    assert_eq!(definitions(&linked), ["leaf", "spare"]);
    assert!(linked.contains("unreachable") && !linked.contains("ret void"), "{linked}");
}

#[test]
fn an_invalid_result_is_an_error_unless_the_verifier_is_off() {
    let sandbox =
        Sandbox::new("define i8 @f() {\n %a = add i8 %b, 1\n %b = add i8 1, 1\n ret i8 %a }");
    fail(&sandbox, "link in.ll", &["in.ll:2:2: error: in @f"]);
    assert_eq!(definitions(&succeed(&sandbox, "llvm-link -S -disable-verify in.ll")), ["f"]);
}

#[test]
fn images_are_bitcode_if_any_input_is() {
    let sandbox = project();
    succeed(&sandbox, "split in.ll helper.ll leaf.ll -o text");
    succeed(&sandbox, "split in.ll helper.ll leaf.bc -o mixed");
    let wanted = ["internal helper", "internal leaf", "kernel"];
    assert_eq!(definitions(&sandbox.read("text/in_0.ll")), wanted);
    assert_eq!(definitions(&succeed(&sandbox, "fmt mixed/in_0.bc")), wanted);
}

#[test]
fn a_lone_module_is_not_linked() {
    let sandbox = Sandbox::new("define linkonce_odr void @unused() { ret void }");
    assert!(succeed(&sandbox, "graph in.ll").contains("unused"));
    assert!(!succeed(&sandbox, "link in.ll").contains("unused"));
}

#[test]
fn no_input_is_overwritten_or_ignored() {
    let sandbox = project();
    fs::copy(sandbox.path("leaf.ll"), sandbox.path("in_0.ll")).unwrap();
    fail(&sandbox, "split in.ll helper.ll in_0.ll -o .", &["would overwrite", "in_0.ll"]);
    assert_eq!(sandbox.read("in_0.ll"), LEAF);
    write_archive(&sandbox, "thin.a", Flavour::Thin, &["leaf.bc"]);
    fail(&sandbox, "info in.ll thin.a --html leaf.bc", &["would overwrite"]);
    succeed(&sandbox, "split in.ll -o images");
    fail(&sandbox, "info images/in.table leaf.ll", &["in.table", "only input"]);
}

#[test]
fn why_counts_its_names_from_the_end() {
    let sandbox = project();
    let path = succeed(&sandbox, "why in.ll helper.ll leaf.bc kernel leaf");
    assert_eq!(path, "kernel\n  calls helper\n  calls leaf\n");
    fail(&sandbox, "why in.ll helper.ll kernel --aspect fp64", &["kernel does not need fp64"]);
    fail(&sandbox, "why in.ll --aspect fp64 kernel", &["kernel does not need fp64"]);
    fail(&sandbox, "why in.ll kernel", &["a symbol or --aspect"]);
}

#[test]
fn info_lists_what_stays_undefined() {
    let sandbox = project();
    let text = succeed(&sandbox, "info in.ll helper.bc --html page.html");
    let table = "images  kind      undefined\n     1  function  leaf\n     1  variable  table\n\n";
    assert!(text.starts_with("in.ll and 1 more by auto") && text.contains(table), "{text}");
    assert!(sandbox.read("page.html").contains(r#""symbol":"leaf","kind":"function""#));

    let json = succeed(&sandbox, "info in.ll helper.bc leaf.ll --json");
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    let entry = |name, kind, reserved| serde_json::json!({"name": name, "symbol": name, "kind": kind, "reserved": reserved, "images": [0]});
    let wanted = [entry("__devicelib_thing", "function", true), entry("table", "variable", false)];
    assert_eq!(report["undefined"].as_array().unwrap(), &wanted);
    assert_eq!(report["inputs"], serde_json::json!(["in.ll", "helper.bc", "leaf.ll"]));
}
