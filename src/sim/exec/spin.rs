//! Watches loops: lets a polling thread give way, proves that a loop repeats itself, and enforces the step budgets.
//!
//! The proof is Brent's cycle search. While no memory changes, a strand's registers are saved after 64, 128, 256...
//! iterations. If it comes back to the same branch with the same registers, it will do so until memory does change.
//! In a long loop only the registers that [steer](Steering) it are compared, so that counting hides nothing.

use super::frame::FrameId;
use super::steering::Steering;
use super::warp::{State, Strand, Turn};
use crate::finding::Halted;
use crate::sim::Halt;
use crate::sim::kernel::Pc;
use crate::sim::lanes::{LaneMask, Row};

const FIRST_SNAPSHOT: u64 = 64;
/// A polling loop gives way after this many iterations in which memory did not change.
const IDLE_POLLS: u64 = 4;
/// Whatever it is doing, it gives way this often: it may be counting its attempts in memory.
const BUSY_POLLS: u64 = 1 << 10;
/// Any other loop gives way this often, in case it is polling in a way that the decoder did not see.
const LONG_LOOP: u64 = 1 << 16;

#[derive(Default)]
pub(super) struct Watch {
    iterations: u64,
    /// Iterations since the machine's count of changes was `changes`.
    idle: u64,
    changes: u64,
    saved_at: Option<(Pc, LaneMask, FrameId)>,
    saved: Vec<Row>,
    /// Of the last long loop.
    steering: Option<Box<Steering>>,
}

impl Watch {
    pub fn reset(&mut self) {
        (self.iterations, self.idle, self.saved_at) = (0, 0, None);
    }

    /// The warp has done something whose outcome its registers alone do not decide.
    pub fn disturb(&mut self) {
        self.saved_at = None;
    }

    fn repeats(&mut self, strand: &Strand, registers: &[Row]) -> bool {
        let here = Some((strand.pc, strand.lanes, strand.frame));
        if self.idle.is_power_of_two() {
            self.saved_at = here;
            registers.clone_into(&mut self.saved);
            return false;
        }
        // Comparing in only the first part of each stretch keeps honest long loops fast.
        let stretch = 1 << self.idle.ilog2();
        self.idle - stretch <= stretch / 16
            && self.saved_at == here
            && self
                .steering_at(strand.pc)
                .map_or_else(|| self.saved == registers, |it| it.is_same(&self.saved, registers))
    }

    #[inline]
    fn steering_at(&self, pc: Pc) -> Option<&Steering> {
        self.steering.as_deref().filter(|steering| steering.loops.contains(&pc))
    }
}

impl Turn<'_, '_> {
    /// What becomes of a strand that takes a branch backwards.
    #[inline]
    pub fn loop_again(&mut self, strand: &Strand, polls: bool) -> Result<State, Halt> {
        self.check_budget(strand)?;
        self.fuel -= 1;
        let (watch, changes) = (&mut self.warp.watch, self.machine.changes);
        let ignores_memory = watch.steering_at(strand.pc).is_some_and(|steering| steering.is_self_contained);
        if watch.changes != changes && !ignores_memory {
            (watch.changes, watch.idle, watch.saved_at) = (changes, 0, None);
        }
        watch.iterations += 1;
        watch.idle += 1;
        if watch.idle >= FIRST_SNAPSHOT && watch.repeats(strand, &self.warp.frames[strand.frame].registers) {
            watch.reset();
            if ignores_memory {
                return Err(self.machine.hang(self.subwarp(strand).witness(), Halted::EndlessLoop));
            }
            return Ok(State::Stuck { changes });
        }
        if watch.iterations.is_multiple_of(LONG_LOOP) && watch.steering_at(strand.pc).is_none() {
            watch.steering = Some(Box::new(Steering::around(&self.machine.dispatch.kernel.ops, strand.pc)));
        }
        let idles = polls && watch.idle.is_multiple_of(IDLE_POLLS);
        self.machine.idle_polls += usize::from(idles);
        let overdue = watch.iterations.is_multiple_of(if polls { BUSY_POLLS } else { LONG_LOOP });
        Ok(if idles || overdue { State::Yielded } else { State::Ready })
    }

    /// Only loops and calls can go on without end, so only they look at the budgets.
    #[inline]
    pub fn check_budget(&mut self, strand: &Strand) -> Result<(), Halt> {
        let machine = &*self.machine;
        let (limits, steps) = (&machine.device.limits, machine.device.steps);
        let budget = if steps - machine.started_at > limits.steps_per_launch {
            limits.steps_per_launch
        } else if self.block.steps.max(steps - machine.progressed_at) > limits.steps_per_block {
            limits.steps_per_block
        } else {
            return Ok(());
        };
        Err(self.machine.hang(self.subwarp(strand).witness(), Halted::OutOfSteps(budget)))
    }
}
