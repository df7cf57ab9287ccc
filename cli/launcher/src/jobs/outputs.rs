//! Removing what an unfinished link was to write, so that `make` does not take an old or a half
//! file for good.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use super::Job;
use crate::process::interruption::{self, Cleanup};

/// Removes the outputs of a job when it is dropped or a signal comes, unless the job has finished.
pub struct PendingOutputs {
    paths: Vec<PathBuf>,
    _cleanup: Option<Cleanup>,
}

impl PendingOutputs {
    /// `command` has the user's own arguments. A file that they name as an input is never removed.
    pub fn of(jobs: &[Job], command: &[OsString], scratch: &Path) -> Self {
        let named = jobs.iter().flat_map(|job| outputs(&job.args));
        let mut paths = Vec::from_iter(named.map(|(_, path)| PathBuf::from(path)));
        paths.retain(|path| !path.starts_with(scratch) && !is_input(path, command));
        let doomed = paths.clone();
        let cleanup = (!paths.is_empty()).then(|| {
            interruption::with_signals_deferred(|registry| {
                registry.on_signal(move |_| remove(&doomed))
            })
        });
        Self { paths, _cleanup: cleanup }
    }

    pub fn keep(mut self) {
        self.paths.clear();
    }
}

impl Drop for PendingOutputs {
    fn drop(&mut self) {
        remove(&self.paths);
    }
}

/// As the driver does, it spares anything but a regular file, such as `/dev/null`.
fn remove(paths: &[PathBuf]) {
    paths.iter().filter(|path| path.is_file()).for_each(|path| _ = fs::remove_file(path));
}

/// Each with the position of the argument that holds it.
fn outputs(args: &[OsString]) -> impl Iterator<Item = (usize, &OsStr)> {
    args.iter().enumerate().filter_map(|(index, arg)| {
        let attached =
            ["-o=", "-output=", "--output="].iter().find_map(|option| arg.strip_prefix(option));
        let follows_option =
            index > 0 && ["-o", "--output"].iter().any(|option| args[index - 1] == *option);
        Some((index, attached.or(follows_option.then_some(arg))?))
    })
}

fn is_input(path: &Path, command: &[OsString]) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let outputs = Vec::from_iter(outputs(command).map(|output| output.0));
    // These options' values are names, which often equal that of the output.
    let is_name = |index: usize| {
        index > 0
            && ["-Xlinker", "-MT", "-MQ", "-soname"]
                .iter()
                .any(|option| command[index - 1] == *option)
    };
    command.iter().enumerate().any(|(index, arg)| {
        !outputs.contains(&index)
            && !is_name(index)
            && Path::new(arg).canonicalize().is_ok_and(|other| other == real)
    })
}
