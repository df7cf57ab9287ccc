//! `kerf run` and `kerf cache`, with [a mock toolchain](../../../../testdata/toolchain/mock.rs).
#![cfg(target_os = "linux")]

mod folder;
mod gains;
mod hazards;
mod keys;
mod objects;
mod remote;
mod running;
mod steps;
mod translating;
mod variables;
mod wrappers;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::{env, fs, os::unix};

use crate::sandbox::{KERF, Sandbox, testdata};

const TOOLS: [&str; 17] = [
    "icpx",
    "cat",
    "llvm-link",
    "sycl-post-link",
    "file-table-tform",
    "llvm-foreach",
    "llvm-spirv",
    "ocloc",
    "opencl-aot",
    "other-tool",
    "ld",
    "ld.gold",
    "llc",
    "clang-offload-bundler",
    "spirv-to-ir-wrapper",
    "clang-offload-wrapper",
    "remote",
];

#[derive(Clone, Copy)]
enum Mock {
    Program,
    OtherProgram,
    Library,
    OtherLibrary,
}

impl Mock {
    fn path(self) -> &'static Path {
        static BUILT: [OnceLock<PathBuf>; 4] = [const { OnceLock::new() }; 4];
        BUILT[self as usize].get_or_init(|| {
            // A driver is known by its real name and by the tools beside it.
            let folder =
                Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("toolchain-{}", self as usize));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("sycl-post-link"), "").unwrap();
            let path = folder.join("icpx");
            let kind =
                if matches!(self, Self::Program | Self::OtherProgram) { "bin" } else { "cdylib" };
            let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
            rustc
                .args([
                    "--edition=2024",
                    "-Awarnings",
                    "-Cstrip=symbols",
                    "--crate-type",
                    kind,
                    "-o",
                ])
                .arg(&path);
            rustc
                .arg(testdata("toolchain/mock.rs"))
                .env("MOCK_EDITION", (self as usize).to_string());
            assert!(rustc.status().unwrap().success());
            path
        })
    }
}

fn kernels(names: &str) -> String {
    let kernel = |name| {
        format!("define spir_kernel void @{name}() \"sycl-module-id\"=\"a.cpp\" {{ ret void }}\n")
    };
    names.split_whitespace().map(kernel).collect()
}

/// A folder with `in.ll`, the tools in `bin`, and places for the cache and for temporary files.
struct Project(Sandbox);

/// What a link did.
#[derive(Debug)]
struct Link {
    status: Option<i32>,
    printed: String,
    /// The lines of the tools' log.
    log: Vec<String>,
    program: String,
}

impl Link {
    fn runs_of(&self, tool: &str) -> usize {
        self.log.iter().filter(|line| *line == tool).count()
    }
}

impl Project {
    fn new(names: &str) -> Self {
        let project = Self(Sandbox::new(kernels(names)));
        ["bin", "lib", "tmp"]
            .iter()
            .for_each(|folder| fs::create_dir(project.0.path(folder)).unwrap());
        TOOLS.iter().for_each(|tool| project.install(&format!("bin/{tool}"), Mock::Program));
        project
    }

    fn install(&self, name: &str, mock: Mock) {
        _ = fs::remove_file(self.0.path(name));
        unix::fs::symlink(mock.path(), self.0.path(name)).unwrap();
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path(name), text).unwrap();
    }

    /// A child writes it, since a file that this process has open may not be run.
    fn script(&self, name: &str, text: &str) {
        _ = fs::remove_file(self.0.path(name));
        self.write("script", format!("#!/bin/sh\n{text}\n"));
        assert!(
            self.0.command("install", &format!("-D script {name}")).status().unwrap().success()
        );
    }

    fn kerf(&self, args: &str) -> Command {
        self.program(KERF, args)
    }

    fn program(&self, name: &str, args: &str) -> Command {
        let mut command = self.0.command(name, args);
        command.env("KERF_CACHE_DIR", self.0.path("cache"));
        command.env("TMPDIR", self.0.path("tmp")).env("LD_LIBRARY_PATH", self.0.path("lib"));
        command
    }

    fn command(&self, options: &str, driver_args: &str) -> Command {
        self.kerf(&format!("run {options} bin/icpx -o app {driver_args} in.ll"))
    }

    fn link(&self, options: &str, driver_args: &str) -> Link {
        self.finish(&mut self.command(options, driver_args))
    }

    fn finish(&self, command: &mut Command) -> Link {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let take = |name| {
            let bytes = fs::read(self.0.path(name)).unwrap_or_default();
            _ = fs::remove_file(self.0.path(name));
            String::from_utf8_lossy(&bytes).into_owned()
        };
        Link {
            status: status.code(),
            printed: String::from_utf8([stdout, stderr].concat()).unwrap(),
            log: take("log").lines().map(Into::into).collect(),
            program: take("app"),
        }
    }

    fn results(&self) -> Vec<PathBuf> {
        let entries = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
        };
        entries(self.0.path("cache/v1/results")).flat_map(entries).collect()
    }
}
