//! Chooses what a replay shows: the threads and the cell of a fault, and the few others that bear on them.

use std::collections::BTreeSet;

use super::run::{covers, is_at, touches, writes};
use super::{Error, Selection, Subject};
use crate::analysis::{Action, Event, History, Remark, Touch, Trace, TraceFilter};
use crate::finding::{Element, Finding, Kind, Thread};

/// The most events that one run records.
pub(super) const MAX_EVENTS: usize = 50_000;

const MOST_CELLS: usize = 3;

/// If more threads than this write the cell, the finding's own are enough to show how.
const MOST_THREADS: usize = 6;

/// The threads and cells that a replay shows. While it has no threads, or no cells, it stands for all of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Focus {
    /// In order.
    pub threads: Vec<Thread>,
    /// The cell of the fault comes first.
    pub cells: Vec<Element>,
    pub launch: Option<u32>,
    /// A seed that shows the fault.
    pub seed: u64,
    /// Whether other seeds may give its threads stale values.
    pub may_read_stale: bool,
}

impl Focus {
    /// Only the threads and the cell that a finding names, which takes no run.
    pub fn narrow(error: &Finding) -> Self {
        let (threads, cells) = (in_order(error.threads.iter().copied()), error.element.iter().cloned().collect());
        Self { threads, cells, launch: error.launch, seed: error.seed.unwrap_or(0), may_read_stale: false }
    }

    /// Those, and the others that help to understand them.
    pub fn on_error(subject: &mut Subject<'_>, error: &Finding, selection: &Selection) -> Result<Self, Error> {
        let mut focus = Self::narrow(error);
        if !selection.threads.is_empty() {
            focus.threads = in_order(selection.threads.iter().copied());
        } else if error.element.is_some() {
            let on_cell = subject.run(focus.seed, TraceFilter { threads: Vec::new(), ..focus.filter() })?;
            focus.add_users(error, &on_cell.history);
        }
        let own = if selection.threads.is_empty() { &error.threads } else { &selection.threads };
        let History { trace: Trace { events, .. }, remarks, may_read_stale, .. } = focus.history(subject, own)?;
        focus.may_read_stale = may_read_stale;
        let is_main = |at: usize| error.locations.first().is_some_and(|place| is_at(&events[at], place));
        if let Some((_, Remark::Divergent(absent))) = remarks.iter().find(|(at, _)| is_main(**at)) {
            let absent = absent.iter().filter(|_| selection.threads.is_empty());
            focus.threads = in_order(focus.threads.iter().chain(absent).copied());
        }
        let chosen = selection.cells.iter().map(|name| named(&events, name).ok_or_else(|| no_such_cell(&events, name)));
        focus.cells = match &error.element {
            _ if !selection.cells.is_empty() => chosen.collect::<Result<_, _>>()?,
            Some(element) => around(&events, element),
            None => first_written(&events),
        };
        Ok(focus)
    }

    /// The first element of the output that is wrong, its last writers, and the cells that the last of them read before.
    pub fn on_wrong_output(subject: &mut Subject<'_>) -> Result<Option<Self>, Error> {
        let wrong = subject.wrong_outcome().and_then(|outcome| Some((outcome.seed?, outcome.differences.first()?)));
        let Some((seed, wrong)) = wrong.map(|(seed, difference)| (seed, difference.clone())) else { return Ok(None) };
        let arrays = subject.run(seed, TraceFilter::default())?.history.arrays;
        let Some(array) = arrays.values().find(|array| array.name == wrong.buffer) else { return Ok(None) };
        let (name, address) = (format!("{}[{}]", wrong.buffer, wrong.index), array.address_of(wrong.index));
        let mut focus = Self { cells: vec![Element { name, address }], seed, ..Self::default() };

        let on_cell = subject.run(seed, focus.filter())?.history.trace.events;
        let Some(last) = on_cell.iter().rfind(|event| writes(event)) else {
            focus.add_nearest(&focus.survey(subject, &[])?, address);
            return Ok(Some(focus));
        };
        let writers = on_cell.iter().rev().filter(|event| writes(event) && event.launch == last.launch);
        focus.threads = in_order(writers.map(|event| event.thread).take(MOST_THREADS));
        focus.launch = Some(last.launch);
        let events = focus.survey(subject, &[last.thread])?;
        let reads = touches(&events).rev().filter(|(event, _)| event.step < last.step && event.action == Action::Read);
        focus.cells.extend(distinct(reads.filter(|(_, touch)| !covers(touch, address)), MOST_CELLS - 1));
        Ok(Some(focus))
    }

    /// The same threads in another kernel, on the cells of the same names. If other threads have taken over those cells,
    /// it is a few of them. If the cells are gone, it is the first that the same threads write, or else the nearest.
    pub fn again_in(&self, subject: &mut Subject<'_>, same_launches: bool) -> Result<Self, Error> {
        let mut focus = Self { launch: self.launch.filter(|_| same_launches), ..self.clone() };
        let (own, everything) = (focus.survey(subject, &self.threads)?, focus.survey(subject, &[])?);
        let find = |events| self.cells.iter().filter_map(|cell| named(events, &cell.name)).collect::<Vec<_>>();
        match (find(&own), find(&everything)) {
            (cells, _) if !cells.is_empty() => focus.cells = cells,
            (_, cells) if !cells.is_empty() => {
                focus.threads = users(&everything, cells[0].address).into_iter().take(self.threads.len()).collect();
                focus.cells = cells;
            }
            _ if touches(&own).next().is_some() => focus.cells = first_written(&own),
            _ => {
                // Under other launches, the idle threads may not exist.
                focus.threads.retain(|_| same_launches);
                focus.cells.clear();
                focus.add_nearest(&everything, self.cells.first().map_or(0, |cell| cell.address));
            }
        }
        Ok(focus)
    }

    pub fn filter(&self) -> TraceFilter {
        let addresses = self.cells.iter().map(|cell| cell.address).collect();
        TraceFilter { launch: self.launch, threads: self.threads.clone(), addresses, max_events: MAX_EVENTS }
    }

    /// Everything that these threads do.
    fn survey(&self, subject: &mut Subject<'_>, threads: &[Thread]) -> Result<Vec<Event>, Error> {
        Ok(self.history(subject, threads)?.trace.events)
    }

    fn history(&self, subject: &mut Subject<'_>, threads: &[Thread]) -> Result<History, Error> {
        let filter = TraceFilter { threads: threads.to_vec(), addresses: Vec::new(), ..self.filter() };
        Ok(subject.run(self.seed, filter)?.history)
    }

    /// Adds, from the history of the cell: the thread that read it unwritten, which is often not the one that used the
    /// value; the thread whose write a stale read missed; and all its writers, if they are few.
    fn add_users(&mut self, error: &Finding, history: &History) {
        let events = &history.trace.events;
        let is_stale = |at: usize| matches!(history.remarks.get(&at), Some(Remark::Stale { .. }));
        let own_stale = (0..events.len()).find(|&at| is_stale(at) && self.threads.contains(&events[at].thread));
        let missed = history.races.iter().filter(|&&[_, read]| Some(read) == own_stale).map(|&[write, _]| write).max();
        let block = self.threads[0].block;
        let in_view = touches(events).filter(|(event, touch)| !touch.shared || event.thread.block == block);
        let reads_unwritten = |(event, touch): &(&Event, &Touch)| {
            error.kind == Kind::Uninitialized && !touch.defined && error.locations.iter().any(|at| is_at(event, at))
        };
        let reader = in_view.clone().find(reads_unwritten).map(|(event, _)| event.thread);
        self.threads = in_order(self.threads.iter().copied().chain(reader).chain(missed.map(|at| events[at].thread)));
        let writers = in_view.filter(|(event, _)| writes(event)).map(|(event, _)| event.thread);
        let all = in_order(writers.chain(self.threads.iter().copied()));
        if all.len() <= MOST_THREADS && !history.trace.truncated {
            self.threads = all;
        }
    }

    /// Adds the written cell that is nearest to one that nobody touches, and its first user.
    fn add_nearest(&mut self, events: &[Event], address: u64) {
        let written = touches(events).filter(|(event, _)| writes(event));
        if let Some((event, touch)) = written.min_by_key(|(_, touch)| touch.element.address.abs_diff(address)) {
            self.cells.push(touch.element.clone());
            self.threads = in_order(self.threads.iter().copied().chain([event.thread]));
            self.launch = Some(event.launch);
        }
    }
}

fn in_order(threads: impl Iterator<Item = Thread>) -> Vec<Thread> {
    threads.collect::<BTreeSet<_>>().into_iter().collect()
}

fn users(events: &[Event], address: u64) -> Vec<Thread> {
    in_order(touches(events).filter(|(_, touch)| covers(touch, address)).map(|(event, _)| event.thread))
}

/// A finding's cell, the flags through which its threads talk, and where a thread that only reads it puts its result.
fn around(events: &[Event], main: &Element) -> Vec<Element> {
    let one_block = events.iter().all(|event| event.thread.block == events[0].thread.block);
    let atomics = touches(events).filter(|(event, it)| event.action == Action::Atomic && (one_block || !it.shared));
    let flags = distinct(atomics, 2 * MOST_CELLS).into_iter().filter(|cell| users(events, cell.address).len() > 1);
    let results = users(events, main.address).into_iter().filter_map(|thread| {
        let own = touches(events).filter(|(event, _)| event.thread == thread);
        let only_reads = !own.clone().any(|(event, touch)| writes(event) && covers(touch, main.address));
        let mut later = own.skip_while(|(_, touch)| !covers(touch, main.address));
        later.find(|(event, _)| only_reads && writes(event)).map(|(_, touch)| touch.element.clone())
    });
    let mut cells = vec![main.clone()];
    for cell in flags.chain(results) {
        if cells.len() < MOST_CELLS && cells.iter().all(|known| known.address != cell.address) {
            cells.push(cell);
        }
    }
    cells
}

/// The first cells that the threads write, or if they write none, that they read.
fn first_written(events: &[Event]) -> Vec<Element> {
    let only_reads = !events.iter().any(writes);
    distinct(touches(events).filter(|(event, _)| only_reads || writes(event)), MOST_CELLS)
}

fn distinct<'a>(touched: impl Iterator<Item = (&'a Event, &'a Touch)>, most: usize) -> Vec<Element> {
    let mut seen = BTreeSet::new();
    touched.filter(|(_, it)| seen.insert(it.element.address)).take(most).map(|(_, it)| it.element.clone()).collect()
}

fn named(events: &[Event], name: &str) -> Option<Element> {
    touches(events).map(|(_, touch)| &touch.element).find(|element| element.name == name).cloned()
}

fn no_such_cell(events: &[Event], name: &str) -> Error {
    let known: Vec<_> = distinct(touches(events), 12).into_iter().map(|cell| cell.name).collect();
    Error::NoSuchCell { cell: name.into(), known: known.join(", ") }
}
