//! One call of a function by some of a warp's lanes: their registers and local memory.

use super::Dispatch;
use super::poison::Poisons;
use super::warp::{Strand, Turn};
use crate::sim::bytes::{Bytes, Origin, Poison, Reason};
use crate::sim::kernel::{Pc, Slot};
use crate::sim::lanes::{LANES, LaneMask, Row, vectorised};

/// An index into a warp's frames.
pub(super) type FrameId = usize;

#[derive(Default)]
pub(super) struct Frame {
    pub registers: Vec<Row>,
    pub poisons: Poisons,
    /// For each [`Area`](crate::sim::address::Area), every lane's bytes one after the other.
    pub areas: [Bytes; 2],
    pub routine: usize,
    pub caller: Option<Caller>,
    pub depth: u32,
    /// The lanes that have not returned from it.
    pub lanes: LaneMask,
    /// The largest footprint of the calls that have used it.
    pub held: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub frame: FrameId,
    pub pc: Pc,
    pub depth: u32,
    /// A thread's local memory in this caller and all of its own.
    pub stack_bytes: usize,
}

impl Frame {
    /// Sets the frame up for a call, reusing its storage.
    pub fn enter(&mut self, dispatch: &Dispatch<'_>, routine: usize, lanes: LaneMask, caller: Option<Caller>) {
        (self.routine, self.lanes, self.caller) = (routine, lanes, caller);
        self.depth = caller.map_or(0, |caller| caller.depth + 1);
        let routine = &dispatch.kernel.routines[routine];
        self.registers.resize(routine.registers, Row::default());
        self.poisons.reset(routine.registers);
        for (area, bytes) in self.areas.iter_mut().zip(routine.frame_bytes) {
            area.reset(bytes * LANES, 0);
        }
        for &(slot, at) in &routine.unset {
            let origin = Origin { cause: Reason::Variable, at, kernel: dispatch.kernel_index as u32, computed: false };
            self.registers[slot.index()] = Row::default();
            lanes.into_iter().for_each(|lane| self.poisons.set(slot, lane, Poison { bits: u64::MAX, origin }));
        }
    }

    /// Gives lanes of a register defined values.
    #[inline]
    pub fn write(&mut self, slot: Slot, values: &Row, lanes: LaneMask) {
        blend(&mut self.registers[slot.index()], values, lanes);
        self.poisons.clear(slot, lanes);
    }

    /// Gives them all the same value.
    #[inline]
    pub fn fill(&mut self, slot: Slot, value: u64, lanes: LaneMask) {
        fill(&mut self.registers[slot.index()], value, lanes);
        self.poisons.clear(slot, lanes);
    }
}

vectorised! {
    fn fill(register: &mut Row, value: u64, lanes: LaneMask) {
        register.blend(&Row([value; LANES]), lanes);
    }
}

vectorised! {
    fn blend(register: &mut Row, values: &Row, lanes: LaneMask) {
        register.blend(values, lanes);
    }
}

impl Turn<'_, '_> {
    #[inline]
    pub fn row(&self, strand: &Strand, slot: Slot) -> &Row {
        slot.row(&self.warp.frames[strand.frame].registers, &self.machine.given.constants)
    }
}
