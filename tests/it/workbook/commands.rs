//! `init`, `check`, `list`, `hint`, `solution` and `reset`.

use std::fs;

use warplings::lesson::{Course, STARTER};

use super::Learner;
use crate::common::{ScratchCourse, assert_has, checkout, finish, warplings};

#[test]
fn init_outside_the_checkout_gives_every_starter_and_its_task() {
    let folder = tempfile::tempdir().unwrap();
    let ended = finish(warplings().current_dir(&folder).args(["init", "my work"]));
    assert_has(&ended.stdout, &["cd 'my work'", "warplings watch"]);
    for lesson in Course::open(&checkout("")).unwrap().lessons().unwrap() {
        let read = |file: String| fs::read_to_string(folder.path().join("my work").join(file)).unwrap();
        assert_eq!(read(format!("{}.cu", lesson.name())), lesson.source(lesson.stage(STARTER).unwrap()).unwrap());
        assert_has(
            &read(format!("tasks/{}.md", lesson.name())),
            &[lesson.manifest().task.trim(), "## How it is launched\n\n```cuda"],
        );
    }
}

#[test]
fn init_again_adds_what_is_missing_and_keeps_the_rest() {
    let learner = Learner::new();
    learner.write("histogram.cu", "mine");
    learner.write("README.md", "my notes");
    learner.remove("second.cu");
    assert_eq!(learner.state("second"), "missing");
    learner.run("check second").assert_refused(2, &["warplings reset second"]);
    assert_has(&learner.says(0, "init"), &["Added second.cu."]);
    let files = ["histogram.cu", "README.md", "second.cu"].map(|file| learner.read(file));
    assert_eq!(files, ["mine", "my notes", &learner.stage("buggy")]);
}

#[test]
fn a_pass_is_noted_explained_and_lost_with_the_text_that_earned_it() {
    let learner = Learner::new();
    assert_has(&learner.says(1, "check"), &["data-race", "histogram.cu:10", "warplings hint histogram"]);
    assert_eq!(learner.state("histogram"), "to do");

    learner.write("histogram.cu", &learner.stage("fixed"));
    assert_has(&learner.says(0, "check histogram --case single"), &["Only a check without"]);
    assert_eq!(learner.state("histogram"), "started");
    assert_has(&learner.says(0, "check histogram.cu"), &["What was wrong", "1 of 2 done", "Next is second.cu"]);
    assert_eq!(learner.state("histogram"), "done");

    learner.write("histogram.cu", &format!("\u{feff}{}", learner.stage("fixed").replace('\n', "\r\n")));
    assert_eq!(learner.state("histogram"), "done");
    learner.write("histogram.cu", &learner.stage("tempting"));
    assert_eq!(learner.state("histogram"), "changed");
    learner.says(1, "check histogram");
    assert_eq!(learner.state("histogram"), "started");
}

#[test]
fn only_the_exercise_counts_by_whatever_path() {
    let learner = Learner::new();
    learner.write("other.cu", &learner.stage("fixed"));
    learner.says(0, "check histogram other.cu");
    assert_eq!(learner.state("histogram"), "to do");

    learner.write("histogram.cu", &learner.stage("fixed"));
    let below = finish(learner.command("check --format json").current_dir(learner.course.path("workbook/tasks")));
    assert_eq!(below.json()["results"][0]["file"], "../histogram.cu");
    assert_eq!(learner.state("histogram"), "done");
}

#[test]
fn answers_that_fit_only_the_public_inputs_do_not_pass() {
    let learner = Learner::new();
    let only_the_story =
        "if (i < n && (n != 10 || (values[0] == 1 && values[1] == 4 && values[2] == 3 && values[4] == 5)))";
    let kernel = learner.stage("fixed").replace("if (i < n)", only_the_story);
    learner.write("histogram.cu", &kernel);
    learner.says(0, "check histogram --case story");
    let report = learner.says(1, "check histogram");
    assert_has(&report, &["fresh inputs", "histogram.cu: wrong"]);
    let replay = report.lines().find_map(|line| line.split_once("replay: warplings ")).unwrap().1;
    assert_has(&learner.says(1, replay), &["histogram.cu: wrong"]);
    assert_eq!(learner.state("histogram"), "started");
}

#[test]
fn a_compile_error_names_the_learners_file_and_line() {
    let learner = Learner::new();
    learner.write("second.cu", &learner.stage("buggy").replace("__syncthreads()", "__synthreads()"));
    assert_has(&learner.says(1, "check second"), &["compile-error", "second.cu:8", "__synthreads"]);
}

#[test]
fn hints_come_one_at_a_time() {
    let learner = Learner::new();
    for count in 1..=3 {
        assert_eq!(learner.says(0, "hint").matches(" of 3 for histogram").count(), count);
    }
    assert_has(&learner.says(0, "hint HISTOGRAM.cu"), &["Hint 3 of 3", "no more hints"]);
    assert_eq!([learner.state("histogram"), learner.state("second")], ["to do 3 of 3", "to do"]);
    learner.run("hint secnod").assert_refused(2, &["did you mean `second`"]);
}

#[test]
fn the_solution_is_a_diff_against_the_learners_file_which_stays_as_it_is() {
    let learner = Learner::new();
    let mine = learner.stage("buggy").replace("]]++;", "]] += 1;").replace('\n', "\r\n");
    learner.write("histogram.cu", &mine);
    let diff = learner.says(0, "solution histogram");
    assert_has(&diff, &["-     row[staged[threadIdx.x]] += 1;", "+         atomicAdd("]);
    assert!(!diff.contains("__global__"), "{diff}");
    assert_eq!(learner.read("histogram.cu"), mine);
}

#[test]
fn reset_keeps_every_version_that_it_replaces() {
    let learner = Learner::new();
    learner.says(0, "hint");
    for (work, backup) in [("one", "backups/histogram-1.cu"), ("two", "backups/histogram-2.cu")] {
        learner.write("histogram.cu", work);
        assert_has(&learner.says(0, "reset histogram"), &[backup]);
        assert_eq!([learner.read(backup), learner.read("histogram.cu")], [work, &learner.stage("buggy")]);
    }
    assert_eq!(learner.says(0, "reset histogram"), "histogram.cu is the starter again.\n");
    assert_eq!(learner.state("histogram"), "to do");
}

#[test]
fn outside_a_workbook_the_learners_commands_say_how_to_get_one() {
    let folder = tempfile::tempdir().unwrap();
    for words in ["watch", "hint", "reset histogram", "solution histogram"] {
        finish(warplings().current_dir(&folder).args(words.split(' '))).assert_refused(2, &["warplings init"]);
    }
}

#[test]
fn a_workbook_keeps_to_its_course_and_can_follow_it_when_it_moves() {
    let (course, folder) = (ScratchCourse::of("histogram"), tempfile::tempdir().unwrap());
    let run = |words: &[&str]| finish(warplings().current_dir(&folder).args(words));
    assert_eq!(run(&["init", ".", "--course", course.path("").to_str().unwrap()]).code, 0);
    assert_has(&run(&["list"]).stdout, &["A copy", "0 of 1 done"]);
    run(&["hint", "--course", checkout("").to_str().unwrap()]).assert_refused(2, &["another course", "A copy"]);

    drop(course);
    run(&["list"]).assert_refused(2, &["no longer in", "init --course"]);
    let moved = ScratchCourse::of("histogram");
    assert_eq!(run(&["init", "--course", moved.path("").to_str().unwrap()]).code, 0);
    assert_has(&run(&["list"]).stdout, &["0 of 1 done"]);
}

#[test]
fn a_course_with_a_workbook_in_it_can_be_moved_whole() {
    let (learner, folder) = (Learner::new(), tempfile::tempdir().unwrap());
    fs::rename(learner.course.path(""), folder.path().join("clone")).unwrap();
    let ended = finish(learner.command("list").current_dir(folder.path().join("clone/workbook/tasks")));
    assert_has(&ended.stdout, &["0 of 2 done", "Next is ../histogram.cu"]);
}

#[test]
fn a_hint_is_for_what_is_wrong_now() {
    let learner = Learner::of("kmeans");
    learner.write("kmeans.cu", &learner.course.read("kernels/kmeans/tempting.cu"));
    let hint = learner.says(0, "hint");
    assert!(hint.contains("(a + b) + c") && hint.matches("Hint ").count() == 1, "{hint}");

    learner.write("kmeans.cu", "__global__ void assign(");
    let hint = learner.says(0, "hint");
    assert!(hint.contains("the compiler's first error") && !hint.contains("Hint "), "{hint}");

    learner.write("kmeans.cu", &learner.course.read("kernels/kmeans/buggy.cu"));
    let hint = learner.says(0, "hint");
    assert!(hint.contains("Hint 1 of") && hint.contains("Hint 3 of") && !hint.contains("Hint 2 of"), "{hint}");
}

#[test]
fn lesson_shows_the_fix_only_on_request_or_after_a_pass() {
    let learner = Learner::new();
    let shows_fix = |words: &str| learner.says(0, &format!("{words} --backend sim")).contains("from buggy to fixed");
    let hidden = learner.says(0, "lesson histogram --backend sim");
    assert_has(&hidden, &["error[data-race]", "--show-fix"]);
    assert!(!hidden.contains("tempting") && !hidden.contains("from buggy to fixed"), "{hidden}");
    assert!(shows_fix("lesson histogram --show-fix"));
    learner.write("histogram.cu", &learner.stage("fixed"));
    learner.says(0, "check");
    assert!(shows_fix("lesson histogram"));
}
