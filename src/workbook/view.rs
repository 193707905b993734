//! Draws what a learner sees beside verdicts: the list, a task, hints, and the word after a pass.

use colored::{ColoredString, Colorize};

use super::hints::Hints;
use super::prose::fill;
use super::{Attempt, Exercise, Progress, State, Workbook};
use crate::lesson::{Lesson, Verdict};
use crate::report::table::table;
use crate::report::{self, Context, printable};
use crate::runner::Scope;

/// The most cells in the bar.
const BAR: usize = 20;

/// Every lesson with the states of its exercises, and an arrow at the lesson of the `current` one.
pub(crate) fn list(workbook: &Workbook, exercises: &[Exercise], progress: &Progress, current: Option<&str>) -> String {
    let cells = |exercise: &Exercise| {
        let count = exercise.lesson().manifest().hints.len();
        let hints = match progress.hints(exercise.name()).min(count) {
            0 => String::new(),
            shown => format!("{shown} of {count}"),
        };
        [label(workbook.state(exercise, progress)), hints.normal()]
    };
    let row = |(number, own): (usize, &[Exercise])| {
        let (lesson, is_current) = (own[0].lesson(), own.iter().any(|exercise| current == Some(exercise.name())));
        let mut row = vec![format!("{} {number:>2}", if is_current { ">" } else { " " }).bold(), lesson.name().bold()];
        row.extend(own.iter().flat_map(cells).chain([printable(&lesson.manifest().title).normal()]));
        row
    };
    let headings: &[&str] = match workbook.course.has_second_exercises() {
        true => &["", "lesson", "fix", "hints", "write", "hints", ""],
        false => &["", "lesson", "state", "hints", ""],
    };
    let rows = table(headings, (1..).zip(exercises.chunk_by(|_, next| next.is_second())).map(row).collect());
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
    let names = &workbook.names;
    let done = names.iter().filter(|name| workbook.is_done(name, progress)).count();
    let cells = names.len().min(BAR);
    let full = (done * cells).checked_div(names.len()).unwrap_or(0);
    format!("[{}{}] {done} of {} done", "#".repeat(full).green(), "-".repeat(cells - full), names.len())
}

/// The tally, and which file to turn to.
pub(crate) fn standing(workbook: &Workbook, progress: &Progress) -> String {
    let next = workbook.current(progress).map(|name| {
        format!(" Next is {}; its task is in {}.", workbook.file(name).display(), workbook.task(name).display())
    });
    format!("{}.{}", tally(workbook, progress), next.unwrap_or_default())
}

/// An exercise's name and its lesson's title, on a line.
pub(crate) fn heading(exercise: &Exercise) -> String {
    format!("{}\n", printable(&format!("{}: {}", exercise.name(), exercise.lesson().manifest().title)).bold())
}

/// What the code is for, and what to do.
pub(crate) fn task(exercise: &Exercise, width: usize) -> String {
    let manifest = exercise.lesson().manifest();
    let start = if exercise.is_second() { "This time you start from a blank file. " } else { "" };
    format!("{}\n{}", fill(&manifest.summary, width), fill(&format!("{start}{}", manifest.task.trim()), width))
}

/// The hints, with a last word if none of them is new.
pub(crate) fn hints(exercise: &Exercise, hints: &Hints, width: usize) -> String {
    let (name, all) = (exercise.name(), &exercise.lesson().manifest().hints);
    let draw = |heading: String, text: &str| format!("{}\n{}", heading.cyan().bold(), fill(text, width));
    let own = hints.shown.iter().map(|&at| draw(format!("Hint {} of {} for {name}", at + 1, all.len()), &all[at]));
    let mut parts: Vec<_> = hints.general.map(|text| draw(format!("Advice for {name}"), text)).into_iter().collect();
    parts.extend(own);
    if !hints.has_new && (hints.general.is_none() || !hints.shown.is_empty()) {
        let more = if parts.is_empty() { "" } else { "more " };
        let subject = if hints.shown.len() < all.len() { "what is wrong now" } else { "this exercise" };
        parts.push(format!("There are no {more}hints for {subject}.\n"));
    }
    parts.join("\n")
}

/// The verdict with its evidence and, after a pass, the lesson's explanation. `command` is the one that checks the file.
pub(crate) fn attempt(attempt: &Attempt, lesson: &Lesson, command: &str, width: usize) -> String {
    let context = Context { lesson, options: &attempt.options, command };
    let report = report::check::render(context, &attempt.result, &attempt.kernel);
    format!("{}{report}{}", preface(attempt, width), afterword(attempt, lesson, width))
}

/// The same for a small screen: the first fault, which may be cut short, and the verdict with what follows it.
pub(crate) fn brief_attempt(attempt: &Attempt, lesson: &Lesson, command: &str, width: usize) -> (String, String) {
    let context = Context { lesson, options: &attempt.options, command };
    let fault = report::check::first_fault(context, &attempt.result, &attempt.kernel);
    let verdict = report::check::conclusion(&attempt.result, &attempt.kernel);
    (fault, verdict + &afterword(attempt, lesson, width))
}

fn preface(attempt: &Attempt, width: usize) -> String {
    let seed = attempt.options.input_seed;
    let note = format!("It passed the lesson's usual runs, but not those on fresh inputs (seed {seed}).");
    if attempt.scope == Scope::Unseen { fill(&note, width) + "\n" } else { String::new() }
}

fn afterword(attempt: &Attempt, lesson: &Lesson, width: usize) -> String {
    let explanation = &lesson.manifest().explanation;
    match attempt.scope {
        Scope::Public => fill("This copy of the course has only the public inputs. Grading uses others.", width),
        _ if attempt.passed() && !explanation.trim().is_empty() => {
            format!("\n{}\n{}", "What was wrong".green().bold(), fill(explanation, width))
        }
        _ => String::new(),
    }
}

/// What a check of an exercise means for the workbook.
pub(crate) fn after_check(workbook: &Workbook, name: &str, attempt: &Attempt, width: usize) -> String {
    let advice = match attempt.verdict() {
        _ if attempt.passed() => {
            return format!("\n{}\n", standing(workbook, &workbook.progress().unwrap_or_default()));
        }
        Verdict::Correct => "Only a check without --case, --runs or a seed counts as a pass.".into(),
        _ => format!("The task is in {}, and `warplings hint {name}` gives a hint.", workbook.task(name).display()),
    };
    fill(&advice, width)
}
