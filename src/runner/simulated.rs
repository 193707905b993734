//! Runs a kernel's cases on the simulator, under many seeds and on all cores.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::budget::Costs;
use super::tally::Tally;
use super::{Bound, CaseResult, Runner, budget, each_seed};
use crate::analysis::Recording;
use crate::device::{self, Simulation};
use crate::finding::{Kind, Severity};
use crate::lesson::{Case, Error, Expr, FIXED, KernelFile, Limit, MAX_SIMULATED_BYTES, Problem, Stage, Verdict};
use crate::sim::Limits;

/// How many runs go between looks at whether the kernel has failed to finish, since each such run costs the whole budget
/// of steps. It is fixed, so that the number of cores does not decide how many runs are made.
const BATCH: usize = 16;

/// What the kernels of one run may print.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// How much of that a result keeps.
const KEPT_OUTPUT_BYTES: usize = 2_000;

impl Runner<'_> {
    pub(super) fn run_cases(&self, stage: &Stage, kernel: &KernelFile) -> Result<Vec<CaseResult>, Error> {
        let (costly, cheap): (Vec<_>, Vec<_>) = self.problems.iter().partition(|it| it.case.costly);
        let wants_costly = stage.name == FIXED || stage.verdict == Verdict::Correct && !self.is_brief;
        if self.options.case.is_some() || wants_costly && !self.until_a_hang {
            return self.run_each(stage, kernel, self.problems.iter().collect());
        }
        let mut results = self.run_each(stage, kernel, cheap)?;
        if wants_costly && results.iter().all(|case| case.summary.verdict == Verdict::Correct) {
            results.extend(self.run_each(stage, kernel, costly)?);
        }
        Ok(results)
    }

    fn run_each(&self, stage: &Stage, kernel: &KernelFile, problems: Vec<&Problem>) -> Result<Vec<CaseResult>, Error> {
        let last = AtomicUsize::new(usize::MAX);
        let run = |(index, problem)| {
            let result = (index <= last.load(Relaxed)).then(|| self.run_case(stage, kernel, problem))?;
            let hangs = |case: &CaseResult| case.summary.findings.iter().any(|finding| finding.kind == Kind::Hang);
            if self.until_a_hang && result.as_ref().is_ok_and(hangs) {
                last.fetch_min(index, Relaxed);
            }
            Some(result)
        };
        let results: Vec<_> = problems.into_par_iter().enumerate().map(run).collect();
        // Later cases that had already begun are dropped too, so that the number of cores changes nothing.
        results.into_iter().take(last.into_inner().saturating_add(1)).flatten().collect()
    }

    fn run_case(&self, stage: &Stage, kernel: &KernelFile, problem: &Problem) -> Result<CaseResult, Error> {
        let unrolled = self.lesson.unroll(self.lesson.plan(stage), problem)?;
        let mut tally = Tally::new(self.lesson, problem, &unrolled);
        let bound = match Bound::new(self.lesson, kernel, problem, &unrolled) {
            Ok(bound) => bound,
            Err(findings) => return Ok(tally.never_ran(findings)),
        };
        let applies = |budget: &&Limit| budget.cases.is_empty() || budget.cases.contains(&problem.case.name);
        let budgets: Vec<_> = self.lesson.manifest().limits.iter().filter(|_| stage.budgets).filter(applies).collect();
        // Costs are those of seed 0, whose warps stay together as hardware's do.
        let costed = self.options.profile || !budgets.is_empty();
        let run =
            |seed: u64| self.simulate(&bound, problem, seed, Recording { profile: costed && seed == 0, trace: None });

        let (mut costs, mut printed) = (None, None);
        let _ = each_seed(self.options.seed, self.runs_of(problem), BATCH, |batch| {
            let runs: Vec<_> = batch.par_iter().map(|&seed| (seed, run(seed), (self.on_run)())).collect();
            for (seed, run, ()) in runs {
                costs = costs.take().or(run.profile.map(|profile| Costs { profile, reads: run.reads, uses: run.uses }));
                printed = printed.take().or(Some(run.printed));
                tally.add(Some(seed), run.results.as_deref(), run.findings);
            }
            if tally.faulted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        // PTX cannot show an index that leaves its row, so one more run, of other code, looks only for those.
        let filled = self.lesson.with_constants(kernel, problem).ok();
        if let Some(program) = filled.as_deref().and_then(KernelFile::checked).cloned().filter(|_| !tally.faulted()) {
            let checked = Bound { program, job: bound.job.clone(), ..bound };
            let findings = self.simulate(&checked, problem, self.options.seed, Recording::default()).findings;
            tally.note_findings(findings.into_iter().filter(|finding| finding.kind == Kind::OutOfBounds));
        }
        if costed && costs.is_none() && !tally.faulted() {
            let Simulation { profile, reads, uses, .. } = run(0);
            costs = profile.map(|profile| Costs { profile, reads, uses });
        }

        #[cfg(unix)]
        if let Some(hosted) = self.hosted(&bound, problem).filter(|_| !tally.faulted()) {
            let run = || self.program_run(problem, self.options.seed, Recording::default());
            tally.note_findings(hosted.computed_on_host(&tally.right_outputs(), &run));
            if let Some(min) = self.lesson.manifest().min_overlap.as_ref().filter(|_| stage.budgets) {
                let min = min.eval(&problem.params).map_err(|why| self.lesson.invalid(&problem.case, &why))?;
                tally.note_findings(hosted.lacks_overlap(min, run()));
            }
        }

        let mut serial = false;
        if let (Some(costs), false) = (&costs, tally.faulted()) {
            for budget in budgets {
                let value = |end: &Option<Expr>| {
                    let value = end.as_ref().map(|end| end.eval(&problem.params)).transpose();
                    value.map_err(|why| self.lesson.invalid(&problem.case, &why))
                };
                let over = value(&budget.max)?.and_then(|max| budget::check(budget, max, costs));
                serial |= over.is_some() && budget.counter.is_on_one_thread();
                tally.note_findings(over);
                tally.note_findings(value(&budget.min)?.and_then(|min| budget::check_minimum(budget, min, costs)));
            }
        }
        let result = tally.finish();
        let printed = printed.unwrap_or_default();
        Ok(CaseResult {
            replay: (result.summary.verdict != Verdict::Correct)
                .then(|| self.options.replay(&result.case, result.telling_seed().unwrap_or(0))),
            printed: String::from_utf8_lossy(&printed[..printed.len().min(KEPT_OUTPUT_BYTES)]).into_owned(),
            profile: costs.map(|costs| costs.profile).filter(|_| self.options.profile),
            serial,
            ..result
        })
    }

    pub(super) fn simulate(&self, bound: &Bound<'_>, problem: &Problem, seed: u64, recording: Recording) -> Simulation {
        #[cfg(unix)]
        let hosted = self
            .hosted(bound, problem)
            .map(|hosted| hosted.run(self.program_run(problem, seed, recording.clone()), Default::default()));
        #[cfg(not(unix))]
        let hosted = None;
        let (manifest, mut run) =
            (self.lesson.manifest(), hosted.unwrap_or_else(|| self.launch(bound, problem, seed, recording)));
        for finding in run.findings.iter_mut().filter(|finding| manifest.promote.contains(&finding.kind)) {
            finding.severity = Severity::Error;
        }
        run
    }

    fn launch(&self, bound: &Bound<'_>, problem: &Problem, seed: u64, recording: Recording) -> Simulation {
        let (limits, contents) = (self.limits(&problem.case), problem.contents(bound.unrolled));
        let conditions = device::Conditions { seed, limits, needs_acquire: self.lesson.manifest().needs_acquire };
        // One run settles it for a case: a kernel that does not finish is not run again.
        let simulate = if seed == self.options.seed { device::simulate_warily } else { device::simulate };
        simulate(&bound.program, &bound.job, &contents, conditions, recording)
    }

    pub(super) fn limits(&self, case: &Case) -> Limits {
        let steps = case.max_steps.unwrap_or(self.lesson.manifest().max_steps).into();
        Limits {
            steps_per_block: steps,
            steps_per_launch: steps,
            // As much again as the buffers may take, for the kernel's own `__device__` arrays.
            memory_bytes: 2 * MAX_SIMULATED_BYTES,
            thread_bytes: 2 * MAX_SIMULATED_BYTES,
            output_bytes: MAX_OUTPUT_BYTES,
            ..Limits::default()
        }
    }
}
