//! Images with the default values folded in.

use kerf_passes::spec_constants::Lowering::{Defaults, Native};
use kerf_passes::spec_constants::{are_used, describe, has_defaults_folded_in};

use crate::{Lowered, constant, private_array, stored_constant};

#[test]
fn the_image_is_marked_and_has_no_descriptors() {
    let text = constant("c", "i32", "i32", "42");
    let lowered = Lowered::for_spir(Defaults, &text);
    lowered.has("ret i32 42").has(
        "!sycl.specialization-constants = !{}
         !sycl.specialization-constants-default-values = !{}
         !sycl.specialization-constants-default-values-module = !{}",
    );
    assert!(has_defaults_folded_in(&lowered.0) && !are_used(&lowered.0));
    assert_eq!(describe(&lowered.0).unwrap(), None);
    assert!(!has_defaults_folded_in(&Lowered::for_spir(Native, &text).0));
}

#[test]
fn a_bool_is_named_while_the_call_exists() {
    let text = constant("c", "i1", "i8", "1");
    Lowered::for_spir(Defaults, &text).has("%bool = trunc i8 1 to i1\nret i1 %bool");
    Lowered::for_spir(Defaults, &text.replace("%value", "%bool")).has("%bool1 = trunc i8 1 to i1");
}

#[test]
fn a_stored_default_keeps_its_own_type() {
    let text = stored_constant("c", "<{ i32, i8, [3 x i8] }>", "{ i32, i8 }", "{ i32 1, i8 2 }");
    Lowered::for_spir(Defaults, &text).has("store { i32, i8 } { i32 1, i8 2 }, ptr %out, align 4");
}

#[test]
fn a_returned_default_takes_the_type_of_the_call() {
    let text = constant("c", "<{ { i32 }, i8, [3 x i8] }>", "{ i32, i8 }", "{ i32 -1, i8 2 }");
    Lowered::for_spir(Defaults, &text).has("<{ { i32 } { i32 -1 }, i8 2, [3 x i8] undef }>");
}

#[test]
fn a_private_array_has_its_default_length() {
    Lowered::for_spir(Defaults, &private_array("i64", "9"))
        .has("%alloca = alloca double, i64 9, align 16");
}
