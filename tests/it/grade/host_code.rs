//! The manual's example course, whose students write host code: right, wrong and half-right work on each assignment.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{Desk, SEED, assert_mark, mark};
use crate::common::{Ended, ScratchCourse, assert_has, checkout, finish, toolchain};

const EXAMPLE: &str = "book/src/manual/gpu101";

/// A file of the example's `kernels`, with one piece of it replaced.
#[track_caller]
pub(super) fn edited(path: &str, from: &str, to: &str) -> String {
    let text = source(path);
    assert!(text.contains(from), "{path} has no `{from}`");
    text.replacen(from, to, 1)
}

pub(super) fn source(path: &str) -> String {
    fs::read_to_string(checkout(EXAMPLE).join("kernels").join(path)).unwrap()
}

impl Desk {
    pub(super) fn with_example(lesson: &str) -> Self {
        toolchain();
        let course = ScratchCourse::empty();
        finish(Command::new("cp").arg("-R").arg(checkout(EXAMPLE).join(".")).arg(course.path("")));
        let refresh = finish(course.warplings().args(["refresh", lesson]));
        assert_eq!(refresh.code, 0, "{refresh:?}");
        Self { folder: tempfile::tempdir().unwrap(), course }
    }

    pub(super) fn on_course(&self, words: &[&str]) -> Ended {
        finish(self.command(words).arg("--course").arg(self.course.path("")))
    }

    pub(super) fn grades_of(&self, lesson: &str) -> Value {
        let ended = self.on_course(&["grade", "class", "--lesson", lesson, "--input-seed", SEED, "--format", "json"]);
        assert_eq!(ended.code, 0, "{ended:?}");
        ended.json()
    }
}

const LAUNCH: &str = "multiply<<<grid, dim3(TILE, TILE)>>>(gpu_a, gpu_b, gpu_c, a.rows, a.cols, b.cols);";

const ON_THE_CPU: &str = "for (int i = 0; i < c.rows * c.cols; i++)
    for (int j = 0; j < a.cols; j++) c.values[i] += a.values[i / c.cols * a.cols + j] * b.values[j * b.cols + i % c.cols];";

#[test]
fn a_whole_program_is_graded_on_what_its_kernels_compute() {
    let desk = Desk::with_example("product");
    let with = |from, to: &str| edited("product/fixed.cu", from, to);
    let uploads = format!("{LAUNCH} {ON_THE_CPU} cudaMemcpy(gpu_c, c.values, c.bytes(), cudaMemcpyHostToDevice);");
    let checks_itself = format!(
        "{ON_THE_CPU} cudaMemcpy(gpu_c, c.values, c.bytes(), cudaMemcpyHostToDevice); cudaMemset(gpu_c, 0, c.bytes()); {LAUNCH}"
    );
    desk.put("class/right/template.cu", with(LAUNCH, &checks_itself))
        .put("class/right/lab.h", "#error an old copy\n")
        .put(
            "class/half.cu",
            with("dim3 grid((c.cols + TILE - 1) / TILE,", "dim3 grid(c.cols / TILE + (c.cols < TILE),"),
        )
        .put("class/racy.cu", with("__syncthreads();  //", "//"))
        .put("class/cpu.cu", with(LAUNCH, &uploads));
    let grades = desk.grades_of("product");
    assert_mark(&grades, "right", Some(10), "");
    assert_eq!(
        mark(&grades, "half")["parts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|part| &part["score"])
            .take(3)
            .collect::<Vec<_>>(),
        [1, 3, 0]
    );
    assert_has(&mark(&grades, "racy")["faults"].to_string(), &["data-race"]);
    assert!(mark(&grades, "racy")["score"].as_f64().unwrap() < 5.0);
    assert_mark(&grades, "cpu", Some(0), "the output `c` is computed by host code");

    let handout = desk.on_course(&["course", "handout", "--lesson", "product", "--output", "students"]);
    assert_eq!(handout.code, 0, "{handout:?}");
    assert!(
        !(desk.read("students/lessons/product/lesson.toml") + &desk.read("students/snapshots/product.snap"))
            .contains("ragged")
    );
    let check = |file| finish(&mut desk.command(&["check", "product", file, "--course", "students"]));
    assert_eq!(check("class/right/template.cu").code, 0);
    assert_has(&check("class/racy.cu").stdout, &["error[data-race]", "from_a[y][x] ="]);
}

#[test]
fn a_host_function_chooses_its_own_launches() {
    let desk = Desk::with_example("prefix");
    let on_the_cpu = "void scan(const int* values, int* totals, int n) {
        int* own = new int[n];
        cudaMemcpy(own, values, 4 * n, cudaMemcpyDeviceToHost);
        for (int i = 1; i < n; i++) own[i] += own[i - 1];
        cudaMemcpy(totals, own, 4 * n, cudaMemcpyHostToDevice);
    }";
    desk.put(
        "class/right.cu",
        edited("prefix/fixed.cu", "void scan(", "extern \"C\" void scan(") + "int main() { return 7; }",
    )
    .put("class/half.cu", edited("prefix/fixed.cu", "blocks > 1", "false"))
    .put("class/renamed.cu", edited("prefix/buggy.cu", "scan", "prefix"))
    .put("class/cpu.cu", on_the_cpu);
    let grades = desk.grades_of("prefix");
    assert_mark(&grades, "right", Some(10), "");
    assert_mark(&grades, "half", Some(5), "totals[128]");
    assert_mark(&grades, "renamed", Some(0), "cannot call `scan(int*, int*, int)`");
    assert_mark(&grades, "cpu", Some(0), "computed by host code");
}

#[test]
fn a_host_function_may_be_given_memory_of_the_host() {
    let desk = Desk::with_example("prefix");
    let manifest = "lessons/prefix/lesson.toml";
    desk.course.edit(manifest, "output = true", "output = true\nmemory = 'managed'");
    desk.put("waits.cu", edited("prefix/fixed.cu", "cudaFree(sums);", "cudaDeviceSynchronize();"));
    desk.put("hurries.cu", edited("prefix/fixed.cu", "cudaFree(sums);", ""));
    let check = |file| desk.on_course(&["check", "prefix", file, "--case", "short"]);
    assert_eq!(check("waits.cu").code, 0, "{:?}", check("waits.cu"));
    assert_has(&check("hurries.cu").stdout, &["error[data-race]"]);
}

#[test]
fn each_stage_of_a_program_in_several_files_earns_its_own_points() {
    let desk = Desk::with_example("equalise");
    let stages = "equalise/fixed/stages.cu";
    for (name, text) in [
        ("ada_1_1", source(stages)),
        ("bo_2_2", edited(stages, "255 * below", "256 * below")),
        ("cy_3_3", edited(stages, "atomicAdd(&counts[grey[i]], 1)", "counts[grey[i]]++")),
        ("di_4_4", source("equalise/buggy/stages.cu")),
        ("ed_5_5", edited(stages, ") / 256;", ") >> 8;")),
    ] {
        desk.put(&format!("class/{name}_main.cu"), source("equalise/fixed.cu"))
            .put(&format!("class/{name}_stages-1.cu"), text);
    }
    let grades = desk.grades_of("equalise");
    assert_eq!(
        json!(["ada", "bo", "cy", "di", "ed"].map(|name| &mark(&grades, name)["score"])),
        json!([10, 5, 2, 0, 10]),
        "{grades:#}"
    );
    assert_has(
        mark(&grades, "cy")["findings"][0]["rendered"].as_str().unwrap(),
        &["stages.cu:12", "counts[grey[i]]++"],
    );
    // Everyone's main source is the solution's, so only a copy of both files is pointed out.
    assert_has(&mark(&grades, "ada")["flags"].to_string(), &["except for names"]);
    assert_eq!(mark(&grades, "ed")["flags"], json!([]));

    let mutated = desk.on_course(&["mutate", "equalise", "--sample", "1", "--input-seeds", "1", "--format", "json"]);
    let lesson = &mutated.json()["lessons"][0];
    assert_eq!(json!([lesson["file"], lesson["mutants"][0]["fate"]]), json!([format!("kernels/{stages}"), "caught"]));
}

#[test]
fn each_form_can_be_added_checked_and_mutated() {
    let desk = Desk::with_example("product");
    for (name, form) in [("one", "function"), ("two", "program")] {
        let added = desk.on_course(&["course", "add", name, "--form", form]);
        assert_eq!(added.code, 0, "{added:?}");
    }
    for words in [&["course", "check", "--lesson", "one", "two"][..], &["mutate", "one", "--sample", "1"]] {
        let ended = desk.on_course(words);
        assert_eq!(ended.code, 0, "{ended:?}");
    }
}
