//! Checks exercises on other threads, so that keys and saves are still noticed meanwhile.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use crate::cli::Error;
use crate::cli::learning::judge;
use crate::lesson::Lesson;
use crate::toolchain::Toolchain;
use crate::workbook::Attempt;

/// A check cannot be stopped halfway. One that a save has overtaken may run on beside its successor, but an editor
/// that saves at every keystroke must not start a compiler for each.
const MOST_AT_ONCE: usize = 2;

type Outcome = Result<Attempt, Error>;

pub(super) struct Checker {
    toolchain: Toolchain,
    waiting: Option<(Lesson, PathBuf)>,
    wanted: Option<JoinHandle<Outcome>>,
    overtaken: Vec<JoinHandle<Outcome>>,
}

impl Checker {
    pub fn new(toolchain: Toolchain) -> Self {
        Self { toolchain, waiting: None, wanted: None, overtaken: Vec::new() }
    }

    /// Asks for a check, in place of any that is under way.
    pub fn start(&mut self, lesson: &Lesson, file: PathBuf) {
        self.cancel();
        self.waiting = Some((lesson.clone(), file));
    }

    pub fn cancel(&mut self) {
        self.waiting = None;
        self.overtaken.extend(self.wanted.take());
    }

    pub fn is_busy(&self) -> bool {
        self.waiting.is_some() || self.wanted.is_some()
    }

    /// The outcome of the last check asked for, once it is there.
    pub fn poll(&mut self) -> Option<Outcome> {
        self.overtaken.retain(|check| !check.is_finished());
        if let Some((lesson, file)) = self.waiting.take_if(|_| self.overtaken.len() < MOST_AT_ONCE) {
            let toolchain = self.toolchain.clone();
            self.wanted = Some(thread::spawn(move || judge(&toolchain, &lesson, &file)));
        }
        let joined = self.wanted.take_if(|check| check.is_finished())?.join();
        Some(joined.unwrap_or_else(|_| Err(Error::no_verdict("the check broke down; please report this kernel"))))
    }
}
