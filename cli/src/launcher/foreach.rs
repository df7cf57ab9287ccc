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

use super::plan::Job;

#[derive(Debug, Default, PartialEq)]
pub struct Foreach {
    pub program: PathBuf,
    pub words: Vec<Word>,
    pub input_lists: Vec<PathBuf>,
    pub output_list: Option<PathBuf>,
    /// What the fresh files are named after; `None` if there are none.
    pub output_stem: Option<OsString>,
    pub output_extension: Option<OsString>,
    pub output_folder: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
}

/// An argument of the program.
#[derive(Debug, PartialEq)]
pub enum Word {
    Fixed(OsString),
    Varying { before: OsString, hole: Hole, after: OsString },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hole {
    /// An item of the list at this position.
    Input(usize),
    Output,
}

impl Foreach {
    /// The loop, or why it has to be left to the real tool.
    pub fn parse(args: &[OsString]) -> Result<Self, String> {
        let end = args.iter().position(|it| it == "--").ok_or("it has no `--`")?;
        let job = Job::from_words(args[end + 1..].iter().cloned()).ok_or("it names no program")?;
        let (mut this, mut marks) = (Self { program: job.program, ..Self::default() }, Vec::new());
        let mut output_mark = None;
        for option in &args[..end] {
            let unknown = || format!("kerf does not know its option '{}'", option.display());
            let plain = option.strip_prefix("--").or(option.strip_prefix("-"));
            let (name, value) = plain.and_then(|it| it.split_once("=")).ok_or_else(unknown)?;
            match name.to_str().unwrap_or_default() {
                "in-file-list" if value != "-" => this.input_lists.push(value.into()),
                "in-replace" => marks.push((value, Hole::Input(marks.len()))),
                "out-replace" => output_mark = Some((value, Hole::Output)),
                "out-file-list" => this.output_list = Some(value.into()),
                "out-ext" => this.output_extension = Some(value.into()),
                "out-dir" => this.output_folder = Some(value.into()),
                "jobs" | "j" => {
                    this.jobs =
                        Some(value.to_str().and_then(|it| it.parse().ok()).ok_or_else(unknown)?)
                }
                _ => return Err(unknown()),
            }
        }
        if marks.is_empty() || marks.len() != this.input_lists.len() {
            return Err("its lists and placeholders are not equal in number".into());
        }
        let inputs = Vec::from_iter(marks.iter().map(|it| it.1));
        this.output_stem =
            output_mark.map(|it| Path::new(it.0).file_stem().unwrap_or_default().into());
        marks.extend(output_mark);
        this.words =
            job.args.into_iter().map(|it| Word::new(it, &marks)).collect::<Result<_, _>>()?;

        // The real tool pairs lists with arguments in their order, and replaces only one output.
        let holes = this.words.iter().filter_map(Word::hole);
        let (outputs, found): (Vec<_>, Vec<_>) = holes.partition(|&it| it == Hole::Output);
        match found == inputs && outputs.len() == usize::from(output_mark.is_some()) {
            true => Ok(this),
            false => Err("its placeholders do not each occur once and in order".into()),
        }
    }

    /// The job for one line of the lists.
    pub fn job(&self, inputs: &[PathBuf], output: Option<&Path>) -> Job {
        let fill = |word: &Word| match word {
            Word::Fixed(text) => text.clone(),
            Word::Varying { before, hole, after } => {
                let path = match *hole {
                    Hole::Input(list) => &inputs[list],
                    Hole::Output => output.unwrap_or(Path::new("")),
                };
                OsString::from_iter([before, path.as_os_str(), after])
            }
        };
        Job { program: self.program.clone(), args: self.words.iter().map(fill).collect() }
    }
}

impl Word {
    fn new(text: OsString, marks: &[(&OsStr, Hole)]) -> Result<Self, String> {
        let mut found = Vec::new();
        for &(mark, hole) in marks {
            let mark = mark
                .to_str()
                .filter(|it| !it.is_empty())
                .ok_or("a placeholder is empty or not Unicode")?;
            if let Some((before, after)) = text.split_once(mark) {
                found.push(Self::Varying { before: before.into(), hole, after: after.into() });
            }
        }
        match found.len() {
            0 | 1 => Ok(found.pop().unwrap_or(Self::Fixed(text))),
            _ => Err("one argument holds several placeholders".into()),
        }
    }

    pub fn hole(&self) -> Option<Hole> {
        if let Self::Varying { hole, .. } = self { Some(*hole) } else { None }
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
        let job = foreach.job(&["1".into(), "2".into()], Some("fresh".as_ref()));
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
