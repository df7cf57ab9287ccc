//! The cache's part in one loop: finding results, and keeping new ones.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::child::Ending;
use super::{Printed, tool_name};
use crate::cache::{Cache, Digest, Value};
use crate::command_line::foreach::Foreach;
use crate::execution::Context;
use crate::keys::{KeyMaker, Machine, Watch};
use crate::workspace::Item;

pub(super) struct Caching<'a> {
    context: Context<'a>,
    name: &'a str,
    cache: &'a Cache,
    keys: KeyMaker<'a>,
}

/// A job that has succeeded.
pub(super) struct Success<'a> {
    pub output: &'a Path,
    pub printed: &'a Printed,
    pub duration: Duration,
    pub ending: &'a Ending,
    pub watch: &'a Watch,
}

impl<'a> Caching<'a> {
    /// `None` if these jobs are not cached.
    pub fn open(
        context: Context<'a>,
        foreach: &'a Foreach,
        machine: Machine,
        runs: &[Vec<Item>],
    ) -> Option<Self> {
        let (cache, name) = (context.cache?, tool_name(&foreach.tool.program));
        let mut files =
            runs.iter().flatten().filter_map(Item::path).chain(foreach.output_folder.as_deref());
        let is_private = files.all(|path| context.scratch.holds(path));
        match KeyMaker::new(cache, foreach, machine, is_private)? {
            Ok(keys) => Some(Self { context, name, cache, keys }),
            Err(reason) => {
                context.note(format!("{name} is not cached: {reason}"));
                cache.record_uncached(runs.len());
                None
            }
        }
    }

    pub fn get(&self, image: Digest) -> Option<Value> {
        self.cache.get(self.keys.key(image))
    }

    /// Asks the remote cache for images that the folder does not have.
    pub fn fetch(&self, images: &[Digest]) -> Vec<Option<Value>> {
        if !images.is_empty() {
            self.keys.learn_from_remote();
        }
        self.cache.fetch(&Vec::from_iter(images.iter().map(|&image| self.keys.key(image))))
    }

    pub fn keep(&self, image: Digest, job: &Success<'_>) {
        if let Some(output) = read_whole(job.output)
            && let Some(key) =
                self.keys.key_for_storing(image, job.watch, job.ending.has_run_programs)
        {
            self.cache
                .put(key, &Value { output, printed: job.printed.clone(), duration: job.duration });
        }
    }

    /// Whether a fresh output agrees with the cache. If it does not, the entry goes.
    pub fn confirm(&self, image: Digest, output: &Path, expected: &[u8]) -> bool {
        let agrees = read_whole(output).is_none_or(|fresh| fresh == expected);
        if !agrees {
            self.cache.remove(self.keys.key(image));
        }
        agrees
    }

    /// Counts a miss, and says why it was one.
    pub fn record_miss(&self, image: Digest, kernels: &[u8]) -> String {
        let (key, variables) = self.keys.key_and_variables(image);
        self.cache.record_miss(self.name, kernels, key, &variables)
    }

    /// To be called after the jobs have run.
    pub fn finish(&self) {
        match self.keys.refusal() {
            Some(reason) => self.context.note(format!("{} is not cached: {reason}", self.name)),
            None => self.keys.teach_remote(),
        }
    }
}

/// `None` unless the file is surely complete. A tool that does not check its writes leaves a short
/// file on a full disk, and still succeeds.
fn read_whole(path: &Path) -> Option<Vec<u8>> {
    #[cfg(unix)]
    if rustix::fs::statvfs(path).is_ok_and(|disk| {
        disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < 1 << 20
    }) {
        return None;
    }
    fs::read(path).ok().filter(|bytes| !bytes.is_empty())
}
