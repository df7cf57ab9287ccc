//! Runs the examples `loops_and_stack` and `transform`.

#[expect(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/loops_and_stack.rs"]
mod loops_and_stack;
#[expect(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/transform/main.rs"]
mod transform;

use std::io::Write;
use std::process::{Command, Stdio};

use kerf_ir::Module;

const SUMS: &str = include_str!("sums.ll");

fn transformed(text: &str) -> (Module, [usize; 3]) {
    let mut module = Module::parse(text).unwrap();
    let counts = transform::transform(&mut module);
    module.verify().unwrap();
    (module, counts)
}

#[test]
fn the_report_has_stack_use_and_nested_loops() {
    let report = loops_and_stack::report(&Module::parse(SUMS).unwrap()).unwrap();
    let expected = [
        "distance: 0 bytes of stack",
        "triangle: 4 bytes of stack",
        "  loop at sums.c:3-4, blocks: 1",
        "add_to: at least 1 bytes of stack",
        "main: 16 bytes of stack",
        "  loop at sums.c:12-15, blocks: 3",
        "    loop at sums.c:13-14, blocks: 1",
    ];
    assert_eq!(Vec::from_iter(report.lines()), expected);
}

#[test]
fn the_transformation_does_each_step_where_it_is_safe() {
    let (module, counts) = transformed(SUMS);
    assert_eq!(counts, [2, 4, 1]);
    let text = module.to_string();
    assert!(text.contains("call void @add_to(ptr nonnull %total, i32 %"), "{text}");
    let allocas = text.lines().filter_map(|line| Some(line.trim().split_once(" = alloca")?.0));
    assert_eq!(Vec::from_iter(allocas), ["%scratch", "%buffer", "%total"]);
    let report = loops_and_stack::report(&module).unwrap();
    assert!(report.contains("      loop at sums.c:3-4, inlined at sums.c:13:7,"), "{report}");
}

#[test]
fn a_variable_survives_promotion_and_inlining() {
    let (module, _) = transformed(SUMS);
    let body = module.global(module.find_global("main").unwrap()).body().unwrap();
    let records =
        Vec::from_iter(body.insts().filter_map(|inst| module.variable_record(body, inst)));
    assert_eq!(records.len(), 3, "one for each store, and one for the phi");
    for record in records {
        let (variable, ty) = (record.variable, record.variable.ty().unwrap());
        assert!(!record.is_declaration);
        assert_eq!((&*variable.name().unwrap(), variable.line()), ("sum", 2));
        assert_eq!(variable.file().unwrap().directory(), "/src");
        assert_eq!((&*ty.name().unwrap(), ty.tag()), ("count", Some("DW_TAG_typedef")));
        assert_eq!((&*ty.base().unwrap().name().unwrap(), ty.size_in_bits()), ("int", Some(32)));
    }
}

fn exit_code(program: &str) -> Option<i32> {
    let mut lli = Command::new("lli-22").stdin(Stdio::piped()).spawn().unwrap();
    lli.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    lli.wait().unwrap().code()
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_result_stays_the_same() {
    assert_eq!(exit_code(SUMS), Some(30));
    assert_eq!(exit_code(&transformed(SUMS).0.to_string()), Some(30));
}

/// Functions that mix three variables along a random walk of their blocks, and call earlier ones.
fn random_program(seed: u64) -> String {
    let (mut random, mut text) = (fastrand::Rng::with_seed(seed), String::new());
    for function in 0..4 {
        let inlining = if random.u8(..3) == 0 { "noinline" } else { "" };
        text += &format!(
            "define internal i32 @f{function}(i32 %unused, i32 %x) {inlining} {{
               %v0 = alloca i32\n %v1 = alloca i32\n %v2 = alloca i32\n %fuel = alloca i32
               store i32 %x, ptr %v0\n store i32 5, ptr %v1\n store i32 11, ptr %v2
               store i32 9, ptr %fuel\n br label %b0\n"
        );
        for b in 0..4 {
            let [left, right, to] = [(); 3].map(|()| random.u8(..3));
            let [even, odd] = [(); 2].map(|()| random.u8(..4));
            let mix = match function > 0 && random.bool() {
                true => format!("call i32 @f{}(i32 0, i32 %m{b})", random.u8(..function)),
                false => format!("add i32 %m{b}, {b}"),
            };
            text += &format!(
                "b{b}: %l{b} = load i32, ptr %v{left}\n %r{b} = load i32, ptr %v{right}
                   %m{b} = mul i32 %l{b}, 31\n %c{b} = {mix}\n %s{b} = xor i32 %c{b}, %r{b}
                   store i32 %s{b}, ptr %v{to}
                   %f{b} = load i32, ptr %fuel\n %g{b} = sub i32 %f{b}, 1\n store i32 %g{b}, ptr %fuel
                   %e{b} = icmp eq i32 %g{b}, 0\n %o{b} = and i32 %s{b}, 1
                   %w{b} = select i1 %e{b}, i32 2, i32 %o{b}
                   switch i32 %w{b}, label %x{b} [i32 0, label %b{even} i32 1, label %b{odd}]
                 x{b}: ret i32 %s{b}\n"
            );
        }
        text += "}\n";
    }
    text + "define i32 @main() {
              %all = call i32 @f3(i32 0, i32 77)\n %code = urem i32 %all, 251\n ret i32 %code
            }"
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_programs_keep_their_results() {
    let mut totals = [0; 3];
    for seed in 0..30 {
        let program = random_program(seed);
        let (module, counts) = transformed(&program);
        assert_eq!(exit_code(&module.to_string()), exit_code(&program), "seed {seed}");
        totals = std::array::from_fn(|index| totals[index] + counts[index]);
    }
    assert!(totals.iter().all(|&total| total >= 30), "{totals:?}");
}
