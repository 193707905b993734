//! Finds an occurrence of a race that does harm. The one that a finding names is only the first, and often does none.

use super::Error;
use super::cast::MAX_EVENTS;
use super::faults;
use super::pairs::Pairs;
use super::subject::Subject;
use crate::analysis::TraceFilter;
use crate::finding::Finding;

/// How many seeds are tried in search of a right run and a few wrong ones.
const SEEDS: u64 = 400;
const WRONG_RUNS: usize = 4;

/// The finding, moved to a seed whose output is wrong, and if that run has a mistimed read, to its threads and cell.
/// A read on the finding's own lines is preferred to one on those of the subject's other races.
pub(super) fn harmful(subject: &mut impl Subject, finding: &Finding) -> Result<Finding, Error> {
    let (mut right, mut wrong) = (None, Vec::new());
    for seed in 0..SEEDS {
        match subject.replay(seed, TraceFilter::default())?.right {
            Some(true) => right = right.or(Some(seed)),
            _ => wrong.push(seed),
        }
        if right.is_some() && wrong.len() >= WRONG_RUNS {
            break;
        }
    }
    let (Some(right), Some(&first_wrong)) = (right, wrong.first()) else { return Ok(finding.clone()) };
    let everything = TraceFilter { max_events: MAX_EVENTS, ..TraceFilter::default() };
    let right_run = subject.replay(right, everything.clone())?.trace.events;
    for &seed in wrong.iter().take(WRONG_RUNS) {
        let events = subject.replay(seed, everything.clone())?.trace.events;
        let among = |findings| faults::mistimed(&Pairs::new(&events, findings), &right_run);
        if let Some(mark) = among(std::slice::from_ref(finding)).or_else(|| among(subject.findings())) {
            let read = &events[mark.at];
            return Ok(Finding {
                seed: Some(seed),
                launch: Some(read.launch),
                threads: [mark.at].into_iter().chain(mark.other).map(|at| events[at].thread).collect(),
                element: read.touch.as_ref().map(|touch| touch.element.clone()),
                ..finding.clone()
            });
        }
    }
    Ok(Finding { seed: Some(first_wrong), ..finding.clone() })
}
