//! A trace together with what the analysis knows about its events. A replay is made from this.

use std::collections::BTreeMap;

use super::Trace;
use crate::finding::Thread;

/// All that is recorded of a run. Events go by their index in the trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub trace: Trace,
    /// The pairs of events that the race analysis found unordered, the earlier one first. It compares an access with
    /// only a few of the earlier ones that are alike, so not every such pair is listed.
    pub races: Vec<[usize; 2]>,
    pub remarks: BTreeMap<usize, Remark>,
    /// How to read the bits at the addresses that the events touch, where that is known.
    pub encodings: BTreeMap<u64, Encoding>,
    /// The arrays in global memory that the recorded launches used, by their addresses.
    pub arrays: BTreeMap<u64, GlobalArray>,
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

/// What sort of number some bits stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Signed,
    Unsigned,
    Float,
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
