//! A SIMT simulator: decodes PTX once, then executes a warp at a time under a seeded schedule.
//!
//! It knows nothing of lessons, terminals or files. It decides what happens, and tells an [`Observer`], which decides
//! what that means.

pub(crate) mod address;
mod alu;
mod atomic;
pub(crate) mod bytes;
mod decode;
mod draft;
mod exec;
mod gpu;
pub(crate) mod kernel;
pub(crate) mod lanes;
mod launch;
mod matrix;
pub(crate) mod memory;
mod monitor;
pub(crate) mod observer;
mod printf;
mod program;
mod reruns;
mod sample;
mod schedule;
pub(crate) mod texture;
mod weak;
mod words;

pub use address::{Address, Extent};
pub(crate) use alu::Format;
pub(crate) use decode::{MULTIPROCESSORS, Unsupported};
pub(crate) use exec::Waiting;
pub use gpu::{Gpu, MAX_SHARED_BYTES};
pub use launch::{Dim3, Halt, Launch, LaunchError, Limits};
pub use memory::{Label, Memory, MemoryError};
pub(crate) use monitor::{Monitor, Pulse};
pub use observer::Observer;
pub use program::{Program, Signature};
pub(crate) use schedule::{has_weak_memory, scramble};
pub(crate) use words::runs_of_ones;
