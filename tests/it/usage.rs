//! Bad usage and bad input: one clear message, the right exit code, and no panic.

use std::fs;

use crate::common::{ScratchCourse, finish, warplings};

const MANIFEST: &str = "lessons/histogram/lesson.toml";
const SNAPSHOT: &str = "snapshots/histogram.snap";

#[test]
fn a_mistyped_name_gets_the_nearest_one() {
    for (line, advice) in [
        ("lits", "'list'"),
        ("lesson histgram", "did you mean `histogram`?"),
        ("check histogarm k.cu", "did you mean `histogram`?"),
        ("lesson zzz", "histogram"),
        ("lesson histogram --case stroy", "did you mean `story`?"),
        ("lesson histogram --stage fix", "did you mean `fixed`?"),
    ] {
        finish(warplings().args(line.split(' '))).assert_refused(2, &[advice]);
    }
}

#[test]
fn a_bad_flag_value_is_named() {
    for (line, named) in [
        ("lesson histogram --runs 0", "--runs"),
        ("lesson histogram --runs 100001", "100000"),
        ("lesson histogram --seed many", "--seed"),
        ("lesson histogram --backend opencl", "sim, cuda"),
        ("lesson histogram --format xml", "text, json"),
        ("lesson histogram --all", "--all"),
        ("lesson histogram --backend sim --case large", "--backend cuda"),
        ("lesson histogram --backend cuda --profile", "--profile"),
        ("check histogram nowhere.cu", "nowhere.cu"),
        ("list --course nowhere", "nowhere"),
    ] {
        finish(warplings().args(line.split(' '))).assert_refused(2, &[named]);
    }
}

#[test]
fn a_broken_manifest_is_named_with_its_fault() {
    for (from, to, fault) in [
        ("version = 1", "version = 2", "upgrade"),
        ("version = 1", "", "no version"),
        ("title = ", "title ", "line 2"),
        ("summary = ", "sumary = ", "sumary"),
        ("verdict = \"correct\"", "verdict = \"right\"", "expected a verdict"),
        ("name = \"fixed\"", "name = \"mended\"", "no stage named `fixed`"),
        ("len = \"n\"", "len = \"m\"", "`m` is not a parameter"),
        ("zero(partial)", "zero(partail)", "`partail` is not a buffer"),
        ("builtin = \"histogram\"", "builtin = \"histgram\"", "did you mean `histogram`?"),
    ] {
        let course = ScratchCourse::of("histogram");
        course.edit(MANIFEST, from, to);
        finish(course.warplings().args(["lesson", "histogram"])).assert_refused(2, &[MANIFEST, fault]);
    }
}

#[test]
fn a_snapshot_that_is_missing_damaged_or_stale_is_refused_until_it_is_refreshed() {
    let mishaps: [(fn(&ScratchCourse), _); 3] = [
        (|course| fs::remove_file(course.path(SNAPSHOT)).unwrap(), "is missing"),
        (|course| course.edit(SNAPSHOT, "given = ", "given "), "cannot be read"),
        (|course| course.edit(MANIFEST, "n = 333", "n = 334"), "does not match case `ragged`"),
    ];
    for (mishap, fault) in mishaps {
        let course = ScratchCourse::of("histogram");
        mishap(&course);
        let run = |command| finish(course.warplings().args([command, "histogram"]));
        run("lesson").assert_refused(2, &[SNAPSHOT, fault, "warplings refresh histogram"]);
        assert_eq!([run("refresh").code, run("lesson").code], [0, 0]);
    }
}

#[test]
fn a_stage_that_breaks_its_promise_fails_the_lesson() {
    for (from, to, complaint) in [
        ("verdict = \"wrong\"", "verdict = \"lucky\"", "should be `lucky`, and is `wrong`"),
        ("lines = [\"", "lines = [\"__syncthreads\", \"", "should have a `data-race` finding on `__syncthreads`"),
    ] {
        let course = ScratchCourse::of("histogram");
        course.edit(MANIFEST, from, to);
        let ended = finish(course.warplings().args(["lesson", "histogram"]));
        assert!(ended.code == 1 && ended.stdout.contains(complaint), "{ended:?}");
    }
}

#[test]
fn asking_for_a_gpu_where_there_is_none_gives_no_verdict() {
    for line in ["lesson histogram --backend cuda", "bench histogram"] {
        finish(warplings().args(line.split(' ')).env("CUDA_VISIBLE_DEVICES", ""))
            .assert_refused(3, &["GPU", "simulator"]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    for line in ["lesson histogram", "lesson histogram --format json", "list", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = finish(warplings().args(line.split(' ')).stdout(writer));
        assert_eq!((ended.code, ended.stderr.as_str()), (0, ""), "{line}");
    }
}

#[test]
fn bash_completes_commands_and_lesson_names() {
    let script = finish(warplings().args(["completions", "bash"])).stdout;
    for (typed, word) in [("les", "lesson"), ("lesson histo", "histogram"), ("lesson histogram --ba", "--backend")] {
        let ask = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _warplings warplings "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", &format!("{script}\nCOMP_WORDS=(warplings {typed}); {ask}")]);
        assert_eq!(finish(&mut bash).stdout.trim(), word);
    }
}

#[test]
fn the_manual_has_a_row_for_every_command() {
    let (help, page) = (finish(warplings().arg("--help")).stdout, include_str!("../../book/src/manual/commands.md"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert_eq!(commands.last(), Some(&"help"));
    for command in &commands[..commands.len() - 1] {
        assert!([' ', '`'].iter().any(|end| page.contains(&format!("`{command}{end}"))), "{command}");
    }
}
