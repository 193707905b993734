//! `--html`: what the page holds. The tests in `book/tests` drive it in a browser.

mod lessons;
mod programs;
mod streams;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Ended, checkout, finish, toolchain, warplings};

/// How a command ended, and the page that it wrote.
fn page(command: &mut Command) -> (Ended, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let ended = finish(command.arg("--html").arg(&file));
    let page = fs::read_to_string(file).unwrap_or_else(|error| panic!("{error}: {ended:?}"));
    (ended, page)
}

/// The player's versions.
fn script(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"<script type="application/json">"#).expect("the page has a player");
    serde_json::from_str::<Value>(rest.split_once("</script>").unwrap().0).unwrap()["versions"].take()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The step that "Go to the fault" leads to.
fn key_step(schedule: &Value) -> Option<&Value> {
    Some(&schedule["steps"][schedule["key"].as_u64()? as usize])
}

/// The same in the first schedule of a version that has one.
fn fault(version: &Value) -> &Value {
    items(&version["schedules"]).iter().find_map(key_step).unwrap_or_else(|| panic!("no fault in {version}"))
}

/// The moves that are marked at a schedule's fault: each as its row, its action and its line.
fn marked<'a>(version: &'a Value, schedule: &'a Value) -> Vec<(&'a Value, &'a str, u64)> {
    let index = |value: &Value| value.as_u64().unwrap() as usize;
    let mark = |place: &Value| {
        let step = &schedule["steps"][index(&place[0])];
        let it = &step["moves"][index(&place[1])];
        (&version["rows"][index(&it["row"])], it["action"].as_str().unwrap(), step["line"].as_u64().unwrap())
    };
    key_step(schedule).map_or(Vec::new(), |step| items(&step["note"]["moves"]).iter().map(mark).collect())
}

/// Asserts that a page holds a terminal's whole text.
#[track_caller]
fn assert_repeats(page: &str, terminal: &str) {
    let (page, said) =
        (html_escape::decode_html_entities(page), terminal.lines().filter(|it| !it.starts_with("Wrote ")));
    let said = said.collect::<Vec<_>>().join("\n");
    assert!(!said.trim().is_empty() && page.contains(said.trim()), "the page lacks:\n{said}");
}

fn each(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}

#[test]
fn a_lesson_is_cut_down_to_its_race_and_the_fixed_stage_is_not_marked() {
    let (ended, page) = page(warplings().args(["lesson", "histogram", "--format", "json"]));
    assert_eq!((ended.code, &ended.json()["lesson"]), (0, &json!("histogram")));
    let versions = script(&page);
    let (buggy, schedule) = (&versions[0], &versions[0]["schedules"][0]);
    assert_eq!(each(&buggy["rows"], "name"), json!(["thread 0", "thread 3"]));
    assert_eq!(each(&buggy["cells"], "name"), json!(["partial[1]"]));
    assert_eq!(each(&schedule["steps"], "values"), json!([["0"], ["0"], ["1"]]));
    assert_eq!(
        (&schedule["seed"], &schedule["outcome"]["text"], &schedule["key"]),
        (&json!("0"), &json!("update lost"), &json!(2))
    );
    let fixed = items(&versions).iter().find(|version| version["name"] == "fixed").unwrap();
    assert_eq!((&fixed["rows"], &fixed["cells"]), (&buggy["rows"], &buggy["cells"]));
    assert!(items(&fixed["schedules"]).iter().all(|schedule| key_step(schedule).is_none()));
}

#[test]
fn a_learners_page_has_their_text_as_text_and_not_the_solution() {
    toolchain();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("<i>&mine.cu");
    let source = fs::read_to_string(checkout("kernels/histogram/buggy.cu")).unwrap();
    fs::write(&file, format!("\u{feff}{}", source.replace("++;", "++; // </script><img>").replace('\n', "\r\n")))
        .unwrap();
    let (ended, page) = page(warplings().args(["check", "histogram"]).arg(&file));
    assert_eq!(ended.code, 1);
    assert_eq!(each(&script(&page), "name"), json!(["submission"]));
    assert!(page.contains("&lt;/script&gt;&lt;img&gt;") && !page.contains("<img>") && !page.contains("<i>"));
    assert!(!page.contains("if</span> (i &lt; n)"));
}

#[test]
fn a_program_is_traced_on_the_same_input_and_prints_once() {
    toolchain();
    let folder = tempfile::tempdir().unwrap();
    let (file, input) = (folder.path().join("add.cu"), folder.path().join("input"));
    let program = r#"
        #include <cstdio>
        __device__ float total;
        __global__ void add(float amount) { total += amount; }
        int main() {
            float amount;
            if (scanf("%f", &amount) != 1) return 9;
            add<<<1, 2>>>(amount);
            cudaDeviceSynchronize();
            puts("done");
        }"#;
    fs::write(&file, program).unwrap();
    fs::write(&input, "2.5").unwrap();
    let (ended, page) = page(warplings().arg("run").arg(&file).stdin(fs::File::open(input).unwrap()));
    assert_eq!((ended.code, ended.stdout.as_str()), (1, "done\n"));
    let schedule = &script(&page)[0]["schedules"][0];
    assert_eq!(
        (&schedule["outcome"]["text"], each(&schedule["steps"], "values")),
        (&json!("update lost"), json!([["0.0"], ["2.5"]]))
    );
}

#[test]
fn an_overrun_is_shown_and_a_right_kernel_has_no_player() {
    let (_, overrun) = page(warplings().args(["lesson", "guard", "--stage", "buggy"]));
    assert!(overrun.contains(r#""text":"out of bounds""#));
    let (_, right) = page(warplings().args(["lesson", "guard", "--stage", "fixed"]));
    assert!(right.contains("nothing to step through") && !right.contains(r#"<div class="player">"#));
}

#[test]
fn an_unwritten_cell_is_shown_with_the_thread_that_read_it() {
    toolchain();
    let (_, page) = page(warplings().args(["run", "tests/corpus/bugs/peak_gust_shared_tail_unset.cu"]));
    assert_eq!(script(&page)[0]["schedules"][0]["outcome"]["text"], "never written");
}

#[test]
fn a_page_that_cannot_be_meant_or_written_is_refused() {
    let refused = |args: &[&str], word| finish(warplings().args(args)).assert_refused(2, &[word]);
    refused(&["check", "histogram", "--html", "histogram.cu"], "ends in .html");
    refused(&["lesson", "--all", "--html", "all.html"], "--html");
    refused(&["lesson", "histogram", "--backend", "cuda", "--html", "gpu.html"], "only the simulator");
    refused(&["lesson", "histogram", "--html", "Cargo.toml/page.html"], "cannot write");
}
