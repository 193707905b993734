//! Builds small books around the real histogram lesson.

use std::fs;
use std::path::Path;

use mdbook_preprocessor::PreprocessorContext;
use mdbook_preprocessor::book::{Book, Chapter};
use serde_json::json;

/// The lesson's page and the faults of a book whose chapter is `chapter`, and that has these other files.
fn build(chapter: &str, files: &[(&str, &str)]) -> (String, Vec<String>) {
    let (root, checkout) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let manifest = fs::read_to_string(checkout.join("lessons/histogram/lesson.toml")).unwrap();
    let course = "# Lessons\n\n## Warps & `lanes`\n\n## Warps & `lanes`\n";
    let usual = [
        ("lessons/course.toml", "version = 1\ntitle = ''\nlessons = ['histogram']"),
        ("lessons/histogram/lesson.toml", &manifest),
        ("lessons/histogram/chapter.md", chapter),
        ("book/src/course.md", course),
        ("book/src/manual/install.md", ""),
    ];
    for (path, text) in usual.iter().chain(files) {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    for folder in ["kernels", "snapshots"] {
        std::os::unix::fs::symlink(checkout.join(folder), root.path().join(folder)).unwrap();
    }
    let mut book = Book::new();
    book.push_item(Chapter::new("Lessons", course.into(), "course.md", Vec::new()));
    book.push_item(Chapter::new("Installing", String::new(), "manual/install.md", Vec::new()));
    book.items.rotate_right(1);
    let context = PreprocessorContext::new(root.path().join("book"), Default::default(), "html".into());
    let faults = super::fill(&context, &mut book).unwrap();
    let page = &book.chapters().last().unwrap().content;
    // A chapter that has no exercise is given one at its end.
    (page.split("\n\n## Exercise").next().unwrap().into(), faults)
}

/// What a reader sees of a chapter that has no faults, with `|` between elements.
#[track_caller]
fn words(chapter: &str, files: &[(&str, &str)]) -> String {
    let (page, faults) = build(chapter, files);
    assert_eq!(faults, [""; 0]);
    let texts = page.split('<').filter_map(|piece| Some(piece.split_once('>')?.1.trim())).filter(|it| !it.is_empty());
    texts.collect::<Vec<_>>().join("|")
}

#[test]
fn whatever_leads_nowhere_is_a_fault_that_names_its_cause() {
    let cases = [
        ("{{#kernal buggy}}", "chapter.md:1: {{#kernal buggy}}: there is no such directive"),
        ("{{#kernel bugy}}", "did you mean `buggy`"),
        ("{{#kernel buggy functoin=x}}", "no use for `functoin`"),
        ("{{#kernel buggy function=x}}", "no function `x`"),
        ("{{#kernel buggy mark=\"}} gone\"}}", "has `}} gone`"),
        ("{{#ptx buggy line=staged}}", "quote more of one"),
        ("See {{#kernel buggy}}", "a line to itself"),
        ("{{#kernel buggy", "not closed"),
        ("{{#findings fixed}}", "no such findings"),
        ("{{#player fixed}}", "no such error"),
        ("{{#player buggy cells=partial[99]}}", "do not touch `partial[99]`"),
        ("{{#figure buggy ms}}", "warplings record"),
        ("{{#exercise}}\n\n{{#kernel fixed}}", "shows the answer"),
        ("{{#fold Open}}\n\n{{#diff buggy tuned}}\n\n{{#end}}", "shows the answer"),
        ("{{#fold Open}}", "has no {{#end}}"),
        ("{{#predict}}\n\n- [ ] a\n- [ ] b\n\nWhy.\n\n{{#end}}", "tick the right answer"),
        ("{{#include gone.md}}", "cannot read gone.md"),
        ("```\n{{#include lesson.toml:gone}}\n```", "no `ANCHOR: gone`"),
        ("{{#include lesson.toml:1:9999}}", "no such lines"),
        ("[a](gone.md)", "no such page"),
        ("[a](../course.md#warps--lanes-2)", "no such heading"),
        ("<a href=\"#gone\">a</a>", "no such heading"),
        ("[a](../../book.toml)", "out of the site"),
        ("![a](https://example.com/a.png)", "offline"),
    ];
    for (chapter, cause) in cases {
        let (_, faults) = build(chapter, &[]);
        assert!(faults.len() == 1 && faults[0].contains(cause), "{chapter}: {faults:?}");
    }
    assert_eq!(build("", &[("book/src/stray.md", "")]).1, ["stray.md is not in SUMMARY.md; list it there"]);
}

#[test]
fn good_links_pass_and_code_keeps_its_directives() {
    let chapter =
        "[a](../course.md#warps--lanes-1) [b](https://example.com) `{{#x}}`\n\n```\n{{#y}}\n{{#include part:b}}\n```";
    let part = ("lessons/histogram/part", "one\n// ANCHOR: b\ntwo\n// ANCHOR_END: b\n");
    assert!(words(chapter, &[part]).ends_with("`{{#x}}`\n\n```\n{{#y}}\ntwo\n```"));
}

#[test]
fn the_answer_may_stand_in_a_fold_below_the_exercise() {
    let chapter = "{{#results fixed}}\n\n{{#exercise}}\n\n{{#fold Open}}\n\n{{#kernel fixed}}\n\n{{#end}}";
    assert!(words(chapter, &[]).contains("atomicAdd"));
}

#[test]
fn a_chapter_saved_on_windows_reads_the_same() {
    let chapter = "{{#fold Open}}\n\n{{#diff buggy tempting}}\n\n{{#end}}\n";
    assert_eq!(words(&format!("\u{feff}{}", chapter.replace('\n', "\r\n")), &[]), words(chapter, &[]));
}

#[test]
fn the_output_is_the_runners() {
    let posted = "0 1 0 1 1 0 1 1 0 0 1 1 1 1 0 1 0 0".replace(' ', "|");
    assert!(words("{{#output buggy case=story}}", &[]).contains(&format!("buggy, seed 0|{posted}|")));
    assert!(words("{{#figure tempting global_atomics case=story}} adds", &[]).ends_with("12 adds"));
}

#[test]
fn a_warp_that_reads_neighbours_takes_four_sectors_and_one_pass() {
    let drawn = words("{{#access buggy line=\"values[i]\" case=tied}}", &[]);
    assert!(drawn.contains("byte 32|8|9|") && drawn.contains("|4 sectors|") && drawn.contains("|one pass|"), "{drawn}");
}

#[test]
fn gpu_figures_come_from_the_record_or_not_at_all() {
    let timing = |stage, ms| json!({"stage": stage, "verdict": "correct", "runs": 1, "median_ms": ms, "min_ms": ms, "max_ms": ms, "gb_per_s": 1});
    let case = json!({"case": "story", "params": {}, "verdict": "correct", "runs": 77, "wrong_runs": 0, "distinct_outputs": 1});
    let record = json!({
        "schema": 1,
        "gpu": {"card": "Imaginary card", "driver": "1", "cuda": "1"},
        "lessons": [{
            "lesson": "histogram",
            "stages": [{"stage": "buggy", "cases": [case]}],
            "bench": {"case": "full", "params": {}, "results": [timing("fixed", 8.0), timing("tuned", 0.5)]},
        }],
        "baselines": [{"lesson": "histogram", "library": "L", "version": "1", "call": "f", "median_ms": 1.5, "target": 2}],
    });
    let chapter = "{{#gpu buggy}}\n\n{{#timings tuned}}\n\n{{#ratios}}\n\n{{#figure fixed ms over=tuned}} times";
    let drawn = words(chapter, &[("book/gpu.json", &record.to_string())]);
    for wanted in ["0 of 77", "hides", "Imaginary card", "tuned|0.500 ms|L|1.50 ms", "3.00×", "16.0 times"] {
        assert!(drawn.contains(wanted), "{wanted}: {drawn}");
    }
    assert!(words("{{#gpu buggy}}", &[]).ends_with("This has not been recorded on a GPU."));
}
