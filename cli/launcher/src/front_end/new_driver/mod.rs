//! The front end for `--offload-new-driver`, whose plan is one job of `clang-linker-wrapper`.
//!
//! That job does not show its steps. So kerf asks the old driver how it would link one of the objects,
//! and runs those steps on the modules of all:
//!
//! ```text
//! first plan                      second plan                       what runs
//!                                 unbundle a.o to a.bc              PutModules of a.o, b.o and libc.a
//! clang-linker-wrapper            llvm-link a.bc                    llvm-link @modules
//!   --linker-path=ld              split, translate, wrap to w.o     the same
//!   -o app a.o b.o -lc            ld -o app a.o w.o                 ld -o app w.o a.o b.o -lc
//! ```

mod inputs;
mod linker_wrapper;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use self::inputs::DeviceCode;
use super::host_link::{HostLink, Input};
use super::old_driver::{self, BundlerJob, parse_passing};
use super::tools::{LINK, NEW_DRIVER, kind_of};
use super::{Request, runtime};
use crate::driver::plan::{self, Plan};
use crate::driver::release::Release;
use crate::jobs::mentions;
use crate::process::threads;
use crate::steps::{OnFailure, PutModules, Step};
use crate::{Job, StepKind};

/// The two drivers mean different things by these.
const DIFFERING_OPTIONS: [&str; 2] = ["-fno-sycl-rdc", "-fno-gpu-rdc"];

/// `None` if there is no device code. The error says why the command is handed over.
pub(super) fn describe(plan: &Plan, request: &Request<'_>) -> Result<Option<Vec<Step>>, String> {
    let [job] = &plan.jobs[..] else {
        return Err(format!("the plan has more jobs than that of {NEW_DRIVER}"));
    };
    if let Some(option) =
        request.args.iter().find(|arg| DIFFERING_OPTIONS.iter().any(|option| arg == option))
    {
        return Err(format!("only {NEW_DRIVER} can honour '{}'", option.display()));
    }
    let mut linker = linker_wrapper::host_link(job)?;
    let link = HostLink::of(&linker);
    if !link.is_final() {
        return Err("the host link is partial, or has inputs that kerf cannot list".into());
    }
    let read = threads::install(request.settings.jobs, || DeviceCode::of(&link));
    let Some(code) = read.map_err(|error| error.to_string())?? else { return Ok(None) };
    runtime::layout(&link, Release::of(&plan.version), &[])?;

    let answer = (request.ask_again)(arguments_for_one(request.args, &link, &code.first_object));
    let second = plan::parse(
        &answer
            .filter(|answer| answer.is_success)
            .ok_or("the old driver has no plan for it")?
            .printed,
    )?;
    let mut half = DeviceHalf::of(second.jobs, &code.first_object, request.folder)?;
    half.check_against(&code)?;

    let output = linker
        .args
        .iter()
        .rposition(|arg| arg == "-o")
        .filter(|option| option + 1 < linker.args.len());
    let after_output = output.ok_or("the host link has no output")? + 2;
    linker.args.splice(after_output..after_output, half.wrapped.into_iter().map(Into::into));
    half.jobs.push(linker);

    let lists = half.lists.into_values().zip(code.modules.into_values()).collect();
    let mut steps =
        vec![Step::new(StepKind::Unbundle, Ok(Box::new(PutModules(lists))), Vec::new())];
    let plan = Plan { version: plan.version.clone(), messages: Vec::new(), jobs: half.jobs };
    steps.extend(old_driver::describe(&plan, request.settings, request.folder));
    // The new driver may take fewer members of an archive, and so avoid a clash.
    for step in
        steps.iter_mut().filter(|step| matches!(step.kind, StepKind::Link | StepKind::Split))
    {
        step.on_failure = OnFailure::HandOver;
    }
    Ok(Some(steps))
}

/// The user's arguments for the old driver, without any input but `object`.
fn arguments_for_one(args: &[OsString], link: &HostLink<'_>, object: &Path) -> Vec<OsString> {
    let spelling = |input: &Input<'_>| match *input {
        Input::File(path) => path.is_file().then(|| path.into()),
        Input::Library(name) => Some(OsString::from_iter(["-l".as_ref(), name])),
    };
    let inputs = BTreeSet::from_iter(link.inputs.iter().filter_map(spelling));
    let (mut kept, mut args) = (Vec::new(), args.iter());
    while let Some(arg) = args.next() {
        if arg == "-Xlinker" || arg == "-l" {
            args.next();
        } else if arg == "-o" {
            kept.extend([arg].into_iter().chain(args.next()).cloned());
        } else if !(arg.starts_with("-Wl,") || arg == "--" || inputs.contains(arg)) {
            kept.push(arg.clone());
        }
    }
    kept.extend([object.into(), "--no-offload-new-driver".into()]);
    kept
}

/// The old driver's plan for one object, without its unbundling and its host link.
struct DeviceHalf {
    jobs: Vec<Job>,
    /// By the name of a target's bundle, the list from which its first link now takes its modules.
    lists: BTreeMap<String, PathBuf>,
    /// The objects that the jobs make for the host link.
    wrapped: Vec<PathBuf>,
}

impl DeviceHalf {
    fn of(mut all: Vec<Job>, object: &Path, folder: &Path) -> Result<Self, String> {
        let unusual = || String::from("the old driver's plan for it is not the usual one");
        let host_link = all.pop_if(|job| kind_of(job) == StepKind::HostLink).ok_or_else(unusual)?;
        // By its path, the bundle that each of the object's files holds. `None` is the host's part.
        let mut parts = BTreeMap::<PathBuf, Option<String>>::new();
        let (mut jobs, mut lists) = (Vec::new(), BTreeMap::new());
        for mut job in all {
            if let Some(unbundling) = BundlerJob::parse(&job).filter(|job| job.input == object) {
                parts.extend(
                    unbundling.outputs.into_iter().map(|output| (output.path, output.bundle)),
                );
                continue;
            }
            if let Some((output, bundle)) = parse_passing(&job)
                .and_then(|job| Some((job.output, parts.get(&job.input)?.clone())))
            {
                parts.insert(output, bundle);
                continue;
            }
            let is_link = job.name() == LINK;
            for arg in job.args.iter_mut().filter(|_| is_link) {
                if let Some(Some(bundle)) = parts.get(Path::new(arg)) {
                    let list = Path::new(arg).with_extension("modules");
                    *arg = OsString::from_iter([OsStr::new("@"), list.as_os_str()]);
                    lists.insert(bundle.clone(), list).map_or(Ok(()), |_| Err(unusual()))?;
                }
            }
            let needs_object =
                mentions(&job, folder).iter().flatten().any(|path| parts.contains_key(path));
            if needs_object || kind_of(&job) == StepKind::HostLink {
                return Err(unusual());
            }
            jobs.push(job);
        }
        let temporary =
            host_link.args.iter().map(PathBuf::from).filter(|path| path.starts_with(folder));
        let wrapped = Vec::from_iter(temporary.filter(|path| !parts.contains_key(path)));
        if wrapped.len() == lists.len() {
            Ok(Self { jobs, lists, wrapped })
        } else {
            Err(unusual())
        }
    }

    /// The new driver takes targets and options from the objects, and the old one from the command.
    fn check_against(&self, code: &DeviceCode) -> Result<(), String> {
        if !self.lists.keys().eq(code.modules.keys()) {
            return Err("the command's targets are not those of the objects".into());
        }
        let args = self.jobs.iter().flat_map(|job| &job.args).filter_map(|arg| arg.to_str());
        let values = args.map(|arg| {
            ["-compile-opts=", "-link-opts=", "--bo="]
                .iter()
                .find_map(|start| arg.strip_prefix(start))
                .unwrap_or(arg)
        });
        let given = BTreeSet::from_iter(values.flat_map(inputs::words));
        match code.options.iter().find(|word| !given.contains(&***word)) {
            Some(word) => Err(format!("an object was compiled with '{word}', and the link is not")),
            None => Ok(()),
        }
    }
}
