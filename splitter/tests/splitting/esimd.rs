//! Keeping SYCL and explicit-SIMD code apart.

use kerf_splitter::{ImageKind, Mode, Options, Warning};

use crate::{definitions, images, property_file, split, symbols};

const BOTH_KINDS: &str = "
    @counter = global i32 0
    define spir_func void @shared() { store i32 1, ptr @counter  ret void }
    define spir_kernel void @plain() { call spir_func void @shared()  ret void }
    define spir_kernel void @simd() !sycl_explicit_simd !0 {
      call spir_func void @shared()
      ret void
    }
    !0 = !{}";

fn together(options: &mut Options) {
    options.mode = Mode::Source;
}

fn apart(options: &mut Options) {
    (options.mode, options.split_esimd) = (Mode::Source, true);
}

#[test]
fn the_halves_share_a_number_and_copy_shared_code() {
    let splitter = split(BOTH_KINDS, apart).unwrap();
    let images = images(&splitter);
    let summary =
        images.iter().map(|image| (image.number(), image.kind(), definitions(image.module())));
    assert_eq!(
        Vec::from_iter(summary),
        [
            (0, ImageKind::Esimd, vec!["counter", "shared", "simd"]),
            (0, ImageKind::Sycl, vec!["counter", "plain", "shared"]),
        ]
    );
}

#[test]
fn a_joined_image_forks_functions_but_no_variable() {
    let splitter = split(BOTH_KINDS, together).unwrap();
    let image = &images(&splitter)[0];
    assert_eq!(symbols(image), "simd plain");
    assert_eq!(definitions(image.module()), ["counter", "plain", "shared", "shared.esimd", "simd"]);
    assert_eq!(image.module().to_string().matches("store i32 1, ptr @counter").count(), 2);
}

#[test]
fn a_joined_image_keeps_the_virtual_functions_that_it_owns() {
    let text = r#"
        define spir_func void @plain() "indirectly-callable"="set" "sycl-module-id"="a" { ret void }
        define spir_func void @simd() "indirectly-callable"="set" "sycl-module-id"="a"
            !sycl_explicit_simd !0 { ret void }
        !0 = !{}"#;
    let splitter = split(text, together).unwrap();
    let image = &images(&splitter)[0];
    assert_eq!(image.kind(), ImageKind::Joined);
    assert_eq!(definitions(image.module()), ["plain", "simd"]);
}

#[test]
fn the_status_of_an_earlier_run_does_not_count() {
    let stale = format!("{BOTH_KINDS}\n!sycl-esimd-split-status = !{{!1}}\n!1 = !{{i8 0}}");
    let splitter = split(&stale, apart).unwrap();
    let is_esimd = |image| property_file(image).contains("isEsimdImage=1|1");
    assert_eq!(Vec::from_iter(images(&splitter).iter().map(is_esimd)), [true, false]);
}

#[test]
fn what_is_not_lowered_is_a_warning_or_an_error() {
    let lowering =
        |options: &mut Options| (options.split_esimd, options.lower_esimd) = (true, true);
    let splitter = split(BOTH_KINDS, lowering).unwrap();
    let warnings = Vec::from_iter(images(&splitter).iter().map(|image| image.warnings()));
    assert_eq!(warnings, [vec![Warning::EsimdNotLowered], vec![]]);

    let text = BOTH_KINDS.replace("store i32 1, ptr @counter", "call void @_Z15__esimd_barrierv()")
        + "\ndeclare void @_Z15__esimd_barrierv()";
    let splitter = split(&text, lowering).unwrap();
    let error = splitter.map_images(Ok::<_, kerf_splitter::Error>).unwrap_err();
    assert_eq!(
        error.to_string(),
        "kerf does not lower ESIMD code, and 'simd' needs that for its call of '__esimd_barrier()'"
    );
}
