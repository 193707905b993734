//! The calls by which a program queues work and waits for it, and the races that were found among them.

use std::collections::BTreeSet;

use crate::finding::{Actor, Location, StreamName, StreamRace};

/// What is recorded of a program's streams. Calls go by their index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// In the order in which the host made them.
    pub calls: Vec<HostCall>,
    /// The first occurrence of each.
    pub races: Vec<RacingCalls>,
    /// The launches that nothing orders with some copy to or from pinned memory, so that a GPU can do both at once.
    pub overlapped: BTreeSet<usize>,
}

/// A call that queues work, waits for some, or does both.
#[derive(Clone, Debug)]
pub(crate) struct HostCall {
    pub name: String,
    pub place: Option<Location>,
    pub queued: Option<QueuedWork>,
    /// If the host waits in it: for the work of these calls, and all that comes before that.
    pub awaited: Option<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) struct QueuedWork {
    pub role: Role,
    /// Tells its stream from all others.
    pub stream: u64,
    pub stream_name: StreamName,
    /// The calls whose work it waits for directly.
    pub after: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Role {
    Work(Actor),
    /// It records an event.
    Event,
    /// It makes its stream wait for an event, or for a graph.
    Wait,
}

#[derive(Clone, Debug)]
pub(crate) struct RacingCalls {
    pub race: StreamRace,
    pub earlier: usize,
    /// If the later side is the host's own access, this is the first call after it.
    pub later: usize,
}
