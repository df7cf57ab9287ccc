//! Describing a driver's plan as steps, or deciding to hand the command over.
//!
//! Each kind of driver has a front end. It only reads command lines: no step runs before all are described.

mod old_driver;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use bstr::ByteSlice;
use clap_lex::OsStrExt;

use crate::driver::plan::{self, Plan};
use crate::driver::{FOREACH, NEW_DRIVER, POST_LINK};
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

/// `printed` is the driver's answer to `-###`, and `folder` where it was told to put its files.
pub(crate) fn decide(
    args: &[OsString],
    printed: &[u8],
    settings: &Settings,
    folder: &Path,
) -> Decision {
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
    if has(NEW_DRIVER) {
        Decision::HandOver(format!(
            "under --offload-new-driver the whole link is one job of {NEW_DRIVER}, which kerf cannot speed up"
        ))
    } else if !has(POST_LINK) && !has(FOREACH) {
        Decision::NoDeviceLink
    } else if let Some(option) = args.iter().find(is_drivers_own) {
        Decision::HandOver(format!("only the driver can honour '{}'", option.display()))
    } else if let Some(job) = reader_of_drivers_file(&plan, folder) {
        Decision::HandOver(format!("{} reads a list that only the driver writes", job.name()))
    } else {
        Decision::Run { steps: old_driver::describe(&plan, settings), messages: plan.messages }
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
        decide(&args, printed.as_bytes(), &Settings::default(), Path::new("/t"))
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
            (&[], " 'b/clang-linker-wrapper'\n", "--offload-new-driver"),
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
