//! The page that shows each pair of alike submissions side by side. It has no script and loads nothing.

use super::markup;
use crate::grade::copying::{Match, Side};
use crate::report::table::counted;

const STYLE: &str = concat!(
    include_str!("page.css"),
    "body { max-width: none; }\n.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; }\n",
    ".sides > div { min-width: 0; }\n.sides pre { overflow-x: auto; }\n"
);

/// A class with more matches than this has a common source, which these will show.
const MOST_SHOWN: usize = 200;

pub(crate) fn render(matches: &[Match]) -> String {
    let pairs: String = matches.iter().enumerate().map(|(at, it)| pair(it, at < MOST_SHOWN)).collect();
    let body = format!(
        "<p class=\"quiet\">{} to look at, from the most alike. A match is no proof of copying, and has changed no \
         mark. The starter's own code does not count.</p>\n{pairs}",
        counted(matches.len() as u64, "pair")
    );
    super::page::document("Submissions that are alike", STYLE, &body)
}

fn pair(Match { lesson, reasons, sides: [a, b], .. }: &Match, with_sources: bool) -> String {
    let heading = markup(&format!("{} and {}, {lesson}", a.student, b.student));
    let sources = if with_sources { side(a) + &side(b) } else { String::new() };
    format!("<h2>{heading}</h2>\n<p>{}.</p>\n<div class=\"sides\">\n{sources}</div>\n", markup(&reasons.join("; ")))
}

fn side(Side { student, text, lines }: &Side) -> String {
    let line = |(at, line): (usize, &str)| {
        let line = markup(&line.replace('\t', "    "));
        if lines.contains(&at) { format!("<mark>{line}</mark>\n") } else { line + "\n" }
    };
    format!(
        "<div><h3>{}</h3><pre>{}</pre></div>\n",
        markup(student),
        text.lines().enumerate().map(line).collect::<String>()
    )
}
