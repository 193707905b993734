//! Turns the runner's result into points, and says why each lost one was lost.

use std::collections::BTreeSet;

use super::grades::Part;
use crate::finding::Finding;
use crate::lesson::{Lesson, Venue, Verdict};
use crate::runner::{CaseResult, Options, StageResult};

/// The name of the part that is no case.
pub(super) const FAULT_FREE: &str = "free of faults";

/// What a case is worth, and what passing it shows.
pub(super) struct CaseWeight {
    pub name: String,
    pub points: u64,
    /// Neither the starter nor a kernel that does nothing passes it.
    pub takes_work: bool,
    /// Its answer is not the published one.
    pub secret: bool,
}

/// Why a kernel earns nothing, even in the cases that it passes.
pub(super) struct Disqualification<'a> {
    pub fault: Option<&'static str>,
    pub reason: String,
    /// The case that shows it.
    pub case: &'a CaseResult,
}

/// What a lesson is worth.
pub(crate) fn max_score(lesson: &Lesson) -> u64 {
    let cases = lesson.manifest().cases.iter().filter(|case| case.on == Venue::All);
    cases.map(|case| case.points).chain([lesson.manifest().fault_free_points]).map(u64::from).sum()
}

pub(super) fn passed(case: &CaseResult) -> bool {
    case.summary.verdict == Verdict::Correct
}

/// A part for each case, and one for being free of faults if that has points.
pub(super) fn parts(
    weights: &[CaseWeight],
    fault_free_points: u64,
    result: &StageResult,
    disqualification: Option<&Disqualification<'_>>,
    options: &Options,
) -> Vec<Part> {
    let part = |name: &str, max_score, loss: Option<(String, &CaseResult)>| {
        let loss = loss.or_else(|| {
            disqualification.map(|disqualification| (disqualification.reason.clone(), disqualification.case))
        });
        let flags = |case: &CaseResult| case.replay.clone().unwrap_or_else(|| options.replay(&case.case, 0));
        let (reason, replay_flags) = loss.map(|(reason, case)| (reason, flags(case))).unzip();
        let (score, ran) = (if reason.is_none() { max_score } else { 0 }, result.summary.runs > 0);
        Part { name: name.into(), score, max_score, ran, reason, replay_flags, replay: None }
    };
    let of_case = |(weight, case): (&CaseWeight, _)| {
        part(&weight.name, weight.points, (!passed(case)).then(|| (why(case), case)))
    };
    let mut parts: Vec<_> = weights.iter().zip(&result.cases).map(of_case).collect();
    if fault_free_points > 0 {
        parts.push(part(FAULT_FREE, fault_free_points, not_fault_free(result)));
    }
    parts
}

fn not_fault_free(result: &StageResult) -> Option<(String, &CaseResult)> {
    if let Some(case) = result.cases.iter().find(|case| errors(&case.summary.findings).next().is_some()) {
        return Some((why(case), case));
    }
    // Leaving the work undone is the easiest way to have no fault.
    let (passes, cases) = (result.cases.iter().filter(|case| passed(case)).count(), result.cases.len());
    let reason = format!("these points count once half of the cases pass, and {passes} of {cases} do");
    result.worst_case().filter(|_| 2 * passes < cases).map(|case| (reason, case))
}

fn errors(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(|finding| finding.is_error())
}

/// Why a case failed, in a line.
pub(super) fn why(case: &CaseResult) -> String {
    let summary = &case.summary;
    if let Some(error) = errors(&summary.findings).next() {
        let line = error.locations.first().map(|place| format!(" on line {}", place.line)).unwrap_or_default();
        return format!("{}{line}: {}", error.kind, error.message);
    }
    match case.outcomes.iter().filter(|outcome| !outcome.right).find_map(|outcome| outcome.differences.first()) {
        Some(wrong) => format!(
            "wrong in {} of {} runs: {}[{}] is {}, and should be {}",
            summary.wrong_runs, summary.runs, wrong.buffer, wrong.index, wrong.actual, wrong.expected
        ),
        None if summary.verdict == Verdict::Faulted => "it did not finish".into(),
        None => format!("{} runs on one input gave {} different outputs", summary.runs, summary.distinct_outputs),
    }
}

/// Names for what is wrong, by which a class's faults are counted.
pub(super) fn faults(result: &StageResult) -> BTreeSet<String> {
    let kinds: BTreeSet<_> = errors(&result.summary.findings).map(|finding| finding.kind.to_string()).collect();
    match result.summary.verdict {
        Verdict::Wrong if kinds.is_empty() => ["wrong-answer".into()].into(),
        Verdict::Nondeterministic if kinds.is_empty() => ["varying-answer".into()].into(),
        _ => kinds,
    }
}
