//! Runs a [`Workload`] (buffers, and the launches over them) on the simulator or on a real GPU.

mod bind;
mod card;
#[cfg(unix)]
pub mod cuda;
mod endless;
mod simulator;

use serde::{Deserialize, Serialize};

/// Its released name.
pub use Workload as Job;
pub(crate) use card::Card;
pub(crate) use endless::simulate_warily;
pub(crate) use simulator::{Conditions, Simulation, simulate};

use crate::sim::Dim3;

/// What host code would do, spelled out: no loops and no names, only numbered buffers and steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    /// What is allocated first.
    pub buffers: Vec<Buffer>,
    /// What happens then, in order.
    pub steps: Vec<Step>,
    /// The buffers that are read back at the end.
    pub results: Vec<usize>,
}

/// One allocation of a workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// How findings name it.
    pub name: String,
    /// The size of one element.
    pub element_bytes: u32,
    /// The size of it all.
    pub bytes: u64,
    /// Whether the kernels must leave it as they found it.
    pub read_only: bool,
}

/// One thing that the host asks of the device. Buffers go by their place in [`Workload::buffers`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Launches a kernel.
    Launch(Call),
    /// Sets a whole buffer to zero.
    Zero(usize),
    /// Copies a whole buffer over another of the same size.
    Copy {
        /// The buffer written.
        to: usize,
        /// The buffer read.
        from: usize,
    },
}

/// A kernel launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The kernel: its name in the source at first, and its symbol in the PTX once the workload is [bound](Workload::bind).
    pub kernel: String,
    /// Blocks in the grid.
    pub grid: Dim3,
    /// Threads in a block.
    pub block: Dim3,
    /// Bytes of `extern __shared__` memory.
    pub shared_bytes: u32,
    /// What it is passed.
    pub args: Vec<Arg>,
}

/// An argument of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arg {
    /// A pointer to a buffer's start.
    Buffer(usize),
    /// An `int` or an `unsigned`.
    Int(i32),
    /// A `long long` or a `size_t`.
    Long(i64),
    /// A `float`.
    Float(f32),
}

/// What a workload needs of a back end. Memory goes by device address.
trait Device {
    type Error;

    fn allocate(&mut self, buffer: &Buffer) -> Result<u64, Self::Error>;
    fn write(&mut self, to: u64, bytes: &[u8]) -> Result<(), Self::Error>;
    fn read(&mut self, from: u64, bytes: u64) -> Result<Vec<u8>, Self::Error>;
    fn fill(&mut self, to: u64, byte: u8, bytes: u64) -> Result<(), Self::Error>;
    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Self::Error>;
    fn launch(&mut self, call: &Call, args: &[Vec<u8>]) -> Result<(), Self::Error>;
}

impl Workload {
    /// Allocates the buffers, writes those that have contents, and gives their addresses.
    fn upload<D: Device>(&self, device: &mut D, contents: &[Option<&[u8]>]) -> Result<Vec<u64>, D::Error> {
        let mut addresses = Vec::new();
        for (buffer, contents) in self.buffers.iter().zip(contents) {
            let address = device.allocate(buffer)?;
            if let Some(bytes) = contents {
                device.write(address, bytes)?;
            }
            addresses.push(address);
        }
        Ok(addresses)
    }

    fn execute<D: Device>(&self, device: &mut D, addresses: &[u64]) -> Result<(), D::Error> {
        let encode = |arg: &Arg| match *arg {
            Arg::Buffer(buffer) => addresses[buffer].to_le_bytes().to_vec(),
            Arg::Int(value) => value.to_le_bytes().to_vec(),
            Arg::Long(value) => value.to_le_bytes().to_vec(),
            Arg::Float(value) => value.to_le_bytes().to_vec(),
        };
        self.steps.iter().try_for_each(|step| match *step {
            Step::Launch(ref call) => device.launch(call, &call.args.iter().map(encode).collect::<Vec<_>>()),
            Step::Zero(buffer) => device.fill(addresses[buffer], 0, self.buffers[buffer].bytes),
            Step::Copy { to, from } => device.copy(addresses[to], addresses[from], self.buffers[to].bytes),
        })
    }

    fn download<D: Device>(&self, device: &mut D, addresses: &[u64]) -> Result<Vec<Vec<u8>>, D::Error> {
        self.results.iter().map(|&buffer| device.read(addresses[buffer], self.buffers[buffer].bytes)).collect()
    }
}
