//! A draft's own copy of each 64-byte chunk that its blocks touch in the arrays that the launch writes.

use rustc_hash::FxHashMap;

use super::Spoiled;
use crate::sim::bytes::Bytes;
use crate::sim::kernel::MemoryOp;
use crate::sim::lanes::{LaneMask, Row};

pub(super) const CHUNK_BYTES: usize = 64;

#[derive(Default)]
pub(in crate::sim) struct Chunks {
    /// The copies, in the order of `all`.
    pub bytes: Bytes,
    all: Vec<Chunk>,
    indices: FxHashMap<Place, u32>,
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
    pub from: usize,
    pub length: u32,
}

impl Chunks {
    /// Notes a block's access to an allocation, and turns its lanes' positions there into positions in the copies.
    pub fn redirect(
        &mut self,
        (allocation, original): (usize, &Bytes),
        (block, lanes): (u32, LaneMask),
        op: &MemoryOp,
        positions: &mut Row,
    ) -> Result<(), Spoiled> {
        // An access is aligned to its size, so it lies in one chunk.
        let (span, chunk_bytes) = (u64::MAX >> (64 - op.bytes()), CHUNK_BYTES as u64);
        let mut rest = lanes;
        while let Some(first) = rest.first() {
            let number = positions[first] / chunk_bytes;
            let index = self.index_of(Place { allocation: allocation as u32, number: number as u32 }, original);
            let (mut touched, start) = (0, (index * CHUNK_BYTES) as u64);
            for lane in rest {
                let within = positions[lane] ^ (number * chunk_bytes);
                if within >= chunk_bytes {
                    break;
                }
                touched |= span << within;
                positions[lane] = start | within;
                rest.0 &= rest.0.wrapping_sub(1);
            }
            self.all[index].claim(block, if op.writes() { [0, touched] } else { [touched, 0] })?;
        }
        Ok(())
    }

    #[inline]
    fn index_of(&mut self, place: Place, original: &Bytes) -> usize {
        *self.indices.entry(place).or_insert_with(|| {
            let start = place.number as usize * CHUNK_BYTES;
            self.bytes.append::<CHUNK_BYTES>(original, start);
            self.all.push(Chunk { place, block: 0, current: [0; 2], earlier: [0; 2] });
            self.all.len() as u32 - 1
        }) as usize
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = (Place, Claim)> {
        self.all.iter().map(|chunk| (chunk.place, both(chunk.current, chunk.earlier)))
    }

    /// The copies, and the parts of them that were written.
    pub(super) fn into_written(self) -> (Bytes, Vec<Stretch>) {
        let mut stretches = Vec::<Stretch>::new();
        for (index, (Place { allocation, number }, [_, mut written])) in self.claims().enumerate() {
            while written != 0 {
                let skipped = written.trailing_zeros();
                let length = (written >> skipped).trailing_ones();
                written &= u64::MAX.unbounded_shl(skipped + length);
                let (to, from) = (number * CHUNK_BYTES as u32 + skipped, index * CHUNK_BYTES + skipped as usize);
                match stretches.last_mut() {
                    Some(last) if last.ends_at(allocation, to, from) => last.length += length,
                    _ => stretches.push(Stretch { allocation, to, from, length }),
                }
            }
        }
        (self.bytes, stretches)
    }
}

impl Chunk {
    #[inline]
    fn claim(&mut self, block: u32, claim: Claim) -> Result<(), Spoiled> {
        if std::mem::replace(&mut self.block, block) != block {
            self.earlier = both(self.earlier, std::mem::take(&mut self.current));
        }
        self.current = both(self.current, claim);
        if conflict(self.earlier, claim) { Err(Spoiled) } else { Ok(()) }
    }
}

impl Stretch {
    fn ends_at(&self, allocation: u32, to: u32, from: usize) -> bool {
        (self.allocation, self.to.checked_add(self.length), self.from + self.length as usize)
            == (allocation, Some(to), from)
    }
}
