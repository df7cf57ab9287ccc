//! What a link has to say while it runs. The library itself prints nothing.

use crate::Error;

/// Gets the events of a link, from any of its threads.
pub type Reporter<'a> = dyn Fn(Event<'_>) + Sync + 'a;

/// Something for the user to see. A text is one line, without a line break.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Why something is slower than it could be.
    Note(&'a str),
    /// Something that may need attention.
    Warning(&'a str),
    /// Under [`Settings::explain`](crate::Settings::explain), why a tool had to run.
    Explanation(&'a str),
    /// What the driver or a tool wrote to its two streams, or wrote when its result was cached.
    Printed {
        /// Its standard output.
        stdout: &'a [u8],
        /// Its standard error.
        stderr: &'a [u8],
    },
    /// One of several failures. The last is the result of the link.
    Failure(&'a Error),
    /// How far a tool has come with its images. It is repeated while a long job runs.
    Progress {
        /// The tool's name.
        tool: &'a str,
        /// How many images are done.
        done: usize,
        /// How many there are.
        total: usize,
    },
}
