//! Notes the calls that queue work or wait for it, and the races among them, in a run that is recorded for a replay.

use rustc_hash::FxHashMap;

use super::Context;
use super::host::Call;
use super::queue::{Stream, Ticket};
use super::work::{Sort, Work};
use crate::analysis::{History, HostCall, Journal, QueuedWork, RacingCalls, Role};
use crate::finding::StreamRace;

/// The most calls that are noted. A race among later ones gets no replay.
const MOST_CALLS: usize = 50_000;

#[derive(Default)]
pub(super) struct Notes {
    journal: Journal,
    /// The call that queued each piece of work.
    calls_of: FxHashMap<Ticket, usize>,
    /// The call that is being served, until it is known whether it queues or waits.
    current: Option<HostCall>,
}

/// The later side of a race.
#[derive(Clone, Copy)]
pub(super) enum Later {
    Work(Ticket),
    /// An access by the host, after this many noted calls.
    Host(usize),
}

impl Notes {
    fn calls_of(&self, tickets: &[Ticket]) -> Vec<usize> {
        let mut calls: Vec<_> = tickets.iter().filter_map(|ticket| self.calls_of.get(ticket).copied()).collect();
        calls.sort_unstable();
        calls.dedup();
        calls
    }
}

impl Context {
    /// All that has been recorded, if the run is recorded.
    pub fn history(&self) -> Option<History> {
        Some(History { journal: self.notes.as_ref()?.journal.clone(), ..self.analysis.history()? })
    }

    pub(super) fn noted_calls(&self) -> usize {
        self.notes.as_ref().map_or(0, |notes| notes.journal.calls.len())
    }

    pub(super) fn note_call(&mut self, call: &Call) {
        if self.notes.is_some() && self.noted_calls() < MOST_CALLS {
            let place = self.place(&call.stack);
            let current = Some(HostCall { name: call.name.clone(), place, queued: None, awaited: None });
            self.notes.get_or_insert_default().current = current;
        }
    }

    pub(super) fn note_return(&mut self) {
        if let Some(notes) = &mut self.notes {
            notes.journal.calls.extend(notes.current.take().filter(|it| it.queued.is_some() || it.awaited.is_some()));
        }
    }

    pub(super) fn note_queued(&mut self, ticket: Ticket, stream: Stream) {
        let Some(queued) = self.queue.get(ticket).filter(|_| self.notes.is_some()) else { return };
        let place = self.place(&queued.stack);
        let Some(notes) = &mut self.notes else { return };
        let after = notes.calls_of(self.queue.waits_of(ticket));
        let Some(current) = &mut notes.current else { return };
        let role = match queued.work.sort() {
            Sort::Marker if current.name.starts_with("cudaEventRecord") => Role::Event,
            Sort::Marker => Role::Wait,
            _ => Role::Work(queued.actor.clone()),
        };
        // The launch of a graph queues many pieces of work, and each is noted as a call of its own, on its node's line.
        if current.queued.is_some() {
            notes.journal.calls.push(current.clone());
        }
        current.place = place;
        current.queued = Some(QueuedWork { role, stream: stream.handle, stream_name: queued.stream.clone(), after });
        notes.calls_of.insert(ticket, notes.journal.calls.len());

        let work = |ticket| self.queue.get(ticket).map(|queued| &*queued.work);
        let overlaps = |&(kernel, copy): &(Ticket, Ticket)| {
            work(kernel).is_some_and(|it| it.sort() == Sort::Kernel) && work(copy).is_some_and(Work::uses_copy_engine)
        };
        let pairs = self.queue.rivals(ticket).into_iter().flat_map(|rival| [(ticket, rival), (rival, ticket)]);
        let launches = notes.calls_of(&pairs.filter(overlaps).map(|(kernel, _)| kernel).collect::<Vec<_>>());
        notes.journal.overlapped.extend(launches);
    }

    pub(super) fn note_wait(&mut self, goals: &[Ticket]) {
        let Some(notes) = &mut self.notes else { return };
        let awaited = notes.calls_of(goals);
        if let Some(current) = &mut notes.current {
            current.awaited.get_or_insert_default().extend(awaited);
        }
    }

    pub(super) fn note_race(&mut self, race: &StreamRace, earlier: Ticket, later: Later) {
        let Some(notes) = &mut self.notes else { return };
        let later = match later {
            Later::Work(ticket) => notes.calls_of.get(&ticket).copied(),
            Later::Host(calls) => Some(calls).filter(|&calls| calls < MOST_CALLS),
        };
        let is_new = notes.journal.races.iter().all(|known| known.race.places() != race.places());
        if let (true, Some(&earlier), Some(later)) = (is_new, notes.calls_of.get(&earlier), later) {
            notes.journal.races.push(RacingCalls { race: race.clone(), earlier, later });
        }
    }
}
