//! A kernel in its decoded form: what `decode` makes and `exec` runs.

mod asynchronous;
mod meeting;
mod memory;
mod purpose;
mod slot;
mod subscripts;
mod texture;

use std::ops::Range;

pub(crate) use asynchronous::AsyncOp;
pub(crate) use meeting::{BarrierOp, Collective, Shuffle, Tally};
pub(crate) use memory::{Effect, MemoryOp, Scope, Strength, Update};
pub(crate) use purpose::{Purpose, Symbolic, Uses};
pub(crate) use slot::{Slot, Slots};
pub(crate) use subscripts::{Dimension, Subscripts};
pub(crate) use texture::{Fetch, Outside, TextureOp};

use super::address::Area;
use super::alu::Compute;
use super::lanes::{LANES, Row};
use super::matrix::MatrixOp;
use crate::ptx::SourceLine;

/// An index into [`Kernel::ops`].
pub(crate) type Pc = u32;

/// A kernel and all the functions that it can call.
#[derive(Default)]
pub(crate) struct Kernel {
    pub ops: Vec<Op>,
    /// The kernel itself comes first.
    pub(super) routines: Vec<Routine>,
    pub(super) constants: Vec<Constant>,
    pub(super) matrix_ops: Vec<MatrixOp>,
    pub shared_arrays: Vec<SharedArray>,
    /// Of the arrays that it declares, with the padding before the launch's dynamic shared memory.
    pub static_shared_bytes: u32,
    /// Of the memory before those, which counts towards no limit. It is 0 unless the kernel uses it.
    pub(super) reserved_shared_bytes: u32,
    /// Where each parameter lies.
    pub(super) params: Vec<Range<usize>>,
    /// Whether it has a fence, a release or an acquire, and an atomic or volatile write to carry that.
    pub has_fences: bool,
    /// Whether a shuffle passes an acquire on, as in cooperative groups' tiles of several warps.
    pub has_ordering_shuffles: bool,
    /// Whether it orders threads in any way but whole blocks and whole warps.
    pub has_fine_ordering: bool,
    /// Whether it has a read with which it may wait for another thread.
    pub has_polling: bool,
    /// Whether it waits for a word that may be in shared memory.
    pub polls_shared: bool,
    /// Whether it has a read that is [behind a flag](Purpose::behind_flag).
    pub has_data_behind_flag: bool,
}

impl Kernel {
    /// Whether it polls with a volatile or system-wide read, as it must to see what the host writes.
    pub fn listens(&self) -> bool {
        let mut ops = (0..self.ops.len()).filter_map(|pc| self.memory_op(pc as Pc));
        ops.any(|op| op.polls() && (op.system_wide || op.strength == Strength::Volatile))
    }

    /// Whether it looks for the barrier that a cooperative launch provides.
    pub fn syncs_grid(&self) -> bool {
        self.constants.iter().any(|constant| matches!(constant, Constant::Workspace { .. }))
    }

    pub fn memory_op(&self, pc: Pc) -> Option<&MemoryOp> {
        let op = &self.ops[pc as usize];
        if let Action::Texture(texture) = &op.action { texture.read() } else { op.memory() }
    }

    /// The index of the routine that an operation is in.
    pub(super) fn routine_at(&self, pc: usize) -> usize {
        self.routines.partition_point(|routine| routine.entry as usize <= pc) - 1
    }
}

/// The kernel or a device function.
#[derive(Default)]
pub(super) struct Routine {
    /// Its index in the module.
    pub function: usize,
    pub entry: Pc,
    pub registers: usize,
    /// The registers that some path reads before writing, each with such a read.
    pub unset: Vec<(Slot, Option<SourceLine>)>,
    /// A thread's bytes in each [`Area`].
    pub frame_bytes: [usize; 2],
    pub passing: Passing,
}

impl Routine {
    /// What it takes to simulate one warp's call of it: each byte of a frame has another that says if it is defined.
    pub fn footprint(&self) -> u64 {
        (self.registers * size_of::<Row>() + self.frame_bytes.iter().sum::<usize>() * 2 * LANES) as u64
    }
}

/// Where arguments and the result lie in [`Area::Params`].
#[derive(Clone, Default)]
pub(crate) struct Passing {
    pub args: Vec<Range<usize>>,
    pub result: Option<Range<usize>>,
}

pub(crate) struct SharedArray {
    pub name: String,
    /// Where it starts in the block's shared memory.
    pub offset: u32,
    /// `None` for the `extern` array.
    pub bytes: Option<u32>,
    pub shape: Option<crate::ptx::Shape>,
}

/// A value that is the same for every thread of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Constant {
    Bits(u64),
    Param {
        offset: usize,
        bytes: usize,
        signed: bool,
    },
    BlockSize(usize),
    GridSize(usize),
    DynamicSharedBytes,
    TotalSharedBytes,
    /// The high or low half of the address of a cooperative launch's barrier.
    Workspace {
        shift: u32,
    },
}

/// One step of a warp. Most instructions make one; those with several results make a few.
pub(crate) struct Op {
    pub guard: Option<Guard>,
    pub dst: Slots,
    pub src: Slots,
    pub action: Action,
    pub at: Option<SourceLine>,
    pub cost: Cost,
}

impl Op {
    pub fn memory(&self) -> Option<&MemoryOp> {
        if let Action::Memory(memory) = &self.action { Some(memory) } else { None }
    }

    /// The registers that it reads.
    pub(super) fn reads(&self) -> impl Iterator<Item = Slot> {
        self.src.iter().copied().chain(self.guard.map(|guard| guard.slot)).filter(|slot| slot.is_register())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Guard {
    pub slot: Slot,
    pub negated: bool,
}

/// How the counters see an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cost {
    /// The decoder added it.
    Free,
    Instruction,
    DoublePrecision,
    Uses(Feature),
}

/// A kind of instruction that a lesson can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    AsyncCopies,
    MatrixProducts,
}

pub(crate) enum Action {
    Compute(Compute),
    Special(Special),
    /// The address of this byte of the current frame.
    FrameAddress(Area, u32),
    /// Its sources are the address, then the values.
    Memory(MemoryOp),
    /// The value of the speculative load that stands so many operations back is about to be used. Its source is the
    /// load's address.
    Consume {
        back: Pc,
    },
    /// Its sources are the subscripts of the access that follows.
    Subscripts(Box<Subscripts>),
    Texture(Box<TextureOp>),
    Async(AsyncOp),
    Fence(Scope),
    /// `polls` marks the way back into a loop that reads what other threads write.
    Branch {
        target: Pc,
        polls: bool,
    },
    Call(Callee, Box<Passing>),
    Return,
    Exit,
    Trap,
    Nothing,
    /// Its sources are the barrier's number, the count of threads (0 for all), and a predicate to reduce.
    Barrier(BarrierOp),
    /// Its sources are the mask, then the operands. If it `orders`, it does for memory what `__syncwarp` does.
    Collective {
        kind: Collective,
        orders: bool,
    },
}

/// A special register that differs between threads, or over time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Special {
    Thread(usize),
    Block(usize),
    /// A function of the lane's index.
    OfLane(fn(u32) -> u32),
    Warp,
    Multiprocessor,
    Clock {
        shift: u32,
    },
    ActiveMask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// An index into [`Kernel::routines`].
    Routine(usize),
    /// Whichever function the source points to.
    Pointer,
    Printf,
    AssertFail,
    Malloc,
    Free,
}
