//! What was measured on a real GPU, as plain data.

use serde::{Deserialize, Serialize};

use crate::lesson::Verdict;

/// How long a stage takes on one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The stage's name.
    pub stage: String,
    /// How its first run compared with the CPU.
    pub verdict: Verdict,
    /// Its times, unless it did not finish.
    #[serde(flatten)]
    pub times: Option<Times>,
}

/// The times of a stage's launches and zeroing, without the copies to and from the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Times {
    /// How many runs were timed.
    pub runs: usize,
    /// The middle one.
    pub median_ms: f64,
    /// The quickest.
    pub min_ms: f64,
    /// The slowest.
    pub max_ms: f64,
    /// The bytes of the stage's inputs and outputs, each counted once, over the median.
    pub gb_per_s: f64,
    /// The manifest's `flops` over the median.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gflop_per_s: Option<f64>,
}
