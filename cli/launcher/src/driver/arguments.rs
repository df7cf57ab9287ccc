//! What a compiler's arguments show without asking it. A wrong guess here only loses kerf's gain.

use std::ffi::OsString;
use std::path::Path;

use clap_lex::OsStrExt;

const STOP_BEFORE_LINKING: [&str; 7] = ["-c", "-E", "-S", "-M", "-MM", "-fsyntax-only", "-###"];
/// With one of these, even a compilation may link device code. Each is a prefix.
const LINK_DEVICE_CODE_EARLY: [&str; 3] = ["-fno-sycl-rdc", "-fno-gpu-rdc", "-fsycl-link"];
const INPUT_EXTENSIONS: [&str; 6] = ["o", "a", "cpp", "cc", "cxx", "c"];

pub fn stop_before_linking(args: &[OsString]) -> bool {
    args.iter().any(|arg| STOP_BEFORE_LINKING.iter().any(|option| arg == option))
}

pub fn link_no_device_code(args: &[OsString]) -> bool {
    stop_before_linking(args)
        && !args.iter().any(|arg| LINK_DEVICE_CODE_EARLY.iter().any(|start| arg.starts_with(start)))
}

/// Whether they look like those of a link, and not like those of `cmake` or `make`, which would
/// store where they found the driver.
pub fn seem_to_link(args: &[OsString]) -> bool {
    let is_input = |arg: &OsString| {
        Path::new(arg)
            .extension()
            .is_some_and(|found| INPUT_EXTENSIONS.iter().any(|known| found == *known))
    };
    !stop_before_linking(args)
        && args.iter().any(|arg| arg == "-o" || arg.starts_with("@") || is_input(arg))
}
