//! A data race between two threads of one launch.

use super::{Element, Location, Operation, Severity, Site};

/// Two accesses to the same bytes that nothing orders.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Race {
    pub hazard: Hazard,
    pub distance: Distance,
    pub element: Element,
    /// Where the element's array starts.
    pub array: u64,
    /// In the order in which this run made them.
    pub earlier: Access,
    pub later: Access,
    /// Whether several threads update one element.
    pub contested: bool,
    /// Whether the kernel's threads signal to each other through flags, tickets or locks.
    pub signals: bool,
    /// Whether the read only decides whether its thread goes on to change the element.
    pub checks_first: bool,
    /// More lines that race on the same array for the same reason.
    pub also: Vec<Location>,
}

/// One side of a race.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Access {
    pub site: Site,
    pub operation: Operation,
    pub strength: Strength,
    /// Its index in the run's trace, if the run was traced and the filter kept it.
    pub event: Option<usize>,
    /// The bits that it read or left. Values are kept only for accesses that are in a trace.
    pub value: Option<u64>,
}

/// How the source spells an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Plain,
    Volatile,
    Atomic,
    /// A compare-and-swap.
    Swap,
}

impl Strength {
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Atomic | Self::Swap)
    }
}

/// What is wrong with two accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hazard {
    /// Nothing orders them, and no rule spares them.
    Race,
    /// Both are atomic, but not towards each other.
    Scope,
    /// A plain read decides whether to try an atomic that checks again.
    Guard,
    /// Both write the same value.
    SameValue,
    /// The first was released and the release was seen, but no fence followed.
    Unacquired,
    /// The first thread signalled after its access and the second saw the signal, but there was no release.
    Unreleased,
    /// One reads through the read-only cache, so no order makes it safe.
    ReadOnlyCache,
}

impl Hazard {
    #[inline]
    pub fn severity(self) -> Severity {
        if matches!(self, Self::Guard | Self::SameValue | Self::Unacquired) {
            Severity::Warning
        } else {
            Severity::Error
        }
    }
}

/// How closely two threads are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Distance {
    SameWarp,
    SameBlock,
    OtherBlock,
}

impl Race {
    /// The example to show is the one that a fix must cover: the worst, with its threads farthest apart. Two writes
    /// come before a write and a read, since no barrier fixes those.
    pub fn rank(hazard: Hazard, distance: Distance, both_write: bool) -> (Severity, Distance, bool) {
        (hazard.severity(), distance, both_write)
    }

    pub fn both_write(&self) -> bool {
        self.earlier.operation.writes() && self.later.operation.writes()
    }
}
