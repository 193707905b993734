//! Runs only some blocks of each launch, and keeps what the others left undone from passing for a fault.
//!
//! The blocks that run could have been the first to run on a GPU, so what goes wrong in them is real. Afterwards,
//! whatever the other blocks may have written is *unknown*: poison that is never reported. Later kernels may compute
//! with it, and are cut short if it decides a branch or an address.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::kernel::{Effect, MemoryOp, Strength};
use super::lanes::{LaneMask, Row};
use super::memory::Owner;
use super::{Dim3, Launch, Memory};

pub(super) struct Sample {
    /// The most blocks of a launch that run.
    pub blocks: u32,
    /// What the running launch has done to each allocation, by its start.
    uses: FxHashMap<u64, Use>,
    /// How many launches have run only in part.
    pub partial_launches: u64,
}

#[derive(Default)]
struct Use {
    writes: bool,
    /// The offsets that plain stores wrote. No other block may write them too, so they are known.
    stored: Vec<Range<usize>>,
}

impl Sample {
    pub fn of(blocks: u32) -> Self {
        Self { blocks, uses: FxHashMap::default(), partial_launches: 0 }
    }

    /// The blocks to run, last first, unless that is all of them. Edges come first, as that is where guards matter.
    pub fn choose(&self, grid: Dim3) -> Option<Vec<u32>> {
        let (total, wanted) = (grid.count(), u64::from(self.blocks));
        if total <= wanted {
            return None;
        }
        let along = |size: u32| [0, size - 1, size.saturating_sub(2), 1.min(size - 1), size / 2];
        let mut ranks: Vec<_> = (0..125).map(|index| [index % 5, index / 5 % 5, index / 25]).collect();
        ranks.sort_by_key(|rank| rank.iter().copied().max());
        let edges =
            ranks.iter().map(|&[x, y, z]| along(grid.x)[x] + grid.x * (along(grid.y)[y] + grid.y * along(grid.z)[z]));
        let spread = (0..wanted).map(|index| (index * total / wanted) as u32);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut blocks: Vec<_> =
            edges.chain(spread).filter(|&block| seen.insert(block)).take(wanted as usize).collect();
        blocks.reverse();
        Some(blocks)
    }

    /// Notes an access by some lanes to the allocation at `start`, each at its offset.
    pub fn note(&mut self, start: u64, op: &MemoryOp, lanes: LaneMask, offsets: &Row) {
        let used = self.uses.entry(start).or_default();
        used.writes |= op.writes();
        if !matches!((&op.effect, op.strength), (Effect::Store, Strength::Plain)) {
            return;
        }
        let bytes = op.bytes() as usize;
        for offset in lanes.into_iter().map(|lane| offsets[lane] as usize) {
            match used.stored.last_mut() {
                Some(last) if (last.start..=last.end).contains(&offset) => last.end = last.end.max(offset + bytes),
                _ => used.stored.push(offset..offset + bytes),
            }
        }
    }

    /// Ends a launch. If part of it did not run, all that it could reach becomes unknown, except for what was stored and
    /// for the arrays that it was seen only to read.
    pub fn finish(&mut self, launch: &Launch<'_>, memory: &mut Memory, was_whole: bool) {
        let uses = std::mem::take(&mut self.uses);
        if was_whole {
            return;
        }
        self.partial_launches += 1;
        memory.has_unknowns = true;
        let words = launch.args.iter().flat_map(|arg| arg.as_chunks().0).map(|word| u64::from_le_bytes(*word));
        let passed: Vec<_> = words.filter_map(|word| memory.find(word)).collect();
        for (index, allocation) in memory.allocations.iter_mut().enumerate() {
            let known = match uses.get(&allocation.extent.start.0) {
                Some(used) if used.writes => &used.stored[..],
                None if passed.contains(&index) || allocation.owner == Owner::Variable => &[],
                _ => continue,
            };
            if allocation.owner != Owner::Freed {
                allocation.bytes_mut().poison_all_but(known);
            }
        }
        let lent = memory.allocations.iter().map(|allocation| allocation.bytes()).filter(|bytes| bytes.is_lent());
        lent.for_each(|bytes| memory.show_to_host(bytes, 0..bytes.len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_come_first_and_no_block_comes_twice() {
        let chosen =
            |blocks, x, y| Sample::of(blocks).choose(Dim3 { x, y, z: 1 }).map(|it| it.into_iter().rev().collect());
        assert_eq!(chosen(4, 10, 10), Some(vec![0, 9, 90, 99]));
        assert_eq!(chosen(8, 9, 1), Some(vec![0, 8, 7, 1, 4, 2, 3, 5]));
        assert_eq!(chosen(9, 3, 3), None);
    }
}
