//! Tells whether an answer comes from the device, since work that is done in host code earns nothing.
//!
//! The program is run once more, with launches that do nothing. An output that is still right comes from the host. If in
//! that run the host hands the device a finished answer, the program is run again with that copy spoilt, and an output
//! that then goes wrong comes from the host too. So a program may check itself on the CPU, and may finish there what its
//! kernels began.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::hosted::Hosted;
use crate::finding::{Element, Finding, Kind};
use crate::lesson::{Array, Number, Problem, Tolerance};
use crate::program::{Experiment, Run};

/// With less input than this, a sound program may need no kernel.
const FEWEST_INPUTS: usize = 64;

/// Fewer elements than this look like the answer by chance.
const FEWEST_COPIED: usize = 16;

impl Hosted<'_> {
    /// An error for each of these outputs, which are right, that comes from host code.
    pub fn computed_on_host(self, outputs: &[&String], run: &dyn Fn() -> Run) -> Vec<Finding> {
        let answer = |name: &&String| Answer::of(name, self.problem, self.lesson.tolerance(&self.problem.case, name));
        let answers: Vec<_> = outputs.iter().filter_map(answer).map(Arc::new).collect();
        if answers.is_empty() {
            return Vec::new();
        }
        let is_right = |answer: &Answer, results: &Option<Vec<Vec<u8>>>| {
            let mut given = self.unrolled.outputs.iter().zip(results.iter().flatten());
            given.any(|(name, bytes)| {
                *name == answer.name && bytes.len() == answer.array.bytes().len() && answer.starts_with(bytes)
            })
        };
        let watched = answers.clone();
        let notice = move |bytes: &mut [u8]| {
            watched.iter().filter(|it| it.is_in(bytes)).for_each(|it| it.copied.store(true, Relaxed))
        };
        let idle = self.run(run(), Experiment { without_kernels: true, on_read: Some(Arc::new(notice)) }).results;
        let blame = |answer: &Arc<Answer>| {
            let spoilt = Arc::clone(answer);
            let spoil = move |bytes: &mut [u8]| {
                if spoilt.is_in(bytes) {
                    bytes.fill(0x55)
                }
            };
            let experiment = Experiment { without_kernels: false, on_read: Some(Arc::new(spoil)) };
            let how = if is_right(answer, &idle) {
                "it is still right when no kernel runs"
            } else if answer.copied.load(Relaxed) && !is_right(answer, &self.run(run(), experiment).results) {
                "the host copies the finished answer to the device"
            } else {
                return None;
            };
            let finding =
                Finding::error(Kind::ApiError, format!("the output `{}` is computed by host code", answer.name));
            let element = Some(Element { name: answer.name.clone(), address: 0 });
            Some(
                Finding { element, ..finding }
                    .note(how)
                    .help("compute it in your kernels: work on the CPU earns nothing"),
            )
        };
        answers.iter().filter_map(blame).collect()
    }
}

/// A right output that nobody would hit upon without working it out.
struct Answer {
    name: String,
    array: Array,
    tolerance: Tolerance,
    /// Whether the host has given it to the device.
    copied: AtomicBool,
}

impl Answer {
    fn of(name: &str, problem: &Problem, tolerance: Tolerance) -> Option<Self> {
        let answer = Self { name: name.into(), array: problem.expected[name].clone(), tolerance, copied: false.into() };
        let (first, inputs) = (answer.array.get(0), || problem.inputs.values());
        // What a variable may start with, such as a maximum with the first element.
        let ends = inputs().flat_map(|input| [input.get(0), input.get(input.len() - 1)]);
        let mut usual = ends.chain([-1, 0, 1].iter().chain(problem.params.values()).map(|&it| Number::Int(it)));
        let is_guessable = usual.any(|guess| answer.array.numbers().all(|it| tolerance.admits(guess, it)));
        let is_an_input = inputs().any(|input| {
            input.element() == answer.array.element()
                && input.len() >= answer.array.len()
                && tolerance.admits(input.get(0), first)
                && answer.starts_with(input.bytes())
        });
        (inputs().map(Array::len).sum::<usize>() >= FEWEST_INPUTS && !is_guessable && !is_an_input).then_some(answer)
    }

    /// Whether a copy holds the answer, or its first half at least.
    fn is_in(&self, bytes: &[u8]) -> bool {
        let count = bytes.len() / self.array.ty().bytes();
        count.min(self.array.len()) >= FEWEST_COPIED && 2 * count >= self.array.len() && self.starts_with(bytes)
    }

    /// Whether it agrees with some bytes, as far as both go.
    fn starts_with(&self, bytes: &[u8]) -> bool {
        let ty = self.array.ty();
        let given =
            Array::from_bytes(ty, &bytes[..self.array.bytes().len().min(bytes.len() / ty.bytes() * ty.bytes())]);
        let mut wrong =
            given.numbers().zip(self.array.numbers()).filter(|&(given, right)| !self.tolerance.admits(given, right));
        wrong.nth(self.tolerance.outliers).is_none()
    }
}
