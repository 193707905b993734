//! Finds the loads whose value a thread may throw away, and marks each place at which it is used after all.
//!
//! Kernels often load from a clamped index and drop the value in the lanes that are past the end. Such a load is
//! checked for races where its value is used, and in the lanes that use it. That is the same check as long as the
//! thread does not synchronise in between.

use std::collections::BTreeMap;

use crate::ptx::Space;
use crate::sim::alu::Algebra;
use crate::sim::decode::layout::{Graph, target};
use crate::sim::kernel::{Action, Cost, Guard, MemoryOp, Op, Pc, Slot, Slots, Strength};

/// A load that takes more operations or more uses than these to follow is checked where it stands.
const MOST_DERIVED: usize = 64;
const MOST_USES: usize = 3;

/// An operation that needs a value, in the lanes that pass a guard.
type Use = (usize, Option<Guard>);

struct Function<'a> {
    ops: &'a [Op],
    readers: &'a [Vec<usize>],
    writes: &'a [u32],
    block_of: Vec<usize>,
    /// The operations that synchronise, start a loop or end one, in order.
    boundaries: Vec<usize>,
}

pub(super) fn mark(mut ops: Vec<Op>, readers: &[Vec<usize>], writes: &[u32]) -> Vec<Op> {
    let loops = ops.iter().enumerate().filter_map(|(pc, op)| Some([target(op).filter(|&start| start <= pc)?, pc]));
    let mut boundaries: Vec<_> =
        (0..ops.len()).filter(|&pc| may_synchronise(&ops[pc])).chain(loops.flatten()).collect();
    boundaries.sort_unstable();
    let function = Function { ops: &ops, readers, writes, block_of: Graph::new(&ops).block_of, boundaries };
    let loads: Vec<_> = (0..ops.len()).filter_map(|pc| Some((pc, function.conditional_uses(pc)?))).collect();

    let mut consumers = BTreeMap::<usize, Vec<_>>::new();
    for (load, uses) in loads {
        if let Action::Memory(memory) = &mut ops[load].action {
            memory.purpose.speculative = true;
        }
        uses.into_iter().for_each(|(pc, guard)| consumers.entry(pc).or_default().push((load, guard)));
    }
    insert(ops, consumers)
}

fn can_race(memory: &MemoryOp) -> bool {
    matches!(memory.space, None | Some(Space::Global | Space::Shared))
}

fn may_synchronise(op: &Op) -> bool {
    match &op.action {
        Action::Memory(memory) => memory.strength != Strength::Plain,
        Action::Collective { orders, .. } => *orders,
        Action::Compute(_) | Action::Special(_) | Action::FrameAddress(..) | Action::Branch { .. } => false,
        Action::Subscripts(_) => false,
        _ => true,
    }
}

impl Function<'_> {
    /// The uses of a plain load's value, if a thread that makes the load may come to none of them.
    fn conditional_uses(&self, load: usize) -> Option<Vec<Use>> {
        let op = &self.ops[load];
        let is_own = |op: &Op| op.guard.is_none() && op.dst.iter().all(|slot| self.writes[slot.index()] == 1);
        op.memory().filter(|memory| {
            !memory.writes() && memory.strength == Strength::Plain && is_own(op) && can_race(memory)
        })?;
        let (mut derived, mut uses, mut next) = (op.dst.to_vec(), Vec::<Use>::new(), 0);
        while let Some(&slot) = derived.get(next) {
            next += 1;
            for (pc, reader) in self.readers[slot.index()].iter().map(|&pc| (pc, &self.ops[pc])) {
                let guard = match &reader.action {
                    _ if reader.guard.is_some_and(|guard| guard.slot == slot) => None,
                    Action::Compute(compute) if is_own(reader) => match (compute.algebra, &reader.src[..]) {
                        (Algebra::Choice, &[a, b, choice]) if choice != slot && a != b => {
                            Some(Guard { slot: choice, negated: slot == b })
                        }
                        _ => {
                            derived.extend(reader.dst.first().filter(|slot| !derived.contains(slot)));
                            continue;
                        }
                    },
                    _ => reader.guard,
                };
                let covers = |&(other, theirs): &Use| self.block_of[other] == self.block_of[pc] && theirs == guard;
                if !uses.iter().any(covers) {
                    uses.push((pc, guard));
                }
            }
            (derived.len() <= MOST_DERIVED && uses.len() <= MOST_USES).then_some(())?;
        }
        let is_chosen_by_itself = |&(_, guard): &Use| guard.is_some_and(|guard| derived.contains(&guard.slot));
        let is_certain = |&(pc, guard): &Use| guard.is_none() && self.block_of[pc] == self.block_of[load];
        let is_sound = uses.iter().all(|&(pc, _)| self.can_wait(load, pc, op.src[0]));
        (is_sound && !uses.iter().any(|it| is_certain(it) || is_chosen_by_itself(it))).then_some(uses)
    }

    /// Whether the check of a load can be put off until just before `until`.
    fn can_wait(&self, load: usize, until: usize, address: Slot) -> bool {
        let boundary = self.boundaries.get(self.boundaries.partition_point(|&pc| pc <= load));
        // A use may itself synchronise, but one at the start of a loop would be checked on every turn.
        let starts_loop = || self.block_of[until] != self.block_of[until - 1];
        load < until
            && boundary.is_none_or(|&boundary| until < boundary || until == boundary && !starts_loop())
            && (!address.is_register() || self.writes[address.index()] == 1 || self.keeps(address, load..until))
    }

    fn keeps(&self, register: Slot, span: std::ops::Range<usize>) -> bool {
        self.ops[span].iter().all(|op| !op.dst.contains(&register))
    }
}

/// Puts an [`Action::Consume`] of each of its loads before each consumer.
fn insert(ops: Vec<Op>, mut consumers: BTreeMap<usize, Vec<(usize, Option<Guard>)>>) -> Vec<Op> {
    let (mut all, mut starts, mut places) = (Vec::<Op>::new(), Vec::new(), Vec::<usize>::new());
    for (pc, op) in ops.into_iter().enumerate() {
        starts.push(all.len() as Pc);
        for (load, guard) in consumers.remove(&pc).unwrap_or_default() {
            let (load, action) = (&all[places[load]], Action::Consume { back: (all.len() - places[load]) as Pc });
            let (dst, src) = (Slots::new(&[]), Slots::new(&[load.src[0]]));
            all.push(Op { guard, dst, src, action, at: op.at, cost: Cost::Free });
        }
        places.push(all.len());
        all.push(op);
    }
    for op in &mut all {
        if let Action::Branch { target, .. } = &mut op.action {
            *target = starts[*target as usize];
        }
    }
    all
}
