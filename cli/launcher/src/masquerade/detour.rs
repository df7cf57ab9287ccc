//! Getting beneath a wrapper that calls the driver by name.
//!
//! ```text
//! kerf run mpicxx a.o -o app          PATH=/usr/bin:/oneapi/bin
//! └ mpicxx a.o -o app                 PATH=/usr/bin:/tmp/kerf-x/oneapi/bin:/oneapi/bin
//!   └ icpx a.o -o app -lmpi           /tmp/kerf-x/oneapi/bin/icpx is kerf, which runs the link of /oneapi/bin/icpx
//! ```
//!
//! The folder of links repeats the driver's path. So a path that the wrapper derives from it, such as
//! `/tmp/kerf-x/oneapi/lib`, becomes right when its start is cut off.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

use bstr::ByteSlice;
use clap_lex::OsStrExt;

use super::{program_in, search_path};
use crate::Job;
use crate::driver::{self, arguments, is_binary, is_sycl_driver};
use crate::error::{Error, Result};
use crate::jobs::Scratch;
use crate::process::{descendants, interruption};

/// Holds the folder that stands for the root of the links' paths.
const ROOT_VARIABLE: &str = "KERF_DETOUR";

/// A `PATH` on which each name that starts a real driver leads to kerf first.
pub struct Detour {
    path: OsString,
    links: Scratch,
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
            let can_be_repeated =
                folder.has_root() && !folder.components().any(|part| part == Component::ParentDir);
            Vec::from_iter(
                driver::NAMES
                    .into_iter()
                    .filter(|name| can_be_repeated && is_sycl_driver(&program_in(folder, name))),
            )
        };
        let folders =
            Vec::from_iter(search_path().into_iter().map(|folder| (drivers_in(&folder), folder)));
        folders.iter().find(|(drivers, _)| !drivers.is_empty())?;
        let (links, mut path) = (Scratch::new(None).ok()?, Vec::new());
        for (drivers, folder) in folders {
            // The links come just before the drivers, so that whatever came first still does.
            if !drivers.is_empty() {
                let own = links.path().join(folder.strip_prefix("/").ok()?);
                if !path.contains(&own) {
                    interruption::with_signals_deferred(|_| make_links(&own, &drivers, kerf))
                        .ok()?;
                }
                path.push(own);
            }
            path.push(folder);
        }
        Some(Self { path: env::join_paths(path).ok()?, links })
    }

    /// Runs the wrapper, and stays to remove the links.
    pub fn run(self, mut wrapper: Command) -> Result<ExitStatus> {
        let _adoption = descendants::Adoption::begin();
        wrapper.env("PATH", &self.path).env(ROOT_VARIABLE, self.links.path());
        let started = interruption::with_signals_deferred(|_| wrapper.spawn());
        let ended = started.and_then(|mut child| child.wait());
        // A signal that is being passed on decides how kerf ends.
        interruption::with_signals_deferred(|_| ended)
            .map_err(Error::file("run", wrapper.get_program()))
    }
}

/// Gives a command that came through a detour its arguments, and says whether any of them, or any
/// variable, had a path of the detour.
pub(super) fn add_corrected(command: &mut Command, args: &[OsString]) -> bool {
    let root = env::var(ROOT_VARIABLE).ok().filter(|root| !root.is_empty());
    let corrected = |text: &OsStr| {
        let root = root.as_deref().filter(|root| text.contains(root))?;
        Some(OsString::from_iter(text.split(root)))
    };
    // A shell keeps the path of the last command in `_`.
    let others = env::vars_os()
        .filter(|(name, _)| !["PATH", "_", ROOT_VARIABLE].iter().any(|own| name == own));
    let variables =
        Vec::from_iter(others.filter_map(|(name, value)| Some((name, corrected(&value)?))));
    let is_corrected = !variables.is_empty() || args.iter().any(|arg| corrected(arg).is_some());
    command
        .args(args.iter().map(|arg| corrected(arg).unwrap_or_else(|| arg.clone())))
        .envs(variables);
    is_corrected
}

#[cfg(unix)]
fn make_links(folder: &Path, names: &[&str], kerf: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    names.iter().try_for_each(|name| std::os::unix::fs::symlink(kerf, folder.join(name)))
}

#[cfg(not(unix))]
fn make_links(_: &Path, _: &[&str], _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// A script that looks around in `$(dirname $(which icpx))` would not find the compiler's files there.
fn asks_where_programs_are(wrapper: &Path) -> bool {
    const LOOKUPS: [&str; 6] = ["which ", "which(", "command -v", "type -p", "type -P", "whereis "];
    const DERIVATIONS: [&str; 6] = ["dirname", "realpath", "readlink", "%/", ".parent", "/../"];
    let text = if is_binary(wrapper) { Vec::new() } else { fs::read(wrapper).unwrap_or_default() };
    let code = || text.lines().filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    let has_any =
        |words: [&str; 6]| code().any(|line| words.iter().any(|word| line.contains_str(word)));
    has_any(LOOKUPS) && has_any(DERIVATIONS)
}
