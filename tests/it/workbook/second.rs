//! The second exercise of each lesson, and how a workbook gains what is new in its course.

use super::Learner;
use crate::common::assert_has;

#[test]
fn each_exercise_has_its_own_file_pass_and_budgets() {
    let learner = Learner::of("warp");
    let stage = |name: &str| learner.course.read(&format!("kernels/warp/{name}.cu"));
    assert!(learner.read("write/warp.cu").lines().all(|line| line.starts_with("//")));
    assert_has(&learner.read("tasks/write/warp.md"), &["row_sums(const int* table", "no shared memory", "<<<"]);
    assert!(!learner.read("tasks/warp.md").contains("use no shared memory"));
    assert_has(&learner.says(1, "check write/warp"), &["no kernel named `row_sums`", "hint write/warp"]);

    learner.write("warp.cu", &stage("syncwarp"));
    assert_has(&learner.says(0, "check warp"), &["1 of 2 done", "Next is write/warp.cu"]);
    learner.write("write/warp.cu", &stage("syncwarp"));
    for words in ["check", "check write/warp.cu", "check warp write/warp.cu", "check Write/WARP"] {
        assert_has(&learner.says(1, words), &["write/warp.cu: slow", "with shuffles"]);
    }
    assert_has(&learner.says(0, "hint"), &["Hint 1 of 2 for write/warp"]);
    assert_eq!(learner.state("warp"), "done started 1 of 2");

    learner.write("write/warp.cu", &stage("fixed"));
    let passed = learner.says(0, "check");
    assert!(passed.contains("2 of 2 done") && !passed.contains("What was wrong"), "{passed}");
    assert_has(&learner.says(0, "reset write/warp"), &["backups/write/warp-1.cu"]);
    assert_eq!(learner.state("warp"), "done to do");
}

#[test]
fn a_changed_course_renews_the_tasks_and_loses_no_notes() {
    let learner = Learner::of("guard");
    learner.write("tasks/guard.md", "my notes");
    learner.remove("write/guard.cu");
    learner.course.edit("lessons/guard/lesson.toml", "hints = [", "# A comment.\nhints = [");
    assert_eq!((learner.state("guard"), learner.read("tasks/guard.md")), ("to do missing".into(), "my notes".into()));

    learner.course.edit("lessons/guard/lesson.toml", "Mixes two", "Blends two");
    assert_has(&learner.run("list").stderr, &["added 0 exercises, and updated 2 tasks"]);
    assert_has(&learner.read("tasks/guard.md"), &["Blends two"]);
    assert_eq!(learner.read("backups/tasks/guard-1.md"), "my notes");
    assert!(!learner.course.path("workbook/backups/tasks/write").exists());
    assert_eq!(learner.state("guard"), "to do missing");
}
