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

/// What one thread knows of others. Barriers pool all of it, since the textbook lets one thread fence and another signal.
#[derive(Clone, Default)]
pub(super) struct ThreadClocks {
    /// What is ordered before it.
    pub known: Clock,
    /// What its atomic reads have found released. Its next fence makes that known.
    pub seen: Scoped,
    /// What it knew at its last fence. Its atomic writes release that.
    pub fenced: Scoped,
    /// What it would know if every flag that it has seen had come with fences.
    pub signalled: Clock,
}

impl ThreadClocks {
    pub fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        self.seen.join(&other.seen);
        self.fenced.join(&other.fenced);
        self.signalled.join(&other.signalled);
    }
}

/// What has been released through each 4-byte word of one memory space.
#[derive(Default)]
pub(super) struct Released {
    chains: FxHashMap<u64, Chain>,
    /// Those that the last store to each word ended, which a stale read still sees.
    ended: FxHashMap<u64, Chain>,
    /// What the writers of each word had done or heard of, whether they released it or not.
    pub signalled: FxHashMap<u64, Clock>,
}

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
        self.chains.clear();
        self.ended.clear();
        self.signalled.clear();
    }

    pub fn read(&self, signal: Signal, stale: bool) -> Scoped {
        let mut found = Scoped::default();
        let chains = |word| self.chains.get(&word).into_iter().chain(self.ended.get(&word).filter(|_| stale));
        for chain in signal.words().flat_map(chains) {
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
            if !continues
                && signal.bytes >= 4
                && let Some(chain) = self.chains.remove(&word)
            {
                self.ended.insert(word, chain);
            }
            if !given.near.is_empty() {
                let chain = self.chains.entry(word).or_default();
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
