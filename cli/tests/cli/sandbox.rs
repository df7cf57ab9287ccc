//! Running the binary in a directory of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub const KERF: &str = env!("CARGO_BIN_EXE_kerf");

pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata").join(name)
}

/// A temporary directory that starts with just `in.ll`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new(input: impl AsRef<[u8]>) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs::write(sandbox.path("in.ll"), input).unwrap();
        sandbox
    }

    pub fn with_testdata(name: &str) -> Self {
        Self::new(fs::read(testdata(name)).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files in a directory, sorted, without the input.
    pub fn outputs(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name != "in.ll").collect();
        names.sort();
        names
    }

    pub fn command(&self, program: impl AsRef<Path>, args: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args.split_whitespace()).current_dir(self.0.path());
        for name in ["NO_COLOR", "CLICOLOR_FORCE", "MAKEFLAGS", "CARGO_MAKEFLAGS"] {
            command.env_remove(name);
        }
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"KERF_"))
        {
            command.env_remove(name);
        }
        command.stdin(Stdio::null());
        command
    }

    /// The command line, what it printed, and its exit status unless that is 0.
    pub fn run(&self, args: &str) -> String {
        let output = self.command(KERF, args).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let status = output.status.code().expect("no signal ends kerf");
        let status = if status == 0 { String::new() } else { format!("[exit {status}]\n") };
        format!("$ kerf {args}\n{printed}{status}")
    }
}
