//! Why a module cannot be split.

use kerf_passes::KernelInUse;

/// Why a module cannot be split.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Device code uses a kernel.
    #[error(transparent)]
    KernelInUse(#[from] KernelInUse),
    /// The images would be wrong without work that this library does not do.
    #[error("'{symbol}' needs {work}, which kerf does not support")]
    Unsupported {
        /// The work, in words.
        work: &'static str,
        /// The function or variable that calls for it.
        symbol: String,
    },
}
