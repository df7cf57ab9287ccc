//! A command line.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A program and its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub(crate) program: PathBuf,
    pub(crate) args: Vec<OsString>,
}

impl Job {
    /// The first word is the program. `None` if there is no word.
    pub fn from_words(words: impl IntoIterator<Item = OsString>) -> Option<Self> {
        let mut words = words.into_iter();
        Some(Self { program: words.next()?.into(), args: words.collect() })
    }

    pub(crate) fn name(&self) -> &str {
        tool_name(&self.program)
    }

    pub(crate) fn to_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        command
    }
}

/// A program's name without its folder or `.exe`.
pub(crate) fn tool_name(program: &Path) -> &str {
    let name = program.file_name().and_then(OsStr::to_str).unwrap_or("a tool");
    name.strip_suffix(".exe").unwrap_or(name)
}
