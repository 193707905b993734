//! A real GPU, through `cust` in a child process.
//!
//! One illegal address spoils a process's use of CUDA for good, and a hung kernel ends only with its process. So a child
//! serves jobs one after another, and is replaced when a job fails or runs out of time.

#[cfg(feature = "cuda")]
mod driver;
mod protocol;
#[cfg(any(feature = "cuda", test))]
mod version;
#[cfg(feature = "cuda")]
mod worker;

use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[cfg(feature = "cuda")]
pub(crate) use worker::serve;

use super::Job;
use protocol::{Channel, Reply, Request};

/// The hidden command of `warplings` that is the child.
pub(crate) const WORKER_COMMAND: &str = "gpu-worker";

/// How long the child may take to start, and over one run.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The GPU that results came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// Its name, such as `NVIDIA H200`.
    pub card: String,
    /// The driver's version, or `unknown` where `nvidia-smi` does not say.
    pub driver: String,
    /// The newest CUDA that the driver supports.
    pub cuda: String,
}

/// Why the GPU gives no verdict.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The `cuda` feature is off.
    #[error("this warplings was built without GPU support; use the simulator, or build it with `--features cuda`")]
    NotBuilt,
    /// The driver finds no GPU, or cannot do what was asked.
    #[error("the GPU cannot be used: {0}; check it with `nvidia-smi`, or use the simulator")]
    Unavailable(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Unavailable(format!("its process ended early ({error})"))
    }
}

/// What to do with a job.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Order {
    /// Run it this many times, and give the results of each.
    Repeat(u32),
    /// Run it once for its results, warm up, and then time it at most this many times.
    Time(u32),
}

/// How a job ended.
pub(crate) enum Ending {
    /// It finished, with the milliseconds of each timed run.
    Finished(Vec<f32>),
    /// A run did not finish, for this reason.
    Faulted(String),
}

/// The machine's first GPU. Only the `warplings` binary can open it, since the child is that same program.
pub struct Gpu {
    card: Card,
    worker: Option<Worker>,
}

impl Gpu {
    /// Starts the child, and learns whether there is a GPU.
    pub fn open() -> Result<Self, Error> {
        let (worker, card) = Worker::start()?;
        Ok(Self { card, worker: Some(worker) })
    }

    /// What it is.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// Runs a bound job, and passes each run's results to `on_results`.
    pub(crate) fn run(
        &mut self,
        ptx: &str,
        job: &Job,
        contents: &[Option<&[u8]>],
        order: Order,
        on_results: &mut dyn FnMut(&[Vec<u8>]),
    ) -> Result<Ending, Error> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start()?.0,
        };
        let filled = contents.iter().map(Option::is_some).collect();
        worker.channel.send(&Request { ptx: ptx.into(), job: job.clone(), filled, order })?;
        contents.iter().flatten().try_for_each(|bytes| worker.channel.send_bytes(bytes))?;
        let mut results = Vec::new();
        loop {
            match worker.channel.receive() {
                Ok(Reply::Results) => {
                    let receive = |&buffer: &usize| worker.channel.receive_bytes(job.buffers[buffer].bytes);
                    results = job.results.iter().map(receive).collect::<Result<_, _>>()?;
                    on_results(&results);
                }
                Ok(Reply::SameResults) => on_results(&results),
                Ok(Reply::Finished(times)) => {
                    self.worker = Some(worker);
                    return Ok(Ending::Finished(times));
                }
                Ok(Reply::Faulted(why)) => return Ok(Ending::Faulted(why)),
                Ok(Reply::Unavailable(why)) => return Err(Error::Unavailable(why)),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    return Ok(Ending::Faulted(format!("it did not finish in {} s", TIME_LIMIT.as_secs())));
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}

struct Worker {
    channel: Channel,
    _process: Process,
}

impl Worker {
    fn start() -> Result<(Self, Card), Error> {
        if cfg!(not(feature = "cuda")) {
            return Err(Error::NotBuilt);
        }
        // The messages go through a socket in place of stdin, since a kernel's printf writes to stdout.
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TIME_LIMIT))?;
        let child = Command::new(std::env::current_exe()?)
            .arg(WORKER_COMMAND)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut worker = Self { _process: Process(child), channel: Channel::new(ours) };
        let card = worker.channel.receive::<Result<Card, String>>()?.map_err(Error::Unavailable)?;
        Ok((worker, card))
    }
}

/// A child that ends when it is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
