//! Asynchronous copies, which may read and write at any time until a thread has waited for them.
//!
//! A copy's read and its write are ordinary accesses when it starts, so they race with whatever came before in no
//! order. They then stay *in flight*. An access that conflicts with one in flight is a race whoever makes it, and a read
//! does not get the copied value. When the wait comes, the race analysis is told of the accesses again, so what follows
//! must be ordered after the wait and not merely after the start.

use std::collections::VecDeque;

use super::warp::{Strand, Turn};
use crate::sim::kernel::{Op, Pc};
use crate::sim::lanes::{LANES, Lane, LaneMask, Row};
use crate::sim::observer::{Access, Region, Subwarp, Trouble};

/// For each lane of a warp, the copies with a lower serial number than this.
pub(super) type Marks = [u64; LANES];

/// The copies of one block.
#[derive(Default)]
pub(super) struct Copies {
    /// Of global memory.
    reads: Vec<Flight>,
    /// To shared memory.
    writes: Vec<Flight>,
    started: u64,
    /// For each thread, the mark of each group that it has committed and not waited for.
    groups: Vec<VecDeque<u64>>,
}

/// One warp's access.
struct Flight {
    serial: u64,
    warp: u32,
    pc: Pc,
    lanes: LaneMask,
    /// The lanes of which the race analysis has not been told again.
    untold: LaneMask,
    addresses: Row,
    bytes: u64,
    base: u64,
    extent: std::ops::Range<u64>,
}

impl Copies {
    pub fn reset(&mut self) {
        self.reads.clear();
        self.writes.clear();
        self.groups.clear();
    }

    #[inline]
    pub fn any_in_flight(&self) -> bool {
        !self.writes.is_empty()
    }

    /// Marks all the copies that these lanes have started.
    pub fn so_far(&self, lanes: LaneMask) -> Marks {
        std::array::from_fn(|lane| if lanes.has(Lane::new(lane as u32)) { self.started } else { 0 })
    }

    fn groups_of(&mut self, warp: u32, lane: Lane) -> &mut VecDeque<u64> {
        let thread = warp as usize * LANES + lane.index();
        self.groups.resize_with(self.groups.len().max(thread + 1), VecDeque::new);
        &mut self.groups[thread]
    }
}

impl Flight {
    fn covered_by(&self, warp: u32, marks: &Marks) -> LaneMask {
        if self.warp == warp { self.lanes & LaneMask::of(|lane| self.serial < marks[lane]) } else { LaneMask::NONE }
    }
}

impl Turn<'_, '_> {
    pub fn commit_copies(&mut self, lanes: LaneMask) {
        let (copies, warp) = (&mut self.block.copies, self.warp.index);
        let mark = copies.started;
        lanes.into_iter().for_each(|lane| copies.groups_of(warp, lane).push_back(mark));
    }

    pub fn wait_for_copies(&mut self, lanes: LaneMask, newest: usize) {
        let mut marks = [0; LANES];
        for lane in lanes {
            let groups = self.block.copies.groups_of(self.warp.index, lane);
            marks[lane.index()] = groups.drain(..groups.len().saturating_sub(newest)).next_back().unwrap_or(0);
        }
        self.repeat_copies(&marks);
        self.land_copies(self.warp.index, &marks);
    }

    /// Tells the race analysis that the marked copies of this warp may have gone on until now.
    pub fn repeat_copies(&mut self, marks: &Marks) {
        let Copies { reads, writes, .. } = &mut self.block.copies;
        for (flights, region) in [(reads, Region::Global), (writes, Region::Shared)] {
            for flight in flights {
                let lanes = flight.covered_by(self.warp.index, marks) & flight.untold;
                let kernel = self.machine.dispatch.kernel;
                let Some(op) = kernel.memory_op(flight.pc).filter(|_| lanes.any()) else { continue };
                flight.untold -= lanes;
                let subwarp = Subwarp { block: self.block.at, warp: flight.warp, lanes, pc: flight.pc };
                let access =
                    Access { continued: true, ..Access::plain(subwarp, op, region, &flight.addresses, flight.base) };
                self.machine.tell(|observer, scene| observer.copy_ended(scene, &access));
            }
        }
    }

    /// The marked copies of a warp are no longer in flight.
    pub fn land_copies(&mut self, warp: u32, marks: &Marks) {
        for flights in [&mut self.block.copies.reads, &mut self.block.copies.writes] {
            flights.retain_mut(|flight| {
                flight.lanes -= flight.covered_by(warp, marks);
                flight.lanes.any()
            });
        }
    }

    /// Reports the lanes of an access that conflict with a copy in flight, and gives the others. If the access is
    /// part of a copy, those are in flight from now on.
    pub fn check_copies(&mut self, strand: &Strand, op: &Op, access: &Access<'_>) -> LaneMask {
        let (addresses, bytes) = (access.addresses, u64::from(access.op.bytes()));
        let bounds = |(start, end): (u64, u64), lane| (start.min(addresses[lane]), end.max(addresses[lane] + bytes));
        let (start, end) = strand.lanes.into_iter().fold((u64::MAX, 0), bounds);
        let flights = match access.region {
            Region::Shared => &self.block.copies.writes[..],
            Region::Global if access.op.writes() => &self.block.copies.reads[..],
            _ => &[],
        };
        let changed = access.changed.0.iter().fold(LaneMask::NONE, |all, &lanes| all | lanes);
        let mut racing = LaneMask::NONE;
        for flight in flights.iter().filter(|flight| flight.extent.start < end && start < flight.extent.end) {
            for lane in strand.lanes - racing {
                let (from, theirs) = (addresses[lane], &flight.addresses.0);
                let mut met = flight.lanes
                    & LaneMask::of(|other| {
                        theirs[other] < from + bytes && from < theirs[other].wrapping_add(flight.bytes)
                    });
                // Two threads that copy the same value draw the usual warning.
                if access.op.asynchronous && !changed.has(lane) {
                    met = met & if flight.warp == self.warp.index { LaneMask::only(lane) } else { LaneMask::NONE };
                }
                let Some(other) = met.first() else { continue };
                let copy = Subwarp { warp: flight.warp, pc: flight.pc, ..access.subwarp }.witness_in(other);
                let address = from.max(flight.addresses[other]);
                self.machine.fault(access.subwarp.witness_in(lane), Trouble::CopyInFlight { copy, address });
                racing |= LaneMask::only(lane);
            }
        }
        self.spoil(&Strand { lanes: racing, ..*strand }, op);

        let (copies, lanes) = (&mut self.block.copies, strand.lanes - racing);
        if access.op.asynchronous && lanes.any() {
            let (serial, warp, pc, base) = (copies.started, self.warp.index, strand.pc, access.base);
            let flight = Flight {
                serial,
                warp,
                pc,
                lanes,
                untold: lanes,
                addresses: *addresses,
                bytes,
                base,
                extent: start..end,
            };
            if access.op.writes() { &mut copies.writes } else { &mut copies.reads }.push(flight);
            copies.started += 1;
        }
        lanes
    }
}
