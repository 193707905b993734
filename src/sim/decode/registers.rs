//! Folds a function's virtual registers into as few as are live at once, so that a block's warps fit in the cache.
//!
//! The same liveness shows which registers some path reads before writing: C++ variables that were given no value.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layout::Graph;
use crate::sim::kernel::{Op, Routine, Slot};

/// Where one virtual register occurs.
#[derive(Clone, Default)]
struct Uses {
    /// The operations from its first being live to its last.
    span: Option<(usize, usize)>,
    /// The reads that no earlier write in their own block answers.
    exposed: Vec<usize>,
    /// The blocks that write it for certain, in order.
    writers: Vec<usize>,
}

impl Uses {
    fn cover(&mut self, pc: usize) {
        self.span = Some(self.span.map_or((pc, pc), |(first, last)| (first.min(pc), last.max(pc))));
    }
}

pub(super) fn allocate(ops: &mut [Op], routine: &mut Routine) {
    let graph = Graph::new(ops);
    let mut registers = vec![Uses::default(); routine.registers];
    for (pc, (op, &block)) in ops.iter().zip(&graph.block_of).enumerate() {
        for uses in op.reads().map(Slot::index) {
            let uses = &mut registers[uses];
            uses.cover(pc);
            if uses.writers.last() != Some(&block) {
                uses.exposed.push(pc);
            }
        }
        for slot in op.dst.iter() {
            registers[slot.index()].cover(pc);
            if op.guard.is_none() {
                registers[slot.index()].writers.push(block);
            }
        }
    }

    let mut unset = Vec::new();
    let mut live_in = vec![usize::MAX; graph.blocks.len()];
    for (register, uses) in registers.iter_mut().enumerate() {
        for read in std::mem::take(&mut uses.exposed) {
            let mut stack = vec![graph.block_of[read]];
            while let Some(block) = stack.pop() {
                if std::mem::replace(&mut live_in[block], register) == register {
                    continue;
                }
                uses.cover(graph.blocks[block].start);
                if block == 0 {
                    unset.push((register, ops[read].at));
                }
                for &before in &graph.predecessors[block] {
                    uses.cover(graph.blocks[before].end - 1);
                    if uses.writers.binary_search(&before).is_err() {
                        stack.push(before);
                    }
                }
            }
        }
    }

    let (assigned, count) = linear_scan(&registers);
    for op in ops {
        let slots = op.src.iter_mut().chain(op.dst.iter_mut()).chain(op.guard.iter_mut().map(|guard| &mut guard.slot));
        slots.filter(|slot| slot.is_register()).for_each(|slot| *slot = assigned[slot.index()]);
    }
    routine.registers = count;
    routine.unset = unset.into_iter().map(|(register, at)| (assigned[register], at)).collect();
}

/// Each virtual register's real one, and how many of those there are.
fn linear_scan(registers: &[Uses]) -> (Vec<Slot>, usize) {
    let mut spans: Vec<_> =
        registers.iter().enumerate().filter_map(|(register, uses)| Some((uses.span?, register))).collect();
    spans.sort_unstable();
    let mut assigned = vec![Slot::ZERO; registers.len()];
    let (mut busy, mut free, mut count) = (BinaryHeap::new(), Vec::new(), 0);
    for ((first, last), register) in spans {
        while let Some(&Reverse((_, real))) = busy.peek().filter(|&&Reverse((until, _))| until < first) {
            busy.pop();
            free.push(real);
        }
        let real = free.pop().unwrap_or_else(|| {
            count += 1;
            count - 1
        });
        busy.push(Reverse((last, real)));
        assigned[register] = Slot::register(real);
    }
    (assigned, count as usize)
}
