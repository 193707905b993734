//! Runs a program that we do not trust: confined, under limits, and served without taking its word for anything.

#[cfg(target_os = "linux")]
mod sandbox;
mod watchdog;

use std::fs::File;
use std::io;
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

pub(crate) use sandbox::can_confine;

use super::cuda::DEVICE_ADDRESSES;
use super::{Ending, Error, Outcome, Program, Run, Streams, server, session};
use crate::finding::{Finding, Kind};
use watchdog::{INTERVAL, Watchdog};

const CPU_SECONDS: u64 = 10;
const MEMORY_BYTES: u64 = 1 << 30;
const FILE_BYTES: u64 = 64 << 20;

/// Only Linux has a compiler, so no program gets this far elsewhere.
#[cfg(not(target_os = "linux"))]
mod sandbox {
    pub(crate) fn can_confine() -> bool {
        false
    }

    pub(super) fn apply(
        _: &mut super::Command,
        _: &super::File,
        _: &super::Path,
        _: &super::Path,
        _: i32,
    ) -> super::io::Result<()> {
        Err(super::io::ErrorKind::Unsupported.into())
    }
}

/// How a run departs from a true one, to show where its answer comes from.
#[derive(Clone, Default)]
pub(crate) struct Experiment {
    /// Launches succeed, and do nothing.
    pub without_kernels: bool,
    /// Sees, and may change, all that is read from the program's memory.
    pub on_read: Option<Arc<OnRead>>,
}

type OnRead = dyn Fn(&mut [u8]) + Send + Sync;

/// What the server knows of a process that it does not trust.
pub(super) struct Guard {
    pub id: u32,
    pub experiment: Experiment,
    /// Whether the server is waiting for the process.
    pub waiting: AtomicBool,
}

impl Program {
    /// Runs the program to its end in `folder`, the only place where it may write.
    pub(crate) fn run_confined(
        &self,
        run: &Run,
        folder: &Path,
        streams: Streams,
        experiment: Experiment,
    ) -> io::Result<Outcome> {
        let (channel, child) = self.start_confined(run, folder, streams)?;
        let guard = Arc::new(Guard { id: child.id(), experiment, waiting: AtomicBool::new(false) });
        let (watchdog, ours) = (Watchdog::new(&guard, folder)?, channel.try_clone()?);
        let (served, (status, excess)) = thread::scope(|scope| {
            let (serving, done) = mpsc::channel::<()>();
            let keeper = scope.spawn(|| keep(child, watchdog, done, &ours, run));
            let served = catch_unwind(AssertUnwindSafe(|| server::serve(self, channel, run, Some(guard.clone()))));
            guard.waiting.store(true, Relaxed);
            let _ = ours.shutdown(Shutdown::Both);
            drop(serving);
            (served, keeper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let refused = |kind, message| Outcome {
            ending: Ending::Stopped,
            findings: vec![Finding::error(kind, message)],
            profile: None,
            history: None,
        };
        Ok(match (served, excess) {
            (Ok(Ok(served)), excess) if served.is_some() || excess.is_some() => {
                let excess = excess.map(|what| Finding::error(Kind::Hang, format!("the program {what}")));
                session::sum_up(status?, excess.is_some(), Vec::from_iter(excess), served.into_iter())
            }
            (Ok(Ok(_)), _) => refused(Kind::Unsupported, format!("the program ended before it began ({})", status?)),
            (Ok(Err(Error::Process(why))), _) => {
                refused(Kind::ApiError, format!("the program made a call that means nothing: {why}"))
            }
            (Ok(Err(why)), _) => refused(Kind::Unsupported, why.to_string()),
            (Err(_), _) => refused(Kind::Unsupported, "the simulator failed on one of the program's calls".into()),
        })
    }

    fn start_confined(&self, run: &Run, folder: &Path, streams: Streams) -> io::Result<(UnixStream, Child)> {
        let executable: &File = self.executable.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(format!("/proc/self/fd/{}", executable.as_raw_fd()));
        command.arg0("program").args(&run.args).current_dir(folder).env_clear();
        command.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr);
        command.env("WARPLINGS_CHANNEL", theirs.as_raw_fd().to_string());
        command.env("WARPLINGS_ADDRESSES", format!("{} {}", DEVICE_ADDRESSES.start, DEVICE_ADDRESSES.end));
        // These keep a program's threads and memory the same on a machine with any number of cores.
        command.env("MALLOC_ARENA_MAX", "1").env("OMP_NUM_THREADS", "4");
        sandbox::apply(&mut command, executable, &self.toolkit.libraries(), folder, theirs.as_raw_fd())?;
        Ok((ours, command.spawn()?))
    }
}

/// Waits for the server and then the process to finish, and ends both if a limit is passed, which it then names.
fn keep(
    mut child: Child,
    mut watchdog: Watchdog<'_>,
    serving: Receiver<()>,
    channel: &UnixStream,
    run: &Run,
) -> (io::Result<ExitStatus>, Option<String>) {
    let mut pause = INTERVAL / 64;
    loop {
        // The process is not waited for while it is served, so that no other can take its ID.
        if serving.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Disconnected) {
            if let Some(status) = child.try_wait().transpose() {
                return (status, None);
            }
            thread::sleep(pause);
            pause = INTERVAL.min(2 * pause);
        }
        if let Some(excess) = watchdog.look() {
            run.interrupted.store(true, Relaxed);
            let _ = (child.kill(), channel.shutdown(Shutdown::Both), serving.recv());
            return (child.wait(), Some(excess));
        }
    }
}
