//! `kerf opt`, and passes before a split. See `testdata/README.md`.

use std::fs;

use crate::llvm;
use crate::sandbox::{Sandbox, testdata};

#[test]
fn each_pass_gives_code_that_a_second_run_leaves_alone() {
    record_each_pass(|_, _| {});
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_and_compiles_what_each_pass_gives() {
    record_each_pass(|sandbox, args| {
        llvm::verify(sandbox, "once.ll");
        if args.contains("globaloffset") {
            let processor =
                if sandbox.read("in.ll").contains("amdgcn") { "gfx90a" } else { "sm_70" };
            llvm::run(sandbox, "llc", &format!("-mcpu={processor} once.ll"));
        }
    });
}

fn record_each_pass(inspect: fn(&Sandbox, args: &str)) {
    for entry in fs::read_dir(testdata("passes")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let mut record = String::new();
        for args in text.lines().filter_map(|line| line.strip_prefix("; RUN: ")) {
            let sandbox = Sandbox::new(&text);
            record += &sandbox.run(&format!("opt {args} -S in.ll -o once.ll"));
            record += &sandbox.read("once.ll");
            sandbox.run(&format!("opt {args} -S once.ll -o twice.ll"));
            assert_eq!(sandbox.read("twice.ll"), sandbox.read("once.ll"));
            inspect(&sandbox, args);
        }
        assert!(!record.is_empty(), "{} has no RUN line", path.display());
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), record);
    }
}

#[test]
fn what_a_pass_cannot_handle_is_named() {
    const READ: &str = "%p = call ptr @llvm.nvvm.implicit.offset()";
    let offset_cases = [
        format!("define void @f(...) {{ {READ} ret void }}"),
        format!("define ptr @f() {{ {READ} ret ptr %p }}"),
        format!("define void @f() {{ {READ} ret void }} declare void @f_with_offset()"),
        format!(
            "define void @k() {{ {READ} ret void }} define void @f() {{ call void @k() ret void }}
             !nvvm.annotations = !{{!0}} !0 = !{{ptr @k, !\"kernel\", i32 1}}"
        ),
    ];
    let array_cases = [
        "define spir_kernel void @k([2 x i8] %a) { ret void }
         define void @f() { call void @k([2 x i8] poison) ret void }",
        "%\"class.sycl::_V1::accessor.3\" = type { ptr, i8 }
         define spir_kernel void @k(%\"class.sycl::_V1::accessor.3\" %a) { ret void }",
        "define spir_kernel void @k(ptr byval([100000 x ptr]) %a) { ret void }",
    ];
    let cases = (offset_cases.iter().map(|case| (case.as_str(), "globaloffset")))
        .chain(array_cases.map(|case| (case, "sycl-kernel-array-params")));
    let messages = cases.map(|(input, pass)| {
        Sandbox::new(input).run(&format!("opt -mtriple=nvptx64 -passes={pass} -S in.ll"))
    });
    insta::assert_snapshot!(String::from_iter(messages));
}

#[test]
fn passes_are_listed_and_the_nearest_is_offered() {
    let sandbox = Sandbox::new("");
    let commands =
        ["opt --list", "opt -passes=global-offset", "split in.ll -o . --passes joint-matrix"];
    insta::assert_snapshot!(commands.map(|args| sandbox.run(args)).join("\n"));
}

#[test]
fn a_kernel_and_its_offset_clone_share_an_image() {
    let sandbox = Sandbox::with_testdata("passes/offset-nvptx.ll");
    sandbox.run("split in.ll -o . --by kernel --passes globaloffset");
    let mut symbols = ["in_0.sym", "in_1.sym"].map(|file| sandbox.read(file));
    symbols.sort();
    assert_eq!(symbols, ["total\ntotal_with_offset\n", "unaffected\n"]);
}

#[test]
fn inferred_aspects_let_a_target_filter_any_module() {
    let sandbox = Sandbox::with_testdata("example/imaging.ll");
    let args = "split in.ll -o . --by kernel --target intel_gpu_dg1";
    assert!(!sandbox.run(&format!("{args} --no-infer-aspects")).contains("left out"));
    let record = sandbox.run(args);
    let left_out = Vec::from_iter(record.lines().filter(|line| line.contains("left out")));
    assert_eq!(left_out, ["  left out vignette(Picture)::Vignette: needs fp64"]);
}
