//! Atomics on global memory that a draft puts off. No thread looks at their results, so only their order has to be kept.

use std::ops::Range;

use crate::ptx::Type;
use crate::sim::Memory;
use crate::sim::alu::{Int, atomic_add};
use crate::sim::atomic::updated;
use crate::sim::kernel::Update;
use crate::sim::words::{read, replace};

/// The allocation that atomics go to, what they do, and their type.
pub(super) type Sort = (usize, Update, Type);

#[derive(Default)]
pub(super) struct Updates {
    batches: Vec<Batch>,
    /// Each atomic's position and operand. One of 64 bits has the upper half of its operand in a second pair.
    pairs: Vec<[u32; 2]>,
}

/// Atomics of one sort that follow each other.
struct Batch {
    sort: Sort,
    /// Of pairs.
    count: usize,
}

impl Updates {
    pub fn add(&mut self, sort: Sort, atomics: impl Iterator<Item = (u64, u64)>) {
        let (before, is_wide) = (self.pairs.len(), sort.2.bytes() > 4);
        for (position, operand) in atomics {
            self.pairs.push([position as u32, operand as u32]);
            if is_wide {
                self.pairs.push([0, (operand >> 32) as u32]);
            }
        }
        let count = self.pairs.len() - before;
        match self.batches.last_mut() {
            Some(last) if last.sort == sort => last.count += count,
            _ => self.batches.push(Batch { sort, count }),
        }
    }

    fn by_batch(&self) -> impl Iterator<Item = (Sort, &[[u32; 2]])> {
        let mut rest = &self.pairs[..];
        self.batches.iter().map(move |batch| (batch.sort, rest.split_off(..batch.count).unwrap_or_default()))
    }

    /// The bytes of each allocation that they change.
    pub fn targets(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.by_batch().flat_map(|((allocation, _, ty), pairs)| {
            let (bytes, positions) = (ty.bytes() as usize, pairs.iter().map(|&[at, _]| at as usize));
            positions.step_by(bytes.div_ceil(4)).map(move |at| (allocation, at..at + bytes))
        })
    }

    pub fn apply(&self, memory: &mut Memory) {
        for ((allocation, update, ty), pairs) in self.by_batch() {
            let (data, int) = (&mut memory.allocations[allocation].bytes_mut().data, Int::of(ty));
            let any = |old, operand| updated(update, ty, int, [old, operand, 0], true);
            // A short loop lets the processor wait for many cache misses at once, so sums have their own.
            match (update, ty, ty.bytes()) {
                (Update::Add, Type::Float(32), _) => {
                    each::<4>(data, pairs, |old, more| atomic_add(Type::Float(32), old, more, true))
                }
                (Update::Add, _, 4) if !ty.is_float() => each::<4>(data, pairs, u64::wrapping_add),
                (.., 2) => each::<2>(data, pairs, any),
                (.., 4) => each::<4>(data, pairs, any),
                _ => each::<8>(data, pairs, any),
            }
        }
    }

    pub fn size(&self) -> usize {
        size_of_val(&self.pairs[..])
    }
}

fn each<const N: usize>(data: &mut [u8], pairs: &[[u32; 2]], new: impl Fn(u64, u64) -> u64) {
    for atomic in pairs.chunks_exact(N.div_ceil(4)) {
        let operand = atomic.iter().rev().fold(0, |high, [_, low]| high << 32 | u64::from(*low));
        let at = atomic[0][0] as usize;
        replace::<N>(data, at, new(read::<N>(data, at), operand));
    }
}
