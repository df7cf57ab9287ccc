//! Files that go again, after an error or a signal, unless they are kept.

use std::fs;
use std::path::PathBuf;

use kerf_launcher::process::interruption::{self, Cleanup, Registry};

pub struct Provisional {
    path: PathBuf,
    /// `None` once the file is kept.
    cleanup: Option<Cleanup>,
}

impl Provisional {
    /// Takes charge of a file that was just made.
    pub fn new(path: PathBuf, registry: &Registry) -> Self {
        let doomed = path.clone();
        Self { path, cleanup: Some(registry.on_signal(move |_| _ = fs::remove_file(doomed))) }
    }

    /// Keeps all of them, or none if a signal came first.
    pub fn keep(files: Vec<Self>) {
        interruption::with_signals_deferred(|_| {
            files.into_iter().for_each(|mut file| file.cleanup = None)
        });
    }
}

impl Drop for Provisional {
    fn drop(&mut self) {
        if let Some(cleanup) = self.cleanup.take() {
            // In one step, or a signal could remove a file that another process has made since.
            interruption::with_signals_deferred(|_| {
                _ = fs::remove_file(&self.path);
                drop(cleanup);
            });
        }
    }
}
