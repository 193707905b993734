//! Decides how a launch is run: not at all if it only repeats an earlier one, as drafts, or in the ordinary way.

use super::Machine;
use crate::sim::Halt;
use crate::sim::launch::Request;

impl Machine<'_> {
    pub(super) fn run_launch(&mut self) -> Result<(), Halt> {
        // Drafts have their own memory of the launches that have one phase.
        let is_left_to_drafts = self.may_draft() && self.dispatch.workspace == 0;
        let is_private = !self.interest.addresses && !self.dispatch.kernel.listens();
        let Some(memory) = (self.is_plain() && is_private && !is_left_to_drafts).then(|| self.memory.whole()).flatten()
        else {
            return self.run_anew();
        };
        let request = Request::of(self.dispatch.launch);
        if let Some(steps) = self.device.reruns.repeat(&request, memory) {
            return self.account_for(steps);
        }
        let run = self.device.reruns.begin(request, self.dispatch.workspace, memory);
        self.run_anew()?;
        if let Some(run) = run.filter(|_| self.depends_only_on_memory && self.observer.is_quiet()) {
            self.device.reruns.end(run, self.device.steps - self.started_at, &self.memory);
        }
        Ok(())
    }

    fn run_anew(&mut self) -> Result<(), Halt> {
        self.run_drafts().unwrap_or_else(|| self.run_grid())
    }

    /// Whether all blocks run in a fixed order, and nobody wants to see their steps.
    pub(super) fn is_plain(&self) -> bool {
        self.device.seed == 0 && self.device.sample.is_none() && !self.interest.tallies && !self.interest.values
    }

    /// Ends a launch whose blocks have not run on this machine.
    pub(super) fn account_for(&mut self, steps: u64) -> Result<(), Halt> {
        (self.device.steps, self.blocks_done) = (self.device.steps + steps, self.blocks);
        self.pause()
    }
}
