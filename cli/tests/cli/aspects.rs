//! The names of aspects in reports, whichever compiler numbered them.

use std::fs;

use crate::sandbox::Sandbox;

const KERNEL: &str = "define spir_kernel void @k() !sycl_used_aspects !{i32 6} { ret void }";

fn assert_says(sandbox: &Sandbox, args: &str, words: &str) {
    let record = sandbox.run(args);
    assert!(record.contains(words), "no '{words}' in:\n{record}");
}

#[test]
fn a_name_that_the_module_does_not_give_is_marked_as_a_guess() {
    let sandbox = Sandbox::new(KERNEL);
    let guess = "aspect 6 (probably fp64)";
    assert_says(&sandbox, "info in.ll", guess);
    assert_says(&sandbox, "why in.ll k --aspect fp64", &format!("lists {guess} in"));
    assert_says(&sandbox, "why in.ll k --aspect gpu", "need gpu, if that is aspect 2:");
    assert_says(&sandbox, "split in.ll -o . --target intel_gpu_pvc", "6 (probably fp64, but not");
    sandbox.run("split in.ll -o .");
    assert_says(&sandbox, "info in.table", guess);
}

#[test]
fn the_modules_own_names_come_first() {
    let namings = [
        "!sycl_aspects = !{!0}",
        "define spir_kernel void @other() !sycl_used_aspects !{!0} { ret void }",
    ];
    for (naming, form) in namings.into_iter().zip(["bitcode", "text"]) {
        let sandbox = Sandbox::new(format!("{KERNEL} {naming} !0 = !{{!\"image\", i32 6}}"));
        assert_says(&sandbox, "why in.ll k --aspect image", "lists image in");
        assert_says(&sandbox, "why in.ll k --aspect 6", "lists image in");
        assert_says(&sandbox, "why in.ll k --aspect fp64", "k does not need fp64\n");
        assert!(!sandbox.run("info in.ll --by kernel --target intel_gpu_pvc").contains("fp64"));
        sandbox.run(&format!("split in.ll -o . --emit {form}"));
        assert_says(&sandbox, "info in.table", "aspects: image (6)");
        assert_says(&sandbox, "info in_0.prop", "aspects: aspect 6 (probably fp64)");
    }
}

#[test]
fn nothing_is_guessed_once_the_numbers_are_known_to_differ() {
    let sandbox =
        Sandbox::new(format!("{KERNEL} !sycl_aspects = !{{!0}} !0 = !{{!\"fp64\", i32 5}}"));
    assert_says(&sandbox, "info in.ll", "  aspect 6  ");
}

#[test]
fn a_table_is_decoded_even_if_its_code_is_no_module() {
    let sandbox =
        Sandbox::new(format!("{KERNEL} !sycl_aspects = !{{!0}} !0 = !{{!\"fp64\", i32 6}}"));
    sandbox.run("split in.ll -o .");
    fs::write(sandbox.path("in_0.ll"), b"\x03\x02\x23\x07").unwrap();
    assert_says(&sandbox, "info in.table", "aspects: aspect 6 (probably fp64)");
}
