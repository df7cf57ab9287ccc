//! Writing files and the standard streams.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anstream::AutoStream;

use super::destination::{self, Destination};
use super::inputs;
use super::provisional::Provisional;
use crate::failure::{Failure, Result};
use crate::report::style;
use kerf_launcher::process::{interruption, ordinary_file};

/// Whether a path stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Files that only a later table makes known. They are written in place, at the least cost, and
/// the new ones stay only if all are complete.
#[derive(Default)]
pub struct FileSet(Vec<Provisional>);

impl FileSet {
    pub fn create(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        let new = interruption::with_signals_deferred(|registry| {
            File::create_new(path).inspect(|_| self.0.push(Provisional::new(path.into(), registry)))
        });
        let file = match new {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                inputs::check_spared(path)?;
                File::create(path)
            }
            new => new,
        };
        write_to(file, path, write)
    }

    pub fn keep(self) {
        Provisional::keep(self.0);
    }
}

/// Writes to a stream, or else a file that is replaced completely or not at all.
///
/// That may be an input. Unless `-o` names it, ask [`inputs::check_spared`] first.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    match Destination::of(path) {
        Destination::Stdout => to_stdout(write),
        Destination::Stderr => write_to(Ok(io::stderr()), path, write),
        Destination::Descriptor(number) => {
            write_to(destination::open_descriptor(number, path), path, write)
        }
        Destination::Special => write_to(destination::open_stream(path), path, write),
        Destination::File(target) => replace_file(&target, path, write),
    }
}

fn write_to(
    opened: io::Result<impl Write>,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result {
    let mut out = opened.map_err(|error| Failure::Create { path: path.into(), error })?;
    write(&mut out).map_err(|error| Failure::Write { path: path.into(), error })
}

fn replace_file(
    target: &Path,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result {
    let old = fs::metadata(target).ok().map(|metadata| metadata.permissions());
    let mut builder = if old.is_none() { ordinary_file() } else { tempfile::Builder::new() };
    builder.prefix(".kerf-").suffix(".tmp");
    let created = interruption::with_signals_deferred(|registry| {
        let temporary = builder.tempfile_in(destination::directory_of(target))?;
        let doomed = temporary.path().to_owned();
        Ok((registry.on_signal(move |_| _ = fs::remove_file(doomed)), temporary))
    });
    let (_cleanup, mut temporary) =
        created.map_err(|error| Failure::Create { path: path.into(), error })?;
    write(temporary.as_file_mut())
        .and_then(|()| old.map_or(Ok(()), |old| temporary.as_file().set_permissions(old)))
        .and_then(|()| {
            interruption::with_signals_deferred(|_| Ok(temporary.persist(target).map(drop)?))
        })
        .map_err(|error| Failure::Write { path: path.into(), error })
}

/// Removes the file that an earlier run left at `path`. An input stays until its successor is complete.
pub fn remove_stale(path: &Path) -> Result {
    match Destination::of(path) {
        Destination::File(file) if file.exists() && !inputs::contains(&file) => {
            fs::remove_file(file).map_err(|error| Failure::Write { path: path.into(), error })
        }
        _ => Ok(()),
    }
}

pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut stdout = io::stdout().lock();
    write(&mut stdout).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Finished,
        _ => Failure::Write { path: "<stdout>".into(), error },
    })
}

/// Prints a report, with its [styles](style) only on a terminal.
pub fn show(text: &str) -> Result {
    let mut stdout =
        anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    to_stdout(|out| {
        stdout.write_all(text.as_bytes())?;
        out.write_all(&stdout.into_inner())
    })
}

pub fn to_stderr(text: &str) {
    // Stripping colours on the way out would take a system call for each line.
    let mut styled = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
    // If this fails there is nowhere left to say so.
    _ = styled.write_all(style::with_labels(text).as_bytes());
    _ = io::stderr().write_all(&styled.into_inner());
}
