//! The stock tools by name, and the step that each does.

use std::path::Path;

use crate::jobs::tool_name;
use crate::{Job, StepKind};

pub const BUNDLER: &str = "clang-offload-bundler";
pub const TO_BITCODE: &str = "spirv-to-ir-wrapper";
pub const LINK: &str = "llvm-link";
pub const POST_LINK: &str = "sycl-post-link";
pub const TABLE: &str = "file-table-tform";
pub const FOREACH: &str = "llvm-foreach";
pub const WRAPPER: &str = "clang-offload-wrapper";
pub const NEW_DRIVER: &str = "clang-linker-wrapper";

/// For a loop, the program that it runs.
pub fn program_of(job: &Job) -> &Path {
    let looped =
        job.args.iter().skip_while(|arg| *arg != "--").nth(1).filter(|_| job.name() == FOREACH);
    looped.map_or(&job.program, Path::new)
}

pub fn kind_of(job: &Job) -> StepKind {
    match tool_name(program_of(job)) {
        BUNDLER | TO_BITCODE | "clang-offload-deps" => StepKind::Unbundle,
        LINK => StepKind::Link,
        POST_LINK | TABLE => StepKind::Split,
        "llvm-spirv" => StepKind::Translate,
        "ocloc" | "opencl-aot" => StepKind::Compile,
        WRAPPER => StepKind::Wrap,
        "lld" | "mold" => StepKind::HostLink,
        // As in `ld.gold` and `x86_64-linux-gnu-ld`.
        tool if tool.split(['-', '.']).any(|part| part == "ld") => StepKind::HostLink,
        _ => StepKind::Other,
    }
}

pub fn compiles_host_code(job: &Job) -> bool {
    ["llc", "clang"].contains(&job.name())
}
