//! Showing what a link says while it runs.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use kerf_launcher::Event;

use crate::files::output;
use crate::process::progress::Progress;

pub struct Console {
    /// The name with which messages start.
    tool: &'static str,
    progress: Mutex<Option<Progress>>,
}

impl Console {
    pub fn new(tool: &'static str) -> Self {
        Self { tool, progress: Mutex::default() }
    }

    pub fn show(&self, event: Event<'_>) {
        let say = |label, text: &dyn std::fmt::Display| {
            output::to_stderr(&format!("{}: {label}{text}\n", self.tool))
        };
        match event {
            Event::Note(text) => say("note: ", &text),
            Event::Warning(text) => say("warning: ", &text),
            Event::Explanation(text) => say("", &text),
            Event::Failure(error) => say("error: ", &error),
            Event::Printed { stdout, stderr } => {
                // As for the tool itself, a closed stream is no reason to fail.
                _ = io::stdout().write_all(stdout).and_then(|()| io::stdout().flush());
                _ = io::stderr().write_all(stderr);
            }
            Event::Progress { tool, done, total } => {
                let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
                match done < total {
                    true => {
                        progress.get_or_insert_with(|| Progress::labelled(tool, total)).set(done)
                    }
                    false => *progress = None,
                }
            }
            _ => {}
        }
    }
}
