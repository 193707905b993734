//! The manual's ordering rules, applied naively: a whole vector clock for each thread, and every pair of accesses compared.

use std::collections::{BTreeSet, HashMap};

use warplings::analysis::{Action, Event};
use warplings::finding::Severity;

use super::program::{Access, BLOCKS, Effect, Scope, Statement, Strength, THREADS, Usage, What};

/// Pairs of lines, the smaller first.
#[derive(Debug, Default)]
pub struct Verdict {
    pub unordered: BTreeSet<[u32; 2]>,
    /// Ordered only by a release that was seen and not acquired.
    pub unacquired: BTreeSet<[u32; 2]>,
    /// The least that must be reported.
    pub at_least: Option<Severity>,
    /// Whether a third atomic may stand between two whose scopes do not match: a miss that the manual owns up to.
    pub is_excused: bool,
    /// How many conflicting pairs were ordered across blocks, which only a fence or an atomic can do.
    pub handed_over: usize,
}

#[derive(Clone, Default)]
struct Clock {
    times: Vec<u32>,
    /// The atomics that have been observed, by their place in the trace.
    observed: BTreeSet<usize>,
}

impl Clock {
    fn join(&mut self, other: &Self) {
        self.times.resize(self.times.len().max(other.times.len()), 0);
        self.times.iter_mut().zip(&other.times).for_each(|(ours, theirs)| *ours = (*theirs).max(*ours));
        self.observed.extend(&other.observed);
    }

    fn covers(&self, past: &Past) -> bool {
        self.times.get(past.thread).is_some_and(|&time| time >= past.time) || self.observed.contains(&past.index)
    }
}

/// The pairs are for a block's scope, then the device's.
#[derive(Clone, Default)]
struct Thread {
    known: Clock,
    seen: [Clock; 2],
    fenced: [Clock; 2],
}

struct Past {
    index: usize,
    thread: usize,
    time: u32,
    line: u32,
    access: Access,
}

/// A byte of global memory, or of one block's shared memory.
type Place = (Option<u32>, u64);

#[derive(Default)]
struct Oracle {
    threads: Vec<Thread>,
    history: HashMap<Place, Vec<Past>>,
    /// What was released to each block, and with `None` to the device.
    released: HashMap<Place, HashMap<Option<u32>, Clock>>,
    /// The same, as it was before the last store. A stale read may get that.
    ended: HashMap<Place, HashMap<Option<u32>, Clock>>,
    /// The value of each word that has been written.
    newest: HashMap<Place, u64>,
    verdict: Verdict,
}

fn number(event: &Event) -> usize {
    (event.thread.block * THREADS + event.thread.thread) as usize
}

/// The scope in which an access counts as atomic.
fn atomicity(access: &Access) -> Option<Scope> {
    match access.strength {
        Strength::Atomic(scope) => Some(scope),
        Strength::Volatile if access.usage == Usage::Stores => None,
        // These kernels have no loops, so none of them polls shared memory.
        Strength::Volatile if access.shared && access.effect == Effect::Store => None,
        Strength::Volatile => Some(Scope::Device),
        Strength::Plain => None,
    }
}

pub fn judge(program: &[Statement], events: &[Event]) -> Verdict {
    let mut oracle = Oracle { threads: vec![Thread::default(); (BLOCKS * THREADS) as usize], ..Oracle::default() };
    let mut index = 0;
    for step in events.chunk_by(|a, b| (a.step, a.line, a.thread.block) == (b.step, b.line, b.thread.block)) {
        if matches!(step[0].action, Action::Barrier | Action::SyncWarp) {
            oracle.meet(step);
        }
        for event in step {
            index += 1;
            match program[event.line as usize - 1].1 {
                What::Access(access) => oracle.access(index, event, access),
                What::Fence(scope) => oracle.fence(event, scope),
                _ => {}
            }
        }
    }
    oracle.verdict
}

impl Oracle {
    fn meet(&mut self, events: &[Event]) {
        let mut all = Thread::default();
        for thread in events.iter().map(|event| &self.threads[number(event)]) {
            all.known.join(&thread.known);
            for scope in 0..2 {
                all.seen[scope].join(&thread.seen[scope]);
                all.fenced[scope].join(&thread.fenced[scope]);
            }
        }
        events.iter().for_each(|event| self.threads[number(event)] = all.clone());
    }

    fn fence(&mut self, event: &Event, scope: Scope) {
        let thread = &mut self.threads[number(event)];
        thread.seen[..=scope as usize].iter().for_each(|seen| thread.known.join(seen));
        thread.fenced[..=scope as usize].fill(thread.known.clone());
    }

    fn access(&mut self, index: usize, event: &Event, access: Access) {
        let (me, touch) = (number(event), event.touch.as_ref().unwrap());
        let thread = &mut self.threads[me];
        thread.known.times.resize((BLOCKS * THREADS) as usize, 0);
        thread.known.times[me] += 1;
        let place = |byte| (access.shared.then_some(event.thread.block), touch.offset + u64::from(byte));
        let mut observed = Vec::new();
        for byte in 0..touch.bytes {
            let history = self.history.entry(place(byte)).or_default();
            for past in
                history.iter().filter(|past| past.access.effect != Effect::Load || access.effect != Effect::Load)
            {
                let same_block = past.thread as u32 / THREADS == event.thread.block;
                let scopes = [&past.access, &access].map(atomicity);
                let covers_both = |scope| same_block || scope == Scope::Device;
                if scopes.iter().all(|scope| scope.is_some_and(covers_both)) {
                    observed.extend(
                        (access.usage == Usage::Tests && past.access.effect != Effect::Load).then_some(past.index),
                    );
                    continue;
                }
                let pair = [past.line.min(event.line), past.line.max(event.line)];
                if thread.known.covers(past) {
                    self.verdict.handed_over += usize::from(!same_block);
                    continue;
                }
                let is_seen = thread.seen.iter().any(|seen| seen.covers(past));
                if is_seen { &mut self.verdict.unacquired } else { &mut self.verdict.unordered }.insert(pair);
                self.verdict.is_excused |= !scopes.contains(&None) && history.len() > 1;
                let may_be_one_value = scopes == [None; 2] && [past.access.effect, access.effect] == [Effect::Store; 2];
                let severity = Some(if is_seen || may_be_one_value { Severity::Warning } else { Severity::Error });
                self.verdict.at_least = self.verdict.at_least.max(severity);
            }
            history.push(Past { index, thread: me, time: thread.known.times[me], line: event.line, access });
        }
        thread.known.observed.extend(observed);
        let is_stale = self.newest.get(&place(0)).is_some_and(|&newest| newest != touch.before);
        if access.effect != Effect::Load {
            self.newest.insert(place(0), touch.after);
        }
        if access.strength != Strength::Plain {
            self.hand_over(event, access, place(0), is_stale && access.effect == Effect::Load);
        }
    }

    fn hand_over(&mut self, event: &Event, access: Access, place: Place, is_stale: bool) {
        let thread = &mut self.threads[number(event)];
        let scope = if let Strength::Atomic(scope) = access.strength { scope } else { Scope::Device };
        let released = self.released.entry(place).or_default();
        if access.effect == Effect::Store && released.values().any(|clock| !clock.times.is_empty()) {
            self.ended.insert(place, std::mem::take(released));
        }
        let ended = self.ended.get(&place).filter(|_| is_stale);
        let audiences = &[Some(event.thread.block), None][..=scope as usize];
        for (level, audience) in audiences.iter().enumerate() {
            for clock in ended.into_iter().chain([&*released]).filter_map(|clocks| clocks.get(audience)) {
                match access.usage {
                    _ if access.effect == Effect::Store => {}
                    _ if access.orders => thread.known.join(clock),
                    Usage::Nothing => {}
                    _ => thread.seen[level].join(clock),
                }
            }
        }
        for (level, &audience) in audiences.iter().enumerate().filter(|_| access.effect != Effect::Load) {
            let clock = released.entry(audience).or_default();
            clock.join(if access.orders { &thread.known } else { &thread.fenced[level] });
        }
    }
}
