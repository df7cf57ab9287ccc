//! The command line of `clang-linker-wrapper`: its own options, `--linker-path=`, and the host link's.

use std::ffi::OsStr;

use clap_lex::OsStrExt;

use crate::Job;
use crate::front_end::tools::NEW_DRIVER;

/// These follow from options of the command that the old driver honours too.
const KNOWN: [&str; 15] = [
    "host-triple",
    "triple",
    "opt-level",
    "device-debug",
    "sycl-device-libraries",
    "sycl-device-library-location",
    "sycl-post-link-options",
    "sycl-allow-device-image-dependencies",
    "sycl-backend-compile-options",
    "sycl-target-link-options",
    "llvm-spirv-options",
    "cpu-tool-arg",
    "gpu-tool-arg",
    "should-extract",
    "cuda-path",
];

/// The driver puts these of the wrapper's options after the host link's.
const KNOWN_AT_END: [&str; 3] = ["compress", "compression-level", "wrapper-jobs"];

/// How the wrapper's options start. A user can put one among the host link's with `-Wl,`.
const OWN_STARTS: [&str; 18] = [
    "sycl",
    "no-sycl",
    "use-sycl",
    "no-use-sycl",
    "device-",
    "wrapper-",
    "offload-",
    "save-temps",
    "dry-run",
    "linker-",
    "bitcode-",
    "builtin-bitcode",
    "embed-bitcode",
    "override-image",
    "print-wrapped",
    "ptxas",
    "pass-remarks",
    "mllvm",
];

/// The name and the value of an option.
fn option(arg: &OsStr) -> Option<(&str, &str)> {
    let text = arg.to_str()?.strip_prefix('-')?.trim_start_matches('-');
    Some(text.split_once('=').unwrap_or((text, "")))
}

/// The host link, if the wrapper is asked for nothing that kerf does not know.
pub(super) fn host_link(job: &Job) -> Result<Job, String> {
    let linker = job
        .args
        .iter()
        .enumerate()
        .find_map(|(position, arg)| Some((position, arg.strip_prefix("--linker-path=")?)));
    let (position, program) = linker.ok_or(format!("{NEW_DRIVER} names no linker"))?;
    let (own, rest) = (&job.args[..position], &job.args[position + 1..]);
    let is_known = |(name, value): (&str, &str)| {
        let is_level = |word: &str| word.starts_with("-O") || word.starts_with("-g");
        KNOWN.contains(&name)
            || (name == "device-compiler" && value.rsplit('=').next().is_some_and(is_level))
    };
    let is_own = |(name, _): (&str, &str)| {
        KNOWN.contains(&name) || OWN_STARTS.iter().any(|start| name.starts_with(start))
    };

    let mut args = Vec::from_iter(rest.iter().skip_while(|arg| *arg == "--").cloned());
    args.retain(|arg| !option(arg).is_some_and(|(name, _)| KNOWN_AT_END.contains(&name)));
    let unknown = own.iter().find(|arg| !option(arg).is_some_and(is_known));
    match unknown.or(args.iter().find(|arg| option(arg).is_some_and(is_own))) {
        Some(arg) => {
            Err(format!("kerf does not know the option '{}' of {NEW_DRIVER}", arg.display()))
        }
        None => Ok(Job { program: program.into(), args }),
    }
}
