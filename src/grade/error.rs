//! Why a whole class cannot be graded. What is wrong with one student's work is never an error: it is in their mark.

use std::io;
use std::path::{Path, PathBuf};

use crate::lesson;
use crate::toolchain::CompileError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot read {}: {cause}; check the path", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}; choose another place", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    /// A file that the teacher gave is not what it should be. `why` goes on from its name, and says what to do.
    #[error("{} {why}", path.display())]
    Refused { path: PathBuf, why: String },
    #[error("these parts do not make one run: {0}")]
    Parts(String),
    #[error("the lesson `{lesson}` cannot be graded: {why}; `warplings course check` shows what to fix")]
    Ungradable { lesson: String, why: String },
    #[error("this format holds one student's results, and there are {0}; give one student's work, with --student NAME")]
    NotOneStudent(usize),
    #[error("the zip carries this very program, and Gradescope runs x86-64 Linux; make it on such a machine")]
    WrongPlatform,
    #[error(
        "`{0}` runs students' host code, and this system cannot confine it, which needs Linux 5.13 with Landlock and \
         seccomp; grade on another machine, or pass --unconfined to let that code do all that you can do here"
    )]
    CannotConfine(String),
    #[error(transparent)]
    Lesson(#[from] lesson::Error),
    #[error(transparent)]
    Compiler(#[from] CompileError),
}

impl Error {
    pub fn unreadable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Unreadable { path: path.into(), cause }
    }

    pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Unwritable { path: path.into(), cause }
    }

    pub fn refused(path: &Path, why: impl Into<String>) -> Self {
        Self::Refused { path: path.into(), why: why.into() }
    }
}
