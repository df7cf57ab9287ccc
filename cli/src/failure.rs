//! Why a command stops early, and how it says so.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kerf_launcher::naming::reason;

use crate::files::output;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// Build scripts and tests match upstream's sentences, so those are kept to the letter.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The command has nothing left to do: it printed its help, or nobody reads its output.
    #[error("finished")]
    Finished,
    /// The command has printed its answer, and that was no.
    #[error("no")]
    Negative,
    /// A complete message, which does not get the tool's name in front.
    #[error("{0}")]
    Verbatim(String),
    #[error("{0}")]
    Usage(String),
    #[error("{input}: error: Could not open input file: {}", reason(.error))]
    Read { input: String, error: io::Error },
    #[error("{input}: error: the input is larger than the limit of 4 GiB")]
    TooLarge { input: String },
    #[error("{input}: error: {problem}")]
    Malformed { input: String, problem: String },
    #[error("{input}:{line}:{column}: error: {message}\n{excerpt}")]
    Syntax { input: String, line: usize, column: usize, message: String, excerpt: String },
    #[error("error opening the file '{}': {}", .path.display(), reason(.error))]
    Create { path: PathBuf, error: io::Error },
    #[error("error writing the file '{}': {}", .path.display(), reason(.error))]
    Write { path: PathBuf, error: io::Error },
    #[error("error creating the directory '{}': {}", .path.display(), reason(.error))]
    CreateDirectory { path: PathBuf, error: io::Error },
    #[error("error reading the directory '{}': {}", .path.display(), reason(.error))]
    List { path: PathBuf, error: io::Error },
    #[error("error removing the file '{}': {}", .path.display(), reason(.error))]
    Remove { path: PathBuf, error: io::Error },
    #[error("error: writing '{}' would overwrite the input '{}'", .path.display(), .input.display())]
    OverwritesInput { path: PathBuf, input: PathBuf },
    #[error("{}{}{}", split_error_label(.0), .0, split_error_advice(.0))]
    Split(#[from] kerf_splitter::Error),
    #[error("error: {0}")]
    Link(#[from] kerf_ir::LinkError),
    #[error("error: the linked module is invalid: {0}")]
    InvalidLink(kerf_ir::VerifyError),
    #[error("error: {0}: {1}")]
    Pass(&'static str, kerf_passes::PassError),
    #[error("error: image {image} cannot become SPIR-V: {refusal}")]
    Refused { image: String, refusal: kerf_spirv::Refusal },
    #[error("error: {0}")]
    Table(#[from] kerf_splitter::TableError),
    #[error("error: {0}")]
    Launcher(#[from] kerf_launcher::Error),
    #[error("error: cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Upstream starts these sentences without a label.
fn split_error_label(error: &kerf_splitter::Error) -> &'static str {
    use kerf_splitter::Error::{InvokeSimdAcrossImages, NotOneModule, SharedImageScope};
    if matches!(error, SharedImageScope { .. } | InvokeSimdAcrossImages | NotOneModule) {
        ""
    } else {
        "error: "
    }
}

fn split_error_advice(error: &kerf_splitter::Error) -> &'static str {
    match error {
        kerf_splitter::Error::EsimdLowering { .. } => {
            "; link with 'kerf run', which leaves that step to the compiler's own tool"
        }
        _ => "",
    }
}

impl Failure {
    pub fn malformed(input: String, problem: impl ToString) -> Self {
        Self::Malformed { input, problem: problem.to_string() }
    }

    pub fn usage(problem: impl std::fmt::Display) -> Self {
        Self::Usage(format!("error: {problem}"))
    }

    pub fn report(self, tool: &str) -> ExitCode {
        match self {
            Self::Finished => return ExitCode::SUCCESS,
            Self::Negative => {}
            Self::Verbatim(ref message) => output::to_stderr(&format!("{}\n", message.trim_end())),
            _ => output::to_stderr(&format!("{tool}: {self}\n")),
        }
        if let Self::Launcher(error) = self { error.exit_code().into() } else { ExitCode::FAILURE }
    }
}
