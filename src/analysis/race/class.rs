//! The sorts of access, and which pairs of them may not go unordered.

use crate::finding::Hazard;
use crate::sim::kernel::{Idiom, MemoryOp, Scope, Strength};
use crate::sim::observer::Region;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Read,
    /// A read that is the first guess of a compare-and-swap loop.
    Seed,
    /// A read that decides whether to try an atomic.
    Guard,
    Write,
    /// A write whose value has since been replaced.
    Overwritten,
    AtomicRead,
    AtomicWrite,
    /// Atomic only towards the threads of its own block.
    BlockRead,
    BlockWrite,
}

impl Class {
    pub fn of(op: &MemoryOp, region: Region) -> Self {
        let scope = match (op.strength, region) {
            (Strength::Atomic(scope), Region::Global) => Some(scope),
            (Strength::Atomic(_), _) | (Strength::Volatile, Region::Global) => Some(Scope::Device),
            _ => None,
        };
        match (scope, op.writes(), op.idiom) {
            (Some(Scope::Device), true, _) => Self::AtomicWrite,
            (Some(Scope::Device), false, _) => Self::AtomicRead,
            (Some(Scope::Block), true, _) => Self::BlockWrite,
            (Some(Scope::Block), false, _) => Self::BlockRead,
            (None, true, _) => Self::Write,
            (None, false, Some(Idiom::SeedsLoop)) => Self::Seed,
            (None, false, Some(Idiom::GuardsAtomic)) => Self::Guard,
            (None, false, None) => Self::Read,
        }
    }

    #[inline]
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Overwritten) || self.is_atomic_write()
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::BlockRead) || self.is_atomic_write()
    }

    #[inline]
    pub fn is_atomic_write(self) -> bool {
        matches!(self, Self::AtomicWrite | Self::BlockWrite)
    }

    /// What it would mean for the two to be unordered.
    #[inline]
    pub fn hazard(self, other: Self, same_block: bool) -> Option<Hazard> {
        let either = |class| self == class || other == class;
        if !self.writes() && !other.writes() {
            None
        } else if self.is_atomic() && other.is_atomic() {
            (!same_block && (either(Self::BlockRead) || either(Self::BlockWrite))).then_some(Hazard::Scope)
        } else if !self.is_atomic() && !other.is_atomic() {
            Some(Hazard::Race)
        } else if either(Self::Seed) {
            None
        } else {
            Some(if either(Self::Guard) { Hazard::Guard } else { Hazard::Race })
        }
    }
}
