//! Removes the repeated loads that checks of subscripts leave in a function.
//!
//! nvcc takes each check for something that may write memory, so it loads `tile[y][k]` again for every use, where the
//! unchecked code keeps it in a register. This does the same afterwards. Only a repeat on the same line goes, and only if
//! nothing between the two writes or synchronises. Whatever is wrong with it is then wrong with the first load too.

use rustc_hash::FxHashMap;

use super::layout::Graph;
use crate::ptx::{SourceLine, Space, Type};
use crate::sim::kernel::{Action, Op, Pc, Slot};

/// All that decides what a load gives and how it is reported, beside the register with its address.
type Load = (u64, Option<Space>, Type, bool, Option<SourceLine>);

/// `ops` are arranged, and still on virtual registers.
pub(super) fn remove(mut ops: Vec<Op>, registers: usize) -> Vec<Op> {
    if !ops.iter().any(|op| matches!(op.action, Action::Subscripts(_))) {
        return ops;
    }
    let (mut writes, mut readers) = (vec![0; registers], vec![Vec::new(); registers]);
    for (pc, op) in ops.iter().enumerate() {
        op.dst.iter().for_each(|slot| writes[slot.index()] += 1);
        op.reads().for_each(|slot| readers[slot.index()].push(pc));
    }
    let mut repeats = Vec::new();
    for block in Graph::new(&ops).blocks {
        // For each address register, the loads through it and the registers that they have filled.
        let mut loaded = FxHashMap::<Slot, Vec<(Load, Slot)>>::default();
        for pc in block.clone() {
            if let Some((address, load, result)) = as_load(&ops[pc]).filter(|it| writes[it.2.index()] == 1) {
                let (earlier, readers) = (loaded.entry(address).or_default(), &readers[result.index()]);
                let is_read_here = readers.iter().all(|reader| (pc + 1..block.end).contains(reader));
                match earlier.iter().find(|(known, _)| *known == load).filter(|_| is_read_here) {
                    Some(&(_, first)) => {
                        readers.iter().for_each(|&reader| rename(&mut ops[reader], result, first));
                        repeats.push(pc);
                    }
                    None => earlier.push((load, result)),
                }
            } else if !matches!(ops[pc].action, Action::Compute(_) | Action::Subscripts(_)) {
                loaded.clear();
            }
            ops[pc].dst.iter().for_each(|slot| _ = loaded.remove(slot));
        }
    }
    without(ops, &repeats)
}

/// `unwanted` is in order.
fn without(mut ops: Vec<Op>, unwanted: &[usize]) -> Vec<Op> {
    for op in &mut ops {
        if let Action::Branch { target, .. } = &mut op.action {
            *target -= unwanted.partition_point(|&pc| pc < *target as usize) as Pc;
        }
    }
    ops.into_iter().enumerate().filter(|(pc, _)| unwanted.binary_search(pc).is_err()).map(|(_, op)| op).collect()
}

/// The address, the kind and the result of a plain load of one value that all lanes make.
fn as_load(op: &Op) -> Option<(Slot, Load, Slot)> {
    let memory = op.memory().filter(|it| it.is_plain_load() && it.components == 1 && op.guard.is_none())?;
    Some((op.src[0], (memory.offset, memory.space, memory.ty, memory.cached, op.at), *op.dst.first()?))
}

fn rename(op: &mut Op, from: Slot, to: Slot) {
    op.src.iter_mut().filter(|slot| **slot == from).for_each(|slot| *slot = to);
}
