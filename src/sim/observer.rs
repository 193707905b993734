//! What the simulator tells whoever watches a launch.

use std::any::Any;

use super::bytes::Origin;
use super::decode::Unsupported;
use super::kernel::{Kernel, MemoryOp, Pc, Scope};
use super::lanes::{LANES, Lane, LaneMask, LaneOrder, Row};
use super::{Extent, Launch, Memory, Program};
pub(crate) use crate::finding::Usage;
use crate::finding::{Finding, Halted, Misuse, Thread};

/// Watches launches. [`Analysis`](crate::analysis::Analysis) is the one that finds faults.
#[expect(private_bounds, reason = "the events are the crate's own business")]
pub trait Observer: Events {}

/// An observer hears nothing of an event for which it has no method of its own.
#[expect(unused_variables, reason = "the names say what the arguments are")]
pub(crate) trait Events {
    fn interest(&self) -> Interest;
    /// The kernel cannot be run at all.
    fn refused(&mut self, program: &Program, why: &Unsupported) {}
    fn launch_started(&mut self, scene: &Scene<'_>) {}
    /// With how often each operation ran, if the observer is interested.
    fn launch_ended(&mut self, scene: &Scene<'_>, tallies: &[OpTally]) {}
    /// A block has started, and any block that had its `resident` index before is finished. In a draft, a block starts
    /// anew after `grid.sync()`.
    fn block_started(&mut self, scene: &Scene<'_>, block: BlockAt) {}
    /// Lanes of a warp have touched one stretch of memory.
    fn access(&mut self, scene: &Scene<'_>, access: &Access<'_>) {}
    /// Lanes are about to use the value of this speculative load, which they made a little earlier.
    fn consumed(&mut self, scene: &Scene<'_>, load: &Access<'_>) {}
    /// Lanes have made an access that cannot race within the launch, if the observer is interested.
    fn unraced(&mut self, scene: &Scene<'_>, subwarp: Subwarp, op: &MemoryOp, addresses: &Row) {}
    /// An asynchronous access that was reported when it started may have gone on until now.
    fn copy_ended(&mut self, scene: &Scene<'_>, access: &Access<'_>) {}
    /// One lane's part in the access that follows, if the observer is interested.
    fn value(&mut self, scene: &Scene<'_>, value: &Value) {}
    fn fence(&mut self, scene: &Scene<'_>, subwarp: Subwarp, scope: Scope) {}
    /// Lanes of one warp have met at a `__syncwarp`.
    fn warp_synced(&mut self, scene: &Scene<'_>, subwarps: &[Subwarp]) {}
    /// Threads have come to a numbered barrier that only part of the block uses.
    fn arrived(&mut self, subwarp: Subwarp, barrier: usize) {}
    /// A block has come to `grid.sync()`, after a barrier of its own.
    fn arrived_at_grid(&mut self, scene: &Scene<'_>, block: BlockAt) {}
    /// Threads leave a barrier: a numbered one, or with `None` one of the whole block.
    fn barrier_passed(&mut self, scene: &Scene<'_>, block: BlockAt, subwarps: &[Subwarp], barrier: Option<usize>) {}
    fn fault(&mut self, scene: &Scene<'_>, fault: &Fault) {}
    /// A kernel has given a block back to the heap.
    fn freed(&mut self, block: Extent) {}

    /// What has been found, if the launch were to end now.
    fn findings_so_far(&self, scene: &Scene<'_>) -> Vec<Finding> {
        Vec::new()
    }

    /// Whether the running launch has shown nothing to report, not even a warning.
    fn is_quiet(&self) -> bool {
        true
    }

    /// An observer for a [draft](super::draft) of some blocks. The draft itself makes sure that they share nothing.
    fn helper(&self) -> Option<Box<dyn Helper>>;
    /// Takes over what a helper has learnt, whose draft has been used.
    fn absorb(&mut self, helper: Box<dyn Helper>) {}
}

pub(crate) trait Helper: Observer + Any + Send {}

impl<T: Observer + Any + Send> Helper for T {}

/// The costlier events, which are sent only on request.
#[derive(Clone, Copy)]
pub(crate) struct Interest {
    pub tallies: bool,
    pub values: bool,
    /// Those of the accesses that cannot race, too.
    pub addresses: bool,
}

/// The launch in progress.
pub(crate) struct Scene<'a> {
    pub program: &'a Program,
    pub kernel: &'a Kernel,
    /// The kernel's index in [`Program::kernels`].
    pub kernel_index: usize,
    pub launch: &'a Launch<'a>,
    pub memory: &'a Memory,
    pub seed: u64,
    pub step: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct OpTally {
    pub warps: u64,
    pub lanes: u64,
}

/// A block's linear index in its grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BlockId(pub u32);

/// A running block, and its index among the few that are resident at once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockAt {
    pub id: BlockId,
    pub resident: usize,
}

/// Lanes of one warp at one instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subwarp {
    pub block: BlockAt,
    pub warp: u32,
    pub lanes: LaneMask,
    pub pc: Pc,
}

impl Subwarp {
    pub fn thread(&self, lane: Lane) -> Thread {
        Thread { block: self.block.id.0, thread: self.warp * LANES as u32 + lane.index() as u32 }
    }

    /// What the first of the lanes is doing.
    pub fn witness(&self) -> Witness {
        self.witness_in(self.lanes.first().unwrap_or(Lane::new(0)))
    }

    pub fn witness_in(&self, lane: Lane) -> Witness {
        Witness { pc: self.pc, thread: self.thread(lane) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Global,
    Shared,
    Local,
    /// Constants and parameters, which cannot race and are not counted.
    Other,
}

pub(crate) struct Access<'a> {
    pub subwarp: Subwarp,
    pub op: &'a MemoryOp,
    pub region: Region,
    /// Generic addresses.
    pub addresses: &'a Row,
    /// Taking this from an address gives the offset in the allocation, or in the block's shared memory.
    pub base: u64,
    pub order: LaneOrder,
    pub changed: Changed,
    /// The lanes that read an older value than memory holds.
    pub stale: LaneMask,
    /// Whether other lanes of this instruction were reported already, for another array.
    pub continued: bool,
    /// Whether a draft knows that it conflicts with no earlier access, and that no two of its lanes conflict.
    pub stands_apart: bool,
}

impl<'a> Access<'a> {
    /// One that changes nothing, and about which nothing more is known.
    #[inline]
    pub fn plain(subwarp: Subwarp, op: &'a MemoryOp, region: Region, addresses: &'a Row, base: u64) -> Self {
        let (order, changed, stale) = (LaneOrder::ASCENDING, Changed::default(), LaneMask::NONE);
        Self { subwarp, op, region, addresses, base, order, changed, stale, continued: false, stands_apart: false }
    }
}

/// The lanes that gave memory another value: for each 4-byte word of a store, or for each byte of an atomic.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Changed(pub [LaneMask; 8]);

impl Changed {
    pub fn add(&mut self, more: Self) {
        self.0.iter_mut().zip(more.0).for_each(|(all, more)| *all |= more);
    }
}

pub(crate) struct Value {
    pub who: Witness,
    pub region: Region,
    pub address: u64,
    pub offset: u64,
    pub before: u64,
    pub after: u64,
    /// For a stale read, whose `before` and `after` are what it got: the newer value that memory holds.
    pub missed: Option<u64>,
    pub defined: bool,
}

/// A thread at an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Witness {
    pub pc: Pc,
    pub thread: Thread,
}

pub(crate) struct Fault {
    pub who: Witness,
    pub what: Trouble,
}

pub(crate) enum Trouble {
    OutOfBounds {
        address: u64,
        /// The bits that it would have stored first, or 0 if it is no store.
        stored: u64,
    },
    /// The subscript at `position` has left its row.
    OutsideRow {
        subscripts: Box<super::kernel::Subscripts>,
        indices: Vec<i32>,
        position: usize,
    },
    /// Null, host, freed, in the wrong space, or not writable.
    InvalidAddress {
        address: u64,
    },
    Misaligned {
        address: u64,
    },
    Poisoned {
        origin: Origin,
        usage: Usage,
    },
    BarrierDivergence {
        other: Witness,
    },
    BarrierSkipped {
        exited: u32,
    },
    OutsideMask {
        mask: LaneMask,
    },
    NeverArrives {
        mask: LaneMask,
        absent: Witness,
    },
    /// The access conflicts, at this address, with a copy that nobody has waited for.
    CopyInFlight {
        copy: Witness,
        address: u64,
    },
    Misuse(Misuse),
    Halted(Halted),
}
