//! What release 0.1.0 stored still opens. That release wrote the files in `tests/released/0.1.0`: never edit them.
//!
//! `course` is from `course new`, and `handout` from `course handout`. `course/desk` is a workbook of that course, and
//! `desk` is one of the built-in course, cut down to two exercises. `merged.*` are what it made of the two shards.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::common::{Ended, assert_has, checkout, finish, toolchain, warplings};

/// A copy of the files, since some commands write to them.
struct Stored(TempDir);

impl Stored {
    fn new() -> Self {
        let copy = tempfile::tempdir().unwrap();
        assert_eq!(
            finish(Command::new("cp").arg("-R").arg(checkout("tests/released/0.1.0/.")).arg(copy.path())).code,
            0
        );
        Self(copy)
    }

    fn command(&self, folder: &str, words: &str) -> Command {
        let mut command = warplings();
        command.current_dir(self.0.path().join(folder)).args(words.split(' '));
        command
    }

    /// Runs a command that must succeed with no compiler.
    #[track_caller]
    fn run(&self, folder: &str, words: &str) -> Ended {
        let ended = finish(self.command(folder, words).env("WARPLINGS_NVCC", self.0.path().join("no-nvcc")));
        assert_eq!(ended.code, 0, "{ended:?}");
        ended
    }

    fn verdicts(&self, course: &str) -> Vec<String> {
        let report = self.run(".", &format!("lesson climb --format json --course {course}")).json();
        let results = report["results"].as_array().unwrap();
        results.iter().map(|result| result["verdict"].as_str().unwrap().to_owned()).collect()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_workbook_keeps_its_passes_and_hints() {
    let stored = Stored::new();
    assert_has(&single_spaced(&stored.run("desk", "list").stdout), &["histogram done", "max to do 3 of"]);
    assert_has(&single_spaced(&stored.run("course/desk", "list").stdout), &["climb done 1 of 3", "1 of 1 done"]);
    assert_has(&stored.run("course/desk", "hint climb").stdout, &["Hint 2 of 3"]);
    assert_has(&single_spaced(&stored.run("course/desk", "list").stdout), &["climb done 2 of 3"]);
}

#[test]
fn a_workbook_gains_the_new_exercises_and_keeps_its_code() {
    let stored = Stored::new();
    let before = ["desk/histogram.cu", "desk/max.cu", "desk/.warplings/progress.toml"].map(|file| stored.read(file));
    let list = stored.run("desk", "list");
    assert_has(&list.stderr, &["the course has changed"]);
    assert_has(&single_spaced(&list.stdout), &["histogram done", "cas to do to do", "] 1 of "]);
    assert!(!list.stdout.contains("  missing"), "{list:?}");
    assert_has(&stored.read("desk/write/histogram.cu"), &["tasks/write/histogram.md"]);
    assert_has(&stored.read("desk/tasks/write/histogram.md"), &["histogram(const int* values"]);
    assert_eq!(["desk/histogram.cu", "desk/max.cu", "desk/.warplings/progress.toml"].map(|it| stored.read(it)), before);
    assert_eq!(stored.run("desk", "list").stderr, "");
}

#[test]
fn a_course_and_its_handout_run_from_their_stored_ptx() {
    let stored = Stored::new();
    assert_eq!(stored.verdicts("course"), ["nondeterministic", "lucky", "correct"]);
    assert_eq!(stored.verdicts("handout"), ["nondeterministic"]);
}

#[test]
fn a_course_passes_its_own_check_and_its_handout_judges_a_kernel() {
    toolchain();
    let stored = Stored::new();
    for words in ["course check course", "check climb course/desk/climb.cu --course handout"] {
        let ended = finish(&mut stored.command(".", words));
        assert_eq!(ended.code, 0, "{ended:?}");
    }
}

#[test]
fn shards_merge_into_the_same_grades() {
    let stored = Stored::new();
    let merge = |format| stored.run(".", &format!("grade --merge shard-2.json shard-1.json --format {format}"));
    assert_eq!(merge("csv").stdout, stored.read("merged.csv"));
    assert_keeps(&merge("json").json(), &serde_json::from_str(&stored.read("merged.json")).unwrap());
}

/// Asserts that `new` has all that `old` has. It may have more fields.
fn assert_keeps(new: &serde_json::Value, old: &serde_json::Value) {
    use serde_json::Value::{Array, Object};
    match (new, old) {
        (_, Object(fields)) => fields.iter().for_each(|(name, old)| assert_keeps(&new[name], old)),
        (Array(new), Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_keeps(new, old));
        }
        _ => assert_eq!(new, old),
    }
}
