//! Calls, returns and exits.

use std::ops::Range;

use super::frame::{Caller, Frame, FrameId};
use super::warp::{State, Strand, Turn};
use crate::finding::Halted;
use crate::sim::Halt;
use crate::sim::address::{self, Area, MAX_CALL_DEPTH, Zone};
use crate::sim::kernel::{Action, Callee, Op, Passing};
use crate::sim::lanes::{LANES, LaneMask};
use crate::sim::observer::{Trouble, Usage};

/// CUDA's limit on a thread's local memory, which holds its whole stack.
const MAX_STACK_BYTES: usize = 512 << 10;

impl Turn<'_, '_> {
    pub fn call(&mut self, strand: Strand, op: &Op, callee: Callee, passing: &Passing) -> Result<(), Halt> {
        self.check_budget(&strand)?;
        self.warp.watch.disturb();
        match callee {
            Callee::Routine(routine) => self.enter(strand, routine, passing),
            Callee::Pointer => self.call_through(strand, op, passing),
            builtin => {
                strand.lanes.into_iter().try_for_each(|lane| self.builtin(&strand, lane, builtin, passing))?;
                self.warp.strands.push(strand.advanced(strand.lanes));
                Ok(())
            }
        }
    }

    fn call_through(&mut self, strand: Strand, op: &Op, passing: &Passing) -> Result<(), Halt> {
        self.demand_defined(&strand, op.src[0], u64::MAX, Usage::Address);
        let (pointers, routines) = (*self.row(&strand, op.src[0]), &self.machine.dispatch.kernel.routines);
        let mut rest = strand.lanes;
        while let Some(lane) = rest.first() {
            let address = pointers[lane];
            let Some(routine) =
                (1..routines.len()).find(|&it| address::zone(address) == Zone::Function(routines[it].function))
            else {
                self.machine.fault(
                    self.subwarp(&strand).witness_in(lane),
                    Trouble::Halted(Halted::BadPointer { address, call: "a call" }),
                );
                return Err(Halt::IllegalAddress);
            };
            let lanes = rest & LaneMask::of(|other| pointers.0[other] == address);
            rest -= lanes;
            self.enter(Strand { lanes, ..strand }, routine, passing)?;
        }
        Ok(())
    }

    fn enter(&mut self, strand: Strand, routine: usize, passing: &Passing) -> Result<(), Halt> {
        let (dispatch, frame) = (self.machine.dispatch, &self.warp.frames[strand.frame]);
        let (depth, own_bytes) = (frame.depth, frame.areas[Area::Locals as usize].len() / LANES);
        let stack_bytes = own_bytes + frame.caller.map_or(0, |caller| caller.stack_bytes);
        if depth >= self.machine.device.limits.call_depth.min(MAX_CALL_DEPTH) || stack_bytes > MAX_STACK_BYTES {
            self.machine.fault(self.subwarp(&strand).witness(), Trouble::Halted(Halted::CallDepthLimit { depth }));
            return Err(Halt::OverLimit);
        }
        let id = self.warp.free_frames.pop().unwrap_or_else(|| {
            self.warp.frames.push(Frame::default());
            self.warp.frames.len() - 1
        });
        let growth = dispatch.kernel.routines[routine].footprint().saturating_sub(self.warp.frames[id].held);
        self.warp.frames[id].held += growth;
        self.machine.call_bytes += growth;
        if self.machine.call_bytes > self.machine.device.limits.thread_bytes {
            return Err(self.machine.out_of_thread_memory(self.subwarp(&strand).witness()));
        }
        let caller = Caller { frame: strand.frame, pc: strand.pc, depth, stack_bytes };
        self.warp.frames[id].enter(&dispatch, routine, strand.lanes, Some(caller));
        let routine = &dispatch.kernel.routines[routine];
        for (from, to) in passing.args.iter().zip(&routine.passing.args) {
            self.pass((strand.frame, from), (id, to), strand.lanes);
        }
        self.warp.strands.push(Strand { pc: routine.entry, frame: id, ..strand });
        Ok(())
    }

    pub fn leave(&mut self, strand: Strand) {
        let (kernel, frame) = (self.machine.dispatch.kernel, &self.warp.frames[strand.frame]);
        let Some(caller) = frame.caller else { return self.exit(strand) };
        if let Action::Call(_, passing) = &kernel.ops[caller.pc as usize].action
            && let (Some(from), Some(to)) = (&kernel.routines[frame.routine].passing.result, &passing.result)
        {
            self.pass((strand.frame, from), (caller.frame, to), strand.lanes);
        }
        self.vacate(strand.frame, strand.lanes);
        self.warp.watch.disturb();
        self.warp.strands.push(Strand {
            pc: caller.pc + 1,
            lanes: strand.lanes,
            frame: caller.frame,
            state: State::Ready,
        });
    }

    pub fn exit(&mut self, strand: Strand) {
        let mut id = strand.frame;
        while let Some(caller) = self.warp.frames[id].caller {
            self.vacate(id, strand.lanes);
            id = caller.frame;
        }
        self.warp.live -= strand.lanes;
        self.block.live -= strand.lanes.count();
        self.retry_collectives();
    }

    fn vacate(&mut self, id: FrameId, lanes: LaneMask) {
        self.warp.frames[id].lanes -= lanes;
        if self.warp.frames[id].lanes.is_empty() {
            self.warp.free_frames.push(id);
        }
    }

    /// Copies an argument or a result from one frame's parameters to another's.
    fn pass(
        &mut self,
        (source, from): (FrameId, &Range<usize>),
        (target, to): (FrameId, &Range<usize>),
        lanes: LaneMask,
    ) {
        let Ok([source, target]) = self.warp.frames.get_disjoint_mut([source, target]) else { return };
        let (source, target) = (&source.areas[Area::Params as usize], &mut target.areas[Area::Params as usize]);
        for lane in lanes {
            let start = from.start + lane.index() * (source.len() / LANES);
            target.copy(
                to.start + lane.index() * (target.len() / LANES),
                source,
                start..start + from.len().min(to.len()),
            );
        }
    }
}
