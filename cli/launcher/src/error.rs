//! Why a link fails.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use crate::naming::reason;

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a link or an operation on the cache failed. It displays as one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tool of the link failed.
    #[error("{tool} failed{} with {status}", .image.as_ref().map_or(String::new(), |image| format!(" for {image}")))]
    Job {
        /// The tool's name.
        tool: String,
        /// The image that it worked on, as `file.cpp: kernel`.
        image: Option<String>,
        /// How it ended.
        status: ExitStatus,
    },
    /// A file could not be read, written or run.
    #[error("cannot {action} '{}': {}", .path.display(), reason(.error))]
    File {
        /// What was tried, such as `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A variable has a value that makes no sense.
    #[error("{0}")]
    Setting(String),
    /// Under [`Settings::check_cache`](crate::Settings::check_cache), a tool contradicts the cache.
    #[error("{tool} gives another result than the cache had for {image}")]
    WrongEntry {
        /// The tool's name.
        tool: String,
        /// The image, as `file.cpp: kernel`.
        image: String,
    },
    /// kerf cannot go on, though the driver may. [`run`](crate::run) hands the command over instead.
    #[error("{0}")]
    Stuck(String),
    /// No threads could be started.
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Error {
    pub(crate) fn file(
        action: &'static str,
        path: impl Into<PathBuf>,
    ) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::File { action, path: path.into(), error }
    }

    /// The exit status that the driver would have. It passes a job's status on, but gives 1 for those
    /// that mean a crash: 70, 126, 127 and any above 128.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Job { status, .. }
                if let Some(code @ (1..=69 | 71..=125 | 128)) = status.code() =>
            {
                code as u8
            }
            _ => 1,
        }
    }
}
