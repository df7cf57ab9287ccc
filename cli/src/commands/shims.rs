//! `kerf shims`

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::{STAND_INS, llvm_link};
use crate::failure::{Failure, Result};
use crate::files::output;

/// Put the upstream tools' names for kerf in a directory, for the compiler driver's -B
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kerf shims kerf-tools\n  icpx -fsycl -B kerf-tools *.o -o app")]
pub struct Shims {
    /// The directory; it is created if need be
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Also put the name llvm-link there
    #[arg(long)]
    llvm_link: bool,
}

impl Shims {
    pub fn run(self) -> Result {
        let Self { directory, llvm_link } = self;
        fs::create_dir_all(&directory)
            .map_err(|error| Failure::CreateDirectory { path: directory.clone(), error })?;
        let wanted = STAND_INS
            .iter()
            .filter(|stand_in| llvm_link || stand_in.command != llvm_link::COMMAND.command);
        for program in wanted.filter_map(|stand_in| stand_in.program) {
            let path = directory.join(program).with_extension(env::consts::EXE_EXTENSION);
            install(&path).map_err(|error| Failure::Create { path, error })?;
        }
        output::to_stdout(|out| {
            writeln!(out, "To link through kerf: icpx -fsycl -B {} ...", directory.display())
        })
    }
}

/// Replaces an earlier shim, but never another program: the directory may be a toolchain's own.
fn install(path: &Path) -> io::Result<()> {
    let kerf = env::current_exe()?;
    if let Ok(old) = path.symlink_metadata() {
        if old.is_file() && path.canonicalize()? == kerf.canonicalize()? {
            // This path is the running kerf. Replacing it would leave only a link to itself.
            return Ok(());
        }
        let links_to_kerf =
            fs::read_link(path).is_ok_and(|target| target.file_name() == kerf.file_name());
        if !links_to_kerf && fs::read(path)? != fs::read(&kerf)? {
            return Err(io::Error::other(
                "another program has this name; remove it or choose an empty directory",
            ));
        }
        fs::remove_file(path)?;
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(kerf, path);
    // Elsewhere a link takes privileges.
    #[cfg(not(unix))]
    fs::copy(kerf, path).map(drop)
}
