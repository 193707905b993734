//! A lesson's two exercises: for each, its task, the place of the editor, its hints and its commands.

use std::collections::BTreeMap;

use anyhow::Result;
use warplings::lesson::{FIXED, Lesson, STARTER};
use warplings::report::html::{escape, prose};
use warplings::site;

use super::code::plan_listing;
use super::parts::code;
use crate::directive::Directive;

/// The headers that the page's compiler has.
const HEADERS: &str = include_str!("../../../editor/headers.json");

pub fn exercise(directive: &mut Directive<'_>, to_root: &str) -> Result<String> {
    let (course, first) = (&directive.sources.course, directive.lesson()?);
    let (need, plan) = (beyond_the_page(first)?, plan_listing(first.plan(first.stage(FIXED)?).text()));
    let place = |name: &str, lesson: &Lesson| {
        let terminal = terminal(name, course.is_handout(), to_root);
        let help = fold("How it is launched", &plan) + &hints(lesson);
        match &need {
            Some(need) => format!("<p>This lesson needs {need}, so it cannot run in the page.</p>{terminal}{help}"),
            None => format!(
                "<div class=\"workbench\" data-exercise=\"{name}\"><button>Edit and check it here</button>\
                 <p role=\"status\"></p></div>{help}{}",
                fold("At a terminal", &terminal),
            ),
        }
    };
    let first_task = first.manifest().task.trim();
    let mut html = task(first_task) + &place(first.name(), first);
    if let Some(name) = site::second_exercise(course, first) {
        let second = site::exercise(course, &name)?;
        let more_rules = second.manifest().task.trim_start_matches(first_task);
        html += &format!(
            "<details class=\"second\"><summary>Second exercise: write it from a blank file</summary>\
             <p>The task is the same, but you start with no code.</p>{}{}</details>",
            task(more_rules),
            place(&name, &second),
        );
    }
    Ok(format!("<div class=\"exercise\">{html}</div>"))
}

fn fold(title: &str, html: &str) -> String {
    format!("<details><summary>{title}</summary>{html}</details>")
}

fn hints(lesson: &Lesson) -> String {
    let hint = |(number, hint): (u32, &String)| fold(&format!("Hint {number}"), &format!("<p>{}</p>", prose(hint)));
    (1..).zip(&lesson.manifest().hints).map(hint).collect()
}

/// How to do an exercise at a terminal.
fn terminal(name: &str, is_handout: bool, to_root: &str) -> String {
    // A handout's site has no manual, and its own workbook, which has the course inside.
    let (begin, unpack) = match is_handout {
        true => (
            format!(r#"Install warplings, and download <a href="{to_root}editor/workbook.zip">the workbook</a>"#),
            "unzip -n workbook.zip",
        ),
        false => (format!(r#"<a href="{to_root}manual/install.md">Install warplings</a>"#), "warplings init workbook"),
    };
    format!(
        "<p>{begin}. Then type these commands, and edit {} in the workbook. <code>check</code> judges it once, and \
         writes a page on which you can step through its bug. <code>watch</code> judges it each time you save.</p>\
         <pre><code class=\"language-sh\">{unpack}\ncd workbook\nwarplings check {name} --html steps.html\n\
         warplings watch {name}\n</code></pre>",
        code(&format!("{name}.cu")),
    )
}

/// What a lesson needs that the page does not have. A handout has only the starter to tell from.
fn beyond_the_page(lesson: &Lesson) -> Result<Option<String>> {
    if site::has_host_code(lesson) {
        return Ok(Some("host code".into()));
    }
    let known = serde_json::from_str::<BTreeMap<&str, &str>>(HEADERS)?;
    let stages = lesson.stages().filter(|stage| [STARTER, FIXED].contains(&stage.name.as_str()));
    let sources = stages.map(|stage| lesson.source(stage)).collect::<Result<Vec<_>, _>>()?;
    let lines = sources.iter().flat_map(|source| source.lines());
    let mut headers = lines.filter_map(|line| line.strip_prefix("#include ")?.split(['<', '>', '"']).nth(1));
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
    text.trim().split_terminator("\n\n").map(paragraph).collect()
}
