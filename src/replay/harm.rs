//! Finds an occurrence of a race that does harm. The one that a finding names is only the first, and often does none.

use super::focus::{Focus, MAX_EVENTS};
use super::{Error, Subject, marks};
use crate::analysis::TraceFilter;
use crate::finding::{Finding, Kind};
use crate::sim::has_weak_memory;

/// How many seeds a search tries for a right run and a few wrong ones.
const SEARCHED_SEEDS: u64 = 400;
const WRONG_RUNS: usize = 4;

/// The race, moved to a seed and a thread for which one of its reads is stale and the output is not known to be right.
pub(super) fn stale_occurrence(subject: &mut Subject<'_>, race: &Finding) -> Result<Option<Finding>, Error> {
    for seed in (0..).filter(|&seed| has_weak_memory(seed)).take(subject.affordable_seeds as usize + 1) {
        let run = subject.run(seed, Focus::narrow(race).filter())?;
        let mut reads = run.history.stale_reads.into_iter().filter(|_| run.right != Some(true));
        if let Some(read) = reads.find(|read| race.locations.iter().take(2).any(|place| place.same_line(&read.place))) {
            let (launch, threads, element) = (Some(read.launch), vec![read.thread], Some(read.element));
            return Ok(Some(Finding { seed: Some(seed), launch, threads, element, ..race.clone() }));
        }
    }
    Ok(None)
}

/// The race, moved to a seed whose output is wrong. If it gives a read there another value than in a right run, it is
/// moved to that read's threads and cell too. `None` unless some seeds go right and others wrong.
///
/// A `search` tries more seeds than the known ones, and takes another race of the subject if only that does harm.
pub(super) fn occurrence(subject: &mut Subject<'_>, race: &Finding, search: bool) -> Result<Option<Finding>, Error> {
    let (right, wrong) = seeds(subject, if search { SEARCHED_SEEDS } else { 0 })?;
    let (Some(right), Some(&first_wrong)) = (right, wrong.first()) else { return Ok(None) };
    let everything = TraceFilter { max_events: MAX_EVENTS, ..TraceFilter::default() };
    let right_run = subject.run(right, everything.clone())?;
    for &seed in wrong.iter().take(WRONG_RUNS) {
        let run = subject.run(seed, everything.clone())?;
        let others = subject.findings.iter().filter(|it| search && it.is_error() && it.kind == Kind::DataRace);
        let mistimed = |race| Some((race, marks::mistimed(&run, &right_run, race)?));
        if let Some((race, mark)) = [race].into_iter().chain(others).find_map(mistimed) {
            let read = &run.events()[mark.at];
            return Ok(Some(Finding {
                seed: Some(seed),
                launch: Some(read.launch),
                threads: [mark.at].into_iter().chain(mark.others).map(|at| run.events()[at].thread).collect(),
                element: read.touch.as_ref().map(|touch| touch.element.clone()),
                ..race.clone()
            }));
        }
    }
    Ok(Some(Finding { seed: Some(first_wrong), ..race.clone() }))
}

/// A seed whose output is right, and some whose output is wrong: those that are known, and then others below `limit`.
fn seeds(subject: &mut Subject<'_>, limit: u64) -> Result<(Option<u64>, Vec<u64>), Error> {
    let known = |right| subject.outcomes.iter().filter(move |it| it.right == right).filter_map(|it| it.seed);
    let (mut right, mut wrong) = (known(true).next(), known(false).collect::<Vec<_>>());
    for seed in 0..limit {
        if right.is_some() && wrong.len() >= WRONG_RUNS {
            break;
        }
        match subject.run(seed, TraceFilter::default())?.right {
            Some(true) => right = right.or(Some(seed)),
            _ if wrong.contains(&seed) => {}
            _ => wrong.push(seed),
        }
    }
    Ok((right, wrong))
}
