//! What the player can watch: a lesson's kernel, or a whole program. Each can be run again under any seed.

use std::collections::BTreeSet;

use super::Error;
use super::cast::writes;
use super::faults::cell_key;
use crate::analysis::{Recording, Trace, TraceFilter};
use crate::finding::Finding;
use crate::lesson::{Arrays, Kernel, Problem, Stage};
#[cfg(unix)]
use crate::program::Series;
use crate::runner::Runner;

/// A kernel, and what the runner found in it on the case that is shown.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    /// What the player calls it.
    pub name: &'a str,
    /// The stage whose plan launches it.
    pub stage: &'a Stage,
    /// Its code.
    pub kernel: &'a Kernel,
    /// Its findings.
    pub findings: &'a [Finding],
}

/// One traced run.
pub(super) struct Replay {
    pub seed: u64,
    pub trace: Trace,
    /// Whether it matched the CPU, where there is a CPU to match.
    pub right: Option<bool>,
    pub outputs: Arrays,
}

impl Replay {
    /// A cell that was given an undefined value counts as undefined, but a reader who saw the write expects its bits.
    pub fn with_written_values(mut self) -> Self {
        let mut written = BTreeSet::new();
        for event in &mut self.trace.events {
            let Some(cell) = event.touch.as_ref().map(|touch| (event.launch, cell_key(event, touch))) else { continue };
            let known = if writes(event) { !written.insert(cell) } else { written.contains(&cell) };
            event.touch.iter_mut().for_each(|touch| touch.defined |= known);
        }
        self
    }
}

pub(super) trait Subject {
    /// How many seeds are worth their cost in the search for different stories.
    const SEEDS: u64;

    fn name(&self) -> String;
    fn findings(&self) -> &[Finding];
    fn source(&self, file: &str) -> Option<String>;
    fn expected(&self) -> Option<&Arrays>;
    /// Whether its launches are those of the subject whose finding is followed.
    fn same_launches(&self) -> bool;
    fn replay(&mut self, seed: u64, filter: TraceFilter) -> Result<Replay, Error>;
}

pub(super) struct OfStage<'a> {
    pub runner: &'a Runner<'a>,
    pub problem: &'a Problem,
    pub judged: &'a Judged<'a>,
    pub same_plan: bool,
}

impl Subject for OfStage<'_> {
    const SEEDS: u64 = 32;

    fn name(&self) -> String {
        self.judged.name.into()
    }

    fn findings(&self) -> &[Finding] {
        self.judged.findings
    }

    fn source(&self, file: &str) -> Option<String> {
        (file == self.judged.kernel.file()).then(|| self.judged.kernel.text().to_owned())
    }

    fn expected(&self) -> Option<&Arrays> {
        Some(&self.problem.expected)
    }

    fn same_launches(&self) -> bool {
        self.same_plan
    }

    fn replay(&mut self, seed: u64, filter: TraceFilter) -> Result<Replay, Error> {
        let recording = Recording { profile: false, trace: Some(filter) };
        let run = self.runner.observe(self.judged.stage, self.judged.kernel, self.problem, seed, recording)?;
        let (trace, outputs) = (run.trace.unwrap_or_default(), run.outputs.unwrap_or_default());
        Ok(Replay { seed, trace, right: Some(run.right), outputs })
    }
}

#[cfg(unix)]
pub(super) struct OfProgram<'a, 'b> {
    pub series: &'a mut Series<'b>,
    pub findings: &'a [Finding],
    pub source: &'a dyn Fn(&str) -> Option<String>,
}

#[cfg(unix)]
impl Subject for OfProgram<'_, '_> {
    const SEEDS: u64 = 3;

    fn name(&self) -> String {
        "program".into()
    }

    fn findings(&self) -> &[Finding] {
        self.findings
    }

    fn source(&self, file: &str) -> Option<String> {
        (self.source)(file)
    }

    fn expected(&self) -> Option<&Arrays> {
        None
    }

    fn same_launches(&self) -> bool {
        true
    }

    fn replay(&mut self, seed: u64, filter: TraceFilter) -> Result<Replay, Error> {
        Ok(Replay { seed, trace: self.series.trace(seed, filter)?, right: None, outputs: Arrays::new() })
    }
}
