//! Why a workbook cannot be used.

use std::io;
use std::path::PathBuf;

use crate::lesson;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("this folder is not in a workbook; go to yours, or make one with `warplings init`")]
    NotFound,
    #[error("this workbook follows another course, \"{0}\"; leave out --course, or `init` a new folder")]
    OtherCourse(String),
    #[error(
        "this workbook's course is no longer in {}; if it has moved, run `warplings init --course DIR` in the workbook",
        .0.display()
    )]
    CourseGone(PathBuf),
    #[error("{} is missing; `warplings reset {exercise}` brings back the starter", file.display())]
    NoExercise { file: PathBuf, exercise: String },
    #[error("{} has version {version}, which this warplings cannot read; upgrade warplings", file.display())]
    Newer { file: PathBuf, version: u32 },
    #[error("{} is damaged ({problem}); {advice}", file.display())]
    Damaged { file: PathBuf, problem: String, advice: &'static str },
    #[error("cannot read {}: {source}; check the file and its permissions", file.display())]
    Read { file: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}; check the folder's permissions and the disk's free space", file.display())]
    Write { file: PathBuf, source: io::Error },
    #[error(transparent)]
    Lesson(#[from] lesson::Error),
}
