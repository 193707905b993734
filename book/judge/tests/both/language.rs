//! Kernels that are no lesson's compute the same by both routes, and their faults stay faults.

use std::collections::BTreeSet;
use std::fs;

use rayon::prelude::*;
use warplings::{KernelFile, Kind, Options, Runner, StageResult, Verdict, site};

use crate::{by_clang, checkout};

fn read(name: &str) -> String {
    fs::read_to_string(checkout("book/judge/tests/language").join(name)).unwrap()
}

/// Judges a kernel against what nvcc makes of `reference`.
fn judge(kernel: &KernelFile, reference: &str) -> StageResult {
    let files = [
        ("lessons/course.toml", "version = 1\ntitle = ''\nlessons = ['language']"),
        ("lessons/language/lesson.toml", &read("lesson.toml")),
        ("kernels/language/reference.cu", reference),
    ];
    let course = site::course(files.map(|(path, text)| (path.into(), text.into())).into()).unwrap();
    let lesson = course.lesson("language").unwrap();
    Runner::new(&lesson, Options { input_seed: 1, ..Options::default() }).unwrap().judge(kernel).unwrap()
}

#[test]
fn both_compilers_compute_the_same() {
    let names = ["integers.cu", "reals.cu", "memory.cu", "threads.cu"];
    by_clang(&names.map(|name| (name.into(), read("start.cu") + &read(name)))).par_iter().for_each(|kernel| {
        let result = judge(kernel, kernel.text());
        let differences: Vec<_> = result.cases[0].outcomes.iter().flat_map(|it| &it.differences).collect();
        let (verdict, findings) = (result.summary.verdict, &result.summary.findings);
        assert_eq!(verdict, Verdict::Correct, "{}: {findings:?} {differences:?}", kernel.file());
    });
}

#[test]
fn the_optimiser_neither_hides_a_fault_nor_adds_one() {
    let cases: [(&str, &[Kind]); 10] = [
        ("float4 v = *(const float4*)(in + 1); REAL(v.x + v.y + v.z + v.w);", &[Kind::Misaligned]),
        ("*(float2*)(real + 1) = make_float2(a, b);", &[Kind::Misaligned]),
        ("struct P { int x, y; }; *(P*)(whole + 1) = *(const P*)(in + 1);", &[]),
        ("unsigned sum; for (int k = 0; k <= a % 4; k++) sum += in[k]; WHOLE(sum);", &[Kind::Uninitialized]),
        ("__shared__ int set; if (id == 0) set = 1; __syncthreads(); WHOLE(set);", &[Kind::Uninitialized]),
        ("__shared__ int s[64]; s[threadIdx.x - 1] = a; __syncthreads(); WHOLE(s[0]);", &[Kind::OutOfBounds]),
        ("__shared__ int s; if (t == 0) s = a; __syncwarp(); WHOLE(t < 32 ? s : 0);", &[]),
        ("__shared__ int s; s = t; __syncthreads(); WHOLE(s);", &[Kind::DataRace]),
        ("if (a & 1) __syncthreads(); WHOLE(a); __syncthreads();", &[Kind::BarrierDivergence]),
        ("while (a != 1) { a *= 2; WHOLE(a), whole--; }", &[Kind::Hang]),
    ];
    let source = |body: &str| format!("{}TEST {{ START {body} }}", read("start.cu"));
    let kernels = by_clang(&cases.map(|(body, _)| ("fault.cu".into(), source(body))));
    kernels.par_iter().zip(cases).for_each(|(kernel, (body, expected))| {
        let findings = judge(kernel, &source("")).summary.findings;
        let kinds: BTreeSet<_> = findings.iter().filter(|it| it.is_error()).map(|it| it.kind).collect();
        assert_eq!(Vec::from_iter(kinds), expected, "{body}");
    });
}
