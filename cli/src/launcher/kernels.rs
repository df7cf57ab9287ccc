//! Which kernels each file of a link holds, for messages.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap_lex::OsStrExt;
use kerf_splitter::FileTable;

use super::plan::Job;
use crate::report::wording;

/// By image, and by each file that was made from one: the image's symbol list.
#[derive(Default)]
pub struct KernelIndex(HashMap<PathBuf, PathBuf>);

/// A symbol list: a name on each line.
pub struct Kernels(pub Vec<u8>);

impl KernelIndex {
    /// Reads the tables that a post-link job wrote.
    pub fn add_tables_of(&mut self, job: &Job) {
        for pair in job.args.windows(2).filter(|it| it[0] == "-o") {
            let path = pair[1].split_once(",").map_or(&*pair[1], |it| it.1);
            let Some(table) = fs::read(path).ok().and_then(|it| FileTable::parse(&it).ok()) else {
                continue;
            };
            let column = |title: &str| {
                table
                    .column(title.as_bytes())
                    .into_iter()
                    .flatten()
                    .map(|it| it.to_path_lossy().into_owned())
            };
            self.0.extend(column("Code").zip(column("Symbols")));
        }
    }

    pub fn pass_on(&mut self, [input, output]: [&Path; 2]) {
        if let Some(list) = self.0.get(input).cloned() {
            self.0.insert(output.into(), list);
        }
    }

    pub fn of(&self, file: &Path) -> Kernels {
        Kernels(self.0.get(file).and_then(|it| fs::read(it).ok()).unwrap_or_default())
    }
}

impl Kernels {
    /// The first few names, or else that of the file.
    pub fn describe(&self, file: &Path) -> String {
        match Vec::from_iter(self.0.lines().filter(|it| !it.is_empty())) {
            names if names.is_empty() => {
                Path::new(file.file_name().unwrap_or_default()).display().to_string()
            }
            names => wording::some_symbols(&names),
        }
    }
}
