//! What a teacher does over a term: appeals, extensions, regrades, partial credit and a look for copying.

use serde_json::json;

use super::{Desk, assert_mark, good, items, kernel, mark, racy, scores, stage, zipped};
use crate::common::{assert_has, finish};

const MANIFEST: &str = "lessons/histogram/lesson.toml";

const OVERRIDES: &str = "version = 1
late = { percent_per_day = 10, max_days = 3 }
[[student]]
id = 102
lesson = 'histogram'
add = 2.5
comment = 'Appeal upheld.'
[[student]]
name = 'parkcy'
lesson = 'histogram'
days_late = 3
extension_days = 2
";

#[test]
fn an_appeal_and_an_extension_survive_a_regrade_and_no_grade_typed_by_hand_is_lost() {
    let desk = Desk::new();
    let class = |ada: String| {
        let names = ["okaforada_101_1", "itobo_102_2", "parkcy_LATE_103_3", "raydi_LATE_104_4"];
        let names = names.map(|name| format!("{name}_histogram.cu"));
        desk.put(
            "class.zip",
            zipped(&[(&*names[0], ada), (&names[1], racy()), (&names[2], good()), (&names[3], good())]),
        )
    };
    let export = "Lab (8),Section,Student,ID\n20,,Points Possible,\n,A,Ada,101\n,A,Bo,102\n,A,Cy,103\n,A,Di,104\n";
    let fill = |flags: &[&str]| {
        desk.grade("class.zip", &[&["--gradebook", "export.csv", "--assignment", "Lab"], flags].concat())
    };
    class(racy()).put("export.csv", export);
    let first = fill(&[]).stdout;
    assert!(first.ends_with("Ada,101,A,2\nBo,102,A,2\nCy,103,A,20\nDi,104,A,20\n"), "{first}");

    // That was imported, and then Ada's grade was changed in Canvas, and she handed in again.
    class(good()).put("export.csv", first.replace("101,A,2", "101,A,15")).put("overrides.toml", OVERRIDES);
    let second = fill(&["--feedback", "out", "--html", "class.html"]);
    assert!(second.stdout.ends_with("Ada,101,A,15\nBo,102,A,7\nCy,103,A,18\nDi,104,A,18\n"), "{second:?}");
    assert_has(
        &second.stderr,
        &["okaforada (101) keeps the gradebook's 15", "Appeal upheld. (+2.5)", "counts as 1 day"],
    );
    assert_has(&fill(&["--replace"]).stdout, &["Ada,101,A,20\n"]);
    assert_has(&desk.read("out/parkcy_103.txt"), &["9 / 10", "3 days late, with an extension of 2 days: 10% off (-1)"]);
    assert_has(&desk.read("class.html"), &["Appeal upheld."]);
    assert_has(&desk.grade("class.zip", &["--format", "junit"]).stdout, &["Appeal upheld."]);

    desk.grade("class.zip", &["--output", "all.json"]);
    let merge = || finish(&mut desk.command(&["grade", "--merge", "all.json", "--format", "json"]));
    assert_eq!(merge().stdout, desk.read("all.json"));
    desk.put("all.json", desk.read("all.json").replacen("\"score\": 3.5", "\"score\": 9", 1));
    merge().assert_refused(2, &["itobo (102)", "overrides.toml"]);

    for (from, to, words) in
        [("comment = 'Appeal upheld.'", "", "needs a `comment`"), ("name = 'parkcy'", "id = 102", "second")]
    {
        desk.put("overrides.toml", OVERRIDES.replace(from, to)).grade("class.zip", &[]).assert_refused(2, &[words]);
    }
    desk.put("overrides.toml", OVERRIDES.replace("102", "999").replace("days_late = 3", "days_late = 6"));
    let last = desk.grade("class.zip", &["--format", "json"]);
    assert_has(&last.stderr, &["the entry for 999 in histogram was not used"]);
    assert_eq!(mark(&last.json(), "parkcy")["score"], 0);
    for flags in [["--output", "class.zip"], ["--html", "overrides.toml"]] {
        desk.grade("class.zip", &flags).assert_refused(2, &["overwrite"]);
    }
}

#[test]
fn a_fault_may_cost_only_part_of_a_case_and_a_budget_may_have_a_minimum() {
    let desk = Desk::new();
    let manifest = desk
        .course
        .read(MANIFEST)
        .replace("fault_free_points = 4", "fault_free_points = 0.5\nfault_deduction_percent = 25");
    desk.course.write(
        MANIFEST,
        &manifest.replace("budget = [", "budget = [{ counter = 'shared_requests', min = 1, cases = ['tied'] }, "),
    );
    let grades =
        desk.put("class/global.cu", good()).put("class/starter.cu", stage("histogram", "buggy")).grades("class");
    assert_eq!(json!([mark(&grades, "global")["score"], mark(&grades, "starter")["score"]]), json!([5.75, 0]));
    assert_has(&mark(&grades, "global")["reason"].to_string(), &["0 shared requests, and the lesson needs at least 1"]);
}

#[test]
fn each_student_may_get_sizes_of_their_own_and_is_told_little_of_hidden_cases() {
    let desk = Desk::new();
    desk.course.edit(
        MANIFEST,
        "\"ragged\", params = { n = 333",
        "\"ragged\", hidden = true, params = { n = 'random(100, 9000)'",
    );
    assert_eq!(finish(desk.course.warplings().arg("refresh")).code, 0);
    let only_there = kernel("if (bins == 7) row[values[i]]++; else atomicAdd(row + values[i], 1);");
    desk.put("class/ada.cu", &only_there).put("class/bo.cu", &only_there);
    let grades = desk.grade("class", &["--per-student", "--format", "json", "--feedback", "out"]).json();
    assert_eq!(scores(&grades), [("ada", Some(5)), ("bo", Some(5))]);
    assert_ne!(mark(&grades, "ada")["parts"][2]["launch"], mark(&grades, "bo")["parts"][2]["launch"]);
    assert_has(&mark(&grades, "ada")["parts"][2]["launch"].to_string(), &["each of (48, 1, 1) threads"]);
    let letter = desk.read("out/ada.txt");
    assert_has(&letter, &["a hidden case got the verdict", &grades["students"][0]["input_seed"].to_string()]);
    assert!(!letter.contains("data-race") && !letter.contains(super::SEED), "{letter}");
}

#[test]
fn check_and_grade_see_the_same_files() {
    let desk = Desk::new();
    let main = "#include \"lib/count.h\"\nint main() { cudaThreadSynchronize(); }\n".to_owned()
        + &kernel("COUNT(row + values[i]);");
    desk.put("class/ada/src/histogram.cu", main)
        .put("class/ada/src/lib/count.h", "#include \"../../one.h\"\n#define COUNT(at) atomicAdd(at, ONE)\n")
        .put("class/ada/one.h", "#define ONE 1\n")
        .put("class/bo/histogram.cu", format!("#include {:?}\n{}", desk.path("class/ada/one.h"), good()))
        .put("class/cy/histogram.cu", good().replace("int i =", "int\u{a0}i ="))
        .put("class/di/histogram.cpp", good());
    finish(std::process::Command::new("tar").args(["-czf", "../ed.tar.gz", "."]).current_dir(desk.path("class/ada")));
    let grades = desk.grades("class");
    assert_eq!(
        scores(&grades),
        [("ada", Some(10)), ("bo", Some(0)), ("cy", Some(0)), ("di", Some(0)), ("ed", Some(10))]
    );
    assert_mark(&grades, "cy", Some(0), "a no-break space (U+00A0)");
    assert_has(&mark(&grades, "di")["flags"].to_string(), &["0, and nothing was run", "histogram.cpp"]);
    assert_eq!(items(&desk.grades("class/ada/src/histogram.cu")["students"])[0]["score"], 10);
    for (file, code) in [("class/ada/src/histogram.cu", 0), ("class/bo/histogram.cu", 1)] {
        let check = finish(desk.command(&["check", "histogram", file, "--course"]).arg(desk.course.path("")));
        assert_eq!(check.code, code, "{check:?}");
    }
}

#[test]
fn one_error_in_half_the_class_is_pointed_out() {
    let desk = Desk::new();
    let lacking = "#include <lab.h>\n";
    desk.put("class/ada.cu", lacking).put("class/bo.cu", lacking).put("class/cy.cu", good());
    assert_has(&desk.grade("class", &[]).stdout, &["2 of 3 students have one error", "lab.h"]);
}

#[test]
fn renamed_work_is_shown_side_by_side_and_the_starter_does_not_count() {
    let desk = Desk::new();
    let own = kernel(
        "int bin = values[i]; for (int k = 0; k < 2; k++) if (k % 2 == 1 && bin < bins) atomicAdd(&row[bin], k); // <b>",
    );
    desk.put("class/ada.cu", &own).put("class/bo.cu", own.replace("row", "mine")).put("class/cy.cu", good());
    desk.put("class/di.cu", stage("histogram", "buggy")).put("class/ed.cu", stage("histogram", "buggy"));
    let ended = desk.grade("class", &["--copying", "alike.html", "--format", "json"]);
    assert_eq!(scores(&ended.json())[..2], [("ada", Some(10)), ("bo", Some(10))]);
    assert_has(
        &desk.read("alike.html"),
        &["1 pair to", "ada and bo", "only names, comments and spacing", "<mark>", "&lt;b&gt;"],
    );
}

#[test]
fn a_worker_that_dies_costs_only_its_own_mark() {
    let desk = Desk::new();
    let script =
        "#!/bin/sh\ncat >$$.json\ngrep -q '47,47,33,33' $$.json && kill -KILL $$\nexec \"$REAL\" \"$@\" <$$.json\n";
    desk.put("worker", script).put("class/ada.cu", good()).put("class/bo.cu", good() + "//!!");
    finish(std::process::Command::new("chmod").arg("+x").arg(desk.path("worker")));
    let mut grade = desk.on_lesson(&["grade", "class", "--format", "json"]);
    let grades =
        finish(grade.env("WARPLINGS_COMMAND", desk.path("worker")).env("REAL", env!("CARGO_BIN_EXE_warplings"))).json();
    assert_mark(&grades, "ada", Some(10), "");
    assert_mark(&grades, "bo", None, "SIGKILL");
}

#[test]
fn names_and_locks_in_a_worksheet_are_read_as_moodle_writes_them() {
    let desk = Desk::new();
    for name in ["Jose\u{301} Nu\u{301}n\u{303}ez_31", "Teilnehmerin_32", "Wei Wang_33"] {
        desk.put(&format!("class/{name}_assignsubmission_file/histogram.cu"), good());
    }
    let sheet = "ID,Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe\nTeilnehmer/in31,José Núñez,Da,,10,Ja,-\n\
                 Teilnehmer/in32,,Da,,10,Ja,-\nTeilnehmer/in33,Wei Wang,Da,4,10,Nein,-\nTeilnehmer/in34,Wei Wang,Da,,10,Ja,-\n";
    let filled = desk.put("w.csv", sheet).grade("class", &["--worksheet", "w.csv", "--replace"]);
    assert_has(&filled.stdout, &["Núñez,Da,10,", "in32,,Da,10,", "in33,Wei Wang,Da,4,"]);
    assert_has(&filled.stderr, &["Wei Wang (33) has a grade that is locked"]);
    let namesakes = desk.put("wei.cu", good()).grade("wei.cu", &["--student", "Wei Wang", "--worksheet", "w.csv"]);
    namesakes.assert_refused(2, &["2 rows that match Wei Wang"]);
}

#[test]
fn an_endless_loop_is_a_hang_for_its_author_alone_and_gets_no_large_budget_of_steps() {
    let desk = Desk::new();
    desk.course.edit(MANIFEST, "fault_free_points = 4", "fault_free_points = 4\nmax_steps = 5000");
    desk.course.edit(MANIFEST, "\"many-blocks\", params", "\"many-blocks\", max_steps = 9000, params");
    let allocates = "for (;;) { volatile int* one = (int*)malloc(4); *one = 1; row[0] = *one; free((void*)one); }";
    let only_there = "while (bins == 16) atomicAdd(row, 1); atomicAdd(row + values[i], 1);";
    desk.put("class/ada.cu", kernel(allocates)).put("class/bo.cu", kernel(only_there)).put("class/cy.cu", good());
    let grades = desk.grades("class");
    assert_mark(&grades, "ada", Some(0), "hang");
    assert_has(&mark(&grades, "ada")["parts"][5]["reason"].to_string(), &["5000 steps"]);
    assert_mark(&grades, "bo", Some(5), "9000 steps");
    assert_mark(&grades, "cy", Some(10), "");
}
