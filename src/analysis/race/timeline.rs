//! Everything that orders the threads of one running block: its barriers, its `__syncwarp`s, and its links.

use super::clock::{Clock, Key, Time, Times, WarpId};
use super::links::{Released, Scoped, Signal, ThreadClocks};
use crate::sim::kernel::{Effect, Scope, Strength};
use crate::sim::lanes::{LANES, Lane, LaneMask};
use crate::sim::observer::{Access, Subwarp};

#[derive(Default)]
pub(super) struct Timeline {
    block: u32,
    first_warp: u32,
    threads: u32,
    pub now: Time,
    /// What any thread of the block did before this time is ordered before all that follows.
    pub since: Time,
    pub warps: Vec<WarpTimeline>,
    /// Only once the block has a link.
    pub clocks: Option<Box<BlockClocks>>,
}

#[derive(Clone, Default)]
pub(super) struct WarpTimeline {
    /// As [`Timeline::since`], among the lanes of this warp.
    pub since: Time,
    /// What each lane knows of the others. Only once some have synchronised without the rest.
    pub lanes: Option<Box<[Times; LANES]>>,
}

#[derive(Default)]
pub(super) struct BlockClocks {
    /// What all the block's threads have, beside their own.
    pub pooled: ThreadClocks,
    own: Vec<[ThreadClocks; LANES]>,
    /// What has been brought to each numbered barrier.
    barriers: [ThreadClocks; 16],
}

impl BlockClocks {
    pub fn of(&self, warp: u32, lane: Lane) -> &ThreadClocks {
        &self.own[warp as usize][lane.index()]
    }

    fn pool(&self, warp: u32, lanes: LaneMask) -> ThreadClocks {
        let mut pool = ThreadClocks::default();
        lanes.into_iter().for_each(|lane| pool.join(self.of(warp, lane)));
        pool
    }

    fn share(&mut self, links: &ThreadClocks, warp: u32, lanes: LaneMask) {
        lanes.into_iter().for_each(|lane| self.own[warp as usize][lane.index()].join(links));
    }
}

impl Timeline {
    pub fn start(&mut self, block: u32, first_warp: WarpId, threads: u32) {
        (self.block, self.first_warp, self.threads) = (block, first_warp.0, threads);
        (self.now, self.since, self.clocks) = (0, 0, None);
        self.warps.clear();
        self.warps.resize(threads.div_ceil(LANES as u32) as usize, WarpTimeline::default());
    }

    pub fn warp_id(&self, warp: u32) -> WarpId {
        WarpId(self.first_warp + warp)
    }

    pub fn tick(&mut self) -> Time {
        self.now = self.now.saturating_add(1);
        self.now
    }

    fn clocks(&mut self) -> &mut BlockClocks {
        let warps = self.warps.len();
        self.clocks.get_or_insert_with(|| {
            Box::new(BlockClocks { own: vec![Default::default(); warps], ..BlockClocks::default() })
        })
    }

    fn clocks_of(&mut self, warp: u32, lane: Lane) -> &mut ThreadClocks {
        &mut self.clocks().own[warp as usize][lane.index()]
    }

    pub fn barrier(&mut self) {
        self.since = self.tick();
        if let Some(clocks) = &mut self.clocks {
            clocks.own.iter_mut().flatten().for_each(|links| clocks.pooled.join(&std::mem::take(links)));
        }
    }

    pub fn sync_warp(&mut self, warp: u32, lanes: LaneMask) {
        self.tick();
        if lanes == LaneMask::below(self.threads - warp * LANES as u32) {
            self.warps[warp as usize] = WarpTimeline { since: self.now, lanes: None };
        } else {
            let times = self.times_known_to(warp, lanes);
            let known = self.warps[warp as usize].lanes.get_or_insert_with(|| Box::new([[0; LANES]; LANES]));
            lanes.into_iter().for_each(|lane| known[lane.index()] = times);
        }
        if let Some(clocks) = &mut self.clocks {
            clocks.share(&clocks.pool(warp, lanes), warp, lanes);
        }
    }

    pub fn arrive(&mut self, subwarp: Subwarp, barrier: usize) {
        self.tick();
        let mut brought = self.clocks().pool(subwarp.warp, subwarp.lanes);
        brought.known.join(&self.past_of(subwarp.warp, subwarp.lanes));
        self.clocks().barriers[barrier].join(&brought);
    }

    pub fn leave(&mut self, subwarps: &[Subwarp], barrier: usize) {
        let clocks = self.clocks();
        let brought = std::mem::take(&mut clocks.barriers[barrier]);
        subwarps.iter().for_each(|subwarp| clocks.share(&brought, subwarp.warp, subwarp.lanes));
    }

    pub fn fence(&mut self, subwarp: Subwarp, scope: Scope) {
        self.tick();
        let mut common = self.common_past();
        self.clocks().pooled.seen.acquire_into(&mut common, scope);
        for lane in subwarp.lanes {
            let mut past = self.past_of(subwarp.warp, LaneMask::only(lane));
            let links = self.clocks_of(subwarp.warp, lane);
            links.known.join(&common);
            links.seen.acquire_into(&mut links.known, scope);
            past.join(&links.known);
            links.fenced.near = past.clone();
            if scope == Scope::Device {
                links.fenced.far = past;
            }
        }
    }

    /// The acquire and release of an atomic or volatile access.
    pub fn hand_over(&mut self, access: &Access<'_>, released: &mut Released) {
        let (op, warp) = (access.op, access.subwarp.warp);
        let scope = if let Strength::Atomic(scope) = op.strength { scope } else { Scope::Device };
        for lane in access.subwarp.lanes.in_order(access.order) {
            let signal = Signal { address: access.addresses[lane], bytes: op.bytes(), block: self.block, scope };
            if op.observed || op.acquires {
                let found = released.read(signal, access.stale.has(lane));
                match (found.near.is_empty() && found.far.is_empty(), op.acquires) {
                    (true, _) => {}
                    (false, true) => found.acquire_into(&mut self.clocks_of(warp, lane).known, scope),
                    (false, false) => self.clocks_of(warp, lane).seen.join(&found),
                }
            }
            if op.writes() {
                let given = self.given_by(warp, lane, op.releases.then_some(scope));
                released.write(signal, &given, matches!(op.effect, Effect::Update(_)));
            }
        }
    }

    /// Passes on what a flag would have ordered if it had come with fences.
    pub fn signal(&mut self, access: &Access<'_>, released: &mut Released) {
        let (op, warp) = (access.op, access.subwarp.warp);
        for lane in access.subwarp.lanes.in_order(access.order) {
            let word = access.addresses[lane] / 4;
            if let Some(heard) = released.signalled.get(&word).filter(|_| op.is_flag()) {
                self.clocks_of(warp, lane).signalled.join(heard);
            }
            if op.writes() {
                let told = released.signalled.entry(word).or_default();
                told.join(&self.whole_past(warp, lane));
                told.join(&self.clocks().pooled.signalled);
                told.join(&self.clocks_of(warp, lane).signalled);
            }
        }
    }

    /// Orders another warp's atomics on one address before whatever this lane does there next.
    pub fn observe(&mut self, warp: u32, lane: Lane, atomics: &Clock) {
        self.clocks_of(warp, lane).known.join(atomics);
    }

    /// What a lane's atomic write releases: all its past if it is a release itself, else what it has fenced.
    fn given_by(&mut self, warp: u32, lane: Lane, release: Option<Scope>) -> Scoped {
        let mut given = release.map_or_else(Scoped::default, |scope| {
            self.tick();
            Scoped::within(scope, self.whole_past(warp, lane))
        });
        if let Some(clocks) = &self.clocks {
            given.join(&clocks.pooled.fenced);
            given.join(&clocks.of(warp, lane).fenced);
        }
        given
    }

    /// All that is ordered before a lane.
    fn whole_past(&mut self, warp: u32, lane: Lane) -> Clock {
        let mut past = self.past_of(warp, LaneMask::only(lane));
        past.join(&self.common_past());
        past.join(&self.clocks_of(warp, lane).known);
        past
    }

    /// What is ordered before every thread of the block.
    fn common_past(&mut self) -> Clock {
        let mut past = Clock::of(Key::Block(self.block), [self.since; LANES]);
        past.join(&self.clocks().pooled.known);
        past
    }

    /// What these lanes have done until now, and what they know of the rest of their warp.
    fn past_of(&self, warp: u32, lanes: LaneMask) -> Clock {
        Clock::of(Key::Warp(self.warp_id(warp)), self.times_known_to(warp, lanes))
    }

    fn times_known_to(&self, warp: u32, lanes: LaneMask) -> Times {
        let line = &self.warps[warp as usize];
        let mut times = [line.since; LANES];
        for lane in lanes {
            let known = line.lanes.iter().flat_map(|known| known[lane.index()]);
            times.iter_mut().zip(known).for_each(|(time, known)| *time = known.max(*time));
            times[lane.index()] = self.now;
        }
        times
    }
}
