//! The learner's own files: putting them there, telling how far each has come, and starting one again.

use std::path::{Path, PathBuf};

use super::settings::is_same;
use super::{Error, Progress, Workbook, disk};
use crate::lesson::{Digest, FIXED, Lesson, STARTER};
use crate::toolchain::Source;

const README: &str = include_str!("README.md");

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
    /// Writes whichever files are missing, and gives the exercises among them. It replaces nothing.
    pub fn fill(&self, lessons: &[Lesson]) -> Result<Vec<PathBuf>, Error> {
        let mut added = Vec::new();
        for lesson in lessons {
            disk::create(&self.task(lesson.name()), task_page(lesson)?.as_bytes())?;
            let file = self.exercise(lesson.name());
            if disk::create(&file, starter(lesson)?.as_bytes())? {
                added.push(file);
            }
            // An editor needs the course's headers too, though `check` takes those from the course.
            let others = lesson.stage_sources(lesson.stage(STARTER)?)?.others;
            for (path, bytes) in others.iter().filter(|(path, _)| !path.starts_with("..")) {
                disk::create(&self.root.join(path), bytes)?;
            }
        }
        disk::create(&self.root.join("README.md"), README.as_bytes())?;
        Ok(added)
    }

    /// Puts a lesson's starter back and forgets its pass and hints. Gives the backup, if there was work to keep.
    pub fn reset(&self, lesson: &Lesson) -> Result<Option<PathBuf>, Error> {
        let (file, starter) = (self.exercise(lesson.name()), starter(lesson)?);
        self.progress()?;
        let work = disk::read(&file)?.filter(|work| work != starter.as_bytes());
        let backup = work.map(|work| self.back_up(lesson.name(), &work)).transpose()?;
        disk::replace(&file, starter.as_bytes())?;
        self.forget(lesson.name())?;
        Ok(backup)
    }

    fn back_up(&self, lesson: &str, work: &[u8]) -> Result<PathBuf, Error> {
        let mut number = 1;
        loop {
            let backup = self.root.join(format!("backups/{lesson}-{number}.cu"));
            if disk::create(&backup, work)? {
                return Ok(backup);
            }
            number += 1;
        }
    }

    /// Whether a file is a lesson's exercise, by whatever path.
    pub fn is_exercise(&self, lesson: &str, file: &Path) -> bool {
        is_same(&self.exercise(lesson), file)
    }

    /// The path of a lesson's exercise, which must be there.
    pub fn present_exercise(&self, lesson: &str) -> Result<PathBuf, Error> {
        let file = self.exercise(lesson);
        if file.exists() { Ok(file) } else { Err(Error::NoExercise { file, lesson: lesson.into() }) }
    }

    pub fn state(&self, lesson: &Lesson, progress: &Progress) -> State {
        match (self.fingerprint(lesson.name()), progress.passed(lesson.name())) {
            (None, _) => State::Missing,
            (Some(now), Some(passed)) if now == passed => State::Done,
            (Some(now), _) if starter(lesson).is_ok_and(|text| fingerprint(&text) == now) => State::Untouched,
            (_, Some(_)) => State::Changed,
            (_, None) => State::Started,
        }
    }

    pub fn is_done(&self, lesson: &str, progress: &Progress) -> bool {
        progress.passed(lesson).is_some_and(|passed| self.fingerprint(lesson).as_deref() == Some(passed))
    }

    /// The fingerprint of a lesson's exercise, if it can be read.
    pub(super) fn fingerprint(&self, lesson: &str) -> Option<String> {
        Source::read(&self.exercise(lesson)).ok().map(|source| fingerprint(&source.text()))
    }
}

/// Stands for a text, whatever line ends an editor or git has given it.
pub(super) fn fingerprint(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').trim_end().lines();
    lines.fold(Digest::default(), |digest, line| digest.bytes(line.as_bytes())).to_string()
}

fn starter(lesson: &Lesson) -> Result<String, Error> {
    Ok(lesson.source(lesson.stage(STARTER)?)?)
}

/// The task is not a comment in the exercise, whose lines then keep the numbers that the book gives them.
fn task_page(lesson: &Lesson) -> Result<String, Error> {
    let (name, manifest) = (lesson.name(), lesson.manifest());
    let (title, summary, task) = (&manifest.title, manifest.summary.trim(), manifest.task.trim());
    let plan = lesson.plan(lesson.stage(FIXED)?).text();
    Ok(format!(
        "# {name}: {title}\n\n{summary}\n\nEdit `{name}.cu`.\n\n{task}\n\n\
         ## How it is launched\n\n```cuda\n{plan}\n```\n"
    ))
}
