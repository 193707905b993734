//! Runs the whole programs in `tests/corpus`, whose README says what each folder promises.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use warplings::finding::Finding;

use crate::common::{Ended, checkout, files_in, finish, toolchain, warplings};

/// Judges every program of a folder, and fails with all that fall short.
fn each_in(folder: &str, judge: impl Fn(&Path) -> Result<(), String> + Sync) {
    toolchain();
    let programs = files_in(&checkout("tests/corpus").join(folder), ".cu");
    assert!(!programs.is_empty());
    let fault = |program: &Path| judge(program).err().map(|why| format!("{}: {why}", program.display()));
    let faults: Vec<_> = programs.par_iter().filter_map(|program| fault(program)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// How a program's run ended, and what was found in it.
pub fn run(program: &Path, flags: &[&str]) -> (Ended, Vec<Finding>) {
    let report = tempfile::NamedTempFile::new().unwrap();
    let text = fs::read_to_string(program).unwrap();
    let own_flags = text.lines().filter_map(|line| line.strip_prefix("// flags: ")).flat_map(str::split_whitespace);
    let ended =
        finish(warplings().arg("run").arg(program).arg("--report").arg(report.path()).args(own_flags).args(flags));
    let report: serde_json::Value = serde_json::from_reader(report).unwrap_or_default();
    let findings: Vec<Finding> = serde_json::from_value(report["findings"].clone()).unwrap_or_default();
    (ended, findings)
}

fn prints_as_the_gpu(program: &Path, flags: &[&str], code: i32) -> Result<(), String> {
    let (ended, _) = run(program, flags);
    let expected = fs::read_to_string(program.with_extension("stdout")).unwrap();
    if (ended.code, &ended.stdout) == (code, &expected) && !ended.stderr.contains("the output changed") {
        return Ok(());
    }
    let diff = similar::TextDiff::from_lines(&expected, &ended.stdout);
    Err(format!("exit {}\n{}{}", ended.code, diff.unified_diff().header("GPU", "simulator"), ended.stderr))
}

#[test]
fn bugs_are_found_on_their_lines() {
    each_in("bugs", |program| {
        let text = fs::read_to_string(program).unwrap();
        let lines: Vec<_> = text.lines().collect();
        let kinds: Vec<_> = lines[1].strip_prefix("// expect: ").unwrap().split(['|', ' ']).collect();
        let is_error = !lines[1].ends_with("(a warning is enough)");
        let (ended, findings) = run(program, &[]);
        let of_kind = findings.iter().filter(|it| it.is_error() == is_error && kinds.contains(&&*it.kind.to_string()));
        let mut places = of_kind.flat_map(|it| &it.locations).filter(|place| Path::new(&place.file) == program);
        let found = places.any(|place| lines[place.line as usize - 1].contains("// FAULT"));
        if found && ended.code == i32::from(is_error) {
            Ok(())
        } else {
            Err(format!("exit {}\n{}", ended.code, ended.stderr))
        }
    });
}

#[test]
fn fixes_draw_no_error_and_print_as_the_gpu() {
    each_in("bugs", |program| prints_as_the_gpu(program, &["-DFIXED", "--runs", "2"], 0));
}

#[test]
fn clean_programs_draw_no_error_and_print_as_the_gpu() {
    each_in("clean", |program| prints_as_the_gpu(program, &[], 0));
}

#[test]
fn invalid_calls_get_the_gpus_codes() {
    each_in("runtime", |program| prints_as_the_gpu(program, &[], 1));
}
