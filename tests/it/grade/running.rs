//! Seeds, shards, and a run that is interrupted.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use super::{Desk, SEED, assert_mark, good, items, mark, racy, scores};
use crate::common::{assert_has, finish, toolchain};

#[test]
fn a_seed_is_kept_until_the_submissions_change() {
    let desk = Desk::new();
    let seed = |source: &str| {
        let grade = ["grade", "ada.cu", "--lesson", "histogram", "--format", "json"];
        finish(&mut desk.put("ada.cu", source).command(&grade)).json()["input_seed"].as_u64().unwrap()
    };
    let first = seed(" ");
    assert_eq!(seed(" "), first);
    assert!(![0, first].contains(&seed("  ")));
}

#[test]
fn a_kernel_that_fails_only_under_the_later_schedules_of_check_loses_points() {
    let desk = Desk::new();
    desk.course.write(
        "lessons/histogram/lesson.toml",
        &desk.course.read("lessons/histogram/lesson.toml").replace("params = { n =", "runs = 1, params = { n ="),
    );
    // It has no race, and is right only while blocks start in order, as they do at seed 0.
    let by_ticket = "__device__ int tickets;
        __global__ void histogram(const int* values, int n, int* partial, int bins) {
            __shared__ int row;
            if (threadIdx.x == 0) row = atomicAdd(&tickets, 1);
            __syncthreads();
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) atomicAdd(partial + row * bins + values[i], 1);
        }";
    desk.put("ada.cu", by_ticket);
    let check = |flags: &[&str]| {
        finish(desk.command(&["check", "histogram", "ada.cu", "--course"]).arg(desk.course.path("")).args(flags))
    };
    assert_eq!(check(&["--input-seed", SEED]).code, 0);
    let failed = check(&[]);
    assert_eq!(failed.code, 1, "{failed:?}");

    let grades = desk.grades("ada.cu");
    let lost = items(&mark(&grades, "ada")["parts"]).iter().find(|part| part["score"] == 0).expect("a case is lost");
    assert_has(&failed.stdout, &[lost["replay_flags"].as_str().unwrap()]);
}

#[test]
fn shards_merge_into_what_one_run_gives() {
    let desk = Desk::new();
    desk.put("class/ada.cu", good()).put("class/Bo.cu", racy()).put("class/cy.cu", "").put("class/notes.txt", "");
    for (shard, file) in [("1/2", "1.json"), ("2/2", "2.json")] {
        assert_eq!(desk.grade("class", &["--shard", shard, "--output", file]).code, 0);
    }
    let merge = |words: &[&str]| finish(desk.command(&["grade", "--merge"]).args(words));
    for format in ["json", "text", "html"] {
        // The shards' marks are not in this cache.
        let mut whole = desk.on_lesson(&["grade", "class", "--input-seed", SEED, "--jobs", "1"]);
        whole.env("WARPLINGS_CACHE", desk.path("cache")).env("WARPLINGS_NVCC", toolchain().nvcc());
        let whole = finish(whole.args(["--format", format]));
        assert_eq!((0, merge(&["2.json", "1.json", "--format", format]).stdout), (whole.code, whole.stdout));
    }
    merge(&["1.json"]).assert_refused(2, &["--shard 2/2"]);
    merge(&["1.json", "2.json", "1.json"]).assert_refused(2, &["same shard"]);
    desk.put("seed.json", desk.read("2.json").replacen(SEED, "7", 1));
    merge(&["1.json", "seed.json"]).assert_refused(2, &["different input seeds"]);
    desk.put("newer.json", r#"{"schema": 2}"#);
    merge(&["newer.json"]).assert_refused(2, &["upgrade"]);
    desk.put("class/di.cu", "").grade("class", &["--shard", "2/2", "--output", "2.json"]);
    merge(&["1.json", "2.json"]).assert_refused(2, &["different submissions"]);
}

/// A source whose one condition has more terms than the preprocessor will ever get through.
fn never_compiles() -> String {
    let doublings = (1..60).map(|level| format!("#define M{level} M{0}+M{0}\n", level - 1));
    format!("#define M0 1\n{}#if M59\n#endif\n", doublings.collect::<String>())
}

/// The deadline is only there to end a test that has failed.
#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    assert!((0..3000).any(|_| {
        thread::sleep(Duration::from_millis(100));
        condition()
    }));
}

fn processes_in(folder: &Path) -> usize {
    let folders = fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| fs::read_link(entry.path().join("cwd")));
    folders.filter(|working| working.starts_with(folder)).count()
}

#[test]
fn ctrl_c_leaves_no_child_and_the_next_run_goes_on() {
    let desk = Desk::new();
    desk.put("class/ada.cu", good()).put("class/bo.cu", racy()).put("class/cy.cu", never_compiles()).put("tmp/x", "");
    let grade = |seconds: &str| {
        let mut command = desk.on_lesson(&["grade", "class", "--format", "json", "--jobs", "3"]);
        command.args(["--compile-time", seconds]).env("TMPDIR", desk.path("tmp"));
        command.env("WARPLINGS_CACHE", desk.path("cache")).env("WARPLINGS_NVCC", toolchain().nvcc());
        command
    };
    let mut first = grade("600").process_group(0).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| {
        let entries = fs::read_dir(desk.path("cache")).into_iter().flatten().flatten();
        let entries = entries.flat_map(|folder| fs::read_dir(folder.path())).flatten().flatten();
        let whole = entries.filter(|entry| entry.file_name().len() == 64).flat_map(|entry| fs::read(entry.path()));
        whole.filter(|bytes| bytes.starts_with(b"{\"lesson\"")).count() == 2 && processes_in(&desk.path("tmp")) > 0
    });
    // A shell starts its background jobs deaf to SIGINT, and SIGTERM ends warplings in the same way.
    finish(Command::new("/bin/sh").args(["-c", &format!("kill -INT -{0}; kill -TERM -{0}", first.id())]));
    assert!(!first.wait().unwrap().success());
    wait_until(|| processes_in(&desk.path("tmp")) == 0 && fs::read_dir(desk.path("tmp")).unwrap().count() == 1);

    let second = finish(&mut grade("1"));
    assert_has(&second.stderr, &["Kept from an earlier run: 2 marks. Left to grade: 1."]);
    assert_eq!(scores(&second.json())[..2], [("ada", Some(10)), ("bo", Some(1))]);
    assert_mark(&second.json(), "cy", None, "did not finish in 1 s");
}
