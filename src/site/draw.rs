//! Draws a check as HTML, for the place under the editor.

use crate::lesson::{Lesson, Verdict};
use crate::replay::Replay;
use crate::report::html::{self, escape, prose};
use crate::report::{self, player};
use crate::runner::{Attempt, Scope};

/// More findings than this would push the player far from the editor, so the rest are folded.
const OPEN_FINDINGS: usize = 2;

pub(super) fn headline(attempt: &Attempt) -> String {
    let meaning = match attempt.verdict() {
        Verdict::Undecided => "This page cannot judge the kernel. That does not mean that it is wrong.",
        _ => report::check::meaning(&attempt.result, &attempt.kernel),
    };
    let scope = match attempt.scope {
        Scope::Whole => "",
        Scope::Public => "This copy of the course has only the public inputs. Grading uses others.",
        Scope::Chosen => "That was one run of one case. Only Check can pass the lesson.",
        Scope::Unseen => "It passed the lesson's usual runs, but not those on fresh inputs.",
    };
    format!("{} {meaning} {scope}", html::verdict(attempt.verdict()))
}

pub(super) fn details(lesson: &Lesson, attempt: &Attempt, replays: &[Replay]) -> String {
    let Attempt { kernel, result, .. } = attempt;
    let source = |file: &str| (file == kernel.file()).then(|| kernel.text().to_owned());
    let findings: Vec<_> = result.summary.findings.iter().map(|finding| html::finding(finding, &source)).collect();
    let (first, rest) = findings.split_at(findings.len().min(OPEN_FINDINGS));
    let explanation = if attempt.passed() { lesson.manifest().explanation.trim() } else { "" };
    let explanation: String = explanation.split_terminator("\n\n").map(|it| format!("<p>{}</p>", prose(it))).collect();
    [
        first.concat(),
        fold("More findings", &rest.concat(), false),
        fold("What was wrong", &explanation, true),
        fold("The runs", &plain(&report::check::cases(lesson, result)), !attempt.passed()),
        fold("Step through it", &player::html(replays).unwrap_or_default(), true),
        fold("Counters", &plain(&report::costs(result, kernel)), result.summary.verdict == Verdict::Slow),
    ]
    .concat()
}

/// Nothing, if there is nothing in it.
fn fold(title: &str, html: &str, open: bool) -> String {
    let open = if open { " open" } else { "" };
    if html.is_empty() { String::new() } else { format!("<details{open}><summary>{title}</summary>{html}</details>") }
}

/// Text as the terminal shows it.
fn plain(text: &str) -> String {
    match text.trim_matches('\n') {
        "" => String::new(),
        text => format!(r#"<pre class="listing report"><code tabindex="0">{}</code></pre>"#, escape(text)),
    }
}
