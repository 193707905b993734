//! What a stage computes: one run's output under the CPU's, and the spread of outputs over many runs.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use warplings::lesson::{Lesson, Number};
use warplings::runner::{CaseResult, Difference, Outcome};

use super::parts::{self, Bar, bars, code, counted, figure, scrolling, table};
use crate::directive::Directive;

/// How many distinct outputs get a bar of their own.
const MOST_BARS: usize = 8;

/// The longest output, in characters, that fits beside a bar.
const LABEL_CHARS: usize = 48;

pub fn output(directive: &mut Directive<'_>) -> Result<String> {
    let staged = directive.stage()?;
    let case = staged.case(directive.option("case").as_deref())?;
    ensure!(!case.outcomes.is_empty(), "no run finishes, so there is no output; show the findings");
    let wrong = case.outcomes.iter().find(|outcome| !outcome.right);
    let shown: Vec<_> = wrong.map_or_else(|| case.outcomes.iter().take(2).collect(), |wrong| vec![wrong]);
    let row_of = |buffer: &str| staged.lesson.row(&case.case, buffer);

    let mut body = String::new();
    for (name, values) in &case.inputs {
        let label = code(name) + if case.expected.contains_key(name) { " at first" } else { "" };
        body += &values_table(&[values_row(&label, values, values, row_of(name))]);
    }
    for (name, expected) in case.expected.iter().filter(|(name, _)| shown[0].values.contains_key(*name)) {
        let mut rows = vec![values_row(&format!("{} on the CPU", code(name)), expected, expected, row_of(name))];
        for outcome in &shown {
            // Within a tolerance, what stands out is how the runs differ from each other.
            let against = if outcome.right { &shown[0].values[name] } else { expected };
            let label = format!("{}, seed {}", staged.name(), outcome.seed.unwrap_or(0));
            rows.push(values_row(&label, &outcome.values[name], against, row_of(name)));
        }
        body += &values_table(&rows);
    }
    let unseen: Vec<_> = shown[0].differences.iter().filter(|it| !case.expected.contains_key(&it.buffer)).collect();
    if !unseen.is_empty() {
        let row = |Difference { buffer, index, actual, expected }: &Difference| {
            vec![code(&format!("{buffer}[{index}]")), expected.to_string(), format!("<mark>{actual}</mark>")]
        };
        body += &table(&["Element", ">On the CPU", &format!(">{}", staged.name())], unseen.into_iter().map(row));
    }
    let (seed, sizes) = (shown[0].seed.unwrap_or(0), parts::case(&case.case, &case.params));
    Ok(figure("output", &body, &format!("Case {sizes}. Under seed {seed} the output is {}.", judgement(shown[0]))))
}

fn judgement(outcome: &Outcome) -> String {
    if outcome.right { "right".into() } else { format!("wrong in {}", counted(outcome.wrong_elements, "element")) }
}

fn values_table(rows: &[String]) -> String {
    scrolling(&format!(r#"<table class="values"><tbody>{}</tbody></table>"#, rows.concat()))
}

fn values_row(label: &str, values: &[Number], against: &[Number], row: Option<usize>) -> String {
    let cell = |(index, html)| match row {
        Some(row) if index > 0 && index % row == 0 => format!(r#"<td class="new-row">{html}</td>"#),
        _ => format!("<td>{html}</td>"),
    };
    format!("<tr><th>{label}</th>{}</tr>", marked(values, against).enumerate().map(cell).collect::<String>())
}

/// Each value, marked if it is not the other list's.
fn marked(values: &[Number], against: &[Number]) -> impl Iterator<Item = String> {
    let pairs = values.iter().zip(against).map(|(value, other)| (value.to_string(), other.to_string()));
    pairs.map(|(value, other)| if value == other { value } else { format!("<mark>{value}</mark>") })
}

pub fn spread(directive: &mut Directive<'_>) -> Result<String> {
    let (name, runs) = (directive.option("case"), directive.number("runs")?);
    let mut html = String::new();
    for staged in directive.stages()? {
        let mut case = staged.case(name.as_deref())?;
        if runs.is_some() {
            case = staged.runner(&case.case, runs)?.judge_stage(staged.stage, &staged.kernel)?.cases.remove(0);
        }
        ensure!(!case.outcomes.is_empty(), "no run of `{}` finishes, so there are no outputs", staged.name());
        let caption = format!(
            "{} in case {}: {} in {}, of which {} wrong.",
            code(staged.name()),
            parts::case(&case.case, &case.params),
            counted(case.summary.distinct_outputs, "distinct output"),
            counted(case.summary.runs, "run"),
            match case.summary.wrong_runs {
                0 => "none is".into(),
                1 => "1 is".into(),
                many => format!("{many} are"),
            },
        );
        html += &figure("spread", &bars(&outcome_bars(staged.lesson, &case), case.summary.runs.into()), &caption);
    }
    Ok(html)
}

fn outcome_bars(lesson: &Lesson, case: &CaseResult) -> Vec<Bar> {
    let right_ones = case.outcomes.iter().filter(|outcome| outcome.right).count();
    let bar = |label, runs: u32, right| {
        let (word, tone) = match right {
            true if right_ones > 1 => ("near enough", "doubtful"),
            true => ("right", "good"),
            false => ("wrong", "bad"),
        };
        Bar { label, size: runs.into(), value: format!("{}, {word}", counted(runs, "run")), tone }
    };
    let (first, rest) = case.outcomes.split_at(case.outcomes.len().min(MOST_BARS));
    let labelled = |it: &Outcome| {
        let seed = format!("<small>seed {}</small>", it.seed.unwrap_or(0));
        bar(format!("{seed} <samp>{}</samp>", label(lesson, case, first, it)), it.runs, it.right)
    };
    let mut all: Vec<_> = first.iter().map(labelled).collect();
    for right in [false, true] {
        let runs: Vec<_> = rest.iter().filter(|it| it.right == right).map(|it| it.runs).collect();
        all.extend(
            (!runs.is_empty()).then(|| bar(counted(runs.len() as u64, "more output"), runs.iter().sum(), right)),
        );
    }
    all
}

/// What tells an outcome from its `fellows`: a short output whole, the two elements that vary most, or how wrong it is.
fn label(lesson: &Lesson, case: &CaseResult, fellows: &[Outcome], outcome: &Outcome) -> String {
    let variety = |chosen: &[(&String, usize)]| {
        let spell = |it: &Outcome| chosen.iter().map(|(name, at)| it.values[*name][*at].to_string()).collect();
        fellows.iter().map(spell).collect::<BTreeSet<Vec<_>>>().len()
    };
    let elements =
        || outcome.values.iter().flat_map(|(name, values)| (0..values.len()).map(move |at| (name, at))).rev();
    let Some(first) =
        elements().max_by_key(|&it| variety(&[it])).filter(|&it| fellows.len() == 1 || variety(&[it]) > 1)
    else {
        let first = outcome.differences.first().map(|it| format!(": {}[{}] = {}", it.buffer, it.index, it.actual));
        return judgement(outcome) + &first.unwrap_or_default();
    };
    let cells = |name: &String| {
        let values = &outcome.values[name];
        marked(values, if outcome.right { values } else { &case.expected[name] }).collect::<Vec<_>>()
    };
    let whole = cells(first.0);
    let length: usize = case.expected[first.0].iter().map(|value| value.to_string().len() + 1).sum();
    if length <= LABEL_CHARS && whole.len() > 1 {
        let rows = whole.chunks(lesson.row(&case.case, first.0).unwrap_or(whole.len()));
        return rows.map(|row| row.join(" ")).collect::<Vec<_>>().join(" &nbsp;");
    }
    let second =
        elements().max_by_key(|&it| variety(&[first, it])).filter(|&it| variety(&[first, it]) > variety(&[first]));
    let spell = |(name, at): (&String, usize)| format!("{name}[{at}] = {}", cells(name)[at]);
    let more = (elements().count() > 2).then(|| "…".into());
    [first].into_iter().chain(second).map(spell).chain(more).collect::<Vec<_>>().join(", ")
}
