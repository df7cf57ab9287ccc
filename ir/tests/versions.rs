//! What bitcode has to keep so that each version of LLVM takes it with the same meaning.

use std::io::Write;
use std::process::{Command, Stdio};

use kerf_ir::{ConstantKind, GlobalKind, Module, Type, TypeId};

fn encode(source: impl AsRef<[u8]>) -> Vec<u8> {
    Module::read(source).unwrap().to_bitcode().unwrap()
}

fn print(source: impl AsRef<[u8]>) -> String {
    Module::read(source).unwrap().to_string()
}

/// The output of a stock LLVM tool.
fn llvm(command: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let mut words = command.split(' ');
    let mut tool = Command::new(words.next().unwrap());
    let mut child =
        tool.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(command);
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command} failed");
    output.stdout
}

#[track_caller]
fn assert_has(text: impl AsRef<[u8]>, parts: &[&str]) {
    let text = String::from_utf8_lossy(text.as_ref());
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn the_bitcode_of_llvm_23_prints_as_its_text() {
    let text = include_str!("../../testdata/ir/next.ll");
    let lines: Vec<_> = text.lines().skip(1).collect();
    let bitcode = include_bytes!("../../testdata/bitcode/next.bc");
    assert_has(print(bitcode), &lines);
    assert_eq!(print(encode(bitcode)), print(bitcode));
}

#[test]
fn what_came_with_llvm_23_survives_bitcode() {
    for line in [
        "@g = global { b8, b128, [2 x b16] } { b8 -3, b128 -18446744073709551617, [2 x b16] [b16 1, b16 -1] }",
        "declare void @f(ptr dead_on_return noundef, ptr noundef dead_on_return, ptr captures(none) dead_on_return(8)) prefalign(4)",
        "module asm(target_cpu: \"a\")\n    \"nop\"\nmodule asm \"ret\"",
        "define void @f() {\n  %1 = sitofp fast i8 1 to half\n  %2 = uitofp reassoc nneg i8 1 to half\n  ret void\n}",
        "!a = !{!0}\n\n!0 = !DIFixedPointType(scope: !2, file: !1, line: 7, kind: Rational, \
         numerator: 18446744073709551616, denominator: 3)\n!1 = !DIFile(filename: \"a\", directory: \"b\")\n\
         !2 = !DINamespace(scope: null)",
        "!a = !{!0}\n\n!0 = !DIBasicType(name: \"int\", scope: !1, file: !1, line: 7, size: 32)\n\
         !1 = !DIFile(filename: \"a\", directory: \"b\")",
    ] {
        assert_has(print(encode(line)), &[line]);
    }
    for (given, printed) in [
        ("noipa nooutline flatten noinline", "flatten noipa noinline nooutline"),
        ("denormal_fpenv(dynamic|dynamic, float: dynamic)", "denormal_fpenv(dynamic)"),
        ("denormal_fpenv(ieee, float: dynamic|ieee)", "denormal_fpenv(float: dynamic|ieee)"),
        ("denormal_fpenv(positivezero, float: ieee)", "denormal_fpenv(positivezero, float: ieee)"),
        ("memory(target_mem: read)", "memory(target_mem0: read, target_mem1: read)"),
    ] {
        assert_has(
            print(encode(format!("declare void @f() {given}"))),
            &[&format!("{{ {printed} }}")],
        );
    }
}

#[test]
fn a_renamed_word_comes_back_as_it_was_spelled() {
    for word in ["DW_CC_LLVM_OpenCLKernel", "DW_CC_LLVM_DeviceKernel"] {
        let source = format!("!a = !{{!0}} !0 = !DISubroutineType(cc: {word}, types: null)");
        assert_has(print(encode(encode(source))), &[word]);
    }
}

#[test]
fn a_range_can_have_any_width() {
    for (given, printed) in [
        (
            "i256 -340282366920938463463374607431768211457, 340282366920938463463374607431768211456",
            None,
        ),
        ("i200 -1, 18446744073709551615", None),
        ("i128 1, 340282366920938463463374607431768211455", Some("i128 1, -1")),
    ] {
        let source = format!("declare range({given}) {} @f()", &given[..4]);
        assert_has(print(&source), &[given]);
        assert_has(print(encode(&source)), &[printed.unwrap_or(given)]);
    }
}

#[test]
fn numbers_in_debug_info_mean_what_they_do_to_llvm() {
    let source = "!a = !{!0, !1}
        !0 = !DISubrangeType(baseType: null, lowerBound: -7, upperBound: i32 7)
        !1 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, dwarfAddressSpace: 4294967295)";
    assert_has(
        print(encode(source)),
        &["lowerBound: i64 -7, upperBound: i32 7)", "pointer_type, baseType: null)"],
    );
}

/// A variable with `dimensions` times 128 equal rows.
fn table_of_equal_rows(dimensions: usize) -> Vec<u8> {
    let mut module = Module::parse("@table = global i32 0").unwrap();
    let (mut ty, mut row) = (TypeId::I32, module.int(TypeId::I32, -1));
    for _ in 0..dimensions {
        ty = module.intern_type(Type::Array { len: 128, element: ty });
        row = module.intern_constant(ty, ConstantKind::Aggregate(vec![row; 128].into()));
    }
    let table = module.find_global("table").unwrap();
    module.global_mut(table).kind = GlobalKind::Variable(kerf_ir::Variable::new(ty, Some(row)));
    module.to_bitcode().unwrap()
}

#[test]
fn a_table_of_equal_rows_is_limited_only_where_it_would_be_endless() {
    let mut text = Vec::new();
    Module::read(table_of_equal_rows(3)).unwrap().write_text(&mut text).unwrap();
    assert!(text.len() > "i32 -1, ".len() << 21);

    let gigabyte = table_of_equal_rows(4);
    assert_eq!(encode(&gigabyte), gigabyte);
    let error = Module::read(&gigabyte).unwrap().write_text(&mut text).unwrap_err();
    assert_has(error.to_string(), &["only bitcode can hold it"]);

    assert_has(
        Module::read(table_of_equal_rows(5)).err().unwrap().to_string(),
        &["more parts than the limit"],
    );
}

#[test]
#[ignore = "needs LLVM 19"]
fn one_file_can_hold_two_encodings_of_memory() {
    let source =
        "declare void @given() memory(read, argmem: write) define void @inferred() { ret void }";
    let mixed = llvm("opt-19 -passes=function-attrs", encode(source));
    let effects = ["{ memory(read, argmem: write) }", "memory(none) }"];
    assert_has(llvm("opt-19 -S", print(&mixed)), &effects);
    assert_has(llvm("llvm-dis-19", encode(&mixed)), &effects);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_link_finds_the_block_that_a_later_function_names() {
    let source = "define void @owner() { call ptr @user() br label %here here: ret void }
        define internal ptr @user() { ret ptr getelementptr (i8, ptr blockaddress(@owner, %here), i64 1) }";
    assert_has(llvm("llvm-link-22 -S -", encode(source)), &["blockaddress(@owner, %here)"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_record_is_as_long_as_in_the_first_version_with_its_fields() {
    let source = "!a = !{!0, !1, !2, !3}
        !0 = !DIBasicType(num_extra_inhabitants: 254)
        !1 = !DIBasicType(dataSize: 253)
        !2 = !DICompositeType(tag: DW_TAG_structure_type, num_extra_inhabitants: 3)
        !3 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 11, file: !4)
        !4 = !DIFile(filename: \"a\", directory: \"b\")";
    assert_has(
        llvm("llvm-bcanalyzer-22 -dump", encode(source)),
        &["op7=254/>", "op8=253/>", "op22=3 op23=0/>", "op22=11/>"],
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_enumerator_keeps_its_width() {
    for (enumeration, width) in
        [("int { A = -1 }", 32), ("unsigned char { A = 200 }", 8), ("__int128 { A = -1 }", 128)]
    {
        let compiled = llvm(
            "clang-22 --target=x86_64-linux -g -c -emit-llvm -x c++ - -o -",
            format!("enum E : {enumeration} e;"),
        );
        let dump = String::from_utf8(llvm("llvm-bcanalyzer-22 -dump", encode(&compiled))).unwrap();
        let record = dump.lines().find(|line| line.contains("<ENUMERATOR")).unwrap();
        assert_has(record, &[&format!(" op1={width} ")]);
        let printed = print(&compiled);
        let line = printed.lines().find_map(|line| line.split_once("!DIEnumerator")).unwrap().1;
        assert_has(llvm("llvm-dis-22", encode(&compiled)), &[line]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_empty_source_filename_stays_empty() {
    let bitcode = encode(llvm("llvm-as-22", "source_filename = \"\""));
    assert!(!String::from_utf8(llvm("llvm-dis-22", bitcode)).unwrap().contains("source_filename"));
}

#[test]
#[ignore = "needs LLVM 16"]
fn with_typed_pointers_a_type_can_hold_a_later_struct() {
    let source = "%list = type { %node* } %node = type { [2 x %list], { %list }, %list (%list)* }
        @roots = global %list zeroinitializer";
    let text = print(llvm(
        "llvm-as-16 -opaque-pointers=0",
        format!("{source} @one = external global %node"),
    ));
    assert_has(text, &["%list = type { ptr }", "%node = type { [2 x %list], { %list }, ptr }"]);
}

#[test]
#[ignore = "needs LLVM 16 and 22"]
fn annotations_are_stored_for_the_compiler_that_wrote_the_text() {
    for version in [16, 22] {
        let source = format!(
            r#"!llvm.ident = !{{!0}} !a = !{{!1}} !0 = !{{!"clang version {version}.0.1"}}
            !1 = !DIDerivedType(tag: DW_TAG_typedef, baseType: null, annotations: !{{}})"#
        );
        assert_has(llvm(&format!("llvm-dis-{version}"), encode(source)), &["annotations: !"]);
    }
}
