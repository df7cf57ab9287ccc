//! Running the jobs of a plan, in its order.

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use super::cache::Store;
use super::child::Runner;
use super::decision::{self, FOREACH, POST_LINK};
use super::foreach::Foreach;
use super::kernels::KernelIndex;
use super::outputs::PendingOutputs;
use super::plan::{Job, Plan, tool_name};
use super::timeline::{Lane, Timeline};
use super::{Settings, note, release};
use crate::commands::in_process;
use crate::failure::{Failure, Result};
use crate::process::interruption;

const LINK: &str = "llvm-link";
const TABLE: &str = "file-table-tform";

pub fn is_own_step(name: &str) -> bool {
    [FOREACH, POST_LINK, LINK, TABLE].contains(&name)
}

pub struct Execution<'a> {
    pub settings: &'a Settings,
    pub plan: &'a Plan,
    pub runner: Runner<'a>,
    pub store: Option<&'a Store>,
    pub timeline: &'a Timeline,
    pub kernels: KernelIndex,
    pub hits: u64,
    pub misses: u64,
}

impl Execution<'_> {
    /// `command` has the user's own arguments.
    pub fn run(&mut self, command: &[OsString]) -> Result {
        let pending = |job| (job, PendingOutputs::of(job, command, self.runner.0));
        let jobs = Vec::from_iter(self.plan.jobs.iter().map(pending));
        self.make_temporary_files()?;
        for (job, outputs) in jobs {
            let start = Instant::now();
            let outcome = self.run_job(job);
            let (name, remark) =
                outcome.as_ref().map_or((job.name(), "failed"), |it| (&it.0, &it.1));
            self.timeline.record(name, Lane::Steps, start, remark.into());
            outcome?;
            outputs.keep();
        }
        Ok(())
    }

    /// The driver makes its temporary folders and empty files before any job, and `-###` took them away.
    fn make_temporary_files(&self) -> Result {
        let paths =
            self.plan.jobs.iter().flat_map(|it| decision::temporary_paths(it, self.runner.0));
        let make = |path: &Path| match path.extension().and(path.parent()) {
            Some(folder) => fs::create_dir_all(folder).and_then(|()| fs::write(path, "")),
            None => path.parent().map_or(Ok(()), fs::create_dir_all),
        };
        for path in
            std::collections::BTreeSet::from_iter(paths).into_iter().rev().filter(|it| !it.exists())
        {
            interruption::postponed(|_| make(&path))
                .map_err(|error| Failure::Create { path, error })?;
        }
        Ok(())
    }

    /// Gives the name of the step, and a remark on how it ran.
    pub(super) fn run_job(&mut self, job: &Job) -> Result<(String, String)> {
        let name = job.name();
        let refusal = match name {
            _ if !is_own_step(name) => None,
            FOREACH => match Foreach::parse(&job.args) {
                Ok(foreach) => {
                    return Ok((tool_name(&foreach.program).into(), self.run_loop(&foreach)?));
                }
                Err(reason) => Some(reason),
            },
            _ if self.is_users_own(job) => Some("it is not the compiler's own".into()),
            POST_LINK
                if release::tried(&self.plan.version).is_none()
                    && !in_process::is_compat_chosen() =>
            {
                Some(
                    "kerf was not tried with this compiler's release; KERF_COMPAT vouches for it"
                        .into(),
                )
            }
            _ => self.run_in_process(job).err().map(|it| first_line(&it)),
        };
        let is_done = is_own_step(name) && refusal.is_none();
        if let Some(reason) = refusal {
            note(format_args!("leaving {name} to '{}': {reason}", job.program.display()));
        }
        if !is_done {
            self.runner.run(job)?;
        }
        if name == POST_LINK {
            self.kernels.add_tables_of(job);
        }
        Ok((name.into(), if is_done { "in kerf" } else { "" }.into()))
    }

    /// Whether `-B` put another program than kerf in the place of a stock tool. `-B` cannot move
    /// `llvm-foreach`, which so tells where the stock tools are.
    fn is_users_own(&self, job: &Job) -> bool {
        let stock = self.plan.jobs.iter().find(|it| it.name() == FOREACH);
        let is_kerf = || {
            fs::canonicalize(&job.program).ok()
                == env::current_exe().and_then(fs::canonicalize).ok()
        };
        let folder = |job: &Job| job.program.parent().and_then(|it| fs::canonicalize(it).ok());
        stock.is_some_and(|it| folder(it) != folder(job)) && !is_kerf()
    }

    /// After a failure the stock tool runs. It may know more, and if not its message is the usual one.
    fn run_in_process(&self, job: &Job) -> Result {
        let threads = self.settings.threads;
        match job.name() {
            LINK => in_process::llvm_link(LINK, &job.args, threads),
            TABLE => in_process::table(TABLE, &job.args),
            _ => in_process::post_link(
                POST_LINK,
                &[self.post_link_options(), job.args.clone()].concat(),
                threads,
            ),
        }
    }

    fn post_link_options(&self) -> Vec<OsString> {
        let year = release::tried(&self.plan.version).map(|it| it.compat);
        let mut options = vec!["-canonical".into()];
        options.extend(year.map(|it| format!("-compat={it}").into()));
        options.extend(self.settings.post_link_options.iter().cloned());
        options
    }
}

fn first_line(failure: &Failure) -> String {
    let text = failure.to_string();
    text.lines().next().unwrap_or_default().replacen("error: ", "", 1)
}
