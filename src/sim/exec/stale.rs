//! Passes a warp's accesses and fences to the model of [weak memory](crate::sim::weak), under the seeds that have one.

use super::transfer::{Transfer, extend};
use super::warp::{Strand, Turn};
use crate::sim::kernel::{Scope, Strength};
use crate::sim::lanes::{Lane, LaneMask};
use crate::sim::observer::Region;
use crate::sim::weak::Place;

/// The lanes of a load that get an older value than memory holds, each with that value.
#[derive(Default)]
pub(super) struct Stale(Vec<(Lane, u64)>);

impl Stale {
    #[inline]
    pub fn lanes(&self) -> LaneMask {
        self.0.iter().fold(LaneMask::NONE, |all, &(lane, _)| all | LaneMask::only(lane))
    }

    pub fn of(&self, lane: Lane) -> Option<u64> {
        self.0.iter().find(|(stale, _)| *stale == lane).map(|&(_, value)| value)
    }
}

impl Turn<'_, '_> {
    pub fn fence(&mut self, strand: &Strand, scope: Scope) {
        let (subwarp, step) = (self.subwarp(strand), self.machine.device.steps);
        if let Some(weak) = &mut self.machine.weak {
            weak.release(subwarp, scope, step);
            weak.acquire(subwarp, scope, step);
        }
        self.machine.tell(|observer, scene| observer.fence(scene, subwarp, scope));
    }

    /// Notes an access to global or shared memory that is about to be made.
    #[cold]
    pub fn choose_stale(&mut self, strand: &Strand, transfer: &Transfer<'_>) -> Stale {
        let Transfer { op, memory, window, addresses, positions } = *transfer;
        let Some(mut weak) = self.machine.weak.take() else { return Stale::default() };
        let (by, step, mut stale) = (self.subwarp(strand), self.machine.device.steps, Stale::default());
        let block = (window.region == Region::Shared).then_some(by.block.id.0);
        let may_be_late = memory.components == 1 && op.at.is_some_and(|at| !at.in_library);
        for lane in strand.lanes {
            let place = Place { block, address: addresses[lane], bytes: memory.bytes() };
            if !may_be_late {
                weak.arrive(place);
            } else if memory.writes() {
                let before = self.bytes(window.store).value(positions[lane] as usize, place.bytes as usize);
                weak.write_late(by, place, before, step);
            } else if let Some(older) = weak.read(by, place, || self.machine.device.schedule.reads_stale()) {
                stale.0.push((lane, older));
            }
        }
        if let Strength::Atomic(scope) = memory.strength {
            if memory.releases {
                weak.release(by, scope, step);
            }
            if memory.acquires {
                weak.acquire(by, scope, step);
            }
        }
        self.machine.weak = Some(weak);
        stale
    }

    /// Replaces what a load has just read.
    #[inline]
    pub fn deliver_stale(&mut self, strand: &Strand, Transfer { op, memory, .. }: &Transfer<'_>, stale: &Stale) {
        for &(lane, older) in &stale.0 {
            let register = &mut self.warp.frames[strand.frame].registers[op.dst[0].index()];
            register[lane] = extend(older, memory.bytes() as usize, memory.ty.is_signed());
            // The next read may get another value, though memory has not changed.
            self.warp.watch.disturb();
        }
    }
}
