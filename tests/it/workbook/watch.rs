//! `watch`, at a terminal and in a script.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use super::Learner;
use super::terminal::Terminal;
use crate::common::{assert_has, finish};

/// The last word of every page.
const PAGE_END: &str = "q:quit";

fn watch(learner: &Learner) -> Terminal {
    Terminal::start(&learner.command("watch"))
}

#[test]
fn a_learner_goes_through_the_course_however_their_editor_saves() {
    let learner = Learner::new();
    let (mut terminal, path) = (watch(&learner), |file| learner.course.path("workbook").join(file));
    assert_has(&terminal.expect(PAGE_END), &["data-race", "Your task", "0 of 2 done. Edit histogram.cu"]);

    // With the size and the time that it had, as on a mount with a coarse clock.
    let time = fs::metadata(path("histogram.cu")).unwrap().modified().unwrap();
    learner.write("histogram.cu", &learner.stage("buggy").replace("]]++;", "]]+-;"));
    File::open(path("histogram.cu")).unwrap().set_modified(time).unwrap();
    assert_has(&terminal.expect(PAGE_END), &["compile-error", "histogram.cu:10"]);

    learner.remove("histogram.cu");
    assert_has(&terminal.expect(PAGE_END), &["warplings reset histogram"]);

    learner.write("histogram.cu~", &learner.stage("fixed"));
    fs::rename(path("histogram.cu~"), path("histogram.cu")).unwrap();
    assert_has(&terminal.expect(PAGE_END), &["What was wrong", "histogram is done", "1 of 2 done. Edit second.cu"]);

    terminal.press("r");
    assert_has(&terminal.expect(PAGE_END), &["second.cu:10", "Your task"]);

    learner.write("second.cu", &learner.stage("no-atomics"));
    terminal.expect("Every lesson is done");
    assert!(terminal.end().success());
    assert_eq!([learner.state("histogram"), learner.state("second")], ["done"; 2]);
}

#[test]
fn each_key_does_what_the_footer_says() {
    let learner = Learner::new();
    let mut terminal = watch(&learner);
    terminal.expect(PAGE_END);
    for (key, shown) in [
        ("h", "Hint 1 of 3"),
        ("H", "Hint 2 of 3"),
        ("t", "You may rely on"),
        ("l", "2 of 3"),
        ("n", "Edit second.cu"),
        ("r", "second.cu:10"),
        ("p", "Edit histogram.cu"),
    ] {
        terminal.press(key);
        assert_has(&terminal.expect(PAGE_END), &[shown]);
    }
    terminal.press("r");
    assert!(!terminal.expect(PAGE_END).contains("You may rely on"), "the task would push the finding off the screen");
    terminal.press("q");
    assert!(terminal.end().success());
}

#[test]
fn it_follows_the_file_that_was_saved_and_resumes_there() {
    let learner = Learner::new();
    let mut terminal = watch(&learner);
    terminal.expect(PAGE_END);
    learner.write("second.cu", &learner.stage("tempting"));
    assert_has(&terminal.expect(PAGE_END), &["second.cu: wrong", "Edit second.cu"]);
    terminal.press("\x04");
    assert!(terminal.end().success());
    assert_has(&watch(&learner).expect(PAGE_END), &["second.cu: wrong"]);
}

#[test]
fn ctrl_c_and_a_kill_leave_the_terminal_as_it_was() {
    let learner = Learner::new();
    for signal in [Signal::INT, Signal::TERM] {
        let mut terminal = watch(&learner);
        terminal.expect("Checking");
        assert_ne!(terminal.modes(), terminal.modes_before);
        if signal == Signal::INT {
            terminal.press("\x03");
        } else {
            kill_process(Pid::from_child(&terminal.child), signal).unwrap();
        }
        assert_eq!(terminal.end().signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_scripts_keys_wait_for_the_verdict_and_get_plain_text() {
    let learner = Learner::new();
    learner.write("keys", "h\nq\n");
    let ended = finish(learner.command("watch").stdin(File::open(learner.course.path("workbook/keys")).unwrap()));
    assert_eq!(ended.code, 0);
    assert_has(ended.stdout.split_once("data-race").unwrap().1, &["Hint 1 of 3"]);
    assert!(!ended.stdout.contains('\x1b'), "{ended:?}");
}

#[test]
fn a_small_screen_keeps_the_verdict_and_the_first_error() {
    let learner = Learner::of("scan");
    let mut terminal = watch(&learner);
    terminal.resize(80, 24);
    let screen = |terminal: &mut Terminal| {
        let page = terminal.expect(PAGE_END).rsplit_once("\x1b[2J").unwrap().1.to_owned();
        let rows: usize = page.lines().map(|line| line.chars().count().div_ceil(80).max(1)).sum();
        assert!(rows < 24, "{rows} rows:\n{page}");
        page
    };
    terminal.expect(PAGE_END);
    terminal.press("r");
    assert_has(&screen(&mut terminal), &["error[data-race]", "sums[day - reach]", "scan.cu: nondeterministic"]);
    terminal.press("a");
    assert_has(&terminal.expect(PAGE_END), &["widest", "replay:"]);

    learner.write("scan.cu", &learner.course.read("kernels/scan/fixed.cu"));
    assert_has(&screen(&mut terminal), &["scan.cu: correct", "What was wrong", "scan is done", "Edit write/scan.cu"]);
    terminal.press("r");
    assert_has(&terminal.expect(PAGE_END), &["from a blank file", "running_total("]);
}
