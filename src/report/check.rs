//! Draws the result of checking a learner's kernel.

use colored::Colorize;

use super::evidence::{self, Context};
use super::printable;
use super::table::{counted, table, verdict};
use crate::finding::Finding;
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
    format!("{text}\n{}", conclusion(result, kernel)).trim_start_matches('\n').into()
}

/// For a small screen: only the first error or, if there is none, the first wrong output.
pub(crate) fn first_fault(context: Context<'_>, result: &StageResult, kernel: &KernelFile) -> String {
    let has_error = result.summary.findings.iter().any(Finding::is_error);
    let wrong = result.worst_case().filter(|_| !has_error && result.summary.verdict != Verdict::Correct);
    let runs = wrong.map(|case| evidence::runs(context.lesson, case, "In ", "")).unwrap_or_default();
    (runs + &evidence::findings(context, result, kernel, 1)).trim_start_matches('\n').into()
}

/// The file, its verdict, and what that means.
pub(crate) fn conclusion(result: &StageResult, kernel: &KernelFile) -> String {
    format!("{}: {}. {}\n", printable(kernel.file()).bold(), verdict(result.summary.verdict), meaning(result, kernel))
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
        Verdict::Lucky => "The answers were right, but only by luck. Fix the error above.",
        Verdict::Wrong => "It does not do what the CPU does.",
        Verdict::Nondeterministic => "The same input gives different outputs from run to run.",
        Verdict::Faulted if kernel.program().is_err() => "It does not compile.",
        Verdict::Faulted => "It could not be run to its end.",
        Verdict::Undecided => "The simulator cannot run this, which is no fault of the kernel.",
    }
}
