//! Runs the kernels in `tests/findings`, each of which shows one rule of the analysis, and compares what is found with
//! what their comments expect.
//!
//! `KERNEL(name, blocks, threads)` opens a kernel with the arrays `zeroed` and `unwritten`. A line that a finding must
//! point at ends in `//~ error KIND` or `//~ warning KIND`. A kernel with no such line must draw no finding.

use std::collections::BTreeSet;
use std::sync::Arc;

use warplings::analysis::{Analysis, Recording};
use warplings::finding::Finding;
use warplings::sim::{Dim3, Gpu, Label, Launch, Limits, Program};
use warplings::toolchain::{Options, Source};

use crate::any_ptx;
use crate::common::{checkout, files_in, toolchain};

const ELEMENTS: u64 = 4096;
const SEEDS: u64 = 12;

fn run(program: &Arc<Program>, head: &[&str], seed: u64) -> Vec<Finding> {
    let limits = Limits { steps_per_block: 2_000_000, thread_bytes: 128 << 20, ..Limits::default() };
    let mut gpu = Gpu::new(Arc::clone(program), seed, limits).unwrap();
    let label = |name: &str| Label { name: name.into(), element_bytes: Some(4) };
    let arrays = ["zeroed", "unwritten"].map(|name| gpu.memory.allocate(4 * ELEMENTS, label(name)).unwrap());
    gpu.memory.fill(arrays[0], 0, 4 * ELEMENTS).unwrap();
    let args = &arrays.map(|array| array.0.to_le_bytes().to_vec());
    let [grid, block] = [head[1], head[2]].map(|size| Dim3::linear(size.parse().unwrap()));
    let mut analysis = Analysis::new(Recording::default());
    let outcome = gpu.launch(&Launch { kernel: head[0], grid, block, shared_bytes: 0, args }, &mut analysis);
    let findings = analysis.findings();
    assert!(outcome.is_ok() || findings.iter().any(Finding::is_error), "{}: {outcome:?}", head[0]);
    findings
}

fn check(file: &str) {
    let source = Source::read(&checkout("tests/findings").join(file)).unwrap();
    let ptx = toolchain().compile(&source, &Options::default()).unwrap();
    let program = Arc::new(Program::new(warplings::ptx::parse(&ptx).unwrap()));
    let text = source.text();
    let lines: Vec<_> = (1u32..).zip(text.lines()).collect();
    let kernels: Vec<_> = lines.chunk_by(|_, (_, next)| !next.starts_with("KERNEL(")).skip(1).collect();
    assert_eq!(kernels.len(), program.kernels().len());

    let mut failures = Vec::new();
    for kernel in kernels {
        let head: Vec<_> = kernel[0].1.split(['(', ',', ')']).skip(1).map(str::trim).collect();
        let marks =
            kernel.iter().flat_map(|&(number, line)| line.split("//~ ").skip(1).map(move |mark| (number, mark)));
        let expected: BTreeSet<_> = marks.map(|(number, mark)| format!("{number}: {}", mark.trim())).collect();
        let mut found = BTreeSet::new();
        for seed in 0..SEEDS {
            let findings = run(&program, &head, seed);
            if findings.is_empty() && !expected.is_empty() {
                failures.push(format!("{}: nothing is found at seed {seed}", head[0]));
            }
            for Finding { severity, kind, locations, .. } in findings {
                found.extend(locations.iter().map(|place| format!("{}: {severity} {kind}", place.line)));
            }
        }
        if found != expected {
            failures.push(format!("{}: expected {expected:?}, found {found:?}", head[0]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn races() {
    check("races.cu");
}

#[test]
fn fences() {
    check("fences.cu");
}

#[test]
fn undefined_values() {
    check("undefined.cu");
}

#[test]
fn addresses() {
    check("addresses.cu");
}

#[test]
fn barriers_warps_and_hangs() {
    check("control.cu");
}

#[test]
fn what_the_fuzzer_found_no_longer_panics() {
    let cases = files_in(&checkout("tests/findings/fuzzed"), ".ptx");
    assert!(!cases.is_empty());
    for case in cases {
        let text = std::fs::read_to_string(&case).unwrap();
        let outcome = any_ptx::run(&text).map_or_else(|error| error.to_string(), |findings| format!("{findings:?}"));
        let wanted = text.lines().next().and_then(|line| line.strip_prefix("// expect: ")).unwrap();
        assert!(outcome.contains(wanted), "{}: {outcome}", case.display());
    }
}
