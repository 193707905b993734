//! Queues work, and runs it when something waits for it. A kind of work is a type that implements [`Work`].

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use super::Context;
use super::code::{Answer, Failure};
use super::host::{Call, Stack};
use super::queue::{Stream, Ticket};
use crate::finding::{Finding, Kind};

/// With more than this pending the oldest runs, as a driver's full queue makes the host wait.
const QUEUE_DEPTH: usize = 1024;
/// What every piece of work adds to the simulated clock, so that no interval is 0.
const OVERHEAD_NANOSECONDS: u64 = 2000;

/// Something that a stream does in its turn. It may be queued many times, as the nodes of a graph are.
pub(crate) trait Work {
    /// Does it. `stack` is that of the call that queued it.
    fn run(&self, context: &mut Context, ticket: Ticket, stack: &Stack) -> Answer;

    /// The bytes that it reads and writes, where they are known before it runs.
    fn uses(&self) -> Vec<Use> {
        Vec::new()
    }

    fn sort(&self) -> Sort {
        Sort::Operation
    }
}

/// Bytes of device or pinned memory, and what a piece of work does with them.
pub(crate) enum Use {
    Read(Range<u64>),
    Write(Range<u64>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    /// What it uses shows only as it runs.
    Kernel,
    /// A copy, a set or the like.
    Operation,
    /// It only orders other work, and takes no time.
    Marker,
}

/// Work that only waits.
pub(crate) struct Wait;

impl Work for Wait {
    fn run(&self, _: &mut Context, _: Ticket, _: &Stack) -> Answer {
        Ok(())
    }

    fn sort(&self) -> Sort {
        Sort::Marker
    }
}

pub(crate) struct Queued {
    pub work: Rc<dyn Work>,
    pub stack: Stack,
}

impl Context {
    /// Queues work at the end of a stream, to run after `after` too.
    pub(super) fn enqueue(
        &mut self,
        call: &Call,
        stream: Stream,
        after: &[Ticket],
        work: Rc<dyn Work>,
    ) -> Answer<Ticket> {
        let oldest = self.queue.tickets().next().filter(|_| self.queue.tickets().len() >= QUEUE_DEPTH);
        self.wait_for(oldest.as_slice())?;
        let written = work.uses().into_iter().filter_map(|used| match used {
            Use::Write(bytes) => self.host_sees(bytes.start).then_some(bytes),
            Use::Read(_bytes) => None,
        });
        self.start_watching(call, &written.collect::<Vec<_>>());
        Ok(self.queue.push(stream, after, Queued { work, stack: call.stack.clone() }))
    }

    /// Runs `goals`, and what they depend on.
    pub(super) fn wait_for(&mut self, goals: &[Ticket]) -> Answer {
        for ticket in self.queue.needed_for(goals) {
            if self.interrupted.load(Relaxed) {
                return Err(Failure::Stop);
            }
            self.stop_watching();
            self.queried.remove(&ticket);
            let Some(queued) = self.queue.take(ticket).filter(|_| self.sticky.is_none()) else { continue };
            let before = self.arm(ticket);
            self.clock += OVERHEAD_NANOSECONDS;
            let result = queued.work.run(self, ticket, &queued.stack);
            self.compare_touched(&before, &queued);
            let printed = self.gpu.take_output();
            self.host.print(&printed);
            result?;
        }
        self.forget_old_touches();
        self.sticky.map_or(Ok(()), |code| Err(Failure::Quiet(code)))
    }

    pub(super) fn wait_for_all(&mut self) -> Answer {
        self.wait_for(&self.queue.tickets().collect::<Vec<_>>())
    }

    /// Runs everything because the program has made no call for a while: it may be polling memory, or sleeping.
    pub(super) fn run_unasked(&mut self) -> Answer {
        self.forget_touches();
        match self.wait_for_all() {
            Err(Failure::Stop) => Err(Failure::Stop),
            _ => Ok(()),
        }
    }

    /// Runs what the program left queued, for the sake of what is wrong with it.
    pub(super) fn run_abandoned(&mut self, warn: bool) {
        let is_launch = |queued: &&Queued| queued.work.sort() == Sort::Kernel;
        let launch = self.queue.tickets().filter_map(|ticket| self.queue.get(ticket)).find(is_launch);
        let launch = launch.map(|queued| queued.stack.clone());
        if let Some(stack) = launch.filter(|_| warn && self.sticky.is_none()) {
            let finding = Finding::warning(Kind::ApiError, "the program ended without waiting for a kernel")
                .note("a launch only queues the kernel: what it prints, and any error in it, is lost")
                .help("call `cudaDeviceSynchronize()` after the launch");
            self.report(finding, &stack, "launched here");
        }
        let _ = self.wait_for_all();
    }
}
