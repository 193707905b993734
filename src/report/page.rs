//! The page that `--html` writes: the player and the findings, with every style and script inside it.

use super::html::{self, escape};
use super::player::{self, Error, Judged, Wishes, can_follow};
use crate::finding::Finding;
use crate::lesson::{Kernel, Lesson, Stage, Verdict};
#[cfg(unix)]
use crate::program::Series;
use crate::runner::{Options, Runner, StageResult};

const STYLES: [&str; 3] =
    [include_str!("html/page.css"), include_str!("html/shared.css"), include_str!("player/player.css")];
const SCRIPT: &str = include_str!("player/player.js");

const NUMBERING: &str = "Threads and blocks are counted in one row here, with x running fastest.";

/// A kernel's result on the simulator, and the stage whose plan launched it.
pub(crate) type Entry<'a> = (&'a Stage, &'a Kernel, &'a StageResult);

/// The page for a lesson's stages or a learner's kernel. The player follows the first error that it can.
pub(crate) fn of_kernels(lesson: &Lesson, options: &Options, entries: &[Entry<'_>]) -> Result<String, Error> {
    let lead = entries.iter().enumerate().find_map(|(index, (.., result))| {
        Some((index, &result.case_of(result.summary.findings.iter().find(|it| can_follow(it))?)?.case))
    });
    let mut body = match lead {
        Some((first, case)) => kernels_player(lesson, options, case, &entries[first..])?,
        None => with_player(None, ""),
    };
    for (_, kernel, result) in entries {
        let source = |file: &str| (file == kernel.file()).then(|| kernel.text().to_owned());
        let (verdict, findings) = (result.summary.verdict, &result.summary.findings);
        body += &format!("<h2>{} {}</h2>\n", escape(&result.stage), html::verdict(verdict));
        body += &diagnostics(findings, &source);
        if findings.is_empty() && verdict != Verdict::Correct {
            body += "<p>The fault is in what it computes. The report in the terminal sets that beside the CPU's.</p>\n";
        }
    }
    Ok(page(&format!("{}: {}", lesson.name(), lesson.manifest().title), &body))
}

/// The page for a whole program, which is run again for the player. One that did not compile has no `series`.
#[cfg(unix)]
pub(crate) fn of_program(
    name: &str,
    series: Option<&mut Series<'_>>,
    findings: &[Finding],
    source: &dyn Fn(&str) -> Option<String>,
) -> Result<String, Error> {
    let player = series.map(|series| player::of_program(series, findings, source)).transpose()?.flatten();
    Ok(page(name, &format!("{}<h2>Findings</h2>\n{}", with_player(player, ""), diagnostics(findings, source))))
}

fn kernels_player<'a>(lesson: &Lesson, options: &Options, case: &str, entries: &[Entry<'a>]) -> Result<String, Error> {
    let runner = Runner::new(lesson, Options { case: Some(case.into()), ..options.clone() })?;
    let judged = |&(stage, kernel, result): &Entry<'a>| {
        let findings = &result.cases.iter().find(|it| it.case == case)?.summary.findings;
        Some(Judged { name: &result.stage, stage, kernel, findings })
    };
    let kernels: Vec<_> = entries.iter().filter_map(judged).collect();
    let player = player::of_kernels(&runner, &runner.problems()[0], &kernels, &Wishes::default())?;
    Ok(with_player(player, &format!(", in the case <code>{}</code>", escape(case))))
}

fn with_player(player: Option<String>, place: &str) -> String {
    match player {
        Some(player) => format!("<p>The threads and the memory of the first error{place}. {NUMBERING}</p>\n{player}\n"),
        None => {
            "<p>There is nothing to step through, since no error shows in a read, a write or a barrier.</p>\n".into()
        }
    }
}

fn diagnostics(findings: &[Finding], source: &dyn Fn(&str) -> Option<String>) -> String {
    match findings {
        [] => "<p>No findings.</p>\n".into(),
        _ => findings.iter().map(|finding| html::finding(finding, source)).collect(),
    }
}

fn page(title: &str, body: &str) -> String {
    let (title, styles) = (escape(title), STYLES.concat());
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{styles}</style>
<main>
<h1>{title}</h1>
{body}</main>
<script>{SCRIPT}</script>
</html>
"#
    )
}
