//! Weak memory: under some seeds a read may return the value that a word held before its last write.
//!
//! A write is *sure* to be visible to another warp after a barrier of their block, or once the writer has released
//! and the reader has acquired, both after the write and in a scope that holds the two. Until then each read of it is
//! a toss of a coin. The first read that does get the new value makes it visible to everybody, so no thread ever sees
//! time go backwards, and one that spins gets there.
//!
//! This allows less than the PTX memory model does, and never more:
//!
//! - A fence counts for its whole warp, and towards other blocks for its whole block, whatever flags were seen.
//! - Only the last write of a word can be late, and it arrives everywhere at once. So message passing and store
//!   buffering can go wrong, while load buffering and "independent reads of independent writes" cannot.
//! - Atomics, vector accesses and the code of cooperative groups, CUB and Thrust always see the newest value.

use rustc_hash::FxHashMap;

use super::kernel::Scope;
use super::observer::Subwarp;

/// With more late writes than this, all of them arrive.
const MOST_LATE_WRITES: usize = 1 << 16;

/// The step at which something last happened, or 0.
type Step = u64;

/// A 4-byte word of global memory, or of one block's shared memory.
type Word = (Option<u32>, u64);

/// The bytes of one access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    /// The block, if they are in its shared memory.
    pub block: Option<u32>,
    pub address: u64,
    pub bytes: u32,
}

/// A write that other warps need not have seen.
struct LateWrite {
    place: Place,
    before: u64,
    block: u32,
    warp: u32,
    step: Step,
}

#[derive(Clone, Copy, Default)]
struct Fences {
    released: Step,
    acquired: Step,
}

/// The late writes of one launch.
#[derive(Default)]
pub(super) struct WeakMemory {
    /// Whether a release is enough, as if every thread acquired before each read.
    assumes_acquires: bool,
    /// By their first word.
    late: FxHashMap<Word, LateWrite>,
    /// Those of any scope, by block and warp.
    warp_fences: FxHashMap<(u32, u32), Fences>,
    /// Those of the device's scope, by block.
    block_fences: FxHashMap<u32, Fences>,
    barriers: FxHashMap<u32, Step>,
}

impl WeakMemory {
    pub fn new(assumes_acquires: bool) -> Self {
        Self { assumes_acquires, ..Self::default() }
    }

    pub fn release(&mut self, by: Subwarp, scope: Scope, step: Step) {
        self.fences_of(by, scope).for_each(|fences| fences.released = step);
    }

    pub fn acquire(&mut self, by: Subwarp, scope: Scope, step: Step) {
        self.fences_of(by, scope).for_each(|fences| fences.acquired = step);
    }

    /// All that a block has written up to this step is visible within it.
    pub fn barrier(&mut self, block: u32, step: Step) {
        self.barriers.insert(block, step);
    }

    /// A write has replaced the value `before`, which others may go on reading for a while.
    pub fn write_late(&mut self, by: Subwarp, place: Place, before: u64, step: Step) {
        if self.late.len() >= MOST_LATE_WRITES {
            self.late.clear();
        }
        self.arrive(place);
        let write = LateWrite { place, before, block: by.block.id.0, warp: by.warp, step };
        self.late.insert((place.block, place.address / 4), write);
    }

    /// The older value that a read gets, if it may get one and `toss` says so.
    pub fn read(&mut self, by: Subwarp, place: Place, toss: impl FnOnce() -> bool) -> Option<u64> {
        match self.late.get(&(place.block, place.address / 4)).filter(|write| write.place == place) {
            Some(write) if self.is_visible(write, by) => return None,
            Some(write) if toss() => return Some(write.before),
            _ => self.arrive(place),
        }
        None
    }

    /// Makes the newest value of these bytes visible to everybody.
    pub fn arrive(&mut self, Place { block, address, bytes }: Place) {
        // The first of these words may be the second half of an 8-byte write.
        let straddles = |write: &LateWrite| write.place.address + u64::from(write.place.bytes) > address;
        if self.late.get(&(block, address / 8 * 2)).is_some_and(straddles) {
            self.late.remove(&(block, address / 8 * 2));
        }
        for word in address / 4..(address + u64::from(bytes)).div_ceil(4) {
            self.late.remove(&(block, word));
        }
    }

    fn is_visible(&self, write: &LateWrite, reader: Subwarp) -> bool {
        let (block, warp) = (reader.block.id.0, reader.warp);
        let pair = |writer: Option<&Fences>, reader: Option<&Fences>| {
            writer.is_some_and(|it| it.released > write.step)
                && (self.assumes_acquires || reader.is_some_and(|it| it.acquired > write.step))
        };
        if block != write.block {
            return pair(self.block_fences.get(&write.block), self.block_fences.get(&block));
        }
        warp == write.warp
            || self.barriers.get(&block).is_some_and(|&step| step >= write.step)
            || pair(self.warp_fences.get(&(block, write.warp)), self.warp_fences.get(&(block, warp)))
    }

    fn fences_of(&mut self, by: Subwarp, scope: Scope) -> impl Iterator<Item = &mut Fences> {
        let of_block = (scope == Scope::Device).then(|| self.block_fences.entry(by.block.id.0).or_default());
        of_block.into_iter().chain([self.warp_fences.entry((by.block.id.0, by.warp)).or_default()])
    }
}
