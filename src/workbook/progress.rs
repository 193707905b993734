//! `progress.toml`: which text passed each lesson, how many hints were shown, and where the learner is.
//!
//! A pass belongs to a text and not to a lesson, so an exercise that was broken after passing is not counted as done.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::exercises::fingerprint;
use super::{Attempt, Error, OWN_FOLDER, Workbook, disk};
use crate::lesson::{Lesson, Verdict};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    /// The lesson last worked on.
    current: Option<String>,
    /// Lessons that have left the course stay here, in case they come back.
    #[serde(rename = "lesson", skip_serializing_if = "BTreeMap::is_empty")]
    lessons: BTreeMap<String, Record>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// The fingerprint of the text that passed.
    passed: Option<String>,
    hints: usize,
}

impl Progress {
    pub(super) fn passed(&self, lesson: &str) -> Option<&str> {
        self.lessons.get(lesson)?.passed.as_deref()
    }

    pub(super) fn hints(&self, lesson: &str) -> usize {
        self.lessons.get(lesson).map_or(0, |record| record.hints)
    }
}

impl Workbook {
    pub fn progress(&self) -> Result<Progress, Error> {
        disk::load(&self.progress_file(), "delete it: your kernels are safe, and `warplings watch` checks them again")
    }

    /// The lesson last worked on if it is not done, or else the next that is not. `None` means that all are done.
    pub fn current(&self, progress: &Progress) -> Option<&str> {
        self.round_from(progress.current.as_deref()).find(|name| !self.is_done(name, progress))
    }

    /// The first lesson after this one that is not done, going round to the start.
    pub fn next_after(&self, lesson: &str, progress: &Progress) -> Option<&str> {
        self.round_from(Some(lesson)).skip(1).find(|name| !self.is_done(name, progress))
    }

    fn round_from(&self, lesson: Option<&str>) -> impl Iterator<Item = &str> + use<'_> {
        let names = self.course.names();
        let (before, after) = names.split_at(names.iter().position(|name| Some(&**name) == lesson).unwrap_or(0));
        after.iter().chain(before).map(String::as_str)
    }

    /// Notes that the learner has turned to a lesson.
    pub fn turn_to(&self, lesson: &str) -> Result<(), Error> {
        self.update(|progress| progress.current = Some(lesson.into()))
    }

    /// Notes how a lesson's exercise fared. Any failure takes a pass away, and only a whole check gives one.
    pub fn record(&self, lesson: &str, attempt: &Attempt) -> Result<(), Error> {
        self.update(|progress| {
            progress.current = Some(lesson.into());
            let record = progress.lessons.entry(lesson.into()).or_default();
            if attempt.passed() {
                record.passed = Some(fingerprint(attempt.kernel.text()));
            } else if !matches!(attempt.verdict(), Verdict::Correct | Verdict::Undecided) {
                record.passed = None;
            }
        })
    }

    /// How many of a lesson's hints to show now, which is one more than last time, and whether that was noted.
    pub fn take_hint(&self, lesson: &Lesson) -> (usize, Result<(), Error>) {
        let mut shown = 1;
        let noted = self.update(|progress| {
            let record = progress.lessons.entry(lesson.name().into()).or_default();
            shown = record.hints.saturating_add(1);
            record.hints = shown.min(lesson.manifest().hints.len());
        });
        (shown, noted)
    }

    pub(super) fn forget(&self, lesson: &str) -> Result<(), Error> {
        self.update(|progress| drop(progress.lessons.remove(lesson)))
    }

    /// Reads, changes and writes under a lock, so that two commands at once keep each other's changes.
    fn update(&self, change: impl FnOnce(&mut Progress)) -> Result<(), Error> {
        // Some network mounts have no locks. The write is still whole there.
        let _lock = File::create(self.root.join(OWN_FOLDER).join("lock")).and_then(|file| file.lock().map(|()| file));
        let before = self.progress()?;
        let mut after = before.clone();
        change(&mut after);
        after.lessons.retain(|_, record| *record != Record::default());
        if after == before { Ok(()) } else { disk::store(&self.progress_file(), &after) }
    }

    fn progress_file(&self) -> PathBuf {
        self.root.join(OWN_FOLDER).join("progress.toml")
    }
}
