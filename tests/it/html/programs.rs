//! The pages of `run`: every race can be stepped through, and the values are the program's own.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};
use warplings::finding::{Finding, Kind};

use super::{assert_repeats, each, fault, items, key_step, marked, page, script};
use crate::common::{Ended, checkout, files_in, toolchain, warplings};

pub(super) fn run(program: &str) -> (Ended, String) {
    toolchain();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("program.cu");
    fs::write(&file, program).unwrap();
    page(warplings().arg("run").arg(&file))
}

/// Asserts that a program's page marks both sides of each race, and counts the races between threads and the others.
fn marked_races(program: &Path) -> [usize; 2] {
    let report = tempfile::NamedTempFile::new().unwrap();
    let (_, page) = page(warplings().arg("run").arg(program).arg("--report").arg(report.path()));
    let mut report: Value = serde_json::from_reader(report).unwrap();
    let findings: Vec<Finding> = serde_json::from_value(report["findings"].take()).unwrap();
    let mut counts = [0; 2];
    // A library call that races with itself has only one side.
    for race in findings.iter().filter(|it| it.is_error() && it.kind == Kind::DataRace && it.locations.len() > 1) {
        let lines: Vec<_> = race.locations.iter().map(|place| u64::from(place.line)).collect();
        let marks_both = |version: &Value, schedule: &Value| {
            let marks = marked(version, schedule);
            let with_own_copy = race.threads.len() == 2 && race.threads[0] == race.threads[1];
            let rows_differ = marks.iter().any(|mark| with_own_copy || !std::ptr::eq(mark.0, marks[0].0));
            let has = |line: &u64| marks.iter().any(|mark| mark.2 == *line);
            // A kernel in a stream is marked at its launch, which is one of the finding's several lines.
            let of_streams = race.threads.is_empty() && marks.iter().all(|mark| lines.contains(&mark.2));
            rows_differ && (of_streams || lines.iter().take(2).all(has))
        };
        let shows = |version: &Value| items(&version["schedules"]).iter().any(|schedule| marks_both(version, schedule));
        assert!(items(&script(&page)).iter().any(shows), "{}: {race:#?}", program.display());
        counts[usize::from(race.threads.is_empty())] += 1;
    }
    counts
}

#[test]
fn every_race_in_the_corpus_has_both_of_its_accesses_marked() {
    toolchain();
    let mut programs = files_in(&checkout("tests/corpus/bugs"), ".cu");
    programs.retain(|program| fs::read_to_string(program).unwrap().contains("data-race"));
    let counts: Vec<_> = programs.par_iter().map(|program| marked_races(program)).collect();
    let [of_threads, of_streams] = [0, 1].map(|sort| counts.iter().map(|counts| counts[sort]).sum::<usize>());
    assert!(of_threads >= 15 && of_streams >= 5, "only {of_threads} and {of_streams} races were found");
}

#[test]
fn accesses_that_are_far_apart_are_both_marked() {
    let (_, page) = run(r"
        __device__ int late, seen;
        __global__ void wait(int turns) {
            if (blockIdx.x == 0) late = 1;
            for (int i = 0; i < turns; i++) __syncthreads();
            if (blockIdx.x == 1) seen = late;
        }
        int main() { wait<<<2, 1>>>(100); cudaDeviceSynchronize(); }");
    let version = &script(&page)[0];
    let schedule = &version["schedules"][0];
    assert_eq!(marked(version, schedule), [(&version["rows"][1], "read", 6), (&version["rows"][0], "write", 4)]);
    assert_eq!((items(&schedule["steps"]).len(), &schedule["steps"][1]["edge"]), (40, &json!("163 steps later")));
}

#[test]
fn each_error_of_a_program_can_be_chosen() {
    let (_, page) = run(r"
        __device__ int a, b;
        __global__ void first() { a = threadIdx.x; }
        __global__ void second() { b += 1; }
        int main() { first<<<1, 2>>>(); second<<<2, 1>>>(); cudaDeviceSynchronize(); }");
    let versions = script(&page);
    assert_eq!(each(&versions, "name"), json!(["1. data-race, line 3", "2. data-race, line 4"]));
    assert_eq!([0, 1].map(|at| &fault(&versions[at])["line"]), [3, 4]);
}

#[test]
fn an_overwritten_value_is_one_that_the_named_thread_wrote() {
    let (_, page) = run(r"
        __device__ int last;
        __global__ void store() { last = 100 + threadIdx.x; }
        int main() { store<<<1, 64>>>(); cudaDeviceSynchronize(); }");
    let versions = script(&page);
    let steps = items(&versions[0]["schedules"]).iter().flat_map(|schedule| items(&schedule["steps"]));
    let notes: Vec<_> = steps.filter_map(|step| step["note"]["text"].as_str()).collect();
    assert!(!notes.is_empty());
    for (_, claim) in notes.iter().filter_map(|note| note.split_once("replaces the ")) {
        let numbers: Vec<u32> = claim.split(' ').filter_map(|word| word.parse().ok()).collect();
        assert_eq!(numbers[0], 100 + numbers[1], "{claim}");
    }
}

#[test]
fn a_stray_store_shows_its_value_as_the_arrays_type() {
    let (_, page) = run(r"
        __global__ void fill(float *c) { c[threadIdx.x] = 42.5f; }
        int main() { float *c; cudaMalloc(&c, 400); fill<<<1, 128>>>(c); cudaDeviceSynchronize(); }");
    assert_eq!(fault(&script(&page)[0])["text"], "Thread 100 writes 42.5 to `c[100]`, which is outside the array.");
}

#[test]
fn cells_show_the_numbers_that_their_types_hold() {
    let last_values = |source: &str| {
        let (_, page) = run(source);
        let last = |version: &Value| fault(version)["values"][0].as_str().unwrap().to_owned();
        items(&script(&page)).iter().map(last).collect::<Vec<_>>()
    };
    let declared = r"
        struct Pair { int debt; unsigned hash; float half; };
        __device__ unsigned long long wide;
        __global__ void set(Pair *pair, unsigned *word) {
            pair->debt -= 7;
            pair->hash += 4000000000u;
            pair->half += 0.5f;
            *word -= 1;
            wide -= 1;
        }
        int main() {
            Pair *pair;
            unsigned *word;
            cudaMalloc(&pair, sizeof *pair), cudaMemset(pair, 0, sizeof *pair);
            cudaMalloc(&word, 4), cudaMemset(word, 0, 4);
            set<<<1, 2>>>(pair, word);
            cudaDeviceSynchronize();
        }";
    assert_eq!(last_values(declared), ["-7", "4000000000", "0.5", "4294967295", "18446744073709551615"]);
    let shared = |of: &str| {
        format!(
            "__global__ void set({of} *out) {{
                __shared__ {of} mine;
                mine = -1 - threadIdx.x;
                __syncthreads();
                out[threadIdx.x] = mine;
            }}
            int main() {{ {of} *out; cudaMalloc(&out, 8); set<<<1, 2>>>(out); cudaDeviceSynchronize(); }}"
        )
    };
    assert_eq!([last_values(&shared("unsigned")), last_values(&shared("int"))], [["4294967295"], ["-1"]]);
}

#[test]
fn a_missing_fence_can_be_followed_to_a_stale_read() {
    toolchain();
    let (_, page) = page(warplings().args(["run", "tests/corpus/bugs/page_words_volatile_no_fence.cu"]));
    let version = &script(&page)[0];
    let stale = items(&version["schedules"]).iter().find(|it| it["outcome"]["text"] == "stale read").unwrap();
    let marks: Vec<_> = marked(version, stale).iter().map(|mark| (mark.1, mark.2)).collect();
    assert_eq!(marks, [("read", 23), ("write", 14)]);
    assert!(key_step(stale).unwrap()["text"].as_str().unwrap().contains("reads 0 from `"), "{stale}");
}

#[test]
fn a_crash_is_on_the_page_as_it_is_in_the_terminal() {
    let (ended, page) = run("#include <cstdlib>\nint main() { cudaFree(0); abort(); }");
    assert!(ended.stderr.contains("the program aborted"), "{ended:?}");
    assert_repeats(&page, &ended.stderr);
}
