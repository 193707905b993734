//! Says whether two accesses in a trace are a case of a race that the analysis has reported.

use std::collections::BTreeMap;

use super::cast::writes;
use crate::analysis::{Action, Event};
use crate::finding::{Finding, Kind, Location, Thread};

pub(super) const WARP: u32 = 32;

/// A trace, with its findings and an index of what might order its events. Events go by their place in it.
pub(super) struct Pairs<'a> {
    pub events: &'a [Event],
    races: Vec<&'a Finding>,
    /// Each thread's barriers, `__syncwarp`s and fences.
    syncs: BTreeMap<(Thread, u8), Vec<usize>>,
}

impl<'a> Pairs<'a> {
    pub fn new(events: &'a [Event], findings: &'a [Finding]) -> Self {
        let mut syncs = BTreeMap::<_, Vec<_>>::new();
        for (at, event) in events.iter().enumerate().filter(|(_, event)| event.touch.is_none()) {
            syncs.entry((event.thread, event.action as u8)).or_default().push(at);
        }
        let races = findings.iter().filter(|finding| finding.is_error() && finding.kind == Kind::DataRace).collect();
        Self { events, races, syncs }
    }

    pub fn on_racing_line(&self, event: &Event) -> bool {
        self.races.iter().any(|finding| on_line_of(event, finding))
    }

    /// Whether two accesses to one cell, the earlier one first, race.
    pub fn race(&self, from: usize, to: usize) -> bool {
        let (first, last) = (&self.events[from], &self.events[to]);
        let meet = |action| {
            let [ours, theirs] = [first, last].map(|event| self.passed(event.thread, action, from, to));
            let step = |&at: &usize| self.events[at].step;
            ours.iter().any(|at| theirs.binary_search_by_key(&step(at), step).is_ok())
        };
        let reported = |finding: &&Finding| {
            let on_lines = match &finding.locations[..] {
                [a, b, ..] => (is_at(first, a) && is_at(last, b)) || (is_at(first, b) && is_at(last, a)),
                places => places.iter().any(|place| is_at(first, place) && is_at(last, place)),
            };
            // After a fence, only the analysis can tell whether a pair is ordered.
            let named = [first, last].iter().all(|event| finding.threads.contains(&event.thread));
            on_lines && (named || self.passed(first.thread, Action::Fence, from, to).is_empty())
        };
        let one_block = first.thread.block == last.thread.block;
        let one_warp = one_block && first.thread.thread / WARP == last.thread.thread / WARP;
        first.launch == last.launch
            && first.thread != last.thread
            && (writes(first) || writes(last))
            && self.races.iter().any(reported)
            && !(one_block && meet(Action::Barrier))
            && !(one_warp && meet(Action::SyncWarp))
    }

    /// Whether the thread of one event waits for others before a later one.
    pub fn waits(&self, from: usize, to: usize) -> bool {
        let thread = self.events[from].thread;
        [Action::Barrier, Action::SyncWarp].iter().any(|&action| !self.passed(thread, action, from, to).is_empty())
    }

    fn passed(&self, thread: Thread, action: Action, from: usize, to: usize) -> &[usize] {
        let all = self.syncs.get(&(thread, action as u8)).map_or(&[][..], Vec::as_slice);
        &all[all.partition_point(|&at| at < from)..all.partition_point(|&at| at < to)]
    }
}

pub(super) fn on_line_of(event: &Event, finding: &Finding) -> bool {
    finding.locations.iter().any(|place| is_at(event, place))
}

fn is_at(event: &Event, place: &Location) -> bool {
    event.line == place.line && event.file == place.file
}
