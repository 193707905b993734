//! Runs the cases in `tests/host`, where `cases.h` says how they are marked.

use std::fs;

use rayon::prelude::*;
use serde_json::Value;
use warplings::finding::{Finding, Kind};

use crate::common::{checkout, finish, toolchain, warplings};

/// A finding that a case must draw.
struct Mark<'a> {
    line: u32,
    is_error: bool,
    words: &'a str,
}

impl Mark<'_> {
    fn fits(&self, finding: &Finding, file: &str) -> bool {
        let points = finding.locations.iter().any(|place| place.line == self.line && place.file == file);
        let is_its_launch = finding.notes.iter().any(|note| note.ends_with(&format!("{file}:{}", self.line)));
        let text = serde_json::to_string(finding).unwrap();
        (points || is_its_launch) && finding.is_error() == self.is_error && text.contains(self.words)
    }
}

fn cases(source: &str) -> Vec<(&str, Vec<Mark<'_>>)> {
    let mut cases: Vec<(&str, Vec<_>)> = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        cases.extend(text.strip_prefix("CASE(").and_then(|rest| Some((rest.split_once(')')?.0, Vec::new()))));
        for (prefix, is_error) in [("// error: ", true), ("// warning: ", false)] {
            if let Some((_, words)) = text.split_once(prefix) {
                cases.last_mut().unwrap().1.push(Mark { line, is_error, words });
            }
        }
    }
    cases
}

fn holds(file: &str, flags: &[&str]) {
    toolchain();
    let source = fs::read_to_string(checkout("tests/host").join(file)).unwrap();
    let fault = |(name, marks): &(&str, Vec<Mark<'_>>)| {
        let (report, mut command) = (tempfile::NamedTempFile::new().unwrap(), warplings());
        command.current_dir(checkout("tests/host")).args(["run", file]).args(flags).arg("--report").arg(report.path());
        let ended = finish(command.args(["--", name]));
        let report: Value = serde_json::from_reader(report).unwrap_or_default();
        let found: Vec<Finding> = serde_json::from_value(report["findings"].clone()).unwrap_or_default();
        let as_marked = marks.iter().all(|mark| found.iter().any(|finding| mark.fits(finding, file)))
            && found.iter().all(|finding| marks.iter().any(|mark| mark.fits(finding, file)));
        let ran_well = report["program_exit"] == 0 || found.iter().any(|finding| finding.kind == Kind::Hang);
        (!as_marked || !ran_well).then(|| format!("{name}:{}", ended.stderr))
    };
    let cases = cases(&source);
    // The first run builds the program for all.
    let faults: Vec<_> =
        fault(&cases[0]).into_iter().chain(cases[1..].par_iter().filter_map(fault).collect::<Vec<_>>()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn streams_race_to_the_byte_under_any_seed() {
    holds("streams.cu", &["--runs", "3"]);
}

#[test]
fn the_host_races_with_what_it_has_not_waited_for() {
    holds("accesses.cu", &[]);
}

#[test]
fn memory_is_named_as_the_source_names_it() {
    holds("memory.cu", &[]);
}

#[test]
fn only_the_users_own_unset_variables_count_in_a_librarys_kernel() {
    holds("library.cu", &[]);
}
