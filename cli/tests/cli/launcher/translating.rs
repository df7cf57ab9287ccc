//! Writing SPIR-V in kerf. The other tests' modules have no target, so the mock translator gets them.

use super::{Project, kernels};

const TARGET: &str = "target triple = \"spir64-unknown-unknown\"\n";
const SPIRV_MAGIC: &str = "\x03\x02\x23\x07";

#[test]
fn only_a_refused_image_goes_to_the_stock_tool_and_the_cache() {
    let project = Project::new("");
    let odd = kernels("middle").replace("ret", "call void asm \"x\", \"\"() ret");
    project.write("in.ll", [TARGET, &kernels("alpha"), &odd, &kernels("zulu")].concat());
    let [first, again] = [(); 2].map(|()| project.link("--explain --timings", ""));
    assert_eq!((first.runs_of("llvm-spirv"), again.runs_of("llvm-spirv")), (1, 0));
    assert!(again.printed.starts_with("kerf run: llvm-spirv gets a.cpp: middle: "), "{again:?}");
    assert!(
        again.printed.contains("in kerf: 2 images; llvm-spirv: 1 of 1 image from the cache"),
        "{again:?}"
    );

    // The outputs keep the order of the images.
    let [before, after] = Vec::from_iter(again.program.split("llvm-spirv 0"))[..] else {
        panic!("{again:?}")
    };
    assert_eq!([before, after].map(|part| part.matches(SPIRV_MAGIC).count()), [1, 1]);
    assert_eq!(project.link("", "").printed, "");
}

#[test]
fn it_takes_a_tried_release_and_known_options() {
    let project = Project::new("");
    project.write("in.ll", [TARGET, &kernels("k")].concat());
    let stock_runs = |options: &str, args| {
        let mut command = project.command(&format!("--no-cache {options}"), args);
        project.finish(command.env("KERF_COMPAT", "2025")).runs_of("llvm-spirv")
    };
    assert_eq!(stock_runs("", "-Xtool -spirv-max-version=1.4"), 0);
    assert_eq!(stock_runs("--stock split", ""), 0);
    assert_eq!(stock_runs("--stock translate", ""), 1);
    assert_eq!(stock_runs("", "--release 2025.1.0"), 0);
    assert_eq!(stock_runs("", "--release 2024.2.1"), 1);
    assert_eq!(stock_runs("", "--release 2031.0.0"), 1);
    assert_eq!(stock_runs("", "-Xtool --spirv-preserve-auxdata"), 1);
}

#[test]
fn it_writes_the_dialect_of_intel_llvm() {
    let project = Project::new("");
    let kernel = r#"
        declare i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", i8, 3, 8, 8, 0))
        define spir_kernel void @k() {
          call i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", i8, 3, 8, 8, 0) poison)
          ret void
        }"#;
    project.write("in.ll", [TARGET, kernel].concat());
    let link = project.link("--explain", "");
    assert!(link.printed.contains("for intel/llvm's drivers, the length"), "{link:?}");
}
