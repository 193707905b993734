//! The progress file, when the disk is full, when it is damaged, and when several commands write it at once.

use std::process::Stdio;

use super::{Learner, PROGRESS};
use crate::common::{after, assert_has, files_in, finish};

/// After this, every write to a file fails.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0";

#[test]
fn a_full_disk_costs_no_progress_and_no_work() {
    let learner = Learner::new();
    learner.says(0, "hint");
    learner.write("histogram.cu", "mine");
    let own_files = || files_in(&learner.course.path("workbook/.warplings"), "");
    let before = (learner.read(PROGRESS), own_files());

    let hint = finish(&mut after(FULL_DISK, &learner.command("hint")));
    assert_eq!(hint.code, 0);
    assert_has(&hint.stdout, &["Hint 2 of 3"]);
    assert_has(&hint.stderr, &["progress was not saved", "free space"]);
    finish(&mut after(FULL_DISK, &learner.command("reset histogram"))).assert_refused(2, &["free space"]);
    assert_eq!((learner.read(PROGRESS), own_files()), before);
    assert_eq!(learner.read("histogram.cu"), "mine");
}

#[test]
fn commands_at_once_keep_each_others_changes() {
    let learner = Learner::new();
    let start = |words| learner.command(words).stdout(Stdio::null()).spawn().unwrap();
    let children: Vec<_> = ["hint histogram", "hint second"].repeat(3).into_iter().map(start).collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!([learner.state("histogram"), learner.state("second")], ["to do 3 of 3"; 2]);
}

#[test]
fn a_damaged_or_newer_file_is_named_and_left_alone() {
    let learner = Learner::new();
    learner.write("histogram.cu", &learner.stage("fixed"));
    for (text, advice) in [("version = 1\n[lesson", "delete it"), ("", "delete it"), ("version = 2\n", "upgrade")] {
        learner.write(PROGRESS, text);
        learner.run("list").assert_refused(2, &["progress.toml", advice]);
        let check = learner.run("check histogram");
        assert_eq!(check.code, 0);
        assert_has(&check.stderr, &["progress was not saved", advice]);
        assert_eq!(learner.read(PROGRESS), text);
    }
    learner.remove(PROGRESS);
    learner.says(0, "check");
    assert!(learner.read(PROGRESS).starts_with("version = 1\n"));
    learner.write(PROGRESS, &format!("\u{feff}{}", learner.read(PROGRESS).replace('\n', "\r\n")));
    assert_eq!(learner.state("histogram"), "done");
}
