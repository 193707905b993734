//! The 32 lanes of a warp: sets of them, and a value for each.

use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut, Sub, SubAssign};

/// Threads in a warp.
pub(crate) const LANES: usize = 32;

/// A thread's position in its warp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane(u8);

impl Lane {
    /// The lane that the low five bits name.
    #[inline]
    pub fn new(index: u32) -> Self {
        Self(index as u8 & 31)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        // The mask lets the compiler drop bounds checks.
        usize::from(self.0 & 31)
    }
}

/// A set of lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneMask(pub u32);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    #[inline]
    pub fn only(lane: Lane) -> Self {
        Self(1 << lane.index())
    }

    /// The first `count` lanes, or all if there are more.
    #[inline]
    pub fn below(count: u32) -> Self {
        Self(((1u64 << count.min(32)) - 1) as u32)
    }

    /// The lanes for which `test` holds. It is asked about all 32, without branching.
    #[inline(always)]
    pub fn of(mut test: impl FnMut(usize) -> bool) -> Self {
        let mut bits = 0;
        for lane in UpTo::<LANES> {
            bits |= u32::from(test(lane)) << lane;
        }
        Self(bits)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub fn has(self, lane: Lane) -> bool {
        self.0 >> lane.index() & 1 != 0
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn first(self) -> Option<Lane> {
        self.into_iter().next()
    }

    /// The lanes, sorted by their index XOR `order`'s.
    #[inline]
    pub fn in_order(self, order: LaneOrder) -> Lanes {
        let mut bits = self.0;
        for (step, low) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)] {
            if order.0 & step != 0 {
                bits = (bits & low) << step | bits >> step & low;
            }
        }
        Lanes { bits, order }
    }
}

impl BitAnd for LaneMask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LaneMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for LaneMask {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl SubAssign for LaneMask {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.0 &= !other.0;
    }
}

impl IntoIterator for LaneMask {
    type Item = Lane;
    type IntoIter = Lanes;
    #[inline]
    fn into_iter(self) -> Lanes {
        Lanes { bits: self.0, order: LaneOrder::ASCENDING }
    }
}

/// The order in which the lanes of one instruction take effect. Any lane can be made the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaneOrder(pub u8);

impl LaneOrder {
    pub const ASCENDING: Self = Self(0);
    pub const DESCENDING: Self = Self(31);
}

/// Iterates over a [`LaneMask`].
pub(crate) struct Lanes {
    bits: u32,
    order: LaneOrder,
}

impl Iterator for Lanes {
    type Item = Lane;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane> {
        if self.bits == 0 {
            return None;
        }
        let position = self.bits.trailing_zeros() as u8;
        self.bits &= self.bits - 1;
        Some(Lane((position ^ self.order.0) & 31))
    }
}

/// `0..N`, for the loops that run for every step. The dev profile would make a function call for each turn of a range.
pub(crate) struct UpTo<const N: usize>;

pub(crate) struct Counter<const N: usize>(usize);

impl<const N: usize> IntoIterator for UpTo<N> {
    type Item = usize;
    type IntoIter = Counter<N>;

    #[inline(always)]
    fn into_iter(self) -> Counter<N> {
        Counter(0)
    }
}

impl<const N: usize> Iterator for Counter<N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.0 += 1;
        if self.0 <= N { Some(self.0 - 1) } else { None }
    }
}

/// One register of a warp. Every type takes 64 bits, and whoever reads a narrower one ignores the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(crate) struct Row(pub [u64; LANES]);

impl Row {
    #[inline]
    pub fn splat(value: u64) -> Self {
        Self([value; LANES])
    }

    /// Takes `new`'s values in `lanes`.
    #[inline(always)]
    pub fn blend(&mut self, new: &Self, lanes: LaneMask) {
        if lanes == LaneMask::ALL {
            *self = *new;
            return;
        }
        for lane in UpTo::<LANES> {
            let taken = (u64::from(lanes.0) >> lane & 1).wrapping_neg();
            self.0[lane] = new.0[lane] & taken | self.0[lane] & !taken;
        }
    }
}

impl Index<Lane> for Row {
    type Output = u64;
    #[inline(always)]
    fn index(&self, lane: Lane) -> &u64 {
        &self.0[lane.index()]
    }
}

impl IndexMut<Lane> for Row {
    #[inline(always)]
    fn index_mut(&mut self, lane: Lane) -> &mut u64 {
        &mut self.0[lane.index()]
    }
}

/// Compiles a function once for each generation of vector units; the best that the machine has is chosen at run time.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512vl+avx512dq+avx512bw+avx2+fma+bmi1+bmi2+lzcnt+popcnt",
            "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt",
        ))]
        $function
    };
}
pub(crate) use vectorised;
