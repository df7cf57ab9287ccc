//! `kerf extract`

use crate::sandbox::Sandbox;

const MODULE: &str = r#"
    @handlers = internal constant [1 x ptr] [ptr @handler], !associated !2
    @partner = global i8 0
    @other_variable = global i8 0
    @llvm.used = appending global [1 x ptr] [ptr @other], section "llvm.metadata"
    @shortcut = alias void (), ptr @target
    define linkonce_odr void @_ZN4blas4axpyEf(float) {
      call void @shortcut()
      call void @outside(ptr @handlers)
      ret void
    }
    define internal void @handler() { ret void }
    define void @target() { ret void }
    define void @other() {
      store i8 1, ptr @other_variable
      call void @other_outside()
      ret void
    }
    declare void @outside(ptr)
    declare void @other_outside()
    !nvvm.annotations = !{!0, !1}
    !0 = !{ptr @_ZN4blas4axpyEf, !"kernel", i32 1}
    !1 = !{ptr @other, !"other_fact", i32 1}
    !2 = !{ptr @partner}"#;

fn extract(sandbox: &Sandbox, args: &str) -> String {
    let record = sandbox.run(&format!("extract in.ll {args} -o out.ll"));
    assert_eq!(record.lines().count(), 1, "{record}");
    assert_eq!(sandbox.run("verify out.ll").matches("[exit").count(), 0);
    sandbox.read("out.ll")
}

#[test]
fn a_function_comes_with_what_it_needs_and_no_more() {
    let sandbox = Sandbox::new(MODULE);
    let text = extract(&sandbox, "--function blas::axpy");
    let parts = [
        "define weak_odr void @_ZN4blas4axpyEf",
        "define internal void @handler",
        "define void @target",
        "declare void @outside",
        "@handlers = internal",
        "@partner = global",
        "@shortcut = alias",
        "!\"kernel\"",
    ];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    assert!(!text.contains("other") && !text.contains("llvm.used"), "{text}");
    for args in ["--function _ZN4blas4axpyEf", "--regex ^blas::", "--regex Ef$ --function target"] {
        assert_eq!(extract(&sandbox, args), text, "{args}");
    }
    assert!(extract(&sandbox, "--function handler").contains("define dso_local void @handler"));
    assert!(extract(&sandbox, "--function shortcut").contains("define void @target"));
}

#[test]
fn only_the_debug_info_of_what_stays_is_kept() {
    let text = extract(&Sandbox::with_testdata("example/imaging.ll"), "--function Vignette");
    assert!(
        text.contains("!DISubprogram(name: \"falloff\"") && !text.contains("ToneMap"),
        "{text}"
    );
}

#[test]
fn a_miss_is_explained() {
    let sandbox = Sandbox::new(MODULE);
    for (args, message) in [
        ("--function axpi", "did you mean 'axpy'?"),
        ("--function outside", "'outside' is only declared"),
        ("--function partner", "'partner' is not a function"),
        ("--function target --regex ^z", "no function's name matches '^z'"),
        ("--regex (", "--regex"),
        ("", "--function"),
    ] {
        let record = sandbox.run(&format!("extract in.ll -o out.ll {args}"));
        let printed = record.split_once('\n').unwrap().1;
        assert!(printed.contains(message) && printed.ends_with("[exit 1]\n"), "{record}");
    }
    assert!(sandbox.outputs(".").is_empty());
}
