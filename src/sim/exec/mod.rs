//! Runs a decoded kernel.

mod access;
mod barrier;
mod block;
mod builtin;
mod call;
mod collective;
mod copies;
mod drafting;
mod frame;
mod given;
mod global;
mod grid;
mod grid_sync;
mod matrix;
mod mbarrier;
mod meeting;
mod packed;
mod poison;
mod share;
mod shortcut;
mod spin;
mod stale;
mod steering;
mod step;
mod strategy;
mod subscripts;
mod surface;
mod texture;
mod transfer;
mod warp;
mod window;

use std::cell::Cell;

use given::Given;
use global::Global;
use rustc_hash::FxHashSet;

use super::draft::{Repeats, Spoiled};
use super::kernel::Kernel;
use super::observer::{Fault, Interest, OpTally, Scene, Trouble, Witness};
use super::reruns::Reruns;
use super::sample::Sample;
use super::schedule::Schedule;
use super::weak::WeakMemory;
use super::{Dim3, Halt, Launch, Limits, Memory, Monitor, Observer, Program, Pulse};
use crate::finding::Halted;

/// The steps between two calls of a monitor.
const PULSE_STEPS: u64 = 1 << 16;

/// What lasts from one launch to the next, beside memory.
pub(super) struct Device {
    pub seed: u64,
    pub limits: Limits,
    pub schedule: Schedule,
    /// See [`Gpu::assume_acquires`](super::Gpu::assume_acquires).
    pub assumes_acquires: bool,
    /// How many more accesses may go out of bounds before one ends its launch.
    pub overruns_left: u64,
    pub steps: u64,
    pub output: Vec<u8>,
    pub when_waiting: Option<WaitHook>,
    pub launches: u64,
    pub sample: Option<Sample>,
    pub monitor: Option<Monitor>,
    /// The step at which the monitor is next called.
    pub next_pulse: u64,
    pub repeats: Repeats,
    pub reruns: Reruns,
    /// The kernels whose drafts have been thrown away, so that it is no use to try again.
    pub undraftable: FxHashSet<usize>,
}

impl Device {
    pub fn new(seed: u64, limits: Limits) -> Self {
        Self {
            seed,
            limits,
            schedule: Schedule::new(seed),
            assumes_acquires: false,
            overruns_left: u64::MAX,
            steps: 0,
            output: Vec::new(),
            when_waiting: None,
            launches: 0,
            sample: None,
            monitor: None,
            next_pulse: 0,
            repeats: Repeats::default(),
            reruns: Reruns::default(),
            undraftable: FxHashSet::default(),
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
    given: &'a Given,
    device: &'a mut Device,
    memory: Global<'a>,
    observer: &'a mut dyn Observer,
    interest: Interest,
    /// Only under some seeds, and only in a kernel whose threads look at what others are writing.
    weak: Option<Box<WeakMemory>>,
    /// Whether no part of the run needs to see each load: see [`shortcut`].
    takes_shortcuts: bool,
    /// By the low bits of an instruction's place, the allocation that it last went to.
    last_allocations: [Cell<usize>; 64],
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
    blocks: u64,
    blocks_done: u64,
    /// Whether the launch cannot go on without what a skipped block would have done.
    is_cut_short: bool,
    /// False once it has printed, used the heap or the clock, or let others use memory.
    depends_only_on_memory: bool,
}

pub(super) fn run(
    dispatch: Dispatch<'_>,
    device: &mut Device,
    memory: &mut Memory,
    observer: &mut dyn Observer,
) -> Result<(), Halt> {
    memory.settle();
    let given = Given::by(&dispatch);
    let mut machine = Machine::new(dispatch, &given, device, Global::Whole(memory), observer);
    machine.tell(|observer, scene| observer.launch_started(scene));
    machine.device.launches += 1;
    let outcome = machine.run_launch().or_else(|halt| if machine.is_cut_short { Ok(()) } else { Err(halt) });
    if let Some((sample, memory)) = machine.device.sample.as_mut().zip(machine.memory.whole()) {
        let was_whole = !machine.is_cut_short && machine.blocks == dispatch.launch.grid.count();
        sample.finish(dispatch.launch, memory, was_whole);
    }
    let tallies = std::mem::take(&mut machine.tallies);
    machine.tell(|observer, scene| observer.launch_ended(scene, &tallies));
    outcome
}

fn along(size: Dim3, axis: usize) -> u64 {
    [size.x, size.y, size.z][axis].into()
}

impl Dispatch<'_> {
    fn shared_bytes(&self) -> usize {
        self.kernel.static_shared_bytes as usize + self.launch.shared_bytes as usize
    }
}

impl<'a> Machine<'a> {
    fn new(
        dispatch: Dispatch<'a>,
        given: &'a Given,
        device: &'a mut Device,
        memory: Global<'a>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let interest = observer.interest();
        let is_weak = device.schedule.is_weak && dispatch.kernel.has_polling;
        Self {
            weak: is_weak.then(|| Box::new(WeakMemory::new(device.assumes_acquires))),
            takes_shortcuts: !is_weak && !interest.tallies && !interest.values && device.sample.is_none(),
            tallies: vec![OpTally::default(); if interest.tallies { dispatch.kernel.ops.len() } else { 0 }],
            last_allocations: [const { Cell::new(0) }; _],
            changes: 0,
            idle_polls: 0,
            call_bytes: 0,
            started_at: device.steps,
            progressed_at: device.steps,
            blocks: dispatch.launch.grid.count(),
            blocks_done: 0,
            is_cut_short: false,
            depends_only_on_memory: true,
            dispatch,
            device,
            memory,
            observer,
            interest,
            given,
        }
    }

    #[inline]
    fn tell<T>(&mut self, event: impl FnOnce(&mut dyn Observer, &Scene<'_>) -> T) -> T {
        let Dispatch { program, kernel, kernel_index, launch, .. } = self.dispatch;
        let (seed, step) = (self.device.seed, self.device.steps);
        event(self.observer, &Scene { program, kernel, kernel_index, launch, memory: &self.memory, seed, step })
    }

    #[cold]
    fn fault(&mut self, who: Witness, what: Trouble) {
        if !self.is_cut_short {
            self.tell(|observer, scene| observer.fault(scene, &Fault { who, what }));
        }
    }

    /// Between two strands, ends the launch if it has been cut short or if the monitor says so.
    #[inline]
    fn pause(&mut self) -> Result<(), Halt> {
        let stops = self.is_cut_short || self.device.steps >= self.device.next_pulse && self.pulse();
        if stops { Err(Halt::OverLimit) } else { Ok(()) }
    }

    #[cold]
    fn pulse(&mut self) -> bool {
        self.device.next_pulse = self.device.steps + PULSE_STEPS;
        let Some(mut monitor) = self.device.monitor.take() else { return false };
        let (launch, blocks_done, blocks) = (self.device.launches, self.blocks_done, self.blocks);
        let answer = self.tell(|observer, scene| {
            let kernel = &scene.program.kernels()[scene.kernel_index].name;
            let is_sure = !scene.memory.host_saw_unknowns();
            let findings = &|| if is_sure { observer.findings_so_far(scene) } else { Vec::new() };
            monitor(&Pulse { kernel, launch, blocks_done, blocks, findings })
        });
        self.device.monitor = Some(monitor);
        answer.is_break()
    }

    fn hang(&mut self, who: Witness, why: Halted) -> Halt {
        self.is_cut_short |= self.may_wait_for_skipped();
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

    /// Comes before something that neither a draft nor a skipped launch can do.
    fn reach_outside(&mut self) -> Result<&mut Memory, Spoiled> {
        self.depends_only_on_memory = false;
        self.memory.whole().ok_or(Spoiled)
    }

    /// Whether something outside the launch has had a turn.
    fn wait(&mut self, waiting: Waiting) -> bool {
        let hook = self.device.when_waiting.as_mut().zip(self.memory.whole());
        let had_turn = hook.is_some_and(|(hook, memory)| hook(memory, waiting));
        self.changes += u64::from(had_turn);
        self.depends_only_on_memory &= !had_turn;
        had_turn
    }
}
