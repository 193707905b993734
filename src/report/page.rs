//! The page that `--html` writes: the player, the findings and the terminal's report, with every style and script inside.

use super::html::{self, escape};
use super::{player, printable};
use crate::finding::Finding;
use crate::lesson::Lesson;
use crate::replay::{Entry, Replay};

const STYLES: [&str; 3] =
    [include_str!("html/page.css"), include_str!("html/shared.css"), include_str!("player/player.css")];
const SCRIPT: &str = include_str!("player/player.js");

/// The page for a lesson's stages or a learner's kernel. `report` is what the terminal shows of them.
pub(crate) fn of_kernels(lesson: &Lesson, entries: &[Entry<'_>], replays: &[Replay], report: &str) -> String {
    let mut findings = String::new();
    for (_, kernel, result) in entries.iter().filter(|(.., result)| !result.summary.findings.is_empty()) {
        let source = |file: &str| (file == kernel.file()).then(|| kernel.text().to_owned());
        findings += &format!("<h3>{} {}</h3>\n", escape(&result.stage), html::verdict(result.summary.verdict));
        findings.extend(result.summary.findings.iter().map(|finding| html::finding(finding, &source)));
    }
    let verdict = if let [(.., result)] = entries { Some(html::verdict(result.summary.verdict)) } else { None };
    let title = format!("{}: {}", lesson.name(), lesson.manifest().title);
    page(&title, &verdict.unwrap_or_default(), &body(replays, &findings, report))
}

/// The page for a whole program.
pub(crate) fn of_program(
    name: &str,
    findings: &[Finding],
    source: &dyn Fn(&str) -> Option<String>,
    replays: &[Replay],
    report: &str,
) -> String {
    let findings: String = findings.iter().map(|finding| html::finding(finding, source)).collect();
    page(name, "", &body(replays, &findings, report))
}

fn body(replays: &[Replay], findings: &str, report: &str) -> String {
    let report = escape(printable(report).trim_matches('\n')).into_owned();
    let report = format!(r#"<pre class="listing report"><code tabindex="0">{report}</code></pre>"#);
    let findings = if findings.is_empty() { String::new() } else { format!("<h2>Findings</h2>\n{findings}\n") };
    match player::html(replays) {
        Some(player) => format!("{player}\n{findings}<h2>The report in the terminal</h2>\n{report}\n"),
        None => format!(
            "{report}\n<p>There is nothing to step through, since no fault shows in a read, a write or a barrier.</p>\n{findings}"
        ),
    }
}

/// `badge` stands beside the heading.
fn page(title: &str, badge: &str, body: &str) -> String {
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
<h1>{title} {badge}</h1>
{body}</main>
<script>{SCRIPT}</script>
</html>
"#
    )
}
