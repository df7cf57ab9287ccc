//! Tables for single targets, and the rows of the device library.

use std::fs;

use crate::sandbox::Sandbox;

const KERNELS: &str = r#"
    define spir_kernel void @_ZTS5Plain() { ret void }
    define spir_kernel void @_ZTS7Precise() !sycl_used_aspects !1 { ret void }
    define spir_kernel void @_ZTS6Narrow() !intel_reqd_sub_group_size !2 { ret void }
    !sycl_aspects = !{!0}
    !0 = !{!"fp64", i32 6}
    !1 = !{i32 6}
    !2 = !{i32 8}"#;

#[test]
fn split_says_what_each_target_cannot_run() {
    let sandbox = Sandbox::new(KERNELS);
    fs::write(sandbox.path("own.tsv"), "\u{feff}# caf\u{e9}\r\nboard fp64 4,16").unwrap();
    let record = sandbox.run(
        "split in.ll -o . --by kernel --device-config own.tsv \
         --target intel_gpu_dg1 --target board",
    );
    insta::assert_snapshot!(record + &sandbox.read("in_intel_gpu_dg1.table"));
}

#[test]
fn a_misspelt_target_is_an_error_except_for_a_driver() {
    let sandbox = Sandbox::new(KERNELS);
    for command in ["split in.ll -o .", "info in.ll"] {
        let record = sandbox.run(&format!("{command} --target intel_gpu_pcv"));
        assert!(record.ends_with("did you mean 'intel_gpu_pvc'?\n[exit 1]\n"), "{record}");
    }
    assert!(sandbox.outputs(".").is_empty());
    let record = sandbox.run("post-link -split=kernel in.ll -o intel_gpu_pcv,t.table");
    assert!(record.contains("warning: the target") && !record.contains("[exit"), "{record}");
}

#[test]
fn an_aspect_that_nothing_knows_is_reported() {
    let sandbox = Sandbox::new(
        KERNELS.replace("!{!0}", "!{!0, !{!\"fp128\", i32 99}, !{!\"fp65\", i32 98}}"),
    );
    let split = |aspects: &str| {
        fs::write(sandbox.path("own.tsv"), format!("board {aspects} 8")).unwrap();
        sandbox.run("split in.ll -o . --by kernel --device-config own.tsv --target board")
    };
    let slip = split("fp46");
    assert!(slip.ends_with("'fp46'; did you mean 'fp64'?\n[exit 1]\n"), "{slip}");
    let far = split("double");
    assert!(far.contains("warning: own.tsv: ") && far.contains("board gets 2 of 3"), "{far}");
    let known = split("FP64,fp65,fp128");
    assert!(known.contains("board gets 3 of 3") && !known.contains("warning"), "{known}");
}

#[test]
fn each_half_of_an_image_has_its_own_properties_for_a_target() {
    let sandbox = Sandbox::new(
        "define spir_kernel void @plain() { ret void }
         define spir_kernel void @simd() !sycl_explicit_simd !{} { ret void }",
    );
    sandbox.run("post-link -split-esimd -properties -S in.ll -o intel_gpu_pvc,t.table");
    assert_eq!(
        sandbox.read("t.table"),
        "[Code|Properties]\n\
         t_esimd_0.ll|t_esimd_intel_gpu_pvc_0.prop\n\
         t_0.ll|t_intel_gpu_pvc_0.prop\n"
    );
    assert!(sandbox.read("t_esimd_intel_gpu_pvc_0.prop").contains("isEsimdImage"));
}

#[test]
fn the_bfloat16_libraries_follow_an_image_that_needs_them() {
    const HEAD: &str = "target triple = \"spir64\"\n";
    const CONVERT: &str = "spir_func void @__devicelib_ConvertFToBF16INTEL()";
    let sandbox = Sandbox::new(format!(
        "{HEAD} declare {CONVERT} define spir_kernel void @k() {{ call {CONVERT} ret void }}"
    ));
    let args = "post-link -properties -S in.ll -o t.table -device-lib-dir .";
    let failure = sandbox.run(args);
    assert!(failure.contains("libsycl-fallback-bfloat16.bc: error: Could not open"), "{failure}");
    assert!(failure.ends_with("[exit 1]\n") && !sandbox.path("t.table").exists());

    fs::write(sandbox.path("lib.ll"), format!("{HEAD} define {CONVERT} {{ ret void }}")).unwrap();
    for kind in ["fallback", "native"] {
        sandbox.run(&format!("fmt lib.ll -o libsycl-{kind}-bfloat16.bc"));
    }
    sandbox.run(args);
    assert_eq!(sandbox.read("t.table").lines().last(), Some("t_2.ll|t_2.prop"));
    assert_eq!(
        sandbox.read("t_2.prop"),
        "[SYCL/exported symbols]\n__devicelib_ConvertFToBF16INTEL=1|1\n\
         [SYCL/devicelib metadata]\nbfloat16=1|1\n"
    );
}
