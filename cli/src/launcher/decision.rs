//! Whether kerf runs a command's plan or hands the command over. Nothing here does I/O.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap_lex::OsStrExt;

use super::plan::{self, Job, Plan};

pub const POST_LINK: &str = "sycl-post-link";
pub const FOREACH: &str = "llvm-foreach";
pub const NEW_DRIVER: &str = "clang-linker-wrapper";

/// The driver acts on these itself, so no job in its plan shows them. Each is a prefix.
const DRIVERS_OWN_OPTIONS: [&str; 4] =
    ["-MJ", "-gen-cdb-fragment-path", "-fproc-stat-report", "-gen-reproducer"];

#[derive(Debug, PartialEq)]
pub enum Decision {
    Run(Plan),
    /// The command links no device code, so there is nothing to gain and nothing to say.
    NoDeviceLink,
    /// With the reason.
    HandOver(String),
}

/// `printed` is the driver's answer to `-###`, and `folder` where it was told to put its files.
pub fn decide(args: &[OsString], printed: &[u8], folder: &Path) -> Decision {
    if ![POST_LINK, FOREACH, NEW_DRIVER].iter().any(|it| printed.contains_str(it)) {
        return Decision::NoDeviceLink;
    }
    let plan = match plan::parse(printed) {
        Ok(plan) => plan,
        Err(reason) => return Decision::HandOver(reason),
    };
    let has = |name| plan.jobs.iter().any(|it| it.name() == name);
    let is_drivers_own = |arg: &&OsString| {
        ["-v", "--verbose", "-time"].iter().any(|it| arg == it)
            || DRIVERS_OWN_OPTIONS.iter().any(|it| arg.starts_with(it))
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
        Decision::Run(plan)
    }
}

/// A job that is the first to mention a temporary list, and reads it.
fn reader_of_drivers_file<'p>(plan: &'p Plan, folder: &Path) -> Option<&'p Job> {
    let mut mentioned = BTreeSet::new();
    plan.jobs.iter().find(|job| {
        let lists = job
            .args
            .iter()
            .filter_map(|it| it.strip_prefix("@").or(it.strip_prefix("--in-file-list=")));
        let is_unwritten =
            lists.map(Path::new).any(|it| it.starts_with(folder) && !mentioned.contains(it));
        mentioned.extend(temporary_paths(job, folder));
        is_unwritten
    })
}

/// The paths within `folder` that a job names, also as in `-outputs=A,B`.
pub fn temporary_paths(job: &Job, folder: &Path) -> Vec<PathBuf> {
    let Some(prefix) = folder.to_str() else { return Vec::new() };
    let within = |rest: &OsStr| {
        let path = OsString::from_iter([folder.as_os_str(), rest.split(",").next()?]);
        Some(PathBuf::from(path)).filter(|it| it.starts_with(folder))
    };
    job.args.iter().flat_map(|arg| arg.split(prefix).skip(1).filter_map(within)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decision(args: &[&str], jobs: &str) -> Decision {
        let args: Vec<_> = args.iter().map(OsString::from).collect();
        decide(
            &args,
            format!("Target: x\n{}", jobs.replace('\'', "\"")).as_bytes(),
            Path::new("/t"),
        )
    }

    #[test]
    fn only_a_device_link_that_is_understood_is_run() {
        let link = " 'b/bundler' '-outputs=/t/x,/t/a.txt'\n 'b/llvm-link' '@/t/a.txt'\n 'b/sycl-post-link'\n";
        assert!(
            matches!(decision(&["-o", "app"], link), Decision::Run(plan) if plan.jobs.len() == 3)
        );
        assert_eq!(decision(&["-v"], " collect2 unquoted\n"), Decision::NoDeviceLink);
        assert_eq!(decision(&[], " 'ld' 'sycl-post-link.o'\n"), Decision::NoDeviceLink);
        for (args, jobs, reason) in [
            (&["-MJdb.json"][..], link, "'-MJdb.json'"),
            (&[], " 'b/clang-linker-wrapper'\n", "--offload-new-driver"),
            (&[], " 'b/llvm-link' '@/t/a.txt'\n 'b/sycl-post-link'\n", "llvm-link reads a list"),
            (&[], " 'b/sycl-post-link' > log\n", "ends in"),
        ] {
            assert!(
                matches!(decision(args, jobs), Decision::HandOver(it) if it.contains(reason)),
                "{reason}"
            );
        }
    }
}
