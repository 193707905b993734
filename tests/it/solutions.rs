//! `check` on kernels that are not ours: every right one in `tests/solutions` passes, and every wrong one in
//! `tests/mistakes` fails as its first line says, which is `// VERDICT [KIND OF FINDING]: why`.

use std::fs;
use std::path::{Path, PathBuf};

use warplings::lesson::{Course, Lesson};

use crate::common::{Ended, assert_has, checkout, files_in, finish, toolchain, warplings};
use crate::lessons::for_every_lesson;

fn kernels(folder: &str, lesson: &Lesson) -> Vec<PathBuf> {
    let folder = checkout(folder).join(lesson.name());
    if folder.is_dir() { files_in(&folder, ".cu") } else { Vec::new() }
}

fn check(lesson: &Lesson, file: &Path, format: &str) -> Ended {
    toolchain();
    finish(warplings().args(["check", lesson.name(), "--format", format]).arg(file))
}

#[test]
fn every_lesson_has_a_solution_that_is_built_differently_and_passes() {
    for_every_lesson(|lesson| {
        let files = kernels("tests/solutions", lesson);
        if files.is_empty() {
            return vec!["tests/solutions has none for it".into()];
        }
        let failed = files.iter().map(|file| check(lesson, file, "text")).filter(|ended| ended.code != 0);
        failed.map(|ended| ended.stdout + &ended.stderr).collect()
    });
}

#[test]
fn advice_on_dynamic_shared_memory_never_asks_to_change_the_lessons_launch() {
    let course = Course::built_in().unwrap();
    let check = |lesson: &str, from: &str, to: &str| {
        let fixed = fs::read_to_string(checkout(&format!("kernels/{lesson}/fixed.cu"))).unwrap();
        assert!(fixed.contains(from));
        let file = tempfile::Builder::new().suffix(".cu").tempfile().unwrap();
        fs::write(&file, fixed.replacen(from, to, 1)).unwrap();
        let report = check(&course.lesson(lesson).unwrap(), file.path(), "json").json();
        let findings = report["results"][0]["findings"].as_array().unwrap();
        findings.iter().find(|finding| finding["kind"] == "out-of-bounds").unwrap()["help"].to_string()
    };
    assert_has(
        &check("max", "__shared__ int of_thread[256]", "extern __shared__ int of_thread[]"),
        &["has no dynamic shared memory", "a fixed size"],
    );
    assert_has(
        &check("reduce", "sums[t] = mine", "sums[2 * t] = mine"),
        &["bytes of dynamic shared memory", "check the index"],
    );
}

#[test]
fn check_runs_a_costly_case_only_once_the_others_pass() {
    let lesson = Course::built_in().unwrap().lesson("barrier").unwrap();
    let has_run_it = |stage: &str| {
        let report = check(&lesson, &checkout(&format!("kernels/barrier/{stage}.cu")), "json").json();
        report["results"][0]["cases"].as_array().unwrap().iter().any(|case| case["case"] == "long")
    };
    assert_eq!(["tempting", "fixed"].map(has_run_it), [false, true]);
}

#[test]
fn every_mistake_fails_for_its_own_reason() {
    for_every_lesson(|lesson| {
        let complain = |file: &PathBuf| {
            let text = fs::read_to_string(file).unwrap();
            let mut promised = text.strip_prefix("// ").unwrap().split_once(':').unwrap().0.split(' ');
            let ended = check(lesson, file, "json");
            let result = &ended.json()["results"][0];
            let kinds: Vec<_> = result["findings"].as_array().unwrap().iter().map(|found| &found["kind"]).collect();
            let kept = result["verdict"] == promised.next().unwrap()
                && promised.all(|kind| kinds.iter().any(|found| *found == kind));
            (ended.code != 1 || !kept).then(|| format!("{} is {} with {kinds:?}", file.display(), result["verdict"]))
        };
        kernels("tests/mistakes", lesson).iter().filter_map(complain).collect()
    });
}
