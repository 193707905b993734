//! Lines up cells in columns, and fits prose to the screen.

use colored::{ColoredString, Colorize};

use super::printable;
use crate::lesson::Verdict;

/// The width that reports keep to.
pub(crate) const WIDTH: usize = 100;

/// Draws rows under their headings, two spaces apart. A heading that starts with `>` aligns its column to the right.
pub(crate) fn table(headings: &[&str], rows: Vec<Vec<ColoredString>>) -> String {
    let top = headings.iter().map(|heading| heading.trim_start_matches('>').dimmed()).collect();
    let rows: Vec<Vec<ColoredString>> = [top].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = (0..headings.len()).map(|column| width(column).unwrap_or(0)).collect();
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(headings).zip(&widths).map(|((cell, heading), width)| {
            let padding = " ".repeat(width - cell.chars().count());
            if heading.starts_with('>') { format!("{padding}{cell}") } else { format!("{cell}{padding}") }
        });
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}

/// A verdict in its colour.
pub(crate) fn verdict(verdict: Verdict) -> ColoredString {
    let name = verdict.to_string().bold();
    match verdict {
        Verdict::Correct => name.green(),
        Verdict::Slow | Verdict::Undecided => name.yellow(),
        _ => name.red(),
    }
}

/// Users' prose as one paragraph, with `indent` before each line.
pub(crate) fn paragraph(text: &str, indent: &str) -> String {
    let text = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    if text.is_empty() {
        text
    } else {
        textwrap::fill(&text, at_spaces(WIDTH).initial_indent(indent).subsequent_indent(indent)) + "\n"
    }
}

/// Breaks lines only at spaces, so that a flag, a path or a name can be copied in one piece.
pub(crate) fn at_spaces<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// A count with its noun: `1 run`, `2 runs`.
pub(crate) fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
