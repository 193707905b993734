//! A learner's folder: the files of their exercises, how far they have come, and what counts as a pass.
//!
//! ```text
//! NAME.cu, write/NAME.cu       a lesson's exercises
//! tasks/                       what to do in each
//! backups/                     what was replaced
//! .warplings/workbook.toml     which course it follows
//! .warplings/given.toml        what the course has put here
//! .warplings/progress.toml     passes and hints
//! ```

mod disk;
mod error;
mod exercise;
mod files;
mod hints;
mod progress;
mod prose;
mod saves;
mod settings;
mod supply;
pub(crate) mod view;

use std::path::{Path, PathBuf};

pub(crate) use crate::runner::{Attempt, second_round};
pub(crate) use error::Error;
pub(crate) use exercise::Exercise;
pub(crate) use files::State;
pub(crate) use progress::Progress;
pub(crate) use saves::Saves;
pub(crate) use supply::Supplied;

use crate::lesson::Course;
use settings::Settings;

/// The folder that marks a workbook, and holds what is not the learner's to edit.
const OWN_FOLDER: &str = ".warplings";

/// A workbook, with the course that it follows.
#[derive(Clone, Debug)]
pub(crate) struct Workbook {
    /// Relative to the working folder where it can be, so that findings name files as the learner would.
    root: PathBuf,
    course: Course,
    /// Of the exercises, in order.
    names: Vec<String>,
}

impl Workbook {
    /// The workbook that the working folder is in. A course that was `named` must be the one that it follows.
    pub fn find(named: Option<&Path>) -> Result<Self, Error> {
        let root = Self::enclosing().ok_or(Error::NotFound)?;
        let course = Settings::read(&root)?.course(&root, named)?;
        Ok(Self { root, names: Exercise::names(&course), course })
    }

    /// The way up from the working folder to the nearest workbook.
    pub fn enclosing() -> Option<PathBuf> {
        let depth = std::env::current_dir().ok()?.ancestors().position(Settings::are_in)?;
        Some(std::iter::repeat_n("..", depth).collect())
    }

    /// Makes `root` a workbook, with no exercises yet. If it is one already, it keeps to its course.
    pub fn create(root: &Path, named: Option<&Path>) -> Result<Self, Error> {
        let course = match named {
            _ if Settings::are_in(root) => Settings::read(root)?.course(root, named)?,
            Some(folder) => Course::open(folder)?,
            None => Course::built_in()?,
        };
        if named.is_some() || !Settings::are_in(root) {
            Settings::write(root, &course, named)?;
        }
        Ok(Self { root: root.into(), names: Exercise::names(&course), course })
    }

    pub fn course(&self) -> &Course {
        &self.course
    }

    /// The file that the learner edits in an exercise.
    pub fn file(&self, exercise: &str) -> PathBuf {
        self.root.join(format!("{exercise}.cu"))
    }

    /// The file that says what to do in an exercise.
    pub fn task(&self, exercise: &str) -> PathBuf {
        self.root.join(format!("tasks/{exercise}.md"))
    }
}
