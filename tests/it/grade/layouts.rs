//! The shapes that a class comes in, and those that are refused.

use serde_json::json;

use super::{Desk, SEED, assert_mark, good, items, mark, racy, scores, stage, zipped};
use crate::common::{assert_has, capped, finish};

#[test]
fn a_canvas_zip_as_downloaded() {
    let desk = Desk::new();
    let files = [
        ("okaforada_101_9001_histogram.cu", good().into_bytes()),
        ("okaforada_101_9002_report.pdf", "%PDF".into()),
        ("okaforada_102_9003_histogram-7.cu", racy().into()),
        ("de_la_cruz_LATE_103_9004_Histogram-0f8fad5b-d9cb-469f-a165-70867728950e.cu", good().into()),
        ("de_la_cruz_LATE_103_9005_scratch.cu", racy().into()),
        ("王芳_104_9006_homework.zip", zipped(&[("hw\\histogram.cu", good())])),
        ("ito_105_text.html", "<p>Sorry</p>".into()),
        ("../elsewhere.cu", good().into()),
    ];
    let grades = desk.put("submissions.zip", zipped(&files)).grades("submissions.zip");
    let row = |it: &serde_json::Value| json!([it["name"], it["canvas_id"], it["late"], it["score"]]);
    let expected = [
        json!(["de_la_cruz", 103, true, 10]),
        json!(["ito", 105, false, 0]),
        json!(["okaforada", 101, false, 10]),
        json!(["okaforada", 102, false, 1]),
        json!(["王芳", 104, false, 10]),
    ];
    assert_eq!(items(&grades["students"]).iter().map(row).collect::<Vec<_>>(), expected);
    assert_eq!(grades["notices"], json!(["../elsewhere.cu leaves its folder, so it was not read"]));
}

#[test]
fn a_moodle_zip_in_each_of_its_forms() {
    let desk = Desk::new();
    let files = [
        ("Ada Okafor_31_assignsubmission_file/histogram.cu", good()),
        ("Ada Okafor_31_assignsubmission_onlinetext/onlinetext.html", String::new()),
        ("Bo Ito_32_assignsubmission_file_/src/histogram.cu", racy()),
        ("Zoë Park_33_assignsubmission_file_histogram.cu", good()),
    ];
    let grades = desk.put("GPU-Week 1-77.zip", zipped(&files)).grades("GPU-Week 1-77.zip");
    assert_eq!(scores(&grades), [("Ada Okafor", Some(10)), ("Bo Ito", Some(1)), ("Zoë Park", Some(10))]);
    assert_eq!(grades["students"][2]["moodle_id"], 33);
}

#[test]
fn a_zip_of_the_class_folder() {
    let desk = Desk::new();
    let files = [("class/", String::new()), ("class/ada/histogram.cu", good()), ("class/bo.cu", racy())];
    let grades = desk.put("class.zip", zipped(&files)).grades("class.zip");
    assert_eq!(scores(&grades), [("ada", Some(10)), ("bo", Some(1))]);
}

#[test]
fn one_file_or_one_workbook_is_one_student() {
    let desk = Desk::new();
    desk.put("ada.txt", good()).put("bo/histogram.cu", racy()).put("bo/tasks/histogram.md", "");
    assert_eq!(scores(&desk.grades("ada.txt")), [("ada", Some(10))]);
    assert_eq!(scores(&desk.grades("bo")), [("bo", Some(1))]);
    assert_has(&desk.grade("bo", &[]).stdout, &["bo: 1 / 10", "error[data-race]", "check histogram bo/histogram.cu"]);
}

#[test]
fn several_lessons_add_up_unless_one_is_ungraded() {
    let desk = Desk::new();
    desk.put("class/ada_histogram.cu", good()).put("class/ada_max.cu", stage("max", "fixed"));
    desk.put("class/bo/my_histogram.cu", good()).put("class/cy/histogram.cu", good());
    desk.put("class/cy/max/a.cu", "// a").put("class/cy/max/b.cu", "// b");
    let grade = ["grade", "class", "--lesson", "histogram", "max", "--input-seed", SEED, "--format", "json"];
    let grades = finish(&mut desk.command(&grade)).json();
    let worth = |lesson: usize| grades["lessons"][lesson]["max_score"].as_u64().unwrap();
    assert_eq!(scores(&grades), [("ada", Some(worth(0) + worth(1))), ("bo", Some(worth(0))), ("cy", None)]);
    assert_mark(&grades, "cy", Some(worth(0)), "");
}

#[test]
fn a_file_that_is_passed_over_is_shown_to_the_teacher() {
    let desk = Desk::new();
    let grades = desk.put("c/ada/histogram.cu", racy()).put("c/ada/histogram_final.cu", good()).grades("c");
    assert_eq!(mark(&grades, "ada")["flags"], json!(["not graded: histogram_final.cu"]));
}

#[test]
fn what_is_no_class_is_refused() {
    let desk = Desk::new();
    let mut crowded = zipped(&[("a.cu", "")]);
    let count = crowded.len() - 12;
    crowded[count..count + 2].copy_from_slice(&50_001u16.to_le_bytes());
    desk.put("crowded.zip", crowded).put("cut.zip", &zipped(&[("a.cu", good())])[..40]).put("pdfs/ada.pdf", "");
    std::fs::File::create(desk.path("heavy.zip")).unwrap().set_len(5 << 30).unwrap();
    for (path, words) in [
        ("absent", "check the path"),
        ("crowded.zip", "limit of 50000 entries"),
        ("heavy.zip", "limit of 4096 MiB"),
        ("cut.zip", "download it again"),
        ("pdfs", "holds no submissions"),
    ] {
        finish(&mut capped(&desk.command(&["grade", path, "--lesson", "histogram"]))).assert_refused(2, &[path, words]);
    }
    let refused =
        |flags: &[&str], words| finish(desk.command(&["grade", "pdfs"]).args(flags)).assert_refused(2, &[words]);
    refused(&[], "--lesson");
    refused(&["--lesson", "histgram"], "did you mean `histogram`");
    refused(&["--lesson", "max", "--input-seed", "0"], "public inputs");
    refused(&["--lesson", "max", "--shard", "1/2"], "--input-seed");
    refused(&["--lesson", "max", "--input-seed", SEED, "--shard", "0/2"], "from 1 to N");
    refused(&["--lesson", "max", "--format", "moodle"], "--worksheet");
}

#[test]
fn a_lesson_whose_fix_fails_or_whose_starter_passes_grades_nobody() {
    for (stage, source, words) in [("fixed", racy(), "its fix fails"), ("buggy", good(), "its starter must fail")] {
        let desk = Desk::new();
        desk.course.write(&format!("kernels/histogram/{stage}.cu"), &source);
        desk.put("ada.cu", good()).grade("ada.cu", &[]).assert_refused(2, &[words, "course check"]);
    }
}
