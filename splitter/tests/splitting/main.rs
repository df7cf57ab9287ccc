//! Promises about all splits, and the cases in which upstream goes wrong.

mod canonical;
mod canonical_debug_info;
mod canonical_meaning;
mod copies;
mod defaults;
mod esimd;
mod image_scope;
mod placement;
mod properties;
mod subdivision;

use std::fs;
use std::path::Path;

use kerf_ir::Module;
use kerf_splitter::{Error, Image, Mode, Options, PropertyOptions, Splitter};

fn testdata(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata").join(name))
        .unwrap()
}

fn split(text: &str, choose: impl FnOnce(&mut Options)) -> Result<Splitter, Error> {
    let mut options = Options::upstream();
    options.mode = Mode::Kernel;
    choose(&mut options);
    Splitter::new(Module::parse(text.as_bytes()).unwrap(), options)
}

fn images(splitter: &Splitter) -> Vec<Image<'_>> {
    splitter.map_images(Ok::<_, Error>).unwrap()
}

fn image_of(splitter: &Splitter, entry_point: &str) -> Module {
    let symbols = format!("{entry_point}\n").into_bytes();
    images(splitter)
        .into_iter()
        .find(|image| image.symbol_list().unwrap() == symbols)
        .unwrap()
        .into_module()
}

fn definitions(module: &Module) -> Vec<&str> {
    let defined = module.globals().filter(|(_, global)| !global.is_declaration());
    let mut names: Vec<_> = defined.map(|(id, _)| module.global_name(id)).collect();
    names.sort_unstable();
    names
}

fn symbols(image: &Image<'_>) -> String {
    String::from_utf8(image.symbol_list().unwrap()).unwrap().trim_end().replace('\n', " ")
}

fn property_file(image: &Image<'_>) -> String {
    String::from_utf8(image.properties(&PropertyOptions::all()).unwrap().to_bytes()).unwrap()
}

#[test]
fn an_alias_is_kept_with_its_target() {
    let splitter =
        split(&testdata("split/aliases.ll"), |options| options.allow_dependencies = true).unwrap();
    let expected = ["counter", "external", "second", "shortcut", "uses_aliases"];
    assert_eq!(definitions(&image_of(&splitter, "uses_aliases")), expected);
}

#[test]
fn initializers_may_form_a_cycle() {
    let splitter = split(&testdata("split/variables.ll"), |_| {}).unwrap();
    let expected = ["callback", "handler", "ping", "pong", "visible", "with_cycle"];
    assert_eq!(definitions(&image_of(&splitter, "with_cycle")), expected);
}

#[test]
fn an_importable_function_keeps_the_targets_of_its_indirect_calls() {
    let text = testdata("split/indirect-calls.ll");
    let splitter = split(&text, |options| options.allow_dependencies = true).unwrap();
    assert_eq!(definitions(&image_of(&splitter, "kernel")), ["candidate", "kernel"]);
}

#[test]
fn an_unsplit_image_does_not_take_on_the_sub_group_size_of_one_kernel() {
    let text = testdata("split/requirements.ll");
    let has_size = |image: &Image<'_>| {
        let properties = image.properties(&PropertyOptions::upstream()).unwrap();
        properties.get("SYCL/device requirements", "reqd_sub_group_size").is_some()
    };
    assert!(
        images(&split(&text, |options| options.mode = Mode::Source).unwrap()).iter().any(has_size)
    );
    assert!(
        !images(&split(&text, |options| options.mode = Mode::None).unwrap()).iter().any(has_size)
    );
}

/// Kernels with a helper, a variable and an entry in each list that names globals.
fn library(kernels: usize) -> String {
    let kernel = |at| {
        format!(
            "@v{at} = internal global i32 {at}
             define void @k{at}() {{ call void @helper(ptr @v{at})  ret void }}
             !{at} = !{{ptr @k{at}, !\"kernel\", i32 1}}\n"
        )
    };
    let entries = Vec::from_iter((0..kernels).map(|at| format!("!{at}"))).join(", ");
    let lists = ["nvvm.annotations", "amdgcn.annotations", "spirv.ExecutionMode"]
        .map(|name| format!("!{name} = !{{{entries}}}\n"));
    let helper = "define void @helper(ptr %p) { ret void }\n".to_owned();
    (0..kernels).map(kernel).chain([helper]).chain(lists).collect()
}

#[test]
fn an_image_does_not_depend_on_the_other_kernels() {
    let first = |kernels| image_of(&split(&library(kernels), |_| {}).unwrap(), "k0").to_string();
    assert_eq!(first(1), first(50));
}

#[test]
fn editing_a_kernel_changes_no_other_image_in_either_form() {
    let original = std::fs::read_to_string("../testdata/example/imaging.ll").unwrap();
    let start = original.find("_ZTSZ9grayscale7PictureE9Grayscale(").unwrap();
    let end = start + original[start..].find("  ret void").unwrap();
    let novelties = "  %novel = alloca { i7, half }, !novel !{!\"novel\"}\n  fence syncscope(\"novel\") acquire\n";
    let edited = [&original[..end], novelties, &original[end..]].concat();
    let [before, after] = [original, edited].map(|text| {
        let files =
            |image: &Image<'_>| (image.module().to_string(), image.module().to_bitcode().unwrap());
        Vec::from_iter(images(&split(&text, |_| {}).unwrap()).iter().map(files))
    });
    let is_same = before.iter().zip(&after).map(|(before, after)| before == after);
    assert_eq!(Vec::from_iter(is_same), [false, true, true, true]);
}

#[test]
fn the_number_of_threads_changes_neither_images_nor_errors() {
    let text = library(64);
    let outcome = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let splitter = split(&text, |_| {}).unwrap();
            let texts =
                Vec::from_iter(images(&splitter).iter().map(|image| image.module().to_string()));
            let failure =
                splitter.map_images::<_, Box<dyn std::error::Error + Send + Sync>>(|image| {
                    if image.number() < 20 {
                        Ok(())
                    } else {
                        Err(image.number().to_string().into())
                    }
                });
            (texts, failure.unwrap_err().to_string())
        })
    };
    let serial = outcome(1);
    assert_eq!(serial.1, "20");
    assert_eq!(outcome(8), serial);
}

#[test]
fn a_symbol_list_has_the_exact_bytes_of_a_name() {
    let splitter = split(r#"define spir_kernel void @"caf\E9"() { ret void }"#, |_| {}).unwrap();
    assert_eq!(images(&splitter)[0].symbol_list().unwrap(), b"caf\xE9\n");
}

#[test]
fn a_unit_that_describes_a_constant_stays() {
    let text = testdata("split/debug-info.ll").replace(
        "var: !25, expr: !DIExpression()",
        "var: !25, expr: !DIExpression(DW_OP_constu, 7, DW_OP_stack_value)",
    ) + "define spir_kernel void @bare() { ret void }";
    let image = image_of(&split(&text, |_| {}).unwrap(), "bare").to_string();
    assert!(
        image.contains("optimised_away") && !image.contains("in_b") && !image.contains("a.cpp")
    );
}

#[test]
fn device_code_may_not_use_a_kernel_that_is_listed_as_used() {
    let text = "@llvm.used = appending global [1 x ptr] [ptr @k]
                @pointer = global ptr @k
                define spir_kernel void @k() { ret void }";
    let error = split(text, |_| {}).unwrap_err();
    assert_eq!(error.to_string(), "Unexpected usage of SYCL kernel 'k' by 'pointer'");
}
