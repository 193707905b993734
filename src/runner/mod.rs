//! Repeats a kernel on a device, compares its outputs with the CPU's, and gives the verdict.
//!
//! Every command gets its verdicts here. A [`Runner`] holds one lesson's cases, so judging many kernels prepares them
//! once. Seeds are fixed and results are gathered in their order, so the number of cores changes nothing.

mod attempt;
mod budget;
#[cfg(unix)]
mod gpu;
#[cfg(unix)]
mod hosted;
#[cfg(unix)]
mod input;
#[cfg(unix)]
mod native;
#[cfg(unix)]
mod origin;
mod promise;
mod result;
mod runs;
#[cfg(unix)]
pub(crate) mod series;
mod simulated;
mod tally;
mod timing;

use std::sync::Arc;

pub(crate) use attempt::{Attempt, Scope, second_round};
#[cfg(unix)]
pub use gpu::{GpuError, GpuRunner};
pub use result::{Backend, CaseResult, Difference, Outcome, Previews, Report, StageResult, Summary};
pub(crate) use runs::{End, Runs, each_seed};
pub use timing::{Times, Timing};

use crate::analysis::{History, Profile, Recording, Trace};
use crate::device::{Call, Job, Simulation, Step};
use crate::finding::Finding;
use crate::lesson::{Arrays, Case, Error, FIXED, Form, Kernel, Lesson, PUBLIC_SEED, Problem, Stage, Unrolled, Venue};
use crate::sim::Program;

/// What a learner's kernel is called in results.
pub const SUBMISSION: &str = "submission";

/// What to run. The default is what a manifest's promises are about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Only this case.
    pub case: Option<String>,
    /// This many runs of each case, and not the case's own number.
    pub runs: Option<u32>,
    /// The schedule of the first run; the others count up from it.
    pub seed: u64,
    /// Picks the data. [`PUBLIC_SEED`] gives the stories and the snapshots.
    pub input_seed: u64,
    /// Keep each case's costs per source line.
    pub profile: bool,
}

/// Judges kernels against one lesson, on the simulator.
pub struct Runner<'a> {
    lesson: &'a Lesson,
    options: Options,
    problems: Vec<Problem>,
    on_run: &'a (dyn Fn() + Sync),
    until_a_hang: bool,
    is_brief: bool,
}

/// Everything about one run, for pictures and the player.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The outputs that the plan names, unless the run did not finish.
    pub outputs: Option<Arrays>,
    /// Whether it finished, with outputs that match the CPU's.
    pub right: bool,
    /// What was wrong with it.
    pub findings: Vec<Finding>,
    /// Its costs, if they were asked for.
    pub profile: Option<Profile>,
    /// Its events, if they were asked for.
    pub trace: Option<Trace>,
}

impl<'a> Runner<'a> {
    /// Makes the inputs and the right answers of the cases that the options choose.
    pub fn new(lesson: &'a Lesson, options: Options) -> Result<Self, Error> {
        let cases = options.cases(lesson, &[Venue::All])?;
        let prepare = |case: &Case| match case.on {
            Venue::All => lesson.problem(case, options.input_seed),
            Venue::Gpu | Venue::Bench => Err(Error::GpuOnly(case.name.clone())),
        };
        let problems = cases.into_iter().map(prepare).collect::<Result<_, _>>()?;
        Ok(Self { lesson, options, problems, on_run: &|| (), until_a_hang: false, is_brief: false })
    }

    /// Calls `on_run` after each run, from any thread.
    #[must_use]
    pub fn with_progress(self, on_run: &'a (dyn Fn() + Sync)) -> Self {
        Self { on_run, ..self }
    }

    /// The lesson that it judges against.
    pub fn lesson(&self) -> &'a Lesson {
        self.lesson
    }

    /// What it runs.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Leaves out the cases after the first that hangs, since each may cost the whole budget of steps. The costly
    /// cases come last, and only if all the others pass.
    #[must_use]
    pub fn until_a_hang(self) -> Self {
        Self { until_a_hang: true, ..self }
    }

    /// Leaves the costly cases to the fixed stage.
    #[cfg(unix)]
    #[must_use]
    pub(crate) fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }

    /// Gives every case the lesson's budget of steps, and not its own.
    #[must_use]
    pub(crate) fn with_usual_steps(mut self) -> Self {
        self.problems.iter_mut().for_each(|problem| problem.case.max_steps = None);
        self
    }

    /// The cases' inputs and right answers, in the manifest's order.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// How many runs judging one kernel takes, unless it fails to finish.
    pub fn planned_runs(&self) -> u64 {
        self.problems.iter().map(|problem| u64::from(self.runs_of(problem))).sum()
    }

    /// Judges a learner's kernel, under the fixed stage's plan.
    pub fn judge(&self, kernel: &Kernel) -> Result<StageResult, Error> {
        let cases = self.run_cases(self.lesson.stage(FIXED)?, kernel)?;
        Ok(StageResult::new(SUBMISSION, Backend::Sim, kernel, cases))
    }

    /// Judges a stage's kernel, from [`Lesson::kernel`], under the stage's own plan, and holds it to its promise.
    pub fn judge_stage(&self, stage: &Stage, kernel: &Kernel) -> Result<StageResult, Error> {
        let mut result = StageResult::new(&stage.name, Backend::Sim, kernel, self.run_cases(stage, kernel)?);
        promise::put_first(stage, kernel, &mut result.summary.findings);
        result.broken_promise = promise::broken(stage, kernel, &result.summary, &self.options);
        Ok(result)
    }

    /// Runs a kernel once under a stage's plan, on one of [`problems`](Self::problems).
    pub fn observe(
        &self,
        stage: &Stage,
        kernel: &Kernel,
        problem: &Problem,
        seed: u64,
        recording: Recording,
    ) -> Result<Observation, Error> {
        let (observation, history) = self.record(stage, kernel, problem, seed, recording)?;
        Ok(Observation { trace: history.map(|history| history.trace), ..observation })
    }

    /// The same, with the run's whole history in place of its trace.
    pub(crate) fn record(
        &self,
        stage: &Stage,
        kernel: &Kernel,
        problem: &Problem,
        seed: u64,
        recording: Recording,
    ) -> Result<(Observation, Option<History>), Error> {
        let unrolled = self.lesson.unroll(self.lesson.plan(stage), problem)?;
        let run = match Bound::new(self.lesson, kernel, problem, &unrolled) {
            Ok(bound) => self.simulate(&bound, problem, seed, recording),
            Err(findings) => Simulation { findings, ..Default::default() },
        };
        let mut tally = tally::Tally::new(self.lesson, problem, &unrolled);
        tally.add(Some(seed), run.results.as_deref(), Vec::new());
        let right = tally.finish().summary.wrong_runs == 0;
        let outputs = run.results.map(|results| self.lesson.outputs(&unrolled, &results));
        Ok((Observation { outputs, right, findings: run.findings, profile: run.profile, trace: None }, run.history))
    }

    /// How a learner's kernel is first launched in a case, in words.
    pub(crate) fn first_launch(&self, case: &str) -> Option<String> {
        let problem =
            self.problems.iter().find(|problem| problem.case.name == case && self.lesson.form() == Form::Kernels)?;
        let unrolled = self.lesson.unroll(self.lesson.plan(self.lesson.stage(FIXED).ok()?), problem).ok()?;
        unrolled.workload.steps.iter().find_map(|step| match step {
            Step::Launch(Call { kernel, grid, block, .. }) => {
                Some(format!("`{kernel}` is launched with a grid of {grid} blocks, each of {block} threads"))
            }
            _ => None,
        })
    }

    fn runs_of(&self, problem: &Problem) -> u32 {
        self.options.runs.unwrap_or(problem.case.runs).max(1)
    }
}

/// A plan's launches, matched to a kernel's code.
struct Bound<'a> {
    program: Arc<Program>,
    job: Job,
    unrolled: &'a Unrolled,
    kernel: &'a Kernel,
}

impl<'a> Bound<'a> {
    /// Fails with the findings that say why the kernel cannot run at all.
    fn new(
        lesson: &Lesson,
        kernel: &'a Kernel,
        problem: &Problem,
        unrolled: &'a Unrolled,
    ) -> Result<Self, Vec<Finding>> {
        let program = Arc::clone(lesson.with_constants(kernel, problem).map_err(|finding| vec![*finding])?.program()?);
        let job = match lesson.form() {
            Form::Kernels => unrolled.workload.bind(program.kernels()).map_err(|finding| vec![*finding])?,
            Form::Function | Form::Program => Default::default(),
        };
        Ok(Self { program, job, unrolled, kernel })
    }
}

impl Options {
    /// The case that was asked for, or else all that run in these places.
    fn cases<'a>(&self, lesson: &'a Lesson, venues: &[Venue]) -> Result<Vec<&'a Case>, Error> {
        Ok(match &self.case {
            Some(name) => vec![lesson.case(name)?],
            None => lesson.manifest().cases.iter().filter(|case| venues.contains(&case.on)).collect(),
        })
    }

    /// The flags of `check` or `lesson` that repeat one run of a case.
    pub fn replay(&self, case: &str, seed: u64) -> String {
        let data =
            if self.input_seed == PUBLIC_SEED { String::new() } else { format!(" --input-seed {}", self.input_seed) };
        format!("--case {case} --seed {seed} --runs 1{data}")
    }
}
