//! Finds the host's races with queued work.
//!
//! An access to a [watched](super::watch) page faults. It is noted and let through alone, and the page is closed again
//! behind it, so this sees each access of any code, however it was compiled. A fault gives only the first byte.
//!
//! The host may signal. Its write is spared if the kernel polls memory of the host's, or updates those bytes with
//! system-wide atomics. Once it has joined in those, so are its reads of their bytes, such as a compare-and-swap's guess.
//! Its read of a kernel's signal is spared if it is polling, or if the signal has been given; the host then knows how
//! far the kernel has come, and we take the kernel as waited for.

use std::ops::Range;

use super::Context;
use super::code::Answer;
use super::host::{Call, Stack};
use super::journal::Later;
use super::queue::Ticket;
use super::work::Sort;
use crate::analysis::{Footprint, Part};
use crate::finding::{Accessor, Actor, Cause, Operation, StreamRace, Unchecked};

/// After this many accesses, pending kernels are run to learn which pages need watching.
const MOST_TOUCHES: usize = 16;
/// Letting one access through takes several system calls. A run may do so this often, and after that only a few times
/// on each page between two changes of the queue.
const FREE_STEPS: u32 = 10_000;
const STEPS_PER_PAGE: u32 = 4;

#[derive(Clone)]
pub(super) struct Touch {
    bytes: Range<u64>,
    operation: Operation,
    stack: Stack,
    /// The newest work that was queued at the time.
    horizon: Ticket,
    /// How many calls the [journal](super::journal) had by then.
    calls: usize,
    /// Whether the host may be waiting for the bytes to change, as it is when it comes back to them.
    polling: bool,
}

impl Context {
    /// Checks an access of the host's, and lets it through.
    pub(super) fn touch(&mut self, call: &Call, bytes: Range<u64>, operation: Operation) -> Answer {
        let pages = self.pages_around(&bytes);
        if self.watch.pages.within(&pages).is_empty() {
            return Ok(());
        }
        if self.watch.covers(&bytes) {
            let (stack, horizon) = (call.stack.clone(), self.queue.latest());
            let mut touch = Touch { bytes, operation, stack, horizon, calls: self.noted_calls(), polling: false };
            self.hurry_if_insistent(&mut touch)?;
            let raced = self.check_against_known(&touch);
            // A kernel that is paused by now is talking to the host.
            if !self.pending_kernels().is_empty() && !self.is_paused() {
                self.watch.touches.push(touch);
            }
            self.watch.all_steps = self.watch.all_steps.saturating_add(1);
            let steps = *self.watch.steps.entry(pages.start).and_modify(|steps| *steps += 1).or_insert(1);
            if raced {
                self.watch.abandon(pages.clone());
            } else if self.watch.touches.len() > 2 * MOST_TOUCHES
                || (self.watch.all_steps > FREE_STEPS && steps > STEPS_PER_PAGE)
            {
                self.stop_watching(&pages, Unchecked::BusyPage);
            }
        } else {
            // It is other data on a page of registered memory, and the system may be asked to use that next.
            self.stop_watching(&pages, Unchecked::UnwatchedPage);
        }
        self.protect_pages();
        self.watch.pages.open_for(&*self.host, call.thread, &pages);
        Ok(())
    }

    /// A host that asks after a stream between its reads, or sleeps there, is polling.
    pub(super) fn note_polling(&mut self) {
        self.watch.touches.iter_mut().for_each(|touch| touch.polling = true);
    }

    fn stop_watching(&mut self, pages: &Range<u64>, why: Unchecked) {
        let uses = |footprint: &Footprint| footprint.parts.iter().any(|part| part.bytes.first_in(pages).is_some());
        let concerned = self.queue.unsettled().find(|(_, queued)| queued.footprint().is_none_or(uses));
        if let Some(stack) = concerned.map(|(_, queued)| queued.stack.clone()) {
            self.unchecked(why, &stack);
        }
        self.watch.abandon(pages.clone());
    }

    /// Holds an access against the work whose footprint is known, and says whether it races.
    fn check_against_known(&mut self, touch: &Touch) -> bool {
        let known: Vec<_> = self.queue.unsettled().map(|(ticket, _)| ticket).collect();
        // The newest first, since a signal from that settles what came before it.
        let mut raced = false;
        for ticket in known.into_iter().rev() {
            raced |= self.queue.is_unsettled(ticket) && self.check(ticket, touch, true);
        }
        raced
    }

    fn pending_kernels(&self) -> Vec<Ticket> {
        let is_kernel = |ticket: &Ticket| self.queue.get(*ticket).is_some_and(|it| it.work.sort() == Sort::Kernel);
        self.queue.pending().filter(is_kernel).collect()
    }

    /// Runs the pending kernels before this access, if the host is polling or keeps coming.
    fn hurry_if_insistent(&mut self, touch: &mut Touch) -> Answer {
        let same = |other: &&mut Touch| other.bytes == touch.bytes && other.stack == touch.stack;
        let repeats = self.watch.touches.iter_mut().filter(same).map(|other| other.polling = true).count();
        touch.polling = repeats > 0;
        if !touch.polling && self.watch.touches.len() < MOST_TOUCHES {
            return Ok(());
        }
        let mut kernels = self.pending_kernels();
        kernels.retain(|&ticket| !self.needs_host_function(ticket));
        self.hurry(&kernels)
    }

    /// Holds a kernel that has just run against the accesses that the host made while it was pending.
    pub(super) fn judge_touches(&mut self, ticket: Ticket) {
        if self.queue.get(ticket).is_some_and(|queued| queued.work.sort() == Sort::Kernel) {
            for touch in self.watch.touches.clone().iter().filter(|touch| ticket <= touch.horizon) {
                self.check(ticket, touch, false);
            }
        }
        let oldest = self.queue.pending().next();
        self.watch.touches.retain(|touch| oldest.is_some_and(|oldest| oldest <= touch.horizon));
    }

    /// Says whether an access races with a piece of work. `sees_result` is whether that had run by then, if a kernel.
    fn check(&mut self, ticket: Ticket, touch: &Touch, sees_result: bool) -> bool {
        let Some((queued, footprint)) = self.queue.get(ticket).and_then(|it| Some((it, it.footprint()?))) else {
            return false;
        };
        let writes = touch.operation.writes();
        let conflicting = footprint.parts.iter().filter(|part| writes || part.manner.operation.writes());
        let met: Vec<_> = conflicting.filter_map(|part| Some((part, part.bytes.first_in(&touch.bytes)?))).collect();
        let polls_host = |part: &Part| part.manner.polls && part.bytes.pages().any(|page| self.watch.covers(&page));
        let is_shared = |other: &Touch| {
            let mut atomics = footprint.parts.iter().filter(|part| part.manner.system_wide);
            other.operation.writes() && atomics.any(|part| part.bytes.first_in(&other.bytes).is_some())
        };
        let has_joined = self.watch.touches.iter().any(is_shared);
        let is_signal = |(part, _): &(&Part, u64)| match touch.operation {
            Operation::Read if part.manner.system_wide && has_joined => true,
            Operation::Read => part.manner.signals && (touch.polling || sees_result),
            _ => part.manner.system_wide || footprint.parts.iter().any(polls_host),
        };
        let Some(&(part, address)) = met.first() else { return false };
        if met.iter().any(is_signal) {
            self.unchecked(Unchecked::Signals, &queued.stack.clone());
            if sees_result && !writes {
                self.settle(&[ticket]);
            }
            return false;
        }
        let host_place = self.place(&touch.stack);
        let host =
            Accessor { actor: Actor::Host, operation: touch.operation, stream: None, host_place, kernel_place: None };
        let (element, earlier) = (self.element_at(address), self.accessor(queued, part));
        let race = StreamRace { element, earlier, later: host, early_event: None };
        self.note_race(&race, ticket, Later::Host(touch.calls));
        self.found.add(Cause::StreamRace(Box::new(race)));
        true
    }
}
