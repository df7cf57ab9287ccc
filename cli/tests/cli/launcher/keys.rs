//! Each part of the key, changed alone.

use super::{Link, Mock, Project, kernels};

/// Links twice after a change: once with the cache, which has to miss for this reason, and once without.
fn assert_miss(project: &Project, args: &str, variables: &[(&str, &str)], reason: &str) {
    let link =
        |options| project.finish(project.command(options, args).envs(variables.iter().copied()));
    let cached = link("--explain");
    assert!(cached.printed.ends_with(&format!(" ran for a.cpp: k: {reason}\n")), "{cached:?}");
    assert_eq!(cached.program, link("--no-cache").program);
    assert_eq!(link("").log, [""; 0]);
}

#[test]
fn the_image_counts() {
    let project = Project::new("k");
    assert_miss(&project, "", &[], "the image is new");
    project.write("in.ll", kernels("k").replace("ret void", "unreachable"));
    assert_miss(&project, "", &[], "the image changed");
}

#[test]
fn the_options_count() {
    let project = Project::new("k");
    project.link("", "");
    for args in ["-Xtool -O1", "-Xtool -O2", "-Xtool -O1 -Xtool -O2", "-Xtool -O2 -Xtool -O1"] {
        assert_miss(&project, args, &[], "the options changed");
    }
}

#[test]
fn each_variable_that_the_tool_could_read_counts() {
    let project = Project::new("k");
    for (args, name) in [
        ("--tool ocloc", "IGC_EnableLevel"),
        ("--tool opencl-aot", "CL_CONFIG_CPU_LEVEL"),
        ("", "MOCK_SETTINGS"),
    ] {
        project.link("", args);
        assert_miss(&project, args, &[(name, "1")], &format!("{name} changed"));
        assert_miss(&project, args, &[(name, "2")], &format!("{name} changed"));
    }
}

#[test]
fn a_file_that_a_variable_names_counts() {
    let project = Project::new("k");
    project.link("", "");
    for text in ["one", "two"] {
        project.write("side.txt", text);
        assert_miss(&project, "", &[("MOCK_SETTINGS", "side.txt")], "MOCK_SETTINGS changed");
    }
}

#[test]
fn another_shell_or_job_hits() {
    let (project, args) = (Project::new("k"), "--tool ocloc");
    project.install("lib/libigc.so.2", Mock::Library);
    project.link("", args);
    let mut command = project.command("", args);
    command.envs(["CI_JOB_ID", "HOSTNAME", "TERM", "OLDPWD", "USER"].map(|name| (name, "other")));
    assert_eq!(project.finish(command.env("LD_LIBRARY_PATH", "/nowhere:lib")).log, [""; 0]);
}

#[test]
fn a_library_that_appears_earlier_on_the_search_path_counts() {
    let (project, args) = (Project::new("k"), "--tool ocloc");
    project.install("lib/libigc.so.2", Mock::Library);
    let variables = [("LD_LIBRARY_PATH", "bin:lib")];
    assert_miss(&project, args, &variables, "the image is new");
    project.install("bin/libigc.so.2", Mock::OtherLibrary);
    assert_miss(&project, args, &variables, "the tool changed");
}

#[test]
fn a_tool_that_changes_during_the_link_is_not_cached() {
    for is_known in [false, true] {
        let (project, args) = (Project::new("k"), "--tool ocloc");
        project.install("lib/libigc.so.2", Mock::Library);
        let kept = if is_known { project.link("", args).runs_of("ocloc") } else { 0 };
        project.install("upgrade", Mock::OtherLibrary);
        project.write("in.ll", kernels("upgrading"));
        let link = project.link("", args);
        assert!(link.printed.contains("changed during the link"), "{link:?}");
        assert_eq!(project.results().len(), kept);
    }
}

#[test]
fn the_tool_counts() {
    let project = Project::new("k");
    project.link("", "");
    project.install("bin/llvm-spirv", Mock::OtherProgram);
    assert_miss(&project, "", &[], "the tool changed");
}

#[test]
fn a_library_that_the_tool_loads_counts() {
    for (args, library) in
        [("--tool ocloc", "lib/libigc.so.2"), ("--tool opencl-aot", "lib/libintelocl.so")]
    {
        let project = Project::new("k");
        project.link("", args);
        for mock in [Mock::Library, Mock::OtherLibrary] {
            project.install(library, mock);
            assert_miss(&project, args, &[], "the tool changed");
        }
    }
}

#[test]
fn the_opencl_driver_and_its_parts_count() {
    let (project, args) = (Project::new("k"), "--tool opencl-aot");
    let variables = [("OCL_ICD_FILENAMES", "tmp/../libintelocl.so")];
    project.link("", args);
    project.install("libintelocl.so", Mock::Library);
    assert_miss(&project, args, &variables, "the tool changed");
    for settings in ["a", "b"] {
        project.write("cl.cfg", settings);
        assert_miss(&project, args, &variables, "the tool changed");
    }
}

#[test]
fn a_tool_that_starts_another_program_is_not_cached() {
    let project = Project::new("spawning");
    assert!(project.link("", "").printed.contains("it starts another program"));
    project.script("bin/llvm-spirv", "exec bin/other-tool \"$@\"");
    assert!(project.link("", "").printed.contains("it is a script"));
    assert_eq!(project.results().len(), 0);
}

#[test]
fn another_checkout_with_the_same_cache_hits() {
    let [here, there] = [(); 2].map(|()| Project::new("one two"));
    let first = here.link("", "");
    let second = there
        .finish(there.command("", "").env("KERF_CACHE_DIR", here.0.path("cache")).env("HOME", "/"));
    assert_eq!((second.log, second.program), (vec![], first.program));
}

#[test]
fn what_has_unknown_inputs_is_never_cached() {
    let project = Project::new("k");
    project.write("side.txt", "");
    for (options, args, variable, note) in [
        ("", "--tool other-tool", "X", ""),
        ("", "-Xtool --list=side.txt", "X", "'--list=side.txt' needs no other file"),
        ("", "--tool ocloc -Xtool -Ilib", "X", "'-Ilib' needs no other file"),
        ("", "", "LD_DEBUG_OUTPUT", "LD_DEBUG_OUTPUT is set"),
        ("", "--tool ocloc", "IGC_ShaderDumpEnable", "IGC_ShaderDumpEnable is set"),
        ("--job-prefix=env", "--tool opencl-aot", "X", "give it -march"),
    ] {
        for _ in 0..2 {
            let link: Link = project.finish(project.command(options, args).env(variable, "1"));
            assert!(link.printed.contains(note) && link.runs_of("end") == 1, "{link:?}");
        }
    }
    project.write("igdrcl.config", "OverrideRevision=1");
    assert!(project.link("", "--tool ocloc").printed.contains("settings from 'igdrcl.config'"));
    assert_eq!(project.results().len(), 0);
}

#[test]
fn checking_the_cache_finds_an_input_that_the_key_lacks() {
    let project = Project::new("k");
    project.link("", "");
    let sound = project.link("--check-cache", "");
    assert_eq!((sound.status, sound.runs_of("llvm-spirv")), (Some(0), 1));
    let link = project.finish(project.command("--check-cache", "").env("MOCK_UNKNOWN", "1"));
    assert_eq!(
        link.printed,
        "kerf run: error: llvm-spirv gives another result than the cache had for a.cpp: k\n"
    );
    assert_eq!((link.status, project.results().len()), (Some(1), 0));
}
