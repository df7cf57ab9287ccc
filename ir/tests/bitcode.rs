//! Reading and writing bitcode.

use std::io::Write;
use std::process::{Command, Stdio};

use kerf_ir::{Attribute, Module, SharedModule, Term};

const SAMPLES: [&str; 4] = [
    include_str!("../../testdata/ir/globals.ll"),
    include_str!("../../testdata/ir/instructions.ll"),
    include_str!("../../testdata/ir/debug-info.ll"),
    include_str!("../../testdata/ir/newest.ll"),
];

fn encode(source: impl AsRef<[u8]>) -> Vec<u8> {
    Module::read(source).unwrap().to_bitcode().unwrap()
}

fn decode(bitcode: impl AsRef<[u8]>) -> String {
    Module::from_bitcode(bitcode).unwrap().to_string()
}

/// The output of a stock LLVM tool.
fn llvm(tool: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let mut child =
        Command::new(tool).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(tool);
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{tool} failed");
    output.stdout
}

fn code(text: &[u8]) -> Vec<&str> {
    let lines =
        str::from_utf8(text).unwrap().lines().map(|line| line.split("  ; ").next().unwrap().trim());
    lines.filter(|line| !line.starts_with(';') && !line.starts_with("source_filename")).collect()
}

#[test]
fn a_second_round_changes_nothing() {
    for sample in SAMPLES {
        let first = encode(sample);
        assert_eq!(decode(encode(&first)), decode(&first));
        Module::from_bitcode(first).unwrap().verify().unwrap();
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let twice_on = |threads, source: &str| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [encode(source), encode(encode(source))])
    };
    for sample in SAMPLES {
        for threads in [2, 3, 16] {
            assert!(twice_on(threads, sample) == twice_on(1, sample), "{threads} threads");
        }
    }
}

#[test]
fn records_that_selections_share_are_those_of_the_module() {
    for sample in SAMPLES {
        let shared = SharedModule::new(Module::parse(sample).unwrap());
        let selection = shared.select(shared.global_ids().iter().copied());
        assert_eq!(selection.to_bitcode().unwrap(), encode(sample));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvms_bitcode_prints_as_llvm_prints_it() {
    for sample in SAMPLES {
        let bitcode = llvm("llvm-as-22", sample);
        assert_eq!(code(decode(&bitcode).as_bytes()), code(&llvm("llvm-dis-22", &bitcode)));
    }
}

#[test]
#[ignore = "needs LLVM 19 and 22"]
fn llvm_19_and_22_read_what_text_became_alike() {
    let source = "declare void @f() memory(read, argmem: readwrite)
        declare void @g() memory(inaccessiblemem: write)
        @lanes = global <2 x i16> splat (i16 3)
        !types = !{!0, !1}
        !0 = !DIBasicType(name: \"int\", size: 32)
        !1 = !DISubprogram(name: \"old\", scope: null, isDefinition: false, isLocal: true)";
    for version in [19, 22] {
        let text = llvm(&format!("llvm-dis-{version}"), encode(source));
        let text = String::from_utf8(text).unwrap();
        for line in [
            "{ memory(read, argmem: readwrite) }",
            "{ memory(inaccessiblemem: write) }",
            "size: 32)",
            "spFlags: DISPFlagLocalToUnit)",
        ] {
            assert!(text.contains(line), "LLVM {version} lost {line}:\n{text}");
        }
    }
}

#[test]
fn a_wrapper_is_looked_through() {
    let bitcode = encode(SAMPLES[0]);
    let header = [0x0B17_C0DE, 0, 20, bitcode.len() as u32, 7].map(u32::to_le_bytes).concat();
    assert_eq!(decode([&header, &bitcode, &[0; 12][..]].concat()), decode(&bitcode));
}

#[test]
fn a_vendors_numbers_pass_through_bitcode_but_not_into_text() {
    let mut module = Module::parse("declare cc 777 void @f() nounwind").unwrap();
    let f = module.find_global("f").unwrap();
    // This is how the reader holds attribute number 300.
    let unnamed = Attribute::Word(module.intern("?300"), [Term::Int(5)].into());
    let attributes = module.with_attribute(module.global_attributes(f), unnamed);
    module.set_global_attributes(f, attributes);

    let again = Module::from_bitcode(encode(module.to_bitcode().unwrap())).unwrap();
    assert!(
        again
            .to_string()
            .contains("declare cc777 void @f() #0\n\nattributes #0 = { nounwind ?300(5) }")
    );
    let error = again.write_text(&mut Vec::new()).unwrap_err().to_string();
    assert_eq!(
        error,
        "@f uses attribute number 300, whose name is unknown, so only bitcode can hold it"
    );
}

#[test]
fn words_without_a_number_are_errors() {
    for (source, culprit) in [
        ("declare void @f() sparkly", "the attribute `sparkly`"),
        ("declare void @f() memory(attic: read)", "the attribute `memory`"),
        ("declare futurecc void @f()", "the calling convention `futurecc`"),
        ("!a = !{!0} !0 = !DIFuture()", "`!DIFuture`"),
        ("!a = !{!0} !0 = !DIFile(colour: 3)", "the `colour` of a `!DIFile`"),
        (
            "!a = !{!0} !0 = !DIBasicType(encoding: DW_ATE_future)",
            "the `encoding` of a `!DIBasicType`",
        ),
        ("define void @f() { #dbg_future(!{}) ret void }", "`#dbg_future`"),
        ("%T = type { %T } @g = external global %T", "the type `%T`"),
    ] {
        let error = Module::parse(source).unwrap().to_bitcode().unwrap_err().to_string();
        assert!(
            error.starts_with(culprit) && error.ends_with("cannot be written as bitcode"),
            "{error}"
        );
    }
}

#[test]
fn damage_gives_an_error_with_its_place_or_a_module() {
    let bitcode = encode(SAMPLES[3]);
    for len in 4..bitcode.len() {
        let error = Module::from_bitcode(&bitcode[..len]).unwrap_err();
        assert!(error.offset() <= len && error.message().contains("cut off"), "{len}: {error}");
    }
    let mut placed = 0;
    for position in 32..bitcode.len() * 8 {
        let mut damaged = bitcode.clone();
        damaged[position / 8] ^= 1 << (position % 8);
        match Module::from_bitcode(damaged) {
            Ok(module) => drop((module.verify(), module.to_string(), module.to_bitcode())),
            Err(error) => placed += usize::from(error.to_string().contains(", record ")),
        }
    }
    assert!(placed > 1000, "only {placed} errors name their record");
}

#[test]
fn a_ptrauth_without_its_operands_is_refused() {
    let damaged = include_bytes!("../../testdata/damaged/empty-ptrauth.bc");
    insta::assert_snapshot!(Module::from_bitcode(damaged).unwrap_err(), @"bitcode at offset 377, record 34 of the constants block: the record is too short");
}
