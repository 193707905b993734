//! Finds the events of a run at which a fault shows, and says what harm each does.
//!
//! Which accesses race comes from the analysis, in [`History::races`](crate::analysis::History). This module only looks
//! at their values, to tell a lost update from a race that did no harm.

use std::collections::{BTreeMap, BTreeSet};

use super::cell::cell_key;
use super::run::{Run, covers, is_at, on_lines_of, touches, writes};
use crate::analysis::{Action, Event, Remark, Touch};
use crate::finding::{Finding, Kind};

/// What is wrong with an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// It races with the other event.
    Unordered,
    /// It replaces the other event's write, which it races with and has not read.
    Overwrites,
    /// It is the last write to an element of the output that ends wrong.
    WrongOutput,
    /// An error that is no race points at it. This is the error's kind and message.
    Reported(Kind, String),
    /// It reads before the other event writes these bits, which a right run reads.
    Early(u64),
    /// It reads after the other event has replaced these bits, which a right run reads.
    Late(u64),
    /// It reads an older value than the one that the other event has already written.
    Stale,
    /// It writes over a change that was made since its thread read these bits. `seen` says whether the other event is
    /// the write that made the change.
    LostUpdate { read: u64, seen: bool },
}

impl Fault {
    /// The plainer its harm, the higher.
    pub(super) fn rank(&self) -> u8 {
        match self {
            Self::Unordered => 0,
            Self::Overwrites => 1,
            Self::WrongOutput | Self::Reported(..) => 2,
            Self::Early(_) | Self::Late(_) => 3,
            Self::LostUpdate { .. } => 4,
            Self::Stale => 5,
        }
    }
}

/// The fault that a replay follows.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Error(&'a Finding),
    /// The first cell in focus ends with a wrong value.
    WrongOutput,
}

impl<'a> Target<'a> {
    pub fn error(self) -> Option<&'a Finding> {
        match self {
            Self::Error(error) => Some(error),
            Self::WrongOutput => None,
        }
    }
}

/// A fault at one event. Events go by their index in the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Marked {
    pub at: usize,
    pub fault: Fault,
    /// The events that it collides with. The first is the "other event" of [`Fault`].
    pub others: Vec<usize>,
}

impl Marked {
    /// Whether this is an occurrence of a finding.
    pub fn shows(&self, error: &Finding, events: &[Event]) -> bool {
        match &self.fault {
            Fault::Reported(kind, message) => {
                (*kind, message) == (error.kind, &error.message) && reported(error, events, self.at)
            }
            _ => self.others.iter().any(|&other| on_lines_of(error, &events[self.at], &events[other])),
        }
    }
}

/// The marks of these errors in a run. `right_run` has the same focus, and is given if only its output was right.
pub(super) fn of_errors(run: &Run, errors: &[&Finding], right_run: Option<&Run>) -> Vec<Marked> {
    let (races, others): (Vec<&Finding>, Vec<_>) = errors.iter().partition(|error| error.kind == Kind::DataRace);
    let mut marks = of_races(run, &races);
    if let Some(right_run) = right_run.filter(|_| !marks.iter().any(|it| matches!(it.fault, Fault::LostUpdate { .. })))
    {
        marks.extend(races.iter().filter_map(|race| mistimed(run, right_run, race)));
    }
    for error in others {
        let shows = |&at: &usize| reported(error, run.events(), at) && went_wrong(run, at, error.kind);
        let fault = Fault::Reported(error.kind, error.message.clone());
        marks.extend((0..run.events().len()).find(shows).map(|at| Marked { at, fault, others: Vec::new() }));
    }
    marks
}

/// Whether an event is on the main line of an error that is no race, and on its cell.
fn reported(error: &Finding, events: &[Event], at: usize) -> bool {
    let event = &events[at];
    let on_cell = match (&event.touch, &error.element) {
        (Some(touch), Some(element)) => covers(touch, element.address),
        (touch, element) => touch.is_none() && element.is_none(),
    };
    // An undefined value is often used by another thread than the one that read it.
    let by_thread = error.threads.contains(&event.thread) || error.kind == Kind::Uninitialized;
    on_cell && by_thread && error.locations.first().is_some_and(|place| is_at(event, place))
}

/// A line may run many times, and only some of them are at fault.
fn went_wrong(run: &Run, at: usize, kind: Kind) -> bool {
    let event = &run.events()[at];
    match kind {
        Kind::Uninitialized => event.action != Action::Write && event.touch.as_ref().is_some_and(|it| !it.defined),
        Kind::DamagedInput => writes(event),
        _ => matches!(run.history.remarks.get(&at), Some(Remark::Outside | Remark::Divergent(_))),
    }
}

/// The pairs of a run that are occurrences of these races, each as its earlier and its later event.
fn pairs<'a>(run: &'a Run, races: &'a [&Finding]) -> impl Iterator<Item = [usize; 2]> + 'a {
    // One finding stands for all the races among its lines.
    let is_on = |race: &Finding, at: usize| race.locations.iter().any(|place| is_at(&run.events()[at], place));
    run.history.races.iter().copied().filter(move |&[a, b]| races.iter().any(|race| is_on(race, a) && is_on(race, b)))
}

fn of_races(run: &Run, races: &[&Finding]) -> Vec<Marked> {
    let events = run.events();
    let mut rivals = BTreeMap::<usize, Vec<usize>>::new();
    for [earlier, later] in pairs(run, races) {
        rivals.entry(later).or_default().push(earlier);
    }
    let (mut marks, mut told) = (Vec::new(), BTreeSet::new());
    for (at, mut rivals) in rivals {
        rivals.sort_by(|a, b| b.cmp(a));
        if let Some(mark) = stale(run, at, &rivals).or_else(|| destructive(events, at, &rivals)) {
            marks.push(mark);
            continue;
        }
        // A race that does no harm is marked once for each pair of threads and of lines.
        for other in rivals {
            let [a, b] = [at, other].map(|at| (events[at].thread, events[at].line));
            if told.insert((a.min(b), a.max(b), cell_key(&events[at]))) {
                marks.push(Marked { at, fault: Fault::Unordered, others: vec![other] });
            }
        }
    }
    marks
}

/// The mark of a racing read, if it misses what one of its rivals has written.
fn stale(run: &Run, at: usize, rivals: &[usize]) -> Option<Marked> {
    let Remark::Stale { newest } = *run.history.remarks.get(&at)? else { return None };
    let wrote_it = |&&rival: &&usize| run.events()[rival].touch.as_ref().is_some_and(|touch| touch.after == newest);
    Some(Marked { at, fault: Fault::Stale, others: vec![*rivals.iter().find(wrote_it)?] })
}

/// The mark of a racing store, if it destroys what another thread has written.
fn destructive(events: &[Event], at: usize, rivals: &[usize]) -> Option<Marked> {
    let (store, touch) = (&events[at], events[at].touch.as_ref().filter(|_| events[at].action == Action::Write)?);
    let on_cell = |event: &Event| cell_key(event) == cell_key(store);
    let earlier = || events[..at].iter().enumerate().rev().take_while(|(_, event)| event.launch == store.launch);
    // A thread that is out of view may have written the cell since the last write that is in view.
    let replaced = earlier().find(|(_, event)| writes(event) && on_cell(event));
    let replaced = replaced.filter(|(_, it)| it.touch.as_ref().is_some_and(|it| it.after == touch.before));
    let replaced = replaced.filter(|(_, it)| it.thread != store.thread).map(|(at, _)| at);
    // An update is a read and then a write, with no barrier or fence of the thread's between them.
    let own = earlier().find(|(_, event)| event.thread == store.thread && (event.touch.is_none() || on_cell(event)));
    let read = own.filter(|(_, event)| event.action == Action::Read).and_then(|(_, event)| event.touch.as_ref());

    let fault = match read {
        Some(read) if read.after != touch.before => Fault::LostUpdate { read: read.after, seen: replaced.is_some() },
        None if touch.before != touch.after && replaced.is_some_and(|it| rivals.contains(&it)) => Fault::Overwrites,
        _ => return None,
    };
    let rivals = rivals.iter().copied().filter(|&rival| Some(rival) != replaced);
    Some(Marked { at, fault, others: replaced.into_iter().chain(rivals).collect() })
}

/// The first read of a race that gets another value than it does in a right run, if it races with that value's write.
pub(super) fn mistimed(run: &Run, right_run: &Run, race: &Finding) -> Option<Marked> {
    let events = run.events();
    let identity = |event: &Event, touch: &Touch| (event.launch, event.thread, event.line, touch.element.address);
    let mut wanted = BTreeMap::<_, Vec<u64>>::new();
    for (event, touch) in touches(right_run.events()).rev().filter(|(event, _)| event.action == Action::Read) {
        wanted.entry(identity(event, touch)).or_default().push(touch.after);
    }
    let mut rivals = BTreeMap::<usize, Vec<usize>>::new();
    for [a, b] in pairs(run, &[race]) {
        rivals.entry(a).or_default().push(b);
        rivals.entry(b).or_default().push(a);
    }
    events.iter().enumerate().find_map(|(at, event)| {
        let touch = event.touch.as_ref().filter(|_| event.action == Action::Read)?;
        let right = wanted.get_mut(&identity(event, touch))?.pop().filter(|&right| right != touch.after)?;
        rivals.get(&at)?.iter().find_map(|&other| {
            let write = events[other].touch.as_ref()?;
            let late = (other < at && write.before == right).then_some(Fault::Late(right));
            let early = (other > at && write.after == right).then_some(Fault::Early(right));
            Some(Marked { at, fault: late.or(early)?, others: vec![other] })
        })
    })
}

#[cfg(test)]
mod tests;
