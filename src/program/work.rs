//! Runs queued work on the simulator when something waits for it.

use super::calls::{Fill, KernelLaunch, Transfer};
use super::code::{Answer, Code, Failure};
use super::host::{Call, Order, Stack};
use super::queue::{Stream, Ticket};
use super::server::Server;
use crate::finding::{Finding, Kind};

/// With more than this pending the oldest runs, as a driver's full queue makes the host wait.
const QUEUE_DEPTH: usize = 1024;
/// What every piece of work adds to the simulated clock, so that no interval is 0.
const OVERHEAD_NANOSECONDS: u64 = 2000;

pub(super) enum Work {
    Launch(KernelLaunch),
    Copy(Transfer),
    Fill(Fill),
    Free(u64),
    /// Stamps the event with this handle.
    Record(u64),
    /// Only waits.
    Wait,
    /// A function of the program's, and its arguments.
    CallBack([u64; 4]),
}

pub(super) struct Queued {
    pub work: Work,
    pub stack: Stack,
}

impl Server<'_> {
    pub fn enqueue(&mut self, call: &Call, stream: Stream, after: Option<Ticket>, work: Work) -> Answer<Ticket> {
        let oldest = self.queue.tickets().next().filter(|_| self.queue.tickets().len() >= QUEUE_DEPTH);
        self.wait_for(oldest.as_slice())?;
        Ok(self.queue.push(stream, after, Queued { work, stack: call.stack.clone() }))
    }

    /// Runs `goals`, and what they depend on.
    pub fn wait_for(&mut self, goals: &[Ticket]) -> Answer {
        for ticket in self.queue.needed_for(goals) {
            if self.is_interrupted() {
                return Err(Failure::Stop);
            }
            self.stop_watching();
            self.queried.remove(&ticket);
            let Some(queued) = self.queue.take(ticket).filter(|_| self.sticky.is_none()) else { continue };
            let before = self.arm(ticket);
            let result = self.perform(ticket, &queued);
            self.compare_touched(&before, &queued);
            let printed = self.gpu.take_output();
            self.host.print(&printed);
            result?;
        }
        self.forget_old_touches();
        self.sticky.map_or(Ok(()), |code| Err(Failure::Quiet(code)))
    }

    pub fn wait_for_all(&mut self) -> Answer {
        self.wait_for(&self.queue.tickets().collect::<Vec<_>>())
    }

    /// Runs everything because the program has made no call for a while: it may be polling memory, or sleeping.
    pub fn run_unasked(&mut self) -> Answer {
        self.forget_touches();
        match self.wait_for_all() {
            Err(Failure::Stop) => Err(Failure::Stop),
            _ => Ok(()),
        }
    }

    /// Runs what the program left queued, for the sake of what is wrong with it.
    pub fn run_abandoned(&mut self, warn: bool) {
        let is_launch = |queued: &&Queued| matches!(queued.work, Work::Launch(_));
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

    fn perform(&mut self, ticket: Ticket, Queued { work, stack }: &Queued) -> Answer {
        self.clock += OVERHEAD_NANOSECONDS;
        match work {
            Work::Launch(launch) => return self.run_kernel(launch, stack),
            Work::Copy(transfer) => self.run_transfer(transfer, stack),
            Work::Fill(fill) => self.run_fill(fill),
            Work::Free(address) => self.release(*address),
            Work::Record(event) => self.stamp(*event, ticket),
            Work::Wait => {}
            Work::CallBack(words) => self.call_back(*words),
        }
        Ok(())
    }

    fn call_back(&mut self, words: [u64; 4]) {
        self.host.order(Order::CallBack, words);
        while let Some(call) = self.host.next_call().filter(|call| call.name != "done") {
            let value = match call.name.as_str() {
                "fault" => self.fault(&call).into(),
                "expose" => 0,
                _ => self.error_text(&call).unwrap_or_else(|| {
                    let message = format!("a host function in a stream calls `{}`", call.name);
                    let finding = Finding::error(Kind::ApiError, message).help("such a function may make no CUDA call");
                    self.report(finding, &call.stack, "fails with cudaErrorNotPermitted");
                    Code::NOT_PERMITTED.0.into()
                }),
            };
            self.host.answer(value);
        }
    }
}
