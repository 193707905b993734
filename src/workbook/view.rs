//! Draws what a learner sees beside verdicts: the list, a task, hints, and the word after a pass.

use colored::{ColoredString, Colorize};

use super::prose::fill;
use super::{Attempt, Progress, State, Workbook};
use crate::lesson::{Lesson, Verdict};
use crate::report::table::table;
use crate::report::{self, Context, printable};
use crate::runner::Scope;

/// The most cells in the bar.
const BAR: usize = 32;

/// Every lesson with its state, and an arrow at the `current` one.
pub(crate) fn list(workbook: &Workbook, lessons: &[Lesson], progress: &Progress, current: Option<&str>) -> String {
    let row = |(number, lesson): (usize, &Lesson)| {
        let (name, manifest) = (lesson.name(), lesson.manifest());
        let hints = match progress.hints(name).min(manifest.hints.len()) {
            0 => String::new(),
            shown => format!("{shown} of {}", manifest.hints.len()),
        };
        let number = format!("{} {number:>2}", if current == Some(name) { ">" } else { " " });
        let title = printable(&manifest.title).normal();
        vec![number.bold(), name.bold(), label(workbook.state(lesson, progress)), hints.normal(), title]
    };
    let rows = table(&["", "lesson", "state", "hints", ""], (1..).zip(lessons).map(row).collect());
    format!("{}\n\n{rows}", printable(workbook.course.title()).bold())
}

fn label(state: State) -> ColoredString {
    match state {
        State::Missing => "missing".red(),
        State::Untouched => "to do".normal(),
        State::Started => "started".yellow(),
        State::Changed => "changed".yellow(),
        State::Done => "done".green(),
    }
}

/// How much of the course is done, as a bar and in words.
pub(crate) fn tally(workbook: &Workbook, progress: &Progress) -> String {
    let names = workbook.course.names();
    let done = names.iter().filter(|name| workbook.is_done(name, progress)).count();
    let cells = names.len().min(BAR);
    let full = (done * cells).checked_div(names.len()).unwrap_or(0);
    format!("[{}{}] {done} of {} done", "#".repeat(full).green(), "-".repeat(cells - full), names.len())
}

/// The tally, and which file to turn to.
pub(crate) fn standing(workbook: &Workbook, progress: &Progress) -> String {
    let next = workbook.current(progress).map(|name| {
        format!(" Next is {}; its task is in {}.", workbook.exercise(name).display(), workbook.task(name).display())
    });
    format!("{}.{}", tally(workbook, progress), next.unwrap_or_default())
}

/// A lesson's name and title, on a line.
pub(crate) fn heading(lesson: &Lesson) -> String {
    format!("{}\n", printable(&format!("{}: {}", lesson.name(), lesson.manifest().title)).bold())
}

/// What the kernel is for, and what to do.
pub(crate) fn task(lesson: &Lesson, width: usize) -> String {
    format!("{}\n{}", fill(&lesson.manifest().summary, width), fill(&lesson.manifest().task, width))
}

/// The first `count` hints, with a last word if there were not so many.
pub(crate) fn hints(lesson: &Lesson, count: usize, width: usize) -> String {
    let hints = &lesson.manifest().hints;
    let draw = |(number, hint): (usize, &String)| {
        let heading = format!("Hint {number} of {} for {}", hints.len(), lesson.name());
        format!("{}\n{}", heading.cyan().bold(), fill(hint, width))
    };
    let mut parts: Vec<_> = (1..).zip(hints).take(count).map(draw).collect();
    if count > hints.len() {
        parts.push(format!("There are no {}hints for this lesson.\n", if hints.is_empty() { "" } else { "more " }));
    }
    parts.join("\n")
}

/// The verdict with its evidence and, after a pass, the lesson's explanation. `command` is the one that checks the file.
pub(crate) fn attempt(attempt: &Attempt, lesson: &Lesson, command: &str, width: usize) -> String {
    let context = Context { lesson, options: &attempt.options, command };
    let report = report::check::render(context, &attempt.result, &attempt.kernel);
    let explanation = &lesson.manifest().explanation;
    match attempt.scope {
        Scope::Unseen => {
            let seed = attempt.options.input_seed;
            let note = format!("It got through the lesson's usual runs, but not those on fresh inputs (seed {seed}).");
            format!("{}\n{report}", fill(&note, width))
        }
        Scope::Public => {
            report + &fill("This copy of the course has only the public inputs. Grading uses others.", width)
        }
        _ if attempt.passed() && !explanation.trim().is_empty() => {
            format!("{report}\n{}\n{}", "What was wrong".green().bold(), fill(explanation, width))
        }
        _ => report,
    }
}

/// What a check of an exercise means for the workbook.
pub(crate) fn after_check(workbook: &Workbook, lesson: &Lesson, attempt: &Attempt, width: usize) -> String {
    let name = lesson.name();
    let advice = match attempt.verdict() {
        _ if attempt.passed() => {
            return format!("\n{}\n", standing(workbook, &workbook.progress().unwrap_or_default()));
        }
        Verdict::Correct => "Only a check without --case, --runs or a seed counts as a pass.".into(),
        _ => format!("The task is in {}, and `warplings hint {name}` gives a hint.", workbook.task(name).display()),
    };
    fill(&advice, width)
}
