//! A sparse vector clock: which accesses of other threads are known to have come first.
//!
//! Clocks are handed from thread to thread through fences and atomics, and each hand-over adds little. So a clock is an
//! immutable trie, and a join shares every branch that it does not change.

use std::sync::Arc;

use crate::sim::lanes::{LANES, Lane};
use crate::sim::scramble;

/// A moment in one block. It moves on whenever threads of that block synchronise or write atomically.
pub(super) type Time = u32;

/// For each lane of a warp, the time before which its accesses are known.
pub(super) type Times = [Time; LANES];

/// A warp's number in its launch. The low bits number it within its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct WarpId(pub u32);

/// Whose accesses an entry of a clock speaks of.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Block(u32),
    Warp(WarpId),
    /// Only a warp's atomics on the 4-byte word around this address.
    Atomics(WarpId, u64),
}

impl Key {
    fn path(self) -> u64 {
        scramble(match self {
            Self::Block(block) => u64::from(block) | 1 << 32,
            Self::Warp(warp) => warp.0.into(),
            Self::Atomics(warp, address) => scramble(address / 4) ^ u64::from(warp.0),
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct Clock(Option<Arc<Node>>);

enum Node {
    Leaf(u64, Box<Times>),
    Fork([Clock; FANOUT]),
}

const FANOUT_BITS: u32 = 2;
const FANOUT: usize = 1 << FANOUT_BITS;

fn branch(path: u64, depth: u32) -> usize {
    (path >> (depth * FANOUT_BITS)) as usize % FANOUT
}

impl Clock {
    pub fn of(key: Key, times: Times) -> Self {
        Self(Some(Arc::new(Node::Leaf(key.path(), Box::new(times)))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether what this lane did at `time` is known.
    pub fn covers(&self, key: Key, lane: Lane, time: Time) -> bool {
        let (mut clock, mut depth, path) = (self, 0, key.path());
        loop {
            match clock.0.as_deref() {
                None => return false,
                Some(Node::Leaf(theirs, times)) => return *theirs == path && time < times[lane.index()],
                Some(Node::Fork(branches)) => (clock, depth) = (&branches[branch(path, depth)], depth + 1),
            }
        }
    }

    /// Learns all that `other` knows.
    pub fn join(&mut self, other: &Self) {
        if !other.is_empty() {
            *self = self.joined(other, 0);
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// One of the two themselves wherever that is enough, so that later joins stop there.
    fn joined(&self, other: &Self, depth: u32) -> Self {
        match (self.0.as_deref(), other.0.as_deref()) {
            _ if self.is(other) => self.clone(),
            (_, None) => self.clone(),
            (None, _) => other.clone(),
            (Some(Node::Leaf(path, ours)), Some(Node::Leaf(same, theirs))) if path == same => {
                let latest: Times = std::array::from_fn(|lane| ours[lane].max(theirs[lane]));
                match (latest == **ours, latest == **theirs) {
                    (_, true) => other.clone(),
                    (true, _) => self.clone(),
                    _ => Self(Some(Arc::new(Node::Leaf(*path, Box::new(latest))))),
                }
            }
            _ => {
                let (ours, theirs) = (self.branches(depth), other.branches(depth));
                let both: [Self; FANOUT] = std::array::from_fn(|at| ours[at].joined(theirs[at], depth + 1));
                let same_as = |side: [&Self; FANOUT]| both.iter().zip(side).all(|(new, old)| new.is(old));
                match (same_as(ours), same_as(theirs)) {
                    (_, true) => other.clone(),
                    (true, _) => self.clone(),
                    _ => Self(Some(Arc::new(Node::Fork(both)))),
                }
            }
        }
    }

    /// A leaf counts as a fork that holds only itself.
    fn branches(&self, depth: u32) -> [&Self; FANOUT] {
        std::array::from_fn(|at| match self.0.as_deref() {
            Some(Node::Fork(branches)) => &branches[at],
            Some(Node::Leaf(path, _)) if branch(*path, depth) == at => self,
            _ => &Self(None),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warps(range: std::ops::Range<u32>, time: Time) -> Clock {
        let mut clock = Clock::default();
        range.for_each(|warp| clock.join(&Clock::of(Key::Warp(WarpId(warp)), [time; LANES])));
        clock
    }

    #[test]
    fn a_join_knows_the_later_time_of_each_key() {
        let mut clock = warps(0..300, 5);
        clock.join(&warps(200..500, 9));
        let known = |warp| (0..20).filter(|&time| clock.covers(Key::Warp(WarpId(warp)), Lane::new(3), time)).count();
        assert_eq!([0, 199, 200, 299, 499, 500].map(known), [5, 5, 9, 9, 9, 0]);
        assert!(!clock.covers(Key::Block(0), Lane::new(3), 0));
    }

    #[test]
    fn a_join_that_adds_nothing_allocates_nothing() {
        let all = warps(0..100, 5);
        let mut joined = all.clone();
        joined.join(&warps(10..20, 4));
        assert!(joined.is(&all));
    }
}
