//! Admits a launch's blocks, and gives them rounds until all are done or none can go on.

use super::block::Block;
use super::{Machine, Waiting};
use crate::finding::Thread;
use crate::sim::Halt;
use crate::sim::decode::MULTIPROCESSORS;
use crate::sim::observer::{BlockAt, BlockId, Witness};

/// What one multiprocessor of a large GPU holds at once. A kernel that waits for blocks beyond these hangs there too.
const RESIDENT_WARPS: usize = 64;
const RESIDENT_BLOCKS: usize = 32;
const RESIDENT_SHARED_BYTES: usize = 228 << 10;
/// If no block finishes for this many steps in a kernel that polls, it may be waiting for blocks that have not started.
const PATIENCE: u64 = 1 << 22;

impl Machine<'_> {
    /// How many blocks can run at once.
    pub(super) fn room(&mut self) -> Result<usize, Halt> {
        let warps = self.given.warps();
        let each = RESIDENT_BLOCKS
            .min(RESIDENT_WARPS / warps)
            .min(RESIDENT_SHARED_BYTES / self.dispatch.shared_bytes().max(1));
        match self.device.limits.thread_bytes / (self.dispatch.kernel.routines[0].footprint() * warps as u64).max(1) {
            0 => Err(self.out_of_thread_memory(Witness { pc: 0, thread: Thread { block: 0, thread: 0 } })),
            affordable => Ok((each * MULTIPROCESSORS as usize).min(affordable as usize)),
        }
    }

    /// Whether the blocks that run could be waiting for one that never will.
    pub(super) fn may_wait_for_skipped(&self) -> bool {
        self.dispatch.kernel.has_polling && self.blocks < self.dispatch.launch.grid.count()
    }

    /// Few blocks run at once, which keeps them in the cache. More are let in only while those wait for others.
    pub(super) fn run_grid(&mut self) -> Result<(), Halt> {
        let sampled = self.device.sample.as_ref().and_then(|sample| sample.choose(self.dispatch.launch.grid));
        self.blocks = sampled.as_ref().map_or(self.blocks, |blocks| blocks.len() as u64);
        let (total, warps) = (self.blocks, self.given.warps());
        let most = self.room()?;
        let fewest = self.device.schedule.resident_blocks.min(most);
        let (mut running, mut vacated) = (Vec::<Block>::new(), Vec::<Block>::new());
        let (mut queue, mut started, mut wanted) = (sampled.unwrap_or_default(), 0, fewest);
        let mut admitted_at = self.device.steps;
        loop {
            while running.len() < wanted && started < total {
                if queue.is_empty() {
                    queue = self.device.schedule.next_blocks(started, total);
                }
                let mut block = vacated.pop().unwrap_or_else(|| Block::new(running.len(), self));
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
                self.blocks_done += 1;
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
                } else if overdue && self.may_wait_for_skipped() {
                    self.is_cut_short = true;
                    return Ok(());
                }
            }
        }
    }
}
