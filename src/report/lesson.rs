//! Draws a lesson: its stages side by side, what is wrong with each, and the diff that cures it.

use colored::{ColoredString, Colorize};

use super::evidence::{self, Context};
use super::table::{paragraph, table};
use super::{diff, printable};
use crate::lesson::{FIXED, Kernel, Lesson, STARTER, Stage, Verdict};
use crate::runner::{Backend, Report, StageResult};

/// The whole lesson. `stages` are those that the report has results for, each with its kernel.
pub fn render(context: Context<'_>, report: &Report, stages: &[(&Stage, Kernel)]) -> String {
    let (lesson, manifest) = (context.lesson, context.lesson.manifest());
    let title = format!("{}: {}", lesson.name(), printable(&manifest.title));
    let mut text = format!("{}\n{}\n", title.bold(), paragraph(&manifest.summary, ""));
    text += &side_by_side(&[report], false);
    for (stage, kernel) in stages {
        let command = format!("{} --stage {}", context.command, stage.name);
        text += &explain(Context { command: &command, ..context }, report, stage, kernel, stages.len() == 1);
    }
    let source = |name: &str| stages.iter().find(|(stage, _)| stage.name == name).map(|(_, kernel)| kernel.text());
    if let (Some(buggy), Some(fixed)) = (source(STARTER), source(FIXED)) {
        text += &format!("\n{}\n{}", rule(&format!("from {STARTER} to {FIXED}")), diff::render(buggy, fixed));
    }
    text + &broken_promises(&[report])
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
                row.extend(evidence::summary_cells(&first.summary));
                row.push(evidence::error_kinds(&first.summary));
            }
            let on_gpu = result(report, &first.stage, Backend::Cuda);
            row.extend(on_gpu.into_iter().flat_map(|result| evidence::summary_cells(&result.summary)));
            rows.push(row);
        }
    }
    let card = reports.iter().find_map(|report| report.gpu.as_ref());
    let card = card.map(|gpu| format!("GPU: {gpu}\n"));
    table(&headings, rows) + &card.unwrap_or_default()
}

/// One stage. Unless it is `alone`, a stage with nothing wrong is left to the table, and only the main finding is drawn.
fn explain(context: Context<'_>, report: &Report, stage: &Stage, kernel: &Kernel, alone: bool) -> String {
    let mut text = String::new();
    let sim = result(report, &stage.name, Backend::Sim);
    let tells = |result: &&StageResult| alone || result.summary.verdict != Verdict::Correct;
    if let Some(worst) = sim.filter(tells).and_then(StageResult::worst_case) {
        text += &evidence::runs(context.lesson, worst, "In ");
    }
    if let Some(gpu) = result(report, &stage.name, Backend::Cuda) {
        text += &on_gpu(context.lesson, stage, gpu, alone && sim.is_none());
    }
    if let Some(sim) = sim {
        text += &evidence::findings(context, sim, kernel, if alone { usize::MAX } else { 1 });
        text += &evidence::costs(sim, kernel);
    }
    if text.is_empty() { text } else { format!("\n{}\n{}{text}", rule(&stage.name), paragraph(&stage.about, "  ")) }
}

fn on_gpu(lesson: &Lesson, stage: &Stage, result: &StageResult, even_if_right: bool) -> String {
    match result.worst_case() {
        Some(worst) if result.summary.verdict != Verdict::Correct => evidence::runs(lesson, worst, "On the GPU, in "),
        Some(_) if !stage.verdict.is_right() => {
            let runs: u32 = result.cases.iter().map(|case| case.summary.runs).sum();
            format!("  {} all {runs} runs there were right.\n", "On the GPU this bug hides:".bold())
        }
        Some(first) if even_if_right => evidence::runs(lesson, first, "On the GPU, in "),
        _ => String::new(),
    }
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
