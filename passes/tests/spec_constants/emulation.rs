//! Loads from the buffer, and its layout.

use kerf_ir::Module;
use kerf_passes::spec_constants::Lowering::Emulated;
use kerf_passes::spec_constants::lower;

use crate::{FILLER, Lowered, SPIR, constant, private_array, stored_constant};

#[test]
fn a_gap_is_charged_to_the_constant_before_it() {
    let ty = "{ float, i32, i8 }";
    let text = constant("a", "i1", "i8", "1")
        + &stored_constant("b", ty, ty, "{ float 0.0, i32 2, i8 3 }");
    let lowered = Lowered::for_spir(Emulated, &text);
    lowered
        .has(
            "%gep = getelementptr i8, ptr %buffer, i32 0
             %load = load i8, ptr %gep, align 1
             %tobool = trunc i8 %load to i1
             ret i1 %tobool",
        )
        .has(
            "%gep = getelementptr i8, ptr %buffer, i32 4
             %bc = bitcast ptr %gep to ptr
             %load = load { float, i32, i8 }, ptr %bc, align 4
             store { float, i32, i8 } %load, ptr %out, align 4",
        )
        .has("!2 = !{i8 1}\n!3 = !{[3 x i8] zeroinitializer}\n!4 = !{{ float");
    assert_eq!(lowered.triples("a"), [[0, 0, 1], [FILLER, 1, 3]]);
    assert_eq!(lowered.triples("b"), [[1, 0, 12]]);
    assert_eq!(lowered.defaults(), [1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]);
}

#[test]
fn a_packed_struct_is_not_aligned_and_equal_defaults_are_listed_twice() {
    let text = [
        constant("a", "i8", "i8", "1"),
        constant("b", "<{ i32 }>", "{ i32 }", "{ i32 2 }"),
        constant("c", "i8", "i8", "1"),
    ];
    let lowered = Lowered::for_spir(Emulated, &text.concat());
    lowered.has("ptr %buffer, i32 1").has("ptr %buffer, i32 5").has("values = !{!3, !4, !3}");
    assert_eq!(lowered.defaults(), [1, 2, 0, 0, 0, 1]);
}

#[test]
fn wide_integers_and_null_pointers_have_bytes() {
    let ty = "<{ i72, ptr }>";
    let lowered = Lowered::for_spir(Emulated, &constant("c", ty, ty, "<{ i72 -1, ptr null }>"));
    assert_eq!(lowered.defaults(), [&[0xff; 9][..], &[0; 15]].concat());
}

#[test]
fn a_private_array_has_its_default_length() {
    for triple in ["nvptx64-nvidia-cuda", "spirv64"] {
        let text = format!("target triple = \"{triple}\"\n{}", private_array("i32", "3"));
        let lowered = Lowered::new(Emulated, &text);
        lowered.has("%load = load i32, ptr %bc, align 4\n%alloca = alloca double, i32 3, align 16");
        assert_eq!(lowered.triples("n"), [[0, 0, 4]]);
    }
}

#[test]
fn a_private_array_is_left_alone_for_spir() {
    let mut module = Module::parse(format!("{SPIR}{}", private_array("i32", "3"))).unwrap();
    assert!(!lower(&mut module, Emulated).unwrap());
    assert!(module.to_string().contains("call ptr @llvm.sycl.alloca"));
}
