//! Which images have a variable that their code does not use.

use kerf_splitter::{ImageScope, Options};

use crate::{definitions, image_of, split};

const GLOBALS: &str = r#"
    @used = global ptr null "sycl-device-global-size"="4" "sycl-unique-id"="used"
    @unused = global ptr null "sycl-device-global-size"="4" "sycl-unique-id"="unused"
    @scoped = global i32 0 "sycl-device-global-size"="4" "sycl-unique-id"="scoped"
        "sycl-device-image-scope"="true"
    @plain = global i32 0
    define spir_kernel void @a() { store ptr null, ptr @used  store i32 1, ptr @plain  ret void }
    define spir_kernel void @b() { ret void }
    define spir_kernel void @c() { ret void }"#;

fn defined(text: &str, choose: impl FnOnce(&mut Options)) -> [String; 3] {
    let splitter = split(text, choose).unwrap();
    ["a", "b", "c"].map(|name| definitions(&image_of(&splitter, name)).join(" "))
}

#[test]
fn a_device_global_is_where_it_is_used_or_else_in_one_image() {
    let expected = ["a plain used", "b plain", "c plain scoped unused"];
    assert_eq!(defined(GLOBALS, |_| {}), expected);
    assert_eq!(defined(GLOBALS, |options| options.image_scope = ImageScope::Check), expected);
}

#[test]
fn every_target_gets_an_image_that_gives_the_size() {
    let text = (GLOBALS.replace("@a()", "@a() !sycl_used_aspects !{i32 6}"))
        .replace("@c()", "@c() !intel_reqd_sub_group_size !{i32 8}");
    assert_eq!(defined(&text, |_| {}), ["a plain used", "b plain scoped unused used", "c plain"]);
}

#[test]
fn an_entry_of_a_list_follows_its_device_global() {
    let text = format!(
        "target triple = \"nvptx64\" {GLOBALS}
         @llvm.compiler.used = appending global [2 x ptr] [ptr @unused, ptr @used]"
    );
    let expected =
        ["a llvm.compiler.used plain used", "b plain", "c llvm.compiler.used plain scoped unused"];
    assert_eq!(defined(&text, |_| {}), expected);
}

#[test]
fn a_canonical_image_lacks_the_variables_of_others_unless_something_may_look_for_them() {
    let canonical = |options: &mut Options| options.canonical = true;
    assert_eq!(defined(GLOBALS, canonical), ["a plain used", "b", "c scoped unused"]);
    let exporting = GLOBALS.replace("spir_kernel void @b()", "void @b() \"sycl-module-id\"=\"b\"");
    assert_eq!(defined(&exporting, canonical)[1], "b plain");
    assert_eq!(defined(&format!("module asm \"ld plain;\" {GLOBALS}"), canonical)[1], "b plain");
    let sanitized =
        format!("@__AsanKernelMetadata = addrspace(1) global [1 x i64] [i64 1] {GLOBALS}");
    assert_eq!(
        defined(&sanitized, canonical)[1],
        "__AsanKernelMetadata b plain scoped unused used"
    );
}
