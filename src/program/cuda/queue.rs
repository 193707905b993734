//! The order that streams, events and the host's waits put on work.
//!
//! Work goes through three states. It is *pending* until the simulator has run it. It is then *done*, but the program
//! does not know that. It is *settled* once the host has waited for it, and from then on all that the host does or
//! queues comes after it. Two pieces of work are ordered if the later one's vector clock covers the earlier one, or if
//! that was settled when the later one was queued. Otherwise they are *rivals*, whenever the simulator runs them.
//!
//! All host threads share what is settled, since they can synchronise with each other in ways that we do not see.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

/// A piece of queued work. Tickets ascend, and work depends only on earlier tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ticket(u64);

/// A stream, by its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stream {
    pub handle: u64,
    /// Whether it takes turns with the default stream.
    pub blocking: bool,
}

impl Stream {
    pub const DEFAULT: Self = Self { handle: 0, blocking: true };
}

/// For each stream, the newest of its work that comes before something.
type Clock = FxHashMap<Stream, Ticket>;

struct Entry<Work> {
    stream: Stream,
    /// The work that it waits for directly.
    after: Vec<Ticket>,
    clock: Clock,
    /// The newest ticket at the time when it was settled.
    settled_at: Option<Ticket>,
    work: Work,
}

pub(crate) struct Queue<Work> {
    /// All work that may still have a rival.
    entries: BTreeMap<Ticket, Entry<Work>>,
    pending: BTreeSet<Ticket>,
    /// The newest entry of each stream.
    newest: FxHashMap<Stream, Ticket>,
    issued: u64,
}

impl<Work> Queue<Work> {
    pub fn new() -> Self {
        Self { entries: BTreeMap::new(), pending: BTreeSet::new(), newest: FxHashMap::default(), issued: 0 }
    }

    /// What new work in `stream` would have to wait for, which is also what synchronising with it waits for.
    pub fn ahead(&self, stream: Stream) -> Vec<Ticket> {
        let orders = |other: &Stream| {
            *other == stream || (other.blocking && stream.blocking && [*other, stream].contains(&Stream::DEFAULT))
        };
        self.newest.iter().filter(|(other, _)| orders(other)).map(|(_, ticket)| *ticket).collect()
    }

    /// The newest work of every stream.
    pub fn ends(&self) -> Vec<Ticket> {
        self.newest.values().copied().collect()
    }

    pub fn push(&mut self, stream: Stream, also_after: &[Ticket], work: Work) -> Ticket {
        self.issued += 1;
        let (ticket, after) = (self.latest(), [&self.ahead(stream), also_after].concat());
        self.entries.insert(ticket, Entry { stream, clock: self.clock_after(&after), after, settled_at: None, work });
        self.pending.insert(ticket);
        self.newest.insert(stream, ticket);
        ticket
    }

    /// The clock of what comes after all of `tickets`. Streams with no entries left need no place in it.
    fn clock_after(&self, tickets: &[Ticket]) -> Clock {
        let mut clock = Clock::default();
        for (ticket, entry) in tickets.iter().filter_map(|ticket| self.entries.get_key_value(ticket)) {
            for (stream, ticket) in entry.clock.iter().chain([(&entry.stream, ticket)]) {
                if self.newest.contains_key(stream) {
                    clock.entry(*stream).and_modify(|known| *known = *ticket.max(known)).or_insert(*ticket);
                }
            }
        }
        clock
    }

    pub fn latest(&self) -> Ticket {
        Ticket(self.issued)
    }

    pub fn get(&self, ticket: Ticket) -> Option<&Work> {
        self.entries.get(&ticket).map(|entry| &entry.work)
    }

    pub fn get_mut(&mut self, ticket: Ticket) -> Option<&mut Work> {
        self.entries.get_mut(&ticket).map(|entry| &mut entry.work)
    }

    pub fn is_pending(&self, ticket: Ticket) -> bool {
        self.pending.contains(&ticket)
    }

    pub fn is_unsettled(&self, ticket: Ticket) -> bool {
        self.entries.get(&ticket).is_some_and(|entry| entry.settled_at.is_none())
    }

    /// Whether all that it waits for is done.
    pub fn is_ready(&self, ticket: Ticket) -> bool {
        self.waits_of(ticket).iter().all(|&before| !self.is_pending(before))
    }

    pub fn waits_of(&self, ticket: Ticket) -> &[Ticket] {
        self.entries.get(&ticket).map_or(&[], |entry| &entry.after)
    }

    /// Oldest first.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = Ticket> {
        self.pending.iter().copied()
    }

    /// The work that the host has not waited for, oldest first.
    pub fn unsettled(&self) -> impl Iterator<Item = (Ticket, &Work)> {
        self.entries
            .iter()
            .filter(|(_, entry)| entry.settled_at.is_none())
            .map(|(ticket, entry)| (*ticket, &entry.work))
    }

    /// The pending work among `goals` and all that it waits for, oldest first.
    pub fn needed_for(&self, goals: &[Ticket]) -> Vec<Ticket> {
        let (clock, last) = (self.clock_after(goals), goals.iter().max());
        let candidates = self.pending().take_while(|ticket| Some(ticket) <= last);
        candidates.filter(|ticket| clock.get(&self.entries[ticket].stream) >= Some(ticket)).collect()
    }

    /// The work that nothing orders with this, oldest first.
    pub fn rivals(&self, ticket: Ticket) -> Vec<Ticket> {
        let Some(own) = self.entries.get_key_value(&ticket).filter(|_| self.newest.len() > 1) else {
            return Vec::new();
        };
        let unordered = |&other: &(&Ticket, &Entry<Work>)| {
            let ((first, earlier), (second, later)) = if other.0 < own.0 { (other, own) } else { (own, other) };
            let settled = earlier.settled_at.is_some_and(|then| then < *second);
            first != second && !settled && later.clock.get(&earlier.stream) < Some(first)
        };
        self.entries.iter().filter(unordered).map(|(ticket, _)| *ticket).collect()
    }

    /// The newest work that `later` waits for in the stream of `earlier`.
    pub fn last_awaited(&self, earlier: Ticket, later: Ticket) -> Option<&Work> {
        self.get(*self.entries.get(&later)?.clock.get(&self.entries.get(&earlier)?.stream)?)
    }

    pub fn mark_done(&mut self, ticket: Ticket) {
        self.pending.remove(&ticket);
    }

    /// The host now knows that `goals` are done, and so is all that they waited for.
    pub fn settle(&mut self, goals: &[Ticket]) {
        let (clock, now) = (self.clock_after(goals), self.latest());
        for (ticket, entry) in &mut self.entries {
            if clock.get(&entry.stream) >= Some(ticket) {
                entry.settled_at.get_or_insert(now);
            }
        }
        // Settled work matters only to what was queued before then and has yet to run.
        let oldest = self.pending.first().copied();
        self.entries.retain(|_, entry| entry.settled_at.is_none_or(|then| oldest.is_some_and(|oldest| oldest <= then)));
        self.newest.retain(|_, ticket| self.entries.contains_key(ticket));
    }

    /// The oldest entry, if there are more than `most`.
    pub fn oldest_beyond(&self, most: usize) -> Option<Ticket> {
        self.entries.keys().next().copied().filter(|_| self.entries.len() > most)
    }

    /// Drops the oldest entry, which must be done, and gives its work unless that was settled.
    pub fn forget_oldest(&mut self) -> Option<Work> {
        let (ticket, entry) = self.entries.pop_first()?;
        self.newest.retain(|_, newest| *newest != ticket);
        entry.settled_at.is_none().then_some(entry.work)
    }
}
