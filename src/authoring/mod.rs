//! A teacher's own course: starting one, proving that it keeps its promises, and copying it for students.

mod audit;
mod handout;
mod scaffold;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use audit::{Audit, unlisted_lessons};
pub(crate) use handout::Handout;
pub(crate) use scaffold::{EXAMPLE, add_lesson, new_course};

use crate::lesson::{self, write_atomically};

/// Why a course cannot be made or copied.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{} is already there, and nothing was changed; {advice}", path.display())]
    Exists { path: PathBuf, advice: &'static str },
    #[error("{0}")]
    Name(String),
    #[error(transparent)]
    Lesson(#[from] lesson::Error),
}

/// Texts, by their paths within a course.
type Texts = Vec<(String, String)>;

fn write(root: &Path, texts: &Texts) -> Result<(), Error> {
    texts.iter().try_for_each(|(path, text)| {
        let file = root.join(path);
        write_atomically(&file, text).map_err(|source| unwritable(&file, source))
    })
}

fn unwritable(file: &Path, source: io::Error) -> Error {
    lesson::Error::Write { file: file.display().to_string(), source }.into()
}
