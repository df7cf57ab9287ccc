//! The cache folder: its size, and other people's files in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::SystemTime;

use super::{Project, kernels};

#[test]
fn the_cache_is_counted_trimmed_and_cleared() {
    let project = Project::new("one two");
    project.link("", "");
    project.link("", "");
    project.write("in.ll", kernels("one two").replacen("ret void", "unreachable", 1));
    project.link("", "");
    project.link("", "-Xtool -Iinclude");
    let stats = project.finish(&mut project.kerf("cache stats")).printed;
    assert!(
        stats.contains("results  3\n") && stats.contains("hit rate 37.5% of 8 jobs\nsaved    "),
        "{stats}"
    );
    let counts = "hits     3\nmisses   3\n  1      the image changed\n  2      the image was new\nuncached 2\n";
    assert!(stats.ends_with(counts), "{stats}");

    project.finish(project.kerf("cache trim").env("KERF_CACHE_SIZE", "1"));
    assert_eq!(project.link("", "").runs_of("llvm-spirv"), 2);
    project.write("cache/notes", "mine");
    project.finish(&mut project.kerf("cache clear"));
    assert_eq!((project.results().len(), &*project.0.read("cache/notes")), (0, "mine"));
    let refused = project.finish(project.kerf("cache stats").env("KERF_CACHE_SIZE", "lots"));
    assert!(refused.status == Some(1) && refused.printed.contains("KERF_CACHE_SIZE"));
}

#[test]
fn a_link_trims_what_was_used_longest_ago() {
    let project = Project::new("old");
    let padded = |name| format!("{}module asm \"{}\"", kernels(name), "x".repeat(400_000));
    let runs_for = |name| {
        project.write("in.ll", padded(name));
        for path in project.results() {
            let file = fs::File::open(path).unwrap();
            file.set_modified(
                file.metadata().unwrap().modified().unwrap() - std::time::Duration::from_secs(60),
            )
            .unwrap();
        }
        project
            .finish(project.command("", "").env("KERF_CACHE_SIZE", "1100kB"))
            .runs_of("llvm-spirv")
    };
    assert_eq!(["a", "b", "a", "c", "a", "b"].map(runs_for), [1, 1, 0, 1, 0, 1]);
}

#[test]
fn the_limit_counts_blocks_and_folders() {
    let project = Project::new("a b c d e f g h i j k l m n o p");
    project.finish(project.command("", "").env("KERF_CACHE_SIZE", "100KiB"));
    let used = project.0.command("du", "-sk cache/v1/results cache/v1/history").output().unwrap();
    let used = String::from_utf8(used.stdout).unwrap();
    let kib: u64 = used.split_whitespace().filter_map(|word| word.parse::<u64>().ok()).sum();
    assert!(kib <= 100 && !project.results().is_empty(), "{used}");
}

#[test]
fn only_what_kerf_wrote_is_removed_or_replaced() {
    let project = Project::new("one");
    let digest = "0".repeat(62);
    let mine = [
        "cache/v1/ledger".to_owned(),
        "cache/v1/results/run/data.csv".into(),
        "cache/v1/results/ab/draft.tmp".into(),
        format!("cache/v1/results/ab/{digest}"),
        "cache/v1/tools/plot.py".into(),
        "elsewhere/target".into(),
    ];
    let like_an_entry = format!("elsewhere/cd/{digest}");
    for (name, text) in
        mine.iter().map(|path| (path, "mine")).chain([(&like_an_entry, "kerf cache 1\n")])
    {
        fs::create_dir_all(project.0.path(name).parent().unwrap()).unwrap();
        project.write(name, text);
        fs::File::open(project.0.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    project.link("", "");
    let entry =
        project.results().into_iter().find(|path| fs::read(path).unwrap() != b"mine").unwrap();
    fs::remove_file(&entry).unwrap();
    symlink(project.0.path("elsewhere/target"), entry).unwrap();
    fs::remove_dir_all(project.0.path("cache/v1/history")).unwrap();
    symlink(project.0.path("elsewhere"), project.0.path("cache/v1/history")).unwrap();

    let link = project.finish(project.command("", "").env("KERF_CACHE_SIZE", "1"));
    assert!(link.status == Some(0) && link.printed.contains("is a symbolic link"), "{link:?}");
    for action in ["cache trim", "cache clear"] {
        assert_eq!(
            project.finish(project.kerf(action).env("KERF_CACHE_SIZE", "1")).status,
            Some(0)
        );
    }
    assert_eq!(mine.map(|path| project.0.read(&path)), ["mine"; 6]);
    assert_eq!(project.0.outputs("elsewhere"), ["cd", "target"]);
    assert!(project.0.path(&like_an_entry).exists());
}

#[test]
fn clearing_during_a_link_fails_neither() {
    let project = Project::new(&String::from_iter((0..60).map(|number| format!("k{number} "))));
    let expected = project.link("--no-cache", "").program;
    let link = std::thread::scope(|scope| {
        let link = scope.spawn(|| project.link("", ""));
        while !link.is_finished() {
            assert!(project.kerf("cache clear").output().unwrap().status.success());
        }
        link.join().unwrap()
    });
    assert_eq!((link.status, &*link.printed, link.program), (Some(0), "", expected));
}

#[test]
fn the_ledger_of_version_1_is_carried_on() {
    let project = Project::new("one");
    fs::create_dir_all(project.0.path("cache/v1")).unwrap();
    project.write("cache/v1/ledger", "900 5 7\n0 0 0\n");
    project.link("", "");
    let stats = project.finish(&mut project.kerf("cache stats")).printed;
    assert!(stats.contains("hits     5\nmisses   8\n"), "{stats}");
}
