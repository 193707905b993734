//! Draws a lesson: its stages side by side, what is wrong with each, and the diff that cures it.

use colored::{ColoredString, Colorize};

use super::evidence::{self, Context};
use super::table::{paragraph, table};
use super::{diff, printable};
use crate::lesson::{FIXED, KernelFile, Lesson, STARTER, Stage, Verdict};
use crate::runner::{Backend, Report, StageResult};

/// The whole lesson. `stages` are those that the report has results for, each with its kernel.
///
/// So that the bug fits on a screen, only the starter is shown in full, unless a stage is shown alone.
pub fn render(context: Context<'_>, report: &Report, stages: &[(&Stage, KernelFile)]) -> String {
    let (lesson, manifest) = (context.lesson, context.lesson.manifest());
    let title = format!("{}: {}", lesson.name(), printable(&manifest.title));
    let mut text = format!("{}\n{}\n", title.bold(), paragraph(&manifest.summary, ""));
    text += &side_by_side(&[report], false);
    for (stage, kernel) in stages {
        let broke = |result: &StageResult| result.stage == stage.name && result.broken_promise.is_some();
        let detail = match stages.len() {
            1 => Detail::Everything,
            _ if stage.name == STARTER || report.results.iter().any(broke) => Detail::MainFinding,
            _ => Detail::Gist,
        };
        let command = format!("{} --stage {}", context.command, stage.name);
        text += &explain(Context { command: &command, ..context }, report, stage, kernel, detail);
    }
    let named = |name: &str| stages.iter().find(|(stage, _)| stage.name == name);
    if let (Some(buggy), Some(fixed)) = (named(STARTER), named(FIXED)) {
        text += &cure(lesson, buggy, fixed);
    }
    if stages.len() > 1 {
        let more = format!("`{} --stage NAME` shows a stage's outputs and all its findings.", context.command);
        text += &format!("\n{}\n", printable(&more).dimmed());
    }
    text + &broken_promises(&[report])
}

/// The diff of the kernels, and that of the launches if they differ too.
fn cure(lesson: &Lesson, buggy: &(&Stage, KernelFile), fixed: &(&Stage, KernelFile)) -> String {
    let heading = rule(&format!("from {STARTER} to {FIXED}"));
    let kernels = diff::render(buggy.1.text(), fixed.1.text());
    let launches = diff::render(lesson.plan(buggy.0).text(), lesson.plan(fixed.0).text());
    let host = if launches.is_empty() { String::new() } else { format!("\n  On the host:\n{launches}") };
    format!("\n{heading}\n{}\n{kernels}{host}", paragraph(&fixed.0.about, "  "))
}

/// Many lessons in one table.
pub fn overview(reports: &[Report]) -> String {
    let reports: Vec<_> = reports.iter().collect();
    let broken = broken_promises(&reports);
    let ending = if broken.is_empty() { "\nEvery stage behaved as its lesson says.\n" } else { &broken };
    side_by_side(&reports, true) + ending
}

fn result<'a>(report: &'a Report, stage: &str, backend: Backend) -> Option<&'a StageResult> {
    report.results.iter().find(|result| result.stage == stage && result.backend == backend)
}

/// A row for each stage, with the simulator's columns and then the GPU's.
pub(crate) fn side_by_side(reports: &[&Report], name_lessons: bool) -> String {
    let used = |backend| reports.iter().flat_map(|report| &report.results).any(|result| result.backend == backend);
    let (sim, cuda) = (used(Backend::Sim), used(Backend::Cuda));
    let mut headings = if name_lessons { vec!["lesson", "stage"] } else { vec!["stage"] };
    if sim {
        headings.extend(["simulator", ">wrong runs", ">outputs", "errors"]);
    }
    if cuda {
        headings.extend(["GPU", ">wrong runs", ">outputs"]);
    }
    let mut rows = Vec::new();
    for report in reports {
        let leading = report.results.iter().filter(|result| (result.backend == Backend::Sim) == sim);
        for (index, first) in leading.enumerate() {
            let lesson = if index == 0 { report.lesson.bold() } else { ColoredString::default() };
            let mut row: Vec<_> = name_lessons.then_some(lesson).into_iter().chain([first.stage.normal()]).collect();
            if sim {
                row.extend(figures(first));
                row.push(evidence::error_kinds(&first.summary));
            }
            let on_gpu = result(report, &first.stage, Backend::Cuda);
            row.extend(on_gpu.into_iter().flat_map(figures));
            rows.push(row);
        }
    }
    let card = reports.iter().find_map(|report| report.gpu.as_ref());
    let card = card.map(|gpu| format!("GPU: {gpu}\n"));
    table(&headings, rows) + &card.unwrap_or_default()
}

/// How much to say of a stage. Short of everything, one with nothing wrong is left to the table.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Gist,
    MainFinding,
    Everything,
}

fn explain(context: Context<'_>, report: &Report, stage: &Stage, kernel: &KernelFile, detail: Detail) -> String {
    let [sim, gpu] = [Backend::Sim, Backend::Cuda].map(|backend| result(report, &stage.name, backend));
    let runs = |result: &StageResult, place, above: &str| match (result.worst_case(), detail) {
        (Some(worst), Detail::Everything) => evidence::runs(context.lesson, worst, place, above),
        (Some(worst), Detail::MainFinding) if is_amiss(result) => evidence::runs(context.lesson, worst, place, above),
        (Some(worst), Detail::Gist) if is_amiss(result) => evidence::story(worst, place),
        _ => String::new(),
    };
    let mut text = sim.map(|sim| runs(sim, "In ", "")).unwrap_or_default();
    text.extend(sim.filter(|_| detail == Detail::Gist).map(evidence::gist));
    match gpu {
        Some(gpu) if !is_amiss(gpu) && !stage.verdict.is_right() => {
            let runs: u32 = gpu.cases.iter().map(|case| case.summary.runs).sum();
            text += &format!("  {} all {runs} runs there were right.\n", "On the GPU this bug hides:".bold());
        }
        Some(gpu) => text += &runs(gpu, "On the GPU, in ", &text),
        None => {}
    }
    if let Some(sim) = sim {
        text += &match detail {
            Detail::Gist => String::new(),
            Detail::MainFinding => evidence::findings(context, sim, kernel, 1),
            Detail::Everything => evidence::findings(context, sim, kernel, usize::MAX),
        };
        text += &evidence::costs(sim, kernel);
    }
    if text.is_empty() { text } else { format!("\n{}\n{}{text}", rule(&stage.name), paragraph(&stage.about, "  ")) }
}

fn is_amiss(result: &StageResult) -> bool {
    result.summary.verdict != Verdict::Correct
}

/// The figures of a stage's worst case, which is the one that its explanation is about.
fn figures(result: &StageResult) -> Vec<ColoredString> {
    evidence::summary_cells(result.worst_case().map_or(&result.summary, |case| &case.summary))
}

fn rule(title: &str) -> ColoredString {
    format!("── {title} ──").bold()
}

fn broken_promises(reports: &[&Report]) -> String {
    let results = reports.iter().flat_map(|report| report.results.iter().map(move |result| (&report.lesson, result)));
    let complaints = results.filter_map(|(lesson, result)| {
        let (why, stage) = (printable(result.broken_promise.as_ref()?), &result.stage);
        Some(format!("\n{} stage `{stage}` of {lesson}: {why}.\n", "Not as the lesson says:".red().bold()))
    });
    complaints.collect()
}
