//! Gathers the runs of one case, from either back end, and compares their outputs with the right ones.

use super::{CaseResult, Difference, End, Outcome, Previews, Runs, Summary};
use crate::finding::Finding;
use crate::lesson::{Array, Arrays, Digest, Lesson, Number, Problem, Tolerance, Unrolled};

/// The longest buffer whose values a result spells out.
const MAX_PREVIEW: usize = 32;

/// How many differing elements an outcome lists for each output.
const MAX_DIFFERENCES: usize = 4;

/// How many outcomes keep their values and differences. The rest are only counted.
const MAX_DETAILED: usize = 8;

pub(super) struct Tally<'a> {
    lesson: &'a Lesson,
    problem: &'a Problem,
    unrolled: &'a Unrolled,
    runs: Runs,
    /// For each distinct output.
    outcomes: Vec<Outcome>,
    /// The outputs of the first run that finished, against which the others are held.
    first: Option<Arrays>,
}

impl<'a> Tally<'a> {
    pub fn new(lesson: &'a Lesson, problem: &'a Problem, unrolled: &'a Unrolled) -> Self {
        let mut runs = Runs::default();
        runs.must_not_differ = lesson.manifest().equal_bits;
        Self { lesson, problem, unrolled, runs, outcomes: Vec::new(), first: None }
    }

    /// Counts one run, which has no results if it did not finish.
    pub fn add(&mut self, seed: Option<u64>, results: Option<&[Vec<u8>]>, findings: Vec<Finding>) {
        self.note_findings(findings);
        let Some(results) = results else { return self.runs.add(End::Faulted) };
        let digest = results.iter().fold(Digest::default(), |digest, bytes| digest.bytes(bytes));
        let end = |outcome: &Outcome| if outcome.right { End::Right } else { End::Wrong };
        if let Some(known) = self.runs.recognise(digest) {
            self.outcomes[known].runs += 1;
            return self.runs.add(end(&self.outcomes[known]));
        }
        let outputs = self.lesson.outputs(self.unrolled, results);
        let mut outcome = Outcome { seed, ..self.compare(&outputs, &self.problem.expected) };
        let is_known = |buffer| self.outcomes.iter().any(|known| known.wrong_outputs().any(|it| it == buffer));
        let first_wrong = !outcome.wrong_outputs().all(is_known);
        if self.outcomes.len() < MAX_DETAILED || first_wrong {
            outcome.values = previews(&outputs, |_| true);
        } else {
            outcome.differences.clear();
        }
        self.runs.add(end(&outcome));
        self.outcomes.push(outcome);
        match &self.first {
            Some(first) => self.runs.varies = self.runs.varies || !self.compare(&outputs, first).right,
            None => self.first = Some(outputs),
        }
    }

    pub fn note_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.runs.note(findings);
    }

    /// The outputs that every run so far has got right.
    pub fn right_outputs(&self) -> Vec<&'a String> {
        let is_wrong = |name: &String| self.outcomes.iter().any(|outcome| outcome.wrong_outputs().any(|it| it == name));
        self.unrolled.outputs.iter().filter(|name| !is_wrong(name)).collect()
    }

    /// Whether some run did not finish, so that there is no need for more.
    pub fn faulted(&self) -> bool {
        self.runs.faulted()
    }

    /// The result for a kernel that could not even be launched.
    pub fn never_ran(mut self, findings: Vec<Finding>) -> CaseResult {
        self.runs.refuse(findings);
        self.finish()
    }

    pub fn finish(self) -> CaseResult {
        let named = |name: &str| self.unrolled.workload.buffers.iter().any(|buffer| buffer.name == name);
        CaseResult {
            case: self.problem.case.name.clone(),
            params: self.problem.own_params(),
            inputs: previews(&self.problem.inputs, named),
            expected: previews(&self.problem.expected, named),
            summary: Summary {
                verdict: self.runs.verdict(),
                runs: self.runs.count(),
                wrong_runs: self.runs.wrong(),
                distinct_outputs: self.runs.distinct_outputs() as u32,
                findings: self.runs.into_findings(),
            },
            outcomes: self.outcomes,
            serial: false,
            replay: None,
            gpu_error: None,
            printed: String::new(),
            profile: None,
        }
    }

    fn compare(&self, outputs: &Arrays, wanted: &Arrays) -> Outcome {
        let (mut outcome, mut outliers) = (Outcome { runs: 1, ..Outcome::default() }, Vec::new());
        for name in &self.unrolled.outputs {
            let (Some(actual), Some(expected)) = (outputs.get(name), wanted.get(name)) else { continue };
            let tolerance = self.lesson.tolerance(&self.problem.case, name);
            let wrong = differing(actual, expected, tolerance).count();
            let differences =
                differing(actual, expected, tolerance).take(wrong.min(MAX_DIFFERENCES)).map(|index| Difference {
                    buffer: name.clone(),
                    index,
                    actual: element(actual, index),
                    expected: expected.get(index),
                });
            if wrong > tolerance.outliers { &mut outcome.differences } else { &mut outliers }.extend(differences);
            outcome.wrong_elements += wrong as u64;
        }
        if outcome.differences.is_empty() { Outcome { right: true, differences: outliers, ..outcome } } else { outcome }
    }
}

fn differing(actual: &Array, expected: &Array, tolerance: Tolerance) -> impl Iterator<Item = usize> {
    let suspects = if actual == expected { 0 } else { expected.len() };
    (0..suspects)
        .filter(move |&index| index >= actual.len() || !tolerance.admits(actual.get(index), expected.get(index)))
}

/// An output that a program did not give has no elements.
fn element(array: &Array, index: usize) -> Number {
    if index < array.len() { array.get(index) } else { Number::Double(f64::NAN) }
}

fn previews(arrays: &Arrays, wanted: impl Fn(&str) -> bool) -> Previews {
    let short = arrays.iter().filter(|(name, array)| wanted(name) && (1..=MAX_PREVIEW).contains(&array.len()));
    short.map(|(name, array)| (name.clone(), array.numbers().collect())).collect()
}
