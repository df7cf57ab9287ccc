//! Different spellings of one thing read alike, and each version's own spelling is kept.

use kerf_ir::Module;

fn reprint(source: impl AsRef<[u8]>) -> String {
    Module::read(source).unwrap().to_string()
}

fn through_bitcode(source: &str) -> String {
    reprint(Module::parse(source).unwrap().to_bitcode().unwrap())
}

#[test]
fn a_cast_may_follow_a_pointer_type() {
    let line = "@p = global ptr addrspacecast (ptr addrspace(1) @g to ptr)";
    assert!(reprint(format!("@g = addrspace(1) global i8 0 {line}")).contains(line));
}

#[test]
fn the_data_layout_can_name_an_address_space() {
    let source =
        r#"target datalayout = "p3(on_chip):32:32" @p = global ptr addrspace("on_chip") null"#;
    assert!(reprint(source).contains("global ptr addrspace(3) null"));
}

#[test]
fn debug_info_has_one_form_in_text_and_bitcode() {
    for (spelled, normal) in [
        ("!{!DIExpression(16, 42, 159)}", "!{!DIExpression(DW_OP_constu, 42, DW_OP_stack_value)}"),
        (
            r#"!DIDerivedType(size: 0, flags: 67, baseType: null, tag: 15, name: "", line: u0x10)"#,
            "!DIDerivedType(tag: DW_TAG_pointer_type, line: 16, baseType: null, flags: DIFlagPublic | DIFlagArtificial)",
        ),
        ("!DISubrange(count: i64 5, stride: null)", "!DISubrange(count: 5)"),
        ("!DIGenericSubrange(count: !DIExpression(17, 4))", "!DIGenericSubrange(count: 4)"),
        (
            "!DISubprogram(isDefinition: false, virtuality: DW_VIRTUALITY_virtual)",
            "!DISubprogram(scope: null, virtualIndex: 0, spFlags: DISPFlagVirtual)",
        ),
        // LLVM would drop the name, without which it refuses the text.
        (r#"!DIMacro(name: "", type: 1)"#, r#"!DIMacro(type: DW_MACINFO_define, name: "")"#),
    ] {
        let source = format!("!list = !{{!0}} !0 = {spelled}");
        assert_eq!(reprint(&source).lines().last(), Some(&*format!("!0 = {normal}")));
        assert_eq!(through_bitcode(&source), reprint(&source));
    }
}

#[test]
fn two_spellings_of_a_node_are_one_node() {
    let source = "!list = !{!0, !1} !0 = !DIBasicType(encoding: 5) !1 = !DIBasicType(size: 0, encoding: DW_ATE_signed)";
    assert!(reprint(source).contains("!list = !{!0, !0}"));
}

#[test]
fn floats_get_llvms_digits() {
    let source = "@a = global [3 x double] [double 0.7, double 0.3, double -0.0]";
    let values = "[double 0x3FE6666666666666, double 3.000000e-01, double -0.000000e+00]";
    assert!(reprint(source).contains(values));
}

#[test]
fn the_text_of_llvm_23_is_kept() {
    let source = include_str!("../../testdata/ir/next.ll");
    assert_eq!(reprint(source), source.split_once('\n').unwrap().1);
    Module::parse(source).unwrap().verify().unwrap();
}

#[test]
fn the_literals_of_llvm_23_have_their_values() {
    for (literal, classic) in [
        ("float f0x40C66666", "float 0x4018CCCCC0000000"),
        ("float 0.1", "float 0x3FB99999A0000000"),
        ("double -0x1.8p+1", "double -3.000000e+00"),
        ("half +inf", "half 0xH7C00"),
        ("bfloat -qnan", "bfloat 0xRFFC0"),
        ("double +snan(0x2)", "double 0x7FF0000000000002"),
        ("x86_fp80 1.0", "x86_fp80 0xK3FFF8000000000000000"),
        ("fp128 f0x3FFF0000000000000000000000000001", "fp128 0xL00000000000000013FFF000000000000"),
    ] {
        assert_eq!(
            through_bitcode(&format!("@x = global {literal}")),
            format!("\n@x = global {classic}\n")
        );
    }
    for literal in ["float f0x3C00", "half 1.0e10", "float 1.0e-80", "float 0x3FB999999999999A"] {
        assert!(Module::parse(format!("@x = global {literal}")).is_err(), "{literal}");
    }
}

#[test]
fn a_node_is_one_with_a_later_equal_that_holds_itself() {
    let list = |nodes: &str| {
        let module = kerf_ir::Module::parse(format!("!list = !{{!0, !1}} {nodes}")).unwrap();
        module.to_string().lines().find(|line| line.starts_with("!list")).unwrap().to_owned()
    };
    assert_eq!(list("!0 = !{!1} !1 = !{!1}"), "!list = !{!0, !0}");
    assert_eq!(list("!1 = !{!1} !0 = !{!1}"), "!list = !{!0, !1}");
}
