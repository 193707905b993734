//! Atomics on global memory that a draft puts off. No thread looks at their results, so only their order has to be kept.

use super::Spoiled;
use crate::ptx::Type;
use crate::sim::kernel::Update;
use crate::sim::{Memory, atomic};

/// A launch that makes more atomics than this is not drafted.
const MOST: f64 = 32e6;

pub(in crate::sim) struct Updates {
    most: usize,
    batches: Vec<Batch>,
    positions: Vec<u32>,
    operands: Vec<u64>,
}

/// Atomics of one sort that follow each other.
struct Batch {
    sort: (usize, Update, Type),
    count: usize,
}

impl Updates {
    /// For a draft that has this share of the launch's blocks.
    pub(super) fn new(share: f64) -> Self {
        Self { most: (MOST * share) as usize, batches: Vec::new(), positions: Vec::new(), operands: Vec::new() }
    }

    /// Adds atomics on an allocation, each with its position there and its operand.
    pub fn add(
        &mut self,
        sort: (usize, Update, Type),
        atomics: impl Iterator<Item = (u64, u64)>,
    ) -> Result<(), Spoiled> {
        let before = self.positions.len();
        for (position, operand) in atomics {
            self.positions.push(position as u32);
            self.operands.push(operand);
        }
        let count = self.positions.len() - before;
        match self.batches.last_mut() {
            Some(last) if last.sort == sort => last.count += count,
            _ => self.batches.push(Batch { sort, count }),
        }
        if self.positions.len() > self.most { Err(Spoiled) } else { Ok(()) }
    }

    pub(super) fn apply(&self, memory: &mut Memory) {
        let mut atomics = self.positions.iter().map(|&at| at as usize).zip(self.operands.iter().copied());
        for &Batch { sort: (allocation, update, ty), count } in &self.batches {
            let data = &mut memory.allocations[allocation].bytes_mut().data;
            atomic::apply_all(update, ty, data, atomics.by_ref().take(count));
        }
    }

    pub(super) fn size(&self) -> usize {
        size_of_val(&self.positions[..]) + size_of_val(&self.operands[..])
    }
}
