//! kerf under the name of a driver, by a symbolic link that the user made or that a [`Detour`] has.

mod ccache;
mod detour;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::detour::Detour;
use crate::driver::{arguments, is_sycl_driver};
pub use crate::driver::{is_driver_name, is_executable};

/// Lists the programs that kerf has passed this command on to. ccache, under a driver's name, looks
/// for the next program of that name, and may find kerf again.
const PASSED_VARIABLE: &str = "KERF_PASSED_ON_TO";

/// What kerf does with a command that was meant for a driver.
pub enum Course {
    /// It runs the link of this real driver.
    Link(PathBuf),
    HandOver(Command),
    /// It fails, so that ccache compiles without its cache.
    StopCcache,
    /// No other program has the name.
    NotFound,
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// An empty entry of `PATH` is the working folder, and a bare name would be looked up again.
fn program_in(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    Path::new(".").join(folder).join(name)
}

/// kerf, which is the file `kerf`, was started as `name`.
pub fn course(name: &OsStr, args: &[OsString], kerf: &Path) -> Course {
    if ccache::stop_if_misled(args) {
        return Course::StopCcache;
    }
    let real = kerf.canonicalize().ok();
    // Another installation of kerf counts too.
    let is_kerf = |path: &PathBuf| {
        path.canonicalize()
            .is_ok_and(|path| path.file_stem() == Some("kerf".as_ref()) || Some(path) == real)
    };
    let passed = Vec::from_iter(env::var_os(PASSED_VARIABLE).iter().flat_map(env::split_paths));
    let mut all = Vec::from_iter(search_path().iter().map(|folder| program_in(folder, name)));
    all.retain(|path| is_executable(path) && !passed.contains(path));
    // What comes before kerf may be the wrapper that has called it, and must not run again.
    let own_place = all.iter().position(is_kerf).unwrap_or(0);
    all.rotate_left(own_place);
    let Some(program) = all.into_iter().find(|path| !is_kerf(path)) else {
        return Course::NotFound;
    };

    let mut command = Command::new(&program);
    let is_corrected = detour::add_corrected(&mut command, args);
    if is_sycl_driver(&program) {
        return if is_corrected { Course::HandOver(command) } else { Course::Link(program) };
    }
    command
        .envs(env::join_paths(passed.iter().chain([&program])).map(|list| (PASSED_VARIABLE, list)));
    if arguments::stop_before_linking(args) {
        let without_kerf =
            search_path().into_iter().filter(|folder| !is_kerf(&program_in(folder, name)));
        ccache::show_compiler(&mut command, without_kerf);
    }
    Course::HandOver(command)
}
