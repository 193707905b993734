//! Checks a warp's load, store or atomic, splits it by the arrays that it touches, and tells the observer.

use super::global::Route;
use super::grid_sync::GridSync;
use super::stale::Stale;
use super::transfer::Transfer;
use super::warp::{Strand, Turn};
use super::window::Window;
use crate::ptx::Space;
use crate::sim::Halt;
use crate::sim::address::SHARED;
use crate::sim::kernel::{Effect, MemoryOp, Op, Pc};
use crate::sim::lanes::{LANES, LaneMask, LaneOrder, Row, UpTo, vectorised};
use crate::sim::observer::{Access, Changed, Region, Trouble, Usage, Value};

#[inline(always)]
pub(super) fn generic_address(base: u64, memory: &MemoryOp) -> u64 {
    let (mask, window) = if memory.space == Some(Space::Shared) { (u32::MAX.into(), SHARED) } else { (u64::MAX, 0) };
    base.wrapping_add(memory.offset) & mask | window
}

/// Where the lanes of an access go, as seen from one window.
pub(super) struct Located {
    pub addresses: Row,
    /// Each lane's place in the window's store, which means nothing for a lane that is outside.
    pub positions: Row,
    pub inside: LaneMask,
    pub misaligned: LaneMask,
}

vectorised! {
    pub(super) fn locate(bases: &Row, memory: &MemoryOp, window: &Window) -> Located {
        let (bytes, mut addresses, mut positions) = (u64::from(memory.bytes()), Row([0; LANES]), Row([0; LANES]));
        let (starts, mut farthest, mut low_bits) = ((window.length + 1).saturating_sub(bytes), 0, 0);
        for lane in UpTo::<LANES> {
            addresses.0[lane] = generic_address(bases.0[lane], memory);
            let within = addresses.0[lane].wrapping_sub(window.start);
            let own = (lane as u64).wrapping_mul((window.stride as u32).into());
            positions.0[lane] = within.wrapping_add(own).wrapping_add(window.offset as u64);
            farthest = if within > farthest { within } else { farthest };
            low_bits |= addresses.0[lane];
        }
        if farthest < starts && low_bits & (bytes - 1) == 0 {
            return Located { addresses, positions, inside: LaneMask::ALL, misaligned: LaneMask::NONE };
        }
        let inside = LaneMask::of(|lane| addresses.0[lane].wrapping_sub(window.start) < starts);
        Located { addresses, positions, inside, misaligned: LaneMask::of(|lane| addresses.0[lane] & (bytes - 1) != 0) }
    }
}

impl Turn<'_, '_> {
    pub fn access(&mut self, strand: &Strand, op: &Op, memory: &MemoryOp) -> Result<(), Halt> {
        let subwarp = self.subwarp(strand);
        let mut dropped = self.demand_defined(strand, op.src.all[0], u64::MAX, Usage::Address);
        let mut pending = strand.lanes - dropped;
        let mut continued = false;
        while let Some(first) = pending.first() {
            let bases = self.row(strand, op.src.all[0]);
            let address = generic_address(bases[first], memory);
            let Some(mut window) = self.window(strand, address, memory.space, memory.writes()) else {
                self.machine.fault(subwarp.witness_in(first), Trouble::InvalidAddress { address });
                return Err(Halt::IllegalAddress);
            };
            let Located { addresses, positions, inside, misaligned } = &mut locate(bases, memory, &window);
            let lanes = pending & *inside;
            if !lanes.has(first) {
                let stores = matches!(memory.effect, Effect::Store);
                let stored = if stores { self.row(strand, op.src[1])[first] & memory.ty.mask() } else { 0 };
                self.machine.fault(subwarp.witness_in(first), Trouble::OutOfBounds { address, stored });
                let left = &mut self.machine.device.overruns_left;
                *left = left.checked_sub(1).ok_or(Halt::IllegalAddress)?;
                dropped |= LaneMask::only(first);
                pending -= dropped;
                continue;
            }
            if let Some(lane) = (lanes & *misaligned).first() {
                self.machine.fault(subwarp.witness_in(lane), Trouble::Misaligned { address: addresses[lane] });
                return Err(Halt::Misaligned);
            }
            let strand = &Strand { lanes, ..*strand };
            let route = self.draft(strand, (op, memory), &mut window, positions)?;
            let transfer = Transfer { op, memory, window, addresses, positions };
            self.carry_out(strand, &transfer, route, continued);
            pending -= lanes;
            continued = true;
        }
        self.spoil(&Strand { lanes: dropped, ..*strand }, op);
        Ok(())
    }

    #[inline]
    fn carry_out(&mut self, strand: &Strand, transfer: &Transfer<'_>, route: Route, continued: bool) {
        let Transfer { memory, window, addresses, .. } = *transfer;
        let region = window.region;
        let contended = matches!(region, Region::Global | Region::Shared);
        let order = match memory.effect {
            Effect::Store if contended => self.machine.device.schedule.store_order(),
            Effect::Update(_) => self.machine.device.schedule.atomic_order(),
            _ => LaneOrder::ASCENDING,
        };
        let stale = if contended && self.machine.weak.is_some() {
            self.choose_stale(strand, transfer)
        } else {
            Stale::default()
        };
        let changed = match contended && self.machine.interest.values {
            _ if route == Route::PutOff => Changed::default(),
            true => self.transfer_showing_values(strand, transfer, order, &stale),
            false => self.transfer(strand, transfer, order),
        };
        self.deliver_stale(strand, transfer, &stale);
        if region == Region::Other {
            return self.tell_unraced(strand, memory, addresses);
        }
        if changed != Changed::default() {
            self.machine.changed();
        }
        let is_grid_counter = window.start == self.machine.dispatch.workspace;
        self.fuel -= i32::from(contended);
        if contended && !is_grid_counter {
            self.block.grid_sync = GridSync::Away;
        }
        if let Some(sample) = self.machine.device.sample.as_mut().filter(|_| region == Region::Global) {
            sample.note(window.start, memory, strand.lanes, transfer.positions);
        }
        let base = window.base();
        let (subwarp, stale) = (self.subwarp(strand), stale.lanes());
        let stands_apart = route == Route::Copied { stands_apart: true };
        let mut access =
            Access { subwarp, op: memory, region, addresses, base, order, changed, stale, continued, stands_apart };
        if memory.asynchronous || self.block.copies.any_in_flight() && !memory.purpose.speculative {
            access.subwarp.lanes = self.check_copies(strand, transfer.op, &access);
        }
        if matches!(route, Route::Unraced | Route::PutOff) {
            if !memory.purpose.speculative {
                self.tell_unraced(strand, memory, addresses);
            }
        } else if is_grid_counter {
            // Cooperative groups count the blocks at the grid's barrier there, and poll the count.
            if memory.writes() {
                self.machine.tell(|observer, scene| observer.arrived_at_grid(scene, subwarp.block));
            }
        } else if access.subwarp.lanes.any() {
            self.machine.tell(|observer, scene| observer.access(scene, &access));
        }
    }

    #[inline]
    pub fn tell_unraced(&mut self, strand: &Strand, memory: &MemoryOp, addresses: &Row) {
        if self.machine.interest.addresses {
            let subwarp = self.subwarp(strand);
            self.machine.tell(|observer, scene| observer.unraced(scene, subwarp, memory, addresses));
        }
    }

    /// Tells the observer that these lanes use the value of the speculative load at `load`.
    pub fn consume(&mut self, strand: &Strand, op: &Op, load: Pc) {
        let Some(memory) = self.machine.dispatch.kernel.memory_op(load) else { return };
        let mut pending = strand.lanes;
        // The load itself has reported the lanes that went astray.
        while let Some(first) = pending.first() {
            let bases = self.row(strand, op.src[0]);
            let address = generic_address(bases[first], memory);
            let Some(window) = self.window(strand, address, memory.space, false) else { return };
            let Located { addresses, inside, .. } = &locate(bases, memory, &window);
            let lanes = pending & *inside;
            pending -= lanes | LaneMask::only(first);
            let subwarp = self.subwarp(&Strand { lanes, pc: load, ..*strand });
            let mut access = Access::plain(subwarp, memory, window.region, addresses, window.base());
            if self.block.copies.any_in_flight() {
                access.subwarp.lanes = self.check_copies(&Strand { lanes, ..*strand }, op, &access);
            }
            if access.subwarp.lanes.any() {
                self.machine.tell(|observer, scene| observer.consumed(scene, &access));
            }
        }
    }

    /// Goes a lane at a time, to show the observer the values before and after each.
    #[cold]
    fn transfer_showing_values(
        &mut self,
        strand: &Strand,
        transfer: &Transfer<'_>,
        order: LaneOrder,
        stale: &Stale,
    ) -> Changed {
        let Transfer { memory, window, addresses, positions, .. } = *transfer;
        let size = memory.ty.bytes() as usize;
        let mut changed = Changed::default();
        for lane in strand.lanes.in_order(order) {
            let start = positions[lane] as usize;
            let before = self.bytes(window.store).slice(start..start + memory.bytes() as usize);
            let by_lane = self.transfer(&Strand { lanes: LaneMask::only(lane), ..*strand }, transfer, order);
            changed.add(by_lane);
            for at in (0..before.len()).step_by(size) {
                let newest = self.bytes(window.store).value(start + at, size);
                let value = Value {
                    who: self.subwarp(strand).witness_in(lane),
                    region: window.region,
                    address: addresses[lane] + at as u64,
                    offset: (start + at) as u64,
                    before: stale.of(lane).unwrap_or(before.value(at, size)),
                    after: stale.of(lane).unwrap_or(newest),
                    missed: stale.of(lane).filter(|&older| older != newest).map(|_| newest),
                    defined: before.poison(at, size).0 == 0,
                };
                self.machine.tell(|observer, scene| observer.value(scene, &value));
            }
        }
        changed
    }
}
