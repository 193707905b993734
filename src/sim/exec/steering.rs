//! Finds the registers that decide whether a loop goes on. One that only counts is not among them.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::sim::kernel::{Action, Op, Pc, Special};
use crate::sim::lanes::Row;

pub(super) struct Steering {
    /// Every path from one of these instructions back to itself stays among them.
    pub loops: RangeInclusive<Pc>,
    registers: Vec<usize>,
    /// Whether those registers alone decide, whatever happens to memory.
    pub is_self_contained: bool,
}

impl Steering {
    pub fn around(ops: &[Op], pc: Pc) -> Self {
        let loops = overlapping_loops(ops, pc);
        let body = &ops[*loops.start() as usize..=*loops.end() as usize];
        let is_arithmetic = |op: &Op| match op.action {
            Action::Special(special) => !matches!(special, Special::Clock { .. } | Special::ActiveMask),
            _ => matches!(op.action, Action::Compute(_) | Action::FrameAddress(..)),
        };
        let guards = body.iter().filter_map(|op| op.guard).map(|guard| guard.slot).filter(|slot| slot.is_register());
        let mut registers = sources(body, guards.map(|slot| slot.index()).collect());
        let is_self_contained = body.iter().all(|op| {
            !matches!(op.action, Action::Call(..))
                && (is_arithmetic(op) || op.dst.iter().all(|slot| !registers.contains(&slot.index())))
        });
        if !is_self_contained {
            // What it reads may depend on anything that it does.
            registers.extend(body.iter().filter(|op| !is_arithmetic(op)).flat_map(Op::reads).map(|slot| slot.index()));
            registers = sources(body, registers);
        }
        Self { loops, registers: registers.into_iter().collect(), is_self_contained }
    }

    pub fn is_same(&self, before: &[Row], now: &[Row]) -> bool {
        self.registers.iter().all(|&index| before[index] == now[index])
    }
}

/// The stretch of loops, each overlapping the next, that an instruction is in.
fn overlapping_loops(ops: &[Op], pc: Pc) -> RangeInclusive<Pc> {
    let backward = (0..).zip(ops).filter_map(|(at, op)| match op.action {
        Action::Branch { target, .. } if target <= at => Some((target, at)),
        _ => None,
    });
    let loops: Vec<_> = backward.collect();
    let (mut first, mut last) = (pc, pc);
    while let Some(&(start, end)) =
        loops.iter().find(|&&(start, end)| start <= last && first <= end && (start < first || last < end))
    {
        (first, last) = (first.min(start), last.max(end));
    }
    first..=last
}

/// These registers, and all from which the body computes them.
fn sources(body: &[Op], mut registers: FxHashSet<usize>) -> FxHashSet<usize> {
    loop {
        let known = registers.len();
        for op in body.iter().rev() {
            if op.dst.iter().any(|slot| registers.contains(&slot.index())) {
                registers.extend(op.reads().map(|slot| slot.index()));
            }
        }
        if registers.len() == known {
            return registers;
        }
    }
}
