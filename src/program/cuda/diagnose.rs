//! Gathers what is wrong with the program, and points it at lines of host code.

use rustc_hash::FxHashMap;

use super::Context;
use super::code::Failure;
use super::host::{Call, Stack};
use crate::finding::{Cause, Diagnoses, Diagnosis, Finding, Halted, HostFault, Kind, Location, Mistake, Severity};

/// A kernel that has run.
pub(super) struct Launched {
    pub stack: Stack,
    /// Whether it looks for the barrier of a cooperative launch, and is none.
    pub lacks_grid_barrier: bool,
}

impl Context {
    /// All that has been found, in host code and in kernels.
    pub fn diagnoses(&self) -> Diagnoses {
        // Once work is known to race, it is no news that it might.
        let racing: Vec<_> = self
            .found
            .iter()
            .filter(|it| matches!(it.cause, Cause::StreamRace(_)))
            .flat_map(|it| it.cause.places())
            .collect();
        let is_news = |diagnosis: &&Diagnosis| match &diagnosis.cause {
            Cause::Host(fault) if matches!(fault.mistake, Mistake::Unchecked(_)) => {
                !fault.places.iter().any(|place| racing.iter().any(|other| other.same_line(place)))
            }
            _ => true,
        };
        let mut all: Diagnoses = self.found.iter().filter(is_news).cloned().collect();
        all.merge(self.analysis.diagnoses().iter().map(|diagnosis| self.in_its_launch(diagnosis.clone())));
        all
    }

    fn in_its_launch(&self, mut diagnosis: Diagnosis) -> Diagnosis {
        let Some(launch) = diagnosis.launch.and_then(|launch| self.launches.get(launch as usize)) else {
            return diagnosis;
        };
        if let (Cause::Halted(_, why @ Halted::Trap), true) = (&mut diagnosis.cause, launch.lacks_grid_barrier) {
            *why = Halted::NoGridBarrier;
        }
        diagnosis.launched_at = self.place(&launch.stack);
        // Thrust and CUB order some of their accesses by means that the memory model does not promise.
        if diagnosis.is_library_race() {
            diagnosis.severity = Severity::Warning;
        }
        diagnosis
    }

    /// The innermost line of the user's that a stack is on.
    pub(super) fn place(&self, stack: &Stack) -> Option<Location> {
        self.symbols.places(stack).into_iter().next()
    }

    /// Where a stack is in the user's code, and where that function was called from.
    pub fn labelled_places(&self, stack: &Stack, label: &str) -> Vec<Location> {
        let labelled = self.symbols.places(stack).into_iter().zip([label, "called from here"]);
        labelled.map(|(place, label)| Location { label: label.into(), ..place }).collect()
    }

    /// Keeps a mistake that host code makes where `stack` is.
    pub(super) fn blame(&mut self, mistake: Mistake, stack: &Stack) {
        let places = self.labelled_places(stack, "");
        self.found.add(Cause::Host(Box::new(HostFault { mistake, places })));
    }

    /// Keeps a finding about a call that is in words already.
    pub(super) fn report(&mut self, mut finding: Finding, stack: &Stack, label: &str) {
        finding.locations.splice(0..0, self.labelled_places(stack, label));
        self.found.add(finding);
    }

    /// Ends the program with no verdict.
    pub(super) fn refuse(&mut self, call: &Call, message: String, help: &str) -> Failure {
        self.report(Finding::error(Kind::Unsupported, message).help(help), &call.stack, "");
        Failure::Stop
    }

    /// Warns of each call that has made several of the allocations that are still there.
    pub(super) fn blame_leaks(&mut self) {
        let (mut leaks, mut by_call) = (Vec::new(), FxHashMap::default());
        for allocation in self.allocations.values() {
            let Some(stack) = &allocation.made_at else { continue };
            let index = *by_call.entry(stack.clone()).or_insert(leaks.len());
            if index == leaks.len() {
                leaks.push((stack.clone(), allocation.label.name.clone(), 0, 0));
            }
            (leaks[index].2, leaks[index].3) = (leaks[index].2 + 1, leaks[index].3 + allocation.bytes);
        }
        for (stack, memory, allocations, bytes) in leaks.into_iter().filter(|leak| leak.2 > 1) {
            self.blame(Mistake::Leak { memory, allocations, bytes }, &stack);
        }
    }
}
