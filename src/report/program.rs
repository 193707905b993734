//! Draws what the runs of a whole program showed.

use colored::Colorize;

use super::table::counted;
use super::{diagnostic, printable};
use crate::finding::{Finding, Kind};
use crate::program::{Ending, died_of};
use crate::runner::series::{Change, Summary};

/// More findings than this would scroll the first ones, which usually cause the rest, out of sight.
const MOST_FINDINGS: usize = 12;
const LINE_CHARS: usize = 160;

/// Draws the findings, a crash, a change in the output, and a last line that sums up.
pub fn render(summary: &Summary, source: &dyn Fn(&str) -> Option<String>) -> String {
    let mut parts: Vec<_> =
        summary.findings.iter().take(MOST_FINDINGS).map(|finding| diagnostic::render(finding, source)).collect();
    if let hidden @ 1.. = summary.findings.len().saturating_sub(MOST_FINDINGS) {
        parts.push(format!("… and {hidden} more, which `--report FILE` lists\n"));
    }
    if let Ending::Crashed { signal, places } = &summary.ending {
        let same_place = |finding: &Finding| {
            finding.locations.first().zip(places.first()).is_some_and(|(a, b)| (&a.file, a.line) == (&b.file, b.line))
        };
        if !places.is_empty() && !summary.findings.iter().any(same_place) {
            parts.push(diagnostic::render_crash(&format!("the host code {}", died_of(*signal)), places, source));
        }
    }
    parts.push(summary.change.as_ref().map(change).unwrap_or_default() + &conclusion(summary));
    format!("\n{}", parts.join("\n"))
}

fn change(Change { line, versions }: &Change) -> String {
    let version = |(seed, text): &(u64, String)| {
        format!("  seed {seed}: {}\n", printable(&text.chars().take(LINE_CHARS).collect::<String>()))
    };
    format!("The output first differs on line {line}:\n{}", versions.iter().map(version).collect::<String>())
}

fn conclusion(summary: &Summary) -> String {
    let count = |wanted: fn(&Finding) -> bool| summary.findings.iter().filter(|&it| wanted(it)).count() as u64;
    let errors = count(|finding| finding.is_error() && finding.kind != Kind::Unsupported);
    let mut found = match errors {
        0 if summary.is_undecided() => "no verdict".yellow(),
        0 if summary.ending == Ending::Exited(0) => "no errors found".green(),
        0 => "no CUDA errors found".normal(),
        errors => counted(errors, "error").red(),
    }
    .bold()
    .to_string();
    if let warnings @ 1.. = count(|finding| !finding.is_error()) {
        found += &format!(", {}", counted(warnings, "warning"));
    }
    let under = if summary.runs > 1 { format!(" under seed {}", summary.ending_seed) } else { String::new() };
    let ending = match summary.ending {
        Ending::Exited(0) => None,
        Ending::Exited(code) => Some(format!("exited with code {code}")),
        Ending::Crashed { signal, .. } => Some(died_of(signal)),
        Ending::Stopped => Some("was stopped before its end".into()),
    };
    let ending = ending.map(|ending| format!("the program {ending}{under}").red().to_string());
    let outputs = (summary.runs > 1).then(|| match summary.distinct_outputs {
        1 => format!("the output was the same in all {} runs", summary.runs),
        distinct => format!("the output changed: {distinct} different outputs in {} runs", summary.runs),
    });
    let clauses: Vec<_> = [Some(found), ending, outputs].into_iter().flatten().collect();
    format!("{} {}\n", "warplings:".bold(), clauses.join("; "))
}
