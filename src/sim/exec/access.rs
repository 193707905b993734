//! Checks a warp's load, store or atomic, splits it by the arrays that it touches, and tells the observer.

use super::transfer::{Changed, Transfer};
use super::warp::{Strand, Turn};
use super::window::Window;
use crate::ptx::Space;
use crate::sim::Halt;
use crate::sim::address::SHARED;
use crate::sim::bytes::{Poison, Reason};
use crate::sim::kernel::{Effect, MemoryOp, Op, Strength};
use crate::sim::lanes::{LANES, LaneMask, LaneOrder, Row, vectorised};
use crate::sim::observer::{Access, Region, Trouble, Unpublished, Usage, Value};

vectorised! {
    fn generic_addresses(base: &Row, memory: &MemoryOp) -> Row {
        let (mask, window) = if memory.space == Some(Space::Shared) { (u32::MAX.into(), SHARED) } else { (u64::MAX, 0) };
        let mut addresses = Row([0; LANES]);
        for lane in 0..LANES {
            addresses.0[lane] = base.0[lane].wrapping_add(memory.offset) & mask | window;
        }
        addresses
    }
}

vectorised! {
    /// The lanes whose access is inside the window, and those whose access is misaligned. `positions` gets each
    /// lane's place in the store, which is a harmless one for a lane that is outside.
    fn locate(addresses: &Row, window: &Window, bytes: u64, positions: &mut Row) -> (LaneMask, LaneMask) {
        let starts = (window.length + 1).saturating_sub(bytes);
        for lane in 0..LANES {
            let within = addresses.0[lane].wrapping_sub(window.start);
            positions.0[lane] = (window.offset + lane * window.stride) as u64 + if within < starts { within } else { 0 };
        }
        let inside = LaneMask::of(|lane| addresses.0[lane].wrapping_sub(window.start) < starts);
        (inside, LaneMask::of(|lane| addresses.0[lane] & (bytes - 1) != 0))
    }
}

impl Turn<'_, '_> {
    pub fn access(&mut self, strand: &Strand, op: &Op, memory: &MemoryOp) -> Result<(), Halt> {
        let addresses = generic_addresses(self.row(strand, op.src[0]), memory);
        let subwarp = self.subwarp(strand);
        let mut dropped = self.demand_defined(strand, op.src[0], u64::MAX, Usage::Address);
        let mut pending = strand.lanes - dropped;
        let mut continued = false;
        let mut positions = Row::default();
        while let Some(first) = pending.first() {
            let address = addresses[first];
            let Some(window) = self.window(strand, address, memory.space, memory.writes()) else {
                self.machine.fault(subwarp.witness_in(first), Trouble::InvalidAddress { address });
                return Err(Halt::IllegalAddress);
            };
            let (inside, misaligned) = locate(&addresses, &window, memory.bytes().into(), &mut positions);
            let lanes = pending & inside;
            if !lanes.has(first) {
                let stores = matches!(memory.effect, Effect::Store);
                let stored = if stores { self.row(strand, op.src[1])[first] & memory.ty.mask() } else { 0 };
                self.machine.fault(subwarp.witness_in(first), Trouble::OutOfBounds { address, stored });
                dropped |= LaneMask::only(first);
                pending -= dropped;
                continue;
            }
            if let Some(lane) = (lanes & misaligned).first() {
                self.machine.fault(subwarp.witness_in(lane), Trouble::Misaligned { address: addresses[lane] });
                return Err(Halt::Misaligned);
            }
            let transfer = Transfer { op, memory, window, addresses: &addresses, positions: &positions };
            self.carry_out(&Strand { lanes, ..*strand }, &transfer, continued);
            pending -= lanes;
            continued = true;
        }
        if dropped.any() {
            let frame = &mut self.warp.frames[strand.frame];
            for &slot in op.dst.iter() {
                frame.write(slot, &Row::default(), dropped);
                dropped.into_iter().for_each(|lane| frame.poisons.set(slot, lane, Poison::REPORTED));
            }
        }
        Ok(())
    }

    fn carry_out(&mut self, strand: &Strand, transfer: &Transfer<'_>, continued: bool) {
        let Transfer { memory, window, addresses, .. } = *transfer;
        let region = window.region;
        let contended = matches!(region, Region::Global | Region::Shared);
        let order = match memory.effect {
            Effect::Store if contended => self.machine.device.schedule.store_order(),
            Effect::Update(_) => self.machine.device.schedule.atomic_order(),
            _ => LaneOrder::ASCENDING,
        };
        let publishes = memory.strength != Strength::Plain && memory.writes() && region == Region::Global;
        let initialised = if publishes { self.initialising(strand, transfer, order) } else { LaneMask::NONE };
        let changed = match contended && self.machine.interest.values {
            true => self.transfer_showing_values(strand, transfer, order),
            false => self.transfer(strand, transfer, order),
        };
        if region == Region::Other {
            return;
        }
        if changed != Changed::default() {
            self.machine.changed();
        }
        self.fuel -= i32::from(contended);
        let base = window.start - window.offset as u64;
        let subwarp = self.subwarp(strand);
        let access = Access { subwarp, op: memory, region, addresses, base, order, changed, initialised, continued };
        if let Some(unpublished) = self.machine.tell(|observer, scene| observer.access(scene, &access)) {
            self.distrust(strand, transfer, &unpublished);
        }
    }

    /// The lanes that are about to be the first to write their bytes.
    fn initialising(&mut self, strand: &Strand, transfer: &Transfer<'_>, order: LaneOrder) -> LaneMask {
        let (bytes, positions) = (self.bytes(transfer.window.store), transfer.positions);
        let mut first = LaneMask::NONE;
        for lane in strand.lanes.in_order(order).filter(|&lane| bytes.defined[positions[lane] as usize] == 0) {
            if first.into_iter().all(|earlier| positions[earlier] != positions[lane]) {
                first |= LaneMask::only(lane);
            }
        }
        first
    }

    #[cold]
    fn distrust(&mut self, strand: &Strand, transfer: &Transfer<'_>, &Unpublished { lanes, written }: &Unpublished) {
        let ty = transfer.memory.ty;
        for lane in lanes {
            let cause = Reason::Unpublished { address: transfer.addresses[lane], bytes: ty.bytes() as u8, written };
            let poison = Poison { bits: ty.mask(), origin: self.origin_here(strand, cause) };
            transfer.op.dst.iter().for_each(|&slot| self.warp.frames[strand.frame].poisons.set(slot, lane, poison));
        }
    }

    /// Goes a lane at a time, to show the observer the values before and after each.
    #[cold]
    fn transfer_showing_values(&mut self, strand: &Strand, transfer: &Transfer<'_>, order: LaneOrder) -> Changed {
        let Transfer { memory, window, addresses, positions, .. } = *transfer;
        let size = memory.ty.bytes() as usize;
        let mut changed = Changed::default();
        for lane in strand.lanes.in_order(order) {
            let start = positions[lane] as usize;
            let before = self.bytes(window.store).slice(start..start + memory.bytes() as usize);
            let by_lane = self.transfer(&Strand { lanes: LaneMask::only(lane), ..*strand }, transfer, order);
            changed.iter_mut().zip(by_lane).for_each(|(all, one)| *all |= one);
            for at in (0..before.len()).step_by(size) {
                let value = Value {
                    who: self.subwarp(strand).witness_in(lane),
                    region: window.region,
                    address: addresses[lane] + at as u64,
                    offset: (start + at) as u64,
                    before: before.value(at, size),
                    after: self.bytes(window.store).value(start + at, size),
                    defined: before.poison(at, size).0 == 0,
                };
                self.machine.tell(|observer, scene| observer.value(scene, &value));
            }
        }
        changed
    }
}
