//! Calls of SPIR-V's builtins, and their descriptors.

use kerf_passes::spec_constants::Lowering::Native;

use crate::{FILLER, Lowered, constant, private_array, stored_constant};

/// The constant `c` of type `%S`, whose body is `body`.
fn of_struct(body: &str, default_type: &str, default: &str) -> Lowered {
    let constant = stored_constant("c", "%S", default_type, default);
    Lowered::for_spir(Native, &format!("%S = type {body}\n{constant}"))
}

#[test]
fn each_scalar_type_has_its_builtin() {
    let cases: [(_, _, _, &[u8]); 8] = [
        ("i1", "b", "true", &[1]),
        ("i8", "a", "-2", &[0xfe]),
        ("i16", "s", "258", &[2, 1]),
        ("i32", "i", "0", &[0; 4]),
        ("i64", "x", "-1", &[0xff; 8]),
        ("half", "Dh", "0xH3C00", &[0, 0x3c]),
        ("float", "f", "-2.000000e+00", &[0, 0, 0, 0xc0]),
        ("double", "d", "2.000000e+00", &[0, 0, 0, 0, 0, 0, 0, 0x40]),
    ];
    for (ty, code, default, bytes) in cases {
        let lowered = Lowered::for_spir(Native, &constant("c", ty, ty, default));
        let builtin = format!("spir_func {ty} @_Z20__spirv_SpecConstanti{code}");
        lowered
            .has(&format!("%1 = call {builtin}(i32 0, {ty} {default})\nret {ty} %1"))
            .has(&format!("declare {builtin}(i32, {ty})\n"))
            .has(&format!("!1 = !{{{ty} {default}}}"))
            .lacks("@c");
        assert_eq!(lowered.triples("c"), [[0, 0, bytes.len() as u32]]);
        assert_eq!(lowered.defaults(), bytes);
    }
}

#[test]
fn a_bool_in_a_byte_is_truncated_and_other_targets_have_the_default_convention() {
    Lowered::new(Native, &constant("c", "i1", "i8", "1")).has(
        "%1 = call i8 @_Z20__spirv_SpecConstantia(i32 0, i8 1)
         %tobool = trunc i8 %1 to i1
         ret i1 %tobool",
    );
}

#[test]
fn a_vector_is_built_from_its_lanes() {
    for default in ["<i32 7, i32 7>", "splat (i32 7)"] {
        let lowered = Lowered::new(Native, &constant("c", "<2 x i32>", "<2 x i32>", default));
        lowered.has(
            "%1 = call i32 @_Z20__spirv_SpecConstantii(i32 0, i32 7)
             %2 = call i32 @_Z20__spirv_SpecConstantii(i32 1, i32 7)
             %3 = call <2 x i32> @_Z29__spirv_SpecConstantCompositeii_RDv2_i(i32 %1, i32 %2)",
        );
        assert_eq!(lowered.triples("c"), [[0, 0, 4], [1, 4, 4]]);
    }
}

#[test]
fn padding_is_undefined_and_takes_an_id() {
    let lowered = of_struct(
        "<{ float, i8, [3 x i8], i32, i8, [3 x i8] }>",
        "{ float, i8, i32, i8 }",
        "{ float 0.0, i8 1, i32 2, i8 3 }",
    );
    lowered.has(
        "%3 = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 3, i32 2)
         %4 = call spir_func i8 @_Z20__spirv_SpecConstantia(i32 4, i8 3)
         %5 = call spir_func %S @_Z29__spirv_SpecConstantCompositefaA3_aiaA3_a_RS(\
           float %1, i8 %2, [3 x i8] undef, i32 %3, i8 %4, [3 x i8] undef)
         store %S %5, ptr %out, align 1",
    );
    assert_eq!(
        lowered.triples("c"),
        [[0, 0, 4], [1, 4, 1], [3, 8, 4], [4, 12, 1], [FILLER, 13, 3]]
    );
}

#[test]
fn each_nested_struct_has_its_filler() {
    let lowered = of_struct("{ i8, %T, i8 }\n%T = type { i8, i32, i8 }", "%S", "zeroinitializer");
    assert_eq!(
        lowered.triples("c"),
        [[0, 0, 1], [1, 4, 1], [2, 8, 4], [3, 12, 1], [FILLER, 13, 3], [4, 16, 1], [FILLER, 17, 3]]
    );
    assert_eq!(lowered.defaults(), [0; 20]);
}

#[test]
fn a_filler_covers_only_the_last_of_two_padding_members() {
    let lowered = of_struct("<{ i8, [3 x i8], [4 x i8] }>", "{ i8 }", "{ i8 1 }");
    assert_eq!(lowered.triples("c"), [[0, 0, 1], [FILLER, 4, 4]]);
}

#[test]
fn an_empty_class_keeps_one_id() {
    let lowered = of_struct("{ i8 }", "%S", "{ i8 undef }");
    lowered.has("@_Z29__spirv_SpecConstantCompositea_RS(i8 undef)");
    assert_eq!((lowered.triples("c"), lowered.defaults()), (vec![[0, 0, 1]], vec![0]));
}

#[test]
fn leading_padding_does_not_shift_the_ids() {
    let lowered = of_struct("{ [4 x i8], i32 }", "%S", "{ [4 x i8] undef, i32 5 }");
    lowered.has("(i32 1, i32 5)");
    assert_eq!(lowered.triples("c"), [[0, 0, 4], [1, 4, 4]]);
}

#[test]
fn array_elements_are_described_where_they_lie() {
    let ty = "[2 x <3 x i32>]";
    let lowered = Lowered::for_spir(Native, &constant("c", ty, ty, "zeroinitializer"));
    lowered.has("CompositeDv3_iDv3_i_RA2_Dv3_i(");
    let offsets: Vec<_> = lowered.triples("c").iter().map(|triple| triple[1]).collect();
    assert_eq!(offsets, [0, 4, 8, 16, 20, 24]);
}

#[test]
fn a_union_keeps_the_bits_of_its_default() {
    of_struct("{ i32 }", "{ float }", "{ float 1.0 }").has("SpecConstantii(i32 0, i32 1065353216)");
}

#[test]
fn defaults_are_joined_without_alignment() {
    let text = [
        "%S = type { i32, i8 }\n".into(),
        constant("a", "%S", "%S", "{ i32 20, i8 99 }"),
        constant("b", "i1", "i8", "1"),
        constant("c", "[2 x i8]", "[2 x i8]", r#"c"\01\FF""#),
    ];
    let lowered = Lowered::for_spir(Native, &text.concat());
    lowered.has(r#"!0 = !{!"a", i32 0, i32 0, i32 4, i32 1, i32 4, i32 1, i32 -1, i32 5, i32 3}"#);
    assert_eq!(lowered.triples("b"), [[2, 0, 1]]);
    assert_eq!(lowered.defaults(), [20, 0, 0, 0, 99, 0, 0, 0, 1, 1, 0xff]);
}

#[test]
fn a_private_array_takes_the_builtin_as_its_length() {
    Lowered::for_spir(Native, &private_array("i16", "3")).has(
        "%1 = call spir_func i16 @_Z20__spirv_SpecConstantis(i32 0, i16 3)
         %alloca = alloca double, i16 %1, align 16
         ret ptr %alloca",
    );
}

#[test]
fn a_deep_type_needs_no_stack() {
    const DEPTH: usize = 20_000;
    let chain =
        String::from_iter((0..DEPTH).map(|at| format!("%T{at} = type {{ %T{} }}\n", at + 1)));
    let body = format!("{{ %T0 }}\n{chain}%T{DEPTH} = type {{ i8 }}");
    assert_eq!(of_struct(&body, "%S", "zeroinitializer").triples("c"), [[0, 0, 1]]);
}
