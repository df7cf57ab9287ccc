//! Describing a driver's plan as steps, or deciding to hand the command over.
//!
//! Each kind of driver has a front end. It changes no file: no step runs before all are described.

mod host_link;
mod new_driver;
mod old_driver;
mod runtime;
pub(crate) mod tools;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use bstr::ByteSlice;
use clap_lex::OsStrExt;

use self::host_link::HostLink;
use self::tools::{FOREACH, NEW_DRIVER, POST_LINK};
use crate::driver::Answer;
use crate::driver::plan::{self, Plan};
use crate::jobs::mentions;
use crate::steps::Step;
use crate::{Job, Settings};

/// The driver acts on these itself, so no job in its plan shows them. Each is a prefix.
const DRIVERS_OWN_OPTIONS: [&str; 4] =
    ["-MJ", "-gen-cdb-fragment-path", "-fproc-stat-report", "-gen-reproducer"];

pub(crate) enum Decision {
    Run {
        steps: Vec<Step>,
        /// The driver's own warnings.
        messages: Vec<u8>,
    },
    /// The command links no device code, so there is nothing to gain and nothing to say.
    NoDeviceLink,
    /// With the reason.
    HandOver(String),
}

/// The user's command, and what a front end may use to describe it.
pub(crate) struct Request<'a> {
    /// With response files read.
    pub args: &'a [OsString],
    pub settings: &'a Settings,
    /// Where the driver was told to put its files.
    pub folder: &'a Path,
    /// Asks the driver for its plan with other arguments.
    pub ask_again: &'a dyn Fn(Vec<OsString>) -> Option<Answer>,
}

/// `printed` is the driver's answer to `-###`.
pub(crate) fn decide(request: &Request<'_>, printed: &[u8]) -> Decision {
    if ![POST_LINK, FOREACH, NEW_DRIVER].iter().any(|tool| printed.contains_str(tool)) {
        return Decision::NoDeviceLink;
    }
    let plan = match plan::parse(printed) {
        Ok(plan) => plan,
        Err(reason) => return Decision::HandOver(reason),
    };
    let has = |name| plan.jobs.iter().any(|job| job.name() == name);
    let is_drivers_own = |arg: &&OsString| {
        ["-v", "--verbose", "-time"].iter().any(|option| arg == option)
            || DRIVERS_OWN_OPTIONS.iter().any(|start| arg.starts_with(start))
    };
    if ![POST_LINK, FOREACH, NEW_DRIVER].into_iter().any(has) {
        return Decision::NoDeviceLink;
    }
    if let Some(option) = request.args.iter().find(is_drivers_own) {
        return Decision::HandOver(format!("only the driver can honour '{}'", option.display()));
    }
    let described = match has(NEW_DRIVER) {
        true => new_driver::describe(&plan, request),
        false => describe_jobs(&plan, request).map(Some),
    };
    match described {
        Ok(Some(steps)) => Decision::Run { steps, messages: plan.messages },
        Ok(None) => Decision::NoDeviceLink,
        Err(reason) => Decision::HandOver(reason),
    }
}

/// For a plan of the old driver.
fn describe_jobs(plan: &Plan, request: &Request<'_>) -> Result<Vec<Step>, String> {
    match reader_of_drivers_file(plan, request.folder) {
        Some(job) => Err(format!("{} reads a list that only the driver writes", job.name())),
        None => Ok(old_driver::describe(plan, request.settings, request.folder)),
    }
}

/// A job that is the first to mention a temporary list, and reads it.
fn reader_of_drivers_file<'p>(plan: &'p Plan, folder: &Path) -> Option<&'p Job> {
    let mut mentioned = BTreeSet::new();
    plan.jobs.iter().find(|job| {
        let lists = job
            .args
            .iter()
            .filter_map(|arg| arg.strip_prefix("@").or(arg.strip_prefix("--in-file-list=")));
        let is_unwritten =
            lists.map(Path::new).any(|list| list.starts_with(folder) && !mentioned.contains(list));
        mentioned.extend(mentions(job, folder).into_iter().flatten());
        is_unwritten
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decision(args: &[&str], jobs: &str) -> Decision {
        let args: Vec<_> = args.iter().map(OsString::from).collect();
        let printed = format!("Target: x\n{}", jobs.replace('\'', "\""));
        let (settings, folder) = (&Settings::default(), Path::new("/t"));
        decide(&Request { args: &args, settings, folder, ask_again: &|_| None }, printed.as_bytes())
    }

    #[test]
    fn only_a_device_link_that_is_understood_is_run() {
        let link = " 'b/bundler' '-outputs=/t/x,/t/a.txt'\n 'b/llvm-link' '@/t/a.txt'\n 'b/sycl-post-link'\n";
        assert!(
            matches!(decision(&["-o", "app"], link), Decision::Run { steps, .. } if steps.len() == 3)
        );
        assert!(matches!(decision(&["-v"], " collect2 unquoted\n"), Decision::NoDeviceLink));
        assert!(matches!(decision(&[], " 'ld' 'sycl-post-link.o'\n"), Decision::NoDeviceLink));
        for (args, jobs, reason) in [
            (&["-MJdb.json"][..], link, "'-MJdb.json'"),
            (&[], " 'b/clang-linker-wrapper'\n", "names no linker"),
            (&[], " 'b/llvm-link' '@/t/a.txt'\n 'b/sycl-post-link'\n", "llvm-link reads a list"),
            (&[], " 'b/sycl-post-link' > log\n", "ends in"),
        ] {
            assert!(
                matches!(decision(args, jobs), Decision::HandOver(text) if text.contains(reason)),
                "{reason}"
            );
        }
    }
}
