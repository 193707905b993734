//! A workbook of buggy and fixed CUDA kernels, and the simulator that explains them.
//!
//! Most people want the `warplings` command and its manual. This library is for programs that judge kernels themselves,
//! such as a grader of your own or a web page.
//!
//! A [`Course`] is a list of [`Lesson`]s. A [`Runner`] runs a [`KernelFile`] on the lesson's cases under many schedules, and
//! compares each output with the CPU's. Its [`StageResult`] holds a [`Verdict`] and the [`Finding`]s that explain it.
//!
//! ```
//! use warplings::{Course, Kind, Options, Runner, Verdict};
//!
//! let lesson = Course::built_in()?.lesson("histogram")?;
//! let runner = Runner::new(&lesson, Options { runs: Some(2), ..Options::default() })?;
//!
//! // A lesson stores the PTX of its own kernels, so this needs no compiler and no GPU.
//! let buggy = lesson.kernel(lesson.stage("buggy")?)?;
//! let result = runner.judge(&buggy)?;
//! let race = &result.summary.findings[0];
//! assert_eq!(race.kind, Kind::DataRace);
//! print!("{}", warplings::render_plain(race, &|_file| Some(buggy.text().to_owned())));
//!
//! let fixed = lesson.kernel(lesson.stage("fixed")?)?;
//! assert_eq!(runner.judge(&fixed)?.summary.verdict, Verdict::Correct);
//! # Ok::<(), warplings::Error>(())
//! ```
//!
//! To judge a kernel of your own, give its PTX to [`KernelFile::from_ptx`]. Make the PTX with `nvcc -ptx -lineinfo`, so that
//! findings have lines.
//!
//! All of this also builds for `wasm32-unknown-unknown`.

// Some helpers have no caller there, since the commands are left out. The Unix build still reports what is really unused.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

#[doc(inline)]
pub use {
    finding::{Element, Finding, Kind, Location, Severity, Thread},
    lesson::{Course, Error, KernelFile, Lesson, Stage, Verdict},
    report::diagnostic::render_plain,
    runner::{CaseResult, Options, Runner, StageResult, Summary},
};

// The modules, from the bottom up: each imports only those before it. The public ones were released, so their items keep
// compiling, but the published documentation leaves them out. They are hidden only there, because cargo-semver-checks
// stops checking what is hidden. What needs processes or a terminal is built only for Unix.

mod cpp;

#[cfg_attr(docsrs, doc(hidden))]
pub mod ptx;

#[cfg_attr(docsrs, doc(hidden))]
pub mod finding;

#[cfg_attr(docsrs, doc(hidden))]
pub mod sim;

#[cfg_attr(docsrs, doc(hidden))]
pub mod analysis;

#[cfg_attr(docsrs, doc(hidden))]
pub mod device;

#[cfg(unix)]
mod dwarf;

#[cfg(unix)]
#[cfg_attr(docsrs, doc(hidden))]
pub mod toolchain;

#[cfg(unix)]
#[cfg_attr(docsrs, doc(hidden))]
pub mod program;

#[cfg_attr(docsrs, doc(hidden))]
pub mod lesson;

#[cfg_attr(docsrs, doc(hidden))]
pub mod runner;

#[cfg(unix)]
#[cfg_attr(docsrs, doc(hidden))]
pub mod mutation;

// This one is public only for the book's preprocessor.
#[doc(hidden)]
pub mod replay;

#[cfg_attr(docsrs, doc(hidden))]
pub mod report;

// This one is public only for the judge in the book's pages.
#[doc(hidden)]
pub mod site;

#[cfg(unix)]
mod workbook;

#[cfg(unix)]
mod authoring;

#[cfg(unix)]
mod grade;

#[cfg(unix)]
#[cfg_attr(docsrs, doc(hidden))]
pub mod cli;

mod compat;
