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

use crate::{any_ptx, stored};

const ELEMENTS: u64 = 4096;
const SEEDS: u64 = 12;

pub fn run(program: &Arc<Program>, head: &[&str], seed: u64) -> Vec<Finding> {
    let limits = Limits { steps_per_block: 400_000, thread_bytes: 128 << 20, ..Limits::default() };
    let mut gpu = Gpu::new(Arc::clone(program), seed, limits).unwrap();
    let label = |name: &str| Label { name: name.into(), element_bytes: Some(4) };
    let arrays = ["zeroed", "unwritten"].map(|name| gpu.memory.allocate(4 * ELEMENTS, label(name)).unwrap());
    gpu.memory.fill(arrays[0], 0, 4 * ELEMENTS).unwrap();
    let args = &arrays.map(|array| array.0.to_le_bytes().to_vec());
    let [grid, block] = [head[1], head[2]].map(|size| Dim3::linear(size.parse().unwrap()));
    let mut analysis = Analysis::new(Recording::default());
    let start = if head[0].starts_with("cooperative_") { Gpu::launch_cooperative } else { Gpu::launch };
    let outcome = start(&mut gpu, &Launch { kernel: head[0], grid, block, shared_bytes: 0, args }, &mut analysis);
    let findings = analysis.findings();
    assert!(outcome.is_ok() || findings.iter().any(Finding::is_error), "{}: {outcome:?}", head[0]);
    findings
}

pub fn load(file: &str) -> (String, Arc<Program>) {
    let (text, ptx) = stored::text_and_ptx(file);
    (text, Arc::new(Program::new(warplings::ptx::parse(&ptx).unwrap())))
}

fn check(file: &str) {
    let (text, program) = load(file);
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
fn barriers_of_the_whole_grid() {
    check("grid.cu");
}

#[test]
fn races() {
    check("races.cu");
}

#[test]
fn idioms() {
    check("idioms.cu");
}

#[test]
fn volatile_and_relaxed() {
    check("volatile.cu");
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
fn matrices() {
    check("matrices.cu");
}

#[test]
fn asynchronous_copies_and_barriers() {
    check("copies.cu");
}

#[test]
fn barriers_warps_and_hangs() {
    check("control.cu");
}

#[test]
fn malformed_or_outsized_ptx_gets_an_error_or_a_finding() {
    let kernel = |body: &str| format!(".version 7.0\n.entry k(.param .u64 p) {{ .reg .b64 %r<9>; {body} }}");
    let cases = [
        (String::new(), "expected `.version`"),
        (kernel(&"{".repeat(100_000)), "nest too deeply"),
        (kernel(&format!("mov.u64 %r1, {};", "[".repeat(100_000))), "nest too deeply"),
        (kernel("mov.u64 %r1, 99999999999999999999999;"), "expected a number"),
        (kernel("bra nowhere;"), "Unsupported"),
        (kernel("add.u64 %r1, %r2;"), "Unsupported"),
        (kernel("add.u64 7, %r1, %r2;"), "Unsupported"),
        (kernel(".local .b8 l[999999999999]; mov.u64 %r1, l;"), "Unsupported"),
        (kernel("here: bra here;"), "a loop never ends"),
        (kernel("mov.u32 %r1, %warpid; bar.sync %r1, 64;"), "will never come"),
        (kernel("ld.param.u64 %r1, [p+4096];"), "OutOfBounds"),
        (kernel("mov.u64 %r1, -1; st.u64 [%r1+-7], 0;"), "InvalidAddress"),
        (kernel("mov.u64 %r1, 5; call %r1, (), prototype;"), "invalid pointer"),
        (".version 7.0\n.func f() { call f; }\n.entry k() { call f; }".into(), "overflow the thread's stack"),
        (".version 7.0\n.global .b8 g[999999999999];".into(), "would pass the limit"),
    ];
    for (text, wanted) in cases {
        let outcome = any_ptx::run(&text).map_or_else(|error| error.to_string(), |findings| format!("{findings:?}"));
        assert!(outcome.contains(wanted), "{text:.200}: {outcome}");
    }
}
