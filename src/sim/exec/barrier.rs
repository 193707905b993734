//! Block barriers: who has arrived, when they open, and what is wrong if the threads are not at the same one.

use super::Machine;
use super::block::Block;
use super::grid_sync::GridSync;
use super::step::true_lanes;
use super::warp::{State, Strand, Turn};
use crate::sim::bytes::Poison;
use crate::sim::kernel::{Action, BarrierOp, Op};
use crate::sim::lanes::{LANES, Lane, LaneMask, Row};
use crate::sim::observer::{Subwarp, Trouble, Usage};

const BARRIERS: usize = 16;

#[derive(Default)]
pub(super) struct Barriers {
    each: [Barrier; BARRIERS],
    /// A bit for each barrier that somebody has come to.
    occupied: u16,
    /// Kept between openings to save allocating.
    leaving: Vec<Subwarp>,
}

#[derive(Default)]
struct Barrier {
    /// By warp.
    arrived: [LaneMask; 32],
    voters: u32,
    ayes: u32,
    poison: Option<Poison>,
    /// How many threads it waits for; `None` for the whole block.
    expects: Option<u32>,
}

impl Barriers {
    /// How many threads have come to the barrier of `__syncthreads()`.
    pub fn waiting(&self) -> u32 {
        self.each[0].voters
    }

    pub fn reset(&mut self) {
        if self.occupied != 0 {
            *self = Self::default();
        }
    }
}

impl Turn<'_, '_> {
    pub fn arrive(&mut self, strand: Strand, op: &Op, kind: BarrierOp) {
        let first = strand.lanes.first().unwrap_or(Lane::new(0));
        self.demand_defined(&strand, op.src[0], u32::MAX.into(), Usage::Branch);
        let number = self.row(&strand, op.src[0])[first] as usize % BARRIERS;
        let expects = Some(self.row(&strand, op.src[1])[first] as u32).filter(|&threads| threads != 0);
        let ayes = kind.reduction.map_or(0, |_| (true_lanes(self.row(&strand, op.src[2])) & strand.lanes).count());
        let poisons = &self.warp.frames[strand.frame].poisons;
        let poison = (poisons.lanes(op.src[2]) & strand.lanes).first().and_then(|lane| poisons.get(op.src[2], lane));

        self.block.barriers.occupied |= 1 << number;
        let barrier = &mut self.block.barriers.each[number];
        barrier.arrived[self.warp.index as usize] |= strand.lanes;
        barrier.voters += strand.lanes.count();
        barrier.ayes += ayes;
        barrier.poison = barrier.poison.or(poison);
        barrier.expects = expects;
        if expects.is_some() {
            self.machine.observer.arrived(self.subwarp(&strand), number);
        }
        self.warp.watch.disturb();
        if kind.waits {
            self.warp.strands.push(Strand { state: State::AtBarrier(number), ..strand });
        } else {
            // The barrier must get its chance to open before this warp can come round to it again.
            self.fuel = 0;
            self.warp.strands.push(strand.advanced(strand.lanes));
        }
    }
}

impl Block {
    /// Opens each barrier that has all its threads. Those that have exited hold none up.
    pub fn open_barriers(&mut self, machine: &mut Machine<'_>) {
        for number in LaneMask(self.state.barriers.occupied.into()).into_iter().map(Lane::index) {
            let barrier = &self.state.barriers.each[number];
            let everyone = barrier.voters == self.state.live;
            let complete = barrier.expects.map_or(everyone, |threads| {
                // Hardware counts whole warps.
                let present = self
                    .warps
                    .iter()
                    .zip(barrier.arrived)
                    .filter(|(warp, lanes)| lanes.any() && (warp.live - *lanes).is_empty());
                present.count() * LANES >= threads as usize
                    || everyone && u64::from(threads) >= machine.dispatch.launch.block.count()
            });
            if complete {
                self.open(1 << number, barrier.expects.map(|_| number), machine);
            }
        }
    }

    /// Opens whole-block barriers that wait for each other. False if that is not what holds the block up.
    pub fn force_barriers(&mut self, machine: &mut Machine<'_>) -> bool {
        let Barriers { each, occupied, .. } = &self.state.barriers;
        let mismatched = occupied.count_ones() > 1 && each.iter().all(|barrier| barrier.expects.is_none());
        if mismatched {
            self.open(*occupied, None, machine);
        }
        mismatched
    }

    /// Lets go of the threads at the barriers in the set `numbers`.
    fn open(&mut self, numbers: u16, partial: Option<usize>, machine: &mut Machine<'_>) {
        let (ops, at, barriers) = (&machine.dispatch.kernel.ops, self.state.at, &mut self.state.barriers);
        let mut leaving = std::mem::take(&mut barriers.leaving);
        leaving.clear();
        let mut aligned = false;
        for warp in &mut self.warps {
            for strand in &mut warp.strands {
                let State::AtBarrier(number) = strand.state else { continue };
                let op = &ops[strand.pc as usize];
                let (Action::Barrier(kind), true) = (&op.action, numbers >> number & 1 != 0) else { continue };
                aligned |= kind.aligned;
                if let Some(tally) = kind.reduction {
                    let (barrier, frame) = (&barriers.each[number], &mut warp.frames[strand.frame]);
                    frame.write(op.dst[0], &Row::splat(tally.of(barrier.ayes, barrier.voters)), strand.lanes);
                    if let Some(poison) = barrier.poison {
                        strand.lanes.into_iter().for_each(|lane| frame.poisons.set(op.dst[0], lane, poison.mixed()));
                    }
                }
                leaving.push(Subwarp { block: at, warp: warp.index, lanes: strand.lanes, pc: strand.pc });
                *strand = strand.advanced(strand.lanes);
            }
        }
        for number in LaneMask(numbers.into()) {
            barriers.each[number.index()] = Barrier::default();
        }
        barriers.occupied &= !numbers;

        if let (None, Some(first)) = (partial, leaving.first()) {
            let must_match = aligned || numbers.count_ones() > 1;
            let exited = machine.dispatch.launch.block.count() as u32 - self.state.live;
            if let Some(other) = leaving.iter().find(|other| must_match && other.pc != first.pc) {
                machine.fault(first.witness(), Trouble::BarrierDivergence { other: other.witness() });
            } else if exited > 0 {
                machine.fault(first.witness(), Trouble::BarrierSkipped { exited });
            }
        }
        self.state.grid_sync = if partial.is_none() { GridSync::Gathered } else { GridSync::Away };
        self.state.shared.settle();
        if let Some(weak) = &mut machine.weak {
            weak.barrier(at.id.0, machine.device.steps);
        }
        machine.tell(|observer, scene| observer.barrier_passed(scene, at, &leaving, partial));
        self.state.barriers.leaving = leaving;
    }
}
