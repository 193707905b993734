//! What a caller asks of the simulator, and the ways in which a launch can end early.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The extent of a grid or a block, or a position within one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dim3 {
    /// Varies fastest.
    pub x: u32,
    /// The second dimension.
    pub y: u32,
    /// Varies slowest.
    pub z: u32,
}

impl Dim3 {
    /// An extent along x alone.
    pub fn linear(x: u32) -> Self {
        Self { x, y: 1, z: 1 }
    }

    /// How many positions the extent holds.
    pub fn count(self) -> u64 {
        (u64::from(self.x) * u64::from(self.y)).saturating_mul(u64::from(self.z))
    }

    /// The position that a linear index has within this extent.
    pub fn position(self, index: u32) -> Self {
        Self { x: index % self.x, y: index / self.x % self.y, z: index / self.x / self.y }
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// One kernel launch.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The entry's name in the PTX: [`Signature::symbol`](super::Signature::symbol).
    pub kernel: &'a str,
    /// Blocks in the grid.
    pub grid: Dim3,
    /// Threads in a block.
    pub block: Dim3,
    /// Bytes of `extern __shared__` memory.
    pub shared_bytes: u32,
    /// Each parameter's little-endian bytes.
    pub args: &'a [Vec<u8>],
}

/// What tells one launch from another.
#[derive(PartialEq)]
pub(super) struct Request {
    kernel: String,
    shape: (Dim3, Dim3, u32),
    args: Vec<Vec<u8>>,
}

impl Request {
    pub fn of(&Launch { kernel, grid, block, shared_bytes, args }: &Launch<'_>) -> Self {
        Self { kernel: kernel.to_owned(), shape: (grid, block, shared_bytes), args: args.to_vec() }
    }
}

/// Budgets that bound a run. They count work, not seconds, so they end it alike on every machine.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Warp instructions in one block, or in all of them together while nothing is written and none finishes.
    pub steps_per_block: u64,
    /// Warp instructions in one launch.
    pub steps_per_launch: u64,
    /// Bytes of device memory allocated at once.
    pub memory_bytes: u64,
    /// Bytes that the simulator spends on running threads' registers and local arrays, and as many again on calls.
    pub thread_bytes: u64,
    /// Bytes of `printf` output that the caller has not yet taken.
    pub output_bytes: usize,
    /// Nested device function calls.
    pub call_depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps_per_block: 400_000_000,
            steps_per_launch: u64::MAX,
            memory_bytes: 4 << 30,
            thread_bytes: 2 << 30,
            output_bytes: 64 << 20,
            call_depth: 1024,
        }
    }
}

/// Why a launch is invalid, so that it never starts.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    /// The module has no such entry.
    #[error("there is no kernel named `{0}`")]
    NoSuchKernel(String),
    /// The arguments do not fit the kernel's parameters.
    #[error("{0}")]
    Arguments(String),
    /// A dimension is 0 or past CUDA's limit.
    #[error("{0}")]
    Shape(String),
    /// The block is larger than the kernel's `__launch_bounds__`.
    #[error("{0}")]
    LaunchBounds(String),
    /// The block needs more shared memory than the device has.
    #[error("{0}")]
    SharedMemory(String),
    /// The code declares more shared or constant memory than a GPU's assembler accepts.
    #[error("{0}")]
    Declared(String),
}

/// Why a launch did not run to its end. For all but `Invalid`, the observer has been told the details.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// It never started.
    #[error(transparent)]
    Invalid(#[from] LaunchError),
    /// A null, host or freed pointer was used.
    #[error("an illegal address was used")]
    IllegalAddress,
    /// An access was not aligned to its size.
    #[error("a misaligned address was used")]
    Misaligned,
    /// A device `assert` failed.
    #[error("a device assertion failed")]
    Assert,
    /// A `trap` instruction ran.
    #[error("the kernel trapped")]
    Trap,
    /// Nothing could make progress, or a budget of steps ran out.
    #[error("the kernel did not finish")]
    Hang,
    /// The limit on output, on call depth or on the threads' memory was passed.
    #[error("the kernel passed a limit of the simulator")]
    OverLimit,
    /// The kernel needs something that the simulator lacks: there is no verdict.
    #[error("the kernel uses something that the simulator does not support")]
    Unsupported,
}
