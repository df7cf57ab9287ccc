//! The text and the bitcode of one module give the same results.

use std::fs;

use crate::sandbox::{Sandbox, testdata};

/// What a command prints and writes when `in.ll` holds `input`.
fn results(input: &[u8], args: &str) -> String {
    let sandbox = Sandbox::new(input);
    let record = sandbox.run(args);
    let files = sandbox.outputs(".").into_iter();
    files.fold(record, |record, name| format!("{record}==> {name} <==\n{}", sandbox.read(&name)))
}

fn assert_forms_agree(text: &str, args: &str) {
    let sandbox = Sandbox::new(text);
    sandbox.run("fmt in.ll -o in.bc");
    let bitcode = fs::read(sandbox.path("in.bc")).unwrap();
    let of_text = results(text.as_bytes(), args);
    assert!(!of_text.contains("[exit"), "{of_text}");
    assert_eq!(of_text, results(&bitcode, args));
}

#[test]
fn each_rule_of_splitting() {
    for entry in fs::read_dir(testdata("split")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        for args in text.lines().filter_map(|line| line.strip_prefix("; RUN: ")) {
            assert_forms_agree(&text, &format!("{args} -S in.ll -o out"));
        }
        assert_forms_agree(&text, "graph in.ll");
    }
}

#[test]
fn specialization_constants_get_the_same_numbers() {
    const GET: &str = "@_Z37__sycl_getScalar2020SpecConstantValue";
    let text = format!(
        r#"@a.id = private constant [1 x i8] c"a"
           @b.id = private constant [1 x i8] c"b"
           @a = internal constant {{ i32 }} {{ i32 1 }}
           @b = internal constant {{ i32 }} {{ i32 2 }}
           define spir_kernel void @k(ptr %buffer) {{
             call i32 {GET}(ptr @a.id, ptr @a, ptr %buffer)
             call i32 {GET}(ptr @b.id, ptr @b, ptr %buffer)
             ret void
           }}
           declare i32 {GET}(ptr, ptr, ptr)"#
    );
    for mode in ["native", "emulation"] {
        assert_forms_agree(
            &text,
            &format!("post-link -spec-const={mode} -properties -S in.ll -o t"),
        );
    }
}
