//! Follows poison through registers, bit by bit, and reports it where it matters.
//!
//! Bits are tracked singly so that padding, bit fields and packed structs can pass through a register beside real
//! data. A frame that has never held poison pays one test an instruction.

use super::frame::Frame;
use super::warp::{Strand, Turn};
use crate::sim::alu::{Compute, Flow};
use crate::sim::bytes::{Origin, Poison, Reason};
use crate::sim::kernel::{Op, Slot, Slots};
use crate::sim::lanes::{LANES, Lane, LaneMask, Row};
use crate::sim::observer::{Trouble, Usage};

/// The poison in a frame's registers.
#[derive(Default)]
pub(super) struct Poisons {
    ever: bool,
    /// For each register, the lanes in which `details` holds.
    lanes: Vec<LaneMask>,
    details: Vec<Option<Box<[Poison; LANES]>>>,
}

impl Poisons {
    pub fn reset(&mut self, registers: usize) {
        if std::mem::take(&mut self.ever) {
            self.lanes.clear();
        }
        self.lanes.resize(registers, LaneMask::NONE);
        self.details.resize(registers, None);
    }

    #[inline]
    pub fn may_have_any(&self) -> bool {
        self.ever
    }

    #[inline]
    pub fn lanes(&self, slot: Slot) -> LaneMask {
        if self.ever && slot.is_register() { self.lanes[slot.index()] } else { LaneMask::NONE }
    }

    pub fn get(&self, slot: Slot, lane: Lane) -> Option<Poison> {
        self.lanes(slot).has(lane).then(|| self.details[slot.index()].as_ref().map(|all| all[lane.index()]))?
    }

    /// The poison among the bits of `width`.
    pub fn within(&self, slot: Slot, lane: Lane, width: u64) -> Option<Poison> {
        self.get(slot, lane)
            .map(|poison| Poison { bits: poison.bits & width, ..poison })
            .filter(|poison| poison.bits != 0)
    }

    pub fn set(&mut self, slot: Slot, lane: Lane, poison: Poison) {
        self.ever = true;
        self.lanes[slot.index()] |= LaneMask::only(lane);
        self.details[slot.index()].get_or_insert_with(|| Box::new([Poison::REPORTED; LANES]))[lane.index()] = poison;
    }

    #[inline]
    pub fn clear(&mut self, slot: Slot, lanes: LaneMask) {
        if self.ever {
            self.lanes[slot.index()] -= lanes;
        }
    }
}

impl Poison {
    /// What arithmetic makes of it.
    pub(super) fn mixed(self) -> Self {
        Self { bits: u64::MAX, origin: Origin { computed: true, ..self.origin } }
    }

    /// The bits of both, put down to the one that has not been reported yet.
    fn join(self, other: Self) -> Self {
        let origin = if self.origin.cause == Reason::Reported { other.origin } else { self.origin };
        Self { bits: self.bits | other.bits, origin }
    }
}

impl Frame {
    /// Works out the poison of an operation's result. It must come before the operation itself.
    pub fn spread_poison(&mut self, op: &Op, compute: &Compute, lanes: LaneMask, constants: &[Row]) {
        let touched = op.src.iter().fold(LaneMask::NONE, |all, &slot| all | self.poisons.lanes(slot)) & lanes;
        if touched.is_empty() {
            return self.poisons.clear(op.dst[0], lanes);
        }
        let mut results = [None::<Poison>; LANES];
        for (index, &slot) in op.src.iter().enumerate() {
            let poisoned = self.poisons.lanes(slot) & lanes;
            let moved = match compute.flow {
                _ if poisoned.is_empty() => continue,
                Flow::Moves { data } if index < data => Some(self.moved(op, compute, index, data, poisoned, constants)),
                Flow::Scales if index == 0 => Some(self.moved(op, compute, 0, 1, poisoned, constants)),
                _ => None,
            };
            for lane in poisoned {
                let Some(mut poison) = self.poisons.get(slot, lane) else { continue };
                match (&moved, compute.flow) {
                    (Some(moved), flow) => {
                        poison.bits = moved[lane];
                        poison.origin.computed |= flow == Flow::Scales;
                    }
                    (None, Flow::And | Flow::Or) => {
                        let other = op.src[1 - index];
                        let value = other.row(&self.registers, constants)[lane];
                        let undecided = if compute.flow == Flow::And { value } else { !value };
                        // Setting a bit field first masks with a constant; `sum |= x` on a wholly unset word does not.
                        poison.origin.computed |= other.is_register() && poison.bits & compute.width == compute.width;
                        poison.bits &= undecided | self.poisons.get(other, lane).map_or(0, |other| other.bits);
                    }
                    (None, _) => poison = poison.mixed(),
                }
                poison.bits &= compute.width;
                let result = &mut results[lane.index()];
                if poison.bits != 0 {
                    *result = Some(result.map_or(poison, |earlier| earlier.join(poison)));
                }
            }
        }
        self.poisons.clear(op.dst[0], lanes);
        for lane in touched {
            if let Some(poison) = results[lane.index()] {
                self.poisons.set(op.dst[0], lane, poison);
            }
        }
    }

    /// Where the poisoned bits of one data source end up: the operation itself says, when given those bits as data.
    fn moved(&self, op: &Op, compute: &Compute, index: usize, data: usize, lanes: LaneMask, constants: &[Row]) -> Row {
        let mut scratch = [Row::default(); 4];
        for (row, slot) in scratch.iter_mut().zip(op.src.iter()).skip(data) {
            *row = *slot.row(&self.registers, constants);
        }
        for lane in lanes {
            scratch[index][lane] = self.poisons.get(op.src[index], lane).map_or(0, |poison| poison.bits);
        }
        (compute.run)(
            &mut scratch,
            constants,
            &Slots::new(&[0, 1, 2, 3].map(Slot::register)),
            Slot::register(0),
            lanes,
        );
        scratch[0]
    }
}

impl Turn<'_, '_> {
    /// Reports the lanes in which the bits of `width` of a register are poison, and gives them.
    #[inline]
    pub fn demand_defined(&mut self, strand: &Strand, slot: Slot, width: u64, usage: Usage) -> LaneMask {
        let mut spoiled = LaneMask::NONE;
        for lane in self.warp.frames[strand.frame].poisons.lanes(slot) & strand.lanes {
            if let Some(poison) = self.warp.frames[strand.frame].poisons.within(slot, lane, width) {
                spoiled |= LaneMask::only(lane);
                self.report_poison(strand, lane, poison.origin, usage);
            }
        }
        spoiled
    }

    /// Gives lanes whose fault has been reported zeros as the results of an operation, which draw no more findings.
    #[inline]
    pub fn spoil(&mut self, strand: &Strand, op: &Op) {
        if strand.lanes.any() {
            let frame = &mut self.warp.frames[strand.frame];
            for &slot in op.dst.iter() {
                frame.write(slot, &Row::default(), strand.lanes);
                strand.lanes.into_iter().for_each(|lane| frame.poisons.set(slot, lane, Poison::REPORTED));
            }
        }
    }

    pub fn report_poison(&mut self, strand: &Strand, lane: Lane, origin: Origin, usage: Usage) {
        if origin.cause != Reason::Reported {
            self.machine.fault(self.subwarp(strand).witness_in(lane), Trouble::Poisoned { origin, usage });
        } else if self.machine.memory.has_unknowns && !matches!(usage, Usage::Stored | Usage::Printed) {
            (self.machine.is_cut_short, self.fuel) = (true, 0);
        }
    }

    /// The origin of poison that enters at the strand's instruction.
    pub fn origin_here(&self, strand: &Strand, cause: Reason) -> Origin {
        if matches!(cause, Reason::Memory { .. }) && self.machine.memory.has_unknowns {
            return Origin::REPORTED;
        }
        let dispatch = &self.machine.dispatch;
        Origin {
            cause,
            at: dispatch.kernel.ops[strand.pc as usize].at,
            kernel: dispatch.kernel_index as u32,
            computed: false,
        }
    }
}
