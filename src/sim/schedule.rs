//! Turns a seed into every choice that hardware makes on its own: who runs next, for how long, whose store wins, and
//! whether a read gets the newest value.
//!
//! Seed 0 makes none of them at random. Each other seed first draws a temperament, so that some seeds interleave
//! warps finely and others let one run far ahead.

use super::lanes::{LaneMask, LaneOrder};

/// Blocks start out of order only within groups of this many. Hardware starts them roughly in order, and correct
/// look-back scans count on their predecessors getting a turn.
const SHUFFLED_BLOCKS: u64 = 64;

pub(super) struct Schedule {
    /// The state of a SplitMix64 generator; `None` at seed 0.
    random: Option<u64>,
    /// How many blocks run at once, until some wait for others.
    pub resident_blocks: usize,
    /// A turn lasts up to 2 to this power memory accesses.
    turn_bits: u64,
    /// Whether the lanes of a warp may drift apart.
    drifts: bool,
    /// Whether reads may return older values.
    pub is_weak: bool,
    /// How many more choices are even ones, so that the few instructions of a tiny case get shaken too.
    eager: u32,
}

impl Schedule {
    pub fn new(seed: u64) -> Self {
        let mut schedule = Self {
            random: Some(seed).filter(|&seed| seed != 0),
            resident_blocks: 1,
            turn_bits: 0,
            drifts: false,
            is_weak: has_weak_memory(seed),
            eager: 200,
        };
        if seed != 0 {
            schedule.resident_blocks = 1 + schedule.below(6) as usize;
            schedule.turn_bits = [1, 3, 6, 10][schedule.below(4) as usize];
            schedule.drifts = seed % 2 == 1;
        }
        schedule
    }

    /// A number below `bound`: always 0 at seed 0.
    pub fn below(&mut self, bound: u64) -> u64 {
        let Some(state) = &mut self.random else { return 0 };
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        ((u128::from(scramble(*state)) * u128::from(bound)) >> 64) as u64
    }

    /// The blocks from `first` on that may start next, last first.
    pub fn next_blocks(&mut self, first: u64, total: u64) -> Vec<u32> {
        let mut blocks: Vec<_> = (first..total.min(first + SHUFFLED_BLOCKS)).rev().map(|block| block as u32).collect();
        self.shuffle(&mut blocks);
        blocks
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        if self.random.is_some() {
            for last in (1..items.len()).rev() {
                items.swap(last, self.below(last as u64 + 1) as usize);
            }
        }
    }

    /// How many memory accesses and loop iterations a warp makes before another gets a turn.
    pub fn turn_length(&mut self) -> i32 {
        if self.random.is_none() {
            return 4096;
        }
        let bits = self.below(if self.drifts && self.eager > 0 { 2 } else { self.turn_bits } + 1);
        1 + self.below(1 << bits) as i32
    }

    /// Whether to let lanes run ahead of those that they would reconverge with.
    pub fn runs_ahead(&mut self) -> bool {
        self.eager = self.eager.saturating_sub(1);
        self.drifts && self.below(if self.eager > 0 { 2 } else { 8 }) == 0
    }

    /// Lanes to leave behind as a turn starts.
    pub fn stragglers(&mut self, lanes: LaneMask) -> LaneMask {
        if !self.runs_ahead() {
            return LaneMask::NONE;
        }
        let stragglers = lanes & LaneMask(self.below(1 << 32) as u32);
        if stragglers == lanes { LaneMask::NONE } else { stragglers }
    }

    /// The order of an instruction's stores. At seed 0 the lowest lane writes last, and wins, as on hardware.
    pub fn store_order(&mut self) -> LaneOrder {
        LaneOrder(LaneOrder::DESCENDING.0 ^ self.below(32) as u8)
    }

    /// The order of an instruction's atomics.
    pub fn atomic_order(&mut self) -> LaneOrder {
        LaneOrder(self.below(32) as u8)
    }

    /// Whether a read that may miss a write does miss it.
    pub fn reads_stale(&mut self) -> bool {
        self.below(2) == 1
    }

    /// The byte that a block finds its shared memory filled with.
    pub fn junk(&mut self) -> u8 {
        self.below(256) as u8
    }
}

/// Whether reads may return older values under a seed.
pub(crate) fn has_weak_memory(seed: u64) -> bool {
    seed % 4 >= 2
}

/// SplitMix64's finaliser: a bijection that spreads every bit of its input over its output.
pub(crate) fn scramble(mut value: u64) -> u64 {
    value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
