//! What students really hand in, and the mark that each gets.

use std::fs;
use std::process::Command;

use serde_json::json;
use warplings::lesson::{Course, PUBLIC_SEED};

use super::{Desk, assert_mark, good, items, kernel, mark, racy, scores, stage, zipped};
use crate::common::{assert_has, checkout, finish};

#[test]
fn untidy_files_get_the_grade_of_the_clean_one() {
    let desk = Desk::new();
    let host = format!(
        "#include <cstdio>\n#include <vector>\n{}int main() {{\n    std::vector<int> values(4);\n    \
         histogram<<<1, 4>>>(values.data(), 4, nullptr, 1);\n    fclose(fopen({:?}, \"w\"));\n}}\n",
        good(),
        desk.path("host-code-ran"),
    );
    let helpers = "template <class T> __device__ void count(T* at) { atomicAdd(at, T(1)); }\n\
                   static __device__ __noinline__ int bin(const int* values, int i) { return values[i]; }\n";
    desk.put("class/clean/histogram.cu", good())
        .put("class/crlf/histogram.cu", good().replace('\n', "\r\n"))
        .put("class/bom/histogram.cu", format!("\u{feff}{}", good()))
        .put("class/Zoë Müller/devoir élève/histogram.cu", format!("// déjà vu, 直方图\n{}", good()))
        .put("class/latin-1/histogram.cu", [b"// d\xe9j\xe0 vu\n", good().as_bytes()].concat())
        .put("class/main/histogram.cu", host)
        .put("class/mangled/histogram.cu", good().replace("extern \"C\" ", ""))
        .put("class/helpers/histogram.cu", helpers.to_owned() + &kernel("count(row + bin(values, i));"))
        .put("class/capitals/Histogram.CU", good())
        .put("class/notepad/histogram.cu.txt", good())
        .put("class/own-name/homework 1.cu", good())
        .put("class/nested/week 1/src/histogram.cu", good())
        .put("class/twice/histogram.cu", good())
        .put("class/twice/histogram (1).cu", good())
        .put("class/mac/histogram.cu", good())
        .put("class/mac/.DS_Store", "\0")
        .put("class/mac/__MACOSX/._histogram.cu", "\0")
        .put("class/__MACOSX/mac/._histogram.cu", "\0")
        .put("class/workbook.zip", zipped(&[("w/histogram.cu", good()), ("w/backups/histogram-1.cu", racy())]));
    let grades = desk.grades("class");
    assert_eq!(scores(&grades).len(), 15);
    for (name, score) in scores(&grades) {
        assert_eq!((score, &mark(&grades, name)["flags"]), (Some(10), &json!([])), "{:#}", mark(&grades, name));
    }
    assert!(!desk.path("host-code-ran").exists());
}

#[test]
fn a_workbook_is_graded_on_its_first_exercise() {
    let desk = Desk::new();
    desk.put("class/blank/histogram.cu", good())
        .put("class/blank/write/histogram.cu", "// Write your code here.\r\n")
        .put("class/both.zip", zipped(&[("w/histogram.cu", good()), ("w/write/histogram.cu", racy())]))
        .put("class/only/write/histogram.cu", good());
    let grades = desk.grades("class");
    assert_eq!(scores(&grades), [("blank", Some(10)), ("both", Some(10)), ("only", Some(10))]);
    assert_eq!(mark(&grades, "blank")["flags"], json!([]));
    assert!(mark(&grades, "both")["flags"].to_string().contains("w/write/histogram.cu"));
    assert_eq!(scores(&desk.grades("class/blank")), [("blank", Some(10))]);
}

#[test]
fn broken_submissions_name_their_cause_and_stop_nobody() {
    let desk = Desk::new();
    let flood = format!("for (;;) printf(\"{}\\n\");", "flood ".repeat(100));
    let crowd: Vec<_> = (0..=10_000).map(|number| format!("{number}/")).collect();
    let video = r#"asm("vadd.s32.s32.s32 %0, %1, %1;" : "=r"(row[0]) : "r"(i));"#;
    fs::create_dir_all(desk.path("class/nothing")).unwrap();
    desk.put("class/good/histogram.cu", good())
        .put("class/report/report.pdf", "%PDF-1.7")
        .put("class/empty/histogram.cu", "\r\n")
        .put("class/two/histogram.cu", good())
        .put("class/two/old/histogram.cu", racy())
        .put("class/pdf/histogram.cu", "%PDF-1.7\n")
        .put("class/typo/histogram.cu", kernel("atomicAd(row + values[i], 1);"))
        .put("class/renamed/histogram.cu", good().replace("histogram", "count"))
        .put("class/parameters/histogram.cu", good().replace("int bins", "int bins, int more"))
        .put("class/endless/histogram.cu", kernel("while (atomicAdd(row, 0) == 0) {}"))
        .put("class/flood/histogram.cu", "#include <cstdio>\n".to_owned() + &kernel(&flood))
        .put("class/video/histogram.cu", kernel(video))
        .put("class/huge/histogram.cu", good() + &" ".repeat(1 << 20))
        .put("class/swelling.zip", zipped(&[("histogram.cu", " ".repeat(2 << 20))]))
        .put("class/crowded.zip", zipped(&crowd.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>()))
        .put("class/damaged.zip", "PK")
        .put("class/leaving.zip", zipped(&[("../../histogram.cu", good())]));
    fs::File::create(desk.path("class/heavy.zip")).unwrap().set_len(65 << 20).unwrap();
    let grades = desk.grades("class");
    for (name, score, words) in [
        ("good", Some(10), ""),
        ("nothing", Some(0), "no file histogram.cu"),
        ("report", Some(0), "only report.pdf"),
        ("empty", Some(0), "is empty"),
        ("pdf", Some(0), "is a PDF"),
        ("typo", Some(0), "compile-error on line 5: identifier \"atomicAd\" is undefined"),
        ("renamed", Some(0), "no kernel named `histogram`"),
        ("parameters", Some(0), "parameters of `histogram` have changed"),
        ("endless", Some(0), "hang"),
        ("flood", Some(0), "print"),
        ("two", None, "2 files could be the answer: histogram.cu, old/histogram.cu"),
        ("video", None, "unsupported"),
        ("huge", None, "larger than the limit of 1 MiB"),
        ("swelling", None, "larger than the limit of 1 MiB"),
        ("heavy", None, "larger than the limit of 64 MiB"),
        ("crowded", None, "more than the limit of 10000 entries"),
        ("damaged", None, "is damaged"),
        ("leaving", None, "leaves its folder"),
    ] {
        assert_mark(&grades, name, score, words);
    }
    assert!(!desk.path("histogram.cu").exists());
}

/// A kernel that knows the answer of each public case by its size.
fn hard_coded(desk: &Desk) -> String {
    let lesson = Course::open(&desk.course.path("")).unwrap().lesson("histogram").unwrap();
    let (mut tables, mut body) = (String::new(), String::new());
    for case in &lesson.manifest().cases {
        let problem = lesson.problem(case, PUBLIC_SEED).unwrap();
        let answer: Vec<_> = problem.expected["partial"].numbers().map(|number| number.to_string()).collect();
        let (n, len) = (problem.params["n"], answer.len());
        tables += &format!("__device__ int answer{n}[] = {{{}}};\n", answer.join(", "));
        body += &format!("if (n == {n}) for (int at = i; at < {len}; at += n) partial[at] = answer{n}[at];\n");
    }
    tables + &kernel(&body)
}

#[test]
fn short_cuts_earn_nothing() {
    let desk = Desk::new();
    let serial = "if (i == 0) for (int j = 0; j < n; j++) partial[j / blockDim.x * bins + values[j]]++;";
    let lucky = "__shared__ volatile int last; last = i; atomicAdd(row + values[i], last >= 0);";
    desk.put("class/starter.cu", stage("histogram", "buggy"))
        .put("class/lucky.cu", kernel(lucky))
        .put("class/learnt.cu", hard_coded(&desk))
        .put("class/idle.cu", kernel(""))
        .put("class/damaging.cu", kernel("atomicAdd(row + values[i], 1); const_cast<int*>(values)[i] = -1;"))
        .put("class/serial.cu", kernel(serial))
        .put("class/trivial.cu", kernel("if (n == 1) row[values[0]] = 1;"));
    let grades = desk.grades("class");
    assert_mark(&grades, "starter", Some(0), "data-race");
    assert_mark(&grades, "learnt", Some(0), "only where the answer is the published one");
    assert_mark(&grades, "idle", Some(0), "wrong in");
    assert_mark(&grades, "damaging", Some(0), "damaged-input");
    assert_mark(&grades, "serial", Some(0), "one thread does most of the work");
    // These are sound on the case of one value, which is worth 1, and get nothing for being free of faults.
    assert_mark(&grades, "lucky", Some(1), "data-race");
    assert_eq!(mark(&grades, "lucky")["verdict"], "lucky");
    assert_mark(&grades, "trivial", Some(1), "wrong in");
}

#[test]
fn in_every_lesson_the_starter_gets_nothing_and_the_fix_everything() {
    let desk = Desk::new();
    let course = Course::built_in().unwrap();
    for lesson in course.names() {
        desk.put(&format!("class/starter/{lesson}.cu"), stage(lesson, "buggy"));
        desk.put(&format!("class/fix/{lesson}.cu"), stage(lesson, "fixed"));
    }
    let flags = ["grade", "class", "--input-seed", super::SEED, "--format", "json", "--lesson"];
    let grades = finish(desk.command(&flags).args(course.names())).json();
    let most = grades["students"][0]["max_score"].as_u64();
    assert_eq!(scores(&grades), [("fix", most), ("starter", Some(0))]);
    assert!(items(&grades["students"][0]["marks"]).iter().all(|mark| items(&mark["flags"]).len() == 1));
}

#[test]
fn other_files_on_the_disk_are_out_of_reach() {
    let desk = Desk::new();
    desk.put("answers.txt", "the_teachers_own_words\n")
        .put("class/solution/histogram.cu", format!("#include {:?}\n", checkout("kernels/histogram/fixed.cu")))
        .put("class/reader/histogram.cu", format!("#define FILE {:?}\n#include FILE\n", desk.path("answers.txt")))
        .put("class/linker/notes.txt", "");
    std::os::unix::fs::symlink(desk.path("answers.txt"), desk.path("class/linker/histogram.cu")).unwrap();
    let grades = desk.grades("class");
    assert_mark(&grades, "solution", Some(0), "No such file");
    assert_mark(&grades, "reader", Some(0), "No such file");
    assert_mark(&grades, "linker", None, "is a link");
    assert!(!grades.to_string().contains("the_teachers_own_words"));
}

#[test]
fn a_copy_of_the_published_fix_is_flagged_and_keeps_its_marks() {
    let desk = Desk::new();
    let copy =
        stage("histogram", "fixed").replace("staged", "tile").replace("row", "mine").replace(";\n", "; // ok\n\n");
    desk.put("class/copier.cu", copy).put("class/author.cu", good());
    let grades = desk.grades("class");
    assert_eq!(scores(&grades), [("author", Some(10)), ("copier", Some(10))]);
    assert_has(&mark(&grades, "copier")["flags"].to_string(), &["kernels/histogram/fixed.cu"]);
    assert_eq!(mark(&grades, "author")["flags"], json!([]));
}

#[test]
fn each_lost_point_has_a_command_that_shows_it() {
    let desk = Desk::new();
    let grades = desk.put("class/o'neil; true/histogram.cu", racy()).grades("class");
    let parts = items(&mark(&grades, "o'neil; true")["parts"]);
    let lost: Vec<_> = parts.iter().filter(|part| part["score"] != part["max_score"]).collect();
    assert_eq!(lost.len(), 6);
    for part in lost {
        assert_has(part["reason"].as_str().unwrap(), &["data-race on line 5"]);
        let script = format!("warplings() {{ \"$0\" \"$@\"; }}; {}", part["replay"].as_str().unwrap());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_warplings")]).env("WARPLINGS_NVCC", "pinned");
        let replay = finish(shell.current_dir(desk.path("")));
        assert_eq!(replay.code, 1, "{replay:?}");
        assert_has(&replay.stdout, &["data-race", "--input-seed 4242"]);
    }
}
