//! `-j`, the jobserver and `--timings`.

use std::fs;

use crate::sandbox::{KERF, Sandbox};

/// Large enough to be read, and printed, in several pieces.
fn library(kernels: usize) -> String {
    let kernel = |number: usize| {
        let steps = (2..40).map(|step| format!("  %{} = mul i32 %{step}, {number}\n", step + 1));
        format!(
            "define spir_kernel void @kernel{number}(i32 %0, i32 %1, i32 %2) !note !{number} {{\nentry:\n{}  ret void\n}}\n\
             !{number} = distinct !{{!\"note {number}\", !{}}}\n",
            String::from_iter(steps),
            number / 2
        )
    };
    (0..kernels).map(kernel).collect()
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let sandbox = Sandbox::new(library(700));
    for command in [
        "fmt in.ll -o out/all.ll",
        "fmt in.ll -o out/all.bc",
        "split in.ll -o out --by kernel --emit bitcode",
        "post-link -split=kernel -symbols -properties -S in.ll -o out/all.table",
        "info in.ll --by kernel --html out/page.html",
        "graph in.ll -o out/graph.dot",
    ] {
        let [one, five] = [1, 5].map(|jobs| {
            fs::create_dir(sandbox.path("out")).unwrap();
            assert!(!sandbox.run(&format!("{command} -j {jobs}")).contains("[exit"), "{command}");
            let read =
                |name: String| (fs::read(sandbox.path(&format!("out/{name}"))).unwrap(), name);
            let files = Vec::from_iter(sandbox.outputs("out").into_iter().map(read));
            fs::remove_dir_all(sandbox.path("out")).unwrap();
            files
        });
        assert!(!one.is_empty() && one == five, "{command}");
    }
}

#[test]
fn timings_name_each_phase() {
    let report = Sandbox::new(library(1)).run("split in.ll -o out --infer-aspects --timings -j3");
    let phases = report
        .lines()
        .filter(|line| line.ends_with(" s"))
        .filter_map(|line| line.split(' ').next());
    assert_eq!(
        Vec::from_iter(phases),
        ["read", "parse", "sycl-infer-aspects", "analyse", "write", "total"]
    );
    assert!(report.contains("\npeak memory") && report.ends_with("on 3 threads\n"), "{report}");
}

#[test]
fn threads_are_taken_from_the_jobserver_and_given_back() {
    let sandbox = Sandbox::new(library(1));
    for (free, jobs, expected) in
        [(0, 8, "1 thread"), (2, 8, "3 threads"), (5, 2, "2 threads"), (3, 100_000, "4 threads")]
    {
        let server = jobserver::Client::new(free).unwrap();
        let mut command = sandbox.command(KERF, &format!("verify in.ll --timings -j {jobs}"));
        server.configure_make(&mut command);
        let report = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert!(report.ends_with(&format!("on {expected}\n")), "{report}");
        assert_eq!(server.available().unwrap(), free);
    }
}
