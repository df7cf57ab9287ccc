//! Running one job and waiting for it.

use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use super::{Job, Scratch};
use crate::cache::SECRET_VARIABLES;
use crate::error::{Error, Result};
use crate::process::{descendants, interruption};

/// What a program wrote to its two streams.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Printed {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// How a job ended.
pub struct Ending {
    pub status: ExitStatus,
    /// Whether it started other programs and waited for them.
    pub has_run_programs: bool,
}

/// Jobs keep their own temporary files in the folder too.
impl Scratch {
    /// Runs a job on kerf's own streams.
    pub fn run(&self, job: &Job) -> Result {
        let ending = self.wait_for(job, |_| Ok(())).map_err(Error::file("run", &job.program))?;
        ending.check(job, || None)
    }

    /// Runs a job without input and with further variables, and gives what it printed.
    pub fn capture(&self, job: &Job, variables: &[(&str, PathBuf)]) -> Result<(Ending, Printed)> {
        // Files, unlike pipes, need no reader while the job runs.
        let run = || {
            let mut files =
                [tempfile::tempfile_in(self.path())?, tempfile::tempfile_in(self.path())?];
            let ending = self.wait_for(job, |command| {
                command
                    .envs(variables.iter().cloned())
                    .stdin(Stdio::null())
                    .stdout(files[0].try_clone()?)
                    .stderr(files[1].try_clone()?);
                Ok(())
            })?;
            let mut printed = Printed::default();
            for (file, text) in files.iter_mut().zip([&mut printed.stdout, &mut printed.stderr]) {
                file.rewind()?;
                file.read_to_end(text)?;
            }
            Ok((ending, printed))
        };
        run().map_err(Error::file("run", &job.program))
    }

    fn wait_for(
        &self,
        job: &Job,
        redirect: impl Fn(&mut Command) -> io::Result<()>,
    ) -> io::Result<Ending> {
        let start = |job: &Job| {
            let mut command = job.to_command();
            command.envs(TEMP_VARIABLES.iter().map(|name| (name, self.path())));
            SECRET_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
            redirect(&mut command)?;
            interruption::with_signals_deferred(|registry| {
                let child = command.spawn()?;
                let id = child.id();
                Ok::<_, io::Error>((
                    child,
                    registry.on_signal(move |signal| system::stop(id, signal)),
                ))
            })
        };
        let (mut child, cleanup) = match start(job) {
            Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
                start(&self.with_response_file(job)?)
            }
            started => started,
        }?;
        // Until it is reaped its id is not reused, so a signal cannot reach another process.
        system::await_end(&child);
        interruption::with_signals_deferred(|_| drop(cleanup));
        let has_run_programs = descendants::has_run_programs(child.id());
        Ok(Ending { status: child.wait()?, has_run_programs })
    }

    fn with_response_file(&self, job: &Job) -> io::Result<Job> {
        let mut text = Vec::new();
        for arg in &job.args {
            text.push(b'"');
            for &byte in arg.as_encoded_bytes() {
                text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
                text.push(byte);
            }
            text.extend(b"\"\n");
        }
        let (mut file, path) =
            tempfile::Builder::new().suffix(".rsp").tempfile_in(self.path())?.keep()?;
        file.write_all(&text)?;
        let word = ["@".as_ref(), path.as_os_str()].into_iter().collect();
        Ok(Job { program: job.program.clone(), args: vec![word] })
    }
}

const TEMP_VARIABLES: &[&str] = if cfg!(windows) { &["TMP", "TEMP"] } else { &["TMPDIR"] };

impl Ending {
    pub fn check(&self, job: &Job, image: impl FnOnce() -> Option<String>) -> Result {
        match self.status.success() {
            true => Ok(()),
            false => {
                Err(Error::Job { tool: job.name().into(), image: image(), status: self.status })
            }
        }
    }
}

#[cfg(unix)]
mod system {
    use std::thread;
    use std::time::Duration;

    use rustix::io::retry_on_intr;
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

    const EXITED: WaitIdOptions = WaitIdOptions::EXITED.union(WaitIdOptions::NOWAIT);

    pub fn await_end(child: &super::Child) {
        _ = retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(child)), EXITED));
    }

    /// Passes the signal on, and waits until the child can write no more files.
    pub fn stop(id: u32, signal: i32) {
        if cfg!(target_os = "linux") {
            return super::descendants::stop(signal);
        }
        let Some(id) = Pid::from_raw(id as i32) else { return };
        _ = kill_process(id, Signal::from_named_raw(signal).unwrap_or(Signal::TERM));
        for _ in 0..200 {
            if !matches!(waitid(WaitId::Pid(id), EXITED | WaitIdOptions::NOHANG), Ok(None)) {
                return;
            }
            thread::sleep(Duration::from_millis(10));
        }
        _ = kill_process(id, Signal::KILL);
    }
}

/// A console ends all its processes together.
#[cfg(not(unix))]
mod system {
    pub fn await_end(_: &super::Child) {}
    pub fn stop(_: u32, _: i32) {}
}
