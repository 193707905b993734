//! Draws sources, findings and prose as HTML, for the book and for `--html`. `shared.css` styles all of it.

mod highlight;

use std::fmt::{self, Write};

pub use highlight::{Language, highlight};
pub use html_escape::encode_quoted_attribute as escape;
use serde::Serialize;

use super::diagnostic;
use crate::finding::Finding;
use crate::lesson::Verdict;

/// One line of a listing.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// What stands in the margin: a number, or a diff's sign.
    pub margin: String,
    /// The line itself, from [`highlight`].
    pub html: String,
    /// Its style, if any: `marked`, `added`, `removed` or `faint`.
    pub class: &'static str,
}

impl Line {
    /// Stands for lines that are left out.
    pub fn gap() -> Self {
        Self { margin: "⋮".into(), html: String::new(), class: "faint" }
    }
}

/// Lines of code under a caption. The margin is drawn by the style sheet, so that copying the code leaves it behind.
pub fn listing(caption: &str, lines: impl IntoIterator<Item = Line>) -> String {
    let mut body = String::new();
    for Line { margin, html, class } in lines {
        let _ = writeln!(body, r#"<span class="line {class}" data-margin="{margin}">{html}"#);
        body += "</span>";
    }
    let code = format!(r#"<pre class="listing"><code class="nohighlight" tabindex="0">{body}</code></pre>"#);
    match caption {
        "" => code,
        _ => format!(r#"<figure class="source"><figcaption>{}</figcaption>{code}</figure>"#, escape(caption)),
    }
}

/// A finding, as the terminal shows it.
pub fn finding(finding: &Finding, source: &dyn Fn(&str) -> Option<String>) -> String {
    let mut body = String::new();
    for (index, line) in unwrapped(&diagnostic::render_plain(finding, source)).iter().enumerate() {
        let line = line.as_str();
        let margin = line.split_once('|').filter(|(number, _)| number.trim().chars().all(|c| c.is_ascii_digit()));
        let (class, frame, rest) = match margin {
            _ if index == 0 => ("headline", "", line),
            Some((number, rest)) => {
                (if number.trim().is_empty() { "carets" } else { "quoted" }, &line[..=number.len()], rest)
            }
            None => ("remark", "", line),
        };
        let rest = if class == "quoted" { highlight(rest, Language::Cuda).concat() } else { escape(rest).into() };
        let _ = write!(body, "<span class=\"{class}\"><span class=\"frame\">{frame}</span>{rest}\n</span>");
    }
    let severity = finding.severity;
    format!(r#"<pre class="finding {severity}"><code class="nohighlight" tabindex="0">{body}</code></pre>"#)
}

/// A diagnostic's lines, with each note whole again so that it can wrap to the page's width.
fn unwrapped(diagnostic: &str) -> Vec<String> {
    let is_note = |line: &str| line.trim_start().starts_with("= ");
    let mut lines: Vec<String> = Vec::new();
    for line in diagnostic.lines() {
        match lines.last_mut() {
            Some(note) if is_note(note) && !is_note(line) => *note += &format!(" {}", line.trim_start()),
            _ => lines.push(line.into()),
        }
    }
    lines
}

/// How good something is. Its name is a class in `shared.css`.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Tone {
    Good,
    Doubtful,
    Bad,
}

impl Tone {
    pub(super) fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Correct => Self::Good,
            Verdict::Slow | Verdict::Lucky | Verdict::Undecided => Self::Doubtful,
            _ => Self::Bad,
        }
    }
}

impl fmt::Display for Tone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A verdict, in its colour.
pub fn verdict(verdict: Verdict) -> String {
    format!(r#"<span class="verdict {}">{verdict}</span>"#, Tone::of(verdict))
}

/// A manifest's plain text, in which only backticks mean anything.
pub fn prose(text: &str) -> String {
    let piece = |(index, text)| match index % 2 {
        0 => escape(text).into_owned(),
        _ => format!("<code>{}</code>", escape(text)),
    };
    text.split('`').enumerate().map(piece).collect()
}
