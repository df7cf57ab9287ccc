//! A progress bar that only appears on a terminal, and only once the work has proved long.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(300);

/// Counts images. Dropping it clears the bar.
pub struct Progress {
    bar: ProgressBar,
    reveal: Once,
}

impl Progress {
    pub fn new(images: usize) -> Self {
        let style = ProgressStyle::with_template("{msg}{wide_bar} {pos}/{len} images, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(images as u64), ProgressDrawTarget::hidden())
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, reveal: Once::new() }
    }

    pub fn labelled(label: &str, images: usize) -> Self {
        let progress = Self::new(images);
        progress.bar.set_message(format!("{label} "));
        progress
    }

    pub fn advance(&self) {
        self.reveal_if_due();
        self.bar.inc(1);
    }

    /// Also keeps the bar current while a long job runs.
    pub fn set(&self, done: usize) {
        self.reveal_if_due();
        self.bar.set_position(done as u64);
        self.bar.tick();
    }

    fn reveal_if_due(&self) {
        if !self.reveal.is_completed() && self.bar.elapsed() > DELAY {
            self.reveal.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
    }
}
