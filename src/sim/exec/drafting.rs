//! Runs a launch as [drafts](crate::sim::draft), on all cores.
//!
//! Only seed 0 is run like this, where blocks follow each other; the other seeds are there to interleave them. At the
//! first sign of a fault the drafts are thrown away, so every finding comes from an ordinary run on one core.
//!
//! `grid.sync()` cuts a launch into *phases*. Each phase has its own drafts, which are applied before the next begins.

use rayon::prelude::*;

use super::share::{Progress, Share};
use super::{Dispatch, Machine};
use crate::sim::draft::{Backup, Changes, Ledger, Spoiled};
use crate::sim::kernel::Pc;
use crate::sim::{Halt, Memory};

/// Enough that the cores finish together although some blocks take longer than others.
const SHARES_PER_CORE: u64 = 32;
/// The same for a cooperative launch, where a share is taken up again in every phase.
const COOPERATIVE_SHARES_PER_CORE: u64 = 4;
/// Starting a draft costs about as much as this many warps of a short kernel.
const FEWEST_WARPS: u64 = 8;

impl Machine<'_> {
    /// `None` if the launch has still to be run in the ordinary way.
    pub(super) fn run_drafts(&mut self) -> Option<Result<(), Halt>> {
        let Dispatch { launch, kernel_index, workspace, .. } = self.dispatch;
        if !self.may_draft() {
            return None;
        }
        let may_skip = !self.interest.addresses && workspace == 0;
        let repeated = may_skip.then(|| self.device.repeats.repeat(launch, self.memory.whole()?));
        let Some(steps) = repeated.flatten().map(Ok).or_else(|| self.draft()) else {
            self.device.undraftable.insert(kernel_index);
            return None;
        };
        Some(steps.and_then(|steps| self.account_for(steps)))
    }

    pub(super) fn may_draft(&self) -> bool {
        let Dispatch { kernel, kernel_index, workspace, .. } = self.dispatch;
        // Such a read conflicts with a write in any other phase too, which drafts would not notice.
        let reads_cache = || (0..kernel.ops.len() as Pc).filter_map(|pc| kernel.memory_op(pc)).any(|op| op.cached);
        let is_promising = self.blocks > 1 && !self.device.undraftable.contains(&kernel_index);
        self.is_plain() && is_promising && (workspace == 0 || !reads_cache())
    }

    /// Drafts all blocks and applies their changes. Gives the steps that they took.
    fn draft(&mut self) -> Option<Result<u64, Halt>> {
        let findings = self.device.monitor.is_some().then(|| self.tell(|it, scene| it.findings_so_far(scene)));
        let (dispatch, findings, mut ledger) = (self.dispatch, findings.unwrap_or_default(), Ledger::default());
        loop {
            let (mut shares, memory) = (self.shares()?, self.memory.whole()?);
            let progress = Progress::new(dispatch, self.given, self.device, &findings);
            let is_alone = shares.len() == 1;
            let mut attempt = || run_phases(&mut shares, &progress, &mut ledger, memory);
            // From inside the pool, a phase does not have to wake the cores again.
            let changes = if is_alone { attempt() } else { rayon::scope(|_| attempt()) };
            let Some(steps) = progress.into_steps() else { return Some(Err(Halt::OverLimit)) };
            if let Ok(changes) = changes {
                match dispatch.workspace {
                    0 => self.device.repeats.apply(dispatch.launch, steps, &ledger, changes, memory),
                    _ => Changes::apply(&changes, memory),
                }
                shares.into_iter().for_each(|share| self.observer.absorb(share.helper));
                return Some(Ok(steps));
            }
            ledger = ledger.revised()?;
        }
    }

    fn shares(&self) -> Option<Vec<Share>> {
        let per_core = if self.dispatch.workspace == 0 { SHARES_PER_CORE } else { COOPERATIVE_SHARES_PER_CORE };
        let each = self.blocks.div_ceil(per_core * rayon::current_num_threads() as u64);
        let each = each.max(FEWEST_WARPS / self.given.warps() as u64);
        let ranges = (0..self.blocks).step_by(each as usize).map(|first| first..self.blocks.min(first + each));
        ranges.map(|blocks| Some(Share::new(blocks, self.observer.helper()?))).collect()
    }
}

/// Gives the changes of the last phase, which have still to be applied. If it fails, memory is as it was.
fn run_phases(
    shares: &mut [Share],
    progress: &Progress<'_>,
    ledger: &mut Ledger,
    memory: &mut Memory,
) -> Result<Vec<Changes>, Spoiled> {
    let mut backup = Backup::default();
    loop {
        let drafts = shares.par_iter_mut().with_max_len(1).map(|share| share.run_phase(progress, ledger, memory));
        let changes = drafts.collect::<Result<Vec<_>, _>>();
        match (changes, shares.iter().map(Share::waiting).sum::<u64>()) {
            (Ok(changes), 0) => return Ok(changes),
            (Ok(changes), waiting) if waiting == progress.blocks() => {
                changes.iter().for_each(|changes| backup.save(changes, memory));
                Changes::apply(&changes, memory);
                ledger.start_phase();
            }
            _ => {
                backup.restore(memory);
                return Err(Spoiled);
            }
        }
    }
}
