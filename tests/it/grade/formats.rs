//! The outputs that need no file of the teacher's.

use std::process::Command;

use serde_json::json;

use super::{Desk, good, items, kernel, mark, racy, stage};
use crate::common::{assert_has, files_in, finish};

/// A name that a spreadsheet, a browser, an XML parser and a terminal would each act on.
const ODD_NAME: &str = "=1+1 <b>&\"\u{1b}[2J";

fn class() -> Desk {
    let desk = Desk::new();
    desk.put("class/ada_101_1_histogram.cu", stage("histogram", "fixed"))
        .put("class/bo_102_2_histogram.cu", racy())
        .put("class/cy_103_3_histogram.cu", good())
        .put("class/cy_103_4_histogram-1.cu", racy())
        .put("class/di_104_5_histogram.cu", stage("histogram", "buggy"))
        .put(&format!("class/{ODD_NAME}/histogram.cu"), "#error <script>]]>\u{1b}[2J\n");
    desk
}

#[test]
fn the_table_shows_what_needs_the_teacher() {
    let table = class().grade("class", &[]).stdout;
    let pieces = [
        "5 students: 1 with full marks, 1 ungraded.",
        "ada (101), histogram: it is kernels/histogram/fixed.cu",
        "cy (103), histogram: ungraded: 2 files",
        "with nvcc 13.2.86, at input seed 4242",
    ];
    assert_has(&table, &pieces);
    assert!(!table.contains('\u{1b}'));
}

#[test]
fn canvas_csv_leaves_the_ungraded_empty_and_holds_no_formula() {
    let desk = class();
    assert_has(&desk.grade("class", &["--output", "grades.csv"]).stdout, &["5 students"]);
    let expected = "Student,ID,Section,histogram\nPoints Possible,,,10\n\"'=1+1 <b>&\"\"\u{fffd}[2J\",,,0\n\
                    ada,101,,10\nbo,102,,1\ncy,103,,\ndi,104,,0\n";
    assert_eq!(desk.read("grades.csv"), expected);
}

#[test]
fn junit_parses_and_has_no_name_twice() {
    let desk = class();
    desk.grade("class", &["--output", "junit.xml"]);
    let script = "import sys, xml.etree.ElementTree as xml\n\
                  top = xml.parse(sys.argv[1]).getroot()\n\
                  names = {(test.get('classname'), test.get('name')) for test in top.iter('testcase')}\n\
                  print(len(names), len(list(top.iter('failure'))), len(list(top.iter('error'))))\n\
                  print(top.get('tests'), top.get('failures'), top.get('errors'))\n\
                  print(top[2].find('testcase/failure').text)";
    let parsed = finish(Command::new("python3").args(["-c", script]).arg(desk.path("junit.xml")));
    assert_has(&parsed.stdout, &["29 20 1\n29 20 1\ndata-race", "replay: warplings check histogram class/bo_"]);
}

#[test]
fn the_page_counts_faults_and_keeps_text_as_text() {
    let desk = class();
    desk.grade("class", &["--html", "class.html"]);
    let page = desk.read("class.html");
    assert_has(&page, &["data-race</th><td>2<", "compile-error</th><td>1<", "=1+1 &lt;b&gt;&amp;", "&lt;script&gt;"]);
    assert!(["<script", "\u{1b}", "src=", "href=", "url("].iter().all(|piece| !page.contains(piece)));
}

#[test]
fn the_page_begins_with_the_ungraded_and_their_reasons() {
    let desk = class();
    let reason = mark(&desk.grades("class"), "cy")["reason"].as_str().unwrap().to_owned();
    desk.grade("class", &["--html", "class.html"]);
    let page = desk.read("class.html");
    let (first_section, first_student) = (page.split("<h2>").nth(1).unwrap(), page.split("<summary>").nth(1).unwrap());
    assert_has(first_section, &["Ungraded", "<b>cy (103)</b>", &reason]);
    assert_eq!(first_section.matches("<li>").count(), 1);
    assert_has(first_student.split_once("</summary>").unwrap().0, &["cy (103)", &reason]);
}

#[test]
fn each_student_gets_a_file_of_their_own_without_the_teachers_flags() {
    let desk = class();
    desk.put("class/ADA 101/histogram.cu", "").grade("class", &["--feedback", "out"]);
    assert_eq!(files_in(&desk.path("out"), ".txt").len(), 6);
    let pieces = ["bo (102): 1 / 10", "replay: warplings check histogram histogram.cu --case", "row[values[i]]++;"];
    assert_has(&desk.read("out/bo_102.txt"), &pieces);
    assert_has(&desk.read("out/cy_103.txt"), &["ungraded", "This is no 0"]);
    let copier = desk.read("out/ada_101.txt");
    assert!(copier.starts_with("ada (101): 10 / 10") && !copier.contains("fixed.cu"), "{copier}");
}

#[test]
fn gradescope_hides_flags_and_gives_the_ungraded_no_score() {
    let desk = class();
    let results = |file: &str| desk.grade(file, &["--format", "gradescope"]).json();
    let racy = results("class/bo_102_2_histogram.cu");
    let (first, second) = (&racy["tests"][0], &racy["tests"][1]);
    assert_eq!(
        json!([racy["score"], first["number"], first["status"], second["status"]]),
        json!([1, "1.1", "failed", "passed"])
    );
    assert_eq!(items(&racy["tests"]).iter().filter_map(|test| test["max_score"].as_u64()).sum::<u64>(), 10);
    assert_eq!(results("class/ada_101_1_histogram.cu")["tests"][7]["visibility"], "hidden");

    desk.put("cublas.cu", "#include <cublas_v2.h>\n");
    let unsupported = results("cublas.cu");
    assert!(unsupported.get("score").is_none(), "{unsupported}");
    assert_has(unsupported["tests"][0]["output"].as_str().unwrap(), &["cublas_v2.h", "This is no 0"]);
    desk.grade("class", &["--format", "gradescope"]).assert_refused(2, &["one student"]);
}

#[test]
fn prairielearn_charges_no_attempt_for_what_never_ran() {
    let desk = Desk::new();
    desk.put("racy.cu", racy()).put("typo.cu", kernel("atomicAd(row + values[i], 1);"));
    let results = |file: &str| desk.grade(file, &["--format", "prairielearn"]).json();
    let (racy, typo) = (results("racy.cu"), results("typo.cu"));
    assert_eq!(json!([racy["gradable"], racy["score"], racy["tests"][6]["max_points"]]), json!([true, 0.1, 4]));
    assert_eq!((&typo["gradable"], typo.get("score")), (&json!(false), None));
    assert_has(typo["format_errors"][0].as_str().unwrap(), &["atomicAd"]);
}
