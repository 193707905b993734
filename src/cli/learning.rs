//! What the learner's commands share: finding the workbook, the exercise that is meant, and the width of the screen.

use std::io;
use std::path::Path;

use colored::Colorize;

use super::checking::note;
use super::{Error, Global, eprint};
use crate::lesson::{Course, Lesson};
use crate::report::printable;
use crate::report::table::{WIDTH, counted};
use crate::runner::Runner;
use crate::toolchain::{Source, Toolchain};
use crate::workbook::{self, Attempt, Exercise, Supplied, Workbook};

/// Below this, filling prose to the screen does more harm than letting the terminal wrap it.
const NARROWEST: usize = 30;

impl Global {
    /// The workbook that the working folder is in.
    pub(super) fn workbook(&self) -> Result<Workbook, Error> {
        Ok(Workbook::find(self.course.as_deref()).inspect(catch_up)?)
    }

    /// The same, for commands that also work outside one. A workbook of another course is not theirs to touch.
    pub(super) fn workbook_if_any(&self) -> Result<Option<Workbook>, Error> {
        match Workbook::find(self.course.as_deref()) {
            Err(workbook::Error::NotFound | workbook::Error::OtherCourse(_)) => Ok(None),
            found => Ok(Some(found.inspect(catch_up)?)),
        }
    }

    /// The course that `--course` names, or else the one that the enclosing workbook follows, or else the built-in one.
    pub(super) fn course_here(&self) -> Result<Course, Error> {
        self.workbook_if_any()?.map_or_else(|| self.course(), |workbook| Ok(workbook.course().clone()))
    }
}

/// Gives a workbook what is new in its course. If that fails, the exercises that it has still work.
fn catch_up(workbook: &Workbook) {
    let news = match workbook.catch_up() {
        Ok(Supplied { exercises, tasks: 0 }) if exercises.is_empty() => return,
        Ok(Supplied { exercises, tasks }) => format!(
            "the course has changed: added {}, and updated {}. Your code and your progress are kept.",
            counted(exercises.len() as u64, "exercise"),
            counted(tasks, "task")
        ),
        Err(workbook::Error::Lesson(_)) => return,
        Err(error) => format!("the workbook could not be brought up to date with its course: {error}"),
    };
    eprint(&note(&printable(&news)));
}

/// The exercise with this name or file, or else the one that the learner is on.
pub(super) fn exercise_meant(workbook: &Workbook, name: Option<&str>) -> Result<Exercise, Error> {
    let name = match name {
        Some(name) => workbook.exercise_in(Path::new(name)).or(lesson_of_file(name)).unwrap_or(name),
        None => workbook
            .current(&workbook.progress()?)
            .ok_or_else(|| Error::usage("every exercise is done; name the one that you mean"))?,
    };
    Ok(Exercise::load(workbook.course(), name)?)
}

/// The whole check of a file, with nothing shown meanwhile.
pub(super) fn judge(toolchain: &Toolchain, lesson: &Lesson, file: &Path) -> Result<Attempt, Error> {
    let kernel = lesson.compile_answer(toolchain, lesson.gather_around(file, Source::read(file)?)?)?;
    Ok(Attempt::judge(Runner::new(lesson, Default::default())?, kernel, |runner, kernel| runner.judge(kernel))?)
}

/// The lesson that a name like `max.cu` stands for, since that is what a shell completes `max` to.
pub(super) fn lesson_of_file(name: &str) -> Option<&str> {
    let path = Path::new(name);
    path.extension().filter(|extension| extension.eq_ignore_ascii_case("cu")).and(path.file_stem()?.to_str())
}

/// The columns for prose, asked for each time since the terminal may have been resized.
pub(super) fn width() -> usize {
    let columns = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col.into());
    if columns < NARROWEST { WIDTH } else { WIDTH.min(columns) }
}

/// Says that progress was not kept, which is no reason to hold back a verdict or a hint.
pub(super) fn warn_if_unsaved(saved: Result<(), workbook::Error>) {
    if let Err(error) = saved {
        eprint(&format!(
            "{} your progress was not saved: {}\n",
            "warning:".yellow().bold(),
            printable(&error.to_string())
        ));
    }
}

impl From<workbook::Error> for Error {
    fn from(error: workbook::Error) -> Self {
        match error {
            workbook::Error::Lesson(error) => error.into(),
            other => Self::usage(other),
        }
    }
}
