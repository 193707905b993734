//! Turns clang's errors and the lowering's refusals into findings on the reader's lines.

use warplings::{Finding, Kind, Location};

use crate::ir::Refusal;

const MOST_ERRORS: usize = 10;
const MOST_NOTES: usize = 3;

/// What `prelude/missing.h` makes clang say.
const MISSING: &str = "' is unavailable: not in the page";

pub fn refusal(refusal: &Refusal, file: &str) -> Finding {
    let place = Location { file: file.into(), line: refusal.line, ..Location::default() };
    let mut finding = unsupported(&refusal.what);
    finding.locations.extend((refusal.line != 0).then_some(place));
    finding
}

fn unsupported(what: &str) -> Finding {
    Finding::error(Kind::Unsupported, format!("the compiler in this page cannot handle {what}"))
        .help("write it in another way, or download your workbook and run `warplings check` at a terminal")
}

pub fn findings(log: &str, file: &str) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for (place, severity, message) in log.lines().filter_map(parse) {
        let place = Some(place).filter(|place| place.file == file);
        match (severity, findings.last_mut()) {
            ("note", Some(last)) if last.locations.is_empty() => last.locations.extend(place),
            ("note", Some(last)) if last.notes.len() < MOST_NOTES => {
                last.notes.extend(place.map(|place| format!("line {}: {message}", place.line)));
            }
            ("note", _) => {}
            _ => {
                let mut finding = classify(message);
                finding.locations.extend(place);
                findings.push(finding);
            }
        }
    }
    // What the page lacks causes further errors, which are not the reader's.
    if findings.iter().any(|finding| finding.kind == Kind::Unsupported) {
        findings.retain(|finding| finding.kind == Kind::Unsupported);
    }
    findings.truncate(MOST_ERRORS);
    if findings.is_empty() { vec![unsupported("this file").note(log.trim())] } else { findings }
}

/// A line such as `k.cu:3:5: error: message`.
fn parse(line: &str) -> Option<(Location, &str, &str)> {
    let [file, line, column, severity, message] = line.splitn(5, ':').map(str::trim).collect::<Vec<_>>()[..] else {
        return None;
    };
    let place =
        Location { file: file.into(), line: line.parse().ok()?, column: column.parse().ok()?, label: "".into() };
    Some((place, severity, message))
}

fn classify(message: &str) -> Finding {
    let name = message.split('\'').nth(1).unwrap_or_default();
    let is_undeclared = message.starts_with("use of undeclared identifier") || message.starts_with("unknown type name");
    if message.contains(MISSING) {
        unsupported(&format!("`{name}`"))
    } else if message.ends_with("' file not found") {
        unsupported(&format!("the header `{name}`"))
    } else if is_undeclared && name.starts_with("cuda") {
        unsupported(&format!("host code, such as `{name}`")).help("keep only the kernels: the lesson launches them")
    } else {
        Finding::error(Kind::CompileError, message)
    }
}
