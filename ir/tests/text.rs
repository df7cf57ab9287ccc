//! Reading and printing the text form.

use std::fs;
use std::path::Path;

use kerf_ir::Module;

fn reprint(source: impl AsRef<[u8]>) -> String {
    Module::parse(source).unwrap().to_string()
}

fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/ir");
    fs::read_to_string(folder.join(name).with_extension("ll")).unwrap()
}

const SAMPLES: [&str; 4] = ["globals", "instructions", "debug-info", "newest"];

#[test]
fn samples_print_as_llvm_does_and_read_back() {
    for name in SAMPLES {
        let printed = reprint(sample(name));
        insta::assert_snapshot!(name, printed);
        assert_eq!(reprint(&printed), printed);
    }
}

#[test]
fn older_dialects_are_kept() {
    let source = "\
@table = constant { [2 x ptr] } zeroinitializer
@slot = global ptr getelementptr inbounds ({ [2 x ptr] }, ptr @table, i32 0, inrange i32 0, i32 1)
@test = global i32 select (i1 icmp eq (ptr @table, ptr null), i32 1, i32 zext (i1 fcmp olt (float 1.000000e+00, float undef) to i32))
@same = global <2 x i32> <i32 1, i32 1>

; Function Attrs: argmemonly readonly
declare x86_mmx @old(ptr nocapture, metadata) #0

define void @f(ptr %p) {
  %1 = call x86_mmx @old(ptr nocapture %p, metadata !DIArgList(ptr %p, i32 1))
  ret void
}

attributes #0 = { argmemonly readonly }

!nvvm.annotations = !{!0}

!0 = !{ptr @f, !\"kernel\", i32 1}
";
    assert_eq!(reprint(source).trim_start(), source);
}

#[test]
fn words_from_a_newer_llvm_pass_through() {
    let source = "\
; Function Attrs: nounwind future(a|b, wide: 3 (4))
declare futurecc sparkly void @f(ptr noundef shiny(8)) #0

define void @g() {
    #dbg_future(i32 1, !0)
  ret void
}

attributes #0 = { nounwind future(a|b, wide: 3 (4)) }

!0 = !DIFuture(mood: Calm | Alert, depth: -3, next: !1)
!1 = !{}
";
    assert_eq!(reprint(source).trim_start(), source);
}

#[test]
fn summary_entries_and_use_list_orders_are_kept() {
    let source = "\
@a = global ptr blockaddress(@f, %next)

define void @f() {
  br label %next

next:                                             ; preds = %0
  ret void
}

; uselistorder directives
uselistorder ptr @f, { 1, 0 }
uselistorder_bb @f, %next, { 1, 0 }

^0 = module: (path: \"a.o\", hash: (1, 2, 3, 4, 5))
^1 = gv: (guid: 18446744073709551615, summaries: (function: (module: ^0, flags: (linkage: external, live: 0), refs: (readonly ^1))))
^2 = blockcount: 7
";
    assert_eq!(reprint(source).trim_start(), source);
}

#[test]
fn typed_pointers_and_type_aliases_are_resolved() {
    let source = "%int = type i32  @p = global %int addrspace(1)* (i8**)* null  @q = global [1 x %int addrspace(3)*] undef";
    assert_eq!(
        reprint(source),
        "\n@p = global ptr null\n@q = global [1 x ptr addrspace(3)] undef\n"
    );
}

#[test]
fn files_as_users_save_them_read_like_the_clean_file() {
    for name in SAMPLES {
        let clean = sample(name);
        let lines = || clean.lines().filter(|line| !line.starts_with(';'));
        let variants = [
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            format!("\u{feff}{clean}").into_bytes(),
            clean.replace(", ", "\t,\t").replace(" = ", "\t=\n").into_bytes(),
            lines().collect::<Vec<_>>().join(" ").into_bytes(),
            lines().map(str::as_bytes).collect::<Vec<_>>().join(&b" ; caf\xE9 \"\n"[..]),
            clean.replace(", ", " /* \" */ , /* ; */ ").into_bytes(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(reprint(variant), reprint(&clean), "variant {index} of {name}");
        }
    }
}

#[test]
fn raw_bytes_in_names_and_strings_stay_bytes() {
    let module = Module::parse(b"@\"caf\xE9\" = constant [2 x i8] c\"\xE9\\5c\"").unwrap();
    assert!(module.find_global(b"caf\xE9").is_some());
    assert_eq!(module.to_string(), "\n@\"caf\\E9\" = constant [2 x i8] c\"\\E9\\\\\"\n");
}

#[test]
fn huge_numbers_allocate_nothing_in_proportion() {
    let source = "@4294967295 = global [18446744073709551615 x i8388608] zeroinitializer
        @wide = global i8388608 -1
        @lanes = global <4294967295 x i8> splat (i8 1)
        define i32 @f(i32 %4000000000) #4294967295 { ret i32 %4000000000, !x !4294967295 }
        !4294967295 = !{}";
    let printed = reprint(source);
    assert!(printed.contains("@0 = global [18446744073709551615 x i8388608] zeroinitializer"));
    assert!(printed.contains("ret i32 %0, !x !0"));
}

#[test]
fn long_chains_are_ordinary_input() {
    const LEN: usize = 200_000;
    let mut source = String::from("!root = !{!0}\n");
    source.extend((0..LEN).map(|n| format!("!{n} = !{{!{}}}\n", n + 1)));
    source.extend((0..LEN).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)));
    source += &format!("!{LEN} = !{{}}\n%t{LEN} = type {{ i8 }}\n@g = external global %t0\n");
    let module = Module::parse(&source).unwrap();
    module.verify().unwrap();
    assert_eq!(module.to_string().lines().filter(|line| !line.is_empty()).count(), 2 * LEN + 4);
    let ty = module.value_type(module.find_global("g").unwrap());
    assert_eq!(kerf_ir::DataLayout::new(&module).unwrap().of(&module, ty).unwrap().alloc_size, 1);
}

#[test]
fn lists_that_are_printed_in_parallel_keep_their_order() {
    let function = |n| match n % 3 {
        0 => format!("\ndeclare !id !{n} void @f{n}()\n"),
        _ => format!("\ndefine void @f{n}() {{\n  ret void, !id !{n}\n}}\n"),
    };
    let functions: String = (0..20_001).map(function).collect();
    let nodes: String = (0..20_001).map(|n| format!("!{n} = !{{i32 {n}}}\n")).collect();
    let source = format!("{functions}\n{nodes}");
    assert!(reprint(&source).ends_with(&source));
}

#[test]
fn nesting_up_to_the_limit_is_read_and_printed() {
    let nested = |depth: usize| {
        let (open, close) = ("i64 xor (".repeat(depth - 1), ", i64 1)".repeat(depth - 1));
        format!("\n@g = global {open}i64 ptrtoint (ptr @g to i64){close}\n")
    };
    assert_eq!(reprint(nested(1000)), nested(1000));
    assert_eq!(
        Module::parse(nested(1001)).unwrap_err().message(),
        "nesting is deeper than the limit of 1000"
    );
}

#[test]
fn errors_say_where_and_what() {
    let in_function = |code: &str| format!("define i32 @f(i32 %a) {{\n  {code}\n  ret i32 %a\n}}");
    let mut cases: Vec<Vec<u8>> = [
        "@g = globl i32 0",
        "@g = global i32",
        "@g = global i32 1.5",
        "@g = global float 1.0e99",
        "@g = global [2 x i32] [i32 1]",
        "@g = global ptr @h",
        "@g = global ptr addrspace(1) @g",
        "@g = global i32 0\n@g = global i32 1",
        "@g = global %T zeroinitializer",
        "%T = type {}\n%T = type { i8 }",
        "@g = global i32 0, comdat($c)",
        "@g = global i32 0, align 3",
        "@g = global i8388609 0",
        "@g = global ptr blockaddress(@g, %b)",
        "@g = constant [1 x i8] c\"a",
        "!a = !{!7}",
        "!0 = !{}\n!0 = !{}",
        "!0 = !DIFile(filename: )",
        "declare void @f(i32",
        "define void @f() {\n}",
        "define void @f() {\n  call void @f()\n}",
        "@g = global ptr ptrauth (ptr @g)",
        "/* open",
        "\u{feff}hello",
        "@g = global i32 0 \u{e9}",
        "@g\u{a0}= global i32 0",
    ]
    .map(Into::into)
    .into();
    let code = [
        "%b = addd i32 %a, 1",
        "%b = add i32 %a 1",
        "%b = add i32 %a,",
        "%b = add exact i32 %a, 1",
        "%b = add i64 %a, 1",
        "%b = add i32 %c, 1",
        "%a = add i32 1, 1",
        "%b = icmp oeq i32 %a, 1",
        "%b = store i32 %a, ptr null",
        "%b = load i32, ptr null, 4",
        "%b = extractvalue { i32 } undef, 1",
        "call i32 (i64) @f(i32 %a)",
        "%5 = add i32 1, 1\n  %4 = add i32 1, 1",
    ];
    cases.extend(code.map(|code| in_function(code).into()));
    cases.push("@g".encode_utf16().flat_map(u16::to_le_bytes).collect());

    let report = cases.iter().map(|source| {
        let error = Module::parse(source).unwrap_err();
        let notes = error
            .labels()
            .iter()
            .map(|label| format!(" [{:?} {}]", label.span, label.note).replace(" ]", "]"));
        format!("{}\n    {error}{}\n", source.escape_ascii(), notes.collect::<String>())
    });
    insta::assert_snapshot!(report.collect::<String>());
}
