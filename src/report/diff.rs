//! Draws the changes from one source to another.

use colored::Colorize;
use similar::{ChangeTag, TextDiff};

use super::printable;

/// The changed lines, with two lines around them, or nothing if the texts differ only in their line ends.
pub fn render(old: &str, new: &str) -> String {
    let clean =
        |text: &str| printable(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n")).trim_end().to_owned() + "\n";
    let (old, new) = (clean(old), clean(new));
    let diff = TextDiff::from_lines(&old, &new);
    let draw = |group: &Vec<similar::DiffOp>| {
        let lines = group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let line = format!("{} {}", change.tag(), change.value());
            let line = match change.tag() {
                ChangeTag::Delete => line.trim_end().red(),
                ChangeTag::Insert => line.trim_end().green(),
                ChangeTag::Equal => line.trim_end().normal(),
            };
            format!("{line}\n")
        });
        lines.collect::<String>()
    };
    diff.grouped_ops(2).iter().map(draw).collect::<Vec<_>>().join("  ...\n")
}
