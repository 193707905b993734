//! What is remembered of an access: one small record for each 64-byte chunk that a warp touches in a regular pattern.

use super::clock::{Time, WarpId};
use super::model::Class;
use crate::sim::kernel::Pc;
use crate::sim::lanes::{LANES, Lane, LaneMask, vectorised};

pub(super) const CHUNK_BYTES: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// A bit for each byte of the chunk.
    pub bytes: u64,
    pub time: Time,
    pub warp: WarpId,
    pub pc: Pc,
    pub class: Class,
    pub lanes: Spread,
}

/// Which lane touched which byte of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed)]
pub(super) struct Spread {
    /// Where lane 0 would start; with no stride, the one lane.
    origin: i16,
    stride: u8,
}

impl Spread {
    pub fn single(lane: Lane) -> Self {
        Self { origin: lane.index() as i16, stride: 0 }
    }

    /// The lane that has this byte, and all the bytes that it could have.
    #[inline]
    fn owner(self, byte: u32) -> (Lane, u64) {
        let (origin, stride) = (i32::from(self.origin), i32::from(self.stride));
        if stride == 0 {
            return (Lane::new(origin as u32), u64::MAX);
        }
        let lane = (byte as i32 - origin) / stride;
        let start = origin + lane * stride;
        (Lane::new(lane as u32), span(start.max(0) as u32, (start + stride) as u32))
    }
}

/// The bits from `start` up to `end`, or up to the end of the chunk.
#[inline]
fn span(start: u32, end: u32) -> u64 {
    u64::MAX >> (CHUNK_BYTES - end.min(CHUNK_BYTES)) & u64::MAX << start
}

impl Record {
    /// Whether the two differ only in their bytes.
    #[inline]
    pub fn continues(&self, other: &Self) -> bool {
        (self.time, self.warp, self.pc, self.class) == (other.time, other.warp, other.pc, other.class)
            && self.lanes == other.lanes
    }

    /// Cuts `bytes` into pieces of at most a 4-byte word, each with this record's lane and `other`'s.
    #[inline]
    pub fn meetings(&self, other: &Self, mut bytes: u64) -> impl Iterator<Item = (u64, Lane, Lane)> + use<> {
        let spreads = (self.lanes, other.lanes);
        std::iter::from_fn(move || {
            let first = (bytes != 0).then(|| bytes.trailing_zeros())?;
            let ((ours, our_bytes), (theirs, their_bytes)) = (spreads.0.owner(first), spreads.1.owner(first));
            let piece = bytes & our_bytes & their_bytes & 0xf << (first & !3);
            bytes &= !piece;
            Some((piece, ours, theirs))
        })
    }
}

/// Where the lanes of one access went, as offsets from the start of a chunk.
pub(super) type Offsets = [u32; LANES];

/// The part of an access that makes one record.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The offset of its chunk.
    pub chunk: u32,
    pub bytes: u64,
    pub spread: Spread,
    pub lanes: LaneMask,
}

impl Run {
    #[inline]
    pub fn single(offsets: &Offsets, lane: Lane, size: u32) -> Self {
        let (chunk, start) = split(offsets[lane.index()]);
        Self { chunk, bytes: span(start, start + size), spread: Spread::single(lane), lanes: LaneMask::only(lane) }
    }

    /// The longest run that starts with the first of `lanes`.
    #[inline]
    pub fn first(offsets: &Offsets, lanes: LaneMask, size: u32, dense: bool) -> Option<Self> {
        let mut rest = lanes.into_iter();
        let first = rest.next()?;
        let (at, index) = (offsets[first.index()], first.index() as u32);
        let (chunk, start) = split(at);
        let spread = |stride: u32| Spread { origin: start as i16 - (index * stride) as i16, stride: stride as u8 };
        if dense {
            let count = ((CHUNK_BYTES - start) >> size.trailing_zeros()).min((lanes.0 >> index).trailing_ones());
            let lanes = LaneMask(LaneMask::below(count).0 << index);
            return Some(Self { chunk, bytes: span(start, start + count * size), spread: spread(size), lanes });
        }
        let mut run = Self::single(offsets, first, size);
        let mut stride = None;
        for lane in rest {
            let (offset, steps) = (offsets[lane.index()], lane.index() as u32 - index);
            if offset <= at || offset - chunk >= CHUNK_BYTES {
                break;
            }
            let stride = *stride.get_or_insert_with(|| (offset - at) / steps);
            if stride < size || offset - at != stride * steps {
                break;
            }
            run.bytes |= span(offset - chunk, offset - chunk + size);
            run.lanes |= LaneMask::only(lane);
            run.spread = spread(stride);
        }
        Some(run)
    }
}

fn split(offset: u32) -> (u32, u32) {
    (offset - offset % CHUNK_BYTES, offset % CHUNK_BYTES)
}

vectorised! {
    /// Whether each of `lanes` is where it would be if every lane started at the end of the one before.
    pub(super) fn is_dense(offsets: &Offsets, lanes: LaneMask, size: u32) -> bool {
        let first = lanes.0.trailing_zeros() % LANES as u32;
        let origin = offsets[first as usize].wrapping_sub(first * size);
        (lanes - LaneMask::of(|lane| offsets[lane] == origin.wrapping_add(lane as u32 * size))).is_empty()
    }
}

/// Whether each of `lanes` is past the one before, so that no two meet.
pub(super) fn ascends(offsets: &Offsets, lanes: LaneMask) -> bool {
    lanes.into_iter().map(|lane| offsets[lane.index()]).is_sorted_by(|a, b| a < b)
}
