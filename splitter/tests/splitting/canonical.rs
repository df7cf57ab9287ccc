//! The bytes of a canonical image depend only on what it holds.

use kerf_ir::{LinkOptions, Linker, Metadata, Module};
use kerf_splitter::{Mode, Options, Pipeline, SpecConstants, Splitter};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{definitions, image_of, images, property_file, split, symbols};

/// A source file with a kernel for each list of steps. Its local names clash with those of all others.
fn unit(number: usize, kernels: &[Vec<usize>]) -> String {
    let (mut text, mut notes, mut kept) = (String::new(), Vec::new(), Vec::new());
    for (index, steps) in kernels.iter().enumerate() {
        let (name, scope) = (format!("k{number}_{index}"), 100 + index);
        let read = |id| {
            format!(
                "call %Pair @_Z40__sycl_getComposite2020SpecConstantValue{number}(ptr {id}, ptr @default, ptr %p)"
            )
        };
        let choices = [
            "call void @helper(ptr @.str)".to_owned(),
            "call void @shared(ptr @.str.1)".to_owned(),
            "store %Pair zeroinitializer, ptr @state".to_owned(),
            format!("store i32 1, ptr @visible{number}"),
            format!("store ptr null, ptr @global{number}"),
            format!("fence acquire, !kind{number} !{{}}, !common !{{}}"),
            read("@.str"),
            read("@.str.1"),
        ];
        let code = steps.iter().map(|&step| {
            format!("{}, !dbg !DILocation(line: 1, scope: !{scope})\n", choices[step])
        });
        text += &format!(
            "define spir_kernel void @{name}(ptr %p) !dbg !{scope} {{ {} ret void }}
             !{scope} = distinct !DISubprogram(name: \"{name}\", type: !3, spFlags: DISPFlagDefinition, unit: !0)\n",
            String::from_iter(code)
        );
        notes.push(format!("{{ ptr, ptr }} {{ ptr @{name}, ptr @.note }}"));
        kept.push(format!("!{}", 200 + index));
        text += &format!("!{} = !{{ptr @{name}, i32 {index}}}\n", 200 + index);
    }
    let (count, notes, kept, length) = (notes.len(), notes.join(", "), kept.join(", "), number + 1);
    let order = if number.is_multiple_of(2) { "!10, !11" } else { "!11, !10" };
    format!(
        r#"source_filename = "{number}.cpp"
        target triple = "spir64"
        %Pair = type {{ i32, [{length} x i8] }}
        @.str = private constant [2 x i8] c"a{number}"
        @.str.1 = private constant [2 x i8] c"b{number}"
        @.note = private constant [2 x i8] c"n{number}"
        @default = internal constant {{ %Pair }} zeroinitializer
        @state = internal global %Pair zeroinitializer, !dbg !6
        @visible{number} = global i32 0
        @global{number} = global ptr null "sycl-device-global-size"="4" "sycl-unique-id"="g{number}"
        @llvm.global.annotations = appending global [{count} x {{ ptr, ptr }}] [{notes}]
        declare %Pair @_Z40__sycl_getComposite2020SpecConstantValue{number}(ptr, ptr, ptr)
        define internal void @helper(ptr %p) {{ store i32 {number}, ptr @state  ret void }}
        define linkonce_odr void @shared(ptr %p) !dbg !4 !srcloc !{{i32 {number}}} {{ ret void }}
        define spir_kernel void @z_keeper{number}() {{ ret void }}
        {text}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{{order}}}
        !llvm.ident = !{{!12}}
        !opencl.used.extensions = !{{{order}}}
        !spirv.ExecutionMode = !{{{kept}}}
        !about.kernels = !{{{kept}}}
        !sycl_types_that_use_aspects = !{{!13}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, flags: "-D{number}", emissionKind: FullDebug, retainedTypes: !{{!2}}, globals: !{{!6, !8}})
        !1 = !DIFile(filename: "{number}.cpp", directory: "")
        !2 = !DIBasicType(name: "int", size: 32)
        !3 = !DISubroutineType(types: !{{null}})
        !4 = distinct !DISubprogram(name: "shared", type: !3, spFlags: DISPFlagDefinition, unit: !0)
        !5 = distinct !DIGlobalVariable(name: "state", scope: !0, type: !2, isDefinition: true)
        !6 = !DIGlobalVariableExpression(var: !5, expr: !DIExpression())
        !7 = distinct !DIGlobalVariable(name: "limit", scope: !0, type: !2, isDefinition: true)
        !8 = !DIGlobalVariableExpression(var: !7, expr: !DIExpression(DW_OP_constu, {number}, DW_OP_stack_value))
        !10 = !{{i32 2, !"Debug Info Version", i32 3}}
        !11 = !{{i32 1, !"wchar_size", i32 4}}
        !12 = !{{!"a compiler"}}
        !13 = !{{!"Type{number}", i32 6}}"#
    )
}

/// The files of the image of each kernel of unit 0.
fn files(units: &[Vec<Vec<usize>>], order: &[usize]) -> Vec<(String, Vec<u8>, String)> {
    let mut linker = Linker::new();
    for &number in order {
        let module = Module::parse(unit(number, &units[number])).unwrap();
        linker.add(number.to_string(), module, LinkOptions::default()).unwrap();
    }
    let mut options = Options::upstream();
    (options.mode, options.canonical) = (Mode::Kernel, true);
    options.spec_constants = Some(SpecConstants::Native);
    let splitter = Splitter::new(linker.finish(), options).unwrap();
    let own = images(&splitter).into_iter().filter(|image| symbols(image).starts_with("k0_"));
    own.map(|image| {
        let module = image.module();
        module.verify().unwrap();
        (module.to_string(), module.to_bitcode().unwrap(), property_file(&image))
    })
    .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_image_keeps_its_bytes_whatever_else_is_linked(
        units in vec(vec(vec(0..8usize, 0..7), 1..4), 4),
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
    ) {
        let (alone, linked) = (files(&units, &[0]), files(&units, &order));
        prop_assert_eq!((alone.len(), linked.len()), (units[0].len(), units[0].len()));
        for (alone, linked) in alone.iter().zip(&linked) {
            prop_assert_eq!(&alone.0, &linked.0);
            prop_assert!(alone.1 == linked.1, "the bitcode differs for {}", alone.0);
            prop_assert_eq!(&alone.2, &linked.2);
        }
    }
}

fn canonical(text: &str, kernel: &str) -> Module {
    image_of(&split(text, |options| options.canonical = true).unwrap(), kernel)
}

#[test]
fn names_that_something_reads_stay() {
    let text = r#"
        $pair.4 = comdat any
        %spirv.Image.3 = type { i8 }
        %mine.3 = type { i16 }
        @outer.2 = global %spirv.Image.3 zeroinitializer
        @outer.5 = internal global %mine.3 zeroinitializer
        @known.6 = internal global i32 0 "sycl-unique-id"="known"
        @.str.9 = private constant i8 1
        @.str.3.8 = private constant i8 2
        define internal void @pair.4() comdat { ret void }
        define internal void @partner.1() comdat($pair.4) { ret void }
        define internal void @variant.7() { ret void }
        define spir_kernel void @k.1() "vector-variants"="_ZGV(variant.7)" {
          call void @variant.7(ptr @outer.2, ptr @outer.5, ptr @known.6, ptr @.str.9, ptr @.str.3.8)
          call void @pair.4(ptr @partner.1)
          ret void
        }"#;
    let image = canonical(text, "k.1");
    let names = ".str .str.1 k.1 known.6 outer outer.2 pair partner variant.7";
    assert_eq!(definitions(&image).join(" "), names);
    let text = image.to_string();
    for line in ["$pair = comdat", "%spirv.Image.3 = ", "%mine = ", "@.str = private constant i8 1"]
    {
        assert!(text.contains(line), "{line} is not in {text}");
    }
}

#[test]
fn entry_points_come_by_name_and_a_used_list_has_only_those_of_the_image() {
    let text = r#"
        @llvm.used = appending global [4 x ptr] [ptr @b, ptr @c, ptr @a, ptr @b]
        define spir_kernel void @b() "sycl-module-id"="1" { ret void }
        define spir_kernel void @c() "sycl-module-id"="2" { ret void }
        define spir_kernel void @a() "sycl-module-id"="1" { ret void }"#;
    let splitter = split(text, |options| {
        (options.canonical, options.mode, options.pipeline) =
            (true, Mode::Source, Pipeline::SplitOnly);
    });
    let image = image_of(&splitter.unwrap(), "a\nb");
    assert!(image.to_string().contains("[2 x ptr] [ptr @a, ptr @b]"), "{image}");
}

#[test]
fn a_constant_stays_with_the_function_that_declares_it() {
    let text = unit(0, &[vec![1], vec![0]]).replace("\"limit\", scope: !0", "\"limit\", scope: !4");
    let has_it = |kernel| canonical(&text, kernel).to_string().contains("limit");
    assert_eq!(["k0_0", "k0_1"].map(has_it), [true, false]);
}

#[test]
fn the_groups_of_locations_are_numbered_within_their_function() {
    let mut text = unit(0, &[vec![0, 1, 2]]);
    for group in [211, 7, 211] {
        let location = format!("(line: 2, scope: !100, atomGroup: {group}, atomRank: 1)");
        text = text.replacen("(line: 1, scope: !100)", &location, 1);
    }
    let image = canonical(&text, "k0_0");
    let body = image.global(image.find_global("k0_0").unwrap()).body().unwrap();
    let groups =
        body.insts().filter_map(|inst| image.field(body.debug_location(inst)?, "atomGroup"));
    assert_eq!(Vec::from_iter(groups), [1, 2, 1].map(Metadata::Int));
}
