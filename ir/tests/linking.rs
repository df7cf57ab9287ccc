//! The linker's rules.

use kerf_ir::{LinkError, LinkFile, LinkFileError, LinkOptions, Linker, Module};

/// `options` are for all but the first.
fn try_link(sources: &[&str], options: LinkOptions) -> Result<(Module, Vec<String>), LinkError> {
    let mut linker = Linker::new();
    for (source, name) in sources.iter().zip(["a.ll", "b.ll", "c.ll"]) {
        let options = if name == "a.ll" { LinkOptions::default() } else { options };
        linker.add(name, Module::parse(source).unwrap(), options)?;
    }
    let warnings = linker.take_warnings().iter().map(|warning| warning.to_string()).collect();
    let module = linker.finish();
    module.verify().unwrap();
    let files: Vec<_> =
        sources.iter().map(|source| Module::parse(source).unwrap().to_bitcode().unwrap()).collect();
    let [whole, on_demand] = link_bitcode_both_ways(&files, options);
    assert_eq!(whole, on_demand);
    Module::from_bitcode(module.to_bitcode().unwrap()).unwrap().verify().unwrap();
    Ok((module, warnings))
}

fn as_files(bytes: &[Vec<u8>], options: LinkOptions) -> Vec<LinkFile<'_>> {
    let options = [LinkOptions::default()].into_iter().chain(std::iter::repeat(options));
    bytes
        .iter()
        .zip(options)
        .map(|(bytes, options)| LinkFile { name: "x.bc", bytes, options })
        .collect()
}

fn link_bitcode_both_ways(bytes: &[Vec<u8>], options: LinkOptions) -> [String; 2] {
    let (files, mut whole, mut on_demand) =
        (as_files(bytes, options), Linker::new(), Linker::new());
    for file in &files {
        whole.add(file.name, Module::read(file.bytes).unwrap(), file.options).unwrap();
    }
    on_demand.add_files(&files).unwrap();
    [whole, on_demand].map(|linker| linker.finish().to_string())
}

/// The lines of the result, without its header.
fn link_with(sources: &[&str], options: LinkOptions) -> String {
    let text = try_link(sources, options).unwrap().0.to_string();
    let lines = text.lines().skip(2).filter(|line| !line.is_empty() && !line.starts_with(';'));
    lines
        .map(|line| line.split("  ; preds").next().unwrap().trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

fn link(sources: &[&str]) -> String {
    link_with(sources, LinkOptions::default())
}

#[test]
fn the_stronger_definition_wins_in_either_order() {
    for (weaker, stronger) in [
        ("external global i32", "available_externally global i32 1"),
        ("available_externally global i32 1", "linkonce global i32 2"),
        ("linkonce_odr global i32 1", "weak_odr global i32 2"),
        ("weak global i32 1", "common global i32 0"),
        ("common global i32 0", "common global i64 0"),
        ("common global i32 0", "global i32 2"),
    ] {
        let [weak, strong] = [weaker, stronger].map(|definition| format!("@v = {definition} @use = internal global ptr @v @all = appending global [1 x ptr] [ptr @use]"));
        for order in [[&*weak, &strong], [&*strong, &weak]] {
            assert!(link(&order).contains(&format!("@v = {stronger}")), "{order:?}");
        }
    }
}

#[test]
fn local_names_give_way_and_unused_ones_go() {
    let first = "@s = private constant i8 1  @idle = internal global i8 0  @a = global ptr @s
                 define linkonce_odr void @inline() { ret void }  declare void @never()";
    insta::assert_snapshot!(link(&[first, "@s = global i8 2"]), @r"
    @s.1 = private constant i8 1
    @a = global ptr @s.1
    @s = global i8 2
    ");
}

#[test]
fn only_what_is_needed_is_taken_and_hidden() {
    let library = "$f = comdat any
                   define weak_odr void @f() comdat { call void @g() ret void }
                   define hidden void @g() { ret void }  define void @h() { ret void }";
    let mut options = LinkOptions::default();
    (options.only_needed, options.internalize) = (true, true);
    insta::assert_snapshot!(link_with(&["declare void @f()  @p = global ptr @f", library], options), @r"
    @p = global ptr @f
    define internal void @f() {
      call void @g()
      ret void
    }
    define internal void @g() {
      ret void
    }
    ");
}

#[test]
fn a_larger_comdat_replaces_all_members_of_the_smaller() {
    let small = "$t = comdat largest  @t = global i8 1, comdat  @only = global i8 2, comdat($t)";
    insta::assert_snapshot!(link(&[small, "$t = comdat any  @t = global i16 3, comdat"]), @r"
    $t = comdat any
    @t = global i16 3, comdat
    ");
}

#[test]
fn an_alias_keeps_its_own_target_when_that_loses() {
    insta::assert_snapshot!(link(&["@v = global i8 1", "@v = weak global i8 2  @a = alias i8, ptr @v"]), @r"
    @v = global i8 1
    @v.1 = internal global i8 2
    @a = alias i8, ptr @v.1
    ");
}

#[test]
fn addresses_survive_a_change_of_space_or_body() {
    let first = "@v = external global i8  @p = global [2 x ptr] [ptr @v, ptr blockaddress(@f, %b)]
                 define weak void @f() { br label %b  b: ret void }";
    let linked = link(&[first, "@v = addrspace(3) global i8 0  define void @f() { ret void }"]);
    assert!(
        linked.contains(
            "[ptr addrspacecast (ptr addrspace(3) @v to ptr), ptr inttoptr (i32 1 to ptr)]"
        )
    );
}

#[test]
fn structs_merge_by_name_and_structure() {
    let first = "%pair = type { i32 }  %later = type opaque  @a = global %pair undef  @o = external global %later  @u = global ptr @o";
    let second =
        "%pair.7 = type { i32 }  %pair = type { i8 }  %point = type { i32 }  %later = type { i1 }
                  @b = global { %pair.7, %pair, %point, %later } undef";
    insta::assert_snapshot!(link(&[first, second]), @r"
    %pair = type { i32 }
    %later = type opaque
    %pair.1 = type { i8 }
    %point = type { i32 }
    %later.2 = type { i1 }
    @a = global %pair undef
    @o = external global %later
    @u = global ptr @o
    @b = global { %pair, %pair.1, %point, %later.2 } undef
    ");
}

#[test]
fn a_debug_type_is_defined_once() {
    let with = |fields| {
        format!(
            "!types = !{{!0}}  !0 = !DICompositeType(tag: DW_TAG_class_type, {fields}, identifier: \"T\")"
        )
    };
    insta::assert_snapshot!(link(&[&with("flags: DIFlagFwdDecl"), &with("size: 8, scope: !0"), &with("size: 8, line: 7")]), @r#"
    !types = !{!0}
    !0 = distinct !DICompositeType(tag: DW_TAG_class_type, scope: !0, size: 8, identifier: "T")
    "#);
}

#[test]
fn module_flags_merge_by_their_behaviour() {
    let flags = |list: &str| format!("!llvm.module.flags = !{{{list}}}");
    let first = flags(
        r#"!{i32 7, !"max", i32 1}, !{i32 8, !"min", i32 3}, !{i32 6, !"set", !{i8 1}}, !{i32 2, !"odd", i32 1}"#,
    );
    let second = flags(
        r#"!{i32 7, !"max", i32 2}, !{i32 6, !"set", !{i8 1, i8 2}}, !{i32 2, !"odd", i32 2}"#,
    );
    insta::assert_snapshot!(link(&[&first, &second]), @r#"
    !llvm.module.flags = !{!0, !1, !2, !4}
    !0 = !{i32 7, !"max", i32 2}
    !1 = !{i32 8, !"min", i32 0}
    !2 = distinct !{i32 6, !"set", !3}
    !3 = distinct !{i8 1, i8 2}
    !4 = !{i32 2, !"odd", i32 1}
    "#);
}

#[test]
fn errors_and_warnings_name_both_files() {
    let clashes = [
        ["@v = global i8 0", "@v = global i8 0"],
        ["@l = appending global [0 x i8] undef", "@l = appending global [0 x i16] undef"],
        [
            "$c = comdat any @c = global i8 0, comdat",
            "$c = comdat samesize @c = global i8 0, comdat",
        ],
        [
            r#"!llvm.module.flags = !{!{i32 1, !"w", i32 2}}"#,
            r#"!llvm.module.flags = !{!{i32 1, !"w", i32 4}}"#,
        ],
    ];
    let errors = clashes
        .map(|[a, c]| try_link(&[a, "", c], LinkOptions::default()).unwrap_err().to_string());
    let triples = [
        r#"target triple = "spir64""#,
        r#"target triple = "spir64-unknown-unknown""#,
        r#"target triple = "nvptx""#,
    ];
    let warnings = try_link(&triples, LinkOptions::default()).unwrap().1;
    insta::assert_snapshot!([&errors[..], &warnings].concat().join("\n"), @r#"
    @v is defined twice, in a.ll and in c.ll
    @l has elements of different types, in a.ll and in c.ll
    the comdat $c has different kinds, in a.ll and in c.ll
    the module flag "w" has the values i32 2 and i32 4, in a.ll and in c.ll
    the target triples differ: a.ll has "spir64" and c.ll has "nvptx"
    "#);
}

#[test]
fn old_code_is_upgraded_beside_new() {
    let function = |name: &str, code: &str| {
        format!(
            "define i64 @{name}(i64 %x) !dbg !0 {{ {code} }}
             !0 = distinct !DISubprogram(spFlags: DISPFlagDefinition)
             !1 = !DILocalVariable(scope: !0)  !2 = !DILocation(scope: !0)"
        )
    };
    let old =
        "call void @llvm.dbg.value(metadata i64 %x, metadata !1, metadata !DIExpression()), !dbg !2
               ret i64 shl (i64 ptrtoint (ptr @old to i64), i64 3)";
    let new = "#dbg_value(i64 %x, !1, !DIExpression(), !2) ret i64 0";
    let linked = link(&[&function("old", old), &function("new", new)]);
    let upgraded = "    #dbg_value(i64 %x, !1, !DIExpression(), !2)\n  %1 = shl i64 ptrtoint (ptr @old to i64), 3\n  ret i64 %1";
    assert!(linked.contains(upgraded) && !linked.contains("llvm.dbg"), "{linked}");
}

#[test]
fn deep_chains_need_no_stack() {
    let mut source =
        String::from("%t0 = type { i8 }  @g = global %t20000 undef  !list = !{!20000}  !0 = !{}");
    for depth in 1..=20_000 {
        source += &format!("\n%t{depth} = type {{ %t{0} }}\n!{depth} = !{{!{0}}}", depth - 1);
    }
    assert_eq!(link(&[&source]).lines().count(), 40_004);
}

#[test]
fn a_copy_is_read_late_if_the_first_one_went_unused() {
    let inline = |value| {
        format!("define linkonce_odr i32 @f() !note !0 {{ ret i32 {value} }} !0 = !{{i8 {value}}}")
    };
    let linked = link(&[&inline(1), &format!("{} @use = global ptr @f", inline(2))]);
    assert!(linked.contains("ret i32 2") && linked.contains("!{i8 2}"), "{linked}");
}

#[test]
fn damage_in_a_needed_body_names_its_file() {
    let encode = |text| Module::parse(text).unwrap().to_bitcode().unwrap();
    let library =
        encode("define i32 @f(i32 %x) { %y = add i32 %x, 7  %z = mul i32 %y, %y  ret i32 %z }");
    let mut only_needed = LinkOptions::default();
    only_needed.only_needed = true;
    let mut refused = 0;
    for bit in (32..library.len() * 8).step_by(5) {
        let mut damaged = library.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let bytes = [encode("declare i32 @f(i32) @use = global ptr @f"), damaged];
        if let Err(LinkFileError::Unreadable { index, .. }) =
            Linker::new().add_files(&as_files(&bytes, only_needed))
        {
            assert!(index == 1 && Module::read(&bytes[1]).is_err(), "bit {bit}");
            refused += 1;
        }
    }
    assert!(refused > 20, "{refused}");
}

fn internalized(sources: &[&str]) -> String {
    let mut options = LinkOptions::default();
    options.internalize = true;
    link_with(sources, options)
}

#[test]
fn private_members_go_with_their_comdat_unless_an_alias_needs_them() {
    let counted = "$c = comdat any  @c = linkonce_odr global i8 0, comdat  @n = private global i8 1, comdat($c)
                   @llvm.used = appending global [2 x ptr] [ptr @c, ptr @n]";
    let linked = link(&[counted, counted]);
    assert!(linked.contains("@n = available_externally dso_local global i8 1\n"), "{linked}");
    let table =
        "$t = comdat largest  @0 = private constant i8 1, comdat($t)  @t = alias i8, ptr @0";
    insta::assert_snapshot!(link(&[table, table]), @r"
    $t = comdat largest
    @0 = private constant i8 1, comdat($t)
    @t = alias i8, ptr @0
    ");
}

#[test]
fn internalizing_looks_at_the_comdats_of_earlier_inputs_too() {
    let first = "$l = comdat any  @l = internal global i8 0, comdat  @keep = global ptr @l";
    let second = "$c = comdat any  @c = global i8 0, comdat  @u = global i8 0
                  @llvm.used = appending global [2 x ptr] [ptr @c, ptr @u]";
    insta::assert_snapshot!(internalized(&[first, second]), @r"
    @l = internal global i8 0
    @keep = global ptr @l
    @c = internal global i8 0
    @u = global i8 0
    @llvm.used = appending global [2 x ptr] [ptr @c, ptr @u]
    ");
    for (triple, kind) in [("wasm32", "any"), ("x86_64", "nodeduplicate")] {
        let pair = format!(
            "target triple = \"{triple}\"  $c = comdat any  @c = global i8 0, comdat  @a = alias i8, ptr @c"
        );
        assert!(internalized(&["", &pair]).contains(&format!("$c = comdat {kind}")), "{triple}");
    }
}

#[test]
fn only_intrinsics_keep_nocallback() {
    let linked = link(&["declare void @poll() nocallback  declare void @llvm.trap() nocallback
        define void @f() { call void @poll() nocallback  call void @llvm.trap() ret void }"]);
    assert!(
        linked.contains("declare void @poll()\n") && linked.contains("call void @poll()\n"),
        "{linked}"
    );
    assert!(
        linked.contains("declare void @llvm.trap() #0\n")
            && linked.ends_with("#0 = { nocallback }")
    );
}

#[test]
fn launch_bounds_follow_the_definition_that_wins() {
    let kernel = |linkage: &str, bound: u32| {
        format!(
            r#"define {linkage} void @k() {{ ret void }}  !nvvm.annotations = !{{!{{ptr @k, !"maxntidx", i32 {bound}}}}}"#
        )
    };
    let (strong, weak) = (kernel("", 256), kernel("weak", 64));
    for order in [[&*strong, &weak], [&*weak, &strong]] {
        let linked = link(&order);
        assert!(linked.contains("i32 256") && !linked.contains("i32 64"), "{linked}");
    }
}

#[test]
fn the_copy_behind_an_alias_jumps_to_its_own_blocks() {
    let weak = "@a = alias void (), ptr @f
                define weak void @f() { indirectbr ptr blockaddress(@f, %b), [label %b]  b: ret void }";
    assert!(link(&["define void @f() { ret void }", weak]).contains("blockaddress(@f.1, %b)"));
}

#[test]
fn small_differences_do_not_stop_a_link() {
    let lists = [
        "@l = appending local_unnamed_addr global [1 x i8] [i8 1]",
        "@l = appending global [1 x i8] [i8 2]",
    ];
    assert_eq!(link(&lists), r#"@l = appending global [2 x i8] c"\01\02""#);
    let commons = [
        r#"target datalayout = "i64:64" @p = common global [3 x i32] zeroinitializer"#,
        "@p = common global { i32, i64 } zeroinitializer",
    ];
    assert!(link(&commons).contains("@p = common global { i32, i64 }"));
}

#[test]
fn debug_types_of_two_sizes_stay_apart() {
    let sized = |bits| {
        format!(
            r#"!types = !{{!0}}  !0 = distinct !DICompositeType(tag: DW_TAG_class_type, size: {bits}, identifier: "T")"#
        )
    };
    insta::assert_snapshot!(link(&[&sized(8), &sized(16), &sized(16)]), @r#"
    !types = !{!0, !1}
    !0 = distinct !DICompositeType(tag: DW_TAG_class_type, size: 8, identifier: "T")
    !1 = distinct !DICompositeType(tag: DW_TAG_class_type, size: 16)
    "#);
}

#[test]
fn targets_merge_as_in_llvm() {
    let header = |triple: &str, layout: &str| {
        format!(r#"target triple = "{triple}" target datalayout = "{layout}" module asm "nop""#)
    };
    for ([first, second], expected) in [
        ([("spir64", "e-i64:64"), ("spir64", "e-i64:64-G1")], "e-i64:64-G1"),
        ([("arm64-apple-macosx13.0", "e"), ("arm64-apple-macosx14.2", "e")], "macosx14.2"),
        ([("nvptx64-nvidia-cuda", "e-i128:128"), ("nvptx64-nvidia-gpulibs", "e")], "nvidia-cuda"),
        ([("armv7-none-eabi", "e"), ("thumbv7-none-eabi", "e")], ".thumb\"\nmodule asm \"nop"),
    ] {
        let inputs = [header(first.0, first.1), header(second.0, second.1)];
        let (module, warnings) =
            try_link(&[&inputs[0], &inputs[1]], LinkOptions::default()).unwrap();
        assert!(
            module.to_string().contains(expected) && warnings.is_empty(),
            "{module} {warnings:?}"
        );
    }
}

#[test]
fn old_flags_and_attributes_are_upgraded_beside_new() {
    let old = r#"target triple = "aarch64"
        define void @f() "denormal-fp-math"="preserve-sign,ieee" "uniform-work-group-size"="false" { ret void }
        define void @g() memory(inaccessiblemem: read) { ret void }
        !llvm.module.flags = !{!{i32 1, !"amdgpu_code_object_version", i32 500}, !{i32 7, !"PIC Level", i32 2},
                               !{i32 8, !"sign-return-address", i32 1}}"#;
    let new = r#"!llvm.ident = !{!{!"clang version 23.1.0"}}
        !llvm.module.flags = !{!{i32 1, !"amdhsa_code_object_version", i32 500}, !{i32 8, !"PIC Level", i32 1}}"#;
    let linked = link(&[old, new]);
    for expected in [
        r#"{ denormal_fpenv(preservesign|ieee) "sign-return-address"="non-leaf" "sign-return-address-key"="a_key" }"#,
        r#"!{i32 1, !"amdhsa_code_object_version", i32 500}"#,
        r#"!{i32 8, !"PIC Level", i32 1}"#,
        "memory(inaccessiblemem: read, target_mem: read)",
    ] {
        assert!(linked.contains(expected) && !linked.contains("amdgpu"), "{linked}");
    }
}

#[test]
fn a_local_enumeration_moves_to_its_function_beside_llvm_23() {
    let old = r#"define void @f() !dbg !1 { ret void }  !llvm.dbg.cu = !{!0}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a", directory: ""), enums: !{!2})
        !1 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !0)
        !2 = !DICompositeType(tag: DW_TAG_enumeration_type, scope: !1)"#;
    let new = r#"!llvm.ident = !{!{!"clang version 23.1.0"}}"#;
    let (module, _) = try_link(&[old, new], LinkOptions::default()).unwrap();
    let count = |owner, list| {
        module.node(module.field(owner, list).unwrap().as_node().unwrap()).fields.len()
    };
    let function = module.attachment(module.find_global("f").unwrap(), "dbg").unwrap();
    let unit = module.named_metadata("llvm.dbg.cu").unwrap()[0];
    assert_eq!([count(unit, "enums"), count(function, "retainedNodes")], [0, 1]);
}
