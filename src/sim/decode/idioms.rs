//! Reads from a function's data flow what its memory accesses are for.
//!
//! It marks the reads whose results are used, the loops that poll, and the two textbook uses of a plain read beside
//! atomics: see [`Idiom`].

use super::layout::{falls_through, target};
use crate::sim::alu::Algebra;
use crate::sim::kernel::{Action, Collective, Constant, Effect, Idiom, MemoryOp, Op, Slot, Update};
use crate::sim::scramble;

/// A read is compared with only so many atomics, so that a fully unrolled loop decodes quickly.
const NEAREST_ATOMICS: usize = 8;

/// `ops` are arranged, and still on virtual registers.
pub(super) fn mark(ops: &mut [Op], registers: usize, constants: &[Constant]) {
    let mut readers = vec![Vec::new(); registers];
    for (pc, op) in ops.iter().enumerate() {
        op.reads().for_each(|slot| readers[slot.index()].push(pc));
    }
    let mut last_poll = None;
    for (pc, op) in ops.iter_mut().enumerate() {
        match &mut op.action {
            Action::Memory(memory) => {
                memory.observed = op.dst.iter().any(|slot| !readers[slot.index()].is_empty());
                if memory.polls() {
                    last_poll = Some(pc);
                }
            }
            Action::Call(..) => last_poll = Some(pc),
            Action::Branch { target, polls } => *polls = last_poll >= Some(*target as usize),
            _ => {}
        }
    }

    mark_acquiring_shuffles(ops, &readers);

    let addresses = addresses(ops, registers, constants);
    let atomics: Vec<_> = (0..ops.len()).filter(|&pc| matches!(effect(&ops[pc]), Some(Effect::Update(_)))).collect();
    for pc in 0..ops.len() {
        if !matches!(effect(&ops[pc]), Some(Effect::Load)) {
            continue;
        }
        let mut same_address: Vec<_> =
            atomics.iter().copied().filter(|&atomic| addresses[atomic] == addresses[pc]).collect();
        same_address.sort_by_key(|atomic| atomic.abs_diff(pc));
        same_address.truncate(NEAREST_ATOMICS);
        if !same_address.is_empty() {
            let idiom = classify(ops, &derived_from(ops, &readers, pc), &same_address);
            if let Action::Memory(memory) = &mut ops[pc].action {
                memory.idiom = idiom;
            }
        }
    }
}

/// Cooperative groups let one lane acquire for its warp, and count on the shuffle of its result to pass that on.
fn mark_acquiring_shuffles(ops: &mut [Op], readers: &[Vec<usize>]) {
    let acquires = ops.iter().filter(|op| matches!(op.action, Action::Memory(MemoryOp { acquires: true, .. })));
    let results: Vec<_> = acquires.flat_map(|op| op.dst.iter().copied()).collect();
    for &reader in results.iter().flat_map(|slot| &readers[slot.index()]) {
        if let Action::Collective { kind: Collective::Shuffle(_), orders } = &mut ops[reader].action {
            *orders = true;
        }
    }
}

fn effect(op: &Op) -> Option<&Effect> {
    if let Action::Memory(MemoryOp { effect, .. }) = &op.action { Some(effect) } else { None }
}

/// For each memory operation, a number that is equal where two addresses are the same expression.
///
/// Sums stay sums, so `[p + 4]` matches a register that was set to `p + 4`. Everything else is hashed.
fn addresses(ops: &[Op], registers: usize, constants: &[Constant]) -> Vec<u64> {
    let mut writes = vec![0; registers];
    ops.iter().flat_map(|op| op.dst.iter()).for_each(|slot| writes[slot.index()] += 1);
    let mut numbers: Vec<_> = (1..=registers as u64).map(scramble).collect();
    let number_op = |op: &Op| {
        let number = |slot: &Slot| match constants.get(slot.index()) {
            _ if slot.is_register() => numbers[slot.index()],
            Some(Constant::Bits(bits)) => *bits,
            _ => scramble(!(slot.index() as u64)),
        };
        match &op.action {
            Action::Memory(memory) => return number(&op.src[0]).wrapping_add(memory.offset),
            Action::Compute(compute) if writes[op.dst[0].index()] == 1 => {
                numbers[op.dst[0].index()] = match compute.algebra {
                    Algebra::Sum => op.src.iter().map(number).fold(0, u64::wrapping_add),
                    Algebra::Opaque(hash) => {
                        op.src.iter().map(number).fold(hash, |hash, source| scramble(hash ^ source))
                    }
                };
            }
            _ => {}
        }
        0
    };
    ops.iter().map(number_op).collect()
}

/// Which registers may be computed from the result of the load at `pc`.
fn derived_from(ops: &[Op], readers: &[Vec<usize>], pc: usize) -> Vec<bool> {
    let mut derived = vec![false; readers.len()];
    let mut stack = ops[pc].dst.to_vec();
    while let Some(slot) = stack.pop() {
        if !std::mem::replace(&mut derived[slot.index()], true) {
            let users = readers[slot.index()].iter().map(|&reader| &ops[reader]);
            stack.extend(users.filter(|op| effect(op).is_none()).flat_map(|op| op.dst.iter()));
        }
    }
    derived
}

fn classify(ops: &[Op], derived: &[bool], atomics: &[usize]) -> Option<Idiom> {
    let is_derived = |slot: Slot| slot.is_register() && derived[slot.index()];
    let is_swap = |pc: &&usize| matches!(effect(&ops[**pc]), Some(Effect::Update(Update::CompareAndSwap)));
    let in_loop = |&pc: &usize| ops[pc..].iter().filter_map(target).any(|start| start <= pc);
    if atomics.iter().filter(is_swap).any(|&pc| is_derived(ops[pc].src[1])) {
        // The compiler may have peeled the first try off the loop.
        let retries = atomics.iter().filter(is_swap).any(in_loop);
        return Some(if retries { Idiom::SeedsLoop } else { Idiom::GuardsAtomic });
    }
    let is_guarded = |op: &Op| op.guard.is_some_and(|guard| is_derived(guard.slot));
    let decides = |&atomic: &usize| {
        let reach = reach(ops, atomic);
        let chances = |pc: usize, from: usize| if pc > from { reach.get(pc).copied().unwrap_or(NEVER) } else { NEVER };
        let differs = |pc: usize| target(&ops[pc]).is_some_and(|taken| chances(taken, pc) != chances(pc + 1, pc));
        is_guarded(&ops[atomic]) || (0..atomic).any(|pc| is_guarded(&ops[pc]) && differs(pc))
    };
    atomics.iter().any(decides).then_some(Idiom::GuardsAtomic)
}

const NEVER: u8 = 1;
const ALWAYS: u8 = 2;

/// For each operation up to `goal`, whether the forward paths from it come to `goal`: never, always, or both.
fn reach(ops: &[Op], goal: usize) -> Vec<u8> {
    let mut reach = vec![ALWAYS; goal + 1];
    for (pc, op) in ops[..goal].iter().enumerate().rev() {
        let taken = match target(op) {
            Some(target) if target > pc => reach.get(target).copied().unwrap_or(NEVER),
            Some(_) => NEVER,
            None if falls_through(op) => 0,
            None => NEVER,
        };
        reach[pc] = taken | if falls_through(op) { reach[pc + 1] } else { 0 };
    }
    reach
}
