//! Dividing large images.

use std::collections::BTreeSet;

use kerf_ir::Module;
use kerf_splitter::{Error, Mode, Options, Splitter};

const KERNELS: usize = 400;

/// Kernels `k0`, `k1` and so on. `body` gives what each does before it returns.
fn program(count: usize, rest: &str, body: impl Fn(usize) -> String) -> String {
    let kernel = |number| {
        format!(
            "define spir_kernel void @k{number}(ptr %p) \"sycl-module-id\"=\"a.cpp\" {{\n{}\nret void\n}}\n",
            body(number)
        )
    };
    (0..count).map(kernel).chain([rest.into()]).collect()
}

/// The symbol list and the text of each image.
fn parts(text: &str, mode: Mode) -> BTreeSet<(String, String)> {
    let mut options = Options::default();
    (options.subdivide, options.canonical, options.mode) = (true, true, mode);
    let images =
        Splitter::new(Module::parse(text).unwrap(), options).unwrap().map_images(|image| {
            image.module().verify().unwrap();
            Ok::<_, Error>((
                String::from_utf8(image.symbol_list()?).unwrap(),
                image.module().to_string(),
            ))
        });
    images.unwrap().into_iter().collect()
}

#[test]
fn an_edit_or_a_new_kernel_changes_at_most_two_parts() {
    let plain = |count| parts(&program(count, "", |_| String::new()), Mode::Auto);
    let before = plain(KERNELS);
    let mut kernels = Vec::from_iter(before.iter().flat_map(|part| part.0.lines()));
    kernels.dedup();
    assert!(before.len() > 4 && kernels.len() == KERNELS, "{} parts", before.len());

    let edited =
        program(KERNELS, "", |number| if number == 7 { "store i8 1, ptr %p" } else { "" }.into());
    assert_eq!(parts(&edited, Mode::Auto).difference(&before).count(), 1);
    for count in KERNELS..KERNELS + 10 {
        assert!((1..=2).contains(&plain(count + 1).difference(&plain(count)).count()));
    }
    assert_eq!(parts(&edited, Mode::Source).len(), 1);
}

#[test]
fn a_kernel_and_the_one_that_rounds_its_range_share_a_part() {
    let names = [
        "_ZTS4Blur",
        "_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI4BlurEE",
        "_ZTSN4sycl3_V16detail18RoundedRangeKernelINS0_4itemILi1ELb1EEELi1E4BlurEE",
    ];
    let family = names.map(|name| {
        format!("define spir_kernel void @{name}() \"sycl-module-id\"=\"a.cpp\" {{ ret void }}")
    });
    let parts = parts(&program(KERNELS, &family.concat(), |_| String::new()), Mode::Auto);
    assert_eq!(parts.iter().filter(|part| part.0.contains("Blur")).count(), 1);
}

/// How many parts hold the first 20 kernels, of which the even ones do `even` and the others `odd`.
fn spread(rest: &str, even: &str, odd: &str) -> usize {
    let text = program(KERNELS, rest, |number| {
        if number < 20 { [even, odd][number % 2] } else { "" }.into()
    });
    let has_one = |symbols: &str| {
        symbols.lines().any(|name| name[1..].parse().is_ok_and(|number: usize| number < 20))
    };
    let parts = parts(&text, Mode::Auto);
    assert!(parts.len() > 1);
    parts.iter().filter(|part| has_one(&part.0)).count()
}

#[test]
fn kernels_that_could_notice_stay_together() {
    let (write, read) = ("store i8 1, ptr addrspace(1) @v", "%x = load i8, ptr addrspace(1) @v");
    let state = "@v = internal addrspace(1) global i8 0";
    let function = "define internal spir_func void @f() { ret void }";
    for (rest, even, odd) in [
        (state, write, read),
        (
            &format!("{state} define spir_func void @f() {{ {write} ret void }}"),
            "call spir_func void @f()",
            read,
        ),
        (
            &format!("{state} @where = constant ptr addrspace(1) @v"),
            "%x = load ptr addrspace(1), ptr @where",
            read,
        ),
        (
            &format!("{state} @other = alias i8, ptr addrspace(1) @v"),
            "store i8 1, ptr addrspace(1) @other",
            read,
        ),
        (function, "store ptr @f, ptr %p", "%f = load ptr, ptr %p call spir_func void %f()"),
        (function, "store i64 ptrtoint (ptr @f to i64), ptr %p", "%same = icmp eq ptr %p, @f"),
        ("@c = internal constant i8 0", "store ptr @c, ptr %p", "%same = icmp eq ptr %p, @c"),
        (
            "declare spir_func void @elsewhere()",
            "call spir_func void @elsewhere()",
            "call void asm \"x\", \"\"()",
        ),
    ] {
        assert_eq!(spread(rest, even, odd), 1, "{rest}: {even}");
    }
}

#[test]
fn what_has_no_state_may_be_copied() {
    for (rest, body) in [
        ("@c = internal constant i8 0", "%x = load i8, ptr @c"),
        ("@w = internal addrspace(3) global i8 undef", "store i8 1, ptr addrspace(3) @w"),
        (
            "@__spirv_BuiltInWorkDim = external addrspace(1) global i32",
            "%x = load i32, ptr addrspace(1) @__spirv_BuiltInWorkDim",
        ),
        ("define spir_func void @f() { ret void }", "call spir_func void @f()"),
    ] {
        assert!(spread(rest, body, body) > 1, "{rest}");
    }
}

#[test]
fn parts_that_would_mostly_repeat_a_helper_are_not_made() {
    let helper = format!(
        "define spir_func void @f(ptr %p) {{ {} ret void }}",
        "store i8 0, ptr %p ".repeat(50_000)
    );
    assert_eq!(
        parts(&program(80, &helper, |_| "call spir_func void @f(ptr %p)".into()), Mode::Auto).len(),
        1
    );
}
