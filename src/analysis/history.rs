//! A trace together with what the analysis knows about its events. A replay is made from this.

use std::collections::BTreeMap;

use super::encodings::Encodings;
use super::{Journal, Trace};
use crate::finding::{Element, Location, Thread};

/// All that is recorded of a run. Events go by their index in the trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub trace: Trace,
    /// The pairs of events that the race analysis found unordered, the earlier one first. It compares an access with
    /// only a few of the earlier ones that are alike, so not every such pair is listed.
    pub races: Vec<[usize; 2]>,
    pub remarks: BTreeMap<usize, Remark>,
    /// Whether a recorded launch has a kernel whose reads can be stale under some seeds.
    pub may_read_stale: bool,
    /// The first stale read on each line of the recorded launches, whether or not the trace has it.
    pub stale_reads: Vec<StaleRead>,
    /// How to read the bits at the addresses that the events touch.
    pub encodings: Encodings,
    /// The arrays in global memory that the recorded launches used, by their addresses.
    pub arrays: BTreeMap<u64, GlobalArray>,
    /// Empty unless the run is that of a whole program.
    pub journal: Journal,
}

/// What is unusual about an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remark {
    /// The access ran off its array, so it changed nothing and read nothing defined.
    Outside,
    /// The read got an older value than memory held. The event's `before` and `after` are what it got.
    Stale { newest: u64 },
    /// The block's threads were not all at this barrier. These are the first few that had left the kernel.
    Divergent(Vec<Thread>),
}

/// A read that got an older value than memory held.
#[derive(Clone, Debug)]
pub(crate) struct StaleRead {
    pub launch: u32,
    pub thread: Thread,
    pub place: Location,
    pub element: Element,
}

/// Where an array lies in global memory.
#[derive(Clone, Debug)]
pub(crate) struct GlobalArray {
    pub name: String,
    pub start: u64,
    pub bytes: u64,
    pub element_bytes: u64,
}

impl GlobalArray {
    pub fn address_of(&self, index: usize) -> u64 {
        self.start + index as u64 * self.element_bytes
    }

    /// The index of the element that starts at an address, if one does.
    pub fn index_of(&self, address: u64) -> Option<usize> {
        let offset = address.wrapping_sub(self.start);
        (offset < self.bytes && offset.is_multiple_of(self.element_bytes))
            .then(|| (offset / self.element_bytes) as usize)
    }
}
