//! Gathers the runs of one case, from either back end, and reaches the verdict.

use super::{CaseResult, Difference, Outcome, Previews, Summary};
use crate::finding::{self, Finding, Kind};
use crate::lesson::{Array, Arrays, Digest, Lesson, Problem, Tolerance, Unrolled, Verdict};

/// The longest buffer whose values a result spells out.
const MAX_PREVIEW: usize = 32;

/// How many differing elements an outcome lists.
const MAX_DIFFERENCES: usize = 4;

/// How many outcomes keep their values and differences. The rest are only counted.
const MAX_DETAILED: usize = 8;

pub(super) struct Tally<'a> {
    lesson: &'a Lesson,
    problem: &'a Problem,
    unrolled: &'a Unrolled,
    runs: u32,
    unfinished: u32,
    outcomes: Vec<(Digest, Outcome)>,
    /// The outputs of the first run that finished, against which the others are held.
    first: Option<Arrays>,
    /// Whether two runs differ by more than the tolerance.
    varies: bool,
    findings: Vec<Finding>,
}

impl<'a> Tally<'a> {
    pub fn new(lesson: &'a Lesson, problem: &'a Problem, unrolled: &'a Unrolled) -> Self {
        let (outcomes, findings) = (Vec::new(), Vec::new());
        Self { lesson, problem, unrolled, runs: 0, unfinished: 0, outcomes, first: None, varies: false, findings }
    }

    /// Counts one run, which has no results if it did not finish.
    pub fn add(&mut self, seed: Option<u64>, results: Option<&[Vec<u8>]>, findings: Vec<Finding>) {
        self.runs += 1;
        self.note_findings(findings);
        let Some(results) = results else {
            self.unfinished += 1;
            return;
        };
        let digest = results.iter().fold(Digest::default(), |digest, bytes| digest.bytes(bytes));
        if let Some((_, known)) = self.outcomes.iter_mut().find(|(known, _)| *known == digest) {
            known.runs += 1;
            return;
        }
        let outputs = self.lesson.outputs(self.unrolled, results);
        let mut outcome = Outcome { seed, ..self.compare(&outputs, &self.problem.expected) };
        let first_wrong = !outcome.right && self.outcomes.iter().all(|(_, known)| known.right);
        if self.outcomes.len() < MAX_DETAILED || first_wrong {
            outcome.values = previews(&outputs, |_| true);
        } else {
            outcome.differences.clear();
        }
        self.outcomes.push((digest, outcome));
        match &self.first {
            Some(first) => self.varies = self.varies || !self.compare(&outputs, first).right,
            None => self.first = Some(outputs),
        }
    }

    pub fn note_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|new| finding::merge(&mut self.findings, new));
    }

    /// Whether some run did not finish, so that there is no need for more.
    pub fn faulted(&self) -> bool {
        self.unfinished > 0
    }

    /// The result for a kernel that could not even be launched.
    pub fn never_ran(self, findings: Vec<Finding>) -> CaseResult {
        Self { findings, ..self }.finish()
    }

    pub fn finish(mut self) -> CaseResult {
        self.findings.sort_by_key(super::result::urgency);
        let wrong = self.outcomes.iter().filter(|(_, outcome)| !outcome.right).map(|(_, outcome)| outcome.runs);
        let wrong_runs = self.unfinished + wrong.sum::<u32>();
        let named = |name: &str| self.unrolled.workload.buffers.iter().any(|buffer| buffer.name == name);
        CaseResult {
            case: self.problem.case.name.clone(),
            params: self.problem.own_params(),
            inputs: previews(&self.problem.inputs, named),
            expected: previews(&self.problem.expected, named),
            summary: Summary {
                verdict: self.verdict(wrong_runs),
                runs: self.runs,
                wrong_runs,
                distinct_outputs: self.outcomes.len() as u32,
                findings: self.findings,
            },
            outcomes: self.outcomes.into_iter().map(|(_, outcome)| outcome).collect(),
            serial: false,
            replay: None,
            gpu_error: None,
            printed: String::new(),
            profile: None,
        }
    }

    fn verdict(&self, wrong_runs: u32) -> Verdict {
        let errors = || self.findings.iter().filter(|finding| finding.is_error()).map(|finding| finding.kind);
        let sometimes_wrong = (1..self.runs).contains(&wrong_runs);
        // Two runs that are both within the tolerance may be twice that far from each other.
        let wrong_in_many_ways = wrong_runs > 0 && self.varies;
        let unequal_bits = self.lesson.manifest().equal_bits && self.outcomes.len() > 1;
        if errors().any(|kind| kind == Kind::Unsupported) {
            Verdict::Undecided
        } else if self.faulted() || self.runs == 0 {
            Verdict::Faulted
        } else if unequal_bits || sometimes_wrong || wrong_in_many_ways {
            Verdict::Nondeterministic
        } else if wrong_runs > 0 || errors().any(|kind| kind == Kind::DamagedInput) {
            Verdict::Wrong
        } else if errors().any(|kind| kind != Kind::OverBudget) {
            Verdict::Lucky
        } else if errors().next().is_some() {
            Verdict::Slow
        } else {
            Verdict::Correct
        }
    }

    fn compare(&self, outputs: &Arrays, wanted: &Arrays) -> Outcome {
        let mut outcome = Outcome { runs: 1, right: true, ..Outcome::default() };
        for name in &self.unrolled.outputs {
            let (Some(actual), Some(expected)) = (outputs.get(name), wanted.get(name)) else { continue };
            let tolerance = self.lesson.tolerance(&self.problem.case, name);
            let mut wrong = 0;
            for index in differing(actual, expected, tolerance) {
                wrong += 1;
                if outcome.differences.len() < MAX_DIFFERENCES {
                    let (actual, expected) = (actual.get(index), expected.get(index));
                    outcome.differences.push(Difference { buffer: name.clone(), index, actual, expected });
                }
            }
            outcome.right &= wrong <= tolerance.outliers;
            outcome.wrong_elements += wrong as u64;
        }
        outcome
    }
}

fn differing(actual: &Array, expected: &Array, tolerance: Tolerance) -> impl Iterator<Item = usize> {
    let suspects = if actual == expected { 0 } else { actual.len() };
    (0..suspects).filter(move |&index| !tolerance.admits(actual.get(index), expected.get(index)))
}

fn previews(arrays: &Arrays, wanted: impl Fn(&str) -> bool) -> Previews {
    let short = arrays.iter().filter(|(name, array)| wanted(name) && array.len() <= MAX_PREVIEW);
    short.map(|(name, array)| (name.clone(), array.numbers().collect())).collect()
}
