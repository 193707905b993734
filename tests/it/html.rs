//! `--html`: what the page holds. The tests in `book/tests` drive it in a browser.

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
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn a_lesson_is_cut_down_to_its_race_and_only_the_buggy_stage_is_marked() {
    let (ended, page) = page(warplings().args(["lesson", "histogram", "--format", "json"]));
    assert_eq!((ended.code, &ended.json()["lesson"]), (0, &json!("histogram")));
    let versions = script(&page);
    let (buggy, scene) = (&versions[0], &versions[0]["scenes"][0]);
    assert_eq!(each(&buggy["threads"], "name"), json!(["thread 0", "thread 3"]));
    assert_eq!(each(&buggy["cells"], "name"), json!(["partial[1]"]));
    assert_eq!(each(&scene["steps"], "values"), json!([["0"], ["0"], ["1"]]));
    assert_eq!((&scene["seed"], &scene["outcome"], &scene["key"]), (&json!("0"), &json!("update lost"), &json!(2)));
    for later in &versions.as_array().unwrap()[1..] {
        assert!(each(&later["scenes"], "key").as_array().unwrap().iter().all(Value::is_null), "{}", later["name"]);
    }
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
    let scene = &script(&page)[0]["scenes"][0];
    assert_eq!(
        (&scene["outcome"], each(&scene["steps"], "values")),
        (&json!("update lost"), json!([["0.0"], ["2.5"]]))
    );
}

#[test]
fn an_overrun_is_shown_and_a_right_kernel_has_no_player() {
    let (_, overrun) = page(warplings().args(["lesson", "guard", "--stage", "buggy"]));
    assert!(overrun.contains(r#""outcome":"out of bounds""#));
    let (_, right) = page(warplings().args(["lesson", "guard", "--stage", "fixed"]));
    assert!(right.contains("nothing to step through") && !right.contains(r#"<div class="player">"#));
}

#[test]
fn an_unwritten_cell_is_shown_with_the_thread_that_read_it() {
    toolchain();
    let (_, page) = page(warplings().args(["run", "tests/corpus/bugs/peak_gust_shared_tail_unset.cu"]));
    assert_eq!(script(&page)[0]["scenes"][0]["outcome"], "never written");
}

#[test]
fn a_page_that_cannot_be_meant_or_written_is_refused() {
    let refused = |args: &[&str], word| finish(warplings().args(args)).assert_refused(2, &[word]);
    refused(&["check", "histogram", "--html", "histogram.cu"], "ends in .html");
    refused(&["lesson", "--all", "--html", "all.html"], "--html");
    refused(&["lesson", "histogram", "--backend", "cuda", "--html", "gpu.html"], "only the simulator");
    refused(&["lesson", "histogram", "--html", "Cargo.toml/page.html"], "cannot write");
}
