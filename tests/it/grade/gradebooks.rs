//! Canvas's export and Moodle's worksheet, filled in.

use super::{Desk, good, racy};
use crate::common::assert_has;

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Lab 1 (8),Current Score\n\
                      ,,,,,,Manual Posting,\n    Points Possible,,,,,5.00,25.00,(read only)\n\
                      \"Okafor, Ada\",101,s1,aokafor,A,4,,80\n\"Ito, Bo\",102,s2,bito@example.edu,A,3,,60\n\
                      \"Park, Cy\",103,s3,cpark,B,,20.00,80\n\"Ray, Di\",104,s4,dray,B,,EX,\n";

const MOODLE: &str = "\u{feff}Identifier,\"Full name\",\"ID number\",Status,Grade,\"Maximum grade\",\
                      \"Grade can be changed\",\"Last modified (submission)\",\"Last modified (grade)\",\
                      \"Feedback comments\"\n\
                      \"Participant 31\",\"Ada Okafor\",7,Submitted,,100.00,Yes,\"Monday, 2 March\",-,\n\
                      \"Participant 32\",\"Bo Ito\",7,Submitted,,100.00,Yes,\"Monday, 2 March\",-,\"- see me\"\n\
                      \"Participant 33\",=Cy(),7,\"No submission\",55.00,100.00,Yes,-,-,\n";

/// The same sheet as spreadsheets save it.
fn resaved(sheet: &str) -> [String; 3] {
    let mut semicolons = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
    for row in csv::ReaderBuilder::new().has_headers(false).from_reader(sheet.as_bytes()).records() {
        semicolons.write_record(&row.unwrap()).unwrap();
    }
    let semicolons = String::from_utf8(semicolons.into_inner().unwrap()).unwrap();
    let bare = sheet.trim_start_matches('\u{feff}');
    [
        format!("sep=;\n{semicolons}"),
        format!("\u{feff}{}", bare.replace('\n', "\r\n")),
        format!("Week 1\n\n{bare},,,\n"),
    ]
}

#[test]
fn a_canvas_export_gets_scaled_scores_and_keeps_what_is_not_ours() {
    let desk = Desk::new();
    desk.put("class/okaforada_101_1_histogram.cu", good()).put("class/bito.cu", racy());
    desk.put("class/raydi_104_2_histogram.cu", good()).put("class/gone_999_3_histogram.cu", good());
    let fill =
        |sheet: &str| desk.put("c.csv", sheet).grade("class", &["--gradebook", "c.csv", "--assignment", "lab 1"]);
    let filled = fill(CANVAS);
    let expected = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (8)\nPoints Possible,,,,,25\n\
                    \"Okafor, Ada\",101,s1,aokafor,A,25\n\"Ito, Bo\",102,s2,bito@example.edu,A,2.5\n\
                    \"Park, Cy\",103,s3,cpark,B,20.00\n\"Ray, Di\",104,s4,dray,B,EX\n";
    assert_eq!(filled.stdout, expected);
    assert_has(&filled.stderr, &["gone (999) fits no row", "input seed 4242"]);
    resaved(CANVAS).iter().for_each(|sheet| assert_eq!(fill(sheet).stdout, expected, "{sheet}"));

    fill(MOODLE).assert_refused(2, &["not a Canvas gradebook"]);
    desk.put("c.csv", CANVAS).grade("class", &["--gradebook", "c.csv"]).assert_refused(2, &["--assignment", "Lab 1"]);
    desk.grade("class", &["--gradebook", "c.csv", "--output", "./c.csv"]).assert_refused(2, &["overwrite"]);
}

#[test]
fn a_moodle_worksheet_is_filled_in_in_any_language() {
    let desk = Desk::new();
    desk.put("class/Ada Okafor_31_assignsubmission_file/histogram.cu", good());
    desk.put("class/Bo Ito_32_assignsubmission_file/histogram.cu", racy());
    desk.put("class/Team 1_33_assignsubmission_file/histogram.cu", good());
    let fill = |sheet: &[u8]| desk.put("w.csv", sheet).grade("class", &["--worksheet", "w.csv"]);
    let filled = fill(MOODLE.as_bytes());
    let rows = [
        "Participant 31,Ada Okafor,7,Submitted,100,100.00,Yes,\"Monday, 2 March\",-,\"<pre>histogram: 10 / 10\n",
        "Participant 32,Bo Ito,7,Submitted,10,100.00,Yes,\"Monday, 2 March\",-,- see me\n",
        "Participant 33,'=Cy(),7,No submission,55.00,100.00,Yes,-,-,\n",
    ];
    assert_has(&filled.stdout, &rows);
    assert_has(&filled.stderr, &["Team 1 (33) fits no row"]);
    resaved(MOODLE).iter().for_each(|sheet| assert_eq!(fill(sheet.as_bytes()).stdout, filled.stdout, "{sheet}"));

    let german = "ID,Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Geändert\n\
                  Teilnehmer/in32,Bo Ito,Abgegeben,,\"15,00\",Ja,Montag,-\n";
    assert_has(&fill(german.as_bytes()).stdout, &["in32,Bo Ito,Abgegeben,\"1,5\",\"15,00\",Ja,Montag,-\n"]);
    fill(german.replace("32", "77").as_bytes()).assert_refused(2, &["same assignment"]);
    fill(german.replace("15,00", "gut\nschlecht").as_bytes()).assert_refused(2, &["scale"]);
    fill(b"ID,\xc4nderbar\n").assert_refused(2, &["UTF-8"]);
    fill(CANVAS.as_bytes()).assert_refused(2, &["not a Moodle grading worksheet"]);
}
