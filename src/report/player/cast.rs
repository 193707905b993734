//! Cuts a run down to a finding: its threads and its cell, and the few others that bear on them.

use std::collections::BTreeSet;

use super::pairs::on_line_of;
use super::subject::Subject;
use super::{Error, Wishes};
use crate::analysis::{Action, Event, Touch, TraceFilter};
use crate::finding::{Element, Finding, Kind, Thread};

/// The most events in one trace.
pub(super) const MAX_EVENTS: usize = 50_000;

const MOST_CELLS: usize = 3;

/// If more threads than this write the cell, the finding's own are enough to show how.
const MOST_THREADS: usize = 6;

/// Who and what the player shows.
#[derive(Clone, Debug)]
pub(super) struct Cast {
    pub threads: Vec<Thread>,
    pub cells: Vec<Element>,
    pub launch: Option<u32>,
    /// A seed that shows the finding.
    pub seed: u64,
    /// The arrays that some instruction reads or writes as floating-point. nvcc copies many floats as integers.
    pub float_arrays: BTreeSet<String>,
}

impl Cast {
    pub fn of_finding(subject: &mut impl Subject, finding: &Finding, wishes: &Wishes) -> Result<Self, Error> {
        let threads = if wishes.threads.is_empty() { &finding.threads } else { &wishes.threads };
        let mut cast = Self::without_cells(threads, finding.launch, finding.seed.unwrap_or(0));
        let events = cast.survey(subject)?;
        let wished = wishes.cells.iter().map(|name| named(&events, name).ok_or_else(|| no_such_cell(&events, name)));
        cast.cells = match &finding.element {
            _ if !wishes.cells.is_empty() => wished.collect::<Result<_, _>>()?,
            Some(element) => around(&events, element),
            None => first_written(&events),
        };
        if let ([], Some(element)) = (&wishes.threads[..], &finding.element) {
            let everyone = TraceFilter { threads: Vec::new(), addresses: vec![element.address], ..cast.filter() };
            let trace = subject.replay(cast.seed, everyone)?.trace;
            let in_view = |event: &Event, touch: &Touch| !touch.shared || event.thread.block == threads[0].block;
            // An undefined value is often used by another thread than the one that read it.
            if finding.kind == Kind::Uninitialized
                && let Some((reader, _)) = touches(&trace.events)
                    .find(|(it, touch)| !touch.defined && on_line_of(it, finding) && in_view(it, touch))
            {
                cast.threads.extend((!threads.contains(&reader.thread)).then_some(reader.thread));
                cast.threads.sort();
            }
            let writers = touches(&trace.events).filter(|(event, touch)| writes(event) && in_view(event, touch));
            let all: BTreeSet<_> = writers.map(|(event, _)| event.thread).chain(cast.threads.iter().copied()).collect();
            if all.len() <= MOST_THREADS && !trace.truncated {
                cast.threads = all.into_iter().collect();
            }
        }
        Ok(cast)
    }

    /// The same threads in another kernel, on the cells of the same names. If other threads have taken over those cells,
    /// it is a few of them. If the cells are gone, it is the first that the same threads write.
    pub fn again_in(&self, subject: &mut impl Subject) -> Result<Self, Error> {
        let mut cast = Self::without_cells(&[], self.launch.filter(|_| subject.same_launches()), self.seed);
        let everything = cast.survey(subject)?;
        cast.threads.clone_from(&self.threads);
        let events = cast.survey(subject)?;
        let find = |events| self.cells.iter().filter_map(|cell| named(events, &cell.name)).collect::<Vec<_>>();
        (cast.cells, cast.threads) = match (find(&events), find(&everything)) {
            (cells, _) if !cells.is_empty() => (cells, cast.threads),
            (_, cells) if !cells.is_empty() => {
                let users = touches(&everything).filter(|(_, touch)| covers(touch, cells[0].address));
                let users: BTreeSet<_> = users.map(|(event, _)| event.thread).collect();
                (cells, users.into_iter().take(self.threads.len()).collect())
            }
            _ => (first_written(&events), cast.threads),
        };
        Ok(cast)
    }

    pub fn filter(&self) -> TraceFilter {
        let addresses = self.cells.iter().map(|cell| cell.address).collect();
        TraceFilter { launch: self.launch, threads: self.threads.clone(), addresses, max_events: MAX_EVENTS }
    }

    fn without_cells(threads: &[Thread], launch: Option<u32>, seed: u64) -> Self {
        let threads = threads.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        Self { threads, cells: Vec::new(), launch, seed, float_arrays: BTreeSet::new() }
    }

    /// Everything that the threads do.
    fn survey(&mut self, subject: &mut impl Subject) -> Result<Vec<Event>, Error> {
        let events = subject.replay(self.seed, self.filter())?.trace.events;
        self.float_arrays.extend(touches(&events).filter(|(_, it)| it.float).map(|(_, it)| array_of(it).into()));
        Ok(events)
    }
}

/// The events that touch memory.
pub(super) fn touches(events: &[Event]) -> impl DoubleEndedIterator<Item = (&Event, &Touch)> + Clone {
    events.iter().filter_map(|event| Some((event, event.touch.as_ref()?)))
}

pub(super) fn writes(event: &Event) -> bool {
    matches!(event.action, Action::Write | Action::Atomic)
}

pub(super) fn covers(touch: &Touch, address: u64) -> bool {
    address.wrapping_sub(touch.element.address) < touch.bytes.into()
}

/// The name without its index.
pub(super) fn array_of(touch: &Touch) -> &str {
    touch.element.name.split('[').next().unwrap_or_default()
}

/// A finding's cell, the flags through which its threads talk, and where a thread that only reads it puts its result.
fn around(events: &[Event], main: &Element) -> Vec<Element> {
    let threads_on = |address| touches(events).filter(move |(_, touch)| covers(touch, address)).map(|(event, _)| event);
    let one_block = events.iter().all(|event| event.thread.block == events[0].thread.block);
    let atomics = touches(events).filter(|(event, it)| event.action == Action::Atomic && (one_block || !it.shared));
    let flags = distinct(atomics, 2 * MOST_CELLS);
    let is_flag = |cell: &Element| threads_on(cell.address).map(|it| it.thread).collect::<BTreeSet<_>>().len() > 1;
    let only_reads = |thread| threads_on(main.address).all(|event| event.thread != thread || !writes(event));
    let readers: BTreeSet<_> = threads_on(main.address).map(|event| event.thread).collect();
    let results = readers.into_iter().filter(|&thread| only_reads(thread)).filter_map(|thread| {
        let own = touches(events).filter(|(event, _)| event.thread == thread);
        let mut later = own.skip_while(|(_, touch)| !covers(touch, main.address));
        later.find(|(event, _)| writes(event)).map(|(_, touch)| touch.element.clone())
    });
    let mut cells = vec![main.clone()];
    for cell in flags.into_iter().filter(is_flag).chain(results) {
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
