//! `kerf info`, `kerf why` and `kerf graph`.

use std::fs;

use serde_json::Value;

use crate::sandbox::{KERF, Sandbox};

fn transcript(input: &str, commands: &[&str]) -> String {
    let sandbox = Sandbox::with_testdata(input);
    Vec::from_iter(commands.iter().map(|command| sandbox.run(command))).join("\n")
}

fn json(sandbox: &Sandbox, args: &str) -> Value {
    serde_json::from_slice(&sandbox.command(KERF, args).output().unwrap().stdout).unwrap()
}

#[test]
fn info_on_the_example() {
    let commands = [
        "info in.ll --all",
        "info in.ll --by kernel --infer-aspects --target intel_gpu_dg1 --target intel_gpu_pvc",
    ];
    insta::assert_snapshot!(transcript("example/imaging.ll", &commands));
}

#[test]
fn info_says_what_sets_images_apart() {
    insta::assert_snapshot!(transcript(
        "split/requirements.ll",
        &["info in.ll --target intel_gpu_pvc"]
    ));
}

#[test]
fn info_as_json() {
    let command = "info in.ll --json --target intel_gpu_dg1";
    insta::assert_snapshot!(transcript("explain/names.ll", &[command]));
}

#[test]
fn info_writes_nothing_and_gives_the_sizes_that_split_writes() {
    for (form, extension) in [("text", "ll"), ("bitcode", "bc")] {
        let sandbox = Sandbox::with_testdata("example/imaging.ll");
        let report = json(&sandbox, &format!("info in.ll --json --infer-aspects --emit {form}"));
        assert_eq!(sandbox.outputs("."), [""; 0]);
        for mode in report["modes"].as_array().unwrap() {
            let by = mode["by"].as_str().unwrap();
            sandbox.run(&format!("split in.ll -o {by} --by {by} --infer-aspects --emit {form}"));
            let images = sandbox.outputs(by).into_iter().filter(|name| name.ends_with(extension));
            let sizes = Vec::from_iter(
                images.map(|name| sandbox.path(by).join(name).metadata().unwrap().len()),
            );
            assert_eq!(mode["images"], sizes.len());
            assert_eq!(mode["bytes"], sizes.iter().sum::<u64>());
        }
    }
}

#[test]
fn info_is_short_for_many_kernels_unless_asked() {
    let kernel = |number| format!("define spir_kernel void @kernel{number}() {{ ret void }}\n");
    let sandbox = Sandbox::new(String::from_iter((0..300).map(kernel)));
    let rows = |args| sandbox.run(args).matches("  kernel").count();
    assert_eq!(rows("info in.ll --by kernel"), 15);
    assert_eq!(rows("info in.ll --by kernel --all"), 300);
}

#[test]
fn info_names_a_mode_that_cannot_be_used() {
    let command = "info in.ll --no-merge-image-scope";
    assert!(
        transcript("explain/properties.ll", &[command])
            .contains("--by kernel fails: device_global")
    );
}

#[test]
fn info_decodes_tables_and_property_files() {
    let sandbox = Sandbox::with_testdata("explain/properties.ll");
    sandbox.run("split in.ll -o old --target intel_gpu_pvc");
    fs::rename(sandbox.path("old"), sandbox.path("moved")).unwrap();
    sandbox.run("split in.ll -o old --target intel_gpu_pvc --by none");
    let others = "\
[SYCL/specialization constants]\n_ZTS4size=2|gBAAAAAAAAAAAAAAAAAAAQAAAAA
[SYCL/device globals]\ntoo short=2|gAAAAAAAAAgBAAAA
[vendor]\nnumber=1|7\n";
    fs::write(sandbox.path("others.prop"), others).unwrap();
    fs::write(sandbox.path("bad.prop"), "[set]\nkey=3|0\n").unwrap();
    let commands = [
        "info moved/in_intel_gpu_pvc.table",
        "info others.prop",
        "info others.prop --json",
        "info others.prop --html page.html",
        "info bad.prop",
    ];
    insta::assert_snapshot!(commands.map(|command| sandbox.run(command)).join("\n"));
}

#[test]
fn info_knows_tables_and_property_files_on_standard_input() {
    let sandbox = Sandbox::with_testdata("explain/properties.ll");
    sandbox.run("split in.ll -o out");
    sandbox.run("table -drop_titles out/in.table -o untitled");
    let piped = |name| {
        let mut command = sandbox.command(KERF, "info - --json");
        let output = command.stdin(fs::File::open(sandbox.path(name)).unwrap()).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let table = json(&sandbox, "info out/in.table --json");
    assert_eq!([&piped("out/in.table"), &piped("untitled")], [&table; 2]);
    let properties = json(&sandbox, "info out/in_0.prop --json");
    assert_eq!(piped("out/in_0.prop")["images"][0]["sets"], properties["images"][0]["sets"]);
    assert_eq!(piped("in.ll")["by"], "auto");
}

#[test]
fn info_estimates_a_mode_that_is_far_larger_than_the_module() {
    // Long names make large images of little code.
    let (count, helper) = (200, "helper".repeat(10_000));
    let kernel = |number| {
        format!("define spir_kernel void @k{number:03}() {{ call void @via() ret void }}\n")
    };
    let sandbox = Sandbox::new(format!(
        "{} define void @via() {{ call void @{helper}() ret void }}
         define void @{helper}() {{ ret void }}",
        String::from_iter((0..count).map(kernel))
    ));
    let kernel_mode = |args| json(&sandbox, args)["modes"][2].clone();
    let mut estimate = kernel_mode("info in.ll --json -j1");
    assert_eq!(estimate, kernel_mode("info in.ll --json -j3"));
    let sample = estimate.as_object_mut().unwrap().remove("estimated_from").unwrap();
    assert!(sample.as_u64().unwrap() < count / 2);
    // The kernels are alike, so any sample gives the true figures.
    assert_eq!(estimate, kernel_mode("info in.ll --json --by kernel"));
    assert!(
        sandbox.run("info in.ll").contains(&format!("kernel is estimated from {sample} images"))
    );
}

#[test]
fn why_on_the_example() {
    let commands = [
        "why in.ll Vignette --aspect fp64",
        "why in.ll ToneMap Clip::apply",
        "why in.ll _ZTSZ9grayscale7PictureE9Grayscale luminance(Pixelconst&)",
        "why in.ll Grayscale falloff",
        "why in.ll Grayscale --aspect fp64",
        "why in.ll Grayscale --aspect fp46",
        "why in.ll ToneMap apply",
        "why in.ll Picture) falloff",
        "why in.ll Sharpen falloff",
    ];
    insta::assert_snapshot!(transcript("example/imaging.ll", &commands));
}

#[test]
fn why_and_graph_tell_the_kinds_of_edges_apart() {
    let goals =
        ["target", "candidate", "jumper", "unwinder", "method", "exported", "--aspect atomic64"];
    let mut commands = goals.map(|goal| format!("why in.ll kernel {goal}")).to_vec();
    commands.push("graph in.ll --kernel kernel".to_owned());
    insta::assert_snapshot!(transcript(
        "explain/edges.ll",
        &Vec::from_iter(commands.iter().map(|command| &command[..]))
    ));
}

#[test]
fn names_stay_text() {
    let commands = ["info in.ll --by kernel", "why in.ll </script> \"quoted\"", "graph in.ll"];
    insta::assert_snapshot!(transcript("explain/names.ll", &commands));

    let sandbox = Sandbox::with_testdata("explain/names.ll");
    let report = json(&sandbox, "info in.ll --json --html page.html --target intel_gpu_dg1");
    let page = sandbox.read("page.html");
    let data = page.split_once("application/json\">").unwrap().1.split_once('<').unwrap().0;
    assert_eq!(serde_json::from_str::<Value>(data).unwrap(), report);
}

#[test]
fn colour_is_only_for_a_terminal_without_no_color() {
    let sandbox = Sandbox::with_testdata("explain/edges.ll");
    for args in ["info in.ll", "info missing.ll", "info --wrong"] {
        let is_coloured = |variables: &[&str]| {
            let mut command = sandbox.command(KERF, args);
            let output =
                command.envs(variables.iter().map(|variable| (variable, "1"))).output().unwrap();
            [output.stdout, output.stderr].concat().contains(&0x1b)
        };
        // CLICOLOR_FORCE makes a pipe count as a terminal.
        let cases = [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]];
        assert_eq!(cases.map(is_coloured), [false, true, false], "{args}");
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Sandbox::new("").run(&format!("completions {shell}"));
        assert!(
            ["post-link", "infer-aspects", "emit-param-info"]
                .iter()
                .all(|word| script.contains(word)),
            "{shell}"
        );
    }
}
