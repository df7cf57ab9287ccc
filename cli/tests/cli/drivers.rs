//! The command lines of older and newer compiler drivers.

use std::fs;

use crate::sandbox::{KERF, Sandbox};

const TWO_FILES: &str = r#"
    target triple = "spir64"
    %class.device_global = type { ptr }
    @mine = global %class.device_global zeroinitializer "sycl-device-global-size"="4" "sycl-unique-id"="m"
    @own = internal global %class.device_global zeroinitializer "sycl-device-global-size"="4" "sycl-unique-id"="o"
    @scoped = global i32 0 "sycl-device-global-size"="4" "sycl-unique-id"="s" "sycl-device-image-scope"
    @theirs = external global %class.device_global
    @plain = external global i32
    declare void @__devicelib_assert_fail(...)
    define spir_kernel void @left() "sycl-module-id"="l.cpp" { ret void }
    define spir_kernel void @right() "sycl-module-id"="r.cpp" "sycl-register-alloc-mode"="2" {
      call void (...) @__devicelib_assert_fail(ptr @mine, ptr @own, ptr @scoped, ptr @theirs, ptr @plain)
      ret void
    }"#;

/// The table that `post-link` writes without a word, and the properties of its first image.
fn post_link(args: &str) -> (String, String) {
    let sandbox = Sandbox::new(TWO_FILES);
    let args = format!("post-link {args} -o t.table in.ll");
    assert_eq!(sandbox.run(&args), format!("$ kerf {args}\n"));
    (sandbox.read("t.table"), sandbox.read("t_0.prop"))
}

#[test]
fn every_option_of_a_driver_is_accepted() {
    let always = "-properties -symbols -device-globals -emit-param-info -emit-program-metadata \
        -emit-exported-symbols -emit-imported-symbols -split-esimd -lower-esimd";
    for options in [
        "-split=auto -O0 -O1 -O2 -O3 -Os -Oz -spec-const=native --device-lib-dir=.",
        "-split=kernel -spec-const=emulation -generate-device-image-default-spec-consts",
        "-split=source -lower-esimd-force-stateless-mem=false -emit-only-kernels-as-entry-points",
        "-split=none -lower-esimd-force-stateless-mem -force-disable-esimd-opt -emit-kernel-names",
        "-allow-device-image-dependencies -support-dynamic-linking -id-queries-range=int",
    ] {
        let (table, _) = post_link(&format!("{always} {options}"));
        assert!(table.starts_with("[Code|Properties|Symbols]\nt_0.bc|"), "{table}");
    }
}

#[test]
fn a_driver_with_the_old_names_for_constants_gets_properties_unasked() {
    for mode in ["rt", "default"] {
        assert_eq!(
            post_link(&format!("-spec-const={mode}")).0,
            "[Code|Properties]\nt_0.bc|t_0.prop\n"
        );
    }
}

#[test]
fn a_driver_of_2024_gets_properties_unasked() {
    assert_eq!(
        post_link("-compat=2024 -symbols").0,
        "[Code|Properties|Symbols]\nt_0.bc|t_0.prop|t_0.sym\n"
    );
}

#[test]
fn only_in_2026_is_a_module_split_unasked() {
    let images = |args| post_link(&format!("-properties {args}")).0.lines().count() - 1;
    let cases = ["", "-split=none", "-compat=2026", "-compat=2026 -split=none"];
    assert_eq!(cases.map(images), [1, 1, 2, 1]);

    let sandbox = Sandbox::new(TWO_FILES);
    let mut command = sandbox.command(KERF, "post-link -symbols in.ll -o t.table");
    assert!(command.env("KERF_COMPAT", "2026").status().unwrap().success());
    assert_eq!(sandbox.read("t_1.sym"), "left\n");
}

#[test]
fn a_range_of_ids_beyond_int_is_stated() {
    let stated = |range| {
        let (_, properties) = post_link(&format!("-properties -id-queries-range={range}"));
        properties.lines().find_map(|line| line.strip_prefix("idQueriesRange=1|")?.parse().ok())
    };
    assert_eq!(["int", "uint", "size_t"].map(stated), [None, Some(1), Some(2)]);
}

#[test]
fn the_properties_of_2026_have_device_globals_as_symbols() {
    const SYMBOLS: &str = "-split=auto -properties -emit-exported-symbols -emit-imported-symbols";
    let properties = |args| post_link(&format!("{SYMBOLS} {args}")).1;
    assert_eq!(
        properties("-compat=2026 -allow-device-image-dependencies"),
        "[SYCL/device requirements]\naspects=2|AAAAAAAAAAA\n\
         [SYCL/exported symbols]\nmine=1|1\n[SYCL/imported symbols]\ntheirs=1|1\n"
    );
    assert!(!properties("-compat=2026").contains("theirs"));
    let older = properties("-allow-device-image-dependencies");
    assert!(!older.contains("symbols") && older.contains("assert used"), "{older}");
}

#[test]
fn the_title_of_an_only_column_does_not_matter() {
    let sandbox = Sandbox::new("[Old]\na.bc\n");
    fs::write(sandbox.path("new"), "a.spv\n").unwrap();
    sandbox.run("table -replace=Code,Code in.ll new -o out");
    assert_eq!(sandbox.read("out"), "[Old]\na.spv\n");
}
