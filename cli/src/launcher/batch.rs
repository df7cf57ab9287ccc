//! kerf's own `llvm-foreach`: all hits first, then the misses in parallel, the largest first.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::cache::{Key, LoopCache, Machine, Outcome, Watch};
use super::child::{self, Printed};
use super::execution::{Execution, is_own_step};
use super::foreach::Foreach;
use super::plan::{Job, tool_name};
use super::timeline::Lane;
use super::{note, workers};
use crate::failure::{Failure, Result};
use crate::files::{ir_file, output};
use crate::process::interruption;
use crate::process::progress::Progress;
use crate::report::wording;

/// One line of the lists.
struct Item {
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    job: Job,
}

impl Item {
    fn paths(&self) -> [&Path; 2] {
        [&self.inputs[0], self.output.as_deref().unwrap_or(Path::new(""))]
    }
}

/// An item whose tool has to run.
struct Miss<'a> {
    position: usize,
    item: &'a Item,
    size: u64,
    key: Option<Key>,
    /// Under `--check-cache`, what the cache has.
    expected: Option<Vec<u8>>,
}

enum Lookup<'a> {
    Hit(Printed),
    Miss(Miss<'a>),
}

struct Finished {
    printed: Printed,
    verdict: Result,
    explanation: Option<String>,
}

impl Execution<'_> {
    /// Runs a loop, and says how it went.
    pub(super) fn run_loop(&mut self, foreach: &Foreach) -> Result<String> {
        let items = self.items(foreach)?;
        let outputs = items.iter().filter_map(|it| it.output.as_ref());
        let list: Vec<_> =
            outputs.flat_map(|it| [it.as_os_str().as_encoded_bytes(), b"\n"]).collect();
        if let Some(path) = &foreach.output_list {
            write(path, &list.concat())?;
        }
        items.iter().for_each(|it| self.kernels.pass_on(it.paths()));
        if is_own_step(tool_name(&foreach.program)) {
            items.iter().try_for_each(|it| self.run_job(&it.job).map(drop))?;
            return Ok(wording::count(items.len(), "run"));
        }
        if items.is_empty() {
            return Ok("no files".into());
        }
        let (hits, is_cached) = self.run_tool(foreach, &items)?;
        if !is_cached {
            return Ok(format!("{}, not cached", wording::count(items.len(), "file")));
        }
        self.hits += hits as u64;
        self.misses += (items.len() - hits) as u64;
        Ok(format!("{hits} of {} from the cache", wording::count(items.len(), "image")))
    }

    fn items(&self, foreach: &Foreach) -> Result<Vec<Item>> {
        let read = |path: &PathBuf| {
            let text = ir_file::read_side_file(path)?;
            Ok(Vec::from_iter(
                text.lines().filter(|it| !it.is_empty()).map(|it| it.to_path_lossy().into_owned()),
            ))
        };
        let lists = foreach.input_lists.iter().map(read).collect::<Result<Vec<_>>>()?;
        if lists.iter().any(|it| it.len() != lists[0].len()) {
            return Err(Failure::usage("the lists of an llvm-foreach differ in length"));
        }
        let item = |line: usize| {
            let inputs: Vec<_> = lists.iter().map(|it| it[line].clone()).collect();
            let output = self.fresh_output(foreach)?;
            Ok(Item { job: foreach.job(&inputs, output.as_deref()), inputs, output })
        };
        (0..lists[0].len()).map(item).collect()
    }

    fn fresh_output(&self, foreach: &Foreach) -> Result<Option<PathBuf>> {
        let Some(mut prefix) = foreach.output_stem.clone() else { return Ok(None) };
        prefix.push("-");
        let extension = foreach.output_extension.as_deref().unwrap_or("out".as_ref());
        let suffix = [".".as_ref(), extension].into_iter().collect::<OsString>();
        let folder = foreach.output_folder.as_deref().unwrap_or(self.runner.0);
        let mut builder = output::ordinary_file();
        builder.prefix(&prefix).suffix(&suffix);
        let made = interruption::postponed(|_| Ok(builder.tempfile_in(folder)?.keep()?.1));
        // The folder stays as it was written. A list may be read as a response file, where a space in the
        // path of the working folder would part a name.
        let made = made.map(|path| folder.join(path.file_name().unwrap_or_default()));
        made.map(Some).map_err(|error| Failure::Create { path: folder.join(prefix), error })
    }

    /// Gives the number of hits, and whether the cache was used at all.
    fn run_tool(&self, foreach: &Foreach, items: &[Item]) -> Result<(usize, bool)> {
        let (settings, name) = (self.settings, tool_name(&foreach.program));
        let (cache, lookups) = settings.threads.install(|| {
            let cache = self.cache_for(foreach, items);
            let look_up = |(position, item)| self.look_up(cache.as_ref(), position, item);
            let lookups = items.par_iter().enumerate().map(look_up).collect::<Result<Vec<_>>>();
            (cache, lookups)
        })?;
        let (mut finished, mut misses) = (Vec::new(), Vec::new());
        for (position, lookup) in lookups?.into_iter().enumerate() {
            match lookup {
                Lookup::Hit(printed) => finished
                    .push((position, Finished { printed, verdict: Ok(()), explanation: None })),
                Lookup::Miss(miss) => misses.push(miss),
            }
        }
        let hits = finished.len() + misses.iter().filter(|it| it.expected.is_some()).count();

        // The largest job would otherwise be left running alone at the end.
        misses.sort_by_key(|it| Reverse(it.size));
        let progress = Progress::labelled(name, misses.len());
        let work = |miss: &Miss<'_>, worker| {
            let finished = self.run_miss(cache.as_ref(), miss, worker);
            progress.advance();
            (miss.position, finished)
        };
        let workers = settings
            .threads
            .jobs
            .or(foreach.jobs)
            .map_or_else(crate::process::threads::cores, usize::from);
        finished.extend(workers::for_each(&misses, workers, work, || progress.tick()));
        drop(progress);
        if let Some(reason) = cache.as_ref().and_then(LoopCache::refusal) {
            note(format_args!("{name} is not cached: {reason}"));
        }

        finished.sort_by_key(|it| it.0);
        let mut verdict = Ok(());
        for (_, it) in finished {
            it.explanation.inspect(|line| output::to_stderr(&format!("kerf run: {line}\n")));
            it.printed.show();
            // As in the real tool, each failure is told, and the last gives the exit status.
            if it.verdict.is_err()
                && let Err(earlier) = std::mem::replace(&mut verdict, it.verdict)
            {
                earlier.report(super::TOOL);
            }
        }
        verdict.map(|()| (hits, cache.is_some()))
    }

    fn cache_for<'a>(&'a self, foreach: &'a Foreach, items: &[Item]) -> Option<LoopCache<'a>> {
        let machine =
            if self.settings.job_prefix.is_empty() { Machine::This } else { Machine::Unknown };
        let is_private = items.iter().flat_map(Item::paths).all(|it| it.starts_with(self.runner.0));
        let cache = LoopCache::new(self.store?, foreach, machine, is_private)?;
        cache
            .inspect_err(|reason| {
                note(format_args!("{} is not cached: {reason}", tool_name(&foreach.program)))
            })
            .ok()
    }

    fn look_up<'a>(
        &self,
        cache: Option<&LoopCache<'_>>,
        position: usize,
        item: &'a Item,
    ) -> Result<Lookup<'a>> {
        let [input, output] = item.paths();
        // An input that cannot be read is for the tool to report.
        let key = cache.and_then(|cache| Some(cache.key(&fs::read(input).ok()?)));
        match cache.zip(key).and_then(|(cache, key)| cache.get(key, item.paths())) {
            Some(known) if !self.settings.check_cache => {
                fill(output, &known.output).map(|()| Lookup::Hit(known.printed))
            }
            known => {
                let size = fs::metadata(input).map_or(0, |it| it.len());
                Ok(Lookup::Miss(Miss {
                    position,
                    item,
                    size,
                    key,
                    expected: known.map(|it| it.output),
                }))
            }
        }
    }

    fn run_miss(&self, cache: Option<&LoopCache<'_>>, miss: &Miss<'_>, worker: usize) -> Finished {
        let (start, Item { job, .. }, paths) = (Instant::now(), miss.item, miss.item.paths());
        let watch = miss.key.and_then(|_| Watch::start(self.runner.0).ok());
        let (mut verdict, printed, has_run_programs) = match self.send(job, watch.as_ref()) {
            Ok((ending, printed)) => {
                (child::check(job, ending.status), printed, ending.has_run_programs)
            }
            Err(failure) => (Err(failure), Printed::default(), false),
        };
        let kernels = self.kernels.of(paths[0]);
        let subject = kernels.describe(paths[0]);
        let mut explanation = None;
        if let Some((cache, key)) = cache.zip(miss.key) {
            let output = fs::read(paths[1]).ok().filter(|_| verdict.is_ok());
            match (&miss.expected, output) {
                (Some(expected), Some(output)) if *expected != output => {
                    cache.remove(key);
                    verdict = Err(Failure::usage(format_args!(
                        "{} gives another result than the cache had for {subject}",
                        job.name()
                    )));
                }
                (Some(_), _) => {}
                (None, output) => {
                    if let Some((output, watch)) = output.zip(watch)
                        && let Some(key) = cache.key_after(key, &watch, has_run_programs)
                    {
                        cache.put(key, paths, &Outcome { output, printed: printed.clone() });
                    }
                    let reason = cache.record_miss(key, &kernels.0);
                    explanation = self
                        .settings
                        .explain
                        .then(|| format!("{} ran for {subject}: {reason}", job.name()));
                }
            }
        }
        self.timeline.record(job.name(), Lane::Worker(worker), start, subject);
        Finished { printed, verdict, explanation }
    }

    /// Runs a job here, or through the job prefix.
    fn send(&self, job: &Job, watch: Option<&Watch>) -> Result<(child::Ending, Printed)> {
        let variables = Vec::from_iter(watch.into_iter().flat_map(Watch::variables));
        let Some(mut sent) = Job::from_words(self.settings.job_prefix.iter().cloned()) else {
            return self.runner.capture(job, &variables);
        };
        // Only the tool is to be traced, and a prefix may not pass variables on.
        sent.args.extend(watch.map(|_| "env".into()));
        let assignment = |(name, value): &(&str, PathBuf)| {
            OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()])
        };
        sent.args.extend(variables.iter().map(assignment));
        sent.args.extend([job.program.clone().into()].into_iter().chain(job.args.iter().cloned()));
        let (ending, printed) = self.runner.capture(&sent, &[])?;
        Ok((child::Ending { has_run_programs: false, ..ending }, printed))
    }
}

/// No file may appear in the folder once a signal has begun to remove it.
fn write(path: &Path, bytes: &[u8]) -> Result {
    interruption::postponed(|_| fs::write(path, bytes))
        .map_err(|error| Failure::Write { path: path.into(), error })
}

/// Writes to a file that is fresh and empty. Truncating it would make ext4 flush it on closing.
fn fill(path: &Path, bytes: &[u8]) -> Result {
    let file = fs::File::options().write(true).open(path);
    file.and_then(|mut it| it.write_all(bytes))
        .map_err(|error| Failure::Write { path: path.into(), error })
}
