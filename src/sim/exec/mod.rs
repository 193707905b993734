//! Runs a decoded kernel: admits blocks, and gives their warps turns until all are done or none can go on.

mod access;
mod barrier;
mod block;
mod builtin;
mod call;
mod collective;
mod frame;
mod poison;
mod spin;
mod stale;
mod step;
mod subscripts;
mod transfer;
mod warp;
mod window;

use block::Block;

use super::bytes::Bytes;
use super::decode::MULTIPROCESSORS;
use super::kernel::{Constant, Kernel};
use super::lanes::{LANES, Row};
use super::observer::{BlockAt, BlockId, Fault, Interest, OpTally, Scene, Trouble, Witness};
use super::schedule::Schedule;
use super::weak::WeakMemory;
use super::{Dim3, Halt, Launch, Limits, Memory, Observer, Program};
use crate::finding::{Halted, Thread};

/// What one multiprocessor of a large GPU holds at once. A kernel that waits for blocks beyond these hangs there too.
const RESIDENT_WARPS: usize = 64;
const RESIDENT_BLOCKS: usize = 32;
const RESIDENT_SHARED_BYTES: usize = 228 << 10;
/// If no block finishes for this many steps in a kernel that polls, it may be waiting for blocks that have not started.
const PATIENCE: u64 = 1 << 22;

/// What lasts from one launch to the next, beside memory.
pub(super) struct Device {
    pub seed: u64,
    pub limits: Limits,
    pub schedule: Schedule,
    /// See [`Gpu::assume_acquires`](super::Gpu::assume_acquires).
    pub assumes_acquires: bool,
    pub steps: u64,
    pub output: Vec<u8>,
    pub when_waiting: Option<WaitHook>,
}

impl Device {
    pub fn new(seed: u64, limits: Limits) -> Self {
        Self {
            seed,
            limits,
            schedule: Schedule::new(seed),
            assumes_acquires: false,
            steps: 0,
            output: Vec::new(),
            when_waiting: None,
        }
    }
}

/// How sure it is that a kernel waits for the host or for another kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    /// None of its threads can go on until memory changes.
    Surely,
    /// It has run for a long time.
    Perhaps,
}

/// Lets others use memory while a kernel waits, and says whether they may have changed it.
pub(crate) type WaitHook = Box<dyn FnMut(&mut Memory, Waiting) -> bool + Send>;

/// What to run.
#[derive(Clone, Copy)]
pub(super) struct Dispatch<'a> {
    pub program: &'a Program,
    pub kernel: &'a Kernel,
    pub kernel_index: usize,
    pub launch: &'a Launch<'a>,
    /// The address of a cooperative launch's barrier, or 0.
    pub workspace: u64,
}

/// What all the blocks of a launch share.
struct Machine<'a> {
    dispatch: Dispatch<'a>,
    device: &'a mut Device,
    memory: &'a mut Memory,
    observer: &'a mut dyn Observer,
    interest: Interest,
    /// Only under some seeds, and only in a kernel whose threads look at what others are writing.
    weak: Option<Box<WeakMemory>>,
    params: Bytes,
    constants: Vec<Row>,
    /// `threadIdx` for each warp of a block.
    thread_indices: Vec<[Row; 3]>,
    tallies: Vec<OpTally>,
    /// How many instructions have changed memory. While this stands still, a spinning thread has nothing new to see.
    changes: u64,
    /// How often a polling loop has given way since the last change.
    idle_polls: usize,
    /// The footprint of the frames that calls have added.
    call_bytes: u64,
    started_at: u64,
    /// The step at which memory last changed, or a block last finished.
    progressed_at: u64,
}

pub(super) fn run(
    dispatch: Dispatch<'_>,
    device: &mut Device,
    memory: &mut Memory,
    observer: &mut dyn Observer,
) -> Result<(), Halt> {
    let mut params = Bytes::unwritten(dispatch.kernel.params.last().map_or(0, |last| last.end));
    for (place, arg) in dispatch.kernel.params.iter().zip(dispatch.launch.args) {
        params.overwrite(place.clone()).copy_from_slice(arg);
    }
    let interest = observer.interest();
    let is_weak = device.schedule.is_weak && dispatch.kernel.has_polling;
    let mut machine = Machine {
        weak: is_weak.then(|| Box::new(WeakMemory::new(device.assumes_acquires))),
        constants: dispatch
            .kernel
            .constants
            .iter()
            .map(|&constant| Row::splat(evaluate(constant, &dispatch, &params)))
            .collect(),
        thread_indices: thread_indices(dispatch.launch.block),
        tallies: vec![OpTally::default(); if interest.tallies { dispatch.kernel.ops.len() } else { 0 }],
        changes: 0,
        idle_polls: 0,
        call_bytes: 0,
        started_at: device.steps,
        progressed_at: device.steps,
        dispatch,
        device,
        memory,
        observer,
        interest,
        params,
    };
    machine.tell(|observer, scene| observer.launch_started(scene));
    let outcome = machine.run_grid();
    let tallies = std::mem::take(&mut machine.tallies);
    machine.tell(|observer, scene| observer.launch_ended(scene, &tallies));
    outcome
}

fn along(size: Dim3, axis: usize) -> u64 {
    [size.x, size.y, size.z][axis].into()
}

fn evaluate(constant: Constant, dispatch: &Dispatch<'_>, params: &Bytes) -> u64 {
    match constant {
        Constant::Bits(bits) => bits,
        Constant::Param { offset, bytes, signed } => transfer::extend(params.value(offset, bytes), bytes, signed),
        Constant::BlockSize(axis) => along(dispatch.launch.block, axis),
        Constant::GridSize(axis) => along(dispatch.launch.grid, axis),
        Constant::DynamicSharedBytes => dispatch.launch.shared_bytes.into(),
        Constant::TotalSharedBytes => dispatch.shared_bytes() as u64,
        Constant::Workspace { shift } => (dispatch.workspace >> shift) as u32 as u64,
    }
}

fn thread_indices(block: Dim3) -> Vec<[Row; 3]> {
    let row = |first: usize, axis| Row(std::array::from_fn(|lane| along(block.position((first + lane) as u32), axis)));
    (0..block.count() as usize).step_by(LANES).map(|first| [0, 1, 2].map(|axis| row(first, axis))).collect()
}

impl Dispatch<'_> {
    fn shared_bytes(&self) -> usize {
        self.kernel.static_shared_bytes as usize + self.launch.shared_bytes as usize
    }
}

impl Machine<'_> {
    #[inline]
    fn tell<T>(&mut self, event: impl FnOnce(&mut dyn Observer, &Scene<'_>) -> T) -> T {
        let Dispatch { program, kernel, kernel_index, launch, .. } = self.dispatch;
        let (seed, step) = (self.device.seed, self.device.steps);
        event(self.observer, &Scene { program, kernel, kernel_index, launch, memory: self.memory, seed, step })
    }

    #[cold]
    fn fault(&mut self, who: Witness, what: Trouble) {
        self.tell(|observer, scene| observer.fault(scene, &Fault { who, what }));
    }

    fn hang(&mut self, who: Witness, why: Halted) -> Halt {
        self.fault(who, Trouble::Halted(why));
        Halt::Hang
    }

    /// Notes something that a waiting thread might notice.
    fn changed(&mut self) {
        self.changes += 1;
        self.idle_polls = 0;
        self.progressed_at = self.device.steps;
    }

    fn out_of_thread_memory(&mut self, who: Witness) -> Halt {
        self.fault(who, Trouble::Halted(Halted::ThreadMemoryLimit { bytes: self.device.limits.thread_bytes }));
        Halt::OverLimit
    }

    /// Whether something outside the launch has had a turn.
    fn wait(&mut self, waiting: Waiting) -> bool {
        let had_turn = self.device.when_waiting.as_mut().is_some_and(|hook| hook(self.memory, waiting));
        self.changes += u64::from(had_turn);
        had_turn
    }

    /// How many blocks can run at once.
    fn room(&mut self) -> Result<usize, Halt> {
        let warps = self.thread_indices.len();
        let each = RESIDENT_BLOCKS
            .min(RESIDENT_WARPS / warps)
            .min(RESIDENT_SHARED_BYTES / self.dispatch.shared_bytes().max(1));
        match self.device.limits.thread_bytes / (self.dispatch.kernel.routines[0].footprint() * warps as u64).max(1) {
            0 => Err(self.out_of_thread_memory(Witness { pc: 0, thread: Thread { block: 0, thread: 0 } })),
            affordable => Ok((each * MULTIPROCESSORS as usize).min(affordable as usize)),
        }
    }

    /// Few blocks run at once, which keeps them in the cache. More are let in only while those wait for others.
    fn run_grid(&mut self) -> Result<(), Halt> {
        let (total, warps) = (self.dispatch.launch.grid.count(), self.thread_indices.len());
        let most = self.room()?;
        let fewest = self.device.schedule.resident_blocks.min(most);
        let (mut running, mut vacated) = (Vec::<Block>::new(), Vec::<Block>::new());
        let (mut queue, mut started, mut wanted) = (Vec::new(), 0, fewest);
        let mut admitted_at = self.device.steps;
        loop {
            while running.len() < wanted && started < total {
                if queue.is_empty() {
                    queue = self.device.schedule.next_blocks(started, total);
                }
                let mut block = vacated.pop().unwrap_or_else(|| Block::new(running.len(), warps));
                let at = BlockAt { id: BlockId(queue.pop().unwrap_or_default()), resident: block.state.at.resident };
                block.start(at, self);
                running.push(block);
                (started, admitted_at, self.idle_polls) = (started + 1, self.device.steps, 0);
            }
            if running.is_empty() {
                return Ok(());
            }

            let mut moved = false;
            self.device.schedule.shuffle(&mut running);
            for block in &mut running {
                moved |= block.round(self)?;
            }
            for block in running.extract_if(.., |block| block.is_finished()) {
                vacated.push(block);
                wanted = fewest.max(wanted - 1);
                self.progressed_at = self.device.steps;
            }

            let overdue = self.dispatch.kernel.has_polling && self.device.steps - admitted_at > PATIENCE;
            let lingers =
                self.device.steps - admitted_at > PATIENCE / 16 && (started == total || running.len() == most);
            if lingers && moved && self.wait(Waiting::Perhaps) {
                admitted_at = self.device.steps;
            } else if !moved || overdue || self.idle_polls > 2 * running.len() * warps {
                if started < total && running.len() < most {
                    wanted = most.min(2 * wanted);
                } else if !moved && !self.wait(Waiting::Surely) {
                    return Err(Block::deadlock(&running, self));
                }
            }
        }
    }
}
