//! Puts the course's files into a workbook, and keeps it up to date when the course changes.
//!
//! `given.toml` remembers what was handed over. That tells a new exercise from one that the learner has deleted, and
//! an old task from one that they have written notes in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files::fingerprint;
use super::{Error, Exercise, OWN_FOLDER, Workbook, disk};
use crate::lesson::manifest_path;

const README: &str = include_str!("README.md");

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Given {
    /// The fingerprint of the course's manifests and of the names of its exercises.
    course: String,
    /// The fingerprint of each exercise's task page.
    tasks: BTreeMap<String, String>,
}

/// What a workbook has gained.
#[derive(Default)]
pub(crate) struct Supplied {
    pub exercises: Vec<PathBuf>,
    /// How many task pages were replaced by newer ones.
    pub tasks: u64,
}

impl Workbook {
    /// Writes whichever files are missing. It replaces none of the learner's code.
    pub fn fill(&self) -> Result<Supplied, Error> {
        let supplied = self.supply(self.given(), true)?;
        disk::create(&self.root.join("README.md"), README.as_bytes())?;
        Ok(supplied)
    }

    /// If the course has changed, adds its new exercises and renews its tasks.
    pub fn catch_up(&self) -> Result<Supplied, Error> {
        let given = self.given();
        if given.course == self.course_fingerprint()? { Ok(Supplied::default()) } else { self.supply(given, false) }
    }

    fn supply(&self, mut given: Given, restore_deleted: bool) -> Result<Supplied, Error> {
        let mut supplied = Supplied::default();
        for exercise in Exercise::all(&self.course)? {
            let (name, page) = (exercise.name(), exercise.task_page()?);
            let before = given.tasks.insert(name.into(), fingerprint(&page));
            supplied.tasks += u64::from(self.renew_task(name, &page, before.as_deref())?);
            if before.is_none() || restore_deleted {
                if disk::create(&self.file(name), exercise.starter()?.as_bytes())? {
                    supplied.exercises.push(self.file(name));
                }
                for (path, bytes) in exercise.companions()? {
                    disk::create(&self.root.join(path), &bytes)?;
                }
            }
        }
        disk::store(&self.given_file(), &Given { course: self.course_fingerprint()?, ..given })?;
        Ok(supplied)
    }

    /// Says whether an older page was replaced. One that may hold the learner's notes goes to the backups first.
    fn renew_task(&self, exercise: &str, page: &str, given: Option<&str>) -> Result<bool, Error> {
        let (file, new) = (self.task(exercise), fingerprint(page));
        let Some(bytes) = disk::read(&file)? else { return disk::create(&file, page.as_bytes()).map(|_| false) };
        let present = fingerprint(&String::from_utf8_lossy(&bytes));
        if present == new || given == Some(&new) {
            return Ok(false);
        }
        if given != Some(&present) {
            self.back_up(&format!("tasks/{exercise}"), "md", &bytes)?;
        }
        disk::replace(&file, page.as_bytes()).map(|()| true)
    }

    fn course_fingerprint(&self) -> Result<String, Error> {
        let mut text = self.names.join("\n");
        for lesson in self.course.names() {
            text += &self.course.required_file(&manifest_path(lesson))?;
        }
        Ok(fingerprint(&text))
    }

    /// With no record, or a damaged one, every exercise counts as new. That loses nothing.
    fn given(&self) -> Given {
        disk::load(&self.given_file(), "").unwrap_or_default()
    }

    fn given_file(&self) -> PathBuf {
        self.root.join(OWN_FOLDER).join("given.toml")
    }
}
