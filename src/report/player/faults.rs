//! Finds the steps of a trace at which a finding shows.
//!
//! This is not a second race analysis. It marks only accesses on the lines that the real one has reported, so a kernel
//! with no findings gets no marks, and it adds what the values in this one schedule say about them.

use std::collections::BTreeMap;

use super::cast::{covers, touches, writes};
use super::pairs::{Pairs, on_line_of};
use crate::analysis::{Action, Event, Touch};
use crate::finding::{Finding, Kind, Thread};

/// How many reads that differ from a right run's are looked into. The later ones only follow from the first.
const SUSPECTS: usize = 64;

/// What is wrong with an event, from the mildest to the plainest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    /// It races with the other event.
    Unordered,
    /// It replaces the other event's write, unread.
    Overwrites,
    /// A finding that is no race, by its index, points at it.
    Reported(usize),
    /// It reads before the write of these bits, which a right run reads.
    Early(u64),
    /// It reads after these bits, which a right run reads, have been replaced.
    Late(u64),
    /// It writes over a change that was made since its thread read these bits.
    LostUpdate(u64),
}

/// A fault at one event, by its index in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub at: usize,
    pub fault: Fault,
    /// The other party, if it is in the trace.
    pub other: Option<usize>,
}

/// The marks of a trace, in order. `right_run` is the same cast in a run whose output was right, if this one's was not.
pub(super) fn marks(events: &[Event], findings: &[Finding], right_run: Option<&[Event]>) -> Vec<Mark> {
    let pairs = Pairs::new(events, findings);
    let mut marks = races(&pairs);
    if let (Some(right_run), false) = (right_run, marks.iter().any(|it| matches!(it.fault, Fault::LostUpdate(_)))) {
        marks.extend(mistimed(&pairs, right_run));
    }
    for (index, finding) in findings.iter().enumerate().filter(|(_, it)| it.is_error() && it.kind != Kind::DataRace) {
        let blamed = |event: &Event| {
            let on_element = |touch: &Touch| finding.element.as_ref().is_some_and(|it| covers(touch, it.address));
            let fits = |touch: &Touch| on_element(touch) && !(finding.kind == Kind::Uninitialized && touch.defined);
            (finding.threads.contains(&event.thread) || finding.kind == Kind::Uninitialized)
                && on_line_of(event, finding)
                && event.touch.as_ref().map_or(finding.element.is_none(), fits)
        };
        marks.extend(events.iter().position(blamed).map(|at| Mark { at, fault: Fault::Reported(index), other: None }));
    }
    marks.sort_by_key(|mark| mark.at);
    marks
}

/// Tells apart the copies of shared memory that blocks have at one address.
pub(super) type CellKey = (u64, u32, Option<u32>);

pub(super) fn cell_key(event: &Event, touch: &Touch) -> CellKey {
    (touch.element.address, touch.bytes, touch.shared.then_some(event.thread.block))
}

fn races(pairs: &Pairs<'_>) -> Vec<Mark> {
    let events = pairs.events;
    // Each thread's latest read and write of each cell in this launch.
    let mut latest = BTreeMap::<CellKey, BTreeMap<(Thread, bool), usize>>::new();
    let (mut marks, mut told) = (Vec::<Mark>::new(), Vec::new());
    for (at, event) in events.iter().enumerate() {
        if at > 0 && events[at - 1].launch != event.launch {
            latest.clear();
        }
        let Some(touch) = &event.touch else { continue };
        let history = latest.entry(cell_key(event, touch)).or_default();
        let own = |wrote| history.get(&(event.thread, wrote)).copied();
        let rivals = history.values().copied().filter(|&other| pairs.race(other, at));
        let last_write = history.iter().filter(|((_, wrote), _)| *wrote).map(|(_, &at)| at).max();
        let (rival, overwritten) = (rivals.clone().max(), rivals.clone().find(|&other| Some(other) == last_write));

        let is_store = event.action == Action::Write && pairs.on_racing_line(event);
        let unread = own(false) < last_write;
        let stale = own(false).filter(|&read| is_store && Some(read) > own(true) && !pairs.waits(read, at));
        let stale = stale.and_then(|read| events[read].touch.as_ref()).filter(|read| read.before != touch.before);
        if let Some(read) = stale {
            marks.push(Mark { at, fault: Fault::LostUpdate(read.before), other: last_write.filter(|_| unread) });
        } else if is_store && unread && overwritten.is_some() && touch.before != touch.after {
            marks.push(Mark { at, fault: Fault::Overwrites, other: overwritten });
        } else if let Some(other) = rival {
            let pair = (event.thread.min(events[other].thread), event.thread.max(events[other].thread));
            if !told.contains(&(pair, touch.element.address)) {
                told.push((pair, touch.element.address));
                marks.push(Mark { at, fault: Fault::Unordered, other: Some(other) });
            }
        }
        history.insert((event.thread, writes(event)), at);
    }
    marks
}

/// The first racing read that gets another value than it does in a right run, if this trace shows that value's write.
pub(super) fn mistimed(pairs: &Pairs<'_>, right_run: &[Event]) -> Option<Mark> {
    let events = pairs.events;
    let identity = |event: &Event, touch: &Touch| (event.launch, event.thread, event.line, touch.element.address);
    let mut wanted = BTreeMap::<_, Vec<u64>>::new();
    for (event, touch) in touches(right_run).rev().filter(|(event, _)| event.action == Action::Read) {
        wanted.entry(identity(event, touch)).or_default().push(touch.before);
    }
    let differing = events.iter().enumerate().filter_map(|(at, event)| {
        let touch = event.touch.as_ref().filter(|_| event.action == Action::Read && pairs.on_racing_line(event))?;
        let right = wanted.get_mut(&identity(event, touch))?.pop().filter(|&right| right != touch.before)?;
        Some((at, cell_key(event, touch), right))
    });
    differing.take(SUSPECTS).find_map(|(at, cell, right)| {
        let change = |other: &Event, side: fn(&Touch) -> u64| {
            let same = |it: &Touch| cell_key(other, it) == cell && side(it) == right;
            writes(other) && other.thread != events[at].thread && other.touch.as_ref().is_some_and(same)
        };
        let late = events[..at].iter().rposition(|other| change(other, |it| it.before));
        let early = events[at..].iter().position(|other| change(other, |it| it.after)).map(|ahead| at + ahead);
        let late = late.filter(|&other| pairs.race(other, at)).map(|other| (Fault::Late(right), other));
        let early = early.filter(|&other| pairs.race(at, other)).map(|other| (Fault::Early(right), other));
        late.or(early).map(|(fault, other)| Mark { at, fault, other: Some(other) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{Element, Location};
    use Action::{Barrier, Read, Write};

    /// Events on one cell and one line, each as its thread, its action, and the value that it leaves.
    fn trace(moves: &[(u32, Action, u64)]) -> Vec<Event> {
        let mut before = 0;
        let event = |(step, &(thread, action, after)): (u64, _)| {
            let element = Element { name: "a[0]".into(), address: 64 };
            let touch =
                Touch { element, shared: false, offset: 0, bytes: 4, float: false, before, after, defined: true };
            before = after;
            let (step, touch) = if action == Barrier { (99, None) } else { (step, Some(touch)) };
            Event { step, launch: 0, thread: Thread { block: 0, thread }, action, file: "k".into(), line: 1, touch }
        };
        (0..).zip(moves).map(event).collect()
    }

    fn worst(moves: &[(u32, Action, u64)], right_run: Option<&[Event]>) -> Option<(usize, Fault, Option<usize>)> {
        let race = Finding::error(Kind::DataRace, "").at(Location { file: "k".into(), line: 1, ..Location::default() });
        let marks = marks(&trace(moves), &[race], right_run);
        marks.iter().max_by_key(|mark| mark.fault).map(|mark| (mark.at, mark.fault, mark.other))
    }

    #[test]
    fn an_update_is_lost_at_the_second_write_and_only_if_the_analysis_saw_a_race() {
        let moves = [(0, Read, 0), (1, Read, 0), (0, Write, 1), (1, Write, 1)];
        assert_eq!(worst(&moves, None), Some((3, Fault::LostUpdate(0), Some(2))));
        assert_eq!(marks(&trace(&moves), &[], None), []);
    }

    #[test]
    fn taking_turns_by_chance_is_a_race_and_by_a_barrier_is_not() {
        let lucky = [(0, Read, 0), (0, Write, 1), (1, Read, 1), (1, Write, 2)];
        assert_eq!(worst(&lucky, None), Some((2, Fault::Unordered, Some(1))));
        assert_eq!(worst(&[(1, Read, 0), (0, Barrier, 0), (1, Barrier, 0), (0, Write, 1)], None), None);
    }

    #[test]
    fn a_right_run_tells_a_read_that_is_early_from_one_that_is_late() {
        let (write_first, read_first) = ([(0, Write, 7), (1, Read, 7)], [(1, Read, 0), (0, Write, 7)]);
        assert_eq!(worst(&read_first, Some(&trace(&write_first))), Some((0, Fault::Early(7), Some(1))));
        assert_eq!(worst(&write_first, Some(&trace(&read_first))), Some((1, Fault::Late(0), Some(0))));
    }

    #[test]
    fn a_blind_write_overwrites() {
        assert_eq!(worst(&[(0, Write, 7), (1, Write, 3)], None), Some((1, Fault::Overwrites, Some(0))));
    }
}
