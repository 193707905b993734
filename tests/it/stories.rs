//! The `lesson` command on the forum's own problems: what a newcomer sees, and what scripts rely on.

use serde_json::{Value, json};

use crate::common::{ScratchCourse, finish, toolchain, warplings};

const BUGGY: &str = "kernels/histogram/buggy.cu";

fn stage<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["results"].as_array().unwrap().iter().find(|result| result["stage"] == name).unwrap()
}

#[test]
fn the_buggy_histogram_prints_the_posters_numbers_with_nothing_but_the_binary() {
    let empty = tempfile::tempdir().unwrap();
    let mut bare = warplings();
    bare.current_dir(&empty).env("PATH", empty.path()).env("WARPLINGS_CACHE", empty.path());
    let ended = finish(bare.args(["lesson", "histogram", "--backend", "sim"]));
    assert_eq!((ended.code, ended.stderr.as_str()), (0, ""));
    let seed_0 = ended.stdout.lines().find(|line| line.contains("(seed 0)")).unwrap();
    assert!(seed_0.contains("0 1 0 1 1 0  1 1 0 0 1 1  1 1 0 1 0 0"), "{}", ended.stdout);
    let readme = include_str!("../../README.md").split_once("```text\n").unwrap().1.split_once("```").unwrap().0;
    for piece in [readme, BUGGY, "partial[1] is 1, not 2", "+         atomicAdd("] {
        assert!(ended.stdout.contains(piece), "no `{piece}` in\n{}", ended.stdout);
    }
}

#[test]
fn each_headline_bug_is_a_race_and_its_tempting_fix_still_fails() {
    for name in ["histogram", "max", "kmeans", "unroll"] {
        let ended = finish(warplings().args(["lesson", name, "--backend", "sim", "--format", "json"]));
        let report = ended.json();
        assert_eq!((ended.code, &report["schema"], &report["lesson"]), (0, &json!(1), &json!(name)));
        let findings = stage(&report, "buggy")["findings"].as_array().unwrap();
        let race = findings.iter().find(|finding| finding["kind"] == "data-race").unwrap();
        assert_eq!(race["severity"], "error");
        assert_eq!(race["locations"][0]["file"], format!("kernels/{name}/buggy.cu"));
        assert_ne!(stage(&report, "tempting")["verdict"], "correct", "{name}");
        let fixed = stage(&report, "fixed");
        assert_eq!(
            ["backend", "verdict", "wrong_runs", "distinct_outputs", "findings"].map(|field| &fixed[field]),
            [&json!("sim"), &json!("correct"), &json!(0), &json!(1), &json!([])],
        );
    }
}

#[test]
fn the_replay_command_shows_the_same_finding() {
    let shown = finish(warplings().args(["lesson", "histogram", "--backend", "sim"])).stdout;
    let replay = shown.lines().find_map(|line| line.split_once("replay: warplings ")).unwrap().1;
    let again = finish(warplings().args(replay.split(' ')));
    let headline = |text: &str| text.lines().find(|line| line.starts_with("error[")).unwrap().to_owned();
    assert_eq!((again.code, headline(&again.stdout)), (0, headline(&shown)));
}

#[test]
fn the_number_of_cores_changes_nothing() {
    let report = |cores| {
        let args = ["lesson", "max", "--backend", "sim", "--format", "json"];
        finish(warplings().args(args).env("RAYON_NUM_THREADS", cores)).json()
    };
    assert_eq!(report("1"), report("5"));
}

#[test]
fn a_pipe_gets_colour_only_when_it_is_forced() {
    let coloured = |variables: &[(&str, &str)]| {
        let ended = finish(warplings().args(["lesson", "histogram"]).env_remove("NO_COLOR").envs(variables.to_vec()));
        ended.stdout.contains('\x1b')
    };
    assert_eq!([coloured(&[]), coloured(&[("CLICOLOR_FORCE", "1")])], [false, true]);
}

#[test]
fn an_edit_to_a_kernel_in_a_checkout_is_what_runs() {
    toolchain();
    let course = ScratchCourse::of("histogram");
    course.write("Cargo.toml", "[package]\nname = \"warplings\"\n");
    course.write(BUGGY, &course.read("kernels/histogram/fixed.cu"));
    let lesson = || {
        let mut command = warplings();
        command.current_dir(course.path("kernels")).args([
            "lesson",
            "histogram",
            "--backend",
            "sim",
            "--format",
            "json",
        ]);
        command
    };
    assert_eq!(stage(&finish(&mut lesson()).json(), "buggy")["verdict"], "correct");

    // With no compiler the old PTX is not used in its place.
    finish(lesson().env("WARPLINGS_CACHE", course.path("empty"))).assert_refused(3, &[BUGGY, "warplings setup"]);

    course.edit(BUGGY, "__syncthreads();", "__syncthread();");
    let report = finish(&mut lesson()).json();
    let finding = &stage(&report, "buggy")["findings"][0];
    assert_eq!([&finding["kind"], &finding["locations"][0]["file"]], ["compile-error", BUGGY]);
}

#[test]
fn a_course_saved_on_windows_gives_the_same_report_with_no_compiler() {
    let course = ScratchCourse::of("histogram");
    let lesson =
        || finish(course.warplings().args(["lesson", "histogram"]).env("WARPLINGS_CACHE", course.path("none")));
    let before = lesson();
    let files = ["lessons/course.toml", "lessons/histogram/lesson.toml", "snapshots/histogram.snap", BUGGY];
    for file in files.into_iter().chain(["kernels/histogram/buggy.ptx"]) {
        course.write(file, &format!("\u{feff}{}", course.read(file).replace('\n', "\r\n")));
    }
    course.edit("snapshots/histogram.snap", "\n---", "\n---  ");
    let after = lesson();
    assert_eq!((after.code, after.stdout), (0, before.stdout));
}
