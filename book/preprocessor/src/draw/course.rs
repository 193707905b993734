//! What the manifests say in words: a lesson's exercise, and the list of lessons.

use anyhow::Result;
use warplings::report::html::{escape, prose};

use super::parts::code;
use crate::directive::Directive;
use crate::sources::Sources;

pub fn exercise(directive: &mut Directive<'_>, to_root: &str) -> Result<String> {
    let lesson = directive.lesson()?;
    let (name, manifest) = (lesson.name(), lesson.manifest());
    let hint = |(number, hint): (u32, &String)| {
        format!("<details><summary>Hint {number}</summary><p>{}</p></details>", prose(hint))
    };
    let hints: String = (1..).zip(&manifest.hints).map(hint).collect();
    let commands = format!("warplings check {name}\nwarplings check {name} --html steps.html\n");
    Ok(format!(
        "<div class=\"exercise\">{}<p>Edit {} in your <a href=\"{to_root}manual/workbook.md\">workbook</a>, which \
         <code>warplings init</code> makes, and check it. With <code>--html</code> you can step through your own \
         kernel's fault.</p><pre><code class=\"language-sh\">{commands}</code></pre>{hints}</div>",
        task(&manifest.task),
        code(&format!("{name}.cu")),
    ))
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

pub fn lessons(sources: &Sources, to_root: &str) -> String {
    let item = |lesson: &warplings::lesson::Lesson| {
        let (name, manifest) = (lesson.name(), lesson.manifest());
        let link = format!(r#"<a href="{to_root}lessons/{name}.md">{}</a>"#, escape(&manifest.title));
        format!("<li>{link} {}<br>{}</li>", code(name), prose(&manifest.summary))
    };
    format!(r#"<ol class="course">{}</ol>"#, sources.lessons.iter().map(item).collect::<String>())
}
