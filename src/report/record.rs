//! What a real GPU did with a course: the file that `warplings record` writes, and that the book draws from.

use serde::{Deserialize, Serialize};

use crate::device::Card;
use crate::lesson::{Params, Verdict};
use crate::runner::{CaseResult, StageResult, Timing};

const SCHEMA: u32 = 1;

/// Every recorded lesson, on one card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    schema: u32,
    /// What it all ran on.
    pub gpu: Card,
    /// In the course's order.
    pub lessons: Vec<LessonRecord>,
    /// What `benches/gpu/ratios.py` adds afterwards, on the same card.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub baselines: Vec<Baseline>,
}

/// How long a library takes over a lesson's largest case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// The lesson's name.
    pub lesson: String,
    /// The library's name.
    pub library: String,
    /// Its version.
    pub version: String,
    /// What was called.
    pub call: String,
    /// The median time.
    pub median_ms: f64,
    /// How many times as fast the lesson's fastest stage means to be, or 0 if there is no target.
    pub target: f64,
}

/// What one lesson's stages did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonRecord {
    /// The lesson's name.
    pub lesson: String,
    /// In the manifest's order.
    pub stages: Vec<StageRecord>,
    /// Their times, if the lesson has a case that is sized for a GPU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bench: Option<BenchRecord>,
}

/// What one stage did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageRecord {
    /// The stage's name.
    pub stage: String,
    /// In the manifest's order, up to the first that did not finish.
    pub cases: Vec<CaseRecord>,
}

/// What one stage did on one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseRecord {
    /// The case's name.
    pub case: String,
    /// The parameters that the case sets.
    pub params: Params,
    /// Never `lucky` or `slow`: a GPU has no findings.
    pub verdict: Verdict,
    /// Runs made.
    pub runs: u32,
    /// Runs that did not match the CPU, or did not finish.
    pub wrong_runs: u32,
    /// How many different outputs the runs gave, bit for bit.
    pub distinct_outputs: u32,
    /// Why a run did not finish.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu_error: Option<String>,
}

/// The times of a lesson's stages on one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BenchRecord {
    /// The case's name.
    pub case: String,
    /// The parameters that the case sets.
    pub params: Params,
    /// One for each stage.
    pub results: Vec<Timing>,
}

impl Record {
    /// A record of no lessons yet.
    pub fn new(gpu: Card) -> Self {
        Self { schema: SCHEMA, gpu, lessons: Vec::new(), baselines: Vec::new() }
    }

    /// Reads the file's text, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: u32,
        }
        match serde_json::from_str::<Versioned>(text).map_err(|error| error.to_string())?.schema {
            SCHEMA => serde_json::from_str(text).map_err(|error| error.to_string()),
            other => Err(format!("its schema is {other}, and this warplings reads {SCHEMA}; upgrade it")),
        }
    }

    /// A lesson's entry, if it has been recorded.
    pub fn lesson(&self, name: &str) -> Option<&LessonRecord> {
        self.lessons.iter().find(|entry| entry.lesson == name)
    }
}

impl StageRecord {
    /// The case that stands for the stage: of those with the worst verdict, the one with the most distinct outputs.
    pub fn worst_case(&self) -> Option<&CaseRecord> {
        self.cases.iter().rev().max_by_key(|case| (case.verdict, case.distinct_outputs))
    }
}

impl From<StageResult> for StageRecord {
    fn from(result: StageResult) -> Self {
        let brief = |CaseResult { case, params, summary, gpu_error, .. }| CaseRecord {
            case,
            params,
            verdict: summary.verdict,
            runs: summary.runs,
            wrong_runs: summary.wrong_runs,
            distinct_outputs: summary.distinct_outputs,
            gpu_error,
        };
        Self { stage: result.stage, cases: result.cases.into_iter().map(brief).collect() }
    }
}
