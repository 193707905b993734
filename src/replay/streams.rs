//! Replays a race between two streams, or between the host and a stream: the host's calls around it, in their order.

use std::collections::BTreeSet;

use super::window::window;
use super::{Error, Subject};
use crate::analysis::{HostCall, Journal, RacingCalls, TraceFilter};
use crate::finding::{Actor, Cause, Diagnosis, Finding, Kind, Location, StreamName, StreamRace};

/// With the host, these are as many rows as a replay of threads has.
const MOST_STREAMS: usize = 5;

/// The host and a few streams, call by call.
pub(crate) struct Streams {
    pub seed: u64,
    pub race: StreamRace,
    /// Each with its handle, in the order of their first work.
    pub streams: Vec<(u64, StreamName)>,
    /// All the calls of the run, since a step may wait for one that is not shown.
    pub calls: Vec<HostCall>,
    pub steps: Vec<HostStep>,
    /// The steps of the race's earlier and later side.
    pub racing: [usize; 2],
    /// Whether the host makes more calls after the last step.
    pub goes_on: bool,
}

/// One thing that the host does.
pub(crate) struct HostStep {
    /// How many calls are left out before it.
    pub skipped: usize,
    pub place: Option<Location>,
    /// `None` for the host's own access to memory.
    pub call: Option<usize>,
}

/// `None` unless the finding is such a race.
pub(super) fn follow(subject: &mut Subject<'_>, error: &Finding) -> Result<Option<Streams>, Error> {
    if !(error.is_error() && error.kind == Kind::DataRace && error.threads.is_empty()) {
        return Ok(None);
    }
    let seed = error.seed.unwrap_or(0);
    let Journal { calls, races, .. } = subject.run(seed, TraceFilter::default())?.history.journal;
    let worded = |it: &RacingCalls| Diagnosis::from(Cause::StreamRace(Box::new(it.race.clone()))).finding();
    let mut files: BTreeSet<_> = calls.iter().flat_map(|call| &call.place).map(|place| place.file.clone()).collect();
    files.retain(|file| (subject.source)(file).is_some());
    Ok(races.into_iter().find(|it| worded(it).same_fault(error)).map(|racing| cut_down(seed, calls, &files, racing)))
}

/// Calls outside the `files` that can be shown are left out, such as those with which a lesson starts the function.
fn cut_down(seed: u64, calls: Vec<HostCall>, files: &BTreeSet<String>, racing: RacingCalls) -> Streams {
    let RacingCalls { race, earlier, later } = racing;
    let mut order: Vec<_> = (0..calls.len()).map(Some).collect();
    if race.later.actor == Actor::Host {
        order.insert(later, None);
    }
    let work = |step: usize| calls[order[step]?].queued.as_ref();

    // The streams of the race, and then those that are used nearest to it.
    let mut nearest: Vec<_> = (0..order.len()).collect();
    nearest.sort_by_key(|&step| (step != earlier, step.abs_diff(later)));
    let mut chosen = BTreeSet::new();
    for work in nearest.into_iter().filter_map(work) {
        if chosen.len() < MOST_STREAMS {
            chosen.insert(work.stream);
        }
    }
    let has_line = |call: usize| calls[call].place.as_ref().is_some_and(|place| files.contains(&place.file));
    let can_show = |step: usize| step == earlier || step == later || order[step].is_none_or(has_line);
    let is_chosen = |step: usize| work(step).is_none_or(|it| chosen.contains(&it.stream));
    let in_view: Vec<_> = (0..order.len()).filter(|&step| can_show(step) && is_chosen(step)).collect();
    let place_of = |steps: &[usize], step| steps.partition_point(|&it| it < step);
    let shown = window(in_view.len(), Some(place_of(&in_view, later)), [place_of(&in_view, earlier)].into());
    let shown: Vec<_> = shown.into_iter().map(|at| in_view[at]).collect();

    let (mut steps, mut streams, mut next) = (Vec::new(), Vec::new(), 0);
    for &step in &shown {
        let place = order[step].map_or(&race.later.host_place, |call| &calls[call].place).clone();
        steps.push(HostStep { skipped: step - next, place, call: order[step] });
        streams.extend(work(step).filter(|it| chosen.remove(&it.stream)).map(|it| (it.stream, it.stream_name.clone())));
        next = step + 1;
    }
    let (racing, goes_on) = ([earlier, later].map(|step| place_of(&shown, step)), next < order.len());
    Streams { seed, race, streams, calls, steps, racing, goes_on }
}
