//! From runs to a verdict: the seeds, the count, and the rule. A lesson's case and a whole program both come here.

use std::ops::ControlFlow;

use super::result::urgency;
use crate::finding::{self, Finding, Kind};
use crate::lesson::{Digest, Verdict};

/// Calls `run` with `count` seeds that count up from `first`: that one alone, and then `batch` at a time.
pub(crate) fn each_seed<B>(
    first: u64,
    count: u32,
    batch: usize,
    run: impl FnMut(&[u64]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let seeds: Vec<_> = (0..count.max(1)).map(|later| first.wrapping_add(later.into())).collect();
    [&seeds[..1]].into_iter().chain(seeds[1..].chunks(batch)).try_for_each(run)
}

/// How one run came out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Right,
    Wrong,
    /// A fault ended it, and is among the findings.
    Faulted,
    /// It was ended for a reason that may be no fault of its own.
    CutShort,
}

/// What all the runs on one input have shown.
#[derive(Default)]
pub(crate) struct Runs {
    ends: Vec<End>,
    /// Each distinct output, in the order in which they came.
    outputs: Vec<Digest>,
    findings: Vec<Finding>,
    /// Whether the outputs must be equal bit for bit, even if they are all right.
    pub must_not_differ: bool,
    /// Whether two outputs differ by more than the tolerance.
    pub varies: bool,
}

impl Runs {
    pub fn add(&mut self, end: End) {
        self.ends.push(end);
    }

    /// Notes an output, and gives its number among the distinct ones if it has come before.
    pub fn recognise(&mut self, output: Digest) -> Option<usize> {
        let known = self.outputs.iter().position(|known| *known == output);
        self.outputs.extend(known.is_none().then_some(output));
        known
    }

    /// Keeps each fault once.
    pub fn note(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|new| finding::merge(&mut self.findings, new));
    }

    /// For a subject that could not run at all. Compile errors that share a line stay apart.
    pub fn refuse(&mut self, findings: Vec<Finding>) {
        self.findings = findings;
    }

    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    /// Runs that were wrong, or that a fault ended.
    pub fn wrong(&self) -> u32 {
        self.ends.iter().filter(|end| matches!(end, End::Wrong | End::Faulted)).count() as u32
    }

    pub fn distinct_outputs(&self) -> usize {
        self.outputs.len()
    }

    pub fn faulted(&self) -> bool {
        self.ends.contains(&End::Faulted)
    }

    /// Whether something is surely wrong, even if there is no verdict on the rest.
    pub fn show_a_fault(&self) -> bool {
        let decided = !matches!(self.verdict(), Verdict::Correct | Verdict::Undecided);
        decided || self.errors().any(|kind| kind != Kind::Unsupported)
    }

    pub fn verdict(&self) -> Verdict {
        let wrong = self.wrong();
        let sometimes_wrong = (1..self.count()).contains(&wrong);
        // Two runs that are both within the tolerance may be twice that far from each other.
        let wrong_in_many_ways = wrong > 0 && self.varies;
        let unequal_bits = self.must_not_differ && self.outputs.len() > 1;
        if self.ends.contains(&End::CutShort) || self.findings.iter().any(|it| it.kind == Kind::Unsupported) {
            Verdict::Undecided
        } else if self.faulted() || self.ends.is_empty() {
            Verdict::Faulted
        } else if unequal_bits || sometimes_wrong || wrong_in_many_ways {
            Verdict::Nondeterministic
        } else if wrong > 0 || self.errors().any(|kind| kind == Kind::DamagedInput) {
            Verdict::Wrong
        } else if self.errors().any(|kind| kind != Kind::OverBudget) {
            Verdict::Lucky
        } else if self.errors().next().is_some() {
            Verdict::Slow
        } else {
            Verdict::Correct
        }
    }

    /// The most urgent first.
    pub fn into_findings(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(urgency);
        self.findings
    }

    fn errors(&self) -> impl Iterator<Item = Kind> {
        self.findings.iter().filter(|finding| finding.is_error()).map(|finding| finding.kind)
    }
}
