//! Checks a kernel for the editor in the book's pages, by the same rule as `warplings check`.
//!
//! The page has its own compiler, in `book/judge`, and gives this module the PTX.

mod draw;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::lesson::{Course, FIXED, Form, KernelFile, Lesson, PUBLIC_SEED, Params, SECOND, Verdict};
use crate::replay::{self, Error};
use crate::runner::{Attempt, Options, Runner};

/// One run that the reader has chosen, in the place of the whole check.
#[derive(Deserialize)]
pub struct Trial {
    /// The case to run.
    pub case: String,
    /// Values for its parameters.
    pub sizes: Params,
    /// The schedule.
    pub seed: u32,
}

/// What the page shows of a check.
#[derive(Serialize)]
pub struct Checked {
    /// The kernel's verdict.
    pub verdict: Verdict,
    /// Whether the lesson is done.
    pub passed: bool,
    /// For the marks in the editor.
    pub findings: Vec<Finding>,
    /// The cases that a [`Trial`] can choose from, with their own sizes.
    pub cases: Vec<(String, Params)>,
    /// The verdict and what it means, as HTML.
    pub headline: String,
    /// The findings, the player, the outputs and the counters, as HTML.
    pub details: String,
}

/// The course that these files make up, by their paths within it.
pub fn course(files: BTreeMap<String, Vec<u8>>) -> Result<Course, Error> {
    Ok(Course::in_memory(files)?)
}

/// The lesson as an exercise sets it. `NAME` is the first exercise and `write/NAME` the second, as in a workbook.
pub fn exercise(course: &Course, name: &str) -> Result<Lesson, Error> {
    Ok(match name.strip_prefix(SECOND) {
        Some(name) => course.lesson(name)?.for_writing(),
        None => course.lesson(name)?,
    })
}

/// The name of a lesson's second exercise, if its course has those.
pub fn second_exercise(course: &Course, lesson: &Lesson) -> Option<String> {
    course.has_second_exercises().then(|| format!("{SECOND}{}", lesson.name()))
}

/// Whether the learner writes host code too, which a page cannot run.
pub fn has_host_code(lesson: &Lesson) -> bool {
    lesson.form() != Form::Kernels
}

/// A source with its PTX, or with the findings that say why it has none.
pub fn kernel(file: &str, text: String, ptx: Result<String, Vec<Finding>>) -> KernelFile {
    match ptx {
        Ok(ptx) => KernelFile::from_ptx(file, text, ptx),
        Err(findings) => KernelFile::rejected(file, text, findings),
    }
}

/// Makes the whole check, or one trial. After each run, `on_run` is told how many of its round are done, and of how many.
pub fn check(
    lesson: &Lesson,
    kernel: KernelFile,
    trial: Option<&Trial>,
    on_run: fn(u64, u64),
) -> Result<Checked, Error> {
    let usual = Runner::new(lesson, Options { profile: true, ..Options::default() })?;
    let cases: Vec<_> = usual.problems().iter().map(|it| (it.case.name.clone(), it.own_params())).collect();
    let resized = trial.filter(|trial| !cases.contains(&(trial.case.clone(), trial.sizes.clone())));
    let resized = resized.map(|trial| lesson.resized(&trial.case, &trial.sizes)).transpose()?;
    let lesson = resized.as_ref().unwrap_or(lesson);
    let runner = match trial {
        None => usual,
        Some(Trial { case, seed, .. }) => {
            // The public inputs may be a list of values, which fits only the case's own sizes.
            let input_seed = PUBLIC_SEED + u64::from(resized.is_some());
            let (case, seed) = (Some(case.clone()), u64::from(*seed));
            Runner::new(lesson, Options { case, runs: Some(1), seed, input_seed, profile: true })?
        }
    };
    let attempt = Attempt::judge(runner, kernel, |runner, kernel| {
        let (done, planned) = (AtomicU64::new(0), runner.planned_runs());
        runner.with_progress(&|| on_run(done.fetch_add(1, Ordering::Relaxed) + 1, planned)).judge(kernel)
    })?;
    let entry = (lesson.stage(FIXED)?, &attempt.kernel, &attempt.result);
    let replays = replay::of_lesson(lesson, &attempt.options, &[entry])?;
    Ok(Checked {
        verdict: attempt.verdict(),
        passed: attempt.passed(),
        headline: draw::headline(&attempt),
        details: draw::details(lesson, &attempt, &replays),
        findings: attempt.result.summary.findings,
        cases,
    })
}
