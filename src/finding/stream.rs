//! A data race between two pieces of queued work, or between the host and one of them.

use super::{Element, Location, Operation};

/// Two uses of the same bytes that no stream, event or wait orders.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StreamRace {
    /// The first element that both use.
    pub element: Element,
    /// In the order in which the host's code came to them. Only `later` can be the host itself.
    pub earlier: Accessor,
    pub later: Accessor,
    /// Where an event that `later` waits for was recorded, if that was in `earlier`'s stream and before it.
    pub early_event: Option<Location>,
}

/// One side of a [`StreamRace`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Accessor {
    pub actor: Actor,
    pub operation: Operation,
    /// `None` for the host.
    pub stream: Option<StreamName>,
    /// The line of host code: the launch, the call, or the host's own access.
    pub host_place: Option<Location>,
    /// For a kernel, the line that makes the access.
    pub kernel_place: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Actor {
    Host,
    /// By its name in the source.
    Kernel(String),
    /// A copy, a set or a library's routine, by the name of the call that queued it.
    Call(String),
    /// `cudaMallocAsync`.
    Allocation,
    /// `cudaFreeAsync`.
    Free,
}

/// A stream as the source knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum StreamName {
    /// The legacy default stream.
    Default,
    /// A host thread's own default stream.
    PerThread,
    /// No stream of the program's: the work is a node of the executable graph that has this handle.
    Graph(u64),
    Created {
        /// The variable that holds it, if that is known.
        variable: Option<String>,
        /// Counted from 1, in the order of creation.
        number: u32,
        /// Whether it takes turns with the default stream.
        blocking: bool,
    },
}

impl StreamRace {
    pub fn places(&self) -> Vec<&Location> {
        [&self.later, &self.earlier].into_iter().flat_map(|it| it.kernel_place.iter().chain(&it.host_place)).collect()
    }
}
