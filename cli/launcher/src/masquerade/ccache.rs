//! Keeping ccache from taking kerf for the compiler.
//!
//! ccache knows a compiler by the size and the time of its file. If that file is kerf's link, ccache
//! goes on giving the old compiler's objects after the real one has changed.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const SEARCH_PATH_VARIABLE: &str = "CCACHE_PATH";
/// ccache shows what is written to this descriptor, and does not store it.
const MESSAGES_VARIABLE: &str = "UNCACHED_ERR_FD";

const ADVICE: &str = "kerf: note: ccache cannot see the compiler behind kerf, so this file is not cached; \
    set CCACHE_COMPILERCHECK='%compiler% --version'\n";

/// For a compilation that kerf passes on, perhaps to ccache.
pub(super) fn show_compiler(command: &mut Command, folders: impl Iterator<Item = PathBuf>) {
    if env::var_os(SEARCH_PATH_VARIABLE).is_none() {
        command.envs(env::join_paths(folders).map(|list| (SEARCH_PATH_VARIABLE, list)));
    }
}

/// Whether ccache has called kerf to preprocess a file, and goes by kerf's own file. The user is told if so.
pub(super) fn stop_if_misled(args: &[OsString]) -> bool {
    let Some(descriptor) =
        env::var(MESSAGES_VARIABLE).ok().filter(|_| args.iter().any(|arg| arg == "-E"))
    else {
        return false;
    };
    let Some(ccache) = parent().filter(|program| program.ends_with("ccache")) else { return false };
    let check = Command::new(ccache).args(["--get-config", "compiler_check"]).output();
    let is_misled =
        check.is_ok_and(|check| matches!(check.stdout.trim_ascii(), b"mtime" | b"content"));
    if is_misled {
        let messages = fs::File::options().append(true).open(format!("/dev/fd/{descriptor}"));
        _ = messages.and_then(|mut messages| messages.write_all(ADVICE.as_bytes()));
    }
    is_misled
}

fn parent() -> Option<PathBuf> {
    #[cfg(unix)]
    return fs::read_link(format!("/proc/{}/exe", std::os::unix::process::parent_id())).ok();
    #[cfg(not(unix))]
    return None;
}
