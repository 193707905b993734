//! Happens-before: whether an earlier access is ordered before the one being made.

use super::clock::{Clock, Key, Time, WarpId};
use super::record::Record;
use super::timeline::Timeline;
use crate::finding::{Distance, Thread};
use crate::sim::lanes::{LANES, Lane};
use crate::sim::observer::Witness;

/// How warps are numbered in a launch: each block takes a power of two.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbering {
    warp_bits: u32,
}

impl Numbering {
    pub fn new(block_threads: u32) -> Self {
        Self { warp_bits: block_threads.div_ceil(LANES as u32).next_power_of_two().ilog2() }
    }

    pub fn first_warp(self, block: u32) -> WarpId {
        WarpId(block << self.warp_bits)
    }

    #[inline]
    pub fn block(self, warp: WarpId) -> u32 {
        warp.0 >> self.warp_bits
    }

    #[inline]
    pub fn within_block(self, warp: WarpId) -> u32 {
        warp.0 & ((1 << self.warp_bits) - 1)
    }

    /// The thread that made this lane's part of a record.
    pub fn witness(self, record: &Record, lane: Lane) -> Witness {
        let thread = self.within_block(record.warp) * LANES as u32 + lane.index() as u32;
        Witness { pc: record.pc, thread: Thread { block: self.block(record.warp), thread } }
    }

    #[inline]
    pub fn distance(self, a: WarpId, b: WarpId) -> Distance {
        match a.0 ^ b.0 {
            0 => Distance::SameWarp,
            differing if differing >> self.warp_bits == 0 => Distance::SameBlock,
            _ => Distance::OtherBlock,
        }
    }
}

/// Where a warp stands in time as it makes an access.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub warp: WarpId,
    pub now: Time,
    block_since: Time,
    warp_since: Time,
}

impl Moment {
    #[inline]
    pub fn of(timeline: &Timeline, warp: u32) -> Self {
        let warp_since = timeline.warps[warp as usize].since;
        Self { warp: timeline.warp_id(warp), now: timeline.now, block_since: timeline.since, warp_since }
    }
}

/// What `grid.sync()` has ordered: for each block, all that it did before the time at which it arrived.
#[derive(Default)]
pub(super) struct GridBarrier {
    passed: Vec<Time>,
    arrivals: Vec<(u32, Time)>,
}

impl GridBarrier {
    pub fn arrive(&mut self, block: u32, time: Time, blocks: u64) {
        self.arrivals.push((block, time));
        if self.arrivals.len() as u64 == blocks {
            self.passed.resize(self.arrivals.len(), 0);
            self.arrivals.drain(..).for_each(|(block, time)| self.passed[block as usize] = time);
        }
    }
}

/// What the accessing warp knows of the past.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub numbering: Numbering,
    pub moment: Moment,
    pub grid: &'a GridBarrier,
    /// `None` where barriers and whole-warp syncs are all that has ordered anything.
    pub finer: Option<&'a Timeline>,
}

/// The bytes of an earlier access that are not properly ordered before a new one.
#[derive(Clone, Copy, Default)]
pub(super) struct Unordered {
    pub bytes: u64,
    /// Those of `bytes` that were followed by a signal, which was seen and which released nothing.
    pub unreleased: u64,
    /// Not among `bytes`: released, and the release was seen, but no fence has followed.
    pub unacquired: u64,
}

impl View<'_> {
    /// Compares two records of the chunk at `chunk`, on the bytes that both touch.
    #[inline]
    pub fn unordered(&self, old: &Record, new: &Record, chunk: u64) -> Unordered {
        let distance = self.numbering.distance(old.warp, new.warp);
        let ordered = match distance {
            Distance::SameWarp => {
                old.lanes == new.lanes || old.time < self.moment.warp_since.max(self.moment.block_since)
            }
            Distance::SameBlock => old.time < self.moment.block_since,
            Distance::OtherBlock => {
                self.grid.passed.get(self.numbering.block(old.warp) as usize).is_some_and(|&passed| old.time < passed)
            }
        };
        match self.finer {
            _ if ordered => Unordered::default(),
            None if distance != Distance::SameWarp => {
                Unordered { bytes: old.bytes & new.bytes, ..Unordered::default() }
            }
            _ => self.unordered_by_lane(old, new, chunk),
        }
    }

    fn unordered_by_lane(&self, old: &Record, new: &Record, chunk: u64) -> Unordered {
        let mut unordered = Unordered::default();
        let warp = self.numbering.within_block(new.warp);
        let synced = self.finer.and_then(|timeline| timeline.warps[warp as usize].lanes.as_deref());
        for (bytes, theirs, ours) in old.meetings(new, old.bytes & new.bytes) {
            let in_warp =
                || theirs == ours || synced.is_some_and(|known| old.time < known[ours.index()][theirs.index()]);
            if old.warp == new.warp && in_warp() {
                continue;
            }
            let clocks = self.finer.and_then(|timeline| timeline.clocks.as_deref());
            let links = || clocks.into_iter().flat_map(|clocks| [&clocks.pooled, clocks.of(warp, ours)]);
            let covers = |clock: &Clock| self.covers(clock, old, theirs, chunk + u64::from(bytes.trailing_zeros()));
            if links().any(|links| covers(&links.known)) {
                continue;
            }
            if links().any(|links| covers(&links.seen.near) || covers(&links.seen.far)) {
                unordered.unacquired |= bytes;
                continue;
            }
            unordered.bytes |= bytes;
            if links().any(|links| covers(&links.signalled)) {
                unordered.unreleased |= bytes;
            }
        }
        unordered
    }

    fn covers(&self, clock: &Clock, old: &Record, lane: Lane, address: u64) -> bool {
        let knows = |key| clock.covers(key, lane, old.time);
        !clock.is_empty()
            && (knows(Key::Block(self.numbering.block(old.warp)))
                || knows(Key::Warp(old.warp))
                || old.class.is_atomic_write() && knows(Key::Atomics(old.warp, address)))
    }
}
