//! Debug info for which LLVM drops all debug info of a module, and the places of errors in text.

use std::io::Write;
use std::process::{Command, Stdio};

use kerf_ir::{BlockId, Module, Position, TypeId};

/// Nodes with `«sound¦broken»` in them, and a part of the error. `!9` is what is tested, and `!8`
/// is the expression of a variable of 64 bits.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("!9 = !DICompositeType(tag: DW_TAG_array_type«, baseType: !3¦»)", "needs a `baseType`"),
    ("!9 = !DICompositeType(tag: DW_TAG_structure_type, elements: !{«¦null»})", "`elements` must be"),
    ("!9 = !DICompositeType(tag: DW_TAG_«union¦pointer»_type)", "this tag"),
    ("!9 = !DICompositeType(tag: DW_TAG_class_type, templateParams: !{«¦!3»})", "`templateParams`"),
    ("!9 = !DICompositeType(tag: DW_TAG_class_type«¦, rank: 1»)", "only an array"),
    ("!9 = !DICompositeType(tag: DW_TAG_class_type, flags: DIFlagTypePassByValue« ¦ | DIFlagTypePassByReference»)", "exclude"),
    ("!9 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, flags: DIFlagVector, elements: !{«!DISubrange(count: 2)¦»})", "one subrange"),
    ("!9 = !DIDerivedType(tag: DW_TAG_typedef, baseType: «!3¦!1»)", "`baseType` must be a Type"),
    ("!9 = !DIDerivedType(tag: DW_TAG_«pointer¦const»_type, baseType: !3, dwarfAddressSpace: 1)", "address space"),
    ("!9 = !DISubroutineType(types: !{null, «!3¦!1»})", "`types`"),
    ("!9 = !DISubrange(count: 1«¦, upperBound: 2»)", "both"),
    ("!9 = !DIFile(filename: \"a\", directory: \"\", checksumkind: CSK_MD5, checksum: \"0123456789abcdef0123456789abcde«f¦»\")", "checksum"),
    ("!9 = !DISubprogram(«file: !1, ¦»line: 3, spFlags: 0)", "no file"),
    ("!9 = !DISubprogram(«¦unit: !0, »spFlags: 0)", "only a definition"),
    ("!9 = distinct !DISubprogram(«unit: !0, ¦»spFlags: DISPFlagDefinition)", "have a unit"),
    ("!9 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition, retainedNodes: !{«¦!6»})", "another scope"),
    ("!9 = !DILexicalBlock(scope: «!4¦!1»)", "`scope`"),
    ("!9 = !DILexicalBlock(scope: !4, «line: 1, ¦»column: 2)", "no line"),
    ("!9 = !DILocalVariable(scope: !4, type: «!3¦!5»)", "of a function"),
    ("!9 = !DIGlobalVariable(name: \"g\"«, type: !3¦»)", "needs a type"),
    ("!9 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: «!3¦!{}»)", "`entity`"),
    ("!8 = !DIExpression(DW_OP_plus_uconst«, 1¦»)", "lacks an operand"),
    ("!8 = !DIExpression(DW_OP_«deref¦nop»)", "cannot hold"),
    ("!8 = !DIExpression(DW_OP_stack_value«¦, DW_OP_deref»)", "may follow"),
    ("!8 = !DIExpression(DW_OP_LLVM_fragment, «32¦64», 32)", "outside its variable"),
    ("!8 = !DIExpression(DW_OP_LLVM_fragment, 0, «32¦64»)", "whole variable"),
];

const FRAME: &str = r#"
define void @f(i64 %v) !dbg !4 {
    #dbg_value(i64 %v, !6, !8, !7)
  ret void, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!tested = !{!9}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{null})
!6 = !DILocalVariable(name: "v", scope: !4, file: !1, line: 2, type: !3)
!7 = !DILocation(line: 2, scope: !4)
"#;

/// The sound and the broken module of a case.
fn variants(case: &str) -> [String; 2] {
    let [before, sound, broken, after] = case.split(['«', '¦', '»']).collect::<Vec<_>>()[..]
    else {
        panic!("{case} has no single choice");
    };
    let other = if case.starts_with("!9") { "!8 = !DIExpression()" } else { "!9 = !{}" };
    [sound, broken].map(|choice| format!("{FRAME}{before}{choice}{after}\n{other}\n"))
}

#[test]
fn each_rule_tells_its_pair_apart() {
    for (case, rule) in CASES {
        let [sound, mut broken] = variants(case).map(|text| Module::parse(text).unwrap());
        assert_eq!(sound.warnings(), [], "{case}");
        assert!(
            broken.warnings().last().is_some_and(|warning| warning.message().contains(rule)),
            "{case}"
        );
        broken.remove_named_metadata("tested");
        broken.strip_debug_info();
        assert_eq!(broken.warnings(), [], "{case}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_agrees_on_each_pair() {
    let keeps_debug_info = |source: String| {
        let mut command = Command::new("opt-22");
        command
            .args(["-passes=verify", "-disable-output"])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped());
        let mut llvm = command.spawn().unwrap();
        llvm.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        llvm.wait_with_output().unwrap().stderr.is_empty()
    };
    let disputed =
        CASES.iter().filter(|(case, _)| variants(case).map(keeps_debug_info) != [true, false]);
    assert_eq!(Vec::from_iter(disputed), Vec::<&(&str, &str)>::new());
}

#[test]
fn an_error_has_its_line_and_column() {
    for (source, place) in [
        (
            "define void @f() {\n  ret void\n}\ndefine i8 @g() {\na:\n  %x = add i8 1,\n 1\n    ret void\n}",
            (8, 5),
        ),
        ("@a = global i8 0\n@b = common global i8 1", (2, 1)),
        ("!llvm.module.flags = !{!0, !1}\n!0 = !{i32 1, !\"a\", i32 1}\n!1 = !{i32 9}", (3, 1)),
    ] {
        let error = Module::parse(source).unwrap().verify().unwrap_err().in_text(source).unwrap();
        assert_eq!((error.line(), error.column()), place, "{error}");
    }
}

#[test]
fn a_cursor_keeps_the_location_that_it_is_given() {
    let mut module = Module::parse(&variants(CASES[0].0)[0]).unwrap();
    let function = module.find_global("f").unwrap();
    let location = module.add_location(7, 3, module.attachment(function, "dbg").unwrap());
    let mut editor = module.edit(function);
    let mut code = editor.at(Position::End(BlockId::ENTRY));
    code.set_location(location).go_to(Position::Start(BlockId::ENTRY));
    let one = code.int(TypeId::I32, 1);
    let sum = code.add(one, one);
    drop(editor);
    module.verify_debug_info().unwrap();
    let body = module.global(function).body().unwrap();
    assert_eq!(module.location_of(body, sum).unwrap().to_string(), "a.c:7:3");
}
