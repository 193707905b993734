//! A progress bar on stderr. It shows only at a terminal, and only once the work has turned out to be long.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);

/// Clears itself when it is dropped.
pub(super) struct Progress(ProgressBar);

impl Progress {
    pub(super) fn new(label: &str, steps: u64) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(Some(steps), ProgressDrawTarget::hidden());
        Self(bar.with_style(style).with_message(label.to_owned()).with_finish(ProgressFinish::AndClear))
    }

    /// Counts one step, from any thread.
    pub(super) fn step(&self) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(1);
    }
}
