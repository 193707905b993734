//! A real GPU, through `cust` in a child process.
//!
//! One illegal address spoils a process's use of CUDA for good, and a hung kernel ends only with its process. So a child
//! serves workloads one after another, and is replaced when a workload fails or runs out of time.

mod child;
#[cfg(feature = "cuda")]
mod driver;
mod protocol;
#[cfg(any(feature = "cuda", test))]
mod version;
#[cfg(feature = "cuda")]
mod worker;

use std::io;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[cfg(feature = "cuda")]
pub(crate) use worker::serve;

use super::Workload;
pub use super::card::Card;
use child::Child;
use protocol::Hello;

/// The hidden command of `warplings` that is the child.
pub(crate) const WORKER_COMMAND: &str = "gpu-worker";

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
        Self::Unavailable(format!("the process that drives it failed ({error})"))
    }
}

/// What to do with a workload.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Mode {
    /// Run it this many times, and give the results of each.
    Repeat(u32),
    /// Likewise, but stop early once the runs have taken a few seconds.
    Sample(u32),
    /// Run it once for its results, warm up, and then time it at most this many times.
    Time(u32),
}

/// A bound workload, with all that the GPU needs to run it.
pub(crate) struct Task<'a> {
    pub ptx: &'a str,
    pub workload: &'a Workload,
    /// An entry for each buffer; those with none start as garbage.
    pub contents: &'a [Option<&'a [u8]>],
    pub mode: Mode,
    /// How long one run may take.
    pub time: Duration,
}

/// How a workload ended.
#[derive(Debug, PartialEq)]
pub(crate) enum Ending {
    /// It finished, with the milliseconds of each timed run.
    Finished(Vec<f32>),
    /// A run did not finish, for this reason.
    Faulted(String),
}

/// The machine's first GPU. Only the `warplings` binary can open it, since the child is that same program.
pub struct Gpu {
    card: Card,
    child: Option<Child>,
}

impl Gpu {
    /// Starts the child, and learns whether there is a GPU.
    pub fn open() -> Result<Self, Error> {
        let (child, Hello { card, cuda }) = start()?;
        Ok(Self { card: Card { card, driver: driver_version().unwrap_or("unknown".into()), cuda }, child: Some(child) })
    }

    /// What it is.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// Runs a task, and passes each run's results to `on_results`.
    pub(crate) fn run(&mut self, task: &Task<'_>, on_results: &mut dyn FnMut(&[Vec<u8>])) -> Result<Ending, Error> {
        let mut child = self.child.take().map_or_else(|| start().map(|started| started.0), Ok)?;
        let ending = child.run(task, on_results)?;
        self.child = matches!(ending, Ending::Finished(_)).then_some(child);
        Ok(ending)
    }
}

fn start() -> Result<(Child, Hello), Error> {
    if cfg!(not(feature = "cuda")) {
        return Err(Error::NotBuilt);
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(WORKER_COMMAND);
    Child::start(command)
}

/// The CUDA API does not know the driver's own version.
fn driver_version() -> Option<String> {
    let listing = Command::new("nvidia-smi").args(["--query-gpu=driver_version", "--format=csv,noheader"]).output();
    let listing = listing.ok().filter(|output| output.status.success())?.stdout;
    Some(String::from_utf8_lossy(&listing).lines().next()?.trim().into())
}
