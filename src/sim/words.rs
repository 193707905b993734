//! Moves values of `N` bytes between a warp's lanes and a stretch of bytes.

use super::lanes::{LANES, LaneMask, LaneOrder, Row, UpTo, vectorised};

// These two move whole arrays, because a copy between slices is a function call in the dev profile.

#[inline(always)]
pub(super) fn read<const N: usize>(bytes: &[u8], at: usize) -> u64 {
    let mut word = [0; 8];
    if let (Some(to), Some(from)) = (word.first_chunk_mut::<N>(), bytes[at..].first_chunk()) {
        *to = *from;
    }
    u64::from_le_bytes(word)
}

/// Says whether that changed anything.
#[inline(always)]
pub(super) fn replace<const N: usize>(bytes: &mut [u8], at: usize, value: u64) -> bool {
    let old = read::<N>(bytes, at);
    if let (Some(to), Some(from)) = (bytes[at..].first_chunk_mut::<N>(), value.to_le_bytes().first_chunk()) {
        *to = *from;
    }
    (old ^ value) << (64 - 8 * N) != 0
}

/// Lanes are looked at in groups, so that a warp which covers several rows of a tile is quick too.
const GROUP: usize = 8;
const GROUPS: usize = LANES / GROUP;

/// Whether all 32 lanes take part, and each is `stride` bytes after the one before it in its group.
#[inline(always)]
fn has_stride(positions: &Row, lanes: LaneMask, stride: usize) -> bool {
    let mut differing = 0;
    for lane in UpTo::<LANES> {
        differing |= positions.0[lane] ^ positions.0[lane / GROUP * GROUP].wrapping_add((lane % GROUP * stride) as u64);
    }
    lanes == LaneMask::ALL && differing == 0
}

vectorised! {
    /// Reads a value for each of `lanes`.
    pub(super) fn gather<const N: usize>(bytes: &[u8], positions: &Row, lanes: LaneMask, values: &mut Row) {
        let step = positions.0[1].wrapping_sub(positions.0[0]);
        if step == N as u64 && has_stride(positions, lanes, N) {
            for group in UpTo::<GROUPS> {
                let stretch = &bytes[positions.0[group * GROUP] as usize..][..GROUP * N];
                for lane in UpTo::<GROUP> {
                    values.0[group * GROUP + lane] = read::<N>(stretch, lane * N);
                }
            }
        } else if step == 0 && has_stride(positions, lanes, 0) {
            for group in UpTo::<GROUPS> {
                let value = read::<N>(bytes, positions.0[group * GROUP] as usize);
                for lane in UpTo::<GROUP> {
                    values.0[group * GROUP + lane] = value;
                }
            }
        } else if lanes == LaneMask::ALL {
            for lane in UpTo::<LANES> {
                values.0[lane] = read::<N>(bytes, positions.0[lane] as usize);
            }
        } else {
            for lane in lanes {
                values[lane] = read::<N>(bytes, positions[lane] as usize);
            }
        }
    }
}

vectorised! {
    /// Whether each of `lanes` finds only ones among the `defined` bits.
    pub(super) fn are_defined<const N: usize>(defined: &[u8], positions: &Row, lanes: LaneMask) -> bool {
        let (mut bits, mut all) = (Row([u64::MAX; LANES]), u64::MAX);
        gather::<N>(defined, positions, lanes, &mut bits);
        for lane in UpTo::<LANES> {
            all &= bits.0[lane];
        }
        !all << (64 - 8 * N) == 0
    }
}

vectorised! {
    /// Writes a value for each of `lanes` in turn, and gives the lanes that changed what was there.
    pub(super) fn scatter<const N: usize>(
        bytes: &mut [u8],
        positions: &Row,
        lanes: LaneMask,
        order: LaneOrder,
        values: &Row,
    ) -> LaneMask {
        if has_stride(positions, lanes, N) {
            let mut olds = Row([0; LANES]);
            for turn in UpTo::<GROUPS> {
                let first = (turn ^ (usize::from(order.0) / GROUP)) % GROUPS * GROUP;
                let stretch = &mut bytes[positions.0[first] as usize..][..GROUP * N];
                for lane in UpTo::<GROUP> {
                    olds.0[first + lane] = read::<N>(stretch, lane * N);
                    replace::<N>(stretch, lane * N, values.0[first + lane]);
                }
            }
            return LaneMask::of(|lane| (olds.0[lane] ^ values.0[lane]) << (64 - 8 * N) != 0);
        }
        let mut changed = 0;
        for lane in lanes.in_order(order) {
            changed |= u32::from(replace::<N>(bytes, positions[lane] as usize, values[lane])) << lane.index();
        }
        LaneMask(changed)
    }
}

/// The place and the length of each run of set bits, from the lowest.
pub(crate) fn runs_of_ones(mut bits: u64) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let skipped = (bits != 0).then(|| bits.trailing_zeros())?;
        let length = (bits >> skipped).trailing_ones();
        bits &= u64::MAX.unbounded_shl(skipped + length);
        Some((skipped, length))
    })
}
