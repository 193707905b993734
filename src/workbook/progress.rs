//! `progress.toml`: which text passed each exercise, how many hints were shown, and where the learner is.
//!
//! A pass belongs to a text, so an exercise that was broken after passing is not counted as done.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files::fingerprint;
use super::{Attempt, Error, OWN_FOLDER, Workbook, disk};
use crate::lesson::Verdict;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    /// The exercise last worked on.
    current: Option<String>,
    /// Exercises that have left the course stay here, in case they come back.
    #[serde(rename = "lesson", skip_serializing_if = "BTreeMap::is_empty")]
    exercises: BTreeMap<String, Record>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// The fingerprint of the text that passed.
    passed: Option<String>,
    /// How many hints were shown.
    hints: usize,
    /// Which they were, if that is known.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    shown: BTreeSet<usize>,
}

impl Record {
    /// More hints than any lesson has.
    const MOST_HINTS: usize = 1_000;

    fn shown_hints(&self) -> BTreeSet<usize> {
        if self.shown.is_empty() { (0..self.hints.min(Self::MOST_HINTS)).collect() } else { self.shown.clone() }
    }
}

impl Progress {
    pub fn passed(&self, exercise: &str) -> Option<&str> {
        self.exercises.get(exercise)?.passed.as_deref()
    }

    pub(super) fn hints(&self, exercise: &str) -> usize {
        self.exercises.get(exercise).map_or(0, |record| record.hints)
    }
}

impl Workbook {
    pub fn progress(&self) -> Result<Progress, Error> {
        disk::load(&self.progress_file(), "delete it: your kernels are safe, and `warplings watch` checks them again")
    }

    /// The exercise last worked on if it is not done, or else the next that is not. `None` means that all are done.
    pub fn current(&self, progress: &Progress) -> Option<&str> {
        self.round_from(progress.current.as_deref()).find(|name| !self.is_done(name, progress))
    }

    /// The first exercise after this one that is not done, going round to the start.
    pub fn next_after(&self, exercise: &str, progress: &Progress) -> Option<&str> {
        self.round_from(Some(exercise)).skip(1).find(|name| !self.is_done(name, progress))
    }

    fn round_from(&self, exercise: Option<&str>) -> impl Iterator<Item = &str> + use<'_> {
        let names = &self.names;
        let (before, after) = names.split_at(names.iter().position(|name| Some(&**name) == exercise).unwrap_or(0));
        after.iter().chain(before).map(String::as_str)
    }

    /// Notes that the learner has turned to an exercise.
    pub fn turn_to(&self, exercise: &str) -> Result<(), Error> {
        self.update(|progress| progress.current = Some(exercise.into()))
    }

    /// Notes how an exercise fared. Any failure takes a pass away, and only a whole check gives one.
    pub fn record(&self, exercise: &str, attempt: &Attempt) -> Result<(), Error> {
        self.update(|progress| {
            progress.current = Some(exercise.into());
            let record = progress.exercises.entry(exercise.into()).or_default();
            if attempt.passed() {
                record.passed = Some(fingerprint(attempt.kernel.text()));
            } else if !matches!(attempt.verdict(), Verdict::Correct | Verdict::Undecided) {
                record.passed = None;
            }
        })
    }

    /// Notes the first of these hints that has not been shown. Gives those shown before, and whether it was noted.
    pub(super) fn note_hint(&self, exercise: &str, fitting: &[usize]) -> (BTreeSet<usize>, Result<(), Error>) {
        let mut before = BTreeSet::new();
        let noted = self.update(|progress| {
            let record = progress.exercises.entry(exercise.into()).or_default();
            before = record.shown_hints();
            let mut shown = before.clone();
            shown.extend(fitting.iter().find(|index| !before.contains(index)));
            (record.hints, record.shown) = (shown.len(), shown);
        });
        (before, noted)
    }

    pub(super) fn forget(&self, exercise: &str) -> Result<(), Error> {
        self.update(|progress| drop(progress.exercises.remove(exercise)))
    }

    /// Reads, changes and writes under a lock, so that two commands at once keep each other's changes.
    fn update(&self, change: impl FnOnce(&mut Progress)) -> Result<(), Error> {
        // Some network mounts have no locks. The write is still whole there.
        let _lock = File::create(self.root.join(OWN_FOLDER).join("lock")).and_then(|file| file.lock().map(|()| file));
        let before = self.progress()?;
        let mut after = before.clone();
        change(&mut after);
        after.exercises.retain(|_, record| *record != Record::default());
        if after == before { Ok(()) } else { disk::store(&self.progress_file(), &after) }
    }

    fn progress_file(&self) -> PathBuf {
        self.root.join(OWN_FOLDER).join("progress.toml")
    }
}
