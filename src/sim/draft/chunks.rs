//! A draft's own copy of each 64-byte chunk that its blocks touch in the arrays that the launch writes.
//!
//! Most are only written, so a copy gets the original's bytes only when it is first read.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Spoiled;
use crate::sim::bytes::Bytes;
use crate::sim::kernel::MemoryOp;
use crate::sim::lanes::{LANES, LaneMask, Row, UpTo, vectorised};
use crate::sim::words::runs_of_ones;

const CHUNK_BYTES: usize = 64;
const GROUP: usize = 4;

#[derive(Default)]
pub(in crate::sim) struct Chunks {
    /// The copies, in the order of `all`.
    pub bytes: Bytes,
    all: Vec<Chunk>,
    /// For each group of neighbouring chunks, where they are in `all`.
    indices: FxHashMap<Place, [Option<u32>; GROUP]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub allocation: u32,
    /// Counted in chunks.
    pub number: u32,
}

struct Chunk {
    place: Place,
    /// The last block to touch it, and what that block did.
    block: u32,
    current: Claim,
    /// What the blocks before that one did.
    earlier: Claim,
}

/// A bit for each byte of a chunk that was read, and for each that was written.
pub(super) type Claim = [u64; 2];

pub(super) fn conflict([read, written]: Claim, [other_read, other_written]: Claim) -> bool {
    written & (other_read | other_written) | read & other_written != 0
}

pub(super) fn both(one: Claim, other: Claim) -> Claim {
    [one[0] | other[0], one[1] | other[1]]
}

/// Written bytes that lie together, both in a draft and in their allocation.
pub(super) struct Stretch {
    pub allocation: u32,
    pub to: u32,
    from: usize,
    pub length: u32,
}

impl Chunks {
    /// Notes a block's access to an allocation, and turns its lanes' positions there into positions in the copies.
    /// Says whether the access [stands apart](crate::sim::observer::Access::stands_apart).
    pub fn redirect(
        &mut self,
        (allocation, original): (usize, &Bytes),
        (block, lanes): (u32, LaneMask),
        op: &MemoryOp,
        positions: &mut Row,
    ) -> Result<bool, Spoiled> {
        let (mut rest, mut stands_apart) = (lanes, true);
        while let Some(first) = rest.first() {
            let number = positions[first] / CHUNK_BYTES as u64;
            let index = self.index_of(Place { allocation: allocation as u32, number: number as u32 });
            if !op.writes() {
                self.fill(index, original);
            }
            let (moved, touched) = move_lanes(positions, rest, op.bytes(), [number, index as u64]);
            let lanes_meet = op.writes() && touched.count_ones() != moved.count() * op.bytes();
            let is_new = self.all[index].claim(block, if op.writes() { [0, touched] } else { [touched, 0] })?;
            stands_apart &= is_new && !lanes_meet;
            rest -= moved;
        }
        Ok(stands_apart)
    }

    #[inline]
    fn index_of(&mut self, place: Place) -> usize {
        let group = self.indices.entry(Place { number: place.number / GROUP as u32, ..place }).or_default();
        *group[place.number as usize % GROUP].get_or_insert_with(|| {
            self.bytes.grow::<CHUNK_BYTES>();
            self.all.push(Chunk { place, block: 0, current: [0; 2], earlier: [0; 2] });
            self.all.len() as u32 - 1
        }) as usize
    }

    /// Copies the bytes that the draft has not written from the original, if this is the chunk's first read.
    #[inline]
    fn fill(&mut self, index: usize, original: &Bytes) {
        let Chunk { place, current, earlier, .. } = self.all[index];
        let ([0, written], start) = (both(current, earlier), place.number as usize * CHUNK_BYTES) else { return };
        let existing = u64::MAX >> CHUNK_BYTES.saturating_sub(original.len() - start);
        for (skipped, length) in runs_of_ones(existing & !written) {
            let from = start + skipped as usize;
            self.bytes.copy(index * CHUNK_BYTES + skipped as usize, original, from..from + length as usize);
        }
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = (Place, Claim)> {
        self.all.iter().map(|chunk| (chunk.place, both(chunk.current, chunk.earlier)))
    }

    /// The copies, and the parts of them that were written.
    pub(super) fn into_written(mut self) -> (Bytes, Vec<Stretch>) {
        let mut stretches = Vec::<Stretch>::new();
        for (index, (Place { allocation, number }, [_, written])) in self.claims().enumerate() {
            for (skipped, length) in runs_of_ones(written) {
                let (to, from) = (number * CHUNK_BYTES as u32 + skipped, index * CHUNK_BYTES + skipped as usize);
                match stretches.last_mut() {
                    Some(last) if last.ends_at(allocation, to, from) => last.length += length,
                    _ => stretches.push(Stretch { allocation, to, from, length }),
                }
            }
        }
        if stretches.iter().all(|stretch| self.bytes.is_defined(stretch.source())) {
            self.bytes.forget_poison();
        }
        (self.bytes, stretches)
    }
}

vectorised! {
    /// Moves those of `lanes` that are in one chunk to another. Gives them, and the bytes of the chunk that they touch.
    fn move_lanes(positions: &mut Row, lanes: LaneMask, bytes: u32, [from, to]: [u64; 2]) -> (LaneMask, u64) {
        // An access is aligned to its size, so it lies in one chunk.
        let (span, chunk_bytes, mut touched) = (u64::MAX >> (64 - bytes), CHUNK_BYTES as u64, 0);
        let moved = lanes & LaneMask::of(|lane| positions.0[lane] / chunk_bytes == from);
        for lane in UpTo::<LANES> {
            let is_moved = (u64::from(moved.0) >> lane & 1).wrapping_neg();
            touched |= span << (positions.0[lane] % chunk_bytes) & is_moved;
            positions.0[lane] ^= ((from ^ to) * chunk_bytes) & is_moved;
        }
        (moved, touched)
    }
}

impl Chunk {
    /// Says whether the claim is free of conflicts with the block's own earlier ones.
    #[inline]
    fn claim(&mut self, block: u32, claim: Claim) -> Result<bool, Spoiled> {
        if std::mem::replace(&mut self.block, block) != block {
            self.earlier = both(self.earlier, std::mem::take(&mut self.current));
        }
        let before = self.current;
        self.current = both(before, claim);
        if conflict(self.earlier, claim) { Err(Spoiled) } else { Ok(!conflict(before, claim)) }
    }
}

impl Stretch {
    /// Where it lies in the draft.
    pub fn source(&self) -> Range<usize> {
        self.from..self.from + self.length as usize
    }

    fn ends_at(&self, allocation: u32, to: u32, from: usize) -> bool {
        (self.allocation, self.to.checked_add(self.length), self.source().end) == (allocation, Some(to), from)
    }
}
