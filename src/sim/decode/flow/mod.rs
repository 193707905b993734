//! Reads from a kernel's data flow what its memory accesses are for: see [`Purpose`](crate::sim::kernel::Purpose).

mod branches;
mod follow;
mod retry;
mod speculation;
mod symbolic;

use branches::Branches;
use follow::Follower;

use crate::sim::kernel::{Action, Collective, Effect, Kernel, MemoryOp, Op, Strength, Symbolic, Update};

/// Marks what one function shows by itself. `ops` are arranged, and still on virtual registers.
pub(super) fn mark_function(mut ops: Vec<Op>, registers: usize, kernel: &Kernel) -> Vec<Op> {
    let mut readers = vec![Vec::new(); registers];
    for (pc, op) in ops.iter().enumerate() {
        op.reads().for_each(|slot| readers[slot.index()].push(pc));
    }
    let mut writes = vec![0; registers];
    ops.iter().flat_map(|op| op.dst.iter()).for_each(|slot| writes[slot.index()] += 1);

    mark_polling_loops(&mut ops, &readers);
    mark_acquiring_shuffles(&mut ops, &readers);
    symbolic::mark(&mut ops, &writes, kernel);
    speculation::mark(ops, &readers, &writes)
}

/// Follows the values that are read beside atomic or volatile accesses, through the whole linked kernel.
pub(super) fn mark_kernel(kernel: &mut Kernel) {
    let reads = |wanted: &dyn Fn(&MemoryOp) -> bool| -> Vec<usize> {
        let is_wanted = |op: &Op| op.memory().is_some_and(|memory| memory.observed && wanted(memory));
        (0..kernel.ops.len()).filter(|&pc| is_wanted(&kernel.ops[pc])).collect()
    };
    let atomics: Vec<_> = kernel.ops.iter().filter_map(Op::memory).filter(|memory| memory.update().is_some()).collect();
    let may_be_idiom = |load: &MemoryOp| {
        let serves = |it: &&MemoryOp| it.purpose.address == load.purpose.address || it.is_compare_and_swap();
        load.strength != Strength::Plain || atomics.iter().any(serves)
    };
    // The atomics come first, since a guess is one only if its compare-and-swap is retried.
    let order = [reads(&|it| it.update().is_some()), reads(&|it| !it.writes() && may_be_idiom(it))].concat();
    if order.is_empty() {
        return;
    }
    let branches = Branches::new(&kernel.ops);
    let mut after_flags = Vec::new();
    for pc in order {
        let (uses, controlled) = Follower::new(kernel, &branches, pc).run();
        let Action::Memory(read) = &mut kernel.ops[pc].action else { continue };
        read.purpose.uses = uses;
        if read.is_flag() {
            // A thread that has waited, or has drawn the last ticket, counts on whatever it reads next. Any other flag
            // may be one state among many, as in a graph algorithm, and then so may the next that is only tested.
            let is_sure = uses.waits
                || matches!(read.update(), Some(Update::Add | Update::Inc | Update::Dec)) && !only_fetches(read);
            after_flags.extend(controlled.into_iter().map(|pc| (pc, is_sure)));
        }
    }
    for (pc, is_sure) in after_flags {
        if let Action::Memory(read) = &mut kernel.ops[pc].action {
            let uses = read.purpose.uses;
            let matters = uses.is_data() || is_sure && uses.decides;
            read.purpose.behind_flag |= only_fetches(read) && matters && !uses.waits;
        }
    }
}

/// Whether an access takes the value as it is. An atomic that combines it with another is right in any order.
fn only_fetches(read: &MemoryOp) -> bool {
    match read.effect {
        Effect::Update(Update::Add | Update::Or | Update::Xor) => read.purpose.operand == Symbolic::default(),
        Effect::Update(update) => update == Update::Exchange,
        _ => !read.writes(),
    }
}

fn mark_polling_loops(ops: &mut [Op], readers: &[Vec<usize>]) {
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
}

/// Cooperative groups let one lane acquire for its warp, and count on the shuffle of its result to pass that on.
fn mark_acquiring_shuffles(ops: &mut [Op], readers: &[Vec<usize>]) {
    let acquires = ops.iter().filter(|op| op.memory().is_some_and(|memory| memory.acquires));
    let results: Vec<_> = acquires.flat_map(|op| op.dst.iter().copied()).collect();
    for &reader in results.iter().flat_map(|slot| &readers[slot.index()]) {
        if let Action::Collective { kind: Collective::Shuffle(_), orders } = &mut ops[reader].action {
            *orders = true;
        }
    }
}
