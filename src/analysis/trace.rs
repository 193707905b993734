//! Records what each thread did to memory, in the order in which it happened.

use serde::{Deserialize, Serialize};

use crate::finding::{Element, Thread};

/// Which events to keep.
#[derive(Clone, Debug, Default)]
pub struct TraceFilter {
    /// Only this launch, counted from 0.
    pub launch: Option<u32>,
    /// Only these threads; empty keeps all.
    pub threads: Vec<Thread>,
    /// Only accesses that cover one of these addresses ([`Element::address`]); empty keeps all.
    /// Barriers and fences are kept either way.
    pub addresses: Vec<u64>,
    /// Recording stops after this many events.
    pub max_events: usize,
}

/// What a thread did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic read-modify-write.
    Atomic,
    /// It passed a block barrier.
    Barrier,
    /// It passed a `__syncwarp`.
    SyncWarp,
    /// A memory fence.
    Fence,
}

/// The memory that an event touched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    /// Its name and address. Each block has its own shared memory at the same addresses.
    pub element: Element,
    /// Whether it is shared rather than global memory.
    pub shared: bool,
    /// Bytes from the start of its allocation, or of the block's shared memory.
    pub offset: u64,
    /// Its size. A vector access makes one event for each component.
    pub bytes: u32,
    /// Whether the instruction's type is floating-point. nvcc often copies floats as integers.
    pub float: bool,
    /// The bits there before the event.
    pub before: u64,
    /// The bits there after it.
    pub after: u64,
    /// Whether `before` had been written by anybody.
    pub defined: bool,
}

/// One thread's part in one instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Events of one warp instruction, or of one barrier, share a step. Steps ascend.
    pub step: u64,
    /// The launch, counted from 0.
    pub launch: u32,
    /// Who did it.
    pub thread: Thread,
    /// What it did.
    pub action: Action,
    /// The source file.
    pub file: String,
    /// The source line.
    pub line: u32,
    /// The memory, for reads, writes and atomics.
    pub touch: Option<Touch>,
}

/// The events of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// In order.
    pub events: Vec<Event>,
    /// Whether there were more than the filter allowed.
    pub truncated: bool,
}
