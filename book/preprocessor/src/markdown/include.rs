//! `{{#include FILE}}`, `FILE:ANCHOR` and `FILE:FIRST:LAST`, as mdBook spells them, except that a miss is a fault.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The text with every include that has a line to itself filled in, inside code too, and what went wrong.
pub fn expand(text: &str, file: &Path) -> (String, Vec<String>) {
    let (mut filled, mut faults) = (String::new(), Vec::new());
    for line in text.trim_start_matches('\u{feff}').lines() {
        let target = line.trim().strip_prefix("{{#include ").and_then(|rest| rest.strip_suffix("}}"));
        match target.map(|target| read(target.trim(), file)) {
            None => filled += line,
            Some(Ok(included)) => filled += &included,
            Some(Err(error)) => faults.push(format!("{}: {error:#}", line.trim())),
        }
        filled.push('\n');
    }
    (filled, faults)
}

fn read(target: &str, from: &Path) -> Result<String> {
    let (path, part) = target.split_once(':').unwrap_or((target, ""));
    let text = std::fs::read_to_string(from.with_file_name(path)).with_context(|| format!("cannot read {path}"))?;
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
    let range = if part.starts_with(char::is_alphabetic) {
        let find = |marker: &str| {
            let names_it =
                |line: &&str| line.split_once(marker).and_then(|it| it.1.split_whitespace().next()) == Some(part);
            lines.iter().position(names_it).with_context(|| format!("{path} has no `{marker} {part}`"))
        };
        find("ANCHOR:")? + 1..find("ANCHOR_END:")?
    } else {
        let (first, last) = part.split_once(':').unwrap_or((part, part));
        let number = |text: &str, usual| if text.is_empty() { Ok(usual) } else { text.parse::<usize>() };
        number(first, 1)?.saturating_sub(1)..number(last, lines.len())?
    };
    ensure!(!range.is_empty() && range.end <= lines.len(), "{path} has no such lines");
    let kept = lines[range].iter().filter(|line| !line.contains("ANCHOR:") && !line.contains("ANCHOR_END:"));
    Ok(kept.copied().collect::<Vec<_>>().join("\n"))
}
