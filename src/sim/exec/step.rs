//! The inner loop: runs one strand until it branches apart, waits, meets another or is pre-empted.

use super::warp::{State, Strand, Turn};
use crate::finding::Halted;
use crate::sim::Halt;
use crate::sim::address;
use crate::sim::decode::MULTIPROCESSORS;
use crate::sim::kernel::{Action, Guard, Op, Pc, Special};
use crate::sim::lanes::{LaneMask, Row, vectorised};
use crate::sim::observer::{Trouble, Usage};

/// How far `clock()` moves with each step: enough that a loop which waits for it ends soon.
const CYCLES_PER_STEP: u64 = 64;

vectorised! {
    pub(super) fn true_lanes(predicates: &Row) -> LaneMask {
        LaneMask::of(|lane| predicates.0[lane] & 1 != 0)
    }
}

impl Turn<'_, '_> {
    /// Runs a strand that has been taken off the warp's list, and puts back what becomes of it.
    pub fn run_strand(&mut self, mut strand: Strand, mut meeting: Pc) -> Result<(), Halt> {
        let ops = &self.machine.dispatch.kernel.ops[..];
        loop {
            strand.pc = self.compute_ahead(&strand, meeting);
            let op = &ops[strand.pc as usize];
            self.machine.device.steps += 1;
            self.block.steps += 1;
            if let Some(tally) = self.machine.tallies.get_mut(strand.pc as usize) {
                tally.warps += 1;
                tally.lanes += u64::from(strand.lanes.count());
            }
            let lanes = op.guard.map_or(strand.lanes, |guard| self.passing(guard, &strand));
            let active = Strand { lanes, ..strand };
            strand.pc += 1;
            match &op.action {
                _ if lanes.is_empty() => {}
                Action::Compute(compute) => {
                    let (frame, constants) = (&mut self.warp.frames[strand.frame], &self.machine.given.constants);
                    if frame.poisons.may_have_any() {
                        frame.spread_poison(op, compute, lanes, constants);
                    }
                    (compute.run)(&mut frame.registers, constants, &op.src, op.dst.all[0], lanes);
                }
                Action::Memory(memory) if self.load_quickly(&active, op, memory).is_some() => {}
                Action::Memory(memory) => self.access(&active, op, memory)?,
                Action::Consume { back } => self.consume(&active, op, active.pc - back),
                Action::Texture(texture) => self.use_texture(&active, op, texture)?,
                Action::Special(special) => self.read_special(&active, op, *special)?,
                Action::FrameAddress(area, offset) => {
                    let frame = &mut self.warp.frames[strand.frame];
                    frame.fill(op.dst[0], address::frame(frame.depth, *area) + u64::from(*offset), lanes);
                }
                Action::Fence(scope) => self.fence(&active, *scope),
                Action::Subscripts(subscripts) => self.check_subscripts(&active, op, subscripts),
                Action::Nothing => {}
                _ => {
                    if lanes != strand.lanes {
                        self.warp.strands.push(Strand { lanes: strand.lanes - lanes, ..strand });
                        (strand.lanes, meeting) = (lanes, 0);
                    }
                    if let Action::Branch { target, polls } = op.action {
                        (strand.pc, strand.state) = self.branch(&active, target, polls)?;
                    } else {
                        let Some(next) = self.control(active, op)? else { return Ok(()) };
                        strand = next;
                    }
                }
            }
            if strand.pc >= meeting || self.fuel <= 0 || strand.state != State::Ready {
                self.warp.strands.push(strand);
                return Ok(());
            }
        }
    }

    /// Runs the plain arithmetic that comes next, with none of the checks between steps. It leaves the last operation
    /// before `meeting` to the caller, and gives the place where it stopped.
    #[inline]
    fn compute_ahead(&mut self, strand: &Strand, meeting: Pc) -> Pc {
        let (machine, frame) = (&mut *self.machine, &mut self.warp.frames[strand.frame]);
        if frame.poisons.may_have_any() || machine.interest.tallies || self.fuel <= 0 {
            return strand.pc;
        }
        let (ops, registers, constants) =
            (&machine.dispatch.kernel.ops, &mut frame.registers[..], &machine.given.constants[..]);
        let mut pc = strand.pc;
        while pc + 1 < meeting {
            let op = &ops[pc as usize];
            match &op.action {
                _ if op.guard.is_some() => break,
                Action::Compute(compute) => (compute.run)(registers, constants, &op.src, op.dst.all[0], strand.lanes),
                Action::Nothing => {}
                _ => break,
            }
            pc += 1;
        }
        machine.device.steps += u64::from(pc - strand.pc);
        self.block.steps += u64::from(pc - strand.pc);
        pc
    }

    /// The lanes that a guard lets through.
    #[inline]
    fn passing(&mut self, guard: Guard, strand: &Strand) -> LaneMask {
        if self.demand_defined(strand, guard.slot, 1, Usage::Branch).any() && self.machine.is_cut_short {
            return LaneMask::NONE;
        }
        let true_lanes = true_lanes(self.row(strand, guard.slot));
        if guard.negated { strand.lanes - true_lanes } else { strand.lanes & true_lanes }
    }

    /// Where a strand that takes a branch goes on, and in what state.
    #[inline(always)]
    fn branch(&mut self, strand: &Strand, target: Pc, polls: bool) -> Result<(Pc, State), Halt> {
        let state = if target <= strand.pc { self.loop_again(strand, polls)? } else { State::Ready };
        // A waiting strand stays at its branch, which is the line to report.
        Ok((if matches!(state, State::Stuck { .. }) { strand.pc } else { target }, state))
    }

    /// Gives the strand back if it simply goes on; otherwise it has been put where it belongs.
    fn control(&mut self, strand: Strand, op: &Op) -> Result<Option<Strand>, Halt> {
        match &op.action {
            Action::Call(callee, passing) => self.call(strand, op, *callee, passing)?,
            Action::Return => self.leave(strand),
            Action::Barrier(barrier) => self.arrive(strand, op, *barrier),
            Action::Collective { .. } => self.join(strand, op),
            Action::Async(kind) => return Ok(self.step_asynchronous(strand, op, *kind)),
            Action::Trap => {
                self.machine.fault(self.subwarp(&strand).witness(), Trouble::Halted(Halted::Trap));
                return Err(Halt::Trap);
            }
            _ => self.exit(strand),
        }
        Ok(None)
    }

    fn read_special(&mut self, strand: &Strand, op: &Op, special: Special) -> Result<(), Halt> {
        let (block, frame) = (self.block.at.id.0, &mut self.warp.frames[strand.frame]);
        let (slot, lanes) = (op.dst.all[0], strand.lanes);
        match special {
            Special::Thread(axis) => {
                frame.write(slot, &self.machine.given.thread_indices[self.warp.index as usize][axis], lanes);
            }
            Special::OfLane(of) => frame.write(slot, &Row(std::array::from_fn(|lane| of(lane as u32).into())), lanes),
            Special::Block(axis) => frame.fill(slot, self.block.position[axis], lanes),
            Special::Warp => frame.fill(slot, self.warp.index.into(), lanes),
            Special::Multiprocessor => frame.fill(slot, (block % MULTIPROCESSORS).into(), lanes),
            Special::ActiveMask => frame.fill(slot, lanes.0.into(), lanes),
            Special::Clock { shift } => {
                self.machine.reach_outside()?;
                self.warp.watch.disturb();
                frame.fill(slot, (self.machine.device.steps * CYCLES_PER_STEP) >> shift, lanes);
            }
        }
        Ok(())
    }
}
