//! Atomics on global memory that a draft puts off. No thread looks at their results, so only their order has to be kept.

use super::Spoiled;
use crate::ptx::Type;
use crate::sim::Memory;
use crate::sim::alu::{Int, atomic_add};
use crate::sim::atomic::updated;
use crate::sim::kernel::Update;
use crate::sim::words::{read, replace};

/// A launch that makes more atomics than this is not drafted.
const MOST: f64 = 32e6;

pub(in crate::sim) struct Updates {
    most: usize,
    batches: Vec<Batch>,
    /// Each atomic's position and operand. One of 64 bits has the upper half of its operand in a second pair.
    pairs: Vec<[u32; 2]>,
}

/// Atomics of one sort that follow each other.
struct Batch {
    sort: (usize, Update, Type),
    /// Of pairs.
    count: usize,
}

impl Updates {
    /// For a draft that has this share of the launch's blocks.
    pub(super) fn new(share: f64) -> Self {
        Self { most: (MOST * share) as usize, batches: Vec::new(), pairs: Vec::new() }
    }

    /// Adds atomics on an allocation, each with its position there and its operand.
    pub fn add(
        &mut self,
        sort: (usize, Update, Type),
        atomics: impl Iterator<Item = (u64, u64)>,
    ) -> Result<(), Spoiled> {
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
        if self.pairs.len() > self.most { Err(Spoiled) } else { Ok(()) }
    }

    pub(super) fn apply(&self, memory: &mut Memory) {
        let mut rest = &self.pairs[..];
        for &Batch { sort: (allocation, update, ty), count } in &self.batches {
            let (data, int) = (&mut memory.allocations[allocation].bytes_mut().data, Int::of(ty));
            let pairs = rest.split_off(..count).unwrap_or_default();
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

    pub(super) fn size(&self) -> usize {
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
