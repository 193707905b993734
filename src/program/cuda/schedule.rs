//! Decides when queued work runs.
//!
//! Nothing runs until something waits for it, and then only what that wait is entitled to, so a missing wait gives a
//! wrong answer every time. Work may also be *hurried*: run although nothing has waited, as a GPU is free to do. That
//! changes no race, since races are judged by the [order](super::queue) alone.

use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::Context;
use super::code::{Answer, Code, Failure};
use super::host::{Call, Stack};
use super::pause::Paused;
use super::queue::{Stream, Ticket};
use super::races::Evidence;
use super::work::{Sort, Work};
use crate::finding::{Actor, Mistake, StreamName, Unchecked};
use crate::sim::scramble;

/// With more than this pending the oldest runs, as a driver's full queue makes the host wait.
const QUEUE_DEPTH: usize = 1024;
/// How much work is remembered for its races, pending or not.
const HISTORY: usize = 2 * QUEUE_DEPTH;
/// What every piece of work adds to the simulated clock, so that no interval is 0.
const OVERHEAD_NANOSECONDS: u64 = 2000;
/// How often a host thread gives way to the others at a wait: at first, and in all while a kernel waits for them.
const FIRST_DELAYS: u32 = 10;
const MOST_DELAYS: u32 = 2000;

pub(crate) struct Queued {
    pub work: Rc<dyn Work>,
    pub stack: Stack,
    pub actor: Actor,
    pub stream: StreamName,
    /// Whether a query has called it unfinished.
    pub queried: bool,
    pub paused: Option<Paused>,
    pub evidence: Evidence,
}

#[derive(Default)]
pub(super) struct Schedule {
    /// How many random choices have been made.
    draws: u64,
    /// How often each thread has given way at each wait.
    delays: FxHashMap<(u64, Stack), u32>,
    /// What kernels have printed since the last wait.
    printed: Vec<u8>,
    /// Whether the work that is running will be settled as soon as it is done.
    pub awaited: bool,
    /// Whether nothing is left that could let a paused kernel go on.
    pub hopeless: bool,
}

impl Context {
    /// Queues work at the end of a stream, to run after `after` too. In a capture it becomes a node instead.
    pub(super) fn enqueue(
        &mut self,
        call: &Call,
        stream: Stream,
        after: &[Ticket],
        work: Rc<dyn Work>,
    ) -> Answer<Ticket> {
        if self.divert(call, stream, &work)? {
            return Ok(self.queue.latest());
        }
        self.make_room()?;
        let (actor, name, stack) = (work.actor(call), self.stream_name(stream), call.stack.clone());
        let evidence = Evidence::default();
        let queued = Queued { work, stack, actor, stream: name, queried: false, paused: None, evidence };
        let ticket = self.queue.push(stream, after, queued);
        self.note_queued(ticket, stream);
        self.watch_queued(ticket).map(|()| ticket)
    }

    fn make_room(&mut self) -> Answer {
        let oldest = self.queue.pending().next().filter(|_| self.queue.pending().len() >= QUEUE_DEPTH);
        self.hurry(oldest.as_slice())?;
        if let Some(oldest) = self.queue.oldest_beyond(HISTORY) {
            self.hurry(&[oldest])?;
            let forgotten = (!self.queue.is_pending(oldest)).then(|| self.queue.forget_oldest()).flatten();
            if let Some(queued) = forgotten.filter(|queued| queued.evidence.matters()) {
                self.unchecked(Unchecked::Forgotten, &queued.stack);
            }
        }
        Ok(())
    }

    /// Runs `goals` and what they depend on, and lets the host know that they are done.
    pub(super) fn wait_for(&mut self, goals: &[Ticket]) -> Answer {
        let outer = std::mem::replace(&mut self.schedule.awaited, true);
        let outcome = self.advance(goals, true);
        self.schedule.awaited = outer;
        outcome?;
        self.settle(goals);
        self.note_wait(goals);
        self.flush_output();
        self.sticky.map_or(Ok(()), |code| Err(Failure::Quiet(code)))
    }

    pub(super) fn wait_for_all(&mut self) -> Answer {
        self.wait_for(&self.queue.ends())
    }

    /// Runs `goals` and what they depend on, as far as they can go without the host, which learns nothing.
    pub(super) fn hurry(&mut self, goals: &[Ticket]) -> Answer {
        let outer = std::mem::replace(&mut self.schedule.awaited, false);
        let outcome = self.advance(goals, false);
        self.schedule.awaited = outer;
        outcome
    }

    /// Whether `goals` are done. Work is unfinished the first time that it is asked about and runs the second,
    /// so that a program which ignores the answer goes wrong, and one which polls goes on.
    pub(super) fn poll(&mut self, goals: &[Ticket]) -> Answer {
        self.note_polling();
        let takes_time = |ticket: &Ticket| self.queue.get(*ticket).is_some_and(|it| it.work.sort() != Sort::Marker);
        let oldest = self.queue.needed_for(goals).into_iter().find(takes_time);
        let asked_before = oldest.and_then(|ticket| self.queue.get_mut(ticket));
        if asked_before.is_none_or(|queued| std::mem::replace(&mut queued.queried, true)) {
            self.hurry(goals)?;
        }
        if self.queue.needed_for(goals).is_empty() {
            self.wait_for(goals)
        } else {
            Err(Failure::Quiet(Code::NOT_READY))
        }
    }

    /// Runs everything because the program has made no call for a while: it may be polling memory, or sleeping.
    pub(super) fn run_unasked(&mut self) -> Answer {
        self.note_polling();
        self.hurry(&self.queue.ends())?;
        self.flush_output();
        Ok(())
    }

    /// Runs what the program left queued, for the sake of what is wrong with it.
    pub(super) fn run_abandoned(&mut self, warn: bool) {
        let mut pending = self.queue.pending().filter_map(|ticket| self.queue.get(ticket));
        let launch = pending.find(|queued| queued.work.sort() == Sort::Kernel).map(|queued| queued.stack.clone());
        drop(pending);
        if let Some(stack) = launch.filter(|_| warn && self.sticky.is_none()) {
            self.blame(Mistake::NeverWaited, &stack);
        }
        let _ = self.wait_for_all();
    }

    /// Makes a host thread that is about to wait let the others go first. They then queue what they would have queued
    /// meanwhile on a GPU, so that it meets this thread's work, and they can signal to a kernel that waits for them.
    pub(super) fn give_way(&mut self, call: &Call) -> Answer {
        if self.queue.pending().len() == 0 || !self.host.has_other_threads() {
            return Ok(());
        }
        let delays = self.schedule.delays.get(&(call.thread, call.stack.clone())).copied().unwrap_or(0);
        if delays >= FIRST_DELAYS && self.watch.has_memory() {
            self.hurry(&self.queue.ends())?;
        }
        if delays >= if self.is_paused() { MOST_DELAYS } else { FIRST_DELAYS } {
            return Ok(());
        }
        self.schedule.delays.insert((call.thread, call.stack.clone()), delays + 1);
        Err(Failure::Later)
    }

    pub(super) fn settle(&mut self, goals: &[Ticket]) {
        self.queue.settle(goals);
        self.watch.outdate();
    }

    pub(super) fn flush_output(&mut self) {
        self.host.print(&std::mem::take(&mut self.schedule.printed));
    }

    /// Runs the pending work that `goals` need. If `to_the_end`, that includes kernels which wait for something.
    fn advance(&mut self, goals: &[Ticket], to_the_end: bool) -> Answer {
        let (mut needed, mut stuck) = (self.queue.needed_for(goals), Vec::new());
        while !needed.is_empty() {
            if self.interrupted.load(Relaxed) {
                return Err(Failure::Stop);
            }
            let mut next = self.pick(&needed, &stuck);
            if next.is_none() && to_the_end {
                // What a kernel waits for may be in another stream.
                next = self.pick(&self.queue.pending().collect::<Vec<_>>(), &stuck);
            }
            self.schedule.hopeless = next.is_none();
            let Some(ticket) = next.or(stuck.first().copied().filter(|_| to_the_end)) else { break };
            let awaited = self.schedule.awaited;
            self.schedule.awaited &= needed.contains(&ticket);
            let outcome = self.run(ticket);
            self.schedule.awaited = awaited;
            match outcome {
                Err(Failure::Later) => stuck.push(ticket),
                other => other.map(|()| stuck.clear())?,
            }
            needed.retain(|&ticket| self.queue.is_pending(ticket));
        }
        Ok(())
    }

    /// Seed 0 takes the oldest work that is ready, and the others any.
    fn pick(&mut self, among: &[Ticket], stuck: &[Ticket]) -> Option<Ticket> {
        let mut ready = among.iter().copied().filter(|ticket| self.queue.is_ready(*ticket) && !stuck.contains(ticket));
        let seed @ 1.. = self.gpu.seed() else { return ready.next() };
        let ready: Vec<_> = ready.collect();
        self.schedule.draws += 1;
        let draw = scramble(scramble(seed).wrapping_add(self.schedule.draws));
        ready.get(draw.checked_rem(ready.len() as u64)? as usize).copied()
    }

    fn run(&mut self, ticket: Ticket) -> Answer {
        let Some(Queued { work, stack, .. }) = self.queue.get(ticket) else { return Ok(()) };
        let (work, stack) = (Rc::clone(work), stack.clone());
        if self.sticky.is_some() {
            self.queue.mark_done(ticket);
            return Ok(());
        }
        self.open_all_pages();
        let rivals = self.prepare_evidence(ticket);
        self.clock += OVERHEAD_NANOSECONDS;
        let outcome = work.run(self, ticket, &stack);
        self.schedule.printed.extend(self.gpu.take_output());
        if !matches!(outcome, Err(Failure::Later)) {
            self.queue.mark_done(ticket);
            self.judge(ticket, &rivals, outcome.is_ok());
        }
        outcome
    }
}
