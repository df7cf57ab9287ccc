//! Running a plan, handing a command over, and what is reported.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use super::{Link, Project, kernels};

fn most_at_once(link: &Link) -> i32 {
    let steps = link.log.iter().map(|line| if line == "end" { -1 } else { 1 });
    steps
        .scan(0, |running, step| {
            *running += step;
            Some(*running)
        })
        .max()
        .unwrap()
}

#[test]
fn a_link_has_every_image_for_every_target_and_leaves_nothing() {
    let project = Project::new("one two three");
    project.write("args", "--tool ocloc\r\n--tool llvm-spirv");
    let link = project.link("", "@args");
    assert_eq!((link.status, &*link.printed), (Some(0), ""));
    let heads =
        link.program.lines().filter_map(|line| line.split_once(" 0 [")).map(|(head, _)| head);
    assert_eq!(Vec::from_iter(heads), [["ocloc"; 3], ["llvm-spirv"; 3]].concat());
    assert_eq!(["@one", "@two", "@three"].map(|name| link.program.matches(name).count()), [2; 3]);
    assert_eq!(project.0.outputs("tmp"), [""; 0]);
    assert_eq!(project.link("--no-cache -j1", "@args").program, link.program);
}

#[test]
fn a_relink_compiles_only_what_changed() {
    let project = Project::new("one two three");
    let first = project.link("", "");
    let again = project.link("", "");
    assert_eq!((first.runs_of("llvm-spirv"), again.runs_of("llvm-spirv")), (3, 0));
    assert_eq!(again.program, first.program);

    project.write("front.ll", kernels("added"));
    let added = project.link("--explain --stock translate", "front.ll");
    assert_eq!(added.printed, "kerf run: llvm-spirv ran for a.cpp: added: the image is new\n");
    assert_eq!(added.program, project.link("--no-cache", "front.ll").program);
}

#[test]
fn words_reach_a_tool_as_they_are() {
    let (project, word) = (Project::new("one"), "a \"b\"\n$(touch x) `c` \\");
    let link = project.finish(project.command("--no-cache", "").args(["-Xtool", word]));
    assert!(link.program.contains(&format!("{:?}", [word])), "{link:?}");
}

#[test]
fn what_is_not_understood_runs_as_it_would_without_kerf() {
    let project = Project::new("one");
    for (args, reason) in [
        ("-c", ""),
        ("--line something_new", "the plan has the line \"something new\""),
        ("-v", "only the driver can honour '-v'"),
    ] {
        let link = project.link("", &format!("{args} --exit 7"));
        assert_eq!((link.status, &*link.program), (Some(7), "by the driver"), "{args}");
        assert_eq!(link.printed.lines().count(), usize::from(!reason.is_empty()), "{link:?}");
        assert!(link.printed.contains(reason) && project.0.outputs("tmp").is_empty(), "{link:?}");
    }
}

#[test]
fn a_step_that_kerf_cannot_do_goes_to_the_stock_tool() {
    let project = Project::new("one");
    let link = project.link("", "-Xlink --sparkly");
    assert!(
        link.printed.starts_with("kerf run: note: leaving llvm-link to 'bin/llvm-link': "),
        "{link:?}"
    );
    assert!(
        link.printed.contains("--sparkly") && link.printed.contains("the stock llvm-link fails")
    );
    assert_eq!(link.status, Some(9));

    project.write(
        "in.ll",
        "define spir_kernel void @k() !sycl_explicit_simd !0 { ret void } !0 = !{}",
    );
    let [first, again] = [(); 2].map(|()| project.link("", ""));
    assert_eq!(
        first.printed,
        "kerf run: note: leaving sycl-post-link to 'bin/sycl-post-link': the program has ESIMD code that is tied to the rest\n"
    );
    assert_eq!((first.status, first.runs_of("llvm-spirv")), (Some(0), 1));
    assert_eq!((again.log, again.program), (vec!["sycl-post-link".into()], first.program));
}

#[test]
fn a_failure_has_the_tools_status_and_is_not_kept() {
    let project = Project::new("one bad two");
    for runs in [3, 1] {
        let link = project.link("", "");
        assert_eq!((link.status, link.runs_of("llvm-spirv"), &*link.program), (Some(3), runs, ""));
        assert_eq!(
            link.printed,
            "cannot compile this\nkerf run: error: llvm-spirv failed for a.cpp: bad with exit status: 3\n"
        );
        assert_eq!(project.0.outputs("tmp"), [""; 0]);
    }
}

#[test]
fn messages_of_the_driver_and_of_cached_jobs_are_shown() {
    let project = Project::new("chatty");
    for runs in [1, 0] {
        let link = project.link("", "--line driver:_warning:_unused");
        let [done, unused, odd] = Vec::from_iter(link.printed.lines())[..] else {
            panic!("{link:?}")
        };
        assert_eq!(
            (done, unused, link.runs_of("llvm-spirv")),
            ("done", "driver: warning: unused", runs)
        );
        assert_eq!(odd, "warning: a.cpp: chatty is odd");
    }
}

#[test]
fn kerfs_own_options_reach_its_post_link_step() {
    let project = Project::new("");
    let users = kernels("one two").replace("ret", "store i8 0, ptr @v ret");
    let variable = r#"@v = global i8 0 "sycl-device-global-size"="1" "sycl-unique-id"="v" "sycl-device-image-scope""#;
    project.write("in.ll", format!("{variable}\n{users}"));
    assert!(project.link("", "").printed.contains("note: leaving sycl-post-link"));
    let merged = project.link("--merge-image-scope --prune-debug-info", "");
    assert_eq!((&*merged.printed, merged.runs_of("llvm-spirv")), ("", 1));
}

#[test]
fn jobs_run_together_up_to_the_limit() {
    let project = Project::new("a b c d e f g");
    for jobs in [1, 3] {
        let mut command = project.command(&format!("--no-cache -j{jobs}"), "");
        assert_eq!(
            most_at_once(&project.finish(command.env("MOCK_TOGETHER", jobs.to_string()))),
            jobs
        );
    }
}

#[test]
fn each_job_takes_a_token_and_gives_it_back() {
    let project = Project::new("a b c d e f g");
    for free in [0, 2] {
        let (server, mut command) =
            (jobserver::Client::new(free).unwrap(), project.command("--no-cache -j8", ""));
        server.configure_make(command.env("MOCK_TOGETHER", (free + 1).to_string()));
        assert_eq!(most_at_once(&project.finish(&mut command)), free as i32 + 1);
        assert_eq!(server.available().unwrap(), free);
    }
}

#[test]
fn a_token_that_comes_free_later_is_used() {
    let project = Project::new("a b");
    let (server, mut command) =
        (jobserver::Client::new(0).unwrap(), project.command("--no-cache -j2", ""));
    server.configure_make(command.env("MOCK_TOGETHER", "2"));
    let mut child = command.spawn().unwrap();
    super::hazards::await_log(&project, "llvm-spirv");
    server.release_raw().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(server.available().unwrap(), 1);
}

#[test]
fn a_jobserver_may_have_a_space_in_its_path() {
    use std::io::{Read, Write};
    let project = Project::new("a b c d e");
    let path = project.0.path("make tokens");
    rustix::fs::mkfifoat(rustix::fs::CWD, &path, rustix::fs::Mode::RWXU).unwrap();
    let mut fifo = fs::File::options().read(true).write(true).open(&path).unwrap();
    for path in [path.display().to_string(), path.display().to_string().replace(' ', "\\ ")] {
        fifo.write_all(b"t").unwrap();
        let mut command = project.command("--no-cache -j8", "");
        command.env("MAKEFLAGS", format!("-j2 --jobserver-auth=fifo:{path} -k"));
        assert_eq!(most_at_once(&project.finish(command.env("MOCK_TOGETHER", "2"))), 2);
        fifo.write_all(b".").unwrap();
        let mut left = [0; 8];
        let count = fifo.read(&mut left).unwrap();
        assert_eq!(&left[..count], b"t.");
    }
}

#[test]
fn an_untried_release_gets_the_stock_tool_unless_the_user_vouches() {
    let project = Project::new("one");
    let link = |release, compat| {
        project
            .finish(project.command("", &format!("--release {release}")).env("KERF_COMPAT", compat))
    };
    let [first, again] = [(); 2].map(|()| link("2031.0.0", ""));
    assert!(first.printed.contains("KERF_COMPAT vouches"), "{first:?}");
    assert_eq!((first.runs_of("llvm-spirv"), again.log), (1, vec!["sycl-post-link".into()]));
    assert_eq!(link("2031.0.0", "2025").runs_of("sycl-post-link"), 0);
    // A tried release is known better than a variable that was meant for another.
    assert_eq!(link("2025.1.0", "2024").program, link("2025.3.2", "").program);
    assert_ne!(link("2024.2.1", "").program, link("2025.3.2", "").program);
}

#[test]
fn links_at_once_share_the_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let names = String::from_iter((0..4 * cores).map(|number| format!("counted{number} ")));
    let project = Project::new(&names);
    // They take the place of links that are busy. Each has its seat once its job has started.
    project.write("slow.ll", kernels("slow"));
    project.write("stall", "");
    let start = |_| {
        project
            .kerf("run --no-cache bin/icpx -o other slow.ll")
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let others = Vec::from_iter((1..cores).map(start));
    while fs::read_to_string(project.0.path("log")).unwrap_or_default().matches("stalled").count()
        < others.len()
    {
        std::thread::sleep(Duration::from_millis(10));
    }
    project.write("log", "");
    let link = project.link("--no-cache", "");
    fs::remove_file(project.0.path("stall")).unwrap();
    others.into_iter().for_each(|mut other| _ = other.wait());
    assert_eq!(link.log, ["llvm-spirv", "end"].repeat(4 * cores));
}

#[test]
fn what_the_job_prefix_says_of_itself_is_not_kept() {
    let project = Project::new("chatty");
    project.script("bin/srun", "echo 'srun: job 7 queued' >&2; exec \"$@\"");
    let [first, again] = [(); 2].map(|()| project.link("--job-prefix bin/srun", "").printed);
    assert_eq!(
        (first.contains("queued"), again.contains("queued"), again.contains("is odd")),
        (true, false, true)
    );
}

#[test]
fn ahead_of_time_only_compiling_goes_through_the_job_prefix() {
    let project = Project::new("one");
    project.script("bin/srun", "echo sent >> log; exec \"$@\"");
    let link = project.link("--job-prefix bin/srun", "--tool llvm-spirv --tool ocloc");
    assert_eq!(link.log, ["llvm-spirv", "end", "sent", "ocloc", "end"]);
}

#[test]
fn a_job_that_the_prefix_gives_no_result_for_runs_here() {
    let link = Project::new("one").link("--job-prefix true", "");
    assert!(
        link.program.contains("@one") && link.printed.contains("gave no result for a.cpp: one"),
        "{link:?}"
    );
}

#[test]
fn without_a_temporary_folder_the_driver_decides() {
    let project = Project::new("one");
    assert_eq!(
        project.finish(project.command("", "").env("TMPDIR", "in.ll/none")).program,
        "by the driver"
    );
}

#[test]
fn only_misses_go_through_the_job_prefix() {
    let project = Project::new("one two");
    project.link("", "");
    project.write("more.ll", kernels("three"));
    let mut command = project.kerf("run --temp-dir shared/tmp --job-prefix");
    let link = project.finish(
        command.arg("bin/remote 'node 1'").args("bin/icpx -o app in.ll more.ll".split(' ')),
    );
    assert_eq!(link.log, ["remote node 1", "llvm-spirv", "end"]);
    assert_eq!(link.program, project.link("--no-cache", "more.ll").program);
    assert_eq!(project.0.outputs("shared/tmp"), [""; 0]);
}

#[test]
fn timings_and_the_trace_have_each_step() {
    let project = Project::new("one two");
    project.link("", "");
    project.write("more.ll", kernels("\"a\\22<b\""));
    let link = project.link("--timings --trace trace.json", "more.ll");
    let steps = Vec::from_iter(link.printed.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(steps, ["plan", "link", "split", "translate", "host", "total"]);
    assert!(link.printed.contains(" s  llvm-spirv: 2 of 3 images from the cache\n"), "{link:?}");

    let trace: serde_json::Value = serde_json::from_str(&project.0.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let jobs = Vec::from_iter(
        events.iter().filter(|event| event["cat"] == "job").map(|event| &event["args"]["detail"]),
    );
    assert_eq!((events.len(), jobs), (7, vec![&"a.cpp: a\"<b".into()]));
    assert!(project.link("--trace in.ll", "").printed.contains("would overwrite the input"));
}
