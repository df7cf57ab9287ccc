//! Writing files and the standard streams.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process;

use crate::failure::{Failure, Result};
use crate::report::style;

/// Whether a path stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes a file in place, at the least cost. For the files that only a later table makes known.
pub fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut file =
        File::create(path).map_err(|error| Failure::Create { path: path.into(), error })?;
    write(&mut file).map_err(|error| Failure::Write { path: path.into(), error })
}

/// Writes standard output for `-`, or else a file that is replaced completely or not at all.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    if is_standard_stream(path) {
        return to_stdout(write);
    }
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|it| !it.is_file()) {
        // Renaming would replace the device or pipe itself.
        return create(path, write);
    }

    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let temporary = target.with_file_name(format!(".kerf-{}.tmp", process::id()));
    let mut file =
        File::create(&temporary).map_err(|error| Failure::Create { path: path.into(), error })?;
    let written = write(&mut file)
        .and_then(|()| old.map_or(Ok(()), |old| file.set_permissions(old.permissions())));
    drop(file);
    written.and_then(|()| fs::rename(&temporary, &target)).map_err(|error| {
        _ = fs::remove_file(&temporary);
        Failure::Write { path: path.into(), error }
    })
}

/// Removes the file that an earlier run left at `path`, if there is one.
pub fn remove_stale(path: &Path) -> Result {
    if is_standard_stream(path) || !fs::symlink_metadata(path).is_ok_and(|it| it.is_file()) {
        return Ok(());
    }
    fs::remove_file(path).map_err(|error| Failure::Write { path: path.into(), error })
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
    // If this fails there is nowhere left to say so.
    _ = anstream::stderr().write_all(style::with_labels(text).as_bytes());
}
