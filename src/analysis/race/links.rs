//! Release and acquire: what threads learn of each other through fences and atomics.

use rustc_hash::FxHashMap;

use super::clock::Clock;
use crate::sim::kernel::Scope;

/// A clock for each scope: what counts within the block, and what counts across the device.
#[derive(Clone, Default)]
pub(super) struct Scoped {
    pub near: Clock,
    pub far: Clock,
}

impl Scoped {
    /// The same knowledge for every thread in `scope`.
    pub fn within(scope: Scope, clock: Clock) -> Self {
        Self { far: if scope == Scope::Device { clock.clone() } else { Clock::default() }, near: clock }
    }

    pub fn join(&mut self, other: &Self) {
        self.near.join(&other.near);
        self.far.join(&other.far);
    }

    /// Adds to `known` the part that an acquire of this scope takes in.
    pub fn acquire_into(&self, known: &mut Clock, scope: Scope) {
        known.join(&self.near);
        if scope == Scope::Device {
            known.join(&self.far);
        }
    }
}

/// One thread's ties to others. Barriers pool all three, since the textbook lets one thread fence and another signal.
#[derive(Clone, Default)]
pub(super) struct Links {
    /// What is ordered before it.
    pub known: Clock,
    /// What its atomic reads have found released. Its next fence makes that known.
    pub seen: Scoped,
    /// What it knew at its last fence. Its atomic writes release that.
    pub fenced: Scoped,
}

impl Links {
    pub fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        self.seen.join(&other.seen);
        self.fenced.join(&other.fenced);
    }
}

/// What has been released through each 4-byte word.
#[derive(Default)]
pub(super) struct Released(FxHashMap<u64, Clock>);

impl Released {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn at(&self, address: u64, bytes: u32) -> Clock {
        let mut all = Clock::default();
        words(address, bytes).filter_map(|word| self.0.get(&word)).for_each(|clock| all.join(clock));
        all
    }

    /// A read-modify-write continues the chain of releases. So does a store of part of a word, for the other parts.
    pub fn write(&mut self, address: u64, bytes: u32, clock: &Clock, continues: bool) {
        for word in words(address, bytes) {
            if !continues && bytes >= 4 {
                self.0.remove(&word);
            }
            if !clock.is_empty() {
                self.0.entry(word).or_default().join(clock);
            }
        }
    }
}

fn words(address: u64, bytes: u32) -> std::ops::Range<u64> {
    address / 4..(address + u64::from(bytes)).div_ceil(4)
}
