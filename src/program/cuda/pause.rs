//! Lets a kernel that waits for the host, or for another stream, stand still while they go on.
//!
//! Such a kernel runs on a thread of its own, which serves as a coroutine: only one side runs at a time, and the
//! device's memory is handed back and forth between them.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::Context;
use super::code::{Answer, Failure};
use super::queue::Ticket;
use super::work::Work;
use crate::analysis::Analysis;
use crate::sim::{Gpu, Halt, Memory, Waiting};

pub(crate) type Start = Box<dyn FnOnce(&mut Gpu, &mut Analysis) -> Result<(), Halt> + Send>;

/// A kernel on its own thread.
pub(crate) struct Paused {
    /// With the memory goes whether waiting can still help.
    resume: Sender<(Memory, bool)>,
    pauses: Receiver<(Memory, Waiting)>,
    thread: JoinHandle<(Gpu, Analysis, Result<(), Halt>)>,
}

impl Paused {
    fn start(mut gpu: Gpu, mut analysis: Analysis, start: Start) -> Self {
        let ((resume, resumed), (pause, pauses)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::spawn(move || {
            gpu.when_waiting(Some(Box::new(move |memory, waiting| {
                let _ = pause.send((memory.take(), waiting));
                // If the context has gone, the kernel finds no memory and ends.
                resumed.recv().is_ok_and(|(returned, hopeful)| {
                    *memory = returned;
                    hopeful
                })
            })));
            let outcome = start(&mut gpu, &mut analysis);
            gpu.when_waiting(None);
            (gpu, analysis, outcome)
        });
        Self { resume, pauses, thread }
    }
}

impl Context {
    pub fn is_paused(&self) -> bool {
        self.queue.pending().any(|ticket| self.queue.get(ticket).is_some_and(|queued| queued.paused.is_some()))
    }

    /// Whether `launch` is itself the work that has this ticket, and something outside it could answer its polling.
    pub(super) fn may_pause(&self, ticket: Ticket, launch: &dyn Work) -> bool {
        let is_whole = self.queue.get(ticket).is_some_and(|queued| std::ptr::addr_eq(&*queued.work, launch));
        is_whole && (self.watch.has_memory() || self.has_several_streams || self.is_paused())
    }

    /// Starts or resumes the kernel that has this ticket. Fails with `Later` if it has to wait.
    /// `listens` is whether it has a read that can take a signal from the host.
    pub(super) fn run_pausable(&mut self, ticket: Ticket, listens: bool, start: Start) -> Answer<Result<(), Halt>> {
        let kernel = match self.queue.get_mut(ticket).and_then(|queued| queued.paused.take()) {
            Some(kernel) => {
                self.analysis.footprint = None;
                let _ = kernel.resume.send((self.gpu.memory.take(), !self.schedule.hopeless));
                kernel
            }
            None => Paused::start(self.gpu.split_off(), self.analysis.split_off(), start),
        };
        while let Ok((memory, waiting)) = kernel.pauses.recv() {
            // It may only be slow, and a host that waits for it has nothing else to do.
            if waiting == Waiting::Perhaps && (self.schedule.awaited || !listens) {
                let _ = kernel.resume.send((memory, true));
                continue;
            }
            self.gpu.memory = memory;
            let before = self.queue.waits_of(ticket).to_vec();
            self.settle(&before);
            if let Some(queued) = self.queue.get_mut(ticket) {
                (queued.paused, queued.evidence.waited) = (Some(kernel), true);
            }
            return Err(Failure::Later);
        }
        let (gpu, analysis, outcome) = kernel.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.gpu = gpu;
        self.analysis.rejoin(analysis);
        Ok(outcome)
    }
}
