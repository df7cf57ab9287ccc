//! The linker's rules.

use kerf_ir::{LinkError, LinkFile, LinkFileError, LinkOptions, Linker, Module};

/// `options` are for all but the first.
fn try_link(sources: &[&str], options: LinkOptions) -> Result<(Module, Vec<String>), LinkError> {
    let mut linker = Linker::new();
    for (source, name) in sources.iter().zip(["a.ll", "b.ll", "c.ll"]) {
        let options = if name == "a.ll" { LinkOptions::default() } else { options };
        linker.add(name, Module::parse(source).unwrap(), options)?;
    }
    let warnings = linker.take_warnings().iter().map(|it| it.to_string()).collect();
    let module = linker.finish();
    module.verify().unwrap();
    let files: Vec<_> =
        sources.iter().map(|it| Module::parse(it).unwrap().to_bitcode().unwrap()).collect();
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
    [whole, on_demand].map(|it| it.finish().to_string())
}

/// The lines of the result, without its header.
fn link_with(sources: &[&str], options: LinkOptions) -> String {
    let text = try_link(sources, options).unwrap().0.to_string();
    let lines = text.lines().skip(2).filter(|it| !it.is_empty() && !it.starts_with(';'));
    lines.map(|it| it.split("  ; preds").next().unwrap().trim_end()).collect::<Vec<_>>().join("\n")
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
        let [weak, strong] = [weaker, stronger].map(|it| format!("@v = {it} @use = internal global ptr @v @all = appending global [1 x ptr] [ptr @use]"));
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
    %later = type { i1 }
    %pair.1 = type { i8 }
    %point = type { i32 }
    @a = global %pair undef
    @o = external global %later
    @u = global ptr @o
    @b = global { %pair, %pair.1, %point, %later } undef
    ");
}

#[test]
fn a_debug_type_is_defined_once() {
    let with = |fields| {
        format!(
            "!types = !{{!0}}  !0 = !DICompositeType(tag: DW_TAG_class_type, {fields}, identifier: \"T\")"
        )
    };
    insta::assert_snapshot!(link(&[&with("flags: DIFlagFwdDecl"), &with("size: 8, scope: !0"), &with("size: 16")]), @r#"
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
    the module flag "w" has different values, in a.ll and in c.ll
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
