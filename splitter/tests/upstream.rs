//! Splits the inputs of intel/llvm's own tests, and records which symbols each image defines.
//! Each input also has its canonical images compared with the plain ones.
//!
//! `KERF_UPSTREAM_TESTS` names a checkout of intel/llvm, or a folder that has those tests in
//! `post-link/`. The default is `shared/upstream` beside the project.

mod comparison;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use kerf_ir::Module;
use kerf_splitter::{Error, Image, Mode, Options, Pipeline, SpecConstants, Splitter};
use walkdir::WalkDir;

const RECORDED: &str = include_str!("snapshots/upstream__splits.snap");

#[test]
#[ignore = "needs the tests of intel/llvm"]
fn splits() {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/upstream");
    let root = env::var_os("KERF_UPSTREAM_TESTS").map_or_else(default, PathBuf::from);
    let (folder, checkout) = (root.join("post-link"), root.join("llvm/test/tools/sycl-post-link"));
    if folder.is_dir() {
        let summaries = inputs(&folder).into_iter().map(|(title, text)| summary(&title, &text));
        insta::assert_snapshot!(String::from_iter(summaries));
    } else if checkout.is_dir() {
        // A checkout is at another revision, so only identical inputs can be compared.
        let mut inputs = inputs(&checkout);
        inputs.retain(|title, _| RECORDED.contains(title));
        assert!(!inputs.is_empty(), "no input in {} is a recorded one", checkout.display());
        for (title, text) in inputs {
            let summary = summary(&title, &text);
            assert!(
                RECORDED.contains(summary.trim_end()),
                "this differs from the record:\n{summary}"
            );
        }
    } else {
        panic!("there are no tests in {}; set KERF_UPSTREAM_TESTS", root.display());
    }
}

/// The modules under `folder`, by a title that tells their name and version but not their place.
fn inputs(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let modules =
        files.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "ll"));
    let titled = modules.map(|file| {
        let text = fs::read(file.path()).unwrap();
        (format!("{} {:08x}", file.file_name().display(), fnv1a(&text)), text)
    });
    titled.collect()
}

fn fnv1a(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn summary(title: &str, text: &[u8]) -> String {
    let module = Module::parse(text).unwrap_or_else(|error| panic!("{title}: {error}"));
    compare_canonical(title, &module);
    let mut summary = format!("{title}\n");
    for mode in [Mode::Source, Mode::Kernel] {
        let mut options = Options::upstream();
        options.mode = mode;
        options.pipeline = Pipeline::SplitOnly;
        let splitter = Splitter::new(module.clone(), options).unwrap();
        let line =
            |image: Image<'_>| format!("  {mode:?} {}:{}\n", image.number(), definitions(&image));
        summary.extend(splitter.map_images(|image| Ok::<_, Error>(line(image))).unwrap());
    }
    summary
}

fn compare_canonical(title: &str, module: &Module) {
    // Some of upstream's inputs are not valid, so nothing is promised of their images.
    if module.verify().is_err() {
        return;
    }
    for mode in [Mode::Source, Mode::Kernel, Mode::None] {
        for pipeline in [Pipeline::PostLink, Pipeline::SplitOnly] {
            println!("{title}: {mode:?}, {pipeline:?}");
            let mut options = Options::upstream();
            (options.mode, options.pipeline) = (mode, pipeline);
            options.spec_constants =
                (pipeline == Pipeline::PostLink).then_some(SpecConstants::Native);
            comparison::assert_canonical_means_the_same(module, &options);
        }
    }
}

fn definitions(image: &Image<'_>) -> String {
    let module = image.module();
    if let Err(error) = Module::parse(module.to_string().as_bytes()) {
        panic!("an image cannot be read back: {error}");
    }
    let defined = module.globals().filter(|(_, global)| !global.is_declaration());
    let mut names: Vec<_> =
        defined.map(|(id, _)| format!(" @{}", module.global_name(id))).collect();
    names.sort_unstable();
    names.concat()
}
