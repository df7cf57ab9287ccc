//! One tool for many images: all hits first, then the misses in parallel, the largest first.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::caching::{Caching, Success};
use super::child::Ending;
use super::{Job, Printed, prefix, tool_name, workers};
use crate::cache::{Digest, Value};
use crate::command_line::foreach::Foreach;
use crate::error::{Error, Result};
use crate::execution::Context;
use crate::keys::{Machine, Watch, image_digest};
use crate::steps::Trouble;
use crate::workspace::Item;
use crate::{Event, naming};

/// Stand for a job's input and output in what it printed, so that the text suits any link.
const PATH_MARKS: [&[u8]; 2] = [b"\0input\0", b"\0output\0"];

pub(crate) struct Batch<'a> {
    context: Context<'a>,
    foreach: &'a Foreach,
    name: &'a str,
    machine: Machine,
    caching: Option<Caching<'a>>,
}

pub(crate) struct Done {
    /// In the order of the inputs. It is empty if the tool has no output.
    pub outputs: Vec<Item>,
    pub remark: String,
}

/// What is known of one run before any job starts.
struct Lookup<'a> {
    position: usize,
    inputs: &'a [Item],
    /// Those of the image, kept so that a module is not encoded twice.
    bytes: Option<Cow<'a, [u8]>>,
    /// `None` if the run is not cached.
    digest: Option<Digest>,
    known: Option<Value>,
}

/// A run of the tool that has to take place.
struct Miss<'a> {
    position: usize,
    image: &'a Item,
    files: Vec<PathBuf>,
    size: u64,
    digest: Option<Digest>,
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

impl<'a> Batch<'a> {
    /// Runs the loop's tool once for each entry of `runs`, which has an item for each of the loop's lists.
    pub fn run(
        context: Context<'a>,
        foreach: &'a Foreach,
        machine: Machine,
        runs: &[Vec<Item>],
    ) -> Result<Done, Trouble> {
        if runs.is_empty() {
            return Ok(Done { outputs: Vec::new(), remark: "no images".into() });
        }
        let name = tool_name(&foreach.tool.program);
        let (batch, mut finished, misses) = context.in_parallel(|| {
            let batch = Self {
                context,
                foreach,
                name,
                machine,
                caching: Caching::open(context, foreach, machine, runs),
            };
            let is_hit = |run: &Lookup<'_>| run.known.is_some() && !context.settings.check_cache;
            let (hits, misses): (Vec<_>, Vec<_>) =
                batch.look_up(runs).into_iter().partition(is_hit);
            let hits =
                hits.into_par_iter().filter_map(|hit| batch.finish_hit(hit)).collect::<Vec<_>>();
            let misses = misses
                .into_par_iter()
                .map(|miss| batch.write_inputs(miss))
                .collect::<Result<Vec<_>>>();
            (batch, hits, misses)
        })?;
        let misses = misses?;
        let hits = finished.len() + misses.iter().filter(|miss| miss.expected.is_some()).count();
        finished.extend(batch.run_misses(misses));
        finished.sort_by_key(|job| job.position);
        let outputs = batch.report(finished, runs).map_err(Trouble::Failed)?;
        let images = naming::count(runs.len(), "image");
        let remark = match batch.caching {
            Some(_) => format!("{name}: {hits} of {images} from the cache"),
            None => format!("{name}: {images}, not cached"),
        };
        Ok(Done { outputs, remark })
    }

    fn look_up<'r>(&self, runs: &'r [Vec<Item>]) -> Vec<Lookup<'r>> {
        let in_folder = |(position, inputs): (usize, &'r Vec<Item>)| {
            // An input that cannot be read is for the tool to report.
            let bytes = self.caching.as_ref().and_then(|_| inputs[0].read().ok());
            let digest =
                bytes.as_ref().map(|bytes| image_digest(&inputs[0], bytes, self.context.settings));
            let known =
                self.caching.as_ref().zip(digest).and_then(|(caching, digest)| caching.get(digest));
            Lookup { position, inputs, bytes: bytes.filter(|_| known.is_none()), digest, known }
        };
        let mut lookups: Vec<_> = runs.par_iter().enumerate().map(in_folder).collect();
        if let Some(caching) = &self.caching {
            let absent = lookups.iter_mut().filter(|run| run.known.is_none());
            let (digests, absent): (Vec<_>, Vec<_>) =
                absent.filter_map(|run| Some((run.digest?, run))).unzip();
            absent
                .into_iter()
                .zip(caching.fetch(&digests))
                .for_each(|(run, value)| run.known = value);
        }
        lookups
    }

    fn finish_hit(&self, Lookup { position, inputs, known, .. }: Lookup<'_>) -> Option<Finished> {
        let Value { output, printed, .. } = known?;
        let output = self.context.scratch.output_of(self.foreach, &inputs[0], output).map(Some);
        Some(Finished { position, output, printed, explanation: None })
    }

    fn write_inputs<'r>(
        &self,
        Lookup { position, inputs, bytes, digest, known }: Lookup<'r>,
    ) -> Result<Miss<'r>> {
        let (image, scratch) = (&inputs[0], self.context.scratch);
        let files =
            [vec![scratch.file_of(image, bytes.as_deref())?], scratch.files_of(&inputs[1..])?]
                .concat();
        let size = fs::metadata(&files[0]).map_or(0, |metadata| metadata.len());
        Ok(Miss { position, image, files, size, digest, expected: known.map(|value| value.output) })
    }

    fn run_misses(&self, mut misses: Vec<Miss<'_>>) -> Vec<Finished> {
        if misses.is_empty() {
            return Vec::new();
        }
        // The largest job would otherwise be left running alone at the end.
        misses.sort_by_key(|miss| Reverse(miss.size));
        let done = AtomicUsize::new(0);
        let show_progress = || {
            let (done, total) = (done.load(Ordering::Relaxed), misses.len());
            (self.context.report)(Event::Progress { tool: self.name, done, total });
        };
        let work = |miss: &Miss<'_>, worker| {
            let (start, mut printed) = (Instant::now(), Printed::default());
            let output = self.run_tool(miss, self.machine, &mut printed);
            let cached = self.caching.as_ref().zip(miss.digest).filter(|_| miss.expected.is_none());
            let explanation =
                cached.map(|(caching, digest)| caching.record_miss(digest, miss.image.kernels()));
            self.context.timeline.record(self.name, Some(worker), start, miss.image.label());
            done.fetch_add(1, Ordering::Relaxed);
            show_progress();
            Finished { position: miss.position, output, printed, explanation }
        };
        let most_workers = self.context.most_jobs(self.machine, self.foreach.jobs);
        let finished = workers::for_each(&misses, most_workers, work, show_progress);
        show_progress();
        self.caching.iter().for_each(Caching::finish);
        finished
    }

    /// Sets `printed` even if the tool fails.
    fn run_tool(
        &self,
        miss: &Miss<'_>,
        machine: Machine,
        printed: &mut Printed,
    ) -> Result<Option<Item>> {
        let (start, scratch) = (Instant::now(), self.context.scratch);
        let output = scratch.fresh_output(self.foreach)?;
        let job = self.foreach.tool.job(&miss.files, output.as_deref());
        let watch = miss.digest.and_then(|_| Watch::start(scratch.path()).ok());
        let (ending, raw) = self.send(&job, machine, watch.as_ref())?;
        let paths = [&miss.files[0]].into_iter().chain(&output);
        *printed =
            raw.replaced(paths.map(|path| path.as_os_str().as_encoded_bytes()).zip(PATH_MARKS));
        ending.check(&job, || Some(miss.image.label_with_source()))?;
        // A launcher may not wait for its job, or the job's machine may not share the folder.
        let is_empty =
            |path: &PathBuf| fs::metadata(path).map_or(true, |metadata| metadata.len() == 0);
        if machine == Machine::Unknown && output.as_ref().is_some_and(is_empty) {
            let warning = format!(
                "the job prefix gave no result for {}, so {} runs here",
                miss.image.label(),
                self.name
            );
            (self.context.report)(Event::Warning(&warning));
            return self.run_tool(miss, Machine::This, printed);
        }

        if let (Some(caching), Some(digest), Some(output)) = (&self.caching, miss.digest, &output) {
            match (&miss.expected, &watch) {
                (Some(expected), _) if !caching.confirm(digest, output, expected) => {
                    return Err(Error::WrongEntry {
                        tool: self.name.into(),
                        image: miss.image.label(),
                    });
                }
                (None, Some(watch)) => {
                    caching.keep(
                        digest,
                        &Success {
                            output,
                            printed,
                            duration: start.elapsed(),
                            ending: &ending,
                            watch,
                        },
                    );
                }
                _ => {}
            }
        }
        Ok(output.map(|path| Item { origin: miss.image.origin.clone(), ..Item::file(path) }))
    }

    /// Runs a job here, or through the job prefix.
    fn send(
        &self,
        job: &Job,
        machine: Machine,
        watch: Option<&Watch>,
    ) -> Result<(Ending, Printed)> {
        let variables = Vec::from_iter(watch.into_iter().flat_map(Watch::variables));
        let words = Job::from_words(self.context.settings.job_prefix.iter().cloned());
        let Some(words) = words.filter(|_| machine == Machine::Unknown) else {
            return self.context.scratch.capture(job, &variables);
        };
        let (ending, printed, own) =
            prefix::capture(self.context.scratch, &words, job, &variables)?;
        (self.context.report)(Event::Printed { stdout: &[], stderr: &own });
        Ok((ending, printed))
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

impl Printed {
    fn replaced<'t>(self, pairs: impl Iterator<Item = (&'t [u8], &'t [u8])>) -> Self {
        pairs.fold(self, |Self { stdout, stderr }, (old, new)| Self {
            stdout: stdout.replace(old, new),
            stderr: stderr.replace(old, new),
        })
    }
}
