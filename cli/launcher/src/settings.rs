//! The user's choices for a link.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::StepKind;

/// How to run a link. The cache is chosen by the environment: see [`Cache::open`](crate::Cache::open).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The most jobs and threads at once. By default there is one for each free core.
    pub jobs: Option<NonZeroUsize>,
    /// Whether each miss is [explained](crate::Event::Explanation).
    pub explain: bool,
    /// Whether the cache is neither read nor written.
    pub no_cache: bool,
    /// Whether the tools run on hits as well, so that a wrong entry is an error.
    pub check_cache: bool,
    /// Whether the remote cache gets no new results.
    pub remote_read_only: bool,
    /// Whether a large image stays whole ahead of time.
    pub no_subdivide: bool,
    /// The steps that the compiler's own tools do, although kerf could.
    pub stock: Vec<StepKind>,
    /// The words that come before each per-image job that missed, such as `srun -n1`.
    pub job_prefix: Vec<OsString>,
    /// Where the folder of temporary files is made.
    pub temp_dir: Option<PathBuf>,
    /// Whether images lose the debug info that they do not use.
    pub prune_debug_info: bool,
    /// Whether the kernels that use one `device_image_scope` variable share an image.
    pub merge_image_scope: bool,
}
