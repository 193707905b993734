//! Explains one result: what its worst case gave, its findings, and the command that replays each.

use std::collections::BTreeSet;

use colored::{ColoredString, Colorize};

use super::table::{counted, paragraph, verdict};
use super::{diagnostic, outputs, printable, profile};
use crate::finding::Finding;
use crate::lesson::{KernelFile, Lesson, Verdict};
use crate::runner::{CaseResult, Options, StageResult, Summary};

/// What results are drawn against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The lesson that was run.
    pub lesson: &'a Lesson,
    /// The options that it was run with.
    pub options: &'a Options,
    /// The command, up to the flags that choose one run: `warplings check max max.cu`.
    pub command: &'a str,
}

/// What a case's runs gave, in a sentence that begins with `place`. There is none if it never ran.
pub(super) fn story(case: &CaseResult, place: &str) -> String {
    let summary = &case.summary;
    let all = if summary.runs == 1 { "its one run".into() } else { format!("all {} runs", summary.runs) };
    let outputs = counted(summary.distinct_outputs, "distinct output");
    let story = match (summary.verdict, summary.wrong_runs) {
        _ if summary.runs == 0 => return String::new(),
        (Verdict::Undecided, _) => "it cannot be run".into(),
        (Verdict::Faulted, _) => case.gpu_error.clone().unwrap_or_else(|| "it did not finish".into()),
        (Verdict::Lucky, _) => format!("right in {all}, but only by luck"),
        (Verdict::Slow, _) => format!("right in {all}, but over budget"),
        (Verdict::Nondeterministic, 0) => format!("near enough in {all}, but with {outputs}"),
        (_, 0) => format!("right in {all}"),
        _ if summary.runs == 1 => format!("wrong in {all}"),
        _ if summary.distinct_outputs == 1 => format!("wrong in {all}, in the same way each time"),
        (_, wrong) => format!("wrong in {wrong} of {} runs, with {outputs}", summary.runs),
    };
    paragraph(&format!("{place}{}: {story}.", outputs::heading(&case.case, &case.params)), "  ")
}

/// That sentence, and then the outputs side by side, less the lines that stand `above` it already.
pub(super) fn runs(lesson: &Lesson, case: &CaseResult, place: &str, above: &str) -> String {
    let telling = !case.outcomes.is_empty() && case.summary.verdict != Verdict::Slow;
    let outputs = if telling { outputs::render(lesson, case) } else { String::new() };
    let above = if above.contains(&format!("case {} ", case.case)) { above } else { "" };
    story(case, place) + &outputs.split_inclusive('\n').filter(|line| !above.contains(line)).collect::<String>()
}

/// The main error on one line; or, where there is none, how the output first differs.
pub(super) fn gist(result: &StageResult) -> String {
    let Some(finding) = result.summary.findings.first().filter(|finding| finding.is_error()) else {
        return result.worst_case().map(outputs::first_differences).unwrap_or_default();
    };
    let place = finding.locations.first().map(|at| format!(" ({}:{})", at.file, at.line)).unwrap_or_default();
    let heading = format!("error[{}]", finding.kind).red().bold();
    format!("  {heading}: {}\n", printable(&format!("{}{place}", finding.message)))
}

/// The first `most` findings as diagnostics, each with its replay command; or, with no error to replay, a wrong run's.
pub(super) fn findings(context: Context<'_>, result: &StageResult, kernel: &KernelFile, most: usize) -> String {
    let source = |file: &str| kernel.text_of(file);
    let findings = &result.summary.findings;
    let mut text = String::new();
    if let (Some(flags), false) =
        (result.worst_case().and_then(|case| case.replay.as_ref()), findings.iter().any(Finding::is_error))
    {
        text += &format!("  {} {} {flags}\n", "replay:".dimmed(), printable(context.command));
    }
    for finding in findings.iter().take(most) {
        let case = result.case_of(finding).filter(|case| case.summary.runs > 0);
        let flags = case.map(|case| context.options.replay(&case.case, finding.seed.unwrap_or(0)));
        let command = flags.map(|flags| format!("{} {flags}", context.command));
        text += &format!("\n{}", diagnostic::render_replayable(finding, command.as_deref(), &source));
    }
    text
}

/// The profile of the case that cost the most, if profiles were kept.
pub(crate) fn costs(result: &StageResult, kernel: &KernelFile) -> String {
    let profiled = result.cases.iter().filter_map(|case| Some((case, case.profile.as_ref()?)));
    let Some((case, costs)) = profiled.max_by_key(|(_, profile)| profile.total().warp_instructions) else {
        return String::new();
    };
    let table = profile::render(costs, &|file| kernel.text_of(file));
    format!("\nThe costs of {} at seed 0:\n{table}", outputs::heading(&case.case, &case.params))
}

/// The cells that sum up a stage or a case: its verdict, its wrong runs and its distinct outputs.
pub(super) fn summary_cells(summary: &Summary) -> Vec<ColoredString> {
    let wrong = format!("{} of {}", summary.wrong_runs, summary.runs);
    vec![verdict(summary.verdict), wrong.normal(), summary.distinct_outputs.to_string().normal()]
}

/// The kinds of error that were found.
pub(super) fn error_kinds(summary: &Summary) -> ColoredString {
    let errors = summary.findings.iter().filter(|finding| finding.is_error());
    let kinds: BTreeSet<_> = errors.map(|finding| finding.kind).collect();
    kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ").normal()
}
