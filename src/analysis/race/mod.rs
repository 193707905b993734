//! Finds data races: two threads touch the same bytes, one writes, and neither access happens before the other.
//! [`model`] states the rules and every exemption, and follows one access through the check.
//!
//! Happens-before is Lamport's, kept as in FastTrack (Flanagan and Freund, 2009): an access is stamped with its thread
//! and a time, not with a whole clock. A block's barriers and a warp's syncs each move one number, and clocks exist
//! only where fences and atomics link threads.
//!
//! It never reports two accesses that are ordered. It sees only the paths that this run took and the order in which
//! this run's locks were taken. Of many threads that touch one byte alike and unordered it remembers a few (see
//! [`chunk`]), which can hide a race only where fences, partial `__syncwarp`s or numbered barriers order just those few.
//! And two atomics whose scopes do not match go unreported if a third, which matches both, has replaced the first.

mod chunk;
mod clock;
mod links;
mod model;
mod order;
mod record;
mod report;
mod shadow;
mod timeline;

use std::ops::Range;

use chunk::{Clash, MAX_PEERS};
use clock::{Clock, Key};
use links::Released;
use model::Class;
use order::{GridBarrier, Moment, Numbering, View};
use record::{CHUNK_BYTES, Offsets};
use report::Reports;
use shadow::{Context, Shadow, Visit};
use timeline::Timeline;

use super::recorder::Recorder;
use crate::finding::Diagnosis;
use crate::sim::kernel::{Scope, Strength};
use crate::sim::lanes::{LANES, LaneMask, Row, UpTo, vectorised};
use crate::sim::observer::{Access, BlockAt, Region, Scene, Subwarp};

/// How many harmless accesses may wait unchecked: a few megabytes for the launch, and less for each block.
const GLOBAL_LIST: usize = 1 << 14;
const SHARED_LIST: usize = 1 << 13;

/// The race detector of one launch.
#[derive(Default)]
pub(super) struct Races {
    numbering: Numbering,
    global: Shadow,
    released: Released,
    grid: GridBarrier,
    residents: Vec<ResidentBlock>,
    clashes: Vec<Clash>,
    reports: Reports,
}

#[derive(Default)]
struct ResidentBlock {
    timeline: Timeline,
    shared: Shadow,
    released: Released,
}

vectorised! {
    fn offsets_from(base: u64, addresses: &Row) -> Offsets {
        let mut offsets = [0; LANES];
        for lane in UpTo::<LANES> {
            offsets[lane] = addresses.0[lane].wrapping_sub(base) as u32;
        }
        offsets
    }
}

impl Races {
    pub fn new(scene: &Scene<'_>) -> Self {
        Self { numbering: Numbering::new(scene.launch.block.count() as u32), ..Self::default() }
    }

    pub fn diagnoses(&self, scene: &Scene<'_>) -> Vec<Diagnosis> {
        self.reports.diagnoses(scene)
    }

    /// Drops the history of a freed block, whose addresses nothing will use again.
    pub fn forget(&mut self, block: Range<u64>) {
        self.global.forget(&block);
    }

    /// Drops the history of global memory.
    pub fn forget_all(&mut self) {
        self.global.forget_all();
    }

    pub fn is_quiet(&self) -> bool {
        self.reports.is_empty()
    }

    pub fn block_started(&mut self, scene: &Scene<'_>, block: BlockAt) {
        if self.residents.len() <= block.resident {
            self.residents.resize_with(block.resident + 1, ResidentBlock::default);
        }
        let resident = &mut self.residents[block.resident];
        resident.timeline.start(block.id.0, self.numbering.first_warp(block.id.0), scene.launch.block.count() as u32);
        resident.shared.clear();
        resident.released.clear();
    }

    /// Checks an access. `consumed` says that it is a speculative load whose value is now being used.
    pub fn access(&mut self, scene: &Scene<'_>, access: &Access<'_>, consumed: bool, recorder: Option<&mut Recorder>) {
        let Access { subwarp, op, region, .. } = *access;
        if !matches!(region, Region::Global | Region::Shared) {
            return;
        }
        if let Some(class) = Class::of(scene.kernel, access, consumed) {
            self.check(scene, access, class);
            if !self.clashes.is_empty() {
                self.settle(scene, subwarp, recorder);
            }
        }
        if op.strength != Strength::Plain {
            let ResidentBlock { timeline, released, .. } = &mut self.residents[subwarp.block.resident];
            let released = if region == Region::Global { &mut self.released } else { released };
            if scene.kernel.has_fences {
                timeline.hand_over(access, released);
            }
            if scene.kernel.has_data_behind_flag {
                timeline.signal(access, released);
            }
        }
    }

    fn check(&mut self, scene: &Scene<'_>, access: &Access<'_>, class: Class) {
        let Access { subwarp, op, region, .. } = *access;
        let ResidentBlock { timeline, shared, .. } = &mut self.residents[subwarp.block.resident];
        let (shadow, list_limit) =
            if region == Region::Global { (&mut self.global, GLOBAL_LIST) } else { (shared, SHARED_LIST) };
        if class.is_atomic_write() {
            // Whoever observes an atomic must not take the thread's next one for seen too.
            timeline.tick();
        }
        let moment = Moment::of(timeline, subwarp.warp);
        let base = access.base - access.base % u64::from(CHUNK_BYTES);
        let visit = Visit {
            offsets: offsets_from(base, access.addresses),
            moment,
            pc: subwarp.pc,
            lanes: subwarp.lanes,
            order: access.order,
            class,
            size: op.bytes() as u8,
            observes: class.is_atomic() && model::observes(op),
            behind_flag: op.purpose.behind_flag,
            stands_apart: access.stands_apart,
        };
        let is_fine = timeline.clocks.is_some() || timeline.warps[subwarp.warp as usize].lanes.is_some();
        let view = View { numbering: self.numbering, moment, grid: &self.grid, finer: is_fine.then_some(timeline) };
        let peers = if scene.kernel.has_fine_ordering { MAX_PEERS } else { 2 };
        let context = Context { base, view, changed: &access.changed, peers };
        if !op.is_retried() {
            return shadow.visit(&visit, &context, list_limit, &mut self.clashes);
        }
        shadow.visit(&Visit { class: Class::Compared, ..visit }, &context, 0, &mut self.clashes);
        for (byte, lanes) in (0..).zip(access.changed.0).filter(|(_, lanes)| lanes.any()) {
            let offsets = visit.offsets.map(|offset| offset.wrapping_add(byte));
            shadow.visit(&Visit { offsets, lanes, size: 1, ..visit }, &context, 0, &mut self.clashes);
        }
    }

    fn settle(&mut self, scene: &Scene<'_>, subwarp: Subwarp, mut recorder: Option<&mut Recorder>) {
        for clash in self.clashes.drain(..) {
            if let Some(hazard) = clash.hazard {
                self.reports.add(scene, self.numbering, (&clash, hazard), recorder.as_deref_mut());
                continue;
            }
            for (bytes, theirs, ours) in clash.old.meetings(&clash.new, clash.bytes) {
                let mut times = [0; LANES];
                times[theirs.index()] = clash.old.time.saturating_add(1);
                let key = Key::Atomics(clash.old.warp, clash.chunk + u64::from(bytes.trailing_zeros()));
                self.residents[subwarp.block.resident].timeline.observe(subwarp.warp, ours, &Clock::of(key, times));
            }
        }
    }

    pub fn fence(&mut self, subwarp: Subwarp, scope: Scope) {
        self.residents[subwarp.block.resident].timeline.fence(subwarp, scope);
    }

    pub fn warp_synced(&mut self, subwarps: &[Subwarp]) {
        if let Some(first) = subwarps.first() {
            let lanes = subwarps.iter().fold(LaneMask::NONE, |all, subwarp| all | subwarp.lanes);
            self.residents[first.block.resident].timeline.sync_warp(first.warp, lanes);
        }
    }

    pub fn arrived(&mut self, subwarp: Subwarp, barrier: usize) {
        self.residents[subwarp.block.resident].timeline.arrive(subwarp, barrier);
    }

    pub fn arrived_at_grid(&mut self, scene: &Scene<'_>, block: BlockAt) {
        self.grid.arrive(block.id.0, self.residents[block.resident].timeline.since, scene.launch.grid.count());
    }

    pub fn barrier_passed(&mut self, block: BlockAt, subwarps: &[Subwarp], barrier: Option<usize>) {
        let resident = &mut self.residents[block.resident];
        match barrier {
            Some(barrier) => resident.timeline.leave(subwarps, barrier),
            None => {
                resident.timeline.barrier();
                resident.shared.clear();
            }
        }
    }
}
