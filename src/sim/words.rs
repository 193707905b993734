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

/// Whether all 32 lanes take part, each `stride` bytes after the one before.
#[inline(always)]
fn has_stride(positions: &Row, lanes: LaneMask, stride: usize) -> bool {
    let (first, last) = (positions.0[0], positions.0[LANES - 1]);
    if lanes != LaneMask::ALL || last.wrapping_sub(first) != ((LANES - 1) * stride) as u64 {
        return false;
    }
    let (mut some, mut all) = (0, u64::MAX);
    for lane in UpTo::<LANES> {
        let origin = positions.0[lane].wrapping_sub(lane.wrapping_mul(stride) as u64);
        (some, all) = (some | origin, all & origin);
    }
    some == all
}

vectorised! {
    /// Reads a value for each of `lanes`.
    pub(super) fn gather<const N: usize>(bytes: &[u8], positions: &Row, lanes: LaneMask, values: &mut Row) {
        let first = positions.0[0] as usize;
        if has_stride(positions, lanes, N) {
            let stretch = &bytes[first..][..LANES * N];
            for lane in UpTo::<LANES> {
                values.0[lane] = read::<N>(stretch, lane * N);
            }
        } else if has_stride(positions, lanes, 0) {
            *values = Row::splat(read::<N>(bytes, first));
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
    /// Writes a value for each of `lanes` in turn, and gives the lanes that changed what was there.
    pub(super) fn scatter<const N: usize>(
        bytes: &mut [u8],
        positions: &Row,
        lanes: LaneMask,
        order: LaneOrder,
        values: &Row,
    ) -> LaneMask {
        if has_stride(positions, lanes, N) {
            let stretch = &mut bytes[positions.0[0] as usize..][..LANES * N];
            return LaneMask::of(|lane| replace::<N>(stretch, lane * N, values.0[lane]));
        }
        let mut changed = 0;
        for lane in lanes.in_order(order) {
            changed |= u32::from(replace::<N>(bytes, positions[lane] as usize, values[lane])) << lane.index();
        }
        LaneMask(changed)
    }
}
