//! What a program's processes are doing, for whoever shows it while they run.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::finding::Finding;
use crate::sim::{Monitor, Pulse};

/// How often findings are gathered while a process runs.
pub(super) const GATHERING_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Default)]
pub(crate) struct Live(Arc<Mutex<Status>>);

#[derive(Debug, Default)]
pub(crate) struct Status {
    /// The running launch of each process that has one, by the process's id.
    pub launches: BTreeMap<u32, Running>,
    /// The errors so far, each with the time at which it was first gathered.
    pub errors: Vec<(Instant, Finding)>,
    /// Whether any process has run a kernel.
    pub has_launched: bool,
    /// Whether any has asked how long its kernels took.
    pub has_timed: bool,
}

#[derive(Debug)]
pub(crate) struct Running {
    pub kernel: String,
    /// Counted from 1 within its process.
    pub number: u64,
    pub blocks_done: u64,
    pub blocks: u64,
    pub since: Instant,
    /// How long the blocks that are done have taken.
    pub done_in: Duration,
}

impl Live {
    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn found(&self, findings: &[Finding]) {
        let errors = &mut self.status().errors;
        for finding in findings.iter().filter(|finding| finding.is_error()) {
            if !errors.iter().any(|(_, known)| known.same_fault(finding)) {
                errors.push((Instant::now(), finding.clone()));
            }
        }
    }

    /// Follows the kernels of a process. It stops one on an interrupt, or if the process that waits for it on `channel` is
    /// killed.
    pub(super) fn monitor(&self, process: u32, channel: Option<UnixStream>, interrupted: Arc<AtomicBool>) -> Monitor {
        let (live, mut gathered_at) = (self.clone(), Instant::now());
        Box::new(move |pulse| {
            live.advance(process, pulse);
            if gathered_at.elapsed() > GATHERING_INTERVAL {
                live.found(&(pulse.findings)());
                gathered_at = Instant::now();
            }
            let was_killed = channel.as_ref().is_some_and(has_hung_up);
            if was_killed || interrupted.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    fn advance(&self, process: u32, &Pulse { kernel, launch, blocks_done, blocks, .. }: &Pulse<'_>) {
        let launches = &mut self.status().launches;
        let known = launches.get(&process).filter(|known| known.number == launch);
        let since = known.map_or_else(Instant::now, |known| known.since);
        let done_in =
            known.filter(|known| known.blocks_done == blocks_done).map_or(since.elapsed(), |known| known.done_in);
        launches
            .insert(process, Running { kernel: kernel.into(), number: launch, blocks_done, blocks, since, done_in });
    }
}

fn has_hung_up(channel: &UnixStream) -> bool {
    let mut watched = [PollFd::new(channel, PollFlags::empty())];
    poll(&mut watched, Some(&Timespec::default())).is_ok() && watched[0].revents().contains(PollFlags::HUP)
}
