//! A canonical image shows a debugger the constants of its own source files, and only those.

use kerf_ir::{LinkOptions, Linker, Module};
use kerf_splitter::{Mode, Options, Splitter};

use crate::image_of;

/// A source file whose kernel calls an inline function, which has a constant of its own.
fn unit(name: &str, object: &str) -> String {
    format!(
        r#"define spir_kernel void @{name}() !dbg !4 {{
          call void @shared(), !dbg !DILocation(line: 1, scope: !4)
          ret void
        }}
        define linkonce_odr void @shared() !dbg !5 {{ ret void }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!{{i32 2, !"Debug Info Version", i32 3}}}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, flags: "-o {object}",
            emissionKind: FullDebug, enums: !{{!6}}, retainedTypes: !{{!7, !8}}, globals: !{{!10, !12, !14}})
        !1 = !DIFile(filename: "{name}.cpp", directory: "")
        !2 = !DIBasicType(name: "int", size: 32)
        !3 = !DISubroutineType(types: !{{null, !16, !17}})
        !17 = !DIDerivedType(tag: DW_TAG_typedef, name: "__builtin_va_list", file: !1, baseType: !2)
        !16 = !DICompositeType(tag: DW_TAG_structure_type, name: "Grid", file: !1, line: 3,
            flags: DIFlagFwdDecl, identifier: "_ZTS4Grid")
        !4 = distinct !DISubprogram(name: "{name}", type: !3, spFlags: DISPFlagDefinition, unit: !0)
        !5 = distinct !DISubprogram(name: "shared", type: !3, spFlags: DISPFlagDefinition, unit: !0)
        !6 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Mode",
            elements: !{{!DIEnumerator(name: "exact_{name}", value: 2)}})
        !7 = !DICompositeType(tag: DW_TAG_structure_type, name: "Limits", elements: !{{!9}})
        !8 = !DIBasicType(name: "only_in_a_cast", size: 16)
        !9 = !DIDerivedType(tag: DW_TAG_member, name: "most_{name}", baseType: !2,
            flags: DIFlagStaticMember, extraData: i32 9)
        !10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression(DW_OP_constu, 16, DW_OP_stack_value))
        !11 = distinct !DIGlobalVariable(name: "tile_{name}", scope: !0, type: !2, isDefinition: true)
        !12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression(DW_OP_constu, 4, DW_OP_stack_value))
        !13 = distinct !DIGlobalVariable(name: "step", scope: !5, type: !2, isDefinition: true)
        !14 = !DIGlobalVariableExpression(var: !15, expr: !DIExpression(DW_OP_constu, 8, DW_OP_stack_value))
        !15 = distinct !DIGlobalVariable(name: "halo_{name}", scope: !0, type: !2, isDefinition: true)"#
    )
}

fn image_of_a(units: &[(&str, &str)]) -> String {
    image_of_a_in(units.iter().map(|(name, object)| unit(name, object)))
}

fn image_of_a_in(texts: impl IntoIterator<Item = String>) -> String {
    let mut linker = Linker::new();
    for text in texts {
        linker.add(String::new(), Module::parse(text).unwrap(), LinkOptions::default()).unwrap();
    }
    let mut options = Options::upstream();
    (options.mode, options.canonical) = (Mode::Kernel, true);
    let image = image_of(&Splitter::new(linker.finish(), options).unwrap(), "a");
    image.verify().unwrap();
    image.to_string()
}

#[test]
fn the_constants_and_enums_of_the_own_file_stay() {
    let image = image_of_a(&[("b", "b.o"), ("a", "a.o")]);
    for name in ["tile_a", "halo_a", "exact_a", "most_a", "step"] {
        assert!(image.contains(name), "{name} is not in {image}");
    }
    for name in ["tile_b", "exact_b", "most_b", "b.cpp", "only_in_a_cast"] {
        assert!(!image.contains(name), "{name} is in {image}");
    }
}

#[test]
fn neither_the_names_nor_the_order_of_objects_show() {
    let alone = image_of_a(&[("a", "a.o")]);
    assert_eq!(image_of_a(&[("a", "renamed.o"), ("b", "b.o")]), alone);
    assert_eq!(image_of_a(&[("b", "b.o"), ("a", "a.o")]), alone);
}

#[test]
fn an_image_of_two_files_does_not_show_which_gave_an_inline_function() {
    let call = "call void @b(), !dbg !DILocation(line: 2, scope: !4)  ret void";
    let caller = unit("a", "a.o").replacen("ret void", call, 1) + "declare void @b()";
    let callee = unit("b", "b.o").replace("spir_kernel", "");
    let image = image_of_a_in([caller.clone(), callee.clone()]);
    assert!(image.contains("tile_a") && image.contains("tile_b"), "{image}");
    assert_eq!(image_of_a_in([callee, caller]), image);
}
