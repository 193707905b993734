//! Draws the times of a lesson's stages on a GPU.

use colored::Colorize;
use serde::{Deserialize, Serialize};

use super::record::BenchRecord;
use super::table::{table, verdict};
use crate::device::Card;
use crate::runner::Timing;

/// What `bench` measured. These are the fields of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bench {
    /// The version of this format.
    pub schema: u32,
    /// The lesson's name.
    pub lesson: String,
    /// What it ran on.
    pub gpu: Card,
    /// The case, and each stage's times on it.
    #[serde(flatten)]
    pub measured: BenchRecord,
}

/// A row for each stage.
pub fn render(bench: &Bench) -> String {
    let row = |timing: &Timing| {
        let figures = timing.times.iter().flat_map(|times| {
            let rate = match times.gflop_per_s {
                Some(rate) => format!("{rate:.0} GFLOP/s"),
                None => format!("{:.1} GB/s", times.gb_per_s),
            };
            let spread = format!("{:.3} to {:.3}", times.min_ms, times.max_ms);
            [format!("{:.3}", times.median_ms).bold(), spread.normal(), times.runs.to_string().normal(), rate.normal()]
        });
        [timing.stage.normal(), verdict(timing.verdict)].into_iter().chain(figures).collect()
    };
    let headings = ["stage", "first run", ">median ms", ">spread", ">runs", ">rate"];
    let BenchRecord { case, params, results } = &bench.measured;
    let (case, rows) = (super::outputs::heading(case, params), table(&headings, results.iter().map(row).collect()));
    format!("{}, {case}\nGPU: {}\n\n{rows}", bench.lesson.bold(), bench.gpu)
}
