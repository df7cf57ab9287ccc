//! When each step and job of a link ran.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Collects the [`Span`]s of a link. Its clock starts when it is made.
#[derive(Debug)]
pub struct Timeline {
    start: Instant,
    spans: Mutex<Vec<Span>>,
}

/// One step of a link, or one job within a step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The [kind of step](crate::StepKind), or the tool of a job.
    pub name: String,
    /// For a job, the number of the worker that ran it.
    pub worker: Option<usize>,
    /// When it began.
    pub start: Duration,
    /// How long it took.
    pub length: Duration,
    /// For a step, who did it or how many images hit. For a job, its image.
    pub remark: String,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { start: Instant::now(), spans: Mutex::default() }
    }
}

impl Timeline {
    /// Records what began at `start` and ends now.
    pub(crate) fn record(&self, name: &str, worker: Option<usize>, start: Instant, remark: String) {
        let (length, start) = (start.elapsed(), start - self.start);
        let span = Span { name: name.into(), worker, start, length, remark };
        self.spans.lock().unwrap_or_else(PoisonError::into_inner).push(span);
    }

    /// The spans, in the order in which they ended.
    pub fn into_spans(self) -> Vec<Span> {
        self.spans.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
