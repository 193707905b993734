//! A short way through the commonest access: a plain load, in which every lane finds written bytes in one array.
//!
//! It does what [`access`](super::access) would, and leaves every other load to that. So does a launch that counts costs,
//! which is how the tests compare the two.

use super::access::{Located, generic_address, locate};
use super::global::Global;
use super::grid_sync::GridSync;
use super::transfer::extend_signs;
use super::warp::{Strand, Turn};
use super::window::Store;
use crate::sim::bytes::Bytes;
use crate::sim::kernel::{MemoryOp, Op};
use crate::sim::lanes::{LaneMask, Row};
use crate::sim::observer::{Access, Region};
use crate::sim::words::{are_defined, gather};

impl Turn<'_, '_> {
    /// `None` if the access has still to be made in the general way.
    #[inline]
    pub fn load_quickly(&mut self, strand: &Strand, op: &Op, memory: &MemoryOp) -> Option<()> {
        let is_poison = (self.warp.frames[strand.frame].poisons.lanes(op.src.all[0]) & strand.lanes).any();
        if !memory.is_plain_load() || !self.machine.takes_shortcuts || is_poison || self.block.copies.any_in_flight() {
            return None;
        }
        let bases = self.row(strand, op.src.all[0]);
        let window = self.window(strand, generic_address(bases[strand.lanes.first()?], memory), memory.space, false)?;
        let Located { addresses, positions, inside, misaligned } = &locate(bases, memory, &window);
        if (strand.lanes - (*inside - *misaligned)).any() {
            return None;
        }
        let (bytes, can_race) = match (window.store, &self.machine.memory) {
            (Store::Shared, _) => (&self.block.shared, true),
            (Store::Allocation(index), Global::Whole(all)) => (all.allocations[index].bytes(), true),
            (Store::Allocation(index), Global::Drafted(all, draft)) if draft.only_reads(index) => {
                (all.allocations[index].bytes(), false)
            }
            _ => return None,
        };
        let frame = &mut self.warp.frames[strand.frame];
        let (from, to) = ((bytes, positions, strand.lanes), &mut frame.registers[..]);
        match memory.ty.bytes() {
            1 => read::<1>(from, op, memory, to),
            2 => read::<2>(from, op, memory, to),
            4 => read::<4>(from, op, memory, to),
            _ => read::<8>(from, op, memory, to),
        }?;
        op.dst.iter().for_each(|&slot| frame.poisons.clear(slot, strand.lanes));

        if window.region == Region::Other {
            self.tell_unraced(strand, memory, addresses);
            return Some(());
        }
        self.fuel -= 1;
        self.block.grid_sync = GridSync::Away;
        if can_race {
            let access = Access::plain(self.subwarp(strand), memory, window.region, addresses, window.base());
            self.machine.tell(|observer, scene| observer.access(scene, &access));
        } else if !memory.purpose.speculative {
            self.tell_unraced(strand, memory, addresses);
        }
        Some(())
    }
}

/// Fills a load's registers, unless some of the bytes are poison.
#[inline(always)]
fn read<const N: usize>(
    (bytes, positions, lanes): (&Bytes, &Row, LaneMask),
    op: &Op,
    memory: &MemoryOp,
    registers: &mut [Row],
) -> Option<()> {
    let skips = || (0..memory.components as usize).map(|component| component * N);
    if bytes.defined().is_some_and(|bits| !skips().all(|skip| are_defined::<N>(&bits[skip..], positions, lanes))) {
        return None;
    }
    for (slot, skip) in op.dst.iter().zip(skips()) {
        gather::<N>(&bytes.data[skip..], positions, lanes, &mut registers[slot.index()]);
        if memory.ty.is_signed() {
            extend_signs(&mut registers[slot.index()], N, lanes);
        }
    }
    Some(())
}
