//! Host objects and their archives as inputs.

use std::fs::{self, File};

use crate::fixtures::*;
use crate::linking::{Flavour, definitions, fail, project, succeed, write_archive};
use crate::sandbox::{KERF, Sandbox};

const TRIPLE: (&str, &str) = ("triple", "spir64-unknown-unknown");
const ALL: [&str; 4] = ["helper", "kernel", "leaf", "spare"];

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

fn write(sandbox: &Sandbox, name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(sandbox.path(name), bytes).unwrap();
}

/// Each module of the project in another kind of object, and a plain one.
fn objects() -> Sandbox {
    let sandbox = project();
    succeed(&sandbox, "fmt in.ll -o app.bc");
    let [app, helper, leaf] = ["app.bc", "helper.bc", "leaf.bc"].map(|name| bytes(&sandbox, name));
    write(&sandbox, "app.o", old_object(&[(SPIR64, &app), ("openmp-spir64", b"other")]));
    write(&sandbox, "helper.o", new_object(&offload_binary(1, &[Entry::sycl(&[TRIPLE], &helper)])));
    write(&sandbox, "leaf.o", container(&[(HOST, b"host"), (SPIR64, &leaf)]));
    write(&sandbox, "plain.o", host_object().write().unwrap());
    sandbox
}

#[test]
fn each_command_takes_an_object_as_its_module() {
    let sandbox = objects();
    for command in [
        "link FILES",
        "info FILES --all",
        "why FILES kernel leaf",
        "graph FILES",
        "extract FILES --function helper",
        "split FILES -o images",
    ] {
        let run = |files| succeed(&sandbox, &command.replace("FILES", files));
        let expected = run("app.bc helper.bc leaf.bc").replace("app.bc", "app.o");
        assert_eq!(run("app.o plain.o helper.o leaf.o"), expected, "{command}");
    }
}

#[test]
fn why_finds_the_double_in_an_object() {
    let sandbox = Sandbox::with_testdata("example/imaging.ll");
    succeed(&sandbox, "fmt in.ll -o in.bc");
    write(&sandbox, "a.o", old_object(&[(SPIR64, &bytes(&sandbox, "in.bc"))]));
    assert!(succeed(&sandbox, "why a.o Vignette --aspect fp64").contains("at imaging.cpp:34:31"));
}

#[test]
fn archives_mix_objects_and_bitcode() {
    let sandbox = objects();
    for flavour in [Flavour::Gnu, Flavour::Bsd, Flavour::Thin] {
        for leaf in ["leaf.o", "leaf.bc"] {
            write_archive(&sandbox, "lib.a", flavour, &["plain.o", leaf, "helper.o"]);
            assert_eq!(definitions(&succeed(&sandbox, "link in.ll lib.a")), ALL);
            let needed = succeed(&sandbox, "link plain.o app.o lib.a --only-needed");
            assert_eq!(definitions(&needed), ALL[..3]);
            fail(&sandbox, "link helper.ll lib.a", &["helper.ll", "lib.a(helper.o)"]);
        }
    }
}

#[test]
fn a_partly_linked_object_on_standard_input_gives_all_its_modules() {
    let sandbox = objects();
    let binaries = ["app.bc", "helper.bc", "leaf.bc"]
        .map(|name| offload_binary(2, &[Entry::sycl(&[TRIPLE], &bytes(&sandbox, name))]));
    write(&sandbox, "all.o", new_object(&binaries.concat()));
    let input = File::open(sandbox.path("all.o")).unwrap();
    let output = sandbox.command(KERF, "link -").stdin(input).output().unwrap();
    assert_eq!(definitions(str::from_utf8(&output.stdout).unwrap()), ALL);
}

#[test]
fn one_of_several_targets_is_chosen() {
    let sandbox = objects();
    let [helper, leaf] = ["helper.bc", "leaf.bc"].map(|name| bytes(&sandbox, name));
    let gpu = "sycl-spir64_gen-unknown-unknown--pvc";
    write(&sandbox, "spir.o", old_object(&[(gpu, &leaf), (SPIR64, &helper)]));
    let cuda = [("triple", "nvptx64-nvidia-cuda"), ("arch", "sm_80")];
    write(&sandbox, "cuda.o", new_object(&offload_binary(1, &[Entry::sycl(&cuda, &leaf)])));

    let portable = succeed(&sandbox, "link spir.o");
    assert_eq!(definitions(&portable), ["helper"]);
    assert!(
        portable.ends_with("for spir64; --offload-target chooses among spir64, spir64_gen-pvc\n")
    );
    for name in ["spir64_gen-pvc", "spir64_gen-unknown-unknown-pvc"] {
        let chosen = succeed(&sandbox, &format!("link spir.o app.o --offload-target {name}"));
        assert_eq!(definitions(&chosen), ["leaf", "spare"]);
        assert!(chosen.ends_with("warning: app.o: it has no code for spir64_gen-pvc\n"));
    }
    fail(&sandbox, "info app.o cuda.o", &["--offload-target", "nvptx64-nvidia-cuda-sm_80, spir64"]);
    fail(&sandbox, "graph app.o --offload-target gpu", &["'gpu'", "there is code for spir64"]);
}

#[test]
fn what_gives_no_module_is_named() {
    let sandbox = objects();
    write_archive(&sandbox, "plain.a", Flavour::Gnu, &["plain.o"]);
    fail(&sandbox, "info plain.o plain.a", &["no SYCL device code in plain.o and 1 more"]);

    let mut library = bytes(&sandbox, "app.o");
    library[16] = 3; // ET_DYN
    write(&sandbox, "lib.so", library);
    fail(&sandbox, "info lib.so", &["lib.so: it is already linked", "no SYCL device code"]);

    write(&sandbox, "spirv.o", old_object(&[(SPIR64, b"\x03\x02\x23\x07")]));
    fail(&sandbox, "info spirv.o", &["spirv.o: error: its code for spir64 is not LLVM bitcode"]);
    write(&sandbox, "cut.a", archive(&[("cut.o", &bytes(&sandbox, "app.o")[..200])]));
    fail(&sandbox, "info cut.a", &["cut.a(cut.o): error: the file is damaged or cut off"]);

    fail(&sandbox, "verify app.o", &["app.o", "'kerf link'"]);
    fail(&sandbox, "llvm-link plain.a", &["plain.a(plain.o)", "not bitcode"]);
    fail(&sandbox, "info plain.o app.o --html app.o", &["would overwrite the input"]);
}
