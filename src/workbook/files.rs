//! The learner's own files: telling how far each has come, and starting one again.

use std::path::{Path, PathBuf};

use super::settings::is_same;
use super::{Error, Exercise, Progress, Workbook, disk};
use crate::lesson::Digest;
use crate::toolchain::Source;

/// How far an exercise has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Missing,
    /// It is still the starter.
    Untouched,
    Started,
    /// It passed, and has been edited since.
    Changed,
    Done,
}

impl Workbook {
    /// Puts an exercise's starter back and forgets its pass and hints. Gives the backup, if there was work to keep.
    pub fn reset(&self, exercise: &Exercise) -> Result<Option<PathBuf>, Error> {
        let (file, starter) = (self.file(exercise.name()), exercise.starter()?);
        self.progress()?;
        let work = disk::read(&file)?.filter(|work| work != starter.as_bytes());
        let backup = work.map(|work| self.back_up(exercise.name(), "cu", &work)).transpose()?;
        disk::replace(&file, starter.as_bytes())?;
        self.forget(exercise.name())?;
        Ok(backup)
    }

    pub(super) fn back_up(&self, stem: &str, ending: &str, work: &[u8]) -> Result<PathBuf, Error> {
        let mut number = 1;
        loop {
            let backup = self.root.join(format!("backups/{stem}-{number}.{ending}"));
            if disk::create(&backup, work)? {
                return Ok(backup);
            }
            number += 1;
        }
    }

    /// The exercise whose file this is, by whatever path.
    pub fn exercise_in(&self, file: &Path) -> Option<&str> {
        let is_it = |own: PathBuf| own == file || is_same(&own, file);
        self.names.iter().map(String::as_str).find(|name| is_it(self.file(name)))
    }

    /// The path of an exercise, which must be there.
    pub fn present_file(&self, exercise: &str) -> Result<PathBuf, Error> {
        let file = self.file(exercise);
        if file.exists() { Ok(file) } else { Err(Error::NoExercise { file, exercise: exercise.into() }) }
    }

    pub fn state(&self, exercise: &Exercise, progress: &Progress) -> State {
        match (self.fingerprint(exercise.name()), progress.passed(exercise.name())) {
            (None, _) => State::Missing,
            (Some(now), Some(passed)) if now == passed => State::Done,
            (Some(now), _) if exercise.starter().is_ok_and(|text| fingerprint(&text) == now) => State::Untouched,
            (_, Some(_)) => State::Changed,
            (_, None) => State::Started,
        }
    }

    pub fn is_done(&self, exercise: &str, progress: &Progress) -> bool {
        progress.passed(exercise).is_some_and(|passed| self.fingerprint(exercise).as_deref() == Some(passed))
    }

    /// The fingerprint of an exercise's file, if it can be read.
    pub(super) fn fingerprint(&self, exercise: &str) -> Option<String> {
        Source::read(&self.file(exercise)).ok().map(|source| fingerprint(&source.text()))
    }
}

/// Stands for a text, whatever line ends an editor or git has given it.
pub(super) fn fingerprint(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').trim_end().lines();
    lines.fold(Digest::default(), |digest, line| digest.bytes(line.as_bytes())).to_string()
}
