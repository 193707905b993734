//! Runs every form of instruction on the simulator, and compares the results with those that a GPU gave.
//! `tests/instructions/record.rs` says how to record them again.

#[path = "../instructions/forms.rs"]
mod forms;
#[path = "../instructions/matrices.rs"]
mod matrices;
#[path = "../instructions/operands.rs"]
mod operands;

use std::collections::HashMap;
use std::io::read_to_string;
use std::sync::Arc;

use flate2::read::GzDecoder;
use forms::{BLOCK, FIRST_RESULT, Form, WORDS};
use operands::{Domain, Format};
use rayon::prelude::*;
use warplings::analysis::{Analysis, Recording};
use warplings::ptx;
use warplings::sim::{Dim3, Gpu, Label, Launch, Limits, Program};

const RECORDED: &[u8] = include_bytes!("../instructions/recorded.txt.gz");

#[test]
fn every_form_gives_what_the_gpu_gave() {
    each_of(&forms::all(), |form| &form.text, compare);
}

#[test]
fn every_matrix_form_gives_what_the_gpu_gave() {
    let compare = |form: &matrices::Form, recorded: &[u64]| {
        let digests = matrices::digests(&simulate(&form.module(), &form.cases(), matrices::CASES, 32)?);
        let wrong: Vec<_> = (0..matrices::CASES).filter(|&case| digests[case] != recorded[case]).collect();
        if wrong.is_empty() { Ok(()) } else { Err(format!("the cases {wrong:?} differ")) }
    };
    each_of(&matrices::all(), |form| &form.text, compare);
}

/// Compares each form with its recorded results, and fails with all that differ.
fn each_of<F: Sync>(forms: &[F], text: fn(&F) -> &str, compare: fn(&F, &[u64]) -> Result<(), String>) {
    let lines = read_to_string(GzDecoder::new(RECORDED)).unwrap();
    assert!(lines.starts_with("# format 1,"));
    let recorded: HashMap<_, _> = lines.lines().filter_map(|line| line.split_once('\t')).collect();
    let fault = |form: &F| {
        let results = recorded.get(text(form)).expect("there is a new form: record the results again");
        let results: Vec<_> = results.split(' ').map(|word| u64::from_str_radix(word, 16).unwrap()).collect();
        compare(form, &results).err().map(|why| format!("{}\n    {why}", text(form)))
    };
    let faults: Vec<_> = forms.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{} of {} forms differ:\n{}", faults.len(), forms.len(), faults.join("\n"));
}

fn compare(form: &Form, recorded: &[u64]) -> Result<(), String> {
    let per_case = form.results(&[0; WORDS]).count();
    let before = form.cases(recorded.len() / per_case);
    let after = simulate(&forms::module(std::slice::from_ref(form)), &before, before.len() / WORDS / BLOCK, BLOCK)?;

    let cases = before.chunks(WORDS).zip(after.chunks(WORDS)).zip(recorded.chunks(per_case));
    let wrong = cases.filter(|((_, after), gpu)| {
        !form.results(after).zip(*gpu).all(|((domain, ours), &gpu)| agree(form, domain, ours, gpu))
    });
    let shown = wrong.take(3).map(|((before, after), gpu)| {
        let ours: Vec<_> = form.results(after).map(|(_, bits)| bits).collect();
        format!("{:x?} gives {ours:x?}, and on the GPU {gpu:x?}", &before[..FIRST_RESULT])
    });
    match shown.collect::<Vec<_>>().join("\n    ") {
        shown if shown.is_empty() => Ok(()),
        shown => Err(shown),
    }
}

fn simulate(module: &str, cases: &[u64], blocks: usize, threads: usize) -> Result<Vec<u64>, String> {
    let module = ptx::parse(module).map_err(|error| error.to_string())?;
    let mut gpu = Gpu::new(Arc::new(Program::new(module)), 0, Limits::default()).unwrap();
    let bytes = size_of_val(cases) as u64;
    let memory = gpu.memory.allocate(bytes, Label::default()).unwrap();
    gpu.memory.write(memory, bytemuck::cast_slice(cases)).unwrap();

    let (grid, block) = (Dim3::linear(blocks as u32), Dim3::linear(threads as u32));
    let launch = Launch { kernel: "form0", grid, block, shared_bytes: 0, args: &[memory.0.to_le_bytes().into()] };
    let mut analysis = Analysis::new(Recording::default());
    let ending = gpu.launch(&launch, &mut analysis);
    if let Some(finding) = analysis.findings().first() {
        return Err(finding.message.clone());
    }
    ending.map_err(|halt| halt.to_string())?;
    let words = gpu.memory.read(memory, bytes).unwrap().as_chunks().0;
    Ok(words.iter().map(|word| u64::from_le_bytes(*word)).collect())
}

/// Equal bits, unless the form has an error bound.
fn agree(form: &Form, domain: Domain, ours: u64, gpu: u64) -> bool {
    let (Some((_, bound)), Some(format)) = (form.text.split_once(" ~ "), domain.format()) else { return ours == gpu };
    let (kind, power) = bound.split_once(' ').unwrap();
    let error = power.parse::<f64>().unwrap().exp2();
    let halves = (0..domain.bits).step_by((1 + format.exponent + format.fraction) as usize);
    halves.map(|shift| [ours, gpu].map(|bits| value(format, bits >> shift))).all(|[ours, gpu]| {
        // The bound is from the true value, to which ours is the nearest.
        let least = if kind == "absolute" { 1.0 } else { value(format, 1 << format.fraction) };
        let allowed = (error + 0.5f64.powi(format.fraction as i32 + 1)) * ours.abs().max(least);
        ours == gpu || ours.is_nan() && gpu.is_nan() || ours.is_finite() && (ours - gpu).abs() <= allowed
    })
}

fn value(format: Format, bits: u64) -> f64 {
    let unit = 1 << format.fraction;
    let (field, fraction) = ((bits & (format.sign() - 1)) / unit, (bits % unit) as f64 / unit as f64);
    let scale = (field.max(1) as f64 - format.bias() as f64).exp2();
    let magnitude = match field {
        0 => fraction * scale,
        _ if field <= 2 * format.bias() => (1.0 + fraction) * scale,
        _ if fraction == 0.0 => f64::INFINITY,
        _ => f64::NAN,
    };
    if bits & format.sign() == 0 { magnitude } else { -magnitude }
}
