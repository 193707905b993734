//! Finds races between pieces of queued work: [rivals](super::queue) that use the same bytes, where one writes.
//!
//! Two shapes are spared. Atomics do not race with atomics. And if one kernel polls what the other signals, their
//! signals may order everything else, which we cannot follow from one launch to another; the user is told so.

use std::cell::OnceCell;
use std::ops::Range;

use super::Context;
use super::host::{Protection, Stack};
use super::journal::Later;
use super::queue::Ticket;
use super::schedule::Queued;
use super::work::{Sort, Use};
use crate::analysis::{self, Footprint, Part};
use crate::finding::{Accessor, Cause, Element, HostFault, Mistake, Operation, StreamRace, Unchecked};

/// What is known of the memory that a piece of work uses. It is gathered only when something could race with the work.
#[derive(Default)]
pub(crate) struct Evidence {
    footprint: OnceCell<Footprint>,
    /// The pages of the host's that the footprint touches, and which accesses to them could race.
    pub pages: Option<Vec<(Range<u64>, Protection)>>,
    /// Whether it had to wait for the host or for another stream while it ran.
    pub waited: bool,
}

impl Evidence {
    pub fn matters(&self) -> bool {
        self.footprint.get().is_some_and(|footprint| !footprint.parts.is_empty())
    }
}

impl Queued {
    /// `None` for a kernel that has not run, or that ran without leaving one.
    pub fn footprint(&self) -> Option<&Footprint> {
        match self.work.sort() {
            Sort::Kernel => self.evidence.footprint.get(),
            _ => Some(self.evidence.footprint.get_or_init(|| self.with_declared(Footprint::default()))),
        }
    }

    fn with_declared(&self, mut footprint: Footprint) -> Footprint {
        for used in self.work.uses() {
            match used {
                Use::Read(bytes) => footprint.add(Operation::Read, bytes),
                Use::Write(bytes) => footprint.add(Operation::Write, bytes),
            }
        }
        footprint
    }
}

impl Context {
    /// Lets work that has learnt by running which bytes it uses be asked for them again.
    pub(super) fn revise_uses(&mut self, ticket: Ticket) {
        if let Some(queued) = self.queue.get_mut(ticket) {
            queued.evidence.footprint.take();
        }
    }

    /// Asks a kernel that is about to run for its footprint, if that can be of use. Gives the work's rivals.
    pub(super) fn prepare_evidence(&mut self, ticket: Ticket) -> Vec<Ticket> {
        let sort_of = |ticket| self.queue.get(ticket).map_or(Sort::Marker, |queued| queued.work.sort());
        if sort_of(ticket) == Sort::Marker {
            return Vec::new();
        }
        let mut rivals = self.queue.rivals(ticket);
        rivals.retain(|&rival| sort_of(rival) != Sort::Marker);
        let may_gain_rivals = !self.schedule.awaited && (self.has_several_streams || self.watch.has_memory());
        if sort_of(ticket) == Sort::Kernel && (!rivals.is_empty() || may_gain_rivals || self.watch.has_touches()) {
            self.analysis.footprint = Some(Footprint::default());
        }
        rivals
    }

    /// Holds work that has just run against the rivals that ran before it, and against the host's accesses meanwhile.
    pub(super) fn judge(&mut self, ticket: Ticket, rivals: &[Ticket], finished: bool) {
        let recorded = self.analysis.footprint.take();
        let Some(queued) = self.queue.get(ticket) else { return };
        let (stack, sort, waited) = (queued.stack.clone(), queued.work.sort(), queued.evidence.waited);
        if let Some(mut footprint) = recorded {
            for (start, twin, bytes) in self.twins() {
                footprint.parts.iter_mut().for_each(|part| part.bytes.relocate(&(twin..twin + bytes), start));
            }
            queued.evidence.footprint.get_or_init(|| queued.with_declared(footprint));
        }
        for &rival in rivals {
            if !self.queue.is_pending(rival) {
                self.compare(rival.min(ticket), rival.max(ticket));
            }
        }
        self.judge_touches(ticket);
        if waited && finished {
            self.unchecked(Unchecked::Signals, &stack);
        }
        if sort == Sort::HostFunction && rivals.iter().any(|&rival| self.may_use_host_memory(rival)) {
            self.unchecked(Unchecked::HostFunction, &stack);
        }
        // Either can tell the host, without any CUDA call, that the stream has come this far.
        if waited || sort == Sort::HostFunction {
            self.settle(&[ticket]);
        }
    }

    fn compare(&mut self, first: Ticket, second: Ticket) {
        let Some((earlier, later)) = self.queue.get(first).zip(self.queue.get(second)) else { return };
        let Some((ours, theirs)) = earlier.footprint().zip(later.footprint()) else {
            return self.unchecked(Unchecked::Forgotten, &earlier.stack.clone());
        };
        let conflicts: Vec<_> = ours.conflicts(theirs).collect();
        let signalled = |[a, b]: &[&Part; 2]| [(a, b), (b, a)].iter().any(|(a, b)| a.manner.polls && b.manner.signals);
        if earlier.evidence.waited || later.evidence.waited {
            return;
        }
        let communicate = conflicts.iter().any(|(parts, _)| signalled(parts));
        let racing = |(parts, _): &&([&Part; 2], u64)| !parts.iter().all(|part| part.manner.atomic);
        let Some(&([a, b], address)) = conflicts.iter().find(racing) else { return };
        if communicate {
            return self.unchecked(Unchecked::Signals, &earlier.stack.clone());
        }
        let event = self.queue.last_awaited(first, second).filter(|queued| queued.work.sort() == Sort::Marker);
        let race = StreamRace {
            element: self.element_at(address),
            earlier: self.accessor(earlier, a),
            later: self.accessor(later, b),
            early_event: event.and_then(|event| self.place(&event.stack)),
        };
        self.note_race(&race, first, Later::Work(second));
        self.found.add(Cause::StreamRace(Box::new(race)));
    }

    pub(super) fn accessor(&self, queued: &Queued, part: &Part) -> Accessor {
        Accessor {
            actor: queued.actor.clone(),
            operation: part.manner.operation,
            stream: Some(queued.stream.clone()),
            host_place: self.place(&queued.stack),
            kernel_place: part.place.clone(),
        }
    }

    pub(super) fn element_at(&self, address: u64) -> Element {
        match self.registered_at(address) {
            Some((start, range)) => Element {
                name: analysis::element_name(
                    &range.holder.name,
                    range.holder.element_bytes,
                    &range.holder.fields,
                    address - start,
                ),
                address,
            },
            None => analysis::element_in(&self.gpu.memory, address),
        }
    }

    /// Tells the user that races with the work which `stack` queued may have been missed.
    pub(super) fn unchecked(&mut self, why: Unchecked, stack: &Stack) {
        let fault = HostFault { mistake: Mistake::Unchecked(why), places: Vec::from_iter(self.place(stack)) };
        self.found.merge([Cause::Host(Box::new(fault)).into()]);
    }
}
