//! One tool for many images: all hits first, then the misses in parallel, the largest first.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::child::Ending;
use super::{Job, Printed, tool_name, workers, write_file};
use crate::cache::{Cache, Key, Value};
use crate::command_line::foreach::Foreach;
use crate::error::{Error, Result};
use crate::execution::Context;
use crate::keys::{KeyMaker, Machine, Watch};
use crate::process::threads;
use crate::steps::Trouble;
use crate::workspace::Item;
use crate::{Event, naming};

/// Stand for a job's input and output in what it printed, so that the text suits any link.
const PATH_MARKS: [&[u8]; 2] = [b"\0input\0", b"\0output\0"];

pub(crate) struct Batch<'a> {
    context: Context<'a>,
    foreach: &'a Foreach,
    name: &'a str,
    /// `None` if these jobs are not cached.
    caching: Option<(&'a Cache, KeyMaker<'a>)>,
}

pub(crate) struct Done {
    /// In the order of the inputs. It is empty if the tool has no output.
    pub outputs: Vec<Item>,
    pub remark: String,
}

/// A run of the tool that has to take place.
struct Miss<'a> {
    position: usize,
    image: &'a Item,
    files: Vec<PathBuf>,
    size: u64,
    key: Option<Key>,
    /// Under `--check-cache`, what the cache has.
    expected: Option<Vec<u8>>,
}

struct Finished {
    position: usize,
    output: Result<Option<Item>>,
    /// With [`PATH_MARKS`].
    printed: Printed,
    explanation: Option<String>,
}

enum Lookup<'a> {
    Hit(Finished),
    Miss(Miss<'a>),
}

impl<'a> Batch<'a> {
    /// Runs the loop's tool once for each entry of `runs`, which has an item for each of the loop's lists.
    pub fn run(
        context: Context<'a>,
        foreach: &'a Foreach,
        runs: &[Vec<Item>],
    ) -> Result<Done, Trouble> {
        if runs.is_empty() {
            return Ok(Done { outputs: Vec::new(), remark: "no images".into() });
        }
        let (batch, lookups) = context.in_parallel(|| {
            let batch = Self::new(context, foreach, runs);
            let lookups = runs
                .par_iter()
                .enumerate()
                .map(|(position, inputs)| batch.look_up(position, inputs));
            let lookups = lookups.collect::<Result<Vec<_>>>();
            (batch, lookups)
        })?;
        let (mut finished, mut misses) = (Vec::new(), Vec::new());
        for lookup in lookups? {
            match lookup {
                Lookup::Hit(hit) => finished.push(hit),
                Lookup::Miss(miss) => misses.push(miss),
            }
        }
        let hits = finished.len() + misses.iter().filter(|miss| miss.expected.is_some()).count();
        finished.extend(batch.run_misses(misses));
        finished.sort_by_key(|job| job.position);
        let outputs = batch.report(finished, runs).map_err(Trouble::Failed)?;
        let images = naming::count(runs.len(), "image");
        let remark = match batch.caching {
            Some(_) => format!("{}: {hits} of {images} from the cache", batch.name),
            None => format!("{}: {images}, not cached", batch.name),
        };
        Ok(Done { outputs, remark })
    }

    fn new(context: Context<'a>, foreach: &'a Foreach, runs: &[Vec<Item>]) -> Self {
        let name = tool_name(&foreach.tool.program);
        let machine =
            if context.settings.job_prefix.is_empty() { Machine::This } else { Machine::Unknown };
        let mut files =
            runs.iter().flatten().filter_map(Item::path).chain(foreach.output_folder.as_deref());
        let is_private = files.all(|path| context.scratch.holds(path));
        let caching = context.cache.and_then(|cache| {
            let keys = KeyMaker::new(cache, foreach, machine, is_private)?;
            Some((
                cache,
                keys.map_err(|reason| context.note(format!("{name} is not cached: {reason}")))
                    .ok()?,
            ))
        });
        Self { context, foreach, name, caching }
    }

    fn look_up<'r>(&self, position: usize, inputs: &'r [Item]) -> Result<Lookup<'r>> {
        let (image, scratch) = (&inputs[0], self.context.scratch);
        // An input that cannot be read is for the tool to report.
        let bytes = self.caching.as_ref().and_then(|_| image.read().ok());
        let key =
            self.caching.as_ref().zip(bytes.as_ref()).map(|((_, keys), bytes)| keys.key(bytes));
        let known = self.caching.as_ref().zip(key).and_then(|((cache, _), key)| cache.get(key));
        let expected = match known {
            Some(Value { output, printed, .. }) if !self.context.settings.check_cache => {
                let output = Ok(Some(deliver(self.context, self.foreach, image, output)?));
                return Ok(Lookup::Hit(Finished { position, output, printed, explanation: None }));
            }
            known => known.map(|value| value.output),
        };
        let files =
            [vec![scratch.file_of(image, bytes.as_deref())?], scratch.files_of(&inputs[1..])?]
                .concat();
        let size = fs::metadata(&files[0]).map_or(0, |metadata| metadata.len());
        Ok(Lookup::Miss(Miss { position, image, files, size, key, expected }))
    }

    fn run_misses(&self, mut misses: Vec<Miss<'_>>) -> Vec<Finished> {
        // The largest job would otherwise be left running alone at the end.
        misses.sort_by_key(|miss| Reverse(miss.size));
        let done = AtomicUsize::new(0);
        let show_progress = || {
            let (done, total) = (done.load(Ordering::Relaxed), misses.len());
            (self.context.report)(Event::Progress { tool: self.name, done, total });
        };
        let work = |miss: &Miss<'_>, worker| {
            let finished = self.run_miss(miss, worker);
            done.fetch_add(1, Ordering::Relaxed);
            show_progress();
            finished
        };
        let most_workers = self
            .context
            .settings
            .jobs
            .or(self.foreach.jobs)
            .map_or_else(threads::cores, usize::from);
        let finished = workers::for_each(&misses, most_workers, work, show_progress);
        show_progress();
        if let Some(reason) = self.caching.as_ref().and_then(|(_, keys)| keys.refusal()) {
            self.context.note(format!("{} is not cached: {reason}", self.name));
        }
        finished
    }

    fn run_miss(&self, miss: &Miss<'_>, worker: usize) -> Finished {
        let start = Instant::now();
        let (mut printed, mut explanation) = (Printed::default(), None);
        let mut attempt = || {
            let output = self.context.scratch.fresh_output(self.foreach)?;
            let job = self.foreach.tool.job(&miss.files, output.as_deref());
            let watch = miss.key.and_then(|_| Watch::start(self.context.scratch.path()).ok());
            let (ending, raw) = self.send(&job, watch.as_ref())?;
            let paths = [Some(&*miss.files[0]), output.as_deref()].into_iter().flatten();
            printed =
                raw.replaced(paths.map(|path| path.as_os_str().as_encoded_bytes()).zip(PATH_MARKS));
            let verdict = ending.check(&job, Some(miss.image.label()));
            if let Some(((cache, keys), key)) = self.caching.as_ref().zip(miss.key) {
                let result = output.as_deref().filter(|_| verdict.is_ok()).and_then(read_whole);
                if let Some(expected) = &miss.expected {
                    if result.is_some_and(|result| result != *expected) {
                        cache.remove(key);
                        return Err(Error::WrongEntry {
                            tool: self.name.into(),
                            image: miss.image.label(),
                        });
                    }
                } else {
                    if let Some((output, watch)) = result.zip(watch)
                        && let Some(key) =
                            keys.key_for_storing(key, &watch, ending.has_run_programs)
                    {
                        cache.put(
                            key,
                            &Value { output, printed: printed.clone(), duration: start.elapsed() },
                        );
                    }
                    let (key, variables) = keys.current_key(key);
                    explanation =
                        Some(cache.record_miss(self.name, miss.image.kernels(), key, &variables));
                }
            }
            verdict.map(|()| {
                output.map(|path| Item { origin: miss.image.origin.clone(), ..Item::file(path) })
            })
        };
        let output = attempt();
        self.context.timeline.record(self.name, Some(worker), start, miss.image.label());
        Finished { position: miss.position, output, printed, explanation }
    }

    /// Runs a job here, or through the job prefix.
    fn send(&self, job: &Job, watch: Option<&Watch>) -> Result<(Ending, Printed)> {
        let variables = Vec::from_iter(watch.into_iter().flat_map(Watch::variables));
        let Some(mut sent) = Job::from_words(self.context.settings.job_prefix.iter().cloned())
        else {
            return self.context.scratch.capture(job, &variables);
        };
        // Only the tool is to be traced, and a prefix may not pass variables on.
        sent.args.extend(watch.map(|_| "env".into()));
        let assignment = |(name, value): &(&str, PathBuf)| {
            OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()])
        };
        sent.args.extend(variables.iter().map(assignment));
        sent.args.extend([job.program.clone().into()].into_iter().chain(job.args.iter().cloned()));
        let (ending, printed) = self.context.scratch.capture(&sent, &[])?;
        Ok((Ending { has_run_programs: false, ..ending }, printed))
    }

    /// Shows what the jobs printed, in the order of the images, and gives their outputs.
    fn report(&self, finished: Vec<Finished>, runs: &[Vec<Item>]) -> Result<Vec<Item>> {
        let (report, mut outputs, mut failure) = (self.context.report, Vec::new(), None);
        for Finished { position, output, printed, explanation } in finished {
            let label = || runs[position][0].label();
            if let Some(reason) = explanation.filter(|_| self.context.settings.explain) {
                report(Event::Explanation(&format!("{} ran for {}: {reason}", self.name, label())));
            }
            if printed != Printed::default() {
                let names = [label(), format!("the output for {}", label())];
                let Printed { stdout, stderr } = &printed
                    .replaced(PATH_MARKS.into_iter().zip(names.iter().map(String::as_bytes)));
                report(Event::Printed { stdout, stderr });
            }
            match output {
                Ok(output) => outputs.extend(output),
                // As in `llvm-foreach`, each failure is told, and the last gives the exit status.
                Err(error) => failure
                    .replace(error)
                    .iter()
                    .for_each(|earlier| report(Event::Failure(earlier))),
            }
        }
        failure.map_or(Ok(outputs), Err)
    }
}

/// An output of a loop that no tool wrote. It stays in memory, unless the user asked for its file.
pub(crate) fn deliver(
    context: Context<'_>,
    foreach: &Foreach,
    image: &Item,
    bytes: Vec<u8>,
) -> Result<Item> {
    let mut places = foreach.output_folder.iter().chain(&foreach.output_list);
    let is_kept = places.any(|path| !context.scratch.holds(path));
    let output = match is_kept.then(|| context.scratch.fresh_output(foreach)).transpose()?.flatten()
    {
        Some(path) => write_file(&path, &bytes).map(|()| Item::file(path))?,
        None => Item::bytes(bytes, &*foreach.output_extension),
    };
    Ok(Item { origin: image.origin.clone(), ..output })
}

impl Printed {
    fn replaced<'t>(self, pairs: impl Iterator<Item = (&'t [u8], &'t [u8])>) -> Self {
        pairs.fold(self, |Self { stdout, stderr }, (old, new)| Self {
            stdout: stdout.replace(old, new),
            stderr: stderr.replace(old, new),
        })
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
