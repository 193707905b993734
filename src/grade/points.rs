//! Turns the runner's result into points, and says why each lost one was lost.

use std::collections::BTreeSet;

use crate::finding::Finding;
use crate::lesson::{Lesson, Points, Venue, Verdict};
use crate::runner::{CaseResult, StageResult};

/// Something that earns points.
pub(super) struct Criterion {
    pub name: String,
    pub points: Points,
    pub subject: Subject,
}

pub(super) enum Subject {
    /// The case at this place in a result.
    Case(usize),
    /// The output of this name, in every case.
    Output(String),
    FaultFree,
}

/// Why some of a criterion's points were not earned.
#[derive(Clone)]
pub(super) struct Loss<'a> {
    pub percent: u32,
    pub reason: String,
    /// The case that shows it.
    pub case: &'a CaseResult,
}

impl<'a> Loss<'a> {
    pub fn whole(reason: String, case: &'a CaseResult) -> Self {
        Self { percent: 100, reason, case }
    }
}

/// Each case, each output that has points, and being free of faults if that has.
pub(super) fn criteria(lesson: &Lesson) -> Vec<Criterion> {
    let manifest = lesson.manifest();
    let cases = manifest.cases.iter().filter(|case| case.on == Venue::All).enumerate();
    let cases = cases.map(|(at, case)| (case.name.clone(), case.worth, Subject::Case(at)));
    let outputs =
        manifest.buffers.iter().map(|it| (format!("output {}", it.name), it.points, Subject::Output(it.name.clone())));
    let others = outputs.chain([("free of faults".into(), manifest.fault_free_worth, Subject::FaultFree)]);
    let all = cases.chain(others.filter(|(_, points, _)| *points > Points::ZERO));
    all.map(|(name, points, subject)| Criterion { name, points, subject }).collect()
}

/// What a lesson is worth.
pub(crate) fn max_score(lesson: &Lesson) -> Points {
    criteria(lesson).iter().map(|criterion| criterion.points).sum()
}

pub(super) fn passed(case: &CaseResult) -> bool {
    case.summary.verdict == Verdict::Correct
}

impl Criterion {
    pub fn loss<'a>(&self, lesson: &Lesson, result: &'a StageResult) -> Option<Loss<'a>> {
        // Small cases are not tried for it, but an output that the host computes in one case it computes in all.
        for case in &result.cases {
            let is_needed = |output: &str| !matches!(&self.subject, Subject::Output(own) if own != output);
            if let Some((_, finding)) = case.work_on_host().find(|(output, _)| is_needed(output)) {
                return Some(Loss::whole(finding.message.clone(), case));
            }
        }
        match &self.subject {
            Subject::Case(at) => {
                let case = Some(&result.cases[*at]).filter(|case| !passed(case))?;
                let is_right = case.summary.verdict <= Verdict::Lucky;
                let percent = if is_right { lesson.manifest().fault_deduction_percent } else { 100 };
                Some(Loss { percent, reason: why(case), case })
            }
            Subject::Output(name) => {
                result.cases.iter().find_map(|case| Some(Loss::whole(wrong_in(case, name)?, case)))
            }
            Subject::FaultFree => not_fault_free(result),
        }
    }
}

/// Why an output does not count in a case, unless every run finished and got it right.
fn wrong_in(case: &CaseResult, output: &str) -> Option<String> {
    if case.summary.verdict >= Verdict::Faulted {
        return Some(why(case));
    }
    let wrong = case.outcomes.iter().filter(|outcome| !outcome.right).flat_map(|outcome| &outcome.differences);
    let first = wrong.into_iter().find(|difference| difference.buffer == output)?;
    Some(format!(
        "in case {}, {output}[{}] is {}, and should be {}",
        case.case, first.index, first.actual, first.expected
    ))
}

fn not_fault_free(result: &StageResult) -> Option<Loss<'_>> {
    if let Some(case) = result.cases.iter().find(|case| errors(&case.summary.findings).next().is_some()) {
        return Some(Loss::whole(why(case), case));
    }
    // Leaving the work undone is the easiest way to have no fault.
    let (passes, cases) = (result.cases.iter().filter(|case| passed(case)).count(), result.cases.len());
    let reason = format!("these points count once half of the cases pass, and {passes} of {cases} do");
    result.worst_case().filter(|_| 2 * passes < cases).map(|case| Loss::whole(reason, case))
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
