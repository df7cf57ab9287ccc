//! Kernels compute the same after a pass or a split. LLVM's `lli` runs them on the host.

use std::fmt::Write;
use std::fs;

use crate::llvm;
use crate::sandbox::Sandbox;

/// The values that the arguments of a launch may point at.
const DATA: &str = "
    @three = constant i64 3
    @four = constant i64 4
    @five = constant i64 5
    @nine = constant i64 9
    @digits = constant [3 x i32] [i32 1, i32 0, i32 2]
    @inputs = constant { i32, [2 x ptr] } { i32 3, [2 x ptr] [ptr @four, ptr @five] }
    @views = constant [2 x { [3 x i64], ptr }]
        [{ [3 x i64], ptr } zeroinitializer, { [3 x i64], ptr } { [3 x i64] [i64 3, i64 4, i64 5], ptr @nine }]
    @launch_offset = constant [3 x i32] [i32 100, i32 20, i32 3]
    @format = constant [4 x i8] c\"%d \\00\"
    declare i32 @printf(ptr, ...)";

const OFFSET: &str = "ptr byval([3 x i32]) @launch_offset";

/// Runs each launch: a kernel, its arguments after `%out`, and the value that it must store.
fn check(sandbox: &Sandbox, file: &str, launches: &[(&str, &str, i32)]) {
    let device = sandbox.read(file);
    let mut host = String::from_iter(
        (device.lines().filter(|line| !line.starts_with("target ")))
            .map(|line| format!("{line}\n")),
    );
    host = host.replace("ptx_kernel ", "").replace("spir_kernel ", "");
    // LLVM would turn these into calling conventions.
    host = host.replace("!nvvm.annotations", "!unread");
    writeln!(host, "{DATA} define i32 @main() {{ %out = alloca i32").unwrap();
    for (index, (kernel, args, _)) in launches.iter().enumerate() {
        let comma = if args.is_empty() { "" } else { "," };
        writeln!(
            host,
            "call void @{kernel}(ptr %out{comma} {args})
             %value{index} = load i32, ptr %out
             call i32 (ptr, ...) @printf(ptr @format, i32 %value{index})"
        )
        .unwrap();
    }
    fs::write(sandbox.path("host.ll"), host + "ret i32 0 }").unwrap();
    let printed = llvm::run(sandbox, "lli", "host.ll");
    assert_eq!(
        printed,
        String::from_iter(launches.iter().map(|(_, _, expected)| format!("{expected} ")))
    );
}

fn after(pass: &str, input: &str) -> Sandbox {
    let sandbox = Sandbox::with_testdata(input);
    sandbox.run(&format!("opt -passes={pass} -S in.ll -o out.ll"));
    sandbox
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_clone_sees_the_offset_and_its_original_zeros() {
    let sandbox = after("globaloffset", "passes/offset-nvptx.ll");
    let launches = [("total", "", 0), ("total_with_offset", OFFSET, 123), ("unaffected", "", 7)];
    check(&sandbox, "out.ll", &launches);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_offset_passes_through_function_pointers() {
    let with_offset = |args| format!("{args}, {OFFSET}");
    let launches = [
        ("choose", "i32 0, i32 1", 0),
        ("choose_with_offset", &with_offset("i32 0, i32 1"), 20),
        ("choose_with_offset", &with_offset("i32 0, i32 3"), 0),
        ("choose_with_offset", &with_offset("i32 1, i32 8"), -8),
    ];
    check(&after("globaloffset", "passes/offset-builtin.ll"), "out.ll", &launches);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_offset_passes_through_a_pointer_with_many_candidates() {
    let mut text = "target triple = \"nvptx64\"\n".to_owned();
    let table = Vec::from_iter((0..20).map(|number| format!("ptr @plus{number}"))).join(", ");
    writeln!(
        text,
        "@table = constant [20 x ptr] [{table}]
         define ptx_kernel void @choose(ptr %out, i32 %choice) {{
           %entry = getelementptr ptr, ptr @table, i32 %choice
           %function = load ptr, ptr %entry
           %value = call i32 %function()
           store i32 %value, ptr %out
           ret void
         }}"
    )
    .unwrap();
    for number in 0..20 {
        writeln!(
            text,
            "define i32 @plus{number}() {{
               %offset = call ptr @llvm.nvvm.implicit.offset()
               %first = load i32, ptr %offset
               %sum = add i32 %first, {number}
               ret i32 %sum
             }}"
        )
        .unwrap();
    }
    let sandbox = Sandbox::new(text);
    sandbox.run("opt -passes=globaloffset -S in.ll -o out.ll");
    let launches =
        [("choose", "i32 17", 17), ("choose_with_offset", &format!("i32 17, {OFFSET}"), 117)];
    check(&sandbox, "out.ll", &launches);
}

#[test]
#[ignore = "needs LLVM 22"]
fn decomposed_parameters_are_put_together_again() {
    let sandbox = after("sycl-kernel-array-params", "passes/array-params.ll");
    let before = [
        ("join", "[3 x i32] [i32 1, i32 0, i32 2], ptr byval(%Inputs) align 8 @inputs", 12345),
        ("view", "ptr byval([2 x %\"class.sycl::_V1::accessor\"]) align 8 @views", 3459),
    ];
    check(&sandbox, "in.ll", &before);

    let accessor = |[pointer, range, memory, offset]: [&str; 4]| {
        let parts =
            [range, memory, offset].map(|name| format!("ptr byval(%Range) align 8 @{name}"));
        format!("ptr @{pointer}, {}", parts.join(", "))
    };
    let views = [["three"; 4], ["nine", "four", "five", "three"]].map(accessor).join(", ");
    let after = [
        ("join", "ptr byval(%wrapped_array) align 4 @digits, i32 3, ptr @four, ptr @five", 12345),
        ("view", &views, 3459),
    ];
    check(&sandbox, "out.ll", &after);
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_image_computes_what_its_kernel_did_in_the_whole_module() {
    let sandbox = Sandbox::with_testdata("split/computation.ll");
    let launches = [("by_alias", "", 42), ("by_table", "", 49), ("by_recursion", "", 720)];
    check(&sandbox, "in.ll", &launches);

    for form in ["", "--canonical"] {
        sandbox.run(&format!("split in.ll -o . --by kernel {form}"));
        for launch in launches {
            let has_kernel =
                |number: &usize| sandbox.read(&format!("in_{number}.sym")).trim() == launch.0;
            let number = (0..launches.len()).find(has_kernel).unwrap();
            check(&sandbox, &format!("in_{number}.ll"), &[launch]);
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn locals_that_trade_names_in_a_canonical_image_keep_their_values() {
    let sandbox = Sandbox::new(
        "%cell.4 = type { i8, i32 }
         %cell = type { i32, i32 }
         @n = internal constant %cell { i32 9, i32 2 }
         @n.1 = internal constant %cell.4 { i8 9, i32 7 }
         define internal i32 @f() {
           %value = load i32, ptr getelementptr (%cell, ptr @n, i32 0, i32 1)
           ret i32 %value
         }
         define internal i32 @f.1() {
           %value = load i32, ptr getelementptr (%cell.4, ptr @n.1, i32 0, i32 1)
           ret i32 %value
         }
         define spir_kernel void @k(ptr %out) {
           %seven = call i32 @f.1()
           %two = call i32 @f()
           %value = sub i32 %seven, %two
           store i32 %value, ptr %out
           ret void
         }",
    );
    sandbox.run("module-split -split=kernel -canonical -S in.ll -o out");
    assert!(sandbox.read("out_0.ll").contains("%seven = call i32 @f()"));
    check(&sandbox, "out_0.ll", &[("k", "", 5)]);
}
