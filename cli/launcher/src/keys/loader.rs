//! Learning from glibc's loader which libraries a job loaded, and which it would load now.
//!
//! A job that misses runs under `LD_DEBUG=files`, which leaves a trace:
//!
//! ```text
//! 6571:  calling init: /lib/libocloc.so
//! 6571:  transferring control: ocloc
//! 6571:  file=libigc.so.1 [0];  dynamically loaded by /lib/libocloc.so [0]       a request
//! 6571:  calling init: /opt/igc/libigc.so.1                                      what it got
//! 6571:  calling fini:  [0]                                                      the program's own end
//! ```
//!
//! The requests are stored. A later link puts them to the loader again without running the tool, so it
//! also notices a library that has since appeared earlier on the search path.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use object::ReadCache;
use object::read::elf::{ElfFile64, ProgramHeader};

/// A call of `dlopen`, whether it found a library or not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    /// The program or library that made it.
    pub caller: PathBuf,
    pub library: PathBuf,
}

/// What one job loaded.
#[derive(Debug, Default, PartialEq)]
pub struct Trace {
    pub requests: BTreeSet<Request>,
    pub libraries: BTreeSet<PathBuf>,
}

pub const STARTS_PROGRAMS: &str = "it starts another program";

impl Trace {
    /// The variables that make each process of a job leave a trace in `folder`.
    pub fn variables(folder: &Path) -> [(&'static str, PathBuf); 2] {
        [("LD_DEBUG", "files".into()), ("LD_DEBUG_OUTPUT", folder.join("trace"))]
    }

    pub fn read(folder: &Path) -> Result<Self, String> {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        match &Vec::from_iter(files.filter_map(|entry| fs::read(entry.path()).ok()))[..] {
            [text] => Self::parse(text),
            [] => Err("the loader did not say what it loads".into()),
            _ => Err(STARTS_PROGRAMS.into()),
        }
    }

    fn parse(text: &[u8]) -> Result<Self, String> {
        let (mut trace, mut starts, mut has_ended) = (Self::default(), 0, false);
        let path = |text: &[u8]| {
            let text = text
                .rsplit_once_str(" [")
                .filter(|_| text.ends_with(b"]"))
                .map_or(text, |halves| halves.0);
            text.to_path_lossy().into_owned()
        };
        for (_, line) in text.lines().filter_map(|line| line.split_once_str(":\t")) {
            let request = line.strip_prefix(b"file=");
            if line.starts_with(b"transferring control: ") {
                starts += 1;
            } else if let Some(library) = line.strip_prefix(b"calling init: ") {
                trace.libraries.insert(path(library));
            } else if let Some(library) = line.strip_prefix(b"calling fini: ") {
                has_ended |= library.starts_with(b" [");
            } else if let Some((library, caller)) =
                request.and_then(|rest| rest.split_once_str(";  dynamically loaded by "))
            {
                trace.requests.insert(Request { caller: path(caller), library: path(library) });
            }
        }
        // A program that `exec` replaces never reaches its own end, even if the next leaves no trace.
        if starts == 1 && has_ended { Ok(trace) } else { Err(STARTS_PROGRAMS.into()) }
    }
}

/// The dynamic loader of a program.
pub struct Loader(PathBuf);

impl Loader {
    pub fn of(program: &Path) -> Result<Self, String> {
        let interpreter = || {
            let file = ReadCache::new(fs::File::open(program).ok()?);
            let elf = ElfFile64::<object::Endianness, _>::parse(&file).ok()?;
            let mut headers = elf.elf_program_headers().iter();
            let path =
                headers.find_map(|header| header.interpreter(elf.endian(), &file).ok()?)?;
            // Another loader would ignore the variables used here, and run the program.
            let is_glibcs = ["/ld-linux", "/ld64.so"].iter().any(|name| path.contains_str(name));
            Some(Self(path.to_path().ok().filter(|_| is_glibcs)?.into()))
        };
        interpreter().ok_or("it is a script, or another program that glibc does not load".into())
    }

    /// The libraries that `file` needs, and those that it would get for each of `opened`, with theirs.
    /// One that is not found is left out.
    pub fn list(&self, file: &Path, opened: &[&Path]) -> Result<Vec<PathBuf>, String> {
        let mut preloaded = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        let is_one_word =
            |path: &&&Path| path.as_os_str().as_encoded_bytes().find_byteset(b" :").is_none();
        preloaded.extend(
            opened
                .iter()
                .filter(is_one_word)
                .flat_map(|library| [OsStr::new(" "), library.as_os_str()]),
        );
        let mut command = Command::new(&self.0);
        command.arg(file).env("LD_TRACE_LOADED_OBJECTS", "1").env("LD_PRELOAD", preloaded);
        let listed = command.stdin(Stdio::null()).output();
        let listed = listed.map_err(|_| format!("'{}' cannot be run", self.0.display()))?;
        // A line is `NAME => PATH (ADDRESS)`, or just `PATH (ADDRESS)`.
        let path_in = |line: &[u8]| {
            let (line, _) = line.rsplit_once_str(" (0x")?;
            let path = line.split_once_str(" => ").map_or(line.trim_ascii(), |halves| halves.1);
            path.to_path().ok().filter(|path| path.is_file()).map(Path::to_owned)
        };
        Ok(listed.stdout.lines().filter_map(path_in).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = " 7:\tcalling init: /a b/libx.so\n 7:\ttransferring control: tool\n";
    const END: &str = " 7:\tcalling fini:  [0]\n 7:\tcalling fini: /a b/libx.so [0]\n";

    #[test]
    fn a_trace_gives_requests_and_libraries() {
        let opened = " 7:\tfile=liby.so [0];  dynamically loaded by /a b/libx.so [0]\n";
        let expected = Trace {
            requests: [Request { caller: "/a b/libx.so".into(), library: "liby.so".into() }].into(),
            libraries: ["/a b/libx.so".into()].into(),
        };
        assert_eq!(Trace::parse([START, opened, END].concat().as_bytes()), Ok(expected));
    }

    #[test]
    fn a_program_that_another_replaced_is_noticed() {
        for text in [START.to_owned(), [START, START, END].concat()] {
            assert_eq!(Trace::parse(text.as_bytes()), Err(STARTS_PROGRAMS.into()));
        }
    }
}
