//! Replays a lesson's stages or a learner's kernel, each on a case that shows what is wrong with it.

use super::run::Run;
use super::threads::can_follow;
use super::{Error, Replay, Selection, Subject, compare, each_error};
use crate::analysis::{History, Recording};
use crate::finding::Finding;
use crate::lesson::{Kernel, Lesson, Problem, Stage, Type};
use crate::ptx::Encoding;
use crate::runner::{CaseResult, Options, Runner, StageResult};

/// A tiny case runs in milliseconds, so many seeds can be tried.
const SEEDS: u64 = 32;

/// A kernel's result on the simulator, and the stage whose plan launched it.
pub(crate) type Entry<'a> = (&'a Stage, &'a Kernel, &'a StageResult);

/// The replays of each error of one kernel, or of the first fault of each of several.
pub(crate) fn of_lesson(lesson: &Lesson, options: &Options, entries: &[Entry<'_>]) -> Result<Vec<Replay>, Error> {
    let runner = Runner::new(lesson, options.clone())?;
    for (first, (.., result)) in entries.iter().enumerate() {
        let Some(usual) = failing_case(result) else { continue };
        let mut subjects = Vec::new();
        for &(stage, kernel, result) in &entries[first..] {
            let case = failing_case(result).unwrap_or(usual);
            subjects.extend(Subject::of_stage(&runner, stage, kernel, result, &case.case));
        }
        let replays = match &mut subjects[..] {
            [only] => each_error(only)?,
            several => compare(several, &Selection::default())?,
        };
        if !replays.is_empty() {
            return Ok(replays);
        }
    }
    Ok(Vec::new())
}

/// The case of a kernel's first error, or else the one that gave it its verdict. A right kernel has none.
fn failing_case(result: &StageResult) -> Option<&CaseResult> {
    let error = result.summary.findings.iter().find(|finding| can_follow(finding));
    let worst = result.worst_case().filter(|case| !case.summary.verdict.is_right());
    error.and_then(|error| result.case_of(error)).or(worst)
}

/// Tells a history what the manifest's buffers hold.
fn with_types(mut history: History, lesson: &Lesson) -> History {
    for array in history.arrays.values() {
        let Some(buffer) = lesson.manifest().buffers.iter().find(|buffer| buffer.name == array.name) else { continue };
        let encoding = match buffer.element.ty() {
            Type::U8 | Type::U32 => Encoding::Unsigned,
            Type::I32 | Type::I64 => Encoding::Signed,
            Type::F32 | Type::F64 => Encoding::Float,
        };
        history.encodings.declare(array.start, buffer.element.bytes() as u32, encoding);
    }
    history
}

impl<'a> Subject<'a> {
    /// A judged kernel on one case, under a stage's plan. `None` if the runner or the result lacks that case.
    pub fn of_stage(
        runner: &'a Runner<'a>,
        stage: &'a Stage,
        kernel: &'a Kernel,
        result: &'a StageResult,
        case: &str,
    ) -> Option<Self> {
        let problem = runner.problems().iter().find(|problem| problem.case.name == case)?;
        let case = result.cases.iter().find(|it| it.case == case)?;
        let mut findings = case.summary.findings.clone();
        findings.sort_by_key(|finding| result.summary.findings.iter().position(|shown| shown.same_fault(finding)));
        let subject = Self::of_kernel(runner, problem, &result.stage, stage, kernel, findings);
        Some(Self { verdict: Some(result.summary.verdict), outcomes: &case.outcomes, ..subject })
    }

    /// A kernel of which only the findings are known.
    pub(crate) fn of_kernel(
        runner: &'a Runner<'a>,
        problem: &'a Problem,
        name: &str,
        stage: &'a Stage,
        kernel: &'a Kernel,
        findings: Vec<Finding>,
    ) -> Self {
        let rerun = move |seed, filter| {
            let recording = Recording { profile: false, trace: Some(filter) };
            let (run, history) = runner.record(stage, kernel, problem, seed, recording)?;
            Ok(Run::new(
                seed,
                with_types(history.unwrap_or_default(), runner.lesson()),
                Some(run.right),
                run.outputs.unwrap_or_default(),
            ))
        };
        Self {
            name: name.into(),
            findings,
            source: Box::new(|file| (file == kernel.file()).then(|| kernel.text().to_owned())),
            affordable_seeds: SEEDS,
            rerun: Box::new(rerun),
            problem: Some(problem),
            plan: Some(runner.lesson().plan(stage).text()),
            verdict: None,
            outcomes: &[],
        }
    }
}
