//! Whatever happens to a link or its cache, the result is a right program or a clear error.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::Project;
use crate::sandbox::KERF;

const MANY: &str = "a b c d e f g h i j k l";

pub fn await_log(project: &Project, line: &str) {
    let has_line = || fs::read_to_string(project.0.path("log")).is_ok_and(|log| log.contains(line));
    assert!((0..6000).any(|_| has_line() || {
        thread::sleep(Duration::from_millis(10));
        false
    }));
}

#[test]
fn links_can_share_a_cache_that_is_being_trimmed() {
    let project = Project::new(MANY);
    let expected = project.link("--no-cache", "").program;
    let start = |number| {
        let mut command = project.kerf(&format!("run bin/icpx in.ll -o app{number}"));
        command.env("KERF_CACHE_SIZE", if number % 2 == 0 { "1kB" } else { "1GB" }).spawn().unwrap()
    };
    for (number, mut child) in Vec::from_iter((0..6).map(start)).into_iter().enumerate() {
        assert!(child.wait().unwrap().success());
        assert_eq!(project.0.read(&format!("app{number}")), expected);
    }
}

#[test]
fn a_kill_at_any_moment_leaves_a_sound_cache() {
    let project = Project::new(MANY);
    let start = Instant::now();
    let expected = project.link("", "").program;
    let length = start.elapsed();
    for tenth in 0..10 {
        fs::remove_dir_all(project.0.path("cache")).unwrap();
        let mut child = project.command("", "").process_group(0).spawn().unwrap();
        thread::sleep(length * tenth / 10);
        kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
        child.wait().unwrap();
        let link = project.link("", "");
        assert_eq!((link.status, &*link.printed, &link.program), (Some(0), "", &expected));
    }
}

#[test]
fn a_signal_ends_the_jobs_and_returns_files_and_tokens() {
    let project = Project::new("slow slower");
    let expected = project.link("--no-cache", "").program;
    project.write("stall", "");
    let (server, mut command) = (jobserver::Client::new(1).unwrap(), project.command("-j2", ""));
    server.configure_make(&mut command);
    let mut child = command.env("MOCK_TOGETHER", "2").spawn().unwrap();
    await_log(&project, "stalled\nstalled");
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!((project.0.outputs("tmp").len(), server.available().unwrap()), (0, 1));
    fs::remove_file(project.0.path("stall")).unwrap();
    assert_eq!(project.link("", "").program, expected);
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let project = Project::new("one two");
    let expected = project.link("", "").program;
    let [entry, other] = &project.results()[..] else { panic!() };
    let sound = fs::read(entry).unwrap();
    let flipped = |at: usize| {
        Vec::from_iter(sound.iter().enumerate().map(|(index, byte)| byte ^ u8::from(index == at)))
    };
    let last = sound.len() - 1;
    let cut_or_longer =
        [vec![], sound[..last].to_vec(), sound[..50].to_vec(), [&sound[..], b"x"].concat()];
    let damages = [0, 20, 46, 80, last].map(flipped).into_iter().chain(cut_or_longer);
    for damaged in damages.chain([fs::read(other).unwrap()]) {
        fs::write(entry, damaged).unwrap();
        let link = project.link("", "");
        assert_eq!((link.runs_of("llvm-spirv"), &*link.printed, &link.program), (1, "", &expected));
        assert_eq!(project.link("", "").log, [""; 0]);
    }
}

fn assert_one_warning(project: &Project, expected: &str, cause: &str) {
    let link = project.link("", "");
    assert_eq!((link.status, &*link.program, link.printed.lines().count()), (Some(0), expected, 1));
    assert!(
        link.printed.contains("warning: the cache cannot be written")
            && link.printed.contains(cause),
        "{link:?}"
    );
}

#[test]
fn a_write_that_fails_in_the_cache_is_one_warning() {
    let project = Project::new(MANY);
    let expected = project.link("", "").program;
    for entry in project.results() {
        fs::remove_file(&entry).unwrap();
        fs::create_dir(entry).unwrap();
    }
    assert_one_warning(&project, &expected, "Is a directory");
}

#[test]
fn a_cache_that_cannot_be_made_is_one_warning() {
    let project = Project::new(MANY);
    project.write("cache", "a file");
    assert_one_warning(&project, &project.link("--no-cache", "").program, "File exists");
}

#[test]
fn a_read_only_cache_still_hits() {
    let project = Project::new("one two");
    let expected = project.link("", "").program;
    let set_modes = |folders: u32| {
        for entry in project.results() {
            fs::set_permissions(&entry, fs::Permissions::from_mode(folders & 0o666)).unwrap();
            for folder in entry.ancestors().skip(1).take(4) {
                fs::set_permissions(folder, fs::Permissions::from_mode(folders)).unwrap();
            }
        }
    };
    set_modes(0o555);
    let link = project.link("", "");
    set_modes(0o755);
    assert_eq!((link.log, &*link.printed, link.program), (vec![], "", expected));
}

#[test]
fn no_room_for_temporary_files_is_an_error() {
    let link = Project::new("one").link("--temp-dir in.ll/tmp", "");
    assert!(link.status == Some(1) && link.printed.contains("cannot make a folder in"), "{link:?}");
}

#[test]
fn a_signal_ends_the_children_of_a_job_and_removes_the_output() {
    for signal in [Signal::TERM, Signal::QUIT] {
        let project = Project::new("one");
        project.write("app", "old");
        // The inner shell loses its parent at once, and ignores the signal.
        let orphan = "trap \"\" TERM QUIT; echo $$ > pid; echo started >> log; sleep 60";
        project.script("bin/llvm-spirv", &format!("(sh -c '{orphan}' &); sleep 60"));
        // A shell makes its background jobs, and so perhaps this test, ignore SIGQUIT.
        let mut command = project.program("env", "--default-signal");
        let mut child = command
            .args([KERF, "run", "--no-cache", "bin/icpx", "-o", "app", "in.ll"])
            .spawn()
            .unwrap();
        await_log(&project, "started");
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        let state = fs::read_to_string(format!("/proc/{}/stat", project.0.read("pid").trim()));
        assert!(!state.is_ok_and(|state| !state.contains(") Z ")));
        assert!(project.0.outputs("tmp").is_empty() && !project.0.path("app").exists());
    }
}

#[test]
fn a_job_that_outlives_an_interrupt_can_still_clean_up() {
    let project = Project::new("one");
    let traps = "trap '' INT; trap 'echo cancelled >> log; exit' TERM";
    project.script("bin/llvm-spirv", &format!("{traps}; echo started >> log; sleep 60 & wait"));
    let mut command = project.program("env", "--default-signal");
    let mut child = command
        .args([KERF, "run", "--no-cache", "bin/icpx", "-o", "app", "in.ll"])
        .spawn()
        .unwrap();
    await_log(&project, "started");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    assert_eq!(project.0.read("log"), "started\ncancelled\n");
}

#[test]
fn a_failed_link_leaves_no_output_and_spares_its_inputs() {
    let project = Project::new("bad");
    project.write("app", "old");
    assert_eq!(project.link("", "").program, "");
    project.link("", "-o ./in.ll");
    assert!(project.0.path("in.ll").exists());

    let project = Project::new("one");
    project.write("crash", "");
    let link = project.link("", "");
    assert_eq!((link.status, &*link.program), (Some(1), ""));
}

#[test]
fn temporary_files_are_private() {
    let project = Project::new("one");
    project.link("", "");
    assert_eq!(project.0.read("mode"), "700");
}

#[test]
fn files_can_be_kept_in_a_folder_with_a_space() {
    let project = Project::new("one");
    let folder = project.0.path("a b");
    fs::create_dir(&folder).unwrap();
    let mut command = project.kerf("run ../bin/icpx -save-temps -o ../app ../in.ll");
    let link = project.finish(command.current_dir(folder));
    assert!(link.status == Some(0) && link.program.contains("@one"), "{link:?}");
}
