//! Runs and times a lesson's stages on a real GPU. There are no findings here, only outputs.

use std::time::Duration;

use super::native::Native;
use super::tally::Tally;
use super::{Backend, Bound, CaseResult, Options, StageResult, Times, Timing};
use crate::device::cuda::{self, Ending, Gpu, Mode, Task};
use crate::finding::{Finding, Kind};
use crate::lesson::{self, Caller, KernelFile, Lesson, Problem, Stage, Venue, Verdict};

/// How often a case runs unless the options say, and how often one that is sized for timing does.
const RUNS: u32 = 20;
const BENCH_CASE_RUNS: u32 = 3;

/// The most timed runs unless the options say.
const TIMED_RUNS: u32 = 50;

/// How long one run may take: of a case that is small enough to simulate, and of any other.
const SMALL_RUN_TIME: Duration = Duration::from_secs(3);
const LARGE_RUN_TIME: Duration = Duration::from_secs(60);

/// Why a GPU gave no result.
#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    /// The lesson cannot be used.
    #[error(transparent)]
    Lesson(#[from] lesson::Error),
    /// The GPU cannot.
    #[error(transparent)]
    Device(#[from] cuda::Error),
}

/// Judges and times the stages of one lesson on a GPU.
pub struct GpuRunner<'a> {
    lesson: &'a Lesson,
    runs: Option<u32>,
    problems: Vec<Problem>,
    repeat: fn(u32) -> Mode,
}

impl<'a> GpuRunner<'a> {
    /// Makes the inputs and the right answers of the cases that the options choose.
    pub fn new(lesson: &'a Lesson, options: &Options) -> Result<Self, lesson::Error> {
        let cases = options.cases(lesson, &[Venue::All, Venue::Gpu])?;
        let problems = cases.into_iter().map(|case| lesson.problem(case, options.input_seed));
        Ok(Self { lesson, runs: options.runs, problems: problems.collect::<Result<_, _>>()?, repeat: Mode::Repeat })
    }

    /// Gives a case fewer runs where they would take more than a few seconds.
    #[must_use]
    pub fn sampling(self) -> Self {
        Self { repeat: Mode::Sample, ..self }
    }

    /// The cases' inputs and right answers, in the manifest's order.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Judges a stage's kernel. A stage that should be right must be; the others may do anything.
    pub fn judge_stage(&self, gpu: &mut Gpu, stage: &Stage, kernel: &KernelFile) -> Result<StageResult, GpuError> {
        let mut cases = Vec::new();
        for problem in &self.problems {
            let usual = if problem.case.on == Venue::Bench { BENCH_CASE_RUNS } else { RUNS };
            let (case, _) = self.run(gpu, stage, kernel, problem, (self.repeat)(self.runs.unwrap_or(usual)))?;
            // No verdict is worse, and each fault costs a new process, or the whole time limit.
            let faulted = case.summary.verdict == Verdict::Faulted;
            cases.push(case);
            if faulted {
                break;
            }
        }
        let result = StageResult::new(&stage.name, Backend::Cuda, kernel, cases);
        let verdict = result.summary.verdict;
        let broken = stage.verdict.is_right() && verdict != Verdict::Correct;
        let broken_promise = broken.then(|| format!("it should match the CPU, and on the GPU it is `{verdict}`"));
        Ok(StageResult { broken_promise, ..result })
    }

    /// Times a stage's kernel on one of [`problems`](Self::problems).
    pub fn time(
        &self,
        gpu: &mut Gpu,
        stage: &Stage,
        kernel: &KernelFile,
        problem: &Problem,
    ) -> Result<Timing, GpuError> {
        let (result, mut times) = self.run(gpu, stage, kernel, problem, Mode::Time(self.runs.unwrap_or(TIMED_RUNS)))?;
        let manifest = self.lesson.manifest();
        let flops = manifest.flops.as_ref().and_then(|flops| flops.eval(&problem.params).ok());
        let buffers = self.lesson.unroll(self.lesson.plan(stage), problem)?.workload.buffers;
        let declared = buffers.iter().filter(|buffer| manifest.buffers.iter().any(|known| known.name == buffer.name));
        let bytes: u64 = declared.map(|buffer| buffer.bytes).sum();
        times.sort_by(f32::total_cmp);
        let times = times.first().zip(times.last()).map(|(&min, &max)| {
            let median_ms = f64::from(times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0;
            let billions_per_s = |count: f64| count / median_ms / 1e6;
            Times {
                runs: times.len(),
                median_ms,
                min_ms: min.into(),
                max_ms: max.into(),
                gb_per_s: billions_per_s(bytes as f64),
                gflop_per_s: flops.map(|flops| billions_per_s(flops as f64)),
            }
        });
        Ok(Timing { stage: stage.name.clone(), verdict: result.summary.verdict, times })
    }

    fn run(
        &self,
        gpu: &mut Gpu,
        stage: &Stage,
        kernel: &KernelFile,
        problem: &Problem,
        mode: Mode,
    ) -> Result<(CaseResult, Vec<f32>), GpuError> {
        let unrolled = self.lesson.unroll(self.lesson.plan(stage), problem)?;
        let mut tally = Tally::new(self.lesson, problem, &unrolled);
        if self.lesson.form() == lesson::Form::Program {
            let finding = Finding::error(Kind::Unsupported, "a lesson with a `[program]` runs only on the simulator");
            return Ok((tally.never_ran(vec![finding]), Vec::new()));
        }
        let filled = self.lesson.with_constants(kernel, problem).ok();
        let job = match Bound::new(self.lesson, kernel, problem, &unrolled) {
            Ok(bound) => bound.job,
            Err(findings) => return Ok((tally.never_ran(findings), Vec::new())),
        };
        let mut count = |results: &[Vec<u8>]| tally.add(None, Some(results), Vec::new());
        let time = if problem.case.on == Venue::All { SMALL_RUN_TIME } else { LARGE_RUN_TIME };
        let ptx = filled.as_deref().unwrap_or(kernel).ptx();
        let task = Task { ptx, workload: &job, contents: &problem.contents(&unrolled), mode, time };
        let ending = match &Caller::of(self.lesson, &unrolled) {
            Some(caller) => {
                let executable = &self.lesson.build_for_gpu(kernel, caller)?;
                let native = Native { executable, caller, problem, unrolled: &unrolled };
                native.run(mode, time, &mut count).map_err(cuda::Error::from)?
            }
            None => gpu.run(&task, &mut count)?,
        };
        Ok(match ending {
            Ending::Finished(times) => (tally.finish(), times),
            Ending::Faulted(why) => {
                tally.add(None, None, Vec::new());
                (CaseResult { gpu_error: Some(why), ..tally.finish() }, Vec::new())
            }
        })
    }
}
