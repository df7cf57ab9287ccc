//! The steps that kerf does itself, and what passes between them and the stock tools.

use std::fs;

use super::{Mock, Project, kernels};

#[test]
fn images_can_be_bitcode() {
    let project = Project::new("one two");
    let first = project.link("", "--bitcode");
    assert_eq!((first.status, first.program.matches("\nBC").count()), (Some(0), 2), "{first:?}");
    project.write("more.ll", kernels("three"));
    assert_eq!(project.link("", "--bitcode more.ll").runs_of("llvm-spirv"), 1);
}

const CALLER: &str =
    "declare void @used()  define spir_kernel void @k() { call void @used() ret void }";

#[test]
fn only_what_is_needed_comes_from_a_library() {
    let project = Project::new("");
    project.write("in.ll", CALLER);
    project
        .write("library.bc", format!("define void @used() {{ unreachable }} {}", kernels("spare")));
    let link = project.link("", "--library library.bc");
    assert_eq!((&*link.printed, link.runs_of("llvm-spirv")), ("", 1));
    assert!(link.program.contains("unreachable") && !link.program.contains("@spare"), "{link:?}");
}

#[test]
fn a_module_that_a_failed_step_used_up_is_made_again_for_the_stock_tool() {
    let project = Project::new("one");
    project.write("library.bc", "no module");
    project.script("bin/llvm-link", "cp \"$2\" \"$5\"");
    let link = project.link("", "--library library.bc");
    assert!(
        link.printed.contains("leaving llvm-link to") && link.printed.lines().count() == 1,
        "{link:?}"
    );
    assert!(link.program.contains("@one"), "{link:?}");
}

#[test]
fn two_steps_can_read_one_module() {
    let link = Project::new("one").link("", "-fno-sycl-rdc");
    assert_eq!((&*link.printed, link.log), ("", vec!["llvm-spirv".into(), "end".into()]));
}

#[test]
fn a_tool_that_the_user_puts_in_with_b_is_run() {
    let project = Project::new("one");
    fs::create_dir(project.0.path("own")).unwrap();
    project.install("own/sycl-post-link", Mock::OtherProgram);
    let link = project.link("", "-B own");
    assert!(link.printed.contains("it is not the compiler's own"), "{link:?}");
    assert_eq!((link.status, link.runs_of("sycl-post-link")), (Some(0), 1));

    fs::remove_dir_all(project.0.path("own")).unwrap();
    project.finish(&mut project.kerf("shims own"));
    let link = project.link("", "-B own");
    assert_eq!((&*link.printed, link.program), ("", project.link("", "").program));
}

#[test]
fn a_job_that_is_too_long_gets_a_response_file() {
    let project = Project::new("one");
    let word = "w".repeat(200_000);
    project.write("outer", "@inner");
    project.write("inner", format!("-Xtool {word}"));
    let link = project.link("--no-cache", "@outer");
    assert!(link.status == Some(0) && link.program.contains(&word), "{}", link.printed);
}

#[test]
fn a_full_disk_fails_the_link_and_spoils_nothing() {
    let project = Project::new("");
    project.write("in.ll", format!("{}module asm \"{}\"", kernels("k"), "x".repeat(100_000)));
    project.write("app", "old");
    let kerf = crate::sandbox::KERF;
    project.script(
        "limited",
        &format!("trap '' XFSZ; ulimit -f 64; exec {kerf} run bin/icpx -o app in.ll"),
    );
    let mut command = project.0.command("./limited", "");
    let link = project.finish(command.env("KERF_CACHE_DIR", "cache").env("TMPDIR", "tmp"));
    assert!(link.status == Some(1) && link.printed.contains("error: cannot write"), "{link:?}");
    assert_eq!(
        (&*link.program, project.results().len(), project.0.outputs("tmp").len()),
        ("", 0, 0)
    );
    assert!(project.link("", "").program.len() > 100_000);
}

#[test]
fn a_module_that_kerf_cannot_write_sends_the_command_to_the_driver() {
    let project = Project::new("");
    project.write("in.ll", "define spir_kernel void @k() sparkly { ret void }");
    let link = project.link("", "--bitcode");
    assert_eq!((link.status, &*link.program), (Some(0), "by the driver"), "{link:?}");
}

#[test]
fn a_response_file_that_kerf_cannot_read_sends_the_command_to_the_driver() {
    let project = Project::new("one");
    project.write("args", b"-v -Lcaf\xE9");
    let link = project.finish(&mut project.kerf("run bin/icpx -o app in.ll @args"));
    assert!(
        link.printed.contains("cannot read the response file") && link.log == ["driver"],
        "{link:?}"
    );
}
