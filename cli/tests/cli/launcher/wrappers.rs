//! Commands that are no compiler driver, and kerf under a driver's name.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use super::{Link, Mock, Project};
use crate::sandbox::KERF;

#[test]
fn a_script_around_the_driver_runs_once_with_all_its_effects() {
    let project = Project::new("one");
    for name in ["site/mpicxx", "site/icpx", "bin/clang"] {
        project.script(name, "echo wrapper >> log; bin/icpx \"$@\" && echo ', signed' >> app");
        let link = project.finish(&mut project.kerf(&format!("run {name} -o app in.ll")));
        assert_eq!(
            (link.log, &*link.program),
            (vec!["wrapper".into(), "driver".into()], "by the driver, signed\n")
        );
    }
}

#[test]
fn a_binary_that_only_has_the_drivers_name_is_not_asked() {
    let project = Project::new("one");
    let mut copy = project.0.command("install", "-D");
    assert!(copy.arg(Mock::Program.path()).arg("site/icpx").status().unwrap().success());
    let link = project.finish(&mut project.kerf("run --explain site/icpx -o app in.ll"));
    assert_eq!((link.log, &*link.program), (vec!["driver".into()], "by the driver"));
    assert!(link.printed.contains("it is no SYCL compiler's driver"));
}

#[test]
fn any_other_command_gets_just_its_own_arguments() {
    let project = Project::new("one");
    assert_eq!(project.finish(&mut project.kerf("run echo a b")).printed, "a b\n");
    assert_eq!(project.finish(&mut project.kerf("run mkdir once")).status, Some(0));
}

fn with_path(project: &Project, mut command: Command, folders: &[&str]) -> Link {
    let own = folders.iter().map(|folder| project.0.path(folder));
    let path = env::join_paths(own.chain(env::split_paths(&env::var_os("PATH").unwrap())));
    project.finish(command.env("PATH", path.unwrap()))
}

#[test]
fn kerf_gets_beneath_a_wrapper_that_calls_the_driver_by_name() {
    let project = Project::new("one");
    project.script(
        "site/mpicxx",
        "echo wrapper >> log; icpx \"$@\" -Xtool -spirv-mpi; echo signed >> app; exit 5",
    );
    let link = |command| with_path(&project, project.kerf(command), &["site", "bin"]);
    let (first, again) = (link("mpicxx -o app in.ll"), link("run --timings mpicxx -o app in.ll"));
    assert_eq!(first.log, ["wrapper", "llvm-spirv", "end"]);
    assert!(
        first.program.contains("-spirv-mpi") && first.program.ends_with("signed\n"),
        "{first:?}"
    );
    assert_eq!(
        (again.status, again.log, again.program),
        (Some(5), vec!["wrapper".into()], first.program)
    );
    assert!(
        again.printed.contains("1 of 1 image from the cache")
            && project.0.outputs("tmp").is_empty()
    );

    project.script("site/mpicxx", "kill -TERM $$");
    assert_eq!(link("mpicxx -o app in.ll").status, None);
}

#[test]
fn a_command_that_could_keep_the_drivers_path_gets_the_real_one() {
    let project = Project::new("one");
    let real = project.0.path("bin").display().to_string();
    project.script("site/configure", "command -v icpx > app");
    project.script("site/mpicxx", "dirname $(command -v icpx) > app");
    for command in
        ["run configure -B build", "run configure -c a.cpp -o a.o", "run mpicxx -o app in.ll"]
    {
        let link = with_path(&project, project.kerf(command), &["site", "bin"]);
        assert!(link.program.starts_with(&real), "{link:?}");
    }
}

#[test]
fn a_link_with_the_drivers_name_runs_the_next_program_of_that_name() {
    let project = Project::new("one");
    fs::create_dir(project.0.path("masks")).unwrap();
    symlink(KERF, project.0.path("masks/icpx")).unwrap();
    let link = |args, folders| with_path(&project, project.program("icpx", args), folders);
    assert_eq!(link("-o app in.ll", &["masks", "bin"]).log, ["llvm-spirv", "end"]);
    assert_eq!(link("-c -o app", &["masks", "bin"]).program, "by the driver");
    assert_eq!(link("-o app in.ll", &["masks"]).status, Some(127));

    // Like ccache, it runs the first program of its name that is not itself.
    project.script("cacher/icpx", "echo cacher >> log; exec masks/icpx \"$@\"");
    for folders in [&["masks", "cacher", "bin"], &["cacher", "masks", "bin"]] {
        assert_eq!(link("-o app in.ll", folders).log, ["cacher"]);
    }
}

#[test]
fn a_path_that_a_wrapper_derives_from_the_detour_is_corrected() {
    let project = Project::new("one");
    project.write("setup", "root=$(dirname $(dirname $(command -v icpx)))");
    project.script("site/mpicxx", ". ./setup; icpx \"$@\" -o $root/app");
    assert_eq!(
        with_path(&project, project.kerf("mpicxx in.ll -o other"), &["site", "bin"]).program,
        "by the driver"
    );
}

#[test]
fn ccache_does_not_take_kerf_for_the_compiler() {
    let project = Project::new("one");
    fs::create_dir(project.0.path("masks")).unwrap();
    symlink(KERF, project.0.path("masks/icpx")).unwrap();
    project.script("cacher/icpx", "echo $CCACHE_PATH > app");
    let link =
        with_path(&project, project.program("icpx", "-c a.cpp"), &["masks", "cacher", "bin"]);
    assert!(link.program.contains("/bin:") && !link.program.contains("masks"), "{link:?}");

    // It is known by its real name.
    assert!(
        project
            .0
            .command("cp", "")
            .arg(Mock::Program.path())
            .arg("ccache")
            .status()
            .unwrap()
            .success()
    );
    for (check, status, lines) in [("mtime", 1, 1), ("%compiler% --version", 0, 0)] {
        let mut command = project.program("./ccache", "icpx -E -o app");
        command.env("CCACHE_COMPILERCHECK", check);
        let link = with_path(&project, command, &["masks", "bin"]);
        assert_eq!((link.status, link.printed.lines().count()), (Some(status), lines), "{link:?}");
    }
}

#[test]
fn only_a_compiler_can_do_without_the_word_run() {
    let project = Project::new("one");
    assert_eq!(project.finish(&mut project.kerf("bin/icpx -o app in.ll")).runs_of("llvm-spirv"), 1);
    assert!(project.finish(&mut project.kerf("test")).printed.contains("unrecognized subcommand"));
}
