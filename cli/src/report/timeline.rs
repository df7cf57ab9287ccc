//! The reports of `kerf run --timings` and `--trace`.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use kerf_launcher::Span;
use serde_json::json;

use crate::report::wording;

/// A row for each kind of step, and the total.
pub fn table(spans: &[Span], total: Duration) -> String {
    let mut rows = IndexMap::<&str, (Duration, IndexSet<&str>)>::new();
    for span in spans.iter().filter(|span| span.worker.is_none()) {
        let (time, remarks) = rows.entry(&span.name).or_default();
        *time += span.length;
        remarks.insert(&span.remark);
    }
    rows.insert("total", (total, IndexSet::new()));
    let line = |(name, (time, remarks)): (&str, (Duration, IndexSet<&str>))| {
        let line =
            format!("{name:12}{:8.3} s  {}", time.as_secs_f64(), wording::joined(remarks, "; "));
        line.trim_end().to_owned() + "\n"
    };
    rows.into_iter().map(line).collect()
}

/// In the Trace Event Format, which Perfetto and Chrome show.
pub fn trace(spans: &[Span]) -> serde_json::Value {
    let event = |span: &Span| {
        let (category, thread) = span.worker.map_or(("step", 0), |number| ("job", number + 1));
        json!({
            "name": span.name, "cat": category, "ph": "X", "pid": std::process::id(), "tid": thread,
            "ts": span.start.as_micros() as u64, "dur": span.length.as_micros() as u64,
            "args": { "detail": span.remark },
        })
    };
    json!({ "traceEvents": Vec::from_iter(spans.iter().map(event)), "displayTimeUnit": "ms" })
}
