//! Why a lesson cannot be used. None of these is the fault of a kernel under test.

use std::io;

#[cfg(unix)]
use crate::toolchain::{self, CompileError};

/// Why a lesson cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A name that the course does not have.
    #[error("there is no {what} named `{name}`; {advice}")]
    Unknown {
        /// A lesson, a case or a stage.
        what: &'static str,
        /// As it was given.
        name: String,
        /// The nearest name, or all of them.
        advice: String,
    },
    /// The folder is not a course.
    #[error("{file} is missing; give --course the folder that holds lessons/, kernels/ and snapshots/")]
    NoCourse {
        /// The index that a course would have.
        file: String,
    },
    /// The course names a file that it does not have.
    #[error("{file} is missing; restore it, or take what names it out of the course")]
    Missing {
        /// The file.
        file: String,
    },
    /// A solution was asked of a course that was handed out without them.
    #[error("{file} is not in this copy of the course, which has no solutions; ask whoever handed it out")]
    Withheld {
        /// The file.
        file: String,
    },
    /// A manifest or the index is wrong.
    #[error("{file} has a mistake: {message}")]
    Invalid {
        /// The file.
        file: String,
        /// What is wrong, and where.
        message: String,
    },
    /// A snapshot is missing, damaged or out of date.
    #[error("{file} {problem}; restore it, or write it anew with `{command}`")]
    Snapshot {
        /// The file.
        file: String,
        /// What is wrong with it.
        problem: String,
        /// What would write it.
        command: String,
    },
    /// A case was asked for where it does not run.
    #[error("case `{0}` is too large for the simulator; run it with --backend cuda, or choose another")]
    GpuOnly(String),
    /// A file is there, and cannot be read.
    #[error("cannot read {file}: {source}; check the file and its permissions")]
    Read {
        /// The file.
        file: String,
        /// Why not.
        source: io::Error,
    },
    /// A file cannot be written.
    #[error("cannot write {file}: {source}; check the folder's permissions and the disk's free space")]
    Write {
        /// The file.
        file: String,
        /// Why not.
        source: io::Error,
    },
    /// The course to be changed is the one in the binary.
    #[error("the built-in course cannot be changed here; work in a checkout, or name a course with --course")]
    Embedded,
    /// A kernel has no PTX for its present text, and there is no compiler.
    #[cfg(unix)]
    #[error("{file} has changed or has host code, so it must be compiled, but {source}")]
    NoCompiler {
        /// The source.
        file: String,
        /// Why there is none.
        source: toolchain::Error,
    },
    /// The compiler gave no verdict, or rejected a source whose PTX was to be stored.
    #[cfg(unix)]
    #[error("{file}: {source}")]
    Compile {
        /// The source.
        file: String,
        /// Its text, on which to draw the findings.
        text: String,
        /// What happened.
        source: CompileError,
    },
}
