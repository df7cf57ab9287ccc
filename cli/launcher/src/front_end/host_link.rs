//! What the command line of a host linker says about its inputs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use crate::Job;

/// Their value is the next argument, and may be the name of a file that is no input.
const WITH_VALUE: [&str; 16] = [
    "-z",
    "-u",
    "-e",
    "-T",
    "-y",
    "--version-script",
    "-m",
    "-dynamic-linker",
    "-rpath",
    "-rpath-link",
    "-soname",
    "-h",
    "-Map",
    "-plugin",
    "-R",
    "--just-symbols",
];
const PARTIAL: [&str; 5] = ["-r", "-i", "-Ur", "-relocatable", "--relocatable"];

#[derive(Default)]
pub(super) struct HostLink<'a> {
    pub inputs: Vec<Input<'a>>,
    pub output: Option<&'a Path>,
    /// Whether the members of some archive count as objects.
    pub has_whole_archives: bool,
    folders: Vec<&'a Path>,
    is_partial: bool,
    /// Whether it has a response file, or a folder within a system root.
    is_incomplete: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    File(&'a Path),
    /// What follows `-l`.
    Library(&'a OsStr),
}

impl<'a> HostLink<'a> {
    pub fn of(job: &'a Job) -> Self {
        let (mut link, mut args) = (Self::default(), job.args.iter().map(|arg| &**arg));
        while let Some(arg) = args.next() {
            let mut value_of = |short: &str, long: &str| match arg == short || arg == long {
                true => args.next(),
                false => arg
                    .strip_prefix(&format!("{long}="))
                    .or(arg.strip_prefix(short).filter(|_| short != "-o")),
            };
            if let Some(folder) = value_of("-L", "--library-path") {
                link.is_incomplete |= folder.starts_with("=") || folder.starts_with("$SYSROOT");
                link.folders.push(folder.as_ref());
            } else if let Some(name) = value_of("-l", "--library") {
                link.inputs.push(Input::Library(name));
            } else if let Some(output) = value_of("-o", "--output") {
                link.output = Some(output.as_ref());
            } else if WITH_VALUE.iter().any(|option| arg == *option) {
                args.next();
            } else if !arg.starts_with("-") {
                link.is_incomplete |= arg.starts_with("@");
                link.inputs.push(Input::File(arg.as_ref()));
            }
            link.has_whole_archives |= arg == "--whole-archive" || arg == "-whole-archive";
            link.is_partial |= PARTIAL.iter().any(|option| arg == *option);
        }
        link
    }

    /// Whether it surely makes a program or a shared library, from no other inputs than those listed.
    pub fn is_final(&self) -> bool {
        !self.is_partial && !self.is_incomplete
    }

    /// In each folder a shared library comes before an archive.
    pub fn find(&self, input: Input<'_>) -> Option<PathBuf> {
        let names = match input {
            Input::File(path) => return path.is_file().then(|| path.into()),
            Input::Library(name) => match name.strip_prefix(":") {
                Some(whole) => vec![whole.to_owned()],
                None => [".so", ".a"]
                    .map(|ending| ["lib".as_ref(), name, ending.as_ref()].into_iter().collect())
                    .into(),
            },
        };
        let mut candidates =
            self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        candidates.find(|path| path.is_file())
    }
}
