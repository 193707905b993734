//! Counts the arrivals at a block's `mbarrier` objects. What they order is up to the accesses that the decoder adds.

use rustc_hash::FxHashMap;

use super::copies::Marks;
use super::warp::{State, Strand, Turn};
use crate::sim::kernel::{AsyncOp, Op};
use crate::sim::lanes::{LaneMask, Row};
use crate::sim::observer::Usage;

/// After so many failed tests in a block, while nothing else changes, a thread is taken to be waiting for good. It
/// cannot be told from one that only looks and has a time limit, so this is as long as a limit of many milliseconds.
const PATIENCE: u32 = 1 << 17;

/// The objects of one block.
#[derive(Default)]
pub(super) struct Mbarriers {
    /// By address in the shared window.
    each: FxHashMap<u32, Mbarrier>,
    /// The failed tests since the machine's count of changes was `changes`.
    failures: u32,
    changes: u64,
}

#[derive(Default)]
struct Mbarrier {
    /// Of the current phase.
    parity: usize,
    expected: u32,
    pending: u32,
    /// By parity, the copies that a phase waits for, each with its warp.
    copies: [Vec<(u32, Marks)>; 2],
}

impl Mbarriers {
    pub fn reset(&mut self) {
        self.each.clear();
    }
}

impl Mbarrier {
    fn arrive(&mut self, count: u32, leaves: bool) -> u64 {
        let token = (self.parity as u64) << 63 | u64::from(self.pending);
        self.expected = self.expected.saturating_sub(if leaves { count } else { 0 });
        self.pending = self.pending.saturating_sub(count);
        if self.pending == 0 {
            (self.parity, self.pending) = (self.parity ^ 1, self.expected);
        }
        token
    }
}

impl Turn<'_, '_> {
    /// Gives the strand back if it simply goes on; otherwise it has been put where it belongs.
    pub fn step_asynchronous(&mut self, strand: Strand, op: &Op, kind: AsyncOp) -> Option<Strand> {
        self.demand_defined(&strand, op.src.all[1], u32::MAX.into(), Usage::Atomic);
        let [addresses, values] = [0, 1].map(|index| *self.row(&strand, op.src.all[index]));
        let (mut results, mut waiting) = (Row::default(), LaneMask::NONE);
        match kind {
            AsyncOp::Commit => self.commit_copies(strand.lanes),
            AsyncOp::Wait(newest) => self.wait_for_copies(strand.lanes, newest),
            AsyncOp::AwaitCopies => self.await_copies(strand.lanes, &addresses),
            AsyncOp::Init => {
                for lane in strand.lanes {
                    let count = values[lane] as u32;
                    let fresh = Mbarrier { expected: count, pending: count, ..Mbarrier::default() };
                    self.block.mbarriers.each.insert(addresses[lane] as u32, fresh);
                }
            }
            AsyncOp::ReleaseWord => {
                let parity = |address: u64| self.block.mbarriers.each.get(&(address as u32)).map_or(0, |it| it.parity);
                results = Row(addresses.0.map(|address| address.wrapping_add(4 * parity(address) as u64)));
            }
            AsyncOp::Arrive { leaves } => {
                for lane in strand.lanes {
                    let barrier = self.block.mbarriers.each.get_mut(&(addresses[lane] as u32));
                    results[lane] = barrier.map_or(0, |barrier| barrier.arrive(values[lane] as u32, leaves));
                }
                self.machine.changed();
            }
            AsyncOp::Test => {
                for lane in strand.lanes {
                    results[lane] = self.has_passed(addresses[lane], values[lane] as usize).into();
                }
                waiting = strand.lanes & LaneMask::of(|lane| results.0[lane] == 0);
            }
        }
        if let Some(&slot) = op.dst.first() {
            self.warp.frames[strand.frame].write(slot, &results, strand.lanes);
        }
        if waiting.is_empty() {
            return Some(strand.advanced(strand.lanes));
        }
        self.give_way(Strand { lanes: waiting, ..strand });
        self.warp.strands.extend(Some(strand.advanced(strand.lanes - waiting)).filter(|rest| rest.lanes.any()));
        None
    }

    fn await_copies(&mut self, mut lanes: LaneMask, addresses: &Row) {
        self.repeat_copies(&self.block.copies.so_far(lanes));
        while let Some(first) = lanes.first() {
            let alike = lanes & LaneMask::of(|lane| addresses.0[lane] == addresses[first]);
            if let Some(barrier) = self.block.mbarriers.each.get_mut(&(addresses[first] as u32)) {
                barrier.copies[barrier.parity].push((self.warp.index, self.block.copies.so_far(alike)));
            }
            lanes -= alike;
        }
    }

    /// Whether the phase with this parity is over. Its copies land when the first thread learns that it is.
    fn has_passed(&mut self, address: u64, parity: usize) -> bool {
        // One that was never initialised holds nobody up, and the access that follows reports it.
        let Some(barrier) = self.block.mbarriers.each.get_mut(&(address as u32)) else { return true };
        if barrier.parity == parity {
            return false;
        }
        for (warp, marks) in std::mem::take(&mut barrier.copies[parity]) {
            self.land_copies(warp, &marks);
        }
        true
    }

    /// Lets the others run before lanes whose test has failed go on.
    fn give_way(&mut self, strand: Strand) {
        let (barriers, changes) = (&mut self.block.mbarriers, self.machine.changes);
        barriers.failures = if barriers.changes == changes { barriers.failures + 1 } else { 0 };
        barriers.changes = changes;
        self.warp.strands.push(match barriers.failures > PATIENCE {
            true => Strand { state: State::Stuck { changes }, ..strand },
            false => Strand { state: State::Yielded, ..strand.advanced(strand.lanes) },
        });
    }
}
