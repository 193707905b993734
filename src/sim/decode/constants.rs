//! Lets operations use a constant itself, where a function has copied it to a register at its start.
//!
//! nvcc copies every parameter twice before it uses it. Those copies still count as steps, but they do no work and need
//! no registers.

use super::layout::{falls_through, target};
use crate::sim::kernel::{Action, Op, Slot, Slots};

/// `ops` are arranged, and still on virtual registers.
pub(super) fn propagate(ops: &mut [Op], registers: usize) {
    // A register qualifies if one copy writes it, and it is never a guard.
    let mut uses = vec![0; registers];
    for op in &*ops {
        op.dst.iter().for_each(|slot| uses[slot.index()] += 1);
        op.guard.iter().filter(|guard| guard.slot.is_register()).for_each(|guard| uses[guard.slot.index()] += 2);
    }
    let first_target = ops.iter().filter_map(target).min().unwrap_or(usize::MAX);
    let entry = ops.iter().take(first_target).take_while(|op| target(op).is_none() && falls_through(op)).count();
    let mut constants: Vec<Option<Slot>> = vec![None; registers];
    for (pc, op) in ops.iter_mut().enumerate() {
        for slot in op.src.iter_mut().filter(|slot| slot.is_register()) {
            *slot = constants[slot.index()].unwrap_or(*slot);
        }
        let is_copy = matches!(&op.action, Action::Compute(compute) if compute.is_copy) && op.guard.is_none();
        if is_copy && pc < entry && !op.src[0].is_register() && uses[op.dst[0].index()] == 1 {
            constants[op.dst[0].index()] = Some(op.src[0]);
            (op.action, op.dst, op.src) = (Action::Nothing, Slots::new(&[]), Slots::new(&[]));
        }
    }
}
