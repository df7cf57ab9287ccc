//! The rewriting of a sanitizer's table of kernels.

use kerf_ir::Module;
use kerf_passes::{add_sanitizer_markers, rewrite_sanitizer_metadata};

const CHECKS: &str = "
    declare void @__msan_maybe_warning_4(i32, ptr)
    declare void @other(i32)
    define void @f(i32 %shadow) {
      call void @__msan_maybe_warning_4(i32 0, ptr null)
      call void @__msan_maybe_warning_4(i32 1, ptr null)
      call void @__msan_maybe_warning_4(i32 %shadow, ptr null)
      call void @other(i32 0)
      ret void
    }";

fn rewritten(text: &str) -> String {
    let mut module = Module::parse(text).unwrap();
    assert!(rewrite_sanitizer_metadata(&mut module).unwrap());
    module.verify().unwrap();
    module.to_string()
}

fn error(text: &str) -> String {
    rewrite_sanitizer_metadata(&mut Module::parse(text).unwrap()).unwrap_err().to_string()
}

#[test]
fn the_table_becomes_the_last_variable_and_a_device_global() {
    let text = rewritten(
        r#"@__AsanKernelMetadata = appending dso_local addrspace(1) constant [2 x i64] [i64 1, i64 2], align 8, !note !0 #0
           @user = global ptr addrspace(1) @__AsanKernelMetadata
           attributes #0 = { "sycl-device-global-size"="1" "sycl-unique-id"="table" }
           !0 = !{}"#,
    );
    for expected in [
        "%0 = type { [2 x i64] }",
        "@user = global ptr addrspace(1) @__AsanKernelMetadata\n\
         @__AsanKernelMetadata = dso_local addrspace(1) global %0 { [2 x i64] [i64 1, i64 2] }, \
         align 8, !note !0, !spirv.Decorations !1 #0",
        r#"{ "sycl-device-global-size"="16" "sycl-unique-id"="table" }"#,
        "!1 = !{!2}",
        r#"!2 = !{i32 6147, i32 0, !"_Z20__SanitizerKernelMetadata"}"#,
    ] {
        assert!(text.contains(expected), "no `{expected}` in\n{text}");
    }
}

#[test]
fn only_the_first_kind_of_table_is_rewritten() {
    let text = rewritten(
        "@__TsanKernelMetadata = global [1 x i8] zeroinitializer
         @__MsanKernelMetadata = global [1 x i8] zeroinitializer",
    );
    assert!(text.contains("@__TsanKernelMetadata = global [1 x i8]"), "{text}");
    assert!(text.contains("@__MsanKernelMetadata = addrspace(1) global %0"), "{text}");
}

#[test]
fn checks_of_a_clean_shadow_go_only_under_msan() {
    let with = |table| rewritten(&format!("@{table} = global [1 x i8] zeroinitializer {CHECKS}"));
    let text = with("__MsanKernelMetadata");
    assert!(!text.contains("(i32 0, ptr null)"), "{text}");
    assert_eq!(text.matches("call ").count(), 3);
    assert_eq!(with("__TsanKernelMetadata").matches("call ").count(), 4);
}

#[test]
fn a_module_without_a_table_stays_as_it_is() {
    let mut module = Module::parse(CHECKS).unwrap();
    let before = module.to_string();
    assert!(!rewrite_sanitizer_metadata(&mut module).unwrap());
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_table_that_cannot_be_rewritten_is_named() {
    assert_eq!(
        error("@__AsanKernelMetadata = external global [1 x i8]"),
        "variable '__AsanKernelMetadata': it has no initializer"
    );
    let used = "@__AsanKernelMetadata = global [1 x i8] zeroinitializer
                @user = global ptr @__AsanKernelMetadata";
    assert!(error(used).contains("it is in use"));
}

#[test]
fn each_table_with_a_suffix_is_rewritten_and_gets_a_kernel() {
    let text = rewritten(&format!(
        "@__MsanKernelMetadata_b = addrspace(1) global [1 x i8] zeroinitializer
         @__MsanKernelMetadata_a = global [2 x i8] zeroinitializer
         @__msan_track_origins = weak_odr constant i32 1 {CHECKS}"
    ));
    assert!(
        text.contains("origins = linkonce_odr constant i32 1\n@__MsanKernelMetadata_b"),
        "{text}"
    );
    assert_eq!((text.matches("!spirv.Decorations").count(), text.matches("call ").count()), (2, 3));

    let mut module = Module::parse(text).unwrap();
    assert!(add_sanitizer_markers(&mut module) && !add_sanitizer_markers(&mut module));
    module.verify().unwrap();
    for id in ["a", "b"] {
        let header =
            format!("define weak_odr dso_local spir_kernel void @__sanitizerModule_{id}()");
        assert!(module.to_string().contains(&header), "{module}");
    }

    let plain = "@__AsanKernelMetadata = global [1 x i8] zeroinitializer";
    assert!(!add_sanitizer_markers(&mut Module::parse(plain).unwrap()));
}
