//! Runs a launch as [drafts](crate::sim::draft), on all cores.
//!
//! Only seed 0 is run like this, where blocks follow each other; the other seeds are there to interleave them. At the
//! first sign of a fault the drafts are thrown away, so every finding comes from an ordinary run on one core.

use std::ops::{ControlFlow, Range};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use rayon::prelude::*;

use super::block::Block;
use super::global::Global;
use super::{Device, Dispatch, Machine, PULSE_STEPS};
use crate::finding::Finding;
use crate::sim::draft::{Changes, Draft, Ledger, Spoiled};
use crate::sim::observer::{BlockAt, BlockId, Helper};
use crate::sim::{Halt, Limits, Memory, Monitor, Pulse};

/// Enough that the cores finish together although some blocks take longer than others.
const DRAFTS_PER_CORE: u64 = 32;
/// Starting a draft costs about as much as this many warps of a short kernel.
const FEWEST_WARPS: u64 = 8;

/// One try at drafting a launch.
struct Attempt<'a> {
    dispatch: Dispatch<'a>,
    memory: &'a Memory,
    limits: Limits,
    ledger: &'a Ledger,
    monitor: Mutex<Option<&'a mut Monitor>>,
    /// For the monitor: the launch's number, and what earlier launches have found.
    launch: u64,
    findings: &'a [Finding],
    steps: AtomicU64,
    blocks_done: AtomicU64,
    is_spoiled: AtomicBool,
    is_interrupted: AtomicBool,
}

impl Machine<'_> {
    /// `None` if the launch has still to be run in the ordinary way.
    pub(super) fn run_drafts(&mut self) -> Option<Result<(), Halt>> {
        let Dispatch { launch, kernel_index, workspace, .. } = self.dispatch;
        let is_plain = self.device.seed == 0 && self.device.sample.is_none() && workspace == 0;
        let may_draft = is_plain && self.blocks > 1 && !self.interest.tallies && !self.interest.values;
        if !may_draft || self.device.undraftable.contains(&kernel_index) {
            return None;
        }
        let repeated = (!self.interest.addresses).then(|| self.device.repeats.repeat(launch, self.memory.whole()?));
        let Some(steps) = repeated.flatten().map(Ok).or_else(|| self.draft()) else {
            self.device.undraftable.insert(kernel_index);
            return None;
        };
        Some(steps.and_then(|steps| {
            (self.device.steps, self.blocks_done) = (self.device.steps + steps, self.blocks);
            self.pause()
        }))
    }

    /// Drafts all blocks and applies their changes. Gives the steps that they took.
    fn draft(&mut self) -> Option<Result<u64, Halt>> {
        let (blocks, warps) = (self.blocks, self.thread_indices.len() as u64);
        let each = blocks.div_ceil(DRAFTS_PER_CORE * rayon::current_num_threads() as u64).max(FEWEST_WARPS / warps);
        let findings = self.tell(|observer, scene| observer.findings_so_far(scene));
        let mut ledger = Ledger::default();
        loop {
            let shares = (0..blocks).step_by(each as usize).map(|first| first..blocks.min(first + each));
            let mut shares: Vec<_> =
                shares.map(|share| Some((share, self.observer.helper()?))).collect::<Option<_>>()?;
            let attempt = Attempt {
                dispatch: self.dispatch,
                memory: &self.memory,
                limits: self.device.limits,
                ledger: &ledger,
                monitor: Mutex::new(self.device.monitor.as_mut()),
                launch: self.device.launches,
                findings: &findings,
                steps: AtomicU64::new(0),
                blocks_done: AtomicU64::new(0),
                is_spoiled: AtomicBool::new(false),
                is_interrupted: AtomicBool::new(false),
            };
            let drafts = shares.par_iter_mut().with_max_len(1).map(|(blocks, helper)| {
                attempt.run(blocks.clone(), &mut **helper).inspect_err(|_| attempt.is_spoiled.store(true, Relaxed))
            });
            let (changes, steps) = (drafts.collect::<Result<Vec<_>, _>>(), attempt.steps.into_inner());
            if attempt.is_interrupted.into_inner() {
                return Some(Err(Halt::OverLimit));
            }
            if let Ok(changes) = changes {
                self.device.repeats.apply(self.dispatch.launch, steps, &ledger, changes, self.memory.whole()?);
                shares.into_iter().for_each(|(_, helper)| self.observer.absorb(helper));
                return Some(Ok(steps));
            }
            ledger = ledger.revised()?;
        }
    }
}

impl Attempt<'_> {
    fn run(&self, blocks: Range<u64>, helper: &mut dyn Helper) -> Result<Changes, Spoiled> {
        let share = (blocks.end - blocks.start) as f64 / self.dispatch.launch.grid.count() as f64;
        let (mut device, draft) = (Device::new(0, self.limits), Box::new(Draft::new(self.ledger, share)));
        let mut machine = Machine::new(self.dispatch, &mut device, Global::Drafted(self.memory, draft), helper);
        machine.tell(|observer, scene| observer.launch_started(scene));
        machine.room().map_err(|_| Spoiled)?;
        let (mut block, mut counted, mut uncounted_blocks) = (Block::new(0, machine.thread_indices.len()), 0, 0);
        for id in blocks.clone() {
            block.start(BlockAt { id: BlockId(id as u32), resident: 0 }, &mut machine);
            while !block.is_finished() {
                let moved = block.round(&mut machine).map_err(|_| Spoiled)?;
                if !moved || machine.is_cut_short || !machine.observer.is_quiet() || self.is_spoiled.load(Relaxed) {
                    return Err(Spoiled);
                }
                uncounted_blocks += u64::from(block.is_finished());
                if machine.device.steps - counted >= PULSE_STEPS || block.is_finished() && id + 1 == blocks.end {
                    let steps = machine.device.steps - std::mem::replace(&mut counted, machine.device.steps);
                    self.count(steps, std::mem::take(&mut uncounted_blocks))?;
                }
            }
        }
        machine.tell(|observer, scene| observer.launch_ended(scene, &[]));
        let Global::Drafted(memory, draft) = machine.memory else { return Err(Spoiled) };
        draft.finish(memory)
    }

    /// Adds to the launch's progress, and tells the monitor.
    fn count(&self, steps: u64, blocks_done: u64) -> Result<(), Spoiled> {
        let blocks_done = self.blocks_done.fetch_add(blocks_done, Relaxed) + blocks_done;
        if self.steps.fetch_add(steps, Relaxed) + steps > self.limits.steps_per_launch {
            return Err(Spoiled);
        }
        let Dispatch { program, kernel_index, launch, .. } = self.dispatch;
        let (kernel, blocks) = (&program.kernels()[kernel_index].name, launch.grid.count());
        let pulse = Pulse { kernel, launch: self.launch, blocks_done, blocks, findings: &|| self.findings.to_vec() };
        let mut monitor = self.monitor.try_lock().ok().filter(|_| steps >= PULSE_STEPS);
        match monitor.as_mut().and_then(|monitor| monitor.as_mut()).map(|monitor| monitor(&pulse)) {
            Some(ControlFlow::Break(())) => {
                self.is_interrupted.store(true, Relaxed);
                Err(Spoiled)
            }
            _ => Ok(()),
        }
    }
}
