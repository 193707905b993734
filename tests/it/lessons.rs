//! What holds for every lesson of the built-in course. A new lesson is tested here with no change to this file.

use std::fs;

use rayon::prelude::*;
use warplings::lesson::{Course, FIXED, Lesson, STARTER, Venue, Verdict};
use warplings::runner::{CaseResult, Options, Runner, StageResult};

use crate::common::{checkout, files_in, toolchain};

/// The warp instructions up to which a case counts as small.
const SMALL: u64 = 3_000;

/// Fails with all the complaints that `check` has about any lesson, so that one run shows them all.
#[track_caller]
pub fn for_every_lesson(check: impl Fn(&Lesson) -> Vec<String> + Sync) {
    // Lessons with host code store no PTX.
    toolchain();
    let lessons = Course::open(&checkout("")).unwrap().lessons().unwrap();
    let named = |lesson: &Lesson| check(lesson).iter().map(|why| format!("{}: {why}\n", lesson.name())).collect();
    let complaints = lessons.par_iter().map(named).collect::<Vec<String>>().concat();
    assert!(complaints.is_empty(), "\n{complaints}");
}

pub fn has_host_code(lesson: &Lesson) -> bool {
    !lesson.manifest().plan.text().contains("<<<")
}

fn judge(lesson: &Lesson, stage: &str, options: Options) -> StageResult {
    let stage = lesson.stage(stage).unwrap();
    Runner::new(lesson, options).unwrap().judge_stage(stage, &lesson.kernel(stage).unwrap()).unwrap()
}

fn broken_promises(lesson: &Lesson, options: &Options) -> Vec<String> {
    let results = lesson.stages().map(|stage| judge(lesson, &stage.name, options.clone()));
    results.filter_map(|result| Some(format!("stage `{}`: {}", result.stage, result.broken_promise?))).collect()
}

#[test]
fn every_stage_gets_its_promised_verdict_and_findings() {
    for_every_lesson(|lesson| broken_promises(lesson, &Options::default()));
}

#[test]
fn the_promises_hold_for_other_data_and_schedules() {
    let other = Options { input_seed: 77, seed: 500, runs: Some(4), ..Options::default() };
    for_every_lesson(|lesson| broken_promises(lesson, &other));
}

#[test]
fn a_starter_fails_and_the_fix_passes_as_a_learners_file() {
    for_every_lesson(|lesson| {
        let runner = Runner::new(lesson, Options::default()).unwrap();
        let verdict =
            |name| runner.judge(&lesson.kernel(lesson.stage(name).unwrap()).unwrap()).unwrap().summary.verdict;
        match (verdict(STARTER), verdict(FIXED)) {
            (Verdict::Correct | Verdict::Undecided, _) => vec!["the starter does not fail".into()],
            (_, Verdict::Correct) => vec![],
            (_, verdict) => vec![format!("the fix is `{verdict}`")],
        }
    });
}

#[test]
fn the_fix_draws_no_finding_on_a_thousand_schedules() {
    for_every_lesson(|lesson| {
        let costed = judge(lesson, FIXED, Options { runs: Some(1), profile: true, ..Options::default() });
        let cost = |case: &&CaseResult| case.profile.as_ref().unwrap().total().warp_instructions;
        // The largest of the small cases, since one element leaves a schedule nothing to vary.
        let small = costed.cases.iter().filter(|case| cost(case) <= SMALL).max_by_key(cost);
        let case = &small.or(costed.cases.iter().min_by_key(cost)).unwrap().case;
        // Each run of host code starts a process.
        let runs = if has_host_code(lesson) { 40 } else { 1_000 };
        let many = Options { case: Some(case.clone()), runs: Some(runs), ..Options::default() };
        let summary = judge(lesson, FIXED, many).summary;
        let clean = (summary.verdict, summary.runs, summary.findings.len()) == (Verdict::Correct, runs, 0);
        if clean { vec![] } else { vec![format!("case `{case}`: {summary:#?}")] }
    });
}

#[test]
fn snapshots_equal_the_references() {
    let settings = || {
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(checkout("snapshots"));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings
    };
    for lesson in Course::open(&checkout("")).unwrap().lessons().unwrap() {
        settings().bind(|| insta::assert_snapshot!(lesson.name(), lesson.snapshot_text().unwrap()));
    }
}

#[test]
fn committed_ptx_is_fresh_and_holds_no_absolute_path() {
    for_every_lesson(|lesson| {
        let mut complaints = lesson.stale_sources().unwrap();
        complaints.iter_mut().for_each(|file| *file += " has changed; run `warplings refresh`");
        for file in files_in(&checkout("kernels").join(lesson.name()), ".ptx") {
            let ptx = fs::read_to_string(&file).unwrap();
            // The PTX that an annex holds starts with a comment.
            if ptx.replace("\"//", "").contains("\"/") || ptx.contains("../") || !file.with_extension("cu").is_file() {
                complaints
                    .push(format!("{} names a path of the machine that built it, or has no source", file.display()));
            }
        }
        complaints
    });
}

#[test]
fn a_lesson_has_three_hints_an_explanation_and_a_case_for_a_gpu() {
    for_every_lesson(|lesson| {
        let manifest = lesson.manifest();
        let wanted = [
            (manifest.hints.len() >= 3, "three hints"),
            (!manifest.explanation.is_empty(), "an explanation"),
            (lesson.largest_case().on != Venue::All, "a case that fills a GPU"),
        ];
        wanted.iter().filter(|(has, _)| !has).map(|(_, what)| format!("it needs {what}")).collect()
    });
}

#[test]
fn no_starter_has_a_line_of_the_fix_in_a_comment() {
    for_every_lesson(|lesson| {
        let source = |name| lesson.source(lesson.stage(name).unwrap()).unwrap();
        let (starter, fixed) = (source(STARTER), source(FIXED));
        let comments = starter.lines().filter_map(|line| Some(line.split_once("//")?.1.trim()));
        let is_code = |comment: &&str| !comment.is_empty() && fixed.lines().any(|line| line.trim() == *comment);
        comments.filter(is_code).map(|comment| format!("`{comment}` only needs its `//` removed")).collect()
    });
}
