//! Moves the values of a checked access between registers and memory, with their poison.

use super::warp::{Strand, Turn};
use super::window::Window;
use crate::sim::alu::Int;
use crate::sim::atomic::updated;
use crate::sim::bytes::{Bytes, Poison, Reason};
use crate::sim::kernel::{Effect, MemoryOp, Op, Update};
use crate::sim::lanes::{LANES, Lane, LaneMask, LaneOrder, Row, UpTo, vectorised};
use crate::sim::observer::{Changed, Region, Usage};
use crate::sim::words::{are_defined, gather, read, replace, scatter};

/// An access whose lanes are all inside one window.
#[derive(Clone, Copy)]
pub(super) struct Transfer<'a> {
    pub op: &'a Op,
    pub memory: &'a MemoryOp,
    pub window: Window,
    pub addresses: &'a Row,
    /// Where each lane's first byte lies in the window's store.
    pub positions: &'a Row,
}

/// A loaded value as it goes into a register.
#[inline(always)]
pub(super) fn extend(value: u64, bytes: usize, signed: bool) -> u64 {
    let unused = 64 - 8 * bytes as u32;
    if signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

vectorised! {
    pub(super) fn extend_signs(values: &mut Row, bytes: usize, lanes: LaneMask) {
        let mut extended = *values;
        for lane in UpTo::<LANES> {
            extended.0[lane] = extend(values.0[lane], bytes, true);
        }
        values.blend(&extended, lanes);
    }
}

/// Reads `N` bytes for each of `lanes`, and says whether all of them were defined.
#[inline]
fn load<const N: usize>(bytes: &Bytes, positions: &Row, skip: usize, lanes: LaneMask, values: &mut Row) -> bool {
    gather::<N>(&bytes.data[skip..], positions, lanes, values);
    bytes.defined().is_none_or(|defined| are_defined::<N>(&defined[skip..], positions, lanes))
}

impl Turn<'_, '_> {
    pub fn transfer(&mut self, strand: &Strand, transfer: &Transfer<'_>, order: LaneOrder) -> Changed {
        match transfer.memory.ty.bytes() {
            1 => self.transfer_sized::<1>(strand, transfer, order),
            2 => self.transfer_sized::<2>(strand, transfer, order),
            4 => self.transfer_sized::<4>(strand, transfer, order),
            _ => self.transfer_sized::<8>(strand, transfer, order),
        }
    }

    fn transfer_sized<const N: usize>(
        &mut self,
        strand: &Strand,
        transfer: &Transfer<'_>,
        order: LaneOrder,
    ) -> Changed {
        let mut changed = Changed::default();
        for component in 0..transfer.memory.components as usize {
            match transfer.memory.effect {
                Effect::Load => self.load::<N>(strand, transfer, component),
                Effect::Store => {
                    let lanes = self.store::<N>(strand, transfer, component, order);
                    changed.0[component * N / 4] |= lanes;
                    changed.0[(component * N + N - 1) / 4] |= lanes;
                }
                Effect::Update(update) => changed = self.update::<N>(strand, transfer, update, order),
            }
        }
        changed
    }

    fn load<const N: usize>(&mut self, strand: &Strand, transfer: &Transfer<'_>, component: usize) {
        let (slot, skip, signed) = (transfer.op.dst[component], component * N, transfer.memory.ty.is_signed());
        // The registers are taken out for a moment, since the bytes may lie in the same frame.
        let mut registers = std::mem::take(&mut self.warp.frames[strand.frame].registers);
        let values = &mut registers[slot.index()];
        let defined = load::<N>(self.bytes(transfer.window.store), transfer.positions, skip, strand.lanes, values);
        if signed {
            extend_signs(values, N, strand.lanes);
        }
        let frame = &mut self.warp.frames[strand.frame];
        frame.registers = registers;
        frame.poisons.clear(slot, strand.lanes);
        for lane in if defined { LaneMask::NONE } else { strand.lanes } {
            if let Some(poison) = self.poison_at(strand, transfer, lane, skip) {
                self.warp.frames[strand.frame].poisons.set(
                    slot,
                    lane,
                    Poison { bits: extend(poison.bits, N, signed), ..poison },
                );
            }
        }
    }

    fn poison_at(&self, strand: &Strand, transfer: &Transfer<'_>, lane: Lane, skip: usize) -> Option<Poison> {
        let bytes = transfer.memory.ty.bytes() as usize;
        let (bits, origin) = self.bytes(transfer.window.store).poison(transfer.positions[lane] as usize + skip, bytes);
        let cause = Reason::Memory { address: transfer.addresses[lane] + skip as u64, bytes: bytes as u8 };
        (bits != 0).then(|| Poison { bits, origin: origin.unwrap_or_else(|| self.origin_here(strand, cause)) })
    }

    fn store<const N: usize>(
        &mut self,
        strand: &Strand,
        transfer: &Transfer<'_>,
        component: usize,
        order: LaneOrder,
    ) -> LaneMask {
        let (slot, skip, store) = (transfer.op.src[1 + component], component * N, transfer.window.store);
        let values = *self.row(strand, slot);
        let bytes = self.bytes_mut(store);
        let changed = scatter::<N>(&mut bytes.data[skip..], transfer.positions, strand.lanes, order, &values);
        if let Some(defined) = bytes.defined_to_set() {
            scatter::<N>(&mut defined[skip..], transfer.positions, strand.lanes, order, &Row::splat(u64::MAX));
        }
        for lane in self.warp.frames[strand.frame].poisons.lanes(slot) & strand.lanes {
            let poisons = &self.warp.frames[strand.frame].poisons;
            let Some(mut poison) = poisons.within(slot, lane, transfer.memory.ty.mask()) else { continue };
            let more_than_a_copy = poison.origin.computed || matches!(poison.origin.cause, Reason::AbsentLane(_));
            if more_than_a_copy && transfer.window.region == Region::Global {
                self.report_poison(strand, lane, poison.origin, Usage::Stored);
                poison = Poison::REPORTED;
            }
            self.bytes_mut(store).set_poison(transfer.positions[lane] as usize + skip, N, poison);
        }
        changed
    }

    fn update<const N: usize>(
        &mut self,
        strand: &Strand,
        transfer: &Transfer<'_>,
        update: Update,
        order: LaneOrder,
    ) -> Changed {
        let Transfer { op, memory, window, positions, .. } = *transfer;
        for &slot in &op.src[1..] {
            self.demand_defined(strand, slot, memory.ty.mask(), Usage::Atomic);
        }
        let mut olds = Row::default();
        let mut unwritten = Vec::new();
        if !load::<N>(self.bytes(window.store), positions, 0, strand.lanes, &mut olds) {
            for lane in strand.lanes.in_order(order) {
                unwritten.extend(self.poison_at(strand, transfer, lane, 0).map(|poison| (lane, poison)));
                self.bytes_mut(window.store).overwrite(positions[lane] as usize..positions[lane] as usize + N);
            }
        }

        let [b, c] = [1, 2].map(|index| *self.row(strand, op.src.all[index]));
        let (data, in_global) = (&mut self.bytes_mut(window.store).data[..], window.region == Region::Global);
        let (int, mut changed) = (Int::of(memory.ty), Changed::default());
        for lane in strand.lanes.in_order(order) {
            let at = positions[lane] as usize;
            olds[lane] = read::<N>(data, at);
            let new = updated(update, memory.ty, int, [olds[lane], b[lane], c[lane]], in_global);
            if replace::<N>(data, at, new) {
                let differing = changed.0.iter_mut().zip((olds[lane] ^ new).to_le_bytes()).take(N);
                differing.for_each(|(lanes, bits)| lanes.0 |= u32::from(bits != 0) << lane.index());
            }
        }

        if let Some(&slot) = op.dst.first() {
            self.warp.frames[strand.frame].write(slot, &olds, strand.lanes);
        }
        for (lane, poison) in unwritten {
            match op.dst.first() {
                _ if update != Update::Exchange => self.report_poison(strand, lane, poison.origin, Usage::Atomic),
                Some(&slot) => self.warp.frames[strand.frame].poisons.set(slot, lane, poison),
                None => {}
            }
        }
        changed
    }
}
