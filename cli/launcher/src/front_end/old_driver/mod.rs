//! The front end for the usual offload driver, whose plan has a job for each step.
//!
//! ```text
//! clang-offload-bundler -input=a.o -output=a.dev           Unbundle
//! spirv-to-ir-wrapper a.dev -o a.bc                        PassBitcode
//! llvm-link a.bc b.bc -o c.bc                              Link
//! sycl-post-link -split=auto -o d.table c.bc               Split
//! file-table-tform -extract=Code -o e.txt d.table          TakeCode
//! llvm-foreach ... -- llvm-spirv -o f.txt e.txt            Translate
//! llvm-foreach ... -- ocloc ...                            PerImage, ahead of time
//! file-table-tform -replace=Code,Code -o g d.table f.txt   ReplaceCode
//! clang-offload-wrapper -o=h.bc -batch g                   Wrap
//! clang -c -o i.o h.bc                                       with this job
//! ```

mod link;
mod split;
mod translate;
mod unbundle;
mod wrap;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

pub(super) use self::unbundle::{BundlerJob, parse_passing};
use super::HostLink;
use super::tools::{self, BUNDLER, FOREACH, LINK, POST_LINK, TABLE, TO_BITCODE, WRAPPER, kind_of};
use crate::command_line::foreach::Foreach;
use crate::driver::plan::Plan;
use crate::driver::release::Release;
use crate::jobs::{mentions, tool_name};
use crate::keys::Machine;
use crate::steps::{Nested, PassAllBitcode, PerImage, Reason, Step, StepKind, Translate, Work};
use crate::{Job, Settings};

/// The tools that kerf stands in for.
const OWN_TOOLS: [&str; 6] = [BUNDLER, TO_BITCODE, LINK, POST_LINK, TABLE, WRAPPER];

/// The error is the reason why the job is left to the stock tool.
type Described = Result<Box<dyn Work>, Reason>;

/// What the description of one job needs to know of the whole plan.
struct FrontEnd {
    settings: Settings,
    release: Release,
    /// Where the temporary files are.
    folder: PathBuf,
    /// The programs that `-B` has put in the place of stock tools, apart from kerf itself.
    users_own: HashSet<PathBuf>,
    /// The temporary files that a job needs as the bundler writes them. Only a final link takes a fat
    /// object in place of its host part.
    needed_unbundled: HashSet<PathBuf>,
    /// The files that are unbundled.
    objects: Vec<PathBuf>,
    host_link: Option<Job>,
    /// The real path of the host link's output, if there is such a file already.
    output: Option<PathBuf>,
}

/// When a target's code is compiled.
#[derive(Clone, Copy, PartialEq)]
enum Timing {
    JustInTime,
    AheadOfTime,
}

pub(super) fn describe(plan: &Plan, settings: &Settings, folder: &Path) -> Vec<Step> {
    let needs_unbundled = |job: &&Job| match kind_of(job) {
        StepKind::HostLink => !HostLink::of(job).is_final(),
        _ => BundlerJob::parse(job).is_none(),
    };
    let host_link = plan.jobs.iter().rfind(|job| kind_of(job) == StepKind::HostLink);
    let front_end = Rc::new(FrontEnd {
        settings: settings.clone(),
        release: Release::of(&plan.version),
        folder: folder.into(),
        users_own: users_own(&plan.jobs),
        needed_unbundled: plan
            .jobs
            .iter()
            .filter(needs_unbundled)
            .flat_map(|job| mentions(job, folder))
            .flatten()
            .collect(),
        objects: plan.jobs.iter().filter_map(BundlerJob::parse).map(|job| job.input).collect(),
        host_link: host_link.cloned(),
        output: host_link.and_then(|job| HostLink::of(job).output?.canonicalize().ok()),
    });
    let (mut steps, mut jobs) = (Vec::new(), &plan.jobs[..]);
    while let [job, rest @ ..] = jobs {
        let step = match rest {
            [compiler, ..] if job.name() == WRAPPER && tools::compiles_host_code(compiler) => {
                let described = front_end
                    .may_stand_in_for(job)
                    .and_then(|()| wrap::describe(job, compiler, &front_end));
                Step::new(StepKind::Wrap, described, vec![job.clone(), compiler.clone()])
            }
            _ => front_end.step(job, &|| timing_of(jobs)),
        };
        jobs = &jobs[step.stock.len()..];
        steps.push(step);
    }
    steps
}

/// For the target of the first job. The jobs of a target are in a row, and end with wrapping.
fn timing_of(jobs: &[Job]) -> Timing {
    let mut kinds = jobs.iter().map(kind_of).take_while(|&kind| kind != StepKind::Wrap);
    if kinds.any(|kind| kind == StepKind::Compile) {
        Timing::AheadOfTime
    } else {
        Timing::JustInTime
    }
}

/// The stock tools lie beside `llvm-foreach`, which `-B` cannot replace.
fn users_own(jobs: &[Job]) -> HashSet<PathBuf> {
    let real_folder = |program: &Path| fs::canonicalize(program.parent()?).ok();
    let foreach = jobs.iter().find(|job| job.name() == FOREACH);
    let Some(stock_folder) = foreach.and_then(|job| real_folder(&job.program)) else {
        return HashSet::new();
    };
    let kerf = env::current_exe().and_then(fs::canonicalize).ok();
    let programs = BTreeSet::from_iter(jobs.iter().map(tools::program_of)).into_iter();
    let is_users_own = |program: &&Path| {
        real_folder(program).as_ref() != Some(&stock_folder)
            && fs::canonicalize(program).ok() != kerf
    };
    programs.filter(is_users_own).map(Into::into).collect()
}

impl FrontEnd {
    /// `timing` is called only where it matters, since it reads the rest of the plan.
    fn step(self: &Rc<Self>, job: &Job, timing: &dyn Fn() -> Timing) -> Step {
        let described = match job.name() {
            FOREACH => Foreach::parse(&job.args)
                .map_err(Reason::from)
                .map(|foreach| self.describe_loop(foreach, job, timing)),
            tool if OWN_TOOLS.contains(&tool) => {
                self.may_stand_in_for(job).and_then(|()| match tool {
                    BUNDLER => unbundle::describe(job, self),
                    TO_BITCODE => unbundle::describe_passing(job),
                    LINK => link::describe(job),
                    POST_LINK => split::describe(job, self, timing()),
                    TABLE => split::describe_table(job),
                    _ => Err(Reason::None),
                })
            }
            _ => Err(Reason::None),
        };
        Step::new(kind_of(job), described, vec![job.clone()])
    }

    fn may_stand_in_for(&self, job: &Job) -> Result<(), Reason> {
        if job.name() != TABLE && self.settings.stock.contains(&kind_of(job)) {
            Err(Reason::None)
        } else if self.users_own.contains(tools::program_of(job)) {
            Err("it is not the compiler's own".into())
        } else {
            Ok(())
        }
    }

    fn is_temporary(&self, path: &Path) -> bool {
        path.starts_with(&self.folder) && self.folder.to_str().is_some()
    }

    fn describe_loop(
        self: &Rc<Self>,
        foreach: Foreach,
        job: &Job,
        timing: &dyn Fn() -> Timing,
    ) -> Box<dyn Work> {
        let (tool, kind) = (tool_name(&foreach.tool.program), kind_of(job));
        if [LINK, POST_LINK, TABLE].contains(&tool) {
            let (front_end, timing) = (self.clone(), timing());
            return Box::new(Nested {
                foreach,
                describe: Box::new(move |job| front_end.step(job, &|| timing)),
            });
        }
        // Beside compiling, the other loops take less time than a cluster does to start a job.
        let is_long = kind == StepKind::Compile
            || (kind != StepKind::Unbundle && timing() == Timing::JustInTime);
        let is_sent = !self.settings.job_prefix.is_empty() && is_long;
        let stock =
            PerImage { foreach, machine: if is_sent { Machine::Unknown } else { Machine::This } };
        match kind {
            _ if self.may_stand_in_for(job).is_err() => Box::new(stock),
            StepKind::Unbundle if unbundle::passes_bitcode(&stock.foreach) => {
                Box::new(PassAllBitcode(stock))
            }
            StepKind::Translate if self.release.takes_own_spirv() => {
                Box::new(Translate { options: translate::options_of(&stock.foreach), stock })
            }
            _ => Box::new(stock),
        }
    }
}
