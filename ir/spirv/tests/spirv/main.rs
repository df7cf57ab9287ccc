//! Tests of the library. Those that need `spirv-val` are ignored; `KERF_SPIRV_VAL` names it.

mod disassembly;
mod generated;
mod options;
mod refusals;
mod scale;
mod validation;

use std::fs;
use std::path::Path;

use kerf_ir::Module;
use kerf_spirv::{Options, Refusal, translate};

use self::disassembly::disassembly;

const SAMPLES: [&str; 5] = ["builtins", "debug-info", "defects", "kernel", "linkage"];

fn valid_module(text: &str) -> Module {
    let triple = if text.contains("target triple") { "" } else { "target triple = \"spir64\"\n" };
    let module =
        Module::parse(format!("{triple}{text}")).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module.verify().unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

fn translated(text: &str) -> Result<Vec<u8>, Refusal> {
    translate(&valid_module(text), &Options::sycl())
}

fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/spirv");
    fs::read_to_string(folder.join(name).with_extension("ll")).unwrap()
}

#[test]
fn samples() {
    for name in SAMPLES {
        insta::assert_snapshot!(name, disassembly(&translated(&sample(name)).unwrap()));
    }
}

#[test]
fn a_device_global_carries_the_name_by_which_the_runtime_finds_it() {
    let words = validation::words(&translated(&sample("linkage")).unwrap());
    let decoration = [6147, 2, u32::from_le_bytes(*b"tota"), b'l'.into()];
    assert!(words.windows(4).any(|window| window == decoration));
    assert!(
        words.windows(2).any(|window| window == [2 << 16 | spirv::Op::Capability as u32, 6146])
    );
}

#[test]
fn forms_on_which_drivers_crash_are_avoided() {
    let module = valid_module(
        "define i1 @f(ptr readnone %p) {
           %slot = alloca [3 x i32], i32 2
           call void @llvm.lifetime.start.p0(ptr %slot)
           %same = icmp eq ptr %p, %slot
           ret i1 %same
         }",
    );
    let text = |options| disassembly(&translate(&module, &options).unwrap());
    let (sycl, khronos) = (text(Options::sycl()), text(Options::default()));
    for text in [&sycl, &khronos] {
        let start = text.lines().find(|line| line.starts_with("OpLifetimeStart")).unwrap();
        assert!(start.ends_with(" 24") && !text.contains("OpPtrEqual"), "{text}");
    }
    assert!(sycl.contains("FuncParamAttr NoWrite"), "{sycl}");
    assert!(khronos.contains("FuncParamAttr NoReadWrite"), "{khronos}");
}

#[test]
fn names_keep_their_bytes() {
    let bytes = translated(r#"define spir_kernel void @"caf\E9"() { ret void }"#).unwrap();
    assert!(bytes.windows(5).any(|window| window == b"caf\xE9\0"));
}

#[test]
#[ignore = "needs spirv-val"]
fn samples_are_valid() {
    std::env::var_os(validation::VALIDATOR).expect("a variable names spirv-val");
    for name in SAMPLES {
        assert_eq!(validation::objection(&translated(&sample(name)).unwrap()), None, "{name}");
    }
}
