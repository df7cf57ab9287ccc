//! The report of `--timings`.

use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::files::output;
use crate::report::wording;

/// When the work started, and then when each phase ended.
static MARKS: Mutex<Vec<(&str, Instant)>> = Mutex::new(Vec::new());

fn marks() -> MutexGuard<'static, Vec<(&'static str, Instant)>> {
    MARKS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn start() {
    finished("");
}

/// Ends a phase, which began where the one before it ended.
pub fn finished(phase: &'static str) {
    marks().push((phase, Instant::now()));
}

pub fn report(threads: usize) {
    finished("write");
    let marks = marks();
    let phases = marks.windows(2).map(|pair| (pair[1].0, pair[1].1 - pair[0].1));
    let mut text = String::new();
    for (phase, time) in phases.chain([("total", marks[0].1.elapsed())]) {
        text += &format!("{phase:28}{:8.3} s\n", time.as_secs_f64());
    }
    let peak =
        peak_kib().map_or("unknown".to_owned(), |kib| format!("{:8} MiB", kib.div_ceil(1024)));
    let threads = wording::count(threads, "thread");
    output::to_stderr(&format!("{text}{:28}{peak}, on {threads}\n", "peak memory"));
}

/// Only Linux tells it. `getrusage` would count the memory of the program that started kerf.
fn peak_kib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
