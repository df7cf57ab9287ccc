//! The values that pass between the steps of a link.
//!
//! A plan connects its jobs by the paths of temporary files. Here such a path is the name of a value in
//! memory, and becomes a real file only when a stock tool is about to read it:
//!
//! ```text
//! link   puts a module at /tmp/a.bc
//! split  takes that module, and puts a table of images at /tmp/b.table      no file so far
//! a stock tool names /tmp/b.table: the table and its images are saved
//! ```
//!
//! A path that has no value here is read from the disk, so a step need not know who made its input.

mod item;
mod table;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use kerf_ir::Module;
use rayon::prelude::*;

pub(crate) use self::item::{Content, Format, Item, Origin};
pub(crate) use self::table::Table;
use crate::Job;
use crate::error::Result;
use crate::front_end::tools::FOREACH;
use crate::jobs::{Scratch, write_file};

pub(crate) enum Value {
    One(Item),
    /// As a file, it has a path on each line.
    List(Vec<Item>),
    Table(Table),
    /// A module that a step has taken, to change it without a copy.
    Consumed,
}

pub(crate) struct Workspace<'a> {
    scratch: &'a Scratch,
    values: HashMap<PathBuf, Value>,
    /// The paths of values that lie outside the folder of temporary files.
    user_paths: Vec<PathBuf>,
    /// The paths that several steps read, as that of the device libraries under `-fno-sycl-rdc`.
    shared: HashSet<PathBuf>,
}

impl<'a> Workspace<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self { scratch, values: HashMap::new(), user_paths: Vec::new(), shared: HashSet::new() }
    }

    /// Notes which values the jobs of the plan read more than once.
    pub fn expect<'j>(&mut self, jobs: impl Iterator<Item = &'j Job>) {
        let (mut written, mut read) = (HashSet::new(), HashSet::new());
        for job in jobs {
            for path in self.scratch.mentions(job).into_iter().flatten() {
                // The first job to mention a path writes it.
                if !written.insert(path.clone())
                    && (job.name() == FOREACH || !read.insert(path.clone()))
                {
                    self.shared.insert(path);
                }
            }
        }
    }

    pub fn put(&mut self, path: &Path, value: Value) {
        self.user_paths.extend((!self.scratch.holds(path)).then(|| path.to_owned()));
        self.values.insert(path.into(), value);
    }

    pub fn item(&self, path: &Path) -> Item {
        match self.values.get(path) {
            Some(Value::One(item)) => item.clone(),
            _ => Item::file(path),
        }
    }

    /// The module at `path`, if it is in memory. It is gone from here afterwards, unless another step needs it.
    pub fn take_module(&mut self, path: &Path) -> Option<Module> {
        let value = self.values.get_mut(path)?;
        let Value::One(Item { content: Content::Module(module, _), .. }) = value else {
            return None;
        };
        let module = module.clone();
        if !self.shared.contains(path) {
            *value = Value::Consumed;
        }
        Some(Arc::unwrap_or_clone(module))
    }

    pub fn is_consumed(&self, path: &Path) -> bool {
        matches!(self.values.get(path), Some(Value::Consumed))
    }

    pub fn forget(&mut self, path: &Path) {
        self.values.remove(path);
    }

    pub fn list_in_memory(&self, path: &Path) -> Option<&[Item]> {
        if let Some(Value::List(items)) = self.values.get(path) { Some(items) } else { None }
    }

    pub fn list(&self, path: &Path) -> Result<Vec<Item>> {
        if let Some(items) = self.list_in_memory(path) {
            return Ok(items.to_vec());
        }
        let file = self.item(path);
        let text = file.read()?;
        Ok(text
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| Item::file(line.to_path_lossy()))
            .collect())
    }

    /// `None` if there is no table of the usual form.
    pub fn table(&self, path: &Path) -> Option<Table> {
        match self.values.get(path) {
            Some(Value::Table(table)) => Some(table.clone()),
            _ => Table::parse(&self.item(path).read().ok()?),
        }
    }

    /// The job, with each argument that only stands for another file replaced by that file.
    pub fn with_originals(&self, job: &Job) -> Job {
        let original = |arg: &std::ffi::OsString| match self.values.get(Path::new(arg)) {
            Some(Value::One(item)) if let Some(path) = item.path() => path.into(),
            _ => arg.clone(),
        };
        Job { program: job.program.clone(), args: job.args.iter().map(original).collect() }
    }

    /// The paths of the values that a job names.
    pub fn named_by(&self, job: &Job) -> Vec<PathBuf> {
        let mentioned = self.scratch.mentions(job).into_iter().flatten();
        mentioned.filter(|path| self.values.contains_key(path)).collect()
    }

    pub fn take_user_paths(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.user_paths)
    }

    /// Moves a value to the disk, where a tool may also change it. The items of a list or table that
    /// are no files yet go beside it: `b.table` gets `b_0.bc`, `b_0.prop` and so on.
    pub fn save(&mut self, path: &Path) -> Result {
        let save_all = |items: &[Item]| -> Result<Vec<PathBuf>> {
            let save = |(number, item): (usize, &Item)| {
                let mut name = path.file_stem().unwrap_or_default().to_owned();
                name.push(format!("_{number}.{}", item.extension()));
                let file = path.with_file_name(name);
                item.path().map_or_else(
                    || write_file(&file, &item.read()?).map(|()| file),
                    |own| Ok(own.into()),
                )
            };
            items.par_iter().enumerate().map(save).collect()
        };
        let saved = match self.values.get(path) {
            None | Some(Value::Consumed) => Ok(()),
            Some(Value::One(item)) => write_file(path, &item.read()?),
            Some(Value::Table(table)) => write_file(path, &table.to_file(path, save_all)?),
            Some(Value::List(items)) => {
                let paths = save_all(items)?;
                let lines =
                    paths.iter().flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\n"]);
                write_file(path, &Vec::from_iter(lines).concat())
            }
        };
        saved.map(|()| self.forget(path))
    }

    pub fn into_values(self) -> impl Send + 'static {
        self.values
    }
}
