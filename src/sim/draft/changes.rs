//! What finished drafts have to do to memory, and how all cores do it together.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::chunks::Stretch;
use super::updates::Updates;
use crate::sim::Memory;
use crate::sim::bytes::Bytes;

/// Less than this is copied before another core would have started.
const LEAST_BAND_BYTES: usize = 1 << 18;

/// A draft whose blocks have finished.
pub(in crate::sim) struct Changes {
    pub(super) bytes: Bytes,
    pub(super) stretches: Vec<Stretch>,
    pub(super) updates: Updates,
    /// The written allocations that were also read.
    pub(super) inputs: FxHashSet<u32>,
}

impl Changes {
    /// An allocation that stays as it was keeps its version.
    pub fn apply(all: &[Self], memory: &mut Memory) {
        let written: FxHashSet<_> = all.iter().flat_map(|it| &it.stretches).map(|stretch| stretch.allocation).collect();
        for index in written {
            let pieces = || all.iter().flat_map(move |changes| changes.pieces(index));
            let allocation = &mut memory.allocations[index as usize];
            if pieces().all(|(to, source, from)| allocation.bytes().has_same(to, source, from)) {
                continue;
            }
            let target = allocation.bytes_mut();
            if all.iter().all(|changes| changes.bytes.is_whole()) {
                copy_in_bands(target, || pieces().map(|(to, source, from)| (to, &source.data[from])));
            } else {
                pieces().for_each(|(to, source, from)| target.copy(to, source, from));
            }
        }
        all.iter().for_each(|changes| changes.updates.apply(memory));
    }

    /// What goes to one allocation: each piece's position there, its source, and its place in that.
    fn pieces(&self, allocation: u32) -> impl Iterator<Item = (usize, &Bytes, Range<usize>)> {
        let stretches = self.stretches.iter().filter(move |stretch| stretch.allocation == allocation);
        stretches.map(|stretch| (stretch.to as usize, &self.bytes, stretch.source()))
    }

    /// The bytes of each allocation that it changes.
    pub(super) fn targets(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let target = |it: &Stretch| (it.allocation as usize, it.to as usize..it.to as usize + it.length as usize);
        self.stretches.iter().map(target).chain(self.updates.targets())
    }

    /// Roughly the memory that it takes.
    pub(super) fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.stretches[..]) + self.updates.size()
    }
}

/// Each core takes one band of the written range, and copies the parts of the pieces that lie in it.
fn copy_in_bands<'a, P: Iterator<Item = (usize, &'a [u8])>>(target: &mut Bytes, pieces: impl Fn() -> P + Sync) {
    let (start, end, total) = pieces().fold((usize::MAX, 0, 0), |(start, end, total), (to, piece)| {
        (start.min(to), end.max(to + piece.len()), total + piece.len())
    });
    let bands = (total / LEAST_BAND_BYTES).clamp(1, rayon::current_num_threads());
    target.bands(start..end, bands).into_par_iter().for_each(|mut band| {
        pieces().for_each(|(to, piece)| band.write(to, piece));
    });
}
