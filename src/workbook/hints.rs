//! Chooses the hints that fit what is wrong with an exercise now.

use super::{Attempt, Error, Exercise, Workbook};
use crate::finding::Kind;
use crate::lesson::{Hint, Symptom, Verdict};

/// What to show a learner who has asked for a hint.
pub(crate) struct Hints {
    /// Advice on the present fault, where the lesson has no hint that is meant for it.
    pub general: Option<&'static str>,
    /// The indices of the lesson's hints that fit: those that were shown before, and one more.
    pub shown: Vec<usize>,
    /// Whether there was one more.
    pub has_new: bool,
    /// Whether asking again would give another.
    pub has_more: bool,
}

impl Workbook {
    /// Gives one more hint, and says whether that was noted. With no failed check to go by, every hint fits.
    pub fn take_hint(&self, exercise: &Exercise, attempt: Option<&Attempt>) -> (Hints, Result<(), Error>) {
        let all: &[Hint] = &exercise.lesson().manifest().advice;
        let symptoms: Vec<Symptom> = attempt.map(symptoms).unwrap_or_default();
        let fits = |&index: &usize| symptoms.is_empty() || all[index].is_for_anything() || all[index].is_for(&symptoms);
        let fitting: Vec<usize> = (0..all.len()).filter(fits).collect();
        let (before, noted) = self.note_hint(exercise.name(), &fitting);
        let new = fitting.iter().copied().find(|index| !before.contains(index));
        let shown: Vec<usize> = fitting.iter().copied().filter(|it| before.contains(it) || new == Some(*it)).collect();
        let general = match symptoms.first() {
            _ if all.iter().any(|hint| hint.is_for(&symptoms)) => None,
            Some(&symptom) => Some(advice(symptom)),
            None => (exercise.is_second() && all.is_empty()).then_some(HOW_TO_BEGIN),
        };
        (Hints { general, has_new: new.is_some(), has_more: shown.len() < fitting.len(), shown }, noted)
    }
}

/// The kinds of error, the most urgent first, and then the verdict. A correct kernel has no symptoms.
fn symptoms(attempt: &Attempt) -> Vec<Symptom> {
    let errors = attempt.result.summary.findings.iter().filter(|finding| finding.is_error());
    let verdict = Some(attempt.verdict()).filter(|&verdict| verdict != Verdict::Correct);
    errors.map(|finding| Symptom::Finding(finding.kind)).chain(verdict.map(Symptom::Verdict)).collect()
}

const HOW_TO_BEGIN: &str = "Copy the signature from the task. Decide which elements each thread works on, and write the \
    simplest code that is right. Then check it, and ask for a hint about what goes wrong.";

fn advice(symptom: Symptom) -> &'static str {
    use Symptom::{Finding, Verdict as Judged};
    match symptom {
        Finding(Kind::DataRace) => {
            "The error names two accesses to one place, and at least one of them writes. Which must come first, and \
             what makes the other wait? If they may come in any order, both must be atomic."
        }
        Finding(Kind::OutOfBounds | Kind::InvalidAddress) => {
            "Take the thread that the error names, and work out its index by hand. Compare that with the size of the \
             array. The task gives the largest sizes and blocks that you must handle."
        }
        Finding(Kind::Misaligned) => {
            "A load or store of 8 or 16 bytes needs an address that is a multiple of its size. Where does the second \
             row start in the case that fails?"
        }
        Finding(Kind::Uninitialized) => {
            "Find the line that should write the element that the error names. Does some thread run that line for this \
             element, and does it do so before the element is used?"
        }
        Finding(Kind::BarrierDivergence | Kind::WarpSync) => {
            "Some threads do not reach a call that waits for them. Look for an `if`, a `return` or a loop condition \
             that is not the same for all of them."
        }
        Finding(Kind::Hang) => {
            "Does every loop end? A block must not wait for another block that may not have started."
        }
        Finding(Kind::ApiError) => {
            "Compare your names, parameters and calls with those in the task. They must be the same."
        }
        Finding(Kind::Assert) => "Work out by hand why the condition is false in the thread that the error names.",
        Finding(Kind::DamagedInput) => "Do not write to an input. Keep your work in variables or in shared memory.",
        Finding(Kind::CompileError) => {
            "Fix the compiler's first error first, because it often causes the others. Look at the line above it too."
        }
        Finding(Kind::OverBudget) | Judged(Verdict::Slow) => {
            "Read the budgets in the task again. `warplings check --profile` shows what each line costs."
        }
        Finding(Kind::Unsupported) | Judged(Verdict::Undecided) => {
            "The simulator cannot run something that your code uses. That is not your mistake, but to pass you need \
             to write that part in another way."
        }
        Judged(Verdict::Nondeterministic) => {
            "The result depends on the order in which the threads run. Look for a value that may change between the \
             line that reads it and the line that uses it, and for floats that are added in no fixed order."
        }
        Judged(_) => {
            "Take the smallest case that fails, and work out its first wrong element by hand. What is special about \
             that case: its size, its blocks or its values?"
        }
    }
}
