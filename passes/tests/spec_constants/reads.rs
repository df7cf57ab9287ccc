//! The forms and the order of reads.

use kerf_ir::{Module, SharedModule};
use kerf_passes::spec_constants::Lowering::{Defaults, Emulated, Native};
use kerf_passes::spec_constants::{are_used, describe, lower};

use crate::{GET, Lowered, constant};

/// Declares the constants `a`, whose default is 1, and `b`, whose id is no UTF-8.
const GLOBALS: &str = r#"
    @a.id = private constant [2 x i8] c"a\00"
    @b.id = private constant [2 x i8] c"b\FF"
    @a = internal constant { i32 } { i32 1 }
    @b = internal constant { i32 } zeroinitializer
"#;

fn read(id: &str, default: &str) -> String {
    format!("call i32 {GET}(ptr {id}, ptr {default}, ptr null)\n")
}

fn function(code: &str) -> String {
    format!("{GLOBALS} declare i32 {GET}(ptr, ptr, ptr) define void @f() {{\n{code} ret void }}")
}

#[test]
fn the_last_call_is_numbered_first_unless_its_callee_is_declared_below() {
    let code = read("@a.id", "@a") + &read("@b.id", "@b");
    assert_eq!(Lowered::new(Native, &function(&code)).symbolic_ids(), [r"b\xff", "a"]);

    let below = format!(
        "{GLOBALS} define void @f() {{ {code} ret void }} declare i32 {GET}(ptr, ptr, ptr)"
    );
    assert_eq!(Lowered::new(Native, &below).symbolic_ids(), ["a", r"b\xff"]);
    let bitcode = Module::parse(below).unwrap().to_bitcode().unwrap();
    let lowered = Lowered::from(Native, Module::read(bitcode).unwrap());
    assert_eq!(lowered.symbolic_ids(), ["a", r"b\xff"]);
}

#[test]
fn a_later_read_shares_the_numbers_but_not_the_default() {
    let text = function(&(read("@a.id", "@b") + &read("@a.id", "@a")));
    let lowered = Lowered::new(Native, &text);
    lowered.has("(i32 0, i32 0)").has("(i32 0, i32 1)");
    assert_eq!(lowered.defaults(), [1, 0, 0, 0]);

    Lowered::new(Emulated, &text).has(
        "%gep1 = getelementptr i8, ptr null, i32 0
         %bc2 = bitcast ptr %gep1 to ptr
         %load3 = load i32, ptr %bc2, align 4
         %gep = getelementptr i8, ptr null, i32 0",
    );
}

const UNOPTIMISED: &str = r#"
    @id = private addrspace(1) constant [2 x i8] c"a\00"
    @a = internal addrspace(1) constant { i32 } { i32 7 }
    declare i32 GET(ptr addrspace(4), ptr addrspace(4), ptr addrspace(4))
    define i32 @f(ptr %handler) {
      %frame = alloca [16 x i8]
      %field = getelementptr i8, ptr %frame, i64 8
      %slot = addrspacecast ptr %field to ptr addrspace(4)
      store ptr addrspace(4) addrspacecast (ptr addrspace(1) @id to ptr addrspace(4)), ptr addrspace(4) %slot
      %id = load ptr addrspace(4), ptr addrspace(4) %slot
      %start = getelementptr { i32 }, ptr addrspace(1) @a, i64 0, i32 0
      %default = addrspacecast ptr addrspace(1) %start to ptr addrspace(4)
      %buffer = load ptr addrspace(4), ptr %handler
      %value = call i32 GET(ptr addrspace(4) %id, ptr addrspace(4) %default, ptr addrspace(4) %buffer)
      ; more
      ret i32 %value
    }"#;

#[test]
fn an_id_is_followed_through_its_stack_slot() {
    for (lowering, expected) in [
        (Native, "(i32 0, i32 7)"),
        (Emulated, "%gep = getelementptr i8, ptr addrspace(4) %buffer, i32 0"),
        (Defaults, "ret i32 7"),
    ] {
        let lowered = Lowered::for_spir(lowering, &UNOPTIMISED.replace("GET", GET));
        lowered.has(expected).lacks("store").lacks("%id").lacks("@id");
    }
}

#[test]
fn a_slot_keeps_its_store_while_anything_loads_from_it() {
    let with = |more: &str| {
        let more = format!("%again = load ptr addrspace(4), ptr addrspace(4) %slot\n{more}");
        Lowered::for_spir(Native, &UNOPTIMISED.replace("; more", &more).replace("GET", GET))
    };
    with("").has("store ptr addrspace(4) addrspacecast");
    with("call i32 GET(ptr addrspace(4) %again, ptr addrspace(4) %default, ptr addrspace(4) null)")
        .lacks("store");
}

#[test]
fn new_instructions_take_the_location_of_the_call() {
    let text = constant("c", "i1", "i8", "1")
        .replace("%buffer) {", "%buffer) !dbg !2 {")
        .replace("%buffer)\n", "%buffer), !dbg !3\n")
        + r#"!llvm.dbg.cu = !{!0}
             !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
             !1 = !DIFile(filename: "a.cpp", directory: "")
             !2 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
             !3 = !DILocation(line: 3, scope: !2)"#;
    for (lowering, count) in [(Native, 2), (Emulated, 3), (Defaults, 1)] {
        let text = Lowered::for_spir(lowering, &text).0.to_string();
        assert_eq!(text.matches(", !dbg ").count(), count, "{text}");
    }
}

#[test]
fn each_selection_is_numbered_on_its_own() {
    let text = constant("a", "i32", "i32", "1") + &constant("b", "i32", "i32", "2");
    let shared = SharedModule::new(Module::parse(text).unwrap());
    let before = shared.to_string();
    let reader = shared.find_global("read_b").unwrap();
    let mut globals = vec![reader];
    shared.for_each_mention(reader, |id| globals.push(id));
    let lowered = Lowered::from(Native, shared.select(globals));
    lowered.has("(i32 0, i32 2)");
    assert_eq!(lowered.symbolic_ids(), ["b"]);
    assert_eq!(shared.to_string(), before);
}

#[test]
fn a_module_without_reads_gets_empty_lists_and_is_unchanged() {
    let mut module = Module::parse(function("")).unwrap();
    assert!(are_used(&module));
    assert!(!lower(&mut module, Native).unwrap());
    assert_eq!(module.all_named_metadata().len(), 2);
    assert_eq!(describe(&module).unwrap(), None);
    assert!(!are_used(&Module::parse(format!("define void {GET}() {{ ret void }}")).unwrap()));
}
