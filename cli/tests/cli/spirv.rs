//! `kerf spirv` and `kerf split --emit spirv`.

use std::fs;

use crate::sandbox::Sandbox;

const KERNELS: &str = r#"
    target triple = "spir64"
    define spir_kernel void @first(ptr addrspace(1) %p) #0 { store i32 1, ptr addrspace(1) %p  ret void }
    define spir_kernel void @second(ptr addrspace(1) %p) #0 {
      atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic
      ret void
    }
    attributes #0 = { "sycl-module-id"="in.cpp" }"#;

const FLOAT_ATOMICS: &str = "-spirv-ext=+SPV_EXT_shader_atomic_float_add";

#[test]
fn a_refusal_leaves_no_file() {
    let sandbox = Sandbox::new(KERNELS);
    fs::write(sandbox.path("bad.ll"), "define void @f() { %x = add i32 %x, 1  ret void }").unwrap();
    let runs = [
        "spirv in.ll -o out.spv",
        "spirv in.ll -o out.spv --spirv-preserve-auxdata",
        "spirv in.ll -o out.spv -spirv-max-version=2",
        "spirv bad.ll -o out.spv",
        "split bad.ll -o . --emit spirv",
        "split in.ll -o . --spirv-option=-spirv-ext=-all",
        "split in.ll -o . --emit spirv --spirv-option=-spirv-made-up",
        "split in.ll -o . --emit spirv --by none --spirv-option=-spirv-ext=-all",
    ];
    insta::assert_snapshot!(runs.map(|args| sandbox.run(args)).concat());
    assert_eq!(sandbox.outputs("."), ["bad.ll"]);
}

#[test]
fn the_output_is_named_after_the_input() {
    let sandbox = Sandbox::new(KERNELS);
    sandbox.run(&format!("spirv {FLOAT_ATOMICS} in.ll"));
    assert!(kerf_spirv::has_own_header(&fs::read(sandbox.path("in.spv")).unwrap()));
}

#[test]
fn a_split_translates_each_image_as_the_command_does() {
    let sandbox = Sandbox::new(KERNELS);
    sandbox.run("split in.ll -o text --by kernel");
    sandbox.run("split in.ll -o ready --by kernel --emit spirv");
    assert!(
        sandbox.read("ready/in.table").contains("ready/in_1.spv|ready/in_1.prop|ready/in_1.sym")
    );
    for image in ["in_0", "in_1"] {
        sandbox.run(&format!("spirv text/{image}.ll {FLOAT_ATOMICS}"));
        let bytes = |folder| fs::read(sandbox.path(&format!("{folder}/{image}.spv"))).unwrap();
        assert_eq!(bytes("text"), bytes("ready"));
    }
}

#[test]
fn a_later_split_removes_its_own_modules_only() {
    let sandbox = Sandbox::new(KERNELS);
    for keeps_table in [true, false] {
        sandbox.run("split in.ll -o out --by kernel --emit spirv");
        if !keeps_table {
            fs::remove_file(sandbox.path("out/in.table")).unwrap();
        }
        fs::write(sandbox.path("out/in_7.spv"), "mine").unwrap();
        fs::write(sandbox.path("out/in_7.sym"), "mine").unwrap();
        sandbox.run("split in.ll -o out --by none");
        let left = ["in.table", "in_0.ll", "in_0.prop", "in_0.sym", "in_7.spv", "in_7.sym"];
        assert_eq!(sandbox.outputs("out"), left);
    }
}
