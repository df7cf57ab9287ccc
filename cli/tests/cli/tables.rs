//! `kerf table` and `kerf shims`.

use std::fs;

use crate::sandbox::Sandbox;

fn with_tables() -> Sandbox {
    let sandbox = Sandbox::new("the module");
    for (name, text) in [
        ("main", "[Code|Symbols]\nin.ll|a.sym\nb.ll|b.sym\n"),
        ("code", "a.spv\r\nb.spv"),
        ("symbols", "[X|Y]\n1|x.sym\n2|y.sym\n"),
        ("short", "only\n"),
        ("both", "[Tables]\nmain\nmain\n"),
        ("mixed", "[Tables]\nmain\nsymbols\n"),
    ] {
        fs::write(sandbox.path(name), text).unwrap();
    }
    sandbox
}

#[test]
fn each_operation_takes_the_next_extra_file() {
    let sandbox = with_tables();
    sandbox.run("table -replace=Code,Code -replace=Symbols,Y main code symbols -o main");
    assert_eq!(sandbox.read("main"), "[Code|Symbols]\na.spv|x.sym\nb.spv|y.sym\n");
}

#[test]
#[cfg(unix)] // Other systems have other words for a missing file, and no `|` in a name.
fn operations_and_their_errors() {
    let sandbox = with_tables();
    fs::write(sandbox.path("a|b"), "").unwrap();
    let cases = [
        "-extract=Symbols,Code -rename=Code,IR main",
        "-extract=Code -drop_titles main",
        "-replace_cell=Code,1 main code",
        "-merge=Tables both",
        "-copy_single_file=Code,0 main",
        "code",
        "",
        "-replace=Code,X main",
        "-replace=Code,X main missing",
        "-replace=Code,X main short",
        "-replace=Kode,X main symbols",
        "-replace=Code main code",
        "-replace_cell=Code,2 main code",
        "-replace_cell=Code,-1 main code",
        "-replace_cell=Code,4294967296 main code",
        "-replace_cell=Code,0 main a|b",
        "-rename=Code,Symbols main",
        "-rename=Kode,IR main",
        "-extract= main",
        "-extract=Code,Code main",
        "-extract=Kode main",
        "-merge=Tables mixed",
        "-copy_single_file=Code,1 main",
        "-copy_single_file=Code,0 -extract=Code main",
    ];
    insta::assert_snapshot!(
        cases.map(|args| sandbox.run(&format!("table -o - {args}"))).join("\n")
    );
}

#[test]
fn shims_act_as_the_upstream_tools_and_replace_no_other_program() {
    let sandbox = with_tables();
    for _ in 0..2 {
        assert!(sandbox.run("shims tools").ends_with("icpx -fsycl -B tools ...\n"));
    }
    assert_eq!(sandbox.outputs("tools").len(), 3);
    let shim = sandbox.path("tools/file-table-tform");
    assert_eq!(sandbox.command(shim, "short -o -").output().unwrap().stdout, b"[0]\nonly\n");

    let name = format!("sycl-post-link{}", std::env::consts::EXE_SUFFIX);
    fs::write(sandbox.path(&name), "the real one").unwrap();
    assert!(sandbox.run("shims .").contains("another program has this name"));
    assert_eq!(sandbox.read(&name), "the real one");
}
