//! A warp as a set of strands, and the choice of which strand runs next.
//!
//! A strand is the lanes that are at one instruction of one call. The strand furthest behind runs first, and strands
//! that meet merge, which with the decoder's layout reconverges lanes where hardware does.

use std::cmp::Reverse;

use super::block::BlockState;
use super::frame::{Frame, FrameId};
use super::spin::Watch;
use super::{Dispatch, Machine};
use crate::sim::Halt;
use crate::sim::kernel::Pc;
use crate::sim::lanes::LaneMask;
use crate::sim::observer::{BlockAt, Subwarp};

#[derive(Clone, Copy, Debug)]
pub(super) struct Strand {
    pub pc: Pc,
    pub lanes: LaneMask,
    pub frame: FrameId,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// It is polling, and lets the others go first until the warp's next turn.
    Yielded,
    /// It will repeat itself for as long as [`Machine::changes`] has this value.
    Stuck {
        changes: u64,
    },
    AtBarrier(usize),
    AtCollective,
}

impl Strand {
    /// Some of its lanes, ready at the next instruction.
    pub fn advanced(self, lanes: LaneMask) -> Self {
        Self { pc: self.pc + 1, lanes, state: State::Ready, ..self }
    }
}

pub(super) struct Warp {
    pub index: u32,
    pub strands: Vec<Strand>,
    /// The kernel's own frame comes first.
    pub frames: Vec<Frame>,
    pub free_frames: Vec<FrameId>,
    /// Lanes that exist and have not exited.
    pub live: LaneMask,
    pub watch: Watch,
}

impl Warp {
    pub fn new(index: u32) -> Self {
        let frames = vec![Frame::default()];
        Self {
            index,
            strands: Vec::new(),
            frames,
            free_frames: Vec::new(),
            live: LaneMask::NONE,
            watch: Watch::default(),
        }
    }

    pub fn start(&mut self, lanes: LaneMask, dispatch: &Dispatch<'_>) {
        self.live = lanes;
        self.frames[0].enter(dispatch, 0, lanes, None);
        self.strands.push(Strand { pc: 0, lanes, frame: 0, state: State::Ready });
        self.watch.reset();
    }

    pub fn subwarp(&self, block: BlockAt, strand: &Strand) -> Subwarp {
        Subwarp { block, warp: self.index, lanes: strand.lanes, pc: strand.pc }
    }

    /// Removes a ready strand, merged with any at the same place, and says where it will meet the next.
    fn take_ready(&mut self, machine: &mut Machine<'_>) -> Option<(Strand, Pc)> {
        if let [only] = self.strands[..] {
            return self.strands.pop_if(|_| only.state == State::Ready).map(|only| (only, Pc::MAX));
        }
        let ready = || self.strands.iter().filter(|strand| strand.state == State::Ready);
        let mut chosen = *ready().min_by_key(|strand| (Reverse(self.frames[strand.frame].depth), strand.pc))?;
        if machine.device.schedule.runs_ahead() {
            chosen = *ready().nth(machine.device.schedule.below(ready().count() as u64) as usize)?;
        }
        let mut meeting = Pc::MAX;
        self.strands.retain(|other| {
            let alongside = other.state == State::Ready && other.frame == chosen.frame;
            if alongside && other.pc == chosen.pc {
                chosen.lanes |= other.lanes;
                return false;
            }
            if alongside && other.pc > chosen.pc {
                meeting = meeting.min(other.pc);
            }
            true
        });
        Some((chosen, meeting))
    }
}

/// A warp's turn to run.
pub(super) struct Turn<'t, 'm> {
    pub machine: &'t mut Machine<'m>,
    pub block: &'t mut BlockState,
    pub warp: &'t mut Warp,
    /// The memory accesses and loop iterations left before it is pre-empted.
    pub fuel: i32,
}

impl Turn<'_, '_> {
    pub fn subwarp(&self, strand: &Strand) -> Subwarp {
        self.warp.subwarp(self.block.at, strand)
    }

    /// False if no lane could move.
    pub fn run(&mut self) -> Result<bool, Halt> {
        for strand in &mut self.warp.strands {
            match strand.state {
                State::Stuck { changes } if changes == self.machine.changes => {}
                State::Stuck { .. } | State::Yielded => strand.state = State::Ready,
                _ => {}
            }
        }
        let Some((mut strand, mut meeting)) = self.warp.take_ready(self.machine) else { return Ok(false) };
        self.fuel = self.machine.device.schedule.turn_length();
        let stragglers = self.machine.device.schedule.stragglers(strand.lanes);
        if stragglers.any() {
            self.warp.strands.push(Strand { lanes: stragglers, ..strand });
            strand.lanes -= stragglers;
        }
        loop {
            self.run_strand(strand, meeting)?;
            self.machine.pause()?;
            let next = if self.fuel > 0 { self.warp.take_ready(self.machine) } else { None };
            let Some(next) = next else { return Ok(true) };
            (strand, meeting) = next;
        }
    }
}
