//! What keeps a miss small: parts of large images, ESIMD code apart, and keys for a stock tool's images.

use std::os::unix::fs::symlink;

use super::{Project, kernels};
use crate::sandbox::KERF;

#[test]
fn a_large_image_is_divided_only_ahead_of_time_and_only_under_auto() {
    let names = String::from_iter((0..200).map(|number| format!("k{number} ")));
    let project = Project::new(&names);
    let runs = |options, args: &str| {
        let link = project.link(options, &format!("--split {args}"));
        link.runs_of("opencl-aot") + link.runs_of("llvm-spirv")
    };
    let parts = runs("", "auto --tool opencl-aot");
    assert!((3..12).contains(&parts), "{parts}");
    project.write("in.ll", kernels(&names).replacen("ret void", "unreachable", 1));
    assert_eq!(runs("", "auto --tool opencl-aot"), 1);

    assert_eq!(runs("--no-cache --no-subdivide", "auto --tool opencl-aot"), 1);
    assert_eq!(runs("--no-cache", "source --tool opencl-aot"), 1);
    assert_eq!(runs("--no-cache", "auto"), 1);
}

/// Its stock post-link tool is kerf's, which writes plain images.
fn with_working_post_link(names: &str) -> Project {
    let project = Project::new(names);
    symlink(KERF, project.0.path("kerf")).unwrap();
    project.script(
        "bin/sycl-post-link",
        "for last; do :; done; grep -a '^define' $last >> seen; exec ./kerf post-link \"$@\"",
    );
    project
}

#[test]
fn the_stock_tool_gets_only_the_esimd_part() {
    let project = with_working_post_link("one two");
    project.write(
        "simd.ll",
        "define spir_kernel void @wide() !sycl_explicit_simd !0 { ret void } !0 = !{}",
    );
    let link = project.link("", "-Xsplit -split-esimd simd.ll");
    assert_eq!((link.status, &*link.printed, link.runs_of("llvm-spirv")), (Some(0), "", 3));
    let seen = project.0.read("seen");
    assert!(seen.contains("@wide") && seen.lines().count() == 1, "{seen}");
    assert!(
        ["@one", "@two", "@wide"].iter().all(|name| link
            .program
            .matches(&format!("void {name}("))
            .count()
            == 1)
    );

    project.write("in.ll", kernels("zero one two"));
    assert_eq!(project.link("", "-Xsplit -split-esimd simd.ll").runs_of("llvm-spirv"), 1);
}

#[test]
fn the_images_of_an_untried_release_hit_after_an_unrelated_edit() {
    let project = with_working_post_link("");
    let link = |helper: &str, body: &str, folder: &str| {
        project.write("in.ll", format!(
            "define spir_kernel void @k() \"sycl-module-id\"=\"/{folder}/a.cpp\" {{ call void @{helper}() ret void }}
             define internal void @{helper}() {{ {body} }}"
        ));
        project.link("--explain", "--release 2031.0.0")
    };
    assert!(
        link("helper.1", "ret void", "here").printed.contains("ran for a.cpp: k: the image is new")
    );
    assert_eq!(link("helper.7", "ret void", "there").runs_of("llvm-spirv"), 0);
    assert_eq!(link("helper.1", "unreachable", "here").runs_of("llvm-spirv"), 1);
}

#[test]
fn a_failure_names_the_source_of_a_stock_tools_image() {
    let link = with_working_post_link("bad").link("--no-cache --stock split", "");
    assert!(link.printed.contains("llvm-spirv failed for a.cpp: bad with"), "{link:?}");
}
