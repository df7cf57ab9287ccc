//! kerf under the name of a driver, by a symbolic link that the user made or that kerf makes for a wrapper.
//!
//! ```text
//! kerf run mpicxx a.o -o app          PATH=/usr/bin:/oneapi/bin
//! └ mpicxx a.o -o app                 PATH=/usr/bin:/tmp/kerf-x/1:/oneapi/bin
//!   └ icpx a.o -o app -lmpi           /tmp/kerf-x/1/icpx is kerf, which runs the link of /oneapi/bin/icpx
//! ```

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

use bstr::ByteSlice;

use crate::driver::{self, is_binary, is_sycl_driver};
use crate::error::{Error, Result};
use crate::jobs::Scratch;
use crate::process::{descendants, interruption};
use crate::{Job, driver::arguments};

/// Lists the programs that kerf has passed this command on to. ccache, under a driver's name, looks
/// for the next program of that name, and may find kerf again.
const PASSED_VARIABLE: &str = "KERF_PASSED_ON_TO";

pub use crate::driver::{is_driver_name, is_executable};

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// The program that a driver's name would start if kerf did not stand in its place.
pub struct Behind {
    pub program: PathBuf,
    /// For its environment, if it is not run by kerf.
    pub variable: Option<(&'static str, OsString)>,
}

pub fn find_behind(name: &OsStr, kerf: &Path) -> Option<Behind> {
    let real = kerf.canonicalize().ok();
    // Another installation of kerf counts too, and a wrapper must not run again beneath itself.
    let is_kerf = |path: &PathBuf| {
        path.canonicalize()
            .is_ok_and(|path| path.file_stem() == Some("kerf".as_ref()) || Some(path) == real)
    };
    let passed = Vec::from_iter(env::var_os(PASSED_VARIABLE).iter().flat_map(env::split_paths));
    let mut all = Vec::from_iter(
        search_path().into_iter().map(|folder| Path::new(".").join(folder).join(name)),
    );
    all.retain(|path| is_executable(path) && !passed.contains(path));
    let own_place = all.iter().position(is_kerf).unwrap_or(0);
    all.rotate_left(own_place);
    let program = all.into_iter().find(|path| !is_kerf(path))?;
    let variable =
        env::join_paths(passed.iter().chain([&program])).ok().filter(|_| !is_sycl_driver(&program));
    Some(Behind { program, variable: variable.map(|list| (PASSED_VARIABLE, list)) })
}

/// A `PATH` on which each name that starts a real driver leads to kerf first.
pub struct Detour {
    path: OsString,
    _links: Scratch,
}

impl Detour {
    /// `None` if kerf cannot or must not get beneath this command.
    pub fn for_wrapper(wrapper: &Job, kerf: &Path) -> Option<Self> {
        if !arguments::seem_to_link(&wrapper.args)
            || asks_where_programs_are(&driver::locate(&wrapper.program)?)
        {
            return None;
        }
        let drivers_in = |folder: &PathBuf| {
            Vec::from_iter(
                driver::NAMES
                    .into_iter()
                    .filter(|name| is_sycl_driver(&Path::new(".").join(folder).join(name))),
            )
        };
        let folders =
            Vec::from_iter(search_path().into_iter().map(|folder| (drivers_in(&folder), folder)));
        folders.iter().find(|(drivers, _)| !drivers.is_empty())?;
        let (links, mut path) = (Scratch::new(None).ok()?, Vec::new());
        for (position, (drivers, folder)) in folders.into_iter().enumerate() {
            // The links come just before the drivers, so that whatever came first still does.
            if !drivers.is_empty() {
                let own = links.path().join(position.to_string());
                interruption::with_signals_deferred(|_| make_links(&own, &drivers, kerf)).ok()?;
                path.push(own);
            }
            path.push(folder);
        }
        Some(Self { path: env::join_paths(path).ok()?, _links: links })
    }

    /// Runs the wrapper, and stays to remove the links.
    pub fn run(self, mut wrapper: Command) -> Result<ExitStatus> {
        let _adoption = descendants::Adoption::begin();
        let started =
            interruption::with_signals_deferred(|_| wrapper.env("PATH", &self.path).spawn());
        let ended = started.and_then(|mut child| child.wait());
        // A signal that is being passed on decides how kerf ends.
        interruption::with_signals_deferred(|_| ended)
            .map_err(Error::file("run", wrapper.get_program()))
    }
}

#[cfg(unix)]
fn make_links(folder: &Path, names: &[&str], kerf: &Path) -> io::Result<()> {
    fs::create_dir(folder)?;
    names.iter().try_for_each(|name| std::os::unix::fs::symlink(kerf, folder.join(name)))
}

#[cfg(not(unix))]
fn make_links(_: &Path, _: &[&str], _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// A script with `-L$(dirname $(which icpx))/../lib` would get kerf's folder in place of the compiler's.
fn asks_where_programs_are(wrapper: &Path) -> bool {
    const LOOKUPS: [&str; 6] = ["which ", "which(", "command -v", "type -p", "type -P", "whereis "];
    const DERIVATIONS: [&str; 6] = ["dirname", "realpath", "readlink", "%/", ".parent", "/../"];
    let text = if is_binary(wrapper) { Vec::new() } else { fs::read(wrapper).unwrap_or_default() };
    let code = || text.lines().filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    let has_any =
        |words: [&str; 6]| code().any(|line| words.iter().any(|word| line.contains_str(word)));
    has_any(LOOKUPS) && has_any(DERIVATIONS)
}
