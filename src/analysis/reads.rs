//! Counts the bytes that each thread reads from each place, for budgets on one thread's share of an input.

use std::collections::BTreeMap;

use crate::sim::kernel::Effect;
use crate::sim::observer::{Access, BlockAt, Region, Scene};

/// Where a thread reads from. `A` tells one global allocation from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin<A = String> {
    Shared,
    Global,
    Buffer(A),
}

/// The most bytes that any one thread of a launch read from each place.
pub(crate) type Reads = BTreeMap<Origin, u64>;

#[derive(Default)]
pub(super) struct ReadCounter {
    /// For each resident block, the bytes of each of its threads. Allocations go by their addresses.
    blocks: BTreeMap<usize, BTreeMap<Origin<u64>, Vec<u64>>>,
    busiest: BTreeMap<Origin<u64>, u64>,
    /// For each launch that has ended.
    pub launches: Vec<Reads>,
}

impl ReadCounter {
    pub fn block_started(&mut self, block: BlockAt) {
        self.blocks.remove(&block.resident);
    }

    pub fn access(&mut self, access: &Access<'_>) {
        let Access { subwarp, op, region, base, .. } = *access;
        let origins: &[Origin<u64>] = match region {
            _ if matches!(op.effect, Effect::Store) => return,
            Region::Global => &[Origin::Global, Origin::Buffer(base)],
            Region::Shared => &[Origin::Shared],
            Region::Local | Region::Other => return,
        };
        let block = self.blocks.entry(subwarp.block.resident).or_default();
        for &origin in origins {
            let (threads, busiest) = (block.entry(origin).or_default(), self.busiest.entry(origin).or_default());
            for lane in subwarp.lanes {
                let thread = subwarp.thread(lane).thread as usize;
                threads.resize(threads.len().max(thread + 1), 0);
                threads[thread] += u64::from(op.bytes());
                *busiest = threads[thread].max(*busiest);
            }
        }
    }

    pub fn launch_ended(&mut self, scene: &Scene<'_>) {
        let named = |(origin, bytes): (Origin<u64>, u64)| match origin {
            Origin::Shared => Some((Origin::Shared, bytes)),
            Origin::Global => Some((Origin::Global, bytes)),
            Origin::Buffer(base) => Some((Origin::Buffer(scene.memory.near(base)?.label.name.clone()), bytes)),
        };
        self.launches.push(std::mem::take(&mut self.busiest).into_iter().filter_map(named).collect());
    }
}
