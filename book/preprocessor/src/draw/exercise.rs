//! A lesson's exercise: its task, the place of the editor, and its hints.

use std::collections::BTreeMap;

use anyhow::Result;
use warplings::lesson::{Lesson, STARTER};
use warplings::report::html::{escape, prose};

use super::parts::code;
use crate::directive::Directive;

/// The headers that the page's compiler has.
const HEADERS: &str = include_str!("../../../editor/headers.json");

pub fn exercise(directive: &mut Directive<'_>, to_root: &str) -> Result<String> {
    let lesson = directive.lesson()?;
    let (name, manifest) = (lesson.name(), lesson.manifest());
    let hint = |(number, hint): (u32, &String)| {
        format!("<details><summary>Hint {number}</summary><p>{}</p></details>", prose(hint))
    };
    let hints: String = (1..).zip(&manifest.hints).map(hint).collect();
    // A handout's site has no manual, and only the workbook from the page knows where its course is.
    let (begin, commands) = match directive.sources.course.is_handout() {
        true => ("Install warplings, and download your workbook from any lesson's editor".into(), "unzip workbook.zip"),
        false => (format!(r#"<a href="{to_root}manual/install.md">Install warplings</a>"#), "warplings init workbook"),
    };
    let terminal = format!(
        "<p>{begin}. Then edit {} in the workbook, and check it. With <code>--html</code> you can step through your \
         own kernel's fault.</p><pre><code class=\"language-sh\">{commands}\ncd workbook\nwarplings check {name}\n\
         warplings check {name} --html steps.html\n</code></pre>",
        code(&format!("{name}.cu")),
    );
    let place = match beyond_the_page(lesson)? {
        Some(need) => format!("<p>This lesson needs {need}, so it cannot run in the page.</p>{terminal}{hints}"),
        None => format!(
            "<div class=\"workbench\" data-lesson=\"{name}\" data-file=\"{name}.cu\"><button>Edit and check it here\
             </button><p role=\"status\"></p></div>{hints}<details><summary>At a terminal</summary>{terminal}</details>"
        ),
    };
    Ok(format!("<div class=\"exercise\">{}{place}</div>", task(&manifest.task)))
}

/// What a lesson's starter needs that the page does not have.
fn beyond_the_page(lesson: &Lesson) -> Result<Option<String>> {
    let (starter, known) =
        (lesson.source(lesson.stage(STARTER)?)?, serde_json::from_str::<BTreeMap<&str, &str>>(HEADERS)?);
    if starter.contains("<<<") {
        return Ok(Some("host code".into()));
    }
    let mut headers = starter.lines().filter_map(|line| line.strip_prefix("#include ")?.split(['<', '>', '"']).nth(1));
    Ok(headers.find(|header| !known.contains_key(header)).map(|header| format!("the header {}", code(header))))
}

/// A task is plain text for a terminal: paragraphs, `- ` lists, and lines indented by four spaces to keep them whole.
fn task(text: &str) -> String {
    let lines = |text: &str| {
        let lines: Vec<_> = text.lines().collect();
        let run = |lines: &[&str]| match lines[0].starts_with("    ") {
            true => lines.iter().map(|line| format!("<samp>{}</samp>", escape(line.trim()))).collect(),
            false => prose(&lines.join(" ")),
        };
        lines.chunk_by(|a, b| a.starts_with("    ") == b.starts_with("    ")).map(run).collect::<String>()
    };
    let paragraph = |text: &str| {
        let text = format!("\n{text}");
        let mut parts = text.split("\n- ").map(lines);
        let lead = format!("<p>{}</p>", parts.next().unwrap_or_default());
        let items: String = parts.map(|item| format!("<li>{item}</li>")).collect();
        if items.is_empty() { lead } else { format!("{lead}<ul>{items}</ul>") }
    };
    text.trim().split("\n\n").map(paragraph).collect()
}
