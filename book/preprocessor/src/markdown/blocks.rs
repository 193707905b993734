//! Folds and questions: the directives that wrap Markdown up to an `{{#end}}`. Both work without JavaScript.

use anyhow::{Result, ensure};
use warplings::report::html::prose;

pub enum Block {
    /// With the words that open it.
    Fold(String),
    Predict,
}

impl Block {
    pub fn around(&self, content: &str) -> Result<String> {
        match self {
            Self::Fold(title) => Ok(fold(title, content)),
            Self::Predict => question(content),
        }
    }
}

fn fold(title: &str, content: &str) -> String {
    format!("<details><summary>{}</summary>\n\n{content}\n\n</details>", prose(title))
}

fn question(content: &str) -> Result<String> {
    let (mut asked, mut explanation) = (String::new(), String::new());
    let mut answers: Vec<(bool, String)> = Vec::new();
    for line in content.lines() {
        let ticked = line.strip_prefix("- [x] ").map(|text| (true, text));
        match (ticked.or(line.strip_prefix("- [ ] ").map(|text| (false, text))), answers.last_mut()) {
            (Some((right, text)), _) if explanation.trim().is_empty() => answers.push((right, text.into())),
            (_, None) => asked += &format!("{line}\n"),
            (_, Some((_, answer))) if explanation.is_empty() && line.starts_with(' ') => *answer += line,
            _ => explanation += &format!("{line}\n"),
        }
    }
    ensure!(answers.len() > 1, "a question needs answers to choose from, each as `- [ ] text`");
    ensure!(answers.iter().any(|(right, _)| *right), "tick the right answer, as `- [x] text`");
    ensure!(!explanation.trim().is_empty(), "a question needs an explanation after its answers");
    let button = |(right, text): &(bool, String)| format!(r#"<button data-right="{right}">{}</button>"#, inline(text));
    let buttons: String = answers.iter().map(button).collect();
    Ok(format!(
        "<div class=\"predict\"><p class=\"kicker\">Predict</p>\n\n{asked}\n\n\
         <div class=\"answers\">{buttons}</div><p class=\"judgement\" role=\"status\"></p>{}</div>",
        fold("The explanation", &explanation)
    ))
}

/// One line of Markdown, as HTML without a paragraph around it.
fn inline(text: &str) -> String {
    // The empty element keeps an answer such as `1.` from being read as a list.
    let (text, mut html) = (format!("<span></span>{text}"), String::new());
    pulldown_cmark::html::push_html(&mut html, super::parser(&text));
    html.trim_end().trim_start_matches("<p><span></span>").trim_end_matches("</p>").into()
}
