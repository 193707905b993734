//! Follows the value of one read along every path, and notes what the thread does with it.
//!
//! The value, and whatever is computed from it, is followed through registers, calls, and fixed places in shared or
//! local memory, so that one thread may read a flag for its whole block.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::Branches;
use super::retry;
use crate::ptx::Space;
use crate::sim::address::Area;
use crate::sim::decode::layout::{falls_through, target};
use crate::sim::kernel::{Action, Callee, Kernel, MemoryOp, Op, Passing, Slot, Strength, Symbolic, Update, Uses};

/// Something that can hold the value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Register(usize),
    /// Four bytes at a fixed address: its base, and its offset divided by four.
    Word(u64, u32),
}

/// All that holds the value at one point.
#[derive(Clone, Default)]
pub(super) struct Held(BTreeSet<Holder>);

impl Held {
    pub fn has(&self, slot: Slot) -> bool {
        slot.is_register() && self.0.contains(&Holder::Register(slot.index()))
    }

    /// An operation has written its results, which hold the value or no longer do.
    pub fn write(&mut self, op: &Op, holds: bool) {
        self.set(op.dst.iter().map(|slot| Holder::Register(slot.index())), holds, op);
    }

    fn set(&mut self, holders: impl Iterator<Item = Holder>, holds: bool, op: &Op) {
        for holder in holders {
            if holds {
                self.0.insert(holder);
            } else if op.guard.is_none() {
                self.0.remove(&holder);
            }
        }
    }

    fn has_any(&self, mut holders: impl Iterator<Item = Holder>) -> bool {
        holders.any(|holder| self.0.contains(&holder))
    }
}

fn words(start: Symbolic, bytes: usize) -> impl Iterator<Item = Holder> {
    (start.offset / 4..start.offset.saturating_add(bytes as u32).div_ceil(4))
        .map(move |word| Holder::Word(start.base, word))
}

fn parameter(routine: usize, place: &std::ops::Range<usize>) -> impl Iterator<Item = Holder> + use<> {
    words(Symbolic::in_frame(routine, Area::Params, place.start), place.len())
}

/// An operation, and whether a compare-and-swap has already turned the value down on the way to it.
type Point = (usize, bool);

pub(super) struct Follower<'a> {
    kernel: &'a Kernel,
    branches: &'a Branches,
    read: &'a MemoryOp,
    /// The read itself, and the calls that return its value.
    sources: Vec<usize>,
    reached: FxHashMap<Point, Held>,
    open: Vec<Point>,
    uses: Uses,
    /// The branches and guarded operations that the value decides.
    decided: FxHashSet<usize>,
    /// The atomic or volatile reads of other addresses that are made only if the value says so.
    controlled: Vec<usize>,
}

impl<'a> Follower<'a> {
    pub fn new(kernel: &'a Kernel, branches: &'a Branches, pc: usize) -> Self {
        let read = kernel.ops[pc].memory().expect("only reads are followed");
        let (reached, decided, uses) = Default::default();
        Self {
            kernel,
            branches,
            read,
            sources: vec![pc],
            reached,
            open: Vec::new(),
            uses,
            decided,
            controlled: Vec::new(),
        }
    }

    /// What becomes of the value, and the atomic or volatile reads that it controls.
    pub fn run(mut self) -> (Uses, Vec<usize>) {
        let mut held = Held::default();
        held.write(&self.kernel.ops[self.sources[0]], true);
        self.reach((self.sources[0] + 1, false), held);
        // Nothing more needs to be known of a plain read that is neither a guess nor a guard.
        let is_settled = |it: &Self| it.read.strength == Strength::Plain && (it.uses.is_data() || it.uses.decides);
        while let Some(point) = self.open.pop().filter(|_| !is_settled(&self)) {
            self.walk(point);
        }
        (self.uses, self.controlled)
    }

    fn reach(&mut self, point: Point, held: Held) {
        let known = self.reached.entry(point).or_default();
        if !held.0.is_subset(&known.0) {
            known.0.extend(held.0);
            self.open.push(point);
        }
    }

    /// Goes on as far as the next branch.
    fn walk(&mut self, (start, refused): Point) {
        let mut held = self.reached[&(start, refused)].clone();
        for (pc, op) in self.kernel.ops.iter().enumerate().skip(start) {
            let decides = op.guard.is_some_and(|guard| held.has(guard.slot));
            if decides && let Some((join, region)) = self.as_arithmetic(pc) {
                region.into_iter().for_each(|pc| held.write(&self.kernel.ops[pc], true));
                return self.reach((join, refused), held);
            }
            if decides && self.decided.insert(pc) {
                self.note_decision(pc);
            }
            match &op.action {
                Action::Memory(swap) if !refused && self.is_guess_of(op, swap, &held) => {
                    // If it succeeds the value was right, so only its failure is followed.
                    let failure = retry::after_failure(self.kernel, self.branches, pc, held);
                    (self.uses.guessed, self.uses.feeds_atomic) = (true, self.uses.feeds_atomic || failure.gives_up);
                    return self.reach((failure.pc, true), failure.held);
                }
                Action::Memory(memory) => self.access(op, memory, &mut held),
                Action::Call(callee, passing) => self.call((pc, refused), *callee, passing, &held),
                Action::Return => self.leave((pc, refused), &held),
                _ => held.write(op, op.src.iter().any(|&slot| held.has(slot))),
            }
            if let Some(target) = target(op) {
                self.reach((target, refused), held.clone());
            }
            if !falls_through(op) || held.0.is_empty() {
                return;
            }
            if target(op).is_some() {
                return self.reach((pc + 1, refused), held);
            }
        }
    }

    /// A decision that only chooses between values is no decision: they hold the value from where its sides join.
    fn as_arithmetic(&self, pc: usize) -> Option<(usize, Vec<usize>)> {
        let (join, region) = match self.kernel.ops[pc].action {
            Action::Branch { .. } => (self.branches.join(pc)?, self.branches.region(pc)),
            _ => (pc + 1, vec![pc]),
        };
        let is_pure = |&pc: &usize| {
            matches!(self.kernel.ops[pc].action, Action::Compute(_) | Action::Branch { .. } | Action::Subscripts(_))
        };
        region.iter().all(is_pure).then_some((join, region))
    }

    fn is_guess_of(&self, op: &Op, swap: &MemoryOp, held: &Held) -> bool {
        !self.read.writes() && swap.is_retried() && held.has(op.src[1]) && !held.has(op.src[0])
    }

    fn access(&mut self, op: &Op, memory: &MemoryOp, held: &mut Held) {
        let (address, writes_it) = (memory.purpose.address, op.src[1..].iter().any(|&slot| held.has(slot)));
        let is_atomic = matches!(memory.strength, Strength::Atomic(_));
        let is_fixed = address.is_fixed() && !matches!(memory.space, Some(Space::Global | Space::Const));
        let place = || words(address, if is_fixed { memory.bytes() as usize } else { 0 });
        if held.has(op.src[0]) {
            self.uses.addresses = true;
            self.uses.stored |= memory.writes() && !is_atomic;
        }
        held.write(op, held.has_any(place()));
        if is_atomic {
            self.uses.feeds_atomic |= writes_it;
        } else if memory.writes() {
            let loads_it = |other: &MemoryOp| !other.writes() && other.purpose.address == address;
            let is_read_back = || address.is_parameter() || self.kernel.ops.iter().filter_map(Op::memory).any(loads_it);
            self.uses.written_back |= writes_it && address == self.read.purpose.address;
            self.uses.stored |= self.uses.written_back || writes_it && !(is_fixed && is_read_back());
            held.set(place(), writes_it, op);
        }
    }

    fn call(&mut self, (pc, refused): Point, callee: Callee, passing: &Passing, held: &Held) {
        let caller = self.kernel.routine_at(pc);
        let given = (0..passing.args.len()).filter(|&index| held.has_any(parameter(caller, &passing.args[index])));
        let Callee::Routine(callee) = callee else { return self.uses.stored |= given.count() > 0 };
        let routine = &self.kernel.routines[callee];
        let taken =
            given.filter_map(|index| routine.passing.args.get(index)).flat_map(|place| parameter(callee, place));
        self.reach((routine.entry as usize, refused), Held(taken.chain(shared(held)).collect()));
    }

    fn leave(&mut self, (pc, refused): Point, held: &Held) {
        let callee = self.kernel.routine_at(pc);
        let result = self.kernel.routines[callee].passing.result.as_ref();
        let returns_it = result.is_some_and(|place| held.has_any(parameter(callee, place)));
        for (call, op) in self.kernel.ops.iter().enumerate().filter(|_| callee != 0) {
            let Action::Call(called, passing) = &op.action else { continue };
            if [Callee::Routine(callee), Callee::Pointer].contains(called) {
                let result = passing.result.iter().filter(|_| returns_it);
                let result = result.flat_map(|place| parameter(self.kernel.routine_at(call), place));
                self.sources.extend(returns_it.then_some(call));
                self.reach((call + 1, refused), Held(result.chain(shared(held)).collect()));
            }
        }
    }

    /// The value decides whether the operation at `pc` is carried out, or which way it branches.
    fn note_decision(&mut self, pc: usize) {
        let ops = &self.kernel.ops;
        let is_here = |memory: &&MemoryOp| memory.purpose.address == self.read.purpose.address;
        let checks_again = |pc: usize| ops[pc].memory().filter(is_here).is_some_and(is_idempotent);
        let counts = |&pc: &usize| ops[pc].memory().is_some_and(|it| it.update().is_some() && !is_idempotent(it));
        // What follows an atomic whose result is used is up to that result.
        let side = |start| {
            self.branches.walk(pc, [start], |pc| checks_again(pc) && ops[pc].memory().is_some_and(|it| it.observed))
        };
        let (region, sides) = match ops[pc].action {
            Action::Branch { .. } => (self.branches.region(pc), self.branches.sides(pc).map(side).collect()),
            _ => (vec![pc], vec![vec![pc]]),
        };
        let is_guarded = |side: &Vec<usize>| side.iter().any(|&pc| checks_again(pc)) && !side.iter().any(counts);
        let guards = sides.iter().any(is_guarded);
        self.uses.guards |= guards;
        self.uses.decides |= !guards;

        let here = || region.iter().filter_map(|&pc| ops[pc].memory()).filter(is_here);
        let updates = |it: &MemoryOp| it.purpose.operand.varies || region.iter().any(counts);
        self.uses.stored |= here().any(|it| it.writes() && !matches!(it.strength, Strength::Atomic(_)) && updates(it));
        self.uses.changes |= here().any(MemoryOp::writes);
        self.uses.revisits |= here().any(|it| it.strength == Strength::Plain);
        let reads_again = |it: &MemoryOp| it.polls() && it.writes() == self.read.writes();
        let repeats = here().any(reads_again) || region.iter().any(|pc| self.sources.contains(pc));
        self.uses.polled |= repeats;

        // A thread that waits for one address goes on only when the value says so.
        let address = ops[self.sources[0]].src[0];
        let waits = repeats && (self.sources.len() > 1 || !region.iter().any(|&pc| ops[pc].dst.contains(&address)));
        self.uses.waits |= waits;
        let afterwards = if waits { pc..ops.len() } else { 0..0 };
        let reads_another = |&pc: &usize| ops[pc].memory().is_some_and(|it| it.polls() && !is_here(&it));
        self.controlled.extend(region.iter().copied().chain(afterwards).filter(reads_another));
    }
}

/// The holders in shared memory, which calls and returns leave as they are.
fn shared(held: &Held) -> impl Iterator<Item = Holder> {
    held.0.iter().copied().filter(|holder| matches!(holder, Holder::Word(0, _)))
}

/// Whether it is an atomic that changes nothing when another thread has got there first.
fn is_idempotent(memory: &MemoryOp) -> bool {
    memory.update().is_some_and(|update| match update {
        Update::Min | Update::Max | Update::And | Update::Or | Update::CompareAndSwap => true,
        Update::Exchange => !memory.purpose.operand.varies,
        Update::Add | Update::Inc | Update::Dec | Update::Xor => false,
    })
}
