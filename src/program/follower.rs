//! Follows one process while it is served: publishes what it is doing, and keeps track of what `--blocks` left out.

use std::os::unix::net::UnixStream;
use std::time::Instant;

use super::cuda::{Call, Context};
use super::live::GATHERING_INTERVAL;
use super::{Program, Run};
use crate::finding::{Finding, Kind, Severity};

pub(super) struct Follower<'a> {
    program: &'a Program,
    run: &'a Run,
    process: u32,
    gathered_at: Instant,
    /// What had been found when the host first saw a value that a skipped block should have written.
    certain: Option<Vec<Finding>>,
}

impl<'a> Follower<'a> {
    pub fn new(program: &'a Program, run: &'a Run, process: u32, context: &mut Context) -> Self {
        program.most_blocks.inspect(|&blocks| context.gpu.sample(blocks));
        Self { program, run, process, gathered_at: Instant::now(), certain: None }
    }

    /// Follows the kernels that run from now on, for as long as the process is at the other end of `channel`.
    pub fn monitor(&self, context: &mut Context, channel: Option<UnixStream>) {
        context.gpu.set_monitor(self.program.live.monitor(self.process, channel, self.run.interrupted.clone()));
    }

    pub fn after(&mut self, call: &Call, context: &Context) {
        let live = &self.program.live;
        let mut status = live.status();
        status.launches.remove(&self.process);
        status.has_timed |= call.name == "cudaEventElapsedTime";
        drop(status);
        if self.certain.is_some() {
            return;
        }
        let ends_certainty = context.gpu.memory.host_saw_unknowns();
        if ends_certainty || self.gathered_at.elapsed() > GATHERING_INTERVAL {
            let findings = context.diagnoses().findings();
            live.found(&findings);
            (self.certain, self.gathered_at) = (ends_certainty.then_some(findings), Instant::now());
        }
    }

    /// The findings of a process that has ended.
    pub fn findings(self, context: &Context) -> Vec<Finding> {
        let weigh = |finding: Finding| match &self.certain {
            Some(certain) if !certain.iter().any(|known| known.same_fault(&finding)) => doubted(finding),
            _ => finding,
        };
        let mut findings: Vec<_> = context.diagnoses().findings().into_iter().map(weigh).collect();
        let (partial, launches) = context.gpu.partial_launches();
        if partial > 0 {
            let warning = Finding::warning(Kind::Unsupported, "only some blocks ran, so this run cannot be a pass")
                .note("the program's results are incomplete, and its own checks may fail")
                .help("for a verdict, use a smaller input and leave out `--blocks`");
            findings.push(Finding { count: partial, ..warning });
        }
        self.program.live.found(&findings);
        let mut status = self.program.live.status();
        status.launches.remove(&self.process);
        status.has_launched |= launches > 0;
        findings
    }
}

fn doubted(finding: Finding) -> Finding {
    if !finding.is_error() || finding.kind == Kind::Unsupported {
        return finding;
    }
    Finding { severity: Severity::Warning, ..finding }
        .note("the host had already read incomplete results, so the skipped blocks may be the cause")
}
