//! Draws the result of checking a learner's kernel.

use colored::Colorize;

use super::evidence::{self, Context};
use super::printable;
use super::table::{counted, table, verdict};
use crate::lesson::{KernelFile, Lesson, Verdict};
use crate::runner::{CaseResult, StageResult};

/// More findings than this would push the first one off the screen.
const MOST_FINDINGS: usize = 3;

/// A row for each case, the evidence of the worst, and the verdict.
pub fn render(context: Context<'_>, result: &StageResult, kernel: &KernelFile) -> String {
    let mut text = cases(context.lesson, result);
    text += &evidence::findings(context, result, kernel, MOST_FINDINGS);
    if let Some(rest @ 1..) = result.summary.findings.len().checked_sub(MOST_FINDINGS) {
        let rest =
            format!("({}, often from the same cause: --format json lists them)", counted(rest as u64, "more finding"));
        text += &format!("\n{}\n", rest.dimmed());
    }
    text += &evidence::costs(result, kernel);
    let meaning = meaning(result, kernel);
    let file = printable(kernel.file());
    format!("{text}\n{}: {}. {meaning}\n", file.bold(), verdict(result.summary.verdict)).trim_start_matches('\n').into()
}

/// A row for each case, and what the runs of the worst gave.
pub(crate) fn cases(lesson: &Lesson, result: &StageResult) -> String {
    let mut text = String::new();
    if let Some(worst) = result.worst_case().filter(|case| case.summary.runs > 0) {
        let row = |case: &CaseResult| {
            let cells = evidence::summary_cells(&case.summary);
            [case.case.normal()].into_iter().chain(cells).chain([evidence::error_kinds(&case.summary)]).collect()
        };
        text +=
            &table(&["case", "verdict", ">wrong runs", ">outputs", "errors"], result.cases.iter().map(row).collect());
        if result.summary.verdict != Verdict::Correct {
            text += &format!("\n{}", evidence::runs(lesson, worst, "In ", ""));
        }
        if !worst.printed.is_empty() {
            text +=
                &format!("\nIn case {}, the first run printed:\n{}\n", worst.case, printable(worst.printed.trim_end()));
        }
    }
    text
}

/// What the verdict means, in a sentence.
pub(crate) fn meaning(result: &StageResult, kernel: &KernelFile) -> &'static str {
    match result.summary.verdict {
        Verdict::Correct => "Every run matches the CPU, and no error was found.",
        Verdict::Slow => "The answers are right; now bring it within the budget.",
        Verdict::Lucky => "The answers came out right, but nothing makes them: mend the error above.",
        Verdict::Wrong => "It does not do what the CPU does.",
        Verdict::Nondeterministic => "The same input gives different outputs from run to run.",
        Verdict::Faulted if kernel.program().is_err() => "It does not compile.",
        Verdict::Faulted => "It could not be run to its end.",
        Verdict::Undecided => "The simulator cannot run this, which is no fault of the kernel.",
    }
}
