//! Works out where a thread goes when a compare-and-swap turns its guess down.

use rustc_hash::FxHashMap;

use super::branches::Branches;
use super::follow::Held;
use crate::sim::alu::{Algebra, Compute};
use crate::sim::kernel::{Action, Constant, Kernel, Op, Slot};

/// Two values that differ as integers and as floats of every width.
const UNEQUAL: [u64; 2] = [0x3f80_3c00, 0x4000_4000];

/// The first point after a failure at which the path is no longer certain.
pub(super) struct Failure {
    pub pc: usize,
    /// What still holds the guess there.
    pub held: Held,
    /// Whether the failure has led away from every retry.
    pub gives_up: bool,
}

/// What is known of a register after the failure.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// It comes from what the compare-and-swap found.
    Found,
    Bits(u64),
}

pub(super) fn after_failure(kernel: &Kernel, branches: &Branches, swap: usize, mut held: Held) -> Failure {
    held.write(&kernel.ops[swap], false);
    let mut known = FxHashMap::from_iter([(kernel.ops[swap].dst[0].index(), Known::Found)]);
    let (mut pc, mut gives_up) = (swap + 1, false);
    loop {
        let op = &kernel.ops[pc];
        let of = |slot: Slot| match kernel.constants.get(slot.index()) {
            _ if slot.is_register() => known.get(&slot.index()).copied(),
            Some(&Constant::Bits(bits)) => Some(Known::Bits(bits)),
            _ => None,
        };
        let passes = match op.guard.map(|guard| (of(guard.slot), guard.negated)) {
            None => true,
            Some((Some(Known::Bits(bits)), negated)) => (bits & 1 != 0) != negated,
            Some(_) => break,
        };
        match op.action {
            Action::Branch { target, .. } => {
                let next = if passes { target as usize } else { pc + 1 };
                let retries = |ops: Vec<usize>| {
                    ops.iter().filter_map(|&pc| kernel.ops[pc].memory()).any(|it| it.is_compare_and_swap())
                };
                gives_up |= retries(branches.region(pc)) && !retries(branches.walk(pc, [next], |_| false));
                if next <= std::mem::replace(&mut pc, next) {
                    break;
                }
                continue;
            }
            Action::Compute(ref compute) if passes => {
                let (result, holds) = evaluate(op, compute, &of, &held);
                held.write(op, holds);
                known.remove(&op.dst[0].index());
                known.extend(result.map(|result| (op.dst[0].index(), result)));
            }
            Action::Compute(_) | Action::Fence(_) | Action::Subscripts(_) | Action::Nothing => {}
            _ => break,
        }
        pc += 1;
    }
    Failure { pc, held, gives_up }
}

/// What is known of an operation's result, and whether it holds the guess.
fn evaluate(op: &Op, compute: &Compute, of: &dyn Fn(Slot) -> Option<Known>, held: &Held) -> (Option<Known>, bool) {
    let bits = |&slot: &Slot| if let Some(Known::Bits(bits)) = of(slot) { Some(bits) } else { None };
    let found = op.src.iter().any(|&slot| of(slot) == Some(Known::Found));
    let holds = op.src.iter().any(|&slot| held.has(slot));
    if let (Algebra::Choice, Some(choice)) = (compute.algebra, op.src.last().and_then(bits)) {
        let chosen = op.src[usize::from(choice & 1 == 0)];
        return (of(chosen), held.has(chosen));
    }
    if let Some(sources) = op.src.iter().map(bits).collect::<Option<Vec<_>>>() {
        return (Some(Known::Bits(compute.of(&sources))), false);
    }
    if found && holds && compute.width == 1 && op.src.len() == 2 {
        // This compares the guess with what was found. A test of equality gives the same whichever is the larger.
        let (one_way, other_way) = (compute.of(&UNEQUAL), compute.of(&[UNEQUAL[1], UNEQUAL[0]]));
        return ((one_way == other_way).then_some(Known::Bits(one_way)), false);
    }
    ((found && !holds && compute.width != 1).then_some(Known::Found), holds)
}
