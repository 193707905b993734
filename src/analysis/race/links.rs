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

/// What one thread knows of others. Barriers pool all three, since the textbook lets one thread fence and another signal.
#[derive(Clone, Default)]
pub(super) struct ThreadClocks {
    /// What is ordered before it.
    pub known: Clock,
    /// What its atomic reads have found released. Its next fence makes that known.
    pub seen: Scoped,
    /// What it knew at its last fence. Its atomic writes release that.
    pub fenced: Scoped,
}

impl ThreadClocks {
    pub fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        self.seen.join(&other.seen);
        self.fenced.join(&other.fenced);
    }
}

/// What has been released through each 4-byte word of one memory space.
#[derive(Default)]
pub(super) struct Released(FxHashMap<u64, Chain>);

/// The releases since the last store to a word.
#[derive(Default)]
struct Chain {
    far: Clock,
    /// By the block that released it.
    near: FxHashMap<u32, Clock>,
}

/// An atomic or volatile access, as far as releases go.
#[derive(Clone, Copy)]
pub(super) struct Signal {
    pub address: u64,
    pub bytes: u32,
    pub block: u32,
    pub scope: Scope,
}

impl Released {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn read(&self, signal: Signal) -> Scoped {
        let mut found = Scoped::default();
        for chain in signal.words().filter_map(|word| self.0.get(&word)) {
            chain.near.get(&signal.block).into_iter().for_each(|near| found.near.join(near));
            if signal.scope == Scope::Device {
                found.far.join(&chain.far);
            }
        }
        found
    }

    /// A read-modify-write `continues` the chain. So does a store of part of a word, for the sake of the other parts.
    pub fn write(&mut self, signal: Signal, given: &Scoped, continues: bool) {
        for word in signal.words() {
            if !continues && signal.bytes >= 4 {
                self.0.remove(&word);
            }
            if !given.near.is_empty() {
                let chain = self.0.entry(word).or_default();
                chain.near.entry(signal.block).or_default().join(&given.near);
                if signal.scope == Scope::Device {
                    chain.far.join(&given.far);
                }
            }
        }
    }
}

impl Signal {
    fn words(self) -> std::ops::Range<u64> {
        self.address / 4..(self.address + u64::from(self.bytes)).div_ceil(4)
    }
}
