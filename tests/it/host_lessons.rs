//! The built-in lessons in which students write host code, on a machine that has no compiler.

use serde_json::Value;

use crate::common::{Ended, ScratchCourse, assert_has, finish, toolchain, warplings};
use crate::lessons::{for_every_lesson, has_host_code};

fn without_nvcc(mut command: std::process::Command, words: &[&str]) -> Ended {
    finish(command.args(words).args(["--backend", "sim"]).env("WARPLINGS_NVCC", "/no/nvcc"))
}

/// Each stage's verdict, and the kind and the lines of each of its findings.
fn gist(report: &Value) -> Vec<String> {
    let each = |list: &Value| list.as_array().unwrap().clone();
    let finding = |it: &Value| {
        format!("{} {:?}", it["kind"], each(&it["locations"]).iter().map(|at| at["line"].as_u64()).collect::<Vec<_>>())
    };
    let stage =
        |it: &Value| format!("{} {:?}", it["verdict"], each(&it["findings"]).iter().map(finding).collect::<Vec<_>>());
    each(&report["results"]).iter().map(stage).collect()
}

#[test]
fn the_stored_results_are_those_of_a_run() {
    toolchain();
    for_every_lesson(|lesson| {
        if !has_host_code(lesson) {
            return Vec::new();
        }
        let words = ["lesson", lesson.name(), "--format", "json"];
        let (stored, run) =
            (without_nvcc(warplings(), &words), finish(warplings().args(words).args(["--backend", "sim"])));
        let is_fresh =
            stored.code == 0 && stored.stderr.contains("stored") && gist(&stored.json()) == gist(&run.json());
        Vec::from_iter((!is_fresh).then(|| "delete its results.json, and run `warplings refresh`".into()))
    });
}

#[test]
fn stored_results_show_the_bug_and_never_stand_for_other_code_or_other_runs() {
    let course = ScratchCourse::of("managed");
    let shown = without_nvcc(course.warplings(), &["lesson", "managed"]);
    assert_has(&shown.stdout, &["error[data-race]", "int mean = *total / n;", "+     cudaDeviceSynchronize();"]);
    assert_has(&shown.stderr, &["these results are stored", "warplings setup"]);

    let needs_nvcc = |words: &[&str]| without_nvcc(course.warplings(), words).assert_refused(3, &["must be compiled"]);
    needs_nvcc(&["lesson", "managed", "--seed", "3"]);
    assert_has(&without_nvcc(course.warplings(), &["lesson", "--all", "--seed", "3"]).stderr, &["it is left out"]);
    course.write("kernels/managed/buggy.cu", &course.read("kernels/managed/fixed.cu"));
    needs_nvcc(&["lesson", "managed"]);
}
