//! What the commands that judge kernels share: their flags, the course, and the exit codes of the library's errors.

use clap::ValueEnum;
use serde::Serialize;

use super::{Error, Exit, Global, print};
use crate::device::cuda;
pub(super) use crate::lesson::quoted;
use crate::lesson::{self, Course, Verdict};
use crate::report::diagnostic;
use crate::runner::{GpuError, Options};
use crate::toolchain::CompileError;

/// Which runs to make.
#[derive(clap::Args)]
pub(super) struct RunArgs {
    /// Run only this case
    #[arg(long, value_name = "C")]
    case: Option<String>,
    /// How many times to run each case [default: as the lesson says]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// The schedule of the first run; the others count up from it. 0 is the most like hardware
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Picks the data. 0 gives the story's own numbers
    #[arg(long, value_name = "S", default_value_t = lesson::PUBLIC_SEED)]
    input_seed: u64,
    /// Show what each source line costs
    #[arg(long)]
    profile: bool,
}

impl RunArgs {
    pub(super) fn options(&self) -> Options {
        let Self { ref case, runs, seed, input_seed, profile } = *self;
        Options { case: case.clone(), runs, seed, input_seed, profile }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

pub(super) fn print_json(value: &impl Serialize) -> Result<(), Error> {
    print(&(serde_json::to_string_pretty(value).map_err(Error::no_verdict)? + "\n"))
}

impl Global {
    /// The course that `--course` names, or else the built-in one. A workbook has no say: see [`Self::course_here`].
    pub(super) fn course(&self) -> Result<Course, Error> {
        Ok(self.course.as_deref().map_or_else(Course::built_in, Course::open)?)
    }

    /// A `warplings` command on the same course, quoted so that it can be pasted into a shell.
    pub(super) fn command(&self, words: &[&str]) -> String {
        let course = self.course.as_ref().map(|folder| folder.to_string_lossy());
        let course = course.iter().flat_map(|folder| ["--course", folder]);
        ["warplings"].iter().chain(words).copied().chain(course).map(quoted).collect::<Vec<_>>().join(" ")
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Correct => Self::Success,
            Verdict::Undecided => Self::NoVerdict,
            _ => Self::Fault,
        }
    }
}

impl From<lesson::Error> for Error {
    fn from(error: lesson::Error) -> Self {
        match &error {
            lesson::Error::Compile { source: CompileError::Rejected(findings), file, text } => {
                let source = |name: &str| (name == file).then(|| text.clone());
                let drawn: String = findings.iter().map(|finding| diagnostic::render_plain(finding, &source)).collect();
                Self { exit: Exit::Fault, message: format!("{error}\n{}", drawn.trim_end()) }
            }
            lesson::Error::NoCompiler { .. } | lesson::Error::Compile { .. } => Self::no_verdict(error),
            _ => Self::usage(error),
        }
    }
}

impl From<cuda::Error> for Error {
    fn from(error: cuda::Error) -> Self {
        Self::no_verdict(error)
    }
}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        match error {
            GpuError::Lesson(error) => error.into(),
            GpuError::Device(error) => error.into(),
        }
    }
}
