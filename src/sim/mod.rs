//! A SIMT simulator: decodes PTX once, then executes a warp at a time under a seeded schedule.
#![allow(unused_variables)]

mod launch;

use std::ops::DerefMut;
use std::sync::Arc;

pub use launch::{Dim3, Halt, Launch, LaunchError, Limits};

/// The most shared memory that a block may have, static and dynamic together.
pub const MAX_SHARED_BYTES: u32 = 227 << 10;

/// A generic device address. Global allocations lie in 0x1000_0000_0000..0x5000_0000_0000, each on its own 64 KiB
/// boundary and far from the next, a range that Linux processes leave free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

/// How findings name an allocation.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// The name in the source: `bins`.
    pub name: String,
    /// Bytes an element; `None` takes the size of each access.
    pub element_bytes: Option<u32>,
}

/// Where an allocation lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Its first byte.
    pub start: Address,
    /// Its size.
    pub bytes: u64,
}

/// Why the host could not use device memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    /// `Limits::memory_bytes` would be passed.
    #[error("{requested} more bytes would pass the limit of {limit} bytes of device memory")]
    Exhausted {
        /// The size asked for.
        requested: u64,
        /// The limit.
        limit: u64,
    },
    /// The address is near no allocation.
    #[error("the address is not in device memory")]
    NotDevice,
    /// The allocation has been freed.
    #[error("`{0}` has been freed")]
    Freed(String),
    /// The range does not lie within the allocation, or (for `free`) does not start it.
    #[error("the range does not fit `{name}`, which has {} bytes", extent.bytes)]
    OutOfRange {
        /// The allocation's name.
        name: String,
        /// Where it lies.
        extent: Extent,
    },
}

/// A kernel as its callers see it.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The entry's name in the PTX, mangled unless it is `extern "C"`.
    pub symbol: String,
    /// The name in the source, without namespaces, template arguments or parameters.
    pub name: String,
    /// Each parameter's size in bytes.
    pub param_bytes: Vec<u32>,
    /// Each parameter's PTX type: `u64` for a pointer, `u32`, `f32`, and `b8` for a struct.
    pub param_types: Vec<String>,
    /// The most threads a block, from `__launch_bounds__`.
    pub max_threads: Option<u32>,
}

/// A module made ready to run. Kernels are decoded on first use and shared between threads.
#[derive(Debug)]
pub struct Program {}

impl Program {
    /// Lays out the module's variables.
    pub fn new(module: crate::ptx::Module) -> Self {
        unimplemented!()
    }
    /// The module's kernels.
    pub fn kernels(&self) -> &[Signature] {
        unimplemented!()
    }
    /// Where a `__device__`, `__constant__` or `__managed__` variable lies, by its name in the PTX.
    pub fn variable(&self, symbol: &str) -> Option<Extent> {
        unimplemented!()
    }
    /// The bytes of `__shared__` arrays that a kernel declares, if it can be decoded.
    pub fn static_shared_bytes(&self, symbol: &str) -> Option<u32> {
        unimplemented!()
    }
}

/// Watches launches.
pub trait Observer {}

/// Global memory, as the host sees it.
pub struct Memory {}

impl Memory {
    /// Allocates bytes that nobody has written yet.
    pub fn allocate(&mut self, bytes: u64, label: Label) -> Result<Address, MemoryError> {
        unimplemented!()
    }
    /// Frees the allocation that starts here.
    pub fn free(&mut self, start: Address) -> Result<(), MemoryError> {
        unimplemented!()
    }
    /// Moves an allocation's bytes into `storage` (at least as long), such as a mapping that another process shares.
    /// That process's writes are not seen, so from then on all the bytes count as written.
    pub fn back_with(
        &mut self,
        start: Address,
        storage: Box<dyn DerefMut<Target = [u8]> + Send>,
    ) -> Result<(), MemoryError> {
        unimplemented!()
    }
    /// The live allocation that the address lies in or just outside.
    pub fn extent(&self, address: Address) -> Result<Extent, MemoryError> {
        unimplemented!()
    }
    /// Bytes allocated now.
    pub fn used(&self) -> u64 {
        unimplemented!()
    }
    /// Copies from the host.
    pub fn write(&mut self, to: Address, bytes: &[u8]) -> Result<(), MemoryError> {
        unimplemented!()
    }
    /// Sets a range to one byte.
    pub fn fill(&mut self, to: Address, byte: u8, bytes: u64) -> Result<(), MemoryError> {
        unimplemented!()
    }
    /// Copies within the device; what was unwritten stays so.
    pub fn copy(&mut self, to: Address, from: Address, bytes: u64) -> Result<(), MemoryError> {
        unimplemented!()
    }
    /// The bytes of a range, written or not.
    pub fn read(&self, from: Address, bytes: u64) -> Result<&[u8], MemoryError> {
        unimplemented!()
    }
}

/// One simulated GPU: its memory, and the seed that picks its schedules. Cheap to make, one for each run.
pub struct Gpu {
    /// Its global memory.
    pub memory: Memory,
}

impl Gpu {
    /// A GPU with the program's variables initialised. Seed 0 is hardware-like.
    pub fn new(program: Arc<Program>, seed: u64, limits: Limits) -> Result<Self, MemoryError> {
        unimplemented!()
    }
    /// Checks a launch without running it.
    pub fn validate(&self, launch: &Launch<'_>) -> Result<(), LaunchError> {
        unimplemented!()
    }
    /// Runs a kernel to its end. Races, overruns and undefined values go to the observer and do not stop it.
    pub fn launch(&mut self, launch: &Launch<'_>, observer: &mut dyn Observer) -> Result<(), Halt> {
        unimplemented!()
    }
    /// What kernels have printed since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        unimplemented!()
    }
    /// Warp instructions executed so far.
    pub fn steps(&self) -> u64 {
        unimplemented!()
    }
}
