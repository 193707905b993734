//! What the runner found, as plain data. These are the fields of `--format json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::Profile;
use crate::device::Card;
use crate::finding::{self, Finding, Kind};
use crate::lesson::{KernelFile, Number, Params, Verdict};

/// The values of those buffers that are short enough to spell out, by name.
pub type Previews = BTreeMap<String, Vec<Number>>;

/// The results of one lesson.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// The lesson's name.
    pub lesson: String,
    /// The seed of the data.
    pub input_seed: u64,
    /// The GPU, if one was used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<Card>,
    /// One for each stage on each back end.
    pub results: Vec<StageResult>,
}

impl Report {
    /// A report with no GPU.
    pub fn new(lesson: &str, input_seed: u64, results: Vec<StageResult>) -> Self {
        Self { schema: 1, lesson: lesson.into(), input_seed, gpu: None, results }
    }
}

/// Where kernels run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// The simulator.
    Sim,
    /// A real GPU.
    Cuda,
}

/// What a stage and each of its cases both have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How it fared.
    pub verdict: Verdict,
    /// Runs made. There are none of a kernel that cannot be launched, and few of one that does not finish.
    pub runs: u32,
    /// Runs that did not match the CPU, or did not finish.
    pub wrong_runs: u32,
    /// How many different outputs the runs gave, bit for bit.
    pub distinct_outputs: u32,
    /// Each fault once, errors first.
    pub findings: Vec<Finding>,
}

/// How one kernel fared on one back end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageResult {
    /// The stage's name, or [`SUBMISSION`](super::SUBMISSION).
    pub stage: String,
    /// Where it ran.
    pub backend: Backend,
    /// Its source.
    pub file: String,
    /// The verdict and the runs of its worst case, the most distinct outputs of any, and the findings of all.
    #[serde(flatten)]
    pub summary: Summary,
    /// How it failed to behave as its lesson says, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken_promise: Option<String>,
    /// In the manifest's order.
    pub cases: Vec<CaseResult>,
}

impl StageResult {
    pub(super) fn new(stage: &str, backend: Backend, kernel: &KernelFile, cases: Vec<CaseResult>) -> Self {
        let worst = worst(&cases).map(|case| &case.summary);
        let mut findings = worst.map(|worst| worst.findings.clone()).unwrap_or_default();
        for new in cases.iter().flat_map(|case| &case.summary.findings) {
            // Compile errors that share a line are still separate faults, and every case has the same ones.
            if !findings.contains(new) {
                finding::merge(&mut findings, new.clone());
            }
        }
        findings.sort_by_key(urgency);
        let summary = Summary {
            verdict: worst.map_or(Verdict::Undecided, |worst| worst.verdict),
            runs: worst.map_or(0, |worst| worst.runs),
            wrong_runs: worst.map_or(0, |worst| worst.wrong_runs),
            distinct_outputs: cases.iter().map(|case| case.summary.distinct_outputs).max().unwrap_or(0),
            findings,
        };
        Self { stage: stage.into(), backend, file: kernel.file().into(), summary, broken_promise: None, cases }
    }

    /// The first case with the stage's verdict.
    pub fn worst_case(&self) -> Option<&CaseResult> {
        worst(&self.cases)
    }

    /// The case that one of the stage's findings was taken from: its seed replays it there.
    pub fn case_of(&self, finding: &Finding) -> Option<&CaseResult> {
        self.worst_case().into_iter().chain(&self.cases).find(|case| case.summary.findings.contains(finding))
    }
}

/// Orders findings: errors first, and among them what ended the run, with what is often only a symptom last.
pub(super) fn urgency(finding: &Finding) -> (bool, u8) {
    let rank = match finding.kind {
        Kind::Unsupported | Kind::Hang | Kind::InvalidAddress | Kind::Misaligned | Kind::Assert => 0,
        Kind::Uninitialized => 2,
        _ => 1,
    };
    (!finding.is_error(), rank)
}

fn worst(cases: &[CaseResult]) -> Option<&CaseResult> {
    cases.iter().rev().max_by_key(|case| case.summary.verdict)
}

/// How one kernel fared on one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// The case's name.
    pub case: String,
    /// The parameters that the case sets.
    pub params: Params,
    /// Its verdict and findings.
    #[serde(flatten)]
    pub summary: Summary,
    /// The short inputs.
    pub inputs: Previews,
    /// The CPU's short outputs.
    pub expected: Previews,
    /// Each distinct output, in the order in which they came.
    pub outcomes: Vec<Outcome>,
    /// Whether one thread did more than its share of the work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub serial: bool,
    /// Unless it is correct: the flags of `check` or `lesson` that repeat a run which shows why not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// Why a run on a GPU did not finish.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu_error: Option<String>,
    /// The start of what the first run printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub printed: String,
    /// The costs at seed 0, if they were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

impl CaseResult {
    /// The findings that say of an output, which each names as its element, that host code computed it.
    pub(crate) fn work_on_host(&self) -> impl Iterator<Item = (&str, &Finding)> {
        let errors = self.summary.findings.iter().filter(|finding| finding.kind == Kind::ApiError);
        errors
            .filter_map(|finding| Some((finding.element.as_ref().filter(|it| it.address == 0)?.name.as_str(), finding)))
    }

    /// The seed that best shows what is wrong: that of the first error, or else of a wrong or a differing output.
    pub fn telling_seed(&self) -> Option<u64> {
        let errors = self.summary.findings.iter().filter(|finding| finding.is_error());
        let outcomes = self.outcomes.iter().filter(|outcome| !outcome.right).chain(self.outcomes.get(1));
        errors.map(|finding| finding.seed).chain(outcomes.map(|outcome| outcome.seed)).flatten().next()
    }
}

/// One output, and how often it came.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// How many runs gave it.
    pub runs: u32,
    /// The first seed that gave it. A GPU has no seeds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Whether it matches the CPU.
    pub right: bool,
    /// How many of its elements are beyond the tolerance.
    pub wrong_elements: u64,
    /// The first few of those. Only the first few outcomes have them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// Its short buffers. Only the first few outcomes have them.
    #[serde(default, skip_serializing_if = "Previews::is_empty")]
    pub values: Previews,
}

impl Outcome {
    /// The outputs that are wrong, some more than once. An outcome leaves them out if earlier ones have named them all.
    pub(crate) fn wrong_outputs(&self) -> impl Iterator<Item = &str> {
        self.differences.iter().filter(|_| !self.right).map(|difference| difference.buffer.as_str())
    }
}

/// An element that is not what the CPU has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The output's name.
    pub buffer: String,
    /// The element.
    pub index: usize,
    /// What the kernel gave.
    pub actual: Number,
    /// What the CPU gave.
    pub expected: Number,
}
