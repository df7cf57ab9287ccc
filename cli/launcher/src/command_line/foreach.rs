//! The command line of `llvm-foreach`, which runs one program for each line of a list.
//!
//! ```text
//! llvm-foreach --in-file-list=L --in-replace=L --out-file-list=M --out-replace=M -- tool -o=M L
//!
//! with `a.bc` in L:    tool -o=M-Xr3k9a.out a.bc        and that fresh file is listed in M
//! ```

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use crate::Job;

#[derive(Debug, Default, PartialEq)]
pub struct Foreach {
    pub tool: Template,
    pub input_lists: Vec<PathBuf>,
    pub output_list: Option<PathBuf>,
    /// What the fresh files are named after; `None` if there are none.
    pub output_stem: Option<OsString>,
    pub output_extension: String,
    pub output_folder: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
}

/// A command line with placeholders for files.
#[derive(Debug, Default, PartialEq)]
pub struct Template {
    pub program: PathBuf,
    pub words: Vec<Word>,
}

/// An argument of the program.
#[derive(Debug, PartialEq)]
pub enum Word {
    Fixed(OsString),
    Varying { before: OsString, placeholder: Placeholder, after: OsString },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeholder {
    /// An item of the list at this position.
    Input(usize),
    Output,
}

impl Foreach {
    /// The loop, or why it has to be left to the real tool.
    pub fn parse(args: &[OsString]) -> Result<Self, String> {
        let end = args.iter().position(|arg| arg == "--").ok_or("it has no `--`")?;
        let job = Job::from_words(args[end + 1..].iter().cloned()).ok_or("it names no program")?;
        let (mut this, mut marks) =
            (Self { output_extension: "out".into(), ..Self::default() }, Vec::new());
        this.tool.program = job.program;
        let mut output_mark = None;
        for option in &args[..end] {
            let unknown = || format!("kerf does not know its option '{}'", option.display());
            let plain = option.strip_prefix("--").or(option.strip_prefix("-"));
            let (name, value) =
                plain.and_then(|option| option.split_once("=")).ok_or_else(unknown)?;
            match name.to_str().unwrap_or_default() {
                "in-file-list" if value != "-" => this.input_lists.push(value.into()),
                "in-replace" => marks.push((value, Placeholder::Input(marks.len()))),
                "out-replace" => output_mark = Some((value, Placeholder::Output)),
                "out-file-list" => this.output_list = Some(value.into()),
                "out-ext" => this.output_extension = value.to_str().ok_or_else(unknown)?.into(),
                "out-dir" => this.output_folder = Some(value.into()),
                "jobs" | "j" => {
                    this.jobs = Some(
                        value.to_str().and_then(|count| count.parse().ok()).ok_or_else(unknown)?,
                    )
                }
                _ => return Err(unknown()),
            }
        }
        if marks.is_empty() || marks.len() != this.input_lists.len() {
            return Err("its lists and placeholders are not equal in number".into());
        }
        let inputs = Vec::from_iter(marks.iter().map(|mark| mark.1));
        this.output_stem =
            output_mark.map(|mark| Path::new(mark.0).file_stem().unwrap_or_default().into());
        marks.extend(output_mark);
        this.tool.words =
            job.args.into_iter().map(|arg| Word::new(arg, &marks)).collect::<Result<_, _>>()?;

        // The real tool pairs lists with arguments in their order, and replaces only one output.
        let placeholders = this.tool.words.iter().filter_map(Word::placeholder);
        let (outputs, found): (Vec<_>, Vec<_>) =
            placeholders.partition(|&found| found == Placeholder::Output);
        match found == inputs && outputs.len() == usize::from(output_mark.is_some()) {
            true => Ok(this),
            false => Err("its placeholders do not each occur once and in order".into()),
        }
    }
}

impl Template {
    /// The job for one line of the lists. A file that is not given is left empty.
    pub fn job(&self, inputs: &[PathBuf], output: Option<&Path>) -> Job {
        let fill = |word: &Word| match word {
            Word::Fixed(text) => text.clone(),
            Word::Varying { before, placeholder, after } => {
                let path = match *placeholder {
                    Placeholder::Input(list) => inputs.get(list).map(PathBuf::as_path),
                    Placeholder::Output => output,
                };
                OsString::from_iter([
                    before.as_os_str(),
                    path.map_or(OsStr::new(""), Path::as_os_str),
                    after,
                ])
            }
        };
        Job { program: self.program.clone(), args: self.words.iter().map(fill).collect() }
    }
}

impl Word {
    fn new(text: OsString, marks: &[(&OsStr, Placeholder)]) -> Result<Self, String> {
        let mut found = Vec::new();
        for &(mark, placeholder) in marks {
            let mark = mark
                .to_str()
                .filter(|mark| !mark.is_empty())
                .ok_or("a placeholder is empty or not Unicode")?;
            if let Some((before, after)) = text.split_once(mark) {
                found.push(Self::Varying {
                    before: before.into(),
                    placeholder,
                    after: after.into(),
                });
            }
        }
        match found.len() {
            0 | 1 => Ok(found.pop().unwrap_or(Self::Fixed(text))),
            _ => Err("one argument holds several placeholders".into()),
        }
    }

    pub fn placeholder(&self) -> Option<Placeholder> {
        if let Self::Varying { placeholder, .. } = self { Some(*placeholder) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(args: &str) -> Result<Foreach, String> {
        Foreach::parse(&Vec::from_iter(args.split(' ').map(OsString::from)))
    }

    #[test]
    fn placeholders_are_replaced_within_arguments() {
        let foreach = parse("--in-file-list=A --in-replace=A -in-file-list=B -in-replace=B --out-replace=t/O.txt -- A.exe -o=t/O.txt! A -x @B").unwrap();
        let job = foreach.tool.job(&["1".into(), "2".into()], Some("fresh".as_ref()));
        assert_eq!(
            (job.name(), &*job.args),
            ("A", &["-o=fresh!", "1", "-x", "@2"].map(OsString::from)[..])
        );
        assert_eq!(foreach.output_stem.unwrap(), "O");
    }

    #[test]
    fn doubtful_loops_are_left_to_the_real_tool() {
        for (rest, reason) in [
            ("-- tool A A", "once and in order"),
            ("--in-file-list=B --in-replace=B -- tool B A", "once and in order"),
            ("--out-replace=O -- tool A", "once and in order"),
            ("--out-replace=O -- tool A,O", "several placeholders"),
            ("--in-replace=B -- tool A B", "not equal in number"),
            ("--out-increment=R -- tool A R", "'--out-increment=R'"),
            ("--jobs=0 -- tool A", "'--jobs=0'"),
            ("--", "no program"),
        ] {
            let error = parse(&format!("--in-file-list=A --in-replace=A {rest}")).unwrap_err();
            assert!(error.contains(reason), "{rest}: {error}");
        }
    }
}
