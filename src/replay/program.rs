//! Replays a whole program. Its host code runs again for every recorded run.

use super::run::Run;
use super::{Error, Replay, Subject, each_error};
use crate::finding::Finding;
use crate::lesson::Arrays;
use crate::runner::series::Series;

/// A program may run for long, so few seeds are tried.
const SEEDS: u64 = 3;

/// The replays of a program's errors.
pub(crate) fn of_program(
    series: &mut Series<'_>,
    findings: &[Finding],
    source: &dyn Fn(&str) -> Option<String>,
) -> Result<Vec<Replay>, Error> {
    each_error(&mut Subject {
        name: "program".into(),
        findings: findings.to_vec(),
        source: Box::new(source),
        affordable_seeds: SEEDS,
        rerun: Box::new(|seed, filter| Ok(Run::new(seed, series.history(seed, filter)?, None, Arrays::new()))),
        problem: None,
        plan: None,
        verdict: None,
        outcomes: &[],
    })
}
