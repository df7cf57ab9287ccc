//! Sending a job through a cluster's launcher, such as `srun`.

use std::ffi::OsString;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::child::Ending;
use super::{Job, Printed, Scratch};
use crate::error::Result;

/// Runs `job` after the words of `prefix`. The third result has the lines that the prefix itself printed.
pub(super) fn capture(
    scratch: &Scratch,
    prefix: &Job,
    job: &Job,
    variables: &[(&str, PathBuf)],
) -> Result<(Ending, Printed, Vec<u8>)> {
    // Only the tool is to be traced, and a prefix may not pass variables on.
    let assignment = |(name, value): &(&str, PathBuf)| {
        OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()])
    };
    let mut sent = prefix.clone();
    sent.args.extend((!variables.is_empty()).then(|| "env".into()));
    sent.args.extend(variables.iter().map(assignment));
    sent.args.extend([job.program.clone().into()].into_iter().chain(job.args.iter().cloned()));
    let (ending, Printed { stdout, stderr }) = scratch.capture(&sent, &[])?;

    // A line such as "srun: job 7 queued" is no part of the tool's result, and a hit must not repeat it.
    let label = format!("{}: ", prefix.name());
    let (own, others): (Vec<_>, Vec<_>) =
        stderr.lines_with_terminator().partition(|line| line.starts_with_str(&label));
    // The prefix has run `env` or the tool, so this says nothing of the tool. The trace still shows
    // the programs that the tool starts.
    let ending = Ending { has_run_programs: false, ..ending };
    Ok((ending, Printed { stdout, stderr: others.concat() }, own.concat()))
}
