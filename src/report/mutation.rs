//! What `mutate` prints: each mutant that needs its author's attention, and the count for each lesson.

use colored::Colorize;

use super::printable;
use super::table::table;
use crate::lesson::Verdict;
use crate::mutation::{MutantResult, MutantStatus, MutationResult, harmless_path};

/// The report on some lessons.
pub fn render(outcomes: &[MutationResult]) -> String {
    let mut text = String::new();
    for outcome in outcomes {
        if outcome.unchanged != Verdict::Correct {
            let MutationResult { lesson, file, unchanged, .. } = outcome;
            text +=
                &format!("{}: {file} itself is `{unchanged}`, so no mutant of it was tried\n", "error".red().bold());
            text += &format!("  see why with `warplings check {lesson} {file}`, under each `--input-seed`\n\n");
        }
        text.extend(outcome.mutants.iter().filter_map(|tried| complaint(outcome, tried)));
    }
    let row = |name: &str, outcomes: &[MutationResult]| {
        let count = |fate| outcomes.iter().map(|outcome| outcome.count(fate)).sum::<usize>();
        let amiss = count(MutantStatus::Survived) + count(MutantStatus::NotHarmless);
        let counts = [count(MutantStatus::Caught), count(MutantStatus::Harmless), amiss, count(MutantStatus::Untested)];
        let numbers = [counts.iter().sum()].into_iter().chain(counts).map(|count: usize| count.to_string().normal());
        [name.bold()].into_iter().chain(numbers).collect()
    };
    let mut rows: Vec<_> = outcomes.chunks(1).map(|one| row(&one[0].lesson, one)).collect();
    rows.extend((outcomes.len() > 1).then(|| row("all", outcomes)));
    text + &table(&["lesson", ">mutants", ">caught", ">harmless", ">unexplained", ">untested"], rows)
}

fn complaint(outcome: &MutationResult, tried: &MutantResult) -> Option<String> {
    let MutantResult { mutant, verdicts, .. } = tried;
    let list = harmless_path(&outcome.lesson);
    let passes = verdicts.iter().filter(|&&verdict| verdict == Verdict::Correct).count();
    let share = format!("passes under {passes} of {} input seeds", verdicts.len());
    // JSON's strings are TOML's too.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let (heading, advice) = match tried.fate {
        MutantStatus::Caught | MutantStatus::Harmless => return None,
        MutantStatus::Survived if passes < verdicts.len() => {
            ("survived".red(), format!("it {share}; add a case that it fails whatever the data"))
        }
        MutantStatus::Survived => {
            let entry =
                format!("line = {}\n    from = {}\n    to = {}", mutant.line, quoted(&mutant.from), quoted(&mutant.to));
            let advice = format!("add a case that it fails; or, if it is still right, say why in {list}:");
            ("survived".red(), format!("{advice}\n    [[mutant]]\n    {entry}\n    why = \"\""))
        }
        MutantStatus::NotHarmless => ("not harmless".red(), format!("it {share}; take it out of {list}")),
        MutantStatus::Untested if verdicts.is_empty() => {
            ("untested".yellow(), "it does not compile; try that slip by hand".into())
        }
        MutantStatus::Untested => ("untested".yellow(), "the simulator cannot run it; try that slip by hand".into()),
    };
    let body = format!("{}:{}: `{}` becomes `{}`\n  {advice}", outcome.file, mutant.line, mutant.from, mutant.to);
    Some(format!("{}: {}\n\n", heading.bold(), printable(&body)))
}
