//! Runs one core's share of the blocks of a [drafted](super::drafting) launch.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::block::Block;
use super::given::Given;
use super::global::Global;
use super::grid_sync::GridSync;
use super::packed::{Packed, Spare};
use super::{Device, Dispatch, Machine, PULSE_STEPS};
use crate::finding::Finding;
use crate::sim::draft::{Changes, Draft, Ledger, Spoiled};
use crate::sim::observer::{BlockAt, BlockId, Helper};
use crate::sim::{Limits, Memory, Monitor, Pulse};

pub(super) struct Share {
    /// The blocks that have not started.
    fresh: Range<u64>,
    /// Those that have come to `grid.sync()`.
    waiting: Vec<Packed>,
    pub helper: Box<dyn Helper>,
}

/// What the shares of one try at a launch have done together.
pub(super) struct Progress<'a> {
    dispatch: Dispatch<'a>,
    given: &'a Given,
    limits: Limits,
    monitor: Mutex<Option<&'a mut Monitor>>,
    /// For the monitor: the launch's number, and what earlier launches have found.
    launch: u64,
    findings: &'a [Finding],
    steps: AtomicU64,
    blocks_done: AtomicU64,
    is_spoiled: AtomicBool,
    is_interrupted: AtomicBool,
}

impl Share {
    pub fn new(fresh: Range<u64>, helper: Box<dyn Helper>) -> Self {
        Self { fresh, waiting: Vec::new(), helper }
    }

    pub fn waiting(&self) -> u64 {
        self.waiting.len() as u64
    }

    /// Drafts the next phase of each block in turn.
    pub fn run_phase(&mut self, progress: &Progress<'_>, ledger: &Ledger, memory: &Memory) -> Result<Changes, Spoiled> {
        self.draft(progress, ledger, memory).inspect_err(|_| progress.is_spoiled.store(true, Relaxed))
    }

    fn draft(&mut self, progress: &Progress<'_>, ledger: &Ledger, memory: &Memory) -> Result<Changes, Spoiled> {
        let (mut device, global) =
            (Device::new(0, progress.limits), Global::Drafted(memory, Draft::new(ledger).into()));
        let mut machine = Machine::new(progress.dispatch, progress.given, &mut device, global, &mut *self.helper);
        machine.tell(|observer, scene| observer.launch_started(scene));
        let all_fit = machine.room().map_err(|_| Spoiled)? as u64 >= progress.blocks();
        let (mut released, mut vacated) = (std::mem::take(&mut self.waiting).into_iter(), None);
        let (mut spare, mut counted) = (Spare::new(), (0, 0));
        loop {
            let mut block = match (released.next(), self.fresh.next()) {
                (Some(packed), _) => resume(packed, &mut spare, &mut machine),
                (_, Some(id)) => start(id, vacated.take(), &mut spare, &mut machine),
                (None, None) => break,
            };
            progress.run(&mut block, &mut machine, &mut counted)?;
            match block.is_finished() {
                true => (vacated, machine.blocks_done) = (Some(block), machine.blocks_done + 1),
                false if all_fit => self.waiting.push(Packed::new(block, &mut spare)),
                false => return Err(Spoiled),
            }
        }
        progress.count(&machine, &mut counted)?;
        machine.tell(|observer, scene| observer.launch_ended(scene, &[]));
        let Global::Drafted(_, draft) = machine.memory else { return Err(Spoiled) };
        draft.finish()
    }
}

fn start(id: u64, vacated: Option<Box<Block>>, spare: &mut Spare, machine: &mut Machine<'_>) -> Box<Block> {
    let mut block = vacated.unwrap_or_else(|| Block::new(0, machine).into());
    block.warps.iter_mut().zip(spare.drain(..)).for_each(|(warp, registers)| warp.frames[0].registers = registers);
    block.start(BlockAt { id: BlockId(id as u32), resident: 0 }, machine);
    block
}

/// All that a block did before `grid.sync()` is in order with what follows, so the observer sees it as a new block.
fn resume(packed: Packed, spare: &mut Spare, machine: &mut Machine<'_>) -> Box<Block> {
    let mut block = packed.unpack(&machine.dispatch.kernel.routines, spare);
    block.state.grid_sync = GridSync::Released;
    machine.tell(|observer, scene| observer.block_started(scene, block.state.at));
    block
}

impl<'a> Progress<'a> {
    pub fn new(dispatch: Dispatch<'a>, given: &'a Given, device: &'a mut Device, findings: &'a [Finding]) -> Self {
        Self {
            dispatch,
            given,
            limits: device.limits,
            monitor: Mutex::new(device.monitor.as_mut()),
            launch: device.launches,
            findings,
            steps: AtomicU64::new(0),
            blocks_done: AtomicU64::new(0),
            is_spoiled: AtomicBool::new(false),
            is_interrupted: AtomicBool::new(false),
        }
    }

    pub fn blocks(&self) -> u64 {
        self.dispatch.launch.grid.count()
    }

    /// `None` if the monitor has stopped the launch.
    pub fn into_steps(self) -> Option<u64> {
        (!self.is_interrupted.into_inner()).then_some(self.steps.into_inner())
    }

    /// Runs a block until it ends or waits for the others.
    fn run(&self, block: &mut Block, machine: &mut Machine<'_>, counted: &mut (u64, u64)) -> Result<(), Spoiled> {
        while !block.is_finished() && !block.state.waits_for_grid() {
            let moved = block.round(machine).map_err(|_| Spoiled)?;
            if !moved || machine.is_cut_short || !machine.observer.is_quiet() || self.is_spoiled.load(Relaxed) {
                return Err(Spoiled);
            }
            if machine.device.steps - counted.0 >= PULSE_STEPS {
                self.count(machine, counted)?;
            }
        }
        Ok(())
    }

    /// Adds the steps and blocks that a machine has done since it last `counted`, and tells the monitor now and then.
    fn count(&self, machine: &Machine<'_>, counted: &mut (u64, u64)) -> Result<(), Spoiled> {
        let before = std::mem::replace(counted, (machine.device.steps, machine.blocks_done));
        let (steps, blocks_done) = (counted.0 - before.0, counted.1 - before.1);
        let (earlier, blocks_done) =
            (self.steps.fetch_add(steps, Relaxed), self.blocks_done.fetch_add(blocks_done, Relaxed) + blocks_done);
        if earlier + steps > self.limits.steps_per_launch {
            return Err(Spoiled);
        }
        let Dispatch { program, kernel_index, .. } = self.dispatch;
        let (kernel, blocks) = (&program.kernels()[kernel_index].name, self.blocks());
        let pulse = Pulse { kernel, launch: self.launch, blocks_done, blocks, findings: &|| self.findings.to_vec() };
        let is_due = earlier / PULSE_STEPS != (earlier + steps) / PULSE_STEPS;
        let mut monitor = self.monitor.try_lock().ok().filter(|_| is_due);
        if monitor.as_mut().and_then(|monitor| monitor.as_mut()).is_some_and(|monitor| monitor(&pulse).is_break()) {
            self.is_interrupted.store(true, Relaxed);
            return Err(Spoiled);
        }
        Ok(())
    }
}
