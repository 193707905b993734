//! Draws a run's costs as a table beside the source.

use colored::{ColoredString, Colorize};

use super::printable;
use super::table::{counted, paragraph, table};
use crate::analysis::{Counters, Profile};

/// How much of a source line fits beside the figures.
const SOURCE_CHARS: usize = 72;

/// A figure, or nothing where there is nothing to count.
pub type Cell = fn(&Counters) -> Option<String>;

/// Each column's heading, what it means, and how to get it.
pub const COLUMNS: [(&str, &str, Cell); 8] = [
    (">instr", "warp instructions", |c| count(c.warp_instructions)),
    (">lanes", "active lanes in each, of 32", |c| ratio(c.active_lanes, c.warp_instructions)),
    (">sectors", "32-byte sectors per global request", |c| ratio(c.global_sectors, c.global_requests)),
    (">banks", "extra passes for shared bank conflicts", |c| {
        (c.shared_requests > 0).then(|| c.bank_conflicts.to_string())
    }),
    (">atomics", "atomic operations", |c| count(c.global_atomics + c.shared_atomics)),
    (">collide", "atomics on an address that another lane has too", |c| count(c.atomic_collisions)),
    (">local", "bytes to and from local memory", |c| count(c.local_bytes)),
    (">f64", "double-precision operations", |c| count(c.double_operations)),
];

fn count(count: u64) -> Option<String> {
    (count > 0).then(|| count.to_string())
}

fn ratio(count: u64, per: u64) -> Option<String> {
    (per > 0).then(|| format!("{:.1}", count as f64 / per as f64))
}

/// Draws the lines that ran, and the total. `source` gives the text of a file that the profile names.
pub fn render(profile: &Profile, source: &dyn Fn(&str) -> Option<String>) -> String {
    let total = profile.total();
    let columns: Vec<_> = COLUMNS.iter().filter(|column| column.2(&total).is_some()).collect();
    let row = |counters: &Counters, line: ColoredString, text: &str| {
        let figures = columns.iter().map(|column| column.2(counters).unwrap_or_default().normal());
        figures.chain([line, text.normal()]).collect::<Vec<_>>()
    };
    let mut rows = Vec::new();
    for lines in profile.lines.chunk_by(|a, b| a.file == b.file) {
        let file = &lines[0].file;
        let text = source(file).unwrap_or_default();
        let text: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
        rows.push(row(&Counters::default(), "".normal(), &printable(file)));
        for line in lines {
            let code = (line.line as usize).checked_sub(1).and_then(|index| text.get(index)).unwrap_or(&"");
            let code: String = printable(code).replace('\t', "    ").chars().take(SOURCE_CHARS).collect();
            rows.push(row(&line.counters, line.line.to_string().blue(), &code));
        }
    }
    rows.push(row(&total, "all".bold(), &format!("in {}", counted(profile.launches.len() as u64, "kernel call"))));
    let headings: Vec<_> = columns.iter().map(|column| column.0).chain([">line", "source"]).collect();
    let key: Vec<_> = columns.iter().map(|column| format!("{}: {}", &column.0[1..], column.1)).collect();
    format!("{}{}", table(&headings, rows), paragraph(&key.join("; "), "").dimmed())
}
