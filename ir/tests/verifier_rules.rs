//! Pairs of modules that differ in one place: the first is valid, and the second breaks a rule.

use std::io::Write;
use std::process::{Command, Stdio};

use kerf_ir::Module;

/// A source with `«valid¦invalid»` in it, and a part of the error. A source that starts with `;` is
/// the code of a function.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    // Attributes
    ("declare void @g(«ptr¦i32» nonnull)", "expected a pointer, found `i32`"),
    ("declare void @g(«i8¦float» zeroext)", "expected an integer, found `float`"),
    ("declare void @g(«<2 x i8>¦i32» range(i8 0, 4))", "the range's type"),
    ("declare void @g(i256 range(i256 «1¦340282366920938463463374607431768211456», 340282366920938463463374607431768211456))", "two different bounds"),
    ("declare void @g(«float¦i32» nofpclass(nan))", "floating-point"),
    ("declare noundef «i8¦void» @g()", "expected a value"),
    ("declare void @g(i8 zeroext «¦signext»)", "exclude each other"),
    ("declare void @g(ptr byval(i8) «¦inreg»)", "exclude each other"),
    ("declare void @g(i8 «noundef¦cold»)", "does not apply to a parameter"),
    ("declare «noalias¦nest» ptr @g()", "does not apply to a result"),
    ("declare void @g() «readonly¦nonnull»", "does not apply to a function"),
    ("declare void @g(ptr nest, ptr «¦nest»)", "only one parameter"),
    ("declare void @g(i8, «¦i8,» ptr sret(i8))", "first or second"),
    ("declare «void¦i8» @g(ptr sret(i8))", "returns nothing"),
    ("declare i8 @g(«i8¦i16» returned)", "expected `i8`, found `i16`"),
    ("%T = type «{}¦opaque» declare void @g(ptr byval(%T))", "needs a size"),
    ("declare void @g(i8 «¦immarg»)", "only to an intrinsic"),
    ("declare void @g() optnone «noinline¦»", "needs `noinline`"),
    ("declare void @g() «unnamed_addr¦» jumptable", "needs `unnamed_addr`"),
    ("declare ptr @g(i64) allocsize(«0¦1»)", "integer parameters"),
    ("declare ptr @g() allockind(\"alloc«¦,free»\")", "`allockind` takes"),
    ("declare void @g() vscale_range(2, «4¦1»)", "`vscale_range` takes"),
    ("declare void @g() \"frame-pointer\"=\"«all¦some»\"", "`frame-pointer` takes"),
    ("define i8 @g(i8 %a) naked { ret i8 «0¦%a» }", "`naked`"),
    ("; %e = alloca swifterror ptr store ptr «null, ptr %e¦%e, ptr %p»", "`swifterror` value"),
    ("; %e = alloca swifterror ptr store ptr %e, ptr «%e¦%p»", "`swifterror` value"),
    // Conventions and calls
    ("declare spir_kernel «void¦i8» @g()", "returns nothing"),
    ("declare fastcc void @g(«¦...»)", "variadic"),
    ("declare «spir_kernel¦amdgpu_kernel» void @g(ptr byval(i8))", "calling convention"),
    ("declare x86_intrcc void @g(ptr «byval(i8)¦»)", "must be `byval`"),
    ("define void @g() { musttail call «¦fastcc» void @g() ret void }", "convention"),
    ("define i8 @g() { %r = musttail call i8 @g() ret i8 «%r¦0» }", "followed by a `ret`"),
    ("define void @g(i8 %a) { musttail call void @g(i8 «¦inreg» %a) ret void }", "pass its arguments"),
    ("; call void asm \"\", \"r«¦,r»\"(i32 %n)", "constraints"),
    ("; call void %p() [\"deopt\"()«¦, \"deopt\"()»]", "only one `deopt`"),
    // Intrinsics
    ("; call i32 @llvm.smax.i32(i32 %n, «i32¦i8» 0)", "expected `iN (iN, iN)`, found `i32 (i32, i8)`"),
    ("; call i32 @llvm.ctlz.i32(i32 %n, i1 «true¦%c»)", "argument 2"),
    ("; call «i16 @llvm.bswap.i16(i16¦i8 @llvm.bswap.i8(i8» 0)", "even number"),
    ("declare void @llvm.trap() @g = global ptr «null¦@llvm.trap»", "only be called"),
    ("@g = «thread_local¦» global i8 0 define void @f() { call ptr @llvm.threadlocal.address.p0(ptr @g) ret void }", "thread-local"),
    // Atomics
    ("; load atomic «i8¦i1», ptr %p acquire, align 1", "atomically"),
    ("; fence «acquire¦monotonic»", "acquire or release"),
    ("; atomicrmw add ptr %p, i32 1 «monotonic¦unordered»", "`unordered`"),
    ("; cmpxchg ptr %p, i32 0, i32 1 seq_cst «acquire¦release»", "cannot release"),
    // Exceptions
    ("; invoke void %p() to label %a unwind label %b b: landingpad i8 «cleanup¦» br label %a a:", "a clause"),
    ("; invoke void %p() to label %a unwind label %b b: landingpad i8 cleanup resume «i8¦i16» 0 a:", "one type"),
    ("; invoke void %p() to label %a unwind label %b
      b: %t = cleanuppad within none [] «cleanupret from %t unwind to caller¦catchret from %t to label %a» a:",
     "must leave a `catchpad`"),
    // Globals and types
    ("@g = «external¦» dllimport global i8 «¦0»", "defined elsewhere"),
    ("@g = common «global¦constant» i8 0", "cannot be constant"),
    ("define «weak¦common» void @g() { ret void }", "only a variable"),
    ("@g = global i8 0 @llvm.used = «appending¦» global [1 x ptr] [ptr @g]", "must be `appending`"),
    ("@g = external global <2 x «i8¦{ i8 }»>", "a part or a width"),
    ("; shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 «3¦4»>", "`shufflevector`"),
    // Metadata
    ("!llvm.module.flags = !{!0} !0 = !{i32 «1¦9», !\"a\", i32 0}", "from 1 to 8"),
    ("!llvm.module.flags = !{!0} !0 = !{i32 «7¦5», !\"a\", i32 0}", "be a list"),
    ("!llvm.module.flags = !{!0«¦, !0»} !0 = !{i32 1, !\"a\", i32 0}", "only once"),
    ("!llvm.module.flags = !{!0, !1} !0 = !{i32 1, !\"a\", i32 0} !1 = !{i32 3, !\"b\", !{!\"a\", i32 «0¦1»}}",
     "another requires"),
    ("; load «i32¦i8», ptr %p, !range !{i32 0, i32 4}", "expected `i8`, found `i32`"),
    ("; load i8, ptr %p, !range !{i8 0, i8 4, i8 «5¦4», i8 9}", "without touching"),
    ("; load «ptr¦i8», ptr %p, !nonnull !{}", "expected a pointer"),
    ("; load ptr, ptr %p, !align !{i64 «4¦3»}", "power of two"),
    ("; fdiv float 1.0, 3.0, !fpmath !{float «2.5¦-2.5»}", "positive"),
    ("; select i1 %c, i8 0, i8 1, !prof !{!\"branch_weights\", i32 1«, i32 2¦»}", "expected 2 branch weights"),
    ("; load i8, ptr %p, !tbaa !{!{!\"a\", !{!\"root\"}, i64 0}, !{!\"«a¦b»\", !{!\"root\"}, i64 0}, i64 0}",
     "not in its base type"),
    ("; load i8, ptr %p, !noalias !{!{!\"scope\"«, !{!\"domain\"}¦»}}", "with a domain"),
];

fn variant(case: &str, is_valid: bool) -> String {
    let pick = |(index, part)| (index % 3 == 0 || (index % 3 == 1) == is_valid).then_some(part);
    let text: String = case.split(['«', '¦', '»']).enumerate().filter_map(pick).collect();
    let header = "define void @f(i32 %n, i1 %c, ptr %p) personality ptr @f";
    text.strip_prefix(';').map(|code| format!("{header} {{ {code} ret void }}")).unwrap_or(text)
}

fn verdict(source: &str) -> Result<(), String> {
    let module = Module::parse(source).unwrap_or_else(|error| panic!("{source}: {error}"));
    module.verify().map_err(|error| error.to_string())
}

#[test]
fn each_rule_tells_its_pair_apart() {
    let is_told_apart = |(valid, invalid): &(Result<(), String>, Result<(), String>), rule| {
        valid.is_ok() && invalid.as_ref().is_err_and(|message| message.contains(rule))
    };
    let wrong: Vec<_> = (CASES.iter())
        .map(|&(case, rule)| {
            (case, rule, (verdict(&variant(case, true)), verdict(&variant(case, false))))
        })
        .filter(|(_, rule, verdicts)| !is_told_apart(verdicts, *rule))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_agrees_on_each_pair() {
    let accepts = |source: String| {
        let mut command = Command::new("llvm-as-22");
        command.arg("-disable-output").stdin(Stdio::piped()).stderr(Stdio::null());
        let mut llvm = command.spawn().unwrap();
        llvm.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        llvm.wait().unwrap().success()
    };
    let disputed: Vec<_> = CASES
        .iter()
        .filter(|(case, _)| !accepts(variant(case, true)) || accepts(variant(case, false)))
        .collect();
    assert!(disputed.is_empty(), "{disputed:#?}");
}

#[test]
fn older_and_unknown_intrinsics_pass() {
    for call in [
        "void @llvm.lifetime.start.p0(i64 4, ptr %p)",
        "<2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 1, <2 x i1> undef, <2 x i8> undef)",
        "i1 @llvm.coro.end(ptr %p, i1 false)",
        "i8 @llvm.smax.of.the.future.i8(ptr %p)",
        "i8 @llvm.nvvm.anything(i1 %c)",
    ] {
        assert_eq!(verdict(&variant(&format!("; call {call}"), true)), Ok(()));
    }
}

#[test]
fn an_unknown_word_is_a_warning_once() {
    let module =
        Module::parse("declare void @f(i8 shiny) cold declare newcc void @g() shiny").unwrap();
    module.verify().unwrap();
    let warnings: Vec<_> = module.warnings().iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        ["in @f: unknown attribute `shiny`", "in @g: unknown calling convention `newcc`"]
    );
}

#[test]
fn the_reader_refuses_a_second_linkage() {
    for source in ["@g = weak internal global i8 0", "declare hidden extern_weak void @g()"] {
        assert!(Module::parse(source).unwrap_err().to_string().contains("at most one linkage"));
    }
}
