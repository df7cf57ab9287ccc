//! When each step and job of a link ran, for `--timings` and `--trace`.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::json;

pub struct Timeline {
    start: Instant,
    spans: Mutex<Vec<Span>>,
}

struct Span {
    name: String,
    lane: Lane,
    start: Duration,
    length: Duration,
    remark: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// The steps of the plan, one after the other.
    Steps,
    Worker(usize),
}

impl Timeline {
    pub fn new() -> Self {
        Self { start: Instant::now(), spans: Mutex::default() }
    }

    /// Records what began at `start` and ends now.
    pub fn record(&self, name: &str, lane: Lane, start: Instant, remark: String) {
        let span = Span {
            name: name.into(),
            lane,
            start: start - self.start,
            length: start.elapsed(),
            remark,
        };
        self.spans.lock().unwrap_or_else(PoisonError::into_inner).push(span);
    }

    /// A line for each step, and the total.
    pub fn table(&self) -> String {
        let line = |name: &str, time: Duration, remark: &str| {
            format!("{name:28}{:8.3} s  {remark}", time.as_secs_f64()).trim_end().to_owned() + "\n"
        };
        let spans = self.spans.lock().unwrap_or_else(PoisonError::into_inner);
        let steps = spans.iter().filter(|it| it.lane == Lane::Steps);
        String::from_iter(steps.map(|it| line(&it.name, it.length, &it.remark)))
            + &line("total", self.start.elapsed(), "")
    }

    /// In the Trace Event Format, which Perfetto and Chrome show.
    pub fn trace(&self) -> serde_json::Value {
        let event = |span: &Span| {
            let (category, thread) = match span.lane {
                Lane::Steps => ("step", 0),
                Lane::Worker(number) => ("job", number + 1),
            };
            json!({
                "name": span.name, "cat": category, "ph": "X", "pid": std::process::id(), "tid": thread,
                "ts": span.start.as_micros() as u64, "dur": span.length.as_micros() as u64,
                "args": { "detail": span.remark },
            })
        };
        let spans = self.spans.lock().unwrap_or_else(PoisonError::into_inner);
        json!({ "traceEvents": Vec::from_iter(spans.iter().map(event)), "displayTimeUnit": "ms" })
    }
}
