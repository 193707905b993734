//! The pages of `run`: every race can be stepped through, and the values are the program's own.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};
use warplings::finding::{Finding, Kind};

use super::{assert_repeats, each, fault, items, marked, page, script};
use crate::common::{Ended, checkout, files_in, toolchain, warplings};

fn run(program: &str) -> (Ended, String) {
    toolchain();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("program.cu");
    fs::write(&file, program).unwrap();
    page(warplings().arg("run").arg(&file))
}

/// Asserts that a program's page marks both accesses of each race between two threads, and counts those races.
fn marked_races(program: &Path) -> usize {
    let report = tempfile::NamedTempFile::new().unwrap();
    let (_, page) = page(warplings().arg("run").arg(program).arg("--report").arg(report.path()));
    let mut report: Value = serde_json::from_reader(report).unwrap();
    let findings: Vec<Finding> = serde_json::from_value(report["findings"].take()).unwrap();
    let races = findings.iter().filter(|it| it.is_error() && it.kind == Kind::DataRace && it.threads.len() == 2);
    let is_marked = |race: &Finding| {
        let marks_both = |version: &Value, schedule: &Value| {
            race.threads.iter().zip(&race.locations).all(|(thread, place)| {
                let row = json!({
                    "name": format!("thread {}", thread.thread),
                    "detail": format!("block {}, warp {}", thread.block, thread.thread / 32),
                });
                marked(version, schedule).iter().any(|mark| (mark.0, mark.2) == (&row, place.line.into()))
            })
        };
        items(&script(&page)).iter().any(|it| items(&it["schedules"]).iter().any(|schedule| marks_both(it, schedule)))
    };
    races.inspect(|race| assert!(is_marked(race), "{}: {race:#?}", program.display())).count()
}

#[test]
fn every_race_between_two_threads_in_the_corpus_has_both_accesses_marked() {
    toolchain();
    let programs = files_in(&checkout("tests/corpus/bugs"), ".cu");
    let expects_race = |program: &&std::path::PathBuf| fs::read_to_string(program).unwrap().contains("data-race");
    let races: usize = programs.par_iter().filter(expects_race).map(|program| marked_races(program)).sum();
    assert!(races >= 10, "only {races} races were found");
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
fn a_crash_is_on_the_page_as_it_is_in_the_terminal() {
    let (ended, page) = run("#include <cstdlib>\nint main() { cudaFree(0); abort(); }");
    assert!(ended.stderr.contains("the program aborted"), "{ended:?}");
    assert_repeats(&page, &ended.stderr);
}
