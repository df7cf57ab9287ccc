//! Long chains need no stack, and a selection costs what it holds.

use kerf_ir::SharedModule;
use kerf_spirv::{Options, translate};

use crate::{translated, valid_module};

const LENGTH: usize = 10_000;

fn chain(link: impl Fn(usize, usize) -> String) -> String {
    (0..LENGTH).map(|index| link(index, index + 1) + "\n").collect()
}

/// On a stack that a frame for each link would overflow.
fn is_translated_on_a_small_stack(text: &str) -> bool {
    let module = valid_module(text);
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(move || translate(&module, &Options::sycl()).is_ok()).unwrap().join().unwrap()
}

#[test]
fn chains_of_variables_calls_and_types() {
    let variables =
        chain(|this, next| format!("@v{this} = addrspace(1) global ptr addrspace(1) @v{next}"));
    assert!(is_translated_on_a_small_stack(&format!(
        "{variables}@v{LENGTH} = addrspace(1) global i8 0"
    )));

    let calls = chain(|this, next| {
        format!("define internal void @f{this}() {{ call void @f{next}() ret void }}")
    });
    let ends = format!(
        "declare void @f{LENGTH}() define spir_kernel void @k() {{ call void @f0() ret void }}"
    );
    assert!(is_translated_on_a_small_stack(&(calls + &ends)));

    let types = chain(|this, next| format!("%t{this} = type {{ %t{next} }}"));
    let ends = format!("%t{LENGTH} = type {{ i8 }}  @v = external addrspace(1) global %t0");
    assert!(!is_translated_on_a_small_stack(&(types + &ends)));
}

#[test]
fn a_chain_of_debug_types() {
    let types = chain(|this, next| {
        format!("!{this} = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{next})")
    });
    let unit = format!(
        r#"!{LENGTH} = !DIBasicType(name: "int")
           !llvm.dbg.cu = !{{!90000}}  !llvm.module.flags = !{{!90001}}
           !90000 = distinct !DICompileUnit(language: DW_LANG_C, retainedTypes: !{{!0}},
                                            file: !DIFile(filename: "a.c", directory: ""))
           !90001 = !{{i32 2, !"Debug Info Version", i32 3}}"#
    );
    assert!(is_translated_on_a_small_stack(&(types + &unit)));
}

#[test]
fn a_selection_shows_nothing_of_the_rest() {
    let kernel = "define spir_kernel void @kept(ptr addrspace(1) %p) { store i32 7, ptr addrspace(1) %p ret void }";
    let rest = "define spir_kernel void @other(fp128 %x, double %y) { ret void }
                !spirv.ExecutionMode = !{!0}  !0 = !{ptr @other, i32 31}";
    let module = valid_module(&format!("{rest}\n{kernel}"));
    let kept = module.find_global("kept").unwrap();
    let selection = SharedModule::new(module).select([kept]);
    assert_eq!(translate(&selection, &Options::sycl()), translated(kernel));
}
