//! The shape of `lesson.toml`. The manual's "Writing a lesson" describes each key; `validate` checks them together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ends::End;
use super::exercise::{Hint, Writing};
use super::form::{BufferFile, Invocation};
use super::generator::Generator;
use super::{Element, Expr, Number, Plan, Points, Type, Verdict};
use crate::finding::Kind;
use crate::sim::kernel::Feature;

/// A lesson, as its author wrote it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    /// A few words for lists and headings.
    pub title: String,
    /// What the kernel is for, in a sentence or two.
    pub summary: String,
    /// What the learner must do, and exactly what a kernel may rely on.
    pub task: String,
    /// From the gentlest to the plainest.
    #[serde(skip)]
    pub hints: Vec<String>,
    #[serde(default, rename = "hints")]
    pub(crate) advice: Vec<Hint>,
    /// What the second exercise, which starts from a blank file, has of its own.
    #[serde(default)]
    pub(crate) write: Writing,
    /// The extremes of what the task allows. Some case on the simulator should reach each.
    #[serde(default)]
    pub(crate) ends: Vec<End>,
    /// What to tell a learner who has passed.
    #[serde(default)]
    pub explanation: String,
    /// The plan of every stage that has none of its own.
    #[serde(default)]
    pub plan: Plan,
    /// How the student's own `main` is started, if they write one.
    pub(crate) program: Option<Invocation>,
    /// The files that the student writes beside the main source, if that has host code.
    #[serde(default)]
    pub(crate) files: Vec<String>,
    /// How many of the host code's launches must be free to run during a copy.
    pub(crate) min_overlap: Option<Expr>,
    /// Whether `refresh` stores the stages' results, for `lesson` to show where there is no compiler.
    #[serde(default)]
    pub(crate) store_results: bool,
    /// Whether runs that differ only within the tolerance are `nondeterministic`.
    #[serde(default)]
    pub equal_bits: bool,
    /// The kinds of warning that are errors in this lesson.
    #[serde(default)]
    pub promote: Vec<Kind>,
    /// Whether a release that is seen with no acquire after it is an error here, and can give a stale value.
    #[serde(default)]
    pub(crate) needs_acquire: bool,
    /// The points for having no error finding in any case, to the nearest whole number.
    #[serde(skip)]
    pub fault_free_points: u32,
    #[serde(default, rename = "fault_free_points")]
    pub(crate) fault_free_worth: Points,
    /// How much of a case's points an error finding costs, where the answers are right.
    #[serde(default = "usual::<100>")]
    pub(crate) fault_deduction_percent: u32,
    /// The course's own headers and sources, by their paths within it.
    #[serde(default)]
    pub(crate) provided: Vec<String>,
    /// The warp instructions after which a launch on the simulator is a `hang`.
    #[serde(default = "usual::<2_000_000>")]
    pub max_steps: u32,
    /// The floating-point operations that the workload needs, for `bench`. Without it, `bench` counts bytes.
    pub flops: Option<Expr>,
    pub(super) reference: Reference,
    #[serde(default)]
    pub(super) params: BTreeMap<String, Expr>,
    /// The inputs and outputs.
    #[serde(rename = "buffer")]
    pub buffers: Vec<Buffer>,
    /// The inputs to try. Reports show the first one that goes wrong.
    #[serde(rename = "case")]
    pub cases: Vec<Case>,
    /// The kernels, in the order of the story.
    #[serde(rename = "stage")]
    pub stages: Vec<Stage>,
    /// The upper limits on the simulator's counters.
    #[serde(skip)]
    pub budgets: Vec<Budget>,
    #[serde(default, rename = "budget")]
    pub(crate) limits: Vec<Limit>,
    /// How the book draws the outputs, if they are an image.
    pub picture: Option<Picture>,
}

/// An image whose pixels are indices into a palette. Each field names a buffer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    /// The input that it stands for: red, green and blue fractions.
    pub original: String,
    /// An output with an index for each pixel. Its `row` is the image's width.
    pub indices: String,
    /// An output with red, green and blue fractions for each index.
    pub palette: String,
}

fn usual<const VALUE: u32>() -> u32 {
    VALUE
}

fn one_point() -> Points {
    Points::ONE
}

fn yes() -> bool {
    true
}

/// Where the right answers come from.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Reference {
    /// One of the functions in `reference/`.
    Builtin(String),
    /// The launches of `reference.cu`, on the simulator.
    Plan(Plan),
}

/// An array in global memory that the lesson fills, compares, or both.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    /// Its name in plans and findings.
    pub name: String,
    /// The type of its elements. For halves it is [`Type::F32`].
    #[serde(skip)]
    pub ty: Type,
    #[serde(rename = "type")]
    pub(crate) element: Element,
    /// How many elements it has.
    pub len: Expr,
    /// The length of a row, if it is a table.
    pub row: Option<Expr>,
    pub(super) input: Option<Generator>,
    /// Whether it is compared with the reference.
    #[serde(default)]
    pub output: bool,
    /// How far from the reference it may be.
    #[serde(default)]
    pub tolerance: Tolerance,
    /// What an output earns when it is right in every case.
    #[serde(default)]
    pub(crate) points: Points,
    #[serde(default)]
    pub(crate) memory: Memory,
    pub(crate) file: Option<BufferFile>,
}

/// Where a buffer lies when the student's code gets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Memory {
    #[default]
    Device,
    /// In the kernel's `__constant__` array of the same name.
    Constant,
    /// From `malloc`.
    Host,
    /// From `cudaMallocHost`.
    Pinned,
    Managed,
}

/// How far an output may be from the reference. The default asks for equality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    /// An element may be off by this much...
    pub absolute: f64,
    /// ...plus this share of the right value.
    pub relative: f64,
    /// How many elements may be further off.
    pub outliers: usize,
}

impl Tolerance {
    /// Whether one element is near enough. A NaN is near only another NaN.
    pub fn admits(&self, actual: Number, expected: Number) -> bool {
        let off = match (actual, expected) {
            (Number::Int(actual), Number::Int(expected)) => actual.abs_diff(expected) as f64,
            _ => (actual.as_f64() - expected.as_f64()).abs(),
        };
        let near = off.is_finite() && off <= self.absolute + self.relative * expected.as_f64().abs();
        near || actual == expected || (actual.as_f64().is_nan() && expected.as_f64().is_nan())
    }
}

/// One size and one sort of input.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Its name for `--case`.
    pub name: String,
    #[serde(default)]
    pub(super) params: BTreeMap<String, Expr>,
    #[serde(default)]
    pub(super) inputs: BTreeMap<String, Generator>,
    #[serde(default)]
    pub(super) tolerances: BTreeMap<String, Tolerance>,
    /// Where it runs.
    #[serde(default)]
    pub on: Venue,
    /// How many schedules the simulator tries unless `--runs` says.
    #[serde(default = "usual::<8>")]
    pub runs: u32,
    /// Takes the place of the lesson's limit, for a case with much more work than the others.
    pub(crate) max_steps: Option<u32>,
    /// Whether it is left out, to save time, where it would show nothing new.
    #[serde(default)]
    pub(crate) costly: bool,
    /// What passing it earns, to the nearest whole number.
    #[serde(skip)]
    pub points: u32,
    #[serde(default = "one_point", rename = "points")]
    pub(crate) worth: Points,
    /// Whether it is left out of the handout, and its data out of feedback.
    #[serde(default)]
    pub(crate) hidden: bool,
}

/// Where a case runs, from the smallest cases to the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Venue {
    /// On the simulator and on a GPU. Only these cases are graded.
    #[default]
    All,
    /// On a GPU only.
    Gpu,
    /// On a GPU, and only for `bench` or when `--case` names it.
    Bench,
}

/// One version of the kernels.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// `buggy`, `tempting`, `fixed`, `tuned`, or any other name.
    pub name: String,
    /// What this version does, in a sentence.
    pub about: String,
    pub(super) source: Option<String>,
    pub(super) plan: Option<Plan>,
    /// The verdict that it must get on the simulator.
    pub verdict: Verdict,
    /// The findings that it must draw there.
    #[serde(default)]
    pub findings: Vec<PromisedFinding>,
    /// Whether the lesson's budgets apply to it.
    #[serde(default = "yes")]
    pub budgets: bool,
}

/// A finding that a stage must draw.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromisedFinding {
    /// Its kind.
    pub kind: Kind,
    /// A piece of the text of each line that it must point at. Unlike a number, that survives edits above it.
    #[serde(default)]
    pub lines: Vec<String>,
}

/// The least and the most that a kernel may cost at seed 0: a [`Budget`] that may have either end.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Limit {
    pub counter: Counter,
    pub per: Option<Counter>,
    #[serde(default)]
    pub reads: Reading,
    /// Narrows a minimum of warp instructions to those of one kind.
    pub only: Option<Feature>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    #[serde(default)]
    pub cases: Vec<String>,
    pub help: Option<String>,
}

/// Narrows a budget on one thread's bytes, so that it counts what a task says.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected `true`, or the name of a buffer in quotes")]
pub(crate) enum Reading {
    /// Whether stores are left out.
    Only(bool),
    /// Only the reads of this buffer count.
    Of(String),
}

impl Default for Reading {
    fn default() -> Self {
        Self::Only(false)
    }
}

/// A limit on what a kernel may cost at seed 0.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// What is counted.
    pub counter: Counter,
    /// What it is divided by, if the limit is on a ratio.
    pub per: Option<Counter>,
    /// The most that is allowed.
    pub max: Expr,
    /// The cases that it holds for; empty means all.
    #[serde(default)]
    pub cases: Vec<String>,
    /// What to tell a learner who is over it.
    pub help: Option<String>,
}

/// What a budget can limit: the fields of [`Counters`](crate::analysis::Counters), and one thread's share of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is documented on the field of the same name")]
pub enum Counter {
    WarpInstructions,
    ActiveLanes,
    GlobalRequests,
    GlobalSectors,
    SharedRequests,
    BankConflicts,
    GlobalAtomics,
    SharedAtomics,
    AtomicCollisions,
    LocalBytes,
    DoubleOperations,
    /// The most bytes of global memory that one thread moves in one launch.
    ThreadGlobalBytes,
    /// The most bytes of shared memory that one thread moves in one launch.
    ThreadSharedBytes,
}
