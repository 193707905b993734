//! The pages of `lesson` and `check`: each stage is shown on its own fault, and a right one is never empty.

use rayon::prelude::*;
use serde_json::{Value, json};
use warplings::lesson::Course;

use super::{assert_repeats, each, fault, items, key_step, marked, page, script};
use crate::common::{toolchain, warplings};

fn stage(lesson: &str, name: &str) -> Value {
    let (_, page) = page(warplings().args(["lesson", lesson, "--backend", "sim"]));
    items(&script(&page)).iter().find(|version| version["name"] == name).unwrap().clone()
}

#[test]
fn every_stage_has_its_verdict_and_steps_and_leads_to_its_first_error() {
    toolchain();
    Course::built_in().unwrap().names().par_iter().for_each(|lesson| {
        let (ended, page) = page(warplings().args(["lesson", lesson, "--backend", "sim", "--format", "json"]));
        let report = ended.json();
        let versions = if page.contains(r#"<div class="player">"#) { script(&page) } else { json!([]) };
        for result in items(&report["results"]) {
            let (stage, error) = (&result["stage"], &result["findings"][0]);
            let in_memory =
                ["data-race", "out-of-bounds", "barrier-divergence"].map(Value::from).contains(&error["kind"]);
            let has_step = in_memory && error["severity"] == "error";
            let Some(version) = items(&versions).iter().find(|version| version["name"] == *stage) else {
                assert!(!has_step, "{lesson} {stage} has no player");
                continue;
            };
            let schedules = items(&version["schedules"]);
            // A stage that is alone in the player needs no badge to tell it from others.
            if items(&versions).len() > 1 {
                assert_eq!(version["verdict"]["text"], result["verdict"], "{lesson} {stage}");
            }
            assert!(!schedules.is_empty() && schedules.iter().all(|it| it["steps"] != json!([])), "{lesson} {stage}");
            let is_of_streams = error["kind"] == "data-race" && error["threads"].get(0).is_none();
            if result["wrong_runs"] != 0 && !is_of_streams {
                let goes_wrong = |schedule: &Value| {
                    let ending = schedule["ending"].as_str().unwrap();
                    ending.ends_with("output is wrong.") || ending.ends_with("elements are wrong.")
                };
                assert!(schedules.iter().any(goes_wrong), "{lesson} {stage}");
            }
            for step in schedules.iter().filter_map(key_step).filter(|_| has_step) {
                assert!(items(&each(&error["locations"], "line")).contains(&step["line"]), "{lesson} {stage}: {step}");
            }
        }
    });
}

#[test]
fn a_stray_store_is_marked_on_the_write_with_its_value() {
    let buggy = stage("reduce", "buggy");
    assert_eq!(fault(&buggy)["text"], "Thread 0 writes 1 to `sums[0]`, which is outside the array.");
    assert_eq!(marked(&buggy, &buggy["schedules"][0]), [(&buggy["rows"][0], "write", 10)]);
}

#[test]
fn a_skipped_barrier_is_shown_with_the_threads_that_skip_it() {
    let buggy = stage("barrier", "buggy");
    let row = |row: usize| &buggy["rows"][row];
    assert_eq!(each(&buggy["rows"], "name"), json!(["thread 0", "thread 2", "thread 3"]));
    let marks = [(row(0), "barrier", 14), (row(1), "exited", 14), (row(2), "exited", 14)];
    assert_eq!(marked(&buggy, &buggy["schedules"][0]), marks);
}

#[test]
fn a_wrong_answer_with_no_finding_is_shown_on_a_case_that_has_it() {
    let from_zero = stage("max", "from-zero");
    assert_eq!([&from_zero["verdict"]["text"], &from_zero["case"]], ["wrong", "single"]);
    let text = fault(&from_zero)["note"]["text"].as_str().unwrap();
    assert!(text.starts_with("This is the last write to `result[0]`. It leaves 0, and the CPU has -"), "{text}");
}

#[test]
fn a_race_that_often_does_no_harm_is_shown_where_it_does() {
    let buggy = stage("scan", "buggy");
    assert!(items(&buggy["schedules"]).iter().any(|schedule| schedule["outcome"]["tone"] == "bad"), "{buggy}");
}

#[test]
fn a_stage_whose_output_only_varies_is_not_called_right() {
    let tempting = stage("kmeans", "tempting");
    assert_eq!(tempting["schedules"][0]["outcome"], json!({ "text": "output varies", "tone": "doubtful" }));
}

#[test]
fn the_write_that_destroys_the_answer_is_the_fault() {
    let text = fault(&stage("max", "buggy"))["note"]["text"].to_string();
    assert!(text.contains("replaces the 19 that thread 2 wrote"), "{text}");
}

#[test]
fn a_missing_fence_leads_through_a_stale_read_to_the_wrong_total() {
    let buggy = stage("fence", "buggy");
    let stale = items(&buggy["schedules"]).iter().find(|it| it["outcome"]["text"] == "stale read").unwrap();
    assert_eq!(marked(&buggy, stale).iter().map(|mark| mark.1).collect::<Vec<_>>(), ["read", "write"]);
    assert!(key_step(stale).unwrap()["text"].as_str().unwrap().contains("although it holds"), "{stale}");
    assert!(stale["ending"].as_str().unwrap().contains("and the CPU has"), "{stale}");
}

#[test]
fn a_guarded_thread_is_shown_beside_the_last_one_that_works() {
    let fixed = stage("guard", "fixed");
    assert_eq!(each(&fixed["rows"], "name"), json!(["thread 1", "thread 2"]));
    assert_eq!(each(&fixed["cells"], "name"), json!(["mixed[9]"]));
    assert!(fixed["schedules"][0]["opening"].as_str().unwrap().ends_with("Thread 2 touches none of these cells."));
}

#[test]
fn the_page_says_all_that_the_terminal_does_and_in_no_colour() {
    toolchain();
    for words in [&["check", "histogram", "tests/mistakes/histogram/volatile.cu"][..], &["lesson", "max", "--profile"]]
    {
        let (plain, _) = page(warplings().args(words));
        let (_, coloured) = page(warplings().args(words).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
        assert_repeats(&coloured, &plain.stdout);
    }
}
