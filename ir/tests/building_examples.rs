//! The examples that build code: the back end and the block counters.

#[allow(dead_code)]
#[path = "../examples/compile_expression.rs"]
mod compile_expression;
#[allow(dead_code)]
#[path = "../examples/count_blocks.rs"]
mod count_blocks;

use std::io::Write;
use std::process::{Command, Stdio};

use compile_expression::compile;
use kerf_ir::Module;

fn output_of(command: &[&str], input: &[u8]) -> String {
    let mut command_line = Command::new(command[0]);
    command_line.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command_line.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

fn counted(source: &str) -> String {
    let mut module = Module::parse(source).unwrap();
    count_blocks::count_blocks(&mut module);
    module.verify().unwrap();
    module.to_string()
}

#[test]
fn a_sum_becomes_a_loop_whose_phis_grow() {
    let text = compile("(sum i 4 (if (< i 2) 0.5 (sqrt i)))").unwrap().to_string();
    assert!(text.contains("%i = phi double [ 0.000000e+00, %0 ], [ %8, %join ]"), "{text}");
    assert!(text.contains("phi double [ 5.000000e-01, %then ], [ %5, %else ]"), "{text}");
    assert!(text.contains("%5 = call double @llvm.sqrt.f64(double %i)"), "{text}");
}

#[test]
fn a_bad_expression_is_an_error() {
    let error = |source: &str| compile(source).unwrap_err().to_string();
    assert_eq!(error("(+ (let x 1 x) x)"), "`x` is no number or variable");
    assert_eq!(error("(+ 1 2"), "the expression ends too soon");
    assert_eq!(error("1 2"), "`2` follows the expression");
    assert_eq!(error(&"(sqrt ".repeat(1000)), "the expression is nested too deeply");
}

#[test]
#[ignore = "needs LLVM 22"]
fn compiled_expressions_print_their_values() {
    for (source, value) in [
        ("(- (* 6 7) (/ 1 4))", "41.75\n"),
        ("(let x 3 (let x (+ x 1) (sqrt (* x 4))))", "4\n"),
        ("(sum i 4 (if (< i 2) 0.5 (sqrt (* i i))))", "6\n"),
        ("(sum i 5 (sum j i (if j (* i j) 100)))", "435\n"),
        ("(sum i 0 1)", "0\n"),
    ] {
        let module = compile(source).unwrap();
        assert_eq!(output_of(&["lli-22"], module.to_string().as_bytes()), value, "{source}");
        assert_eq!(output_of(&["lli-22"], &module.to_bitcode().unwrap()), value, "{source}");
    }
}

const WITH_DESTRUCTOR: &str = r#"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @bye, ptr null }]
@text = constant [4 x i8] c"bye\00"
declare i32 @puts(ptr)
define void @bye() {
  call i32 @puts(ptr @text)
  ret void
}
define internal void @printf() {
  ret void
}
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @printf()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 5
  br i1 %again, label %loop, label %done
done:
  ret i32 0
}"#;

const AWKWARD: &str = r#"
target datalayout = "P1-G2"
declare void @printf(i64)
declare i32 @personality(...)
declare void @print_block_counts()
define void @bare() naked {
  unreachable
}
define void @funclets() personality ptr addrspace(1) @personality {
  invoke void @print_block_counts() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  catchret from %pad to label %done
done:
  musttail call void @funclets()
  ret void
}"#;

#[test]
fn the_report_joins_the_destructors_that_there_are() {
    let text = counted(WITH_DESTRUCTOR);
    assert_eq!(text.matches("@llvm.global_dtors").count(), 1);
    assert!(
        text.contains("ptr @bye, ptr null }, { i32, ptr, ptr } { i32 0, ptr @print_block_counts,")
    );
    assert_eq!(text.matches("atomicrmw add").count(), 5);
}

#[test]
fn naked_functions_and_catch_switches_get_no_counter() {
    let text = counted(AWKWARD);
    assert_eq!(text.matches("atomicrmw add ptr addrspace(2)").count(), 3, "{text}");
    assert!(text.contains("{ i32 0, ptr addrspace(1) @print_block_counts.1, ptr null }"), "{text}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_counted_program_prints_its_counts_and_runs_its_destructor() {
    let printed = output_of(&["lli-22"], counted(WITH_DESTRUCTOR).as_bytes());
    for line in ["bye", "printf:0 5", "main:entry 1", "main:loop 5", "main:done 1"] {
        assert!(
            printed.lines().any(|printed_line| printed_line == line),
            "{line} is not in {printed}"
        );
    }
    output_of(&["opt-22", "-passes=verify", "-disable-output"], counted(AWKWARD).as_bytes());
}
