//! The simulator's counters, beside what Nsight Compute and the clock read off a GPU.

use std::fs;

use serde_json::Value;
use warplings::report::record::Record;

use crate::common::{ScratchCourse, checkout, finish, toolchain, warplings};

const PATTERNS: &str = "benches/gpu/patterns.cu";

/// Where the two differ. The manual explains each.
const PARTINGS: [&str; 2] = ["shared_atomic_one_word", "shared_neighbours"];

struct Pattern {
    name: String,
    access: String,
    /// The counter that matters for its memory, on the simulator and on the GPU.
    counts: [u64; 2],
}

fn read_json(path: &std::path::Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

/// The lines of the patterns' profile.
fn simulate() -> Vec<Value> {
    toolchain();
    let report = tempfile::NamedTempFile::new().unwrap();
    let ended = finish(warplings().args(["run", PATTERNS, "--runs", "1", "--profile", "--report"]).arg(report.path()));
    assert_eq!(ended.code, 0, "{}", ended.stderr);
    read_json(report.path())["profile"]["lines"].as_array().unwrap().clone()
}

fn compare(profile: &[Value], readings: &Value) -> Vec<Pattern> {
    let pattern = |(line, text): (u64, &str)| {
        let (name, access) = text.strip_prefix("PATTERN(")?.strip_suffix(')')?.split_once(", ")?;
        let simulated = profile.iter().find(|entry| entry["file"] == PATTERNS && entry["line"] == line).unwrap();
        let (requests, counter) = match name.starts_with("global") {
            true => ("global_requests", "global_sectors"),
            false => ("shared_requests", "bank_conflicts"),
        };
        assert!(simulated[requests].as_u64() > Some(0), "the access of {name} is not counted on its line");
        let counts = [simulated, &readings["patterns"][name]].map(|counts| counts[counter].as_u64());
        let counts = counts.map(|count| count.unwrap_or_else(|| panic!("run benches/gpu/counters.py for {name}")));
        Some(Pattern { name: name.into(), access: access.into(), counts })
    };
    (1..).zip(fs::read_to_string(checkout(PATTERNS)).unwrap().lines()).filter_map(pattern).collect()
}

/// The parts that the manual includes.
fn tables(patterns: &[Pattern], readings: &Value) -> String {
    let part = |name: &str, text: String| format!("<!-- ANCHOR: {name} -->\n{text}<!-- ANCHOR_END: {name} -->\n");
    let table = |memory: &str| {
        let row = |Pattern { access, counts: [simulated, read], .. }: &Pattern| {
            let mark = if simulated == read { "" } else { "**" };
            format!("| `{access}` | {mark}{simulated}{mark} | {mark}{read}{mark} |\n")
        };
        let rows: String = patterns.iter().filter(|pattern| pattern.name.starts_with(memory)).map(row).collect();
        part(memory, format!("| Access | Simulator | GPU |\n|---|--:|--:|\n{rows}"))
    };
    let [gpu, driver, nvcc, ncu] = ["gpu", "driver", "nvcc", "ncu"].map(|key| readings[key].as_str().unwrap());
    let (all, equal) = (patterns.len(), patterns.len() - PARTINGS.len());
    let summary = format!(
        "The simulator's count equals Nsight Compute's for {equal} of {all} access patterns \
         ({gpu}, driver {driver}, nvcc {nvcc}, ncu {ncu}).\n"
    );
    part("summary", summary) + &table("global") + &table("shared")
}

#[test]
fn sectors_and_bank_conflicts_equal_a_gpus_except_where_the_manual_says() {
    let readings = read_json(&checkout("benches/gpu/counters.json"));
    let patterns = compare(&simulate(), &readings);
    assert_eq!(patterns.len(), readings["patterns"].as_object().unwrap().len());
    let differing: Vec<_> = patterns.iter().filter(|pattern| pattern.counts[0] != pattern.counts[1]).collect();
    let shown: Vec<_> = differing.iter().map(|pattern| (&pattern.name, pattern.counts)).collect();
    assert!(differing.iter().map(|pattern| &pattern.name).eq(PARTINGS), "[simulator, GPU]: {shown:?}");

    insta::with_settings!(
        { snapshot_path => checkout("benches/gpu"), prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!("counters", tables(&patterns, &readings)) }
    );
}

/// Asserts that a stage that took the recorded GPU longer costs more, by the first counter in which they differ.
#[track_caller]
fn assert_ranked(course: &ScratchCourse, lesson: &str, counters: &[&str], stages: &[&str]) {
    let record = Record::parse(&fs::read_to_string(checkout("book/gpu.json")).unwrap()).unwrap();
    let timings = &record.lesson(lesson).unwrap().bench.as_ref().unwrap().results;
    let ms = |stage: &str| timings.iter().find(|it| it.stage == stage).unwrap().times.as_ref().unwrap().median_ms;
    let mut slowest_first = stages.to_vec();
    slowest_first.sort_by(|one, other| ms(other).total_cmp(&ms(one)));

    let cost = |stage: &&str| {
        let options = ["--stage", stage, "--case", "story", "--runs", "1", "--backend", "sim", "--format", "json"];
        let report = finish(course.warplings().args(["lesson", lesson, "--profile"]).args(options)).json();
        let lines = report["results"][0]["cases"][0]["profile"]["lines"].as_array().unwrap();
        counters.iter().map(|counter| lines.iter().map(|line| line[counter].as_u64().unwrap()).sum()).collect()
    };
    let costs: Vec<Vec<u64>> = slowest_first.iter().map(cost).collect();
    assert!(costs.is_sorted_by(|slower, faster| slower > faster), "{slowest_first:?} cost {costs:?}");
}

#[test]
fn the_speed_lessons_stages_rank_as_a_gpus_clock_ranks_them() {
    let course = ScratchCourse::of("transpose");
    assert_ranked(&course, "transpose", &["global_sectors", "bank_conflicts"], &["buggy", "tempting", "fixed"]);

    let course = ScratchCourse::of("silhouette");
    assert_ranked(&course, "silhouette", &["warp_instructions"], &["buggy", "tempting", "fixed"]);

    // It takes this many points to fill one block of the tuned stage.
    toolchain();
    course.edit("lessons/silhouette/lesson.toml", "n = 48,", "n = 768,");
    assert_eq!(finish(course.warplings().args(["refresh", "silhouette"])).code, 0);
    assert_ranked(&course, "silhouette", &["warp_instructions"], &["fixed", "tuned"]);
}
