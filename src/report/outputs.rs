//! Sets one case's outputs under the CPU's, with how often each came.

use std::ops::Range;

use colored::Colorize;

use super::table::{WIDTH, counted};
use crate::lesson::{Lesson, Number, Params};
use crate::runner::{CaseResult, Difference, Outcome};

/// How many distinct outputs are shown.
const SHOWN: usize = 4;

/// The room before the values.
const LABEL: usize = 22;

/// The case's name and parameters: `case story (bins = 6, n = 10)`.
pub(super) fn heading(case: &str, params: &Params) -> String {
    let params: Vec<_> = params.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let params = if params.is_empty() { String::new() } else { format!(" ({})", super::printable(&params.join(", "))) };
    format!("case {case}{params}")
}

/// The short inputs, the CPU's output and the kernel's, and the first elements that differ.
pub(super) fn render(lesson: &Lesson, case: &CaseResult) -> String {
    let mut shown: Vec<_> = case.outcomes.iter().take(SHOWN).collect();
    let first_wrong = case.outcomes.iter().find(|outcome| !outcome.right);
    if let (Some(wrong), true) = (first_wrong, shown.iter().all(|outcome| outcome.right)) {
        shown[SHOWN - 1] = wrong;
    }
    let mut text = String::new();
    let window = Window::choose(lesson, case, &shown);
    let lone_number = window.as_ref().is_some_and(|window| window.expected.len() == 1);
    match window {
        Some(window) => {
            for (name, values) in case.inputs.iter().filter(|(name, _)| *name != window.buffer) {
                let values = values.iter().map(Number::to_string).collect::<Vec<_>>().join(" ");
                if LABEL + values.len() <= WIDTH {
                    text += &line(name, &values);
                }
            }
            text += &line(&format!("{}, CPU", window.name()), &window.draw(window.expected, None));
            for outcome in &shown {
                let values = outcome.values.get(window.buffer).map_or(&[][..], Vec::as_slice);
                text += &line(&label(outcome), &window.draw(values, Some(outcome)));
            }
        }
        None => shown.iter().for_each(|outcome| text += &line(&label(outcome), &judgement(outcome))),
    }
    if case.outcomes.len() > shown.len() {
        text += &line("", &format!("and {}", counted((case.outcomes.len() - shown.len()) as u64, "other output")));
    }
    let shown_already = |wrong: &Outcome| wrong.wrong_elements == 1 && lone_number;
    if !first_wrong.is_some_and(shown_already) {
        text += &first_differences(case);
    }
    text
}

/// As many of the elements that differ in the first wrong output as fit on a line.
pub(super) fn first_differences(case: &CaseResult) -> String {
    let Some(wrong) = case.outcomes.iter().find(|outcome| !outcome.right) else { return String::new() };
    let mut differences = wrong.differences.iter().map(difference);
    let mut list = differences.next().unwrap_or_default();
    for more in differences {
        if LABEL + list.len() + more.len() + 2 > WIDTH {
            break;
        }
        list += &format!("; {more}");
    }
    line("first differences", &list)
}

fn line(label: &str, text: &str) -> String {
    format!("  {} {text}\n", format!("{label:width$}", width = LABEL - 3).dimmed())
}

fn label(outcome: &Outcome) -> String {
    let seed = outcome.seed.map(|seed| format!(" (seed {seed})"));
    counted(outcome.runs, "run") + &seed.unwrap_or_default()
}

fn judgement(outcome: &Outcome) -> String {
    if outcome.right { "right".into() } else { format!("wrong in {}", counted(outcome.wrong_elements, "element")) }
}

fn difference(Difference { buffer, index, actual, expected }: &Difference) -> String {
    format!("{buffer}[{index}] is {actual}, not {expected}")
}

/// The elements of one output that fit on a line, with each one's column width.
struct Window<'a> {
    buffer: &'a str,
    expected: &'a [Number],
    range: Range<usize>,
    widths: Vec<usize>,
    row: Option<usize>,
}

impl<'a> Window<'a> {
    /// The output that shows the most: the first that is wrong, or else the first that varies.
    fn choose(lesson: &Lesson, case: &'a CaseResult, shown: &[&Outcome]) -> Option<Self> {
        let wrong = shown.iter().filter(|outcome| !outcome.right).find_map(|outcome| outcome.differences.first());
        let varying = || {
            let (first, second) = (&shown.first()?.values, &shown.get(1)?.values);
            first
                .iter()
                .zip(second.values())
                .find_map(|((name, a), b)| Some((name, a.iter().zip(b).position(|(a, b)| a != b)?)))
        };
        let any = || Some((shown.first()?.values.keys().next()?, 0));
        let (buffer, telling) = wrong.map(|first| (&first.buffer, first.index)).or_else(varying).or_else(any)?;
        let (buffer, expected) = case.expected.get_key_value(buffer)?;
        let lists = || shown.iter().filter_map(|outcome| outcome.values.get(buffer)).chain([expected]);
        let width =
            |index| lists().filter_map(|list| list.get(index)).map(|value: &Number| value.to_string().len()).max();
        let widths: Vec<_> = (0..expected.len()).map(|index| width(index).unwrap_or(0)).collect();
        let fits = |range: &Range<usize>| {
            widths[range.clone()].iter().map(|width| width + 1).sum::<usize>() + LABEL + 12 <= WIDTH
        };
        let parts = (telling + 1..=expected.len()).rev().map(|end| telling..end);
        let range = std::iter::once(0..expected.len()).chain(parts).find(fits)?;
        let row = lesson.row_with(&case.case, &case.params, buffer);
        Some(Self { buffer, expected, range, widths, row })
    }

    fn name(&self) -> String {
        if self.range.len() == self.expected.len() {
            self.buffer.into()
        } else {
            format!("{}[{}..]", self.buffer, self.range.start)
        }
    }

    /// The values in their columns, with a wider gap between rows. Those of an outcome are red where they differ.
    fn draw(&self, values: &[Number], outcome: Option<&Outcome>) -> String {
        let mut text = String::new();
        for (index, value) in values.iter().enumerate().filter(|(index, _)| self.range.contains(index)) {
            if index > self.range.start {
                text += if self.row.is_some_and(|row| index % row == 0) { "  " } else { " " };
            }
            let cell = format!("{:>width$}", value.to_string(), width = self.widths[index]);
            let differs = outcome.is_some_and(|outcome| !outcome.right) && *value != self.expected[index];
            text += &if differs { cell.red().bold().to_string() } else { cell };
        }
        match outcome {
            Some(outcome) if outcome.right && values == self.expected => format!("{text}   {}", "right".green()),
            Some(outcome) if outcome.right => format!("{text}   {}", "near".green()),
            Some(_) => format!("{text}   {}", "wrong".red()),
            None => text,
        }
    }
}
