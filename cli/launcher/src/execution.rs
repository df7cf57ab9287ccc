//! Running the steps of a link in order, each in kerf or else by its stock tool.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

use crate::error::{Error, Result};
use crate::jobs::{PendingOutputs, Printed, Scratch};
use crate::keys::Machine;
use crate::process::{panics, threads};
use crate::steps::{OnFailure, Reason, Step, Trouble};
use crate::workspace::Workspace;
use crate::{Cache, Event, Job, Reporter, Settings, Timeline};

/// What stays the same throughout a link. Its threads share it.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub scratch: &'a Scratch,
    pub cache: Option<&'a Cache>,
    pub report: &'a Reporter<'a>,
    pub timeline: &'a Timeline,
}

impl Context<'_> {
    pub fn note(&self, text: impl AsRef<str>) {
        (self.report)(Event::Note(text.as_ref()));
    }

    /// `of_plan` is the number that the driver was given.
    pub fn most_jobs(&self, machine: Machine, of_plan: Option<NonZeroUsize>) -> usize {
        let wanted = self.settings.jobs.or(of_plan).map_or_else(threads::cores, usize::from);
        // With a prefix, the number is meant for the cluster.
        let is_for_others = machine == Machine::This && !self.settings.job_prefix.is_empty();
        if is_for_others { wanted.min(threads::cores()) } else { wanted }
    }

    /// Does some work on a thread pool. Whatever touches a module needs its large stacks.
    pub fn in_parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        Ok(threads::install(self.settings.jobs, work)?)
    }
}

/// A link that is under way.
pub(crate) struct Execution<'a> {
    pub context: Context<'a>,
    pub workspace: Workspace<'a>,
    /// The steps of the plan, for making a value again.
    steps: &'a [Step],
}

impl<'a> Execution<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self { context, workspace: Workspace::new(context.scratch), steps: &[] }
    }

    /// `command` has the user's own arguments.
    pub fn run_all(mut self, steps: &'a [Step], command: &[OsString]) -> Result {
        self.steps = steps;
        self.workspace.expect(steps.iter().flat_map(|step| &step.stock));
        // All outputs are registered first, so that an early failure also removes an old program.
        let pending =
            |step: &Step| PendingOutputs::of(&step.stock, command, self.context.scratch.path());
        for (step, outputs) in steps.iter().zip(Vec::from_iter(steps.iter().map(pending))) {
            let start = Instant::now();
            let outcome = self.run(step);
            let remark = outcome.as_ref().map_or("failed", |remark| remark);
            self.context.timeline.record(step.kind.name(), None, start, remark.into());
            outcome?;
            outputs.keep();
        }
        threads::drop_later(self.workspace.into_values());
        Ok(())
    }

    /// Gives a remark on how the step ran.
    pub fn run(&mut self, step: &Step) -> Result<String> {
        let attempt = panics::catch(|| step.work.run(self));
        let reason = match attempt {
            Ok(Ok(remark)) => return self.save_user_files().map(|()| remark),
            Ok(Err(Trouble::Failed(error))) => return Err(error),
            Ok(Err(Trouble::Fallback(Reason::None))) => None,
            Ok(Err(Trouble::Fallback(Reason::Minor(reason)))) => {
                self.context.settings.explain.then_some(reason)
            }
            Ok(Err(Trouble::Fallback(Reason::Major(reason)))) => Some(reason),
            Err(panic) => Some(format!("kerf has a fault: {panic}")),
        };
        if let Some((reason, job)) = reason.zip(step.stock.first()) {
            let reason = reason.lines().next().unwrap_or_default();
            self.context.note(format!(
                "leaving {} to '{}': {reason}",
                job.name(),
                job.program.display()
            ));
        }
        for job in &step.stock {
            let job = self.prepare(job)?;
            match step.on_failure {
                OnFailure::Fail => self.context.scratch.run(&job)?,
                OnFailure::HandOver => self.try_quietly(&job)?,
            }
        }
        Ok(step.stock.first().map_or("", Job::name).into())
    }

    /// The errors of a job that the driver would not have run are not for the user.
    fn try_quietly(&self, job: &Job) -> Result {
        let (ending, Printed { stdout, stderr }) = &self.context.scratch.capture(job, &[])?;
        ending.check(job, || None).map_err(|error| Error::Stuck(error.to_string()))?;
        (self.context.report)(Event::Printed { stdout, stderr });
        Ok(())
    }

    /// Makes a file of each value that a job names, and gives the job to run.
    pub fn prepare(&mut self, job: &Job) -> Result<Job> {
        let job = self.workspace.with_originals(job);
        let named = self.workspace.named_by(&job);
        for path in &named {
            self.restore(path)?;
        }
        self.save(&named)?;
        self.context.scratch.make_files_of(&job)?;
        Ok(job)
    }

    /// A step may consume its input module and then fail. The stock tool needs it, so it is made again.
    fn restore(&mut self, path: &Path) -> Result {
        let makes_it = |step: &&Step| step.work.module_output() == Some(path);
        match self.workspace.is_consumed(path).then(|| self.steps.iter().find(makes_it)).flatten() {
            Some(step) => {
                self.workspace.forget(path);
                for input in step
                    .stock
                    .iter()
                    .flat_map(|job| self.workspace.named_by(job))
                    .collect::<Vec<_>>()
                {
                    self.restore(&input)?;
                }
                self.run(step).map(drop)
            }
            None => Ok(()),
        }
    }

    /// Under `-save-temps` the user wants the files between the steps.
    fn save_user_files(&mut self) -> Result {
        let paths = self.workspace.take_user_paths();
        self.save(&paths)
    }

    fn save(&mut self, paths: &[impl AsRef<Path> + Sync]) -> Result {
        let workspace = &mut self.workspace;
        match paths.is_empty() {
            true => Ok(()),
            false => self
                .context
                .in_parallel(|| paths.iter().try_for_each(|path| workspace.save(path.as_ref())))?,
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::steps::{StepKind, Work};

    struct Faulty;

    impl Work for Faulty {
        fn run(&self, _: &mut Execution<'_>) -> Result<String, Trouble> {
            panic!("out of range")
        }
    }

    #[test]
    fn a_step_that_panics_is_done_by_its_stock_tool() {
        let (scratch, notes) = (Scratch::new(None).unwrap(), Mutex::new(Vec::new()));
        let made = scratch.path().join("made");
        let stock = Job { program: "touch".into(), args: vec![made.clone().into()] };
        let report = |event: Event<'_>| notes.lock().unwrap().push(format!("{event:?}"));
        let (settings, timeline) = (&Settings::default(), &Timeline::default());
        let context =
            Context { settings, scratch: &scratch, cache: None, report: &report, timeline };
        Execution::new(context)
            .run_all(&[Step::new(StepKind::Link, Ok(Box::new(Faulty)), vec![stock])], &[])
            .unwrap();
        assert!(made.exists());
        assert_eq!(
            *notes.lock().unwrap(),
            [r#"Note("leaving touch to 'touch': kerf has a fault: out of range")"#]
        );
    }
}
