//! What can be replayed: a lesson's kernel on one case, or a whole program.

use super::Error;
use super::run::Run;
use crate::analysis::TraceFilter;
use crate::finding::{Finding, Kind};
use crate::lesson::{Problem, Verdict};
use crate::runner::Outcome;

type Source<'a> = Box<dyn Fn(&str) -> Option<String> + 'a>;
type Rerun<'a> = Box<dyn FnMut(u64, TraceFilter) -> Result<Run, Error> + 'a>;

/// Something that has been judged, and that can be run again under any seed.
pub struct Subject<'a> {
    pub(super) name: String,
    /// In the order in which they are reported.
    pub(super) findings: Vec<Finding>,
    /// The text of a file, if it may be shown.
    pub(super) source: Source<'a>,
    /// How many seeds are worth their cost in the search for schedules that differ.
    pub(super) affordable_seeds: u64,
    pub(super) rerun: Rerun<'a>,
    /// The rest is known only for a lesson's kernel.
    pub(super) problem: Option<&'a Problem>,
    /// The text of its launches.
    pub(super) plan: Option<&'a str>,
    pub(super) verdict: Option<Verdict>,
    /// The distinct outputs that its runs gave.
    pub(super) outcomes: &'a [Outcome],
}

impl Subject<'_> {
    pub(super) fn run(&mut self, seed: u64, filter: TraceFilter) -> Result<Run, Error> {
        (self.rerun)(seed, filter)
    }

    /// The seeds to record: 0, the one that is known to show the fault, one whose output is wrong, and others.
    pub(super) fn seeds(&self, known: u64) -> Vec<u64> {
        // A run that hangs costs its whole budget of steps.
        let hangs = self.findings.iter().any(|finding| finding.kind == Kind::Hang);
        let wrong = self.wrong_outcome().and_then(|outcome| outcome.seed);
        let mut seeds = Vec::new();
        for seed in [0, known].into_iter().chain(wrong).chain(1..if hangs { 0 } else { self.affordable_seeds }) {
            if !seeds.contains(&seed) {
                seeds.push(seed);
            }
        }
        seeds
    }

    pub(super) fn wrong_outcome(&self) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| !outcome.right)
    }
}
