//! The order that streams and events put on work. Nothing runs until something waits for it, and then only what
//! that wait is entitled to, so a missing synchronisation shows every time.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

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

pub(crate) struct Queue<Work> {
    pending: BTreeMap<Ticket, (Vec<Ticket>, Work)>,
    /// The newest work of each stream that has some pending.
    newest: FxHashMap<Stream, Ticket>,
    /// Work that everything after it waits for.
    barrier: Option<Ticket>,
    issued: u64,
}

impl<Work> Queue<Work> {
    pub fn new() -> Self {
        Self { pending: BTreeMap::new(), newest: FxHashMap::default(), barrier: None, issued: 0 }
    }

    /// What new work in `stream` would have to wait for, which is also what synchronising with it waits for.
    pub fn ahead(&self, stream: Stream) -> Vec<Ticket> {
        let orders = |other: &Stream| {
            *other == stream || (other.blocking && stream.blocking && [*other, stream].contains(&Stream::DEFAULT))
        };
        let newest = self.newest.iter().filter(|(other, _)| orders(other)).map(|(_, ticket)| *ticket);
        newest.chain(self.barrier).filter(|ticket| self.is_pending(*ticket)).collect()
    }

    pub fn push(&mut self, stream: Stream, also_after: &[Ticket], work: Work) -> Ticket {
        self.issued += 1;
        let (ticket, mut after) = (self.latest(), self.ahead(stream));
        after.extend(also_after);
        self.pending.insert(ticket, (after, work));
        self.newest.insert(stream, ticket);
        ticket
    }

    /// Makes all later work, in any stream, wait for this.
    pub fn make_barrier(&mut self, ticket: Ticket) {
        self.barrier = Some(ticket);
    }

    pub fn latest(&self) -> Ticket {
        Ticket(self.issued)
    }

    pub fn is_pending(&self, ticket: Ticket) -> bool {
        self.pending.contains_key(&ticket)
    }

    /// All that is pending, oldest first.
    pub fn tickets(&self) -> impl ExactSizeIterator<Item = Ticket> {
        self.pending.keys().copied()
    }

    pub fn get(&self, ticket: Ticket) -> Option<&Work> {
        self.pending.get(&ticket).map(|(_, work)| work)
    }

    /// The pending work among `goals` and all that it waits for, oldest first.
    pub fn needed_for(&self, goals: &[Ticket]) -> Vec<Ticket> {
        let (mut needed, mut open) = (FxHashSet::default(), goals.to_vec());
        while let Some(ticket) = open.pop() {
            match self.pending.get(&ticket) {
                Some((after, _)) if needed.insert(ticket) => open.extend(after),
                _ => {}
            }
        }
        let mut needed: Vec<_> = needed.into_iter().collect();
        needed.sort_unstable();
        needed
    }

    pub fn take(&mut self, ticket: Ticket) -> Option<Work> {
        self.newest.retain(|_, newest| *newest != ticket);
        self.pending.remove(&ticket).map(|(_, work)| work)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: Stream = Stream { handle: 10, blocking: true };
    const B: Stream = Stream { handle: 11, blocking: true };
    const APART: Stream = Stream { handle: 12, blocking: false };

    fn waited_for(queue: &Queue<char>, stream: Stream) -> String {
        queue.needed_for(&queue.ahead(stream)).into_iter().filter_map(|ticket| queue.get(ticket)).collect()
    }

    #[test]
    fn only_the_default_stream_and_events_join_streams() {
        let mut queue = Queue::new();
        let event = queue.push(A, &[], 'a');
        queue.push(B, &[], 'b');
        queue.push(APART, &[], 'n');
        assert_eq!(waited_for(&queue, B), "b");
        queue.push(Stream::DEFAULT, &[], '0');
        assert_eq!((waited_for(&queue, B), waited_for(&queue, APART)), ("ab0".into(), "n".into()));
        queue.push(APART, &[event], 'w');
        assert_eq!(waited_for(&queue, APART), "anw");
    }
}
