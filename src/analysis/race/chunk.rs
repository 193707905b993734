//! The history of one 64-byte chunk: checks a new record against it, and keeps only what later checks need.
//!
//! A record replaces those of its class that are ordered before it, since whatever races with them races with it too.
//! Of records that are not ordered with each other, a few are kept, as far apart as can be. Barriers
//! and `__syncwarp` order whole groups, so whatever comes after the farthest two comes after all.

use smallvec::SmallVec;

use super::model::{self, Class};
use super::order::{Unordered, View};
use super::record::Record;
use crate::finding::{Distance, Hazard};

/// How many unordered records of one class a byte keeps, in a kernel that can order single threads.
pub(super) const MAX_PEERS: usize = 8;

#[derive(Default)]
pub(super) struct Chunk(SmallVec<[Record; 2]>);

/// A record on its way in.
pub(super) struct Arrival {
    pub record: Record,
    /// The address of its chunk.
    pub chunk: u64,
    /// The bytes to which it gave another value.
    pub changed: u64,
    /// See [`model::observes`].
    pub observes: bool,
    /// Whether it reads data that a flag has announced.
    pub behind_flag: bool,
    /// How many unordered records of its class to keep.
    pub peers: usize,
}

/// Two accesses that are not ordered.
pub(super) struct Clash {
    pub old: Record,
    pub new: Record,
    pub chunk: u64,
    pub bytes: u64,
    /// `None` if the new one, an atomic read, has merely seen the old, an atomic write.
    pub hazard: Option<Hazard>,
}

impl Chunk {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn admit(&mut self, arrival: &Arrival, view: &View<'_>, clashes: &mut Vec<Clash>) {
        if self.is_empty() {
            return self.0.push(arrival.record);
        }
        let mut new = arrival.record;
        // The bytes that have at least one peer, at least two, and so on.
        let mut crowded = [0u64; MAX_PEERS];
        let (mut emptied, mut twin, mut overwrites) = (false, None, 0);
        for (index, old) in self.0.iter_mut().enumerate() {
            let overlap = old.bytes & new.bytes;
            if overlap != 0 {
                let unordered = compare(old, arrival, view, clashes);
                if old.class == Class::Write && arrival.changed & overlap != 0 {
                    overwrites |= arrival.changed & overlap;
                } else if old.class == new.class {
                    // A read-modify-write has seen all the atomics before it.
                    let kept = if arrival.observes && new.class.writes() { 0 } else { unordered };
                    old.bytes &= !overlap | kept;
                    emptied |= old.bytes == 0;
                    // A bit-sliced counter: one more peer for each kept byte.
                    crowded[..arrival.peers]
                        .iter_mut()
                        .fold(kept, |carry, bytes| std::mem::replace(bytes, *bytes | carry) & carry);
                }
            }
            if old.continues(&new) {
                twin = Some(index);
            }
        }
        if overwrites != 0 {
            self.overwrite(overwrites);
            (emptied, twin) = (true, None);
        }
        if crowded[arrival.peers - 1] != 0 {
            self.thin_out(&mut new, crowded[arrival.peers - 1], view);
            emptied |= new.bytes & crowded[arrival.peers - 1] != 0;
        }
        match twin {
            Some(index) => self.0[index].bytes |= new.bytes,
            None if new.bytes != 0 => self.0.push(new),
            None => {}
        }
        if emptied {
            self.0.retain(|record| record.bytes != 0);
        }
    }

    /// The writes to these bytes no longer hold, so a racing write of the new value is not harmless towards them.
    fn overwrite(&mut self, bytes: u64) {
        for index in 0..self.0.len() {
            let old = self.0[index];
            if matches!(old.class, Class::Write | Class::Overwritten) && old.bytes & bytes != 0 {
                self.0[index].bytes &= !bytes;
                if old.class == Class::Write {
                    self.0.push(Record { bytes: old.bytes & bytes, class: Class::Overwritten, ..old });
                }
            }
        }
    }

    /// Where bytes have all the peers that they may, `new` takes the place of one that has a closer neighbour among
    /// them than it has itself. Elsewhere it is dropped.
    fn thin_out(&mut self, new: &mut Record, mut crowded: u64, view: &View<'_>) {
        for limit in [Distance::SameWarp, Distance::SameBlock] {
            let near = |record: &Record, others: &[Record]| {
                let is_near = |peer: &&Record| {
                    peer.class == new.class && view.numbering.distance(record.warp, peer.warp) <= limit
                };
                others.iter().filter(is_near).fold(0, |all, peer| all | peer.bytes)
            };
            let mut open = crowded & !near(new, &self.0);
            for index in 0..self.0.len() {
                let old = self.0[index];
                if old.class == new.class && old.bytes & open != 0 {
                    let freed = old.bytes & open & near(&old, &self.0[index + 1..]);
                    self.0[index].bytes &= !freed;
                    (open, crowded) = (open & !freed, crowded & !freed);
                }
            }
        }
        new.bytes &= !crowded;
    }
}

/// Notes any clash between two overlapping records, and gives the bytes on which they are unordered if that matters.
#[inline]
fn compare(old: &Record, arrival: &Arrival, view: &View<'_>, clashes: &mut Vec<Clash>) -> u64 {
    let Arrival { record: new, chunk, changed, observes, behind_flag, .. } = *arrival;
    let hazard = old.class.hazard(new.class, view.numbering.distance(old.warp, new.warp) != Distance::OtherBlock);
    let sees = observes && old.class != new.class && old.class.is_atomic_write();
    let needs_release = behind_flag && old.class.is_atomic_write();
    if hazard.is_none() && !sees && !needs_release && old.class != new.class {
        return 0;
    }
    let mut clash = |bytes, hazard| {
        if bytes != 0 {
            clashes.push(Clash { old: *old, new, chunk, bytes, hazard });
        }
    };
    if hazard == Some(Hazard::ReadOnlyCache) {
        clash(old.bytes & new.bytes, hazard);
        return 0;
    }
    let Unordered { bytes, unreleased, unacquired } = view.unordered(old, &new, chunk);
    if hazard.is_some() || needs_release {
        let same_value = bytes & model::same_value(old.class, new.class, changed);
        let unreleased = if hazard.is_none_or(|hazard| hazard == Hazard::Race) { unreleased & !same_value } else { 0 };
        clash(if hazard.is_some() { bytes & !same_value & !unreleased } else { 0 }, hazard);
        clash(same_value, Some(Hazard::SameValue));
        clash(unreleased, Some(Hazard::Unreleased));
        clash(unacquired, Some(Hazard::Unacquired));
    }
    if hazard.is_none() && sees {
        clash(bytes | unacquired, None);
    }
    // Where a missing acquire has been warned of, it need not be found again.
    bytes | if hazard.is_some() { 0 } else { unacquired }
}
