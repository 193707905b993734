//! The ordering model within a launch, and every exemption from it. Nothing outside this file spares a race.
//!
//! # The model
//!
//! It is that of PTX (Lustig, Sahasrabuddhe and Giroux, "A Formal Analysis of the NVIDIA PTX Memory Consistency Model",
//! 2019). Two accesses *conflict* if they touch the same byte and one writes. A conflict is a *race* unless one
//! access happens before the other, or both are atomic and each one's scope includes the other's thread. A `volatile`
//! access counts as a relaxed atomic. One access *happens before* another through a chain of:
//!
//! - the order of one thread's instructions;
//! - a barrier, a `__syncwarp` or a `grid.sync()` that both threads take part in;
//! - a release (a fence and then an atomic write, or a `.release` write) that an acquire sees (an atomic read and then
//!   a fence, or an `.acquire` read), within the scope of both.
//!
//! `timeline` keeps these chains, and `order` asks them about one pair.
//!
//! # Where we are more lenient
//!
//! | Shape | Result | Decided by |
//! |---|---|---|
//! | The first guess of a compare-and-swap that is retried with fresh values | nothing | [`Class::of`] |
//! | The bytes that a retried compare-and-swap leaves as they were | nothing | [`Class::Compared`] |
//! | A load whose value the thread throws away | nothing | [`Class::of`] |
//! | A plain read that guards an atomic which checks again | warning | [`Class::hazard`] |
//! | Plain writes of the same value | warning | [`same_value`] |
//! | The same, if both are `volatile` or inside a library | nothing | [`is_spared`] |
//! | A release that was seen, with no acquire after it | warning | [`Hazard::severity`] |
//! | An access after an atomic on the same word whose result said that it may go on | ordered | [`observes`] |
//! | A shuffle of an `.acquire` result, as in cooperative groups | a `__syncwarp` | `decode/flow` marks it |
//! | In such a kernel, a race within one warp and inside a library | nothing | [`is_spared`] |
//! | A race that lies wholly in a kernel of CUB or Thrust | warning | `program`, which knows who launched it |
//!
//! Barriers also pool fences: one thread may fence, and another signal after the barrier.
//!
//! # Where we are stricter
//!
//! | Shape | Counts as | Decided by |
//! |---|---|---|
//! | A `volatile` read that is not polled, and whose value reaches a store | a plain read | [`Class::of`] |
//! | A `volatile` store to shared memory, in a kernel that polls none | a plain write | [`Class::of`] |
//! | An atomic read of data that a flag announced with no release | an error | `Purpose::behind_flag` |
//! | A read through the read-only cache, outside a library, of bytes that the launch writes | an error, in any order | [`Class::hazard`] |
//!
//! An asynchronous copy makes its accesses twice: when it starts, and when it is waited for. In between, any access
//! that conflicts with it is a race, even one of its own thread. `sim/exec/copies` keeps track of that.
//!
//! # An example
//!
//! ```text
//! 1  tile[t] = in[t];
//! 2  out[t] = tile[63 - t];    // one block of 64 threads, and no barrier
//! ```
//!
//! 1. Warp 0 runs line 1. [`Class::of`] calls it a [`Write`](Class::Write). Its 32 lanes cover two 64-byte chunks of
//!    `tile`, so it leaves two records, each with the warp, the block's time (0), and which lane has which byte.
//! 2. Warp 1 comes to line 2, a [`Read`](Class::Read) of those bytes. Each chunk compares the new record with those that
//!    overlap it. [`Class::hazard`] says that a write and a read may not go unordered.
//! 3. `order` sees two warps of one block, so it asks whether the write's time is before the block's last barrier.
//!    There has been none, and no clock holds a release either, so the pair is a clash.
//! 4. [`is_spared`] has no rule for it, and `report` counts it under lines 1 and 2.
//!
//! A `__syncthreads()` between the lines would move the block's time to 1, and step 3 would find the pair ordered.

use crate::finding::{Distance, Hazard};
use crate::sim::kernel::{Kernel, MemoryOp, Op, Scope, Strength};
use crate::sim::observer::{Access, Region};

/// The sorts of access that the rules tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Read,
    /// A read that decides whether to try an atomic.
    Guard,
    /// A read through the read-only cache, which the launch's own writes need not reach.
    CachedRead,
    /// What a retried compare-and-swap does to all its bytes. Only those that it changes count as written, so that it
    /// can stand in for an atomic on a part of the word.
    Compared,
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
    /// `None` for an access that cannot do harm. `consumed` says that a speculative load's value is being used.
    #[inline]
    pub fn of(kernel: &Kernel, access: &Access<'_>, consumed: bool) -> Option<Self> {
        let Access { op, region, subwarp, .. } = *access;
        let uses = op.purpose.uses;
        if uses.is_guess() || op.purpose.speculative && !consumed {
            return None;
        }
        let scope = match op.strength {
            Strength::Plain => None,
            Strength::Volatile if !op.writes() && uses.stored && !uses.polled => None,
            Strength::Volatile if op.writes() && region == Region::Shared && !kernel.polls_shared => None,
            Strength::Atomic(scope) if region == Region::Global => Some(scope),
            Strength::Atomic(_) | Strength::Volatile => Some(Scope::Device),
        };
        Some(match (scope, op.writes()) {
            (Some(Scope::Device), true) => Self::AtomicWrite,
            (Some(Scope::Device), false) => Self::AtomicRead,
            (Some(Scope::Block), true) => Self::BlockWrite,
            (Some(Scope::Block), false) => Self::BlockRead,
            (None, true) => Self::Write,
            (None, false) if op.cached && !is_in_library(&kernel.ops[subwarp.pc as usize]) => Self::CachedRead,
            (None, false) if uses.is_guard() => Self::Guard,
            (None, false) => Self::Read,
        })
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
        if !self.writes() && !other.writes() || either(Self::Compared) {
            None
        } else if either(Self::CachedRead) {
            Some(Hazard::ReadOnlyCache)
        } else if self.is_atomic() && other.is_atomic() {
            (!same_block && (either(Self::BlockRead) || either(Self::BlockWrite))).then_some(Hazard::Scope)
        } else if either(Self::Guard) && (self.is_atomic() || other.is_atomic()) {
            Some(Hazard::Guard)
        } else {
            Some(Hazard::Race)
        }
    }
}

/// The bytes on which two unordered accesses only write the same value, given those that the later one `changed`.
#[inline]
pub(super) fn same_value(earlier: Class, later: Class, changed: u64) -> u64 {
    if earlier == Class::Write && later == Class::Write { !changed } else { 0 }
}

/// Whether the atomics that this one has seen on its word come before whatever its thread does there next, as when the
/// last block resets a counter. That takes a decision: a thread that only uses the result cannot know that it was last.
pub(super) fn observes(op: &MemoryOp) -> bool {
    op.polls() && (op.is_flag() || op.purpose.uses.polled || op.purpose.uses.revisits)
}

/// Whether a race between these two operations is meant, and so is not reported at all.
pub(super) fn is_spared(kernel: &Kernel, hazard: Hazard, distance: Distance, ops: [&Op; 2]) -> bool {
    let in_library = ops.iter().all(|op| is_in_library(op));
    let volatile = ops.iter().all(|op| op.memory().is_some_and(|memory| memory.strength == Strength::Volatile));
    // Cooperative groups write one value from many lanes, and their tiles of several warps count on shuffles to keep
    // each warp in step. Their callers can do nothing about either.
    hazard == Hazard::SameValue && (in_library || volatile)
        || in_library && distance == Distance::SameWarp && kernel.has_ordering_shuffles
}

fn is_in_library(op: &Op) -> bool {
    op.at.is_some_and(|at| at.in_library)
}
