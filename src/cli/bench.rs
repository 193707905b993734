//! `warplings bench`: times a lesson's stages on a GPU.

use super::judging::{Format, print_json};
use super::progress::Progress;
use super::{Error, Exit, Global, print};
use crate::device::cuda::Gpu;
use crate::lesson::{Case, KernelFile, Lesson, Stage, Verdict};
use crate::report::bench::{self, Bench};
use crate::report::record::BenchRecord;
use crate::runner::{GpuRunner, Options};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson; `warplings list` names them
    name: String,
    /// Time only this stage; may be given more than once
    #[arg(long, value_name = "S")]
    stage: Vec<String>,
    /// The case to time [default: the last one that is sized for a GPU]
    #[arg(long, value_name = "C")]
    case: Option<String>,
    /// The most timed runs of a stage; a slow one gets fewer [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: Option<u32>,
    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let lesson = global.course_here()?.lesson(&args.name)?;
    let case = args.case.as_ref().map_or(Ok(lesson.largest_case()), |name| lesson.case(name))?;
    let stages = super::lesson::kernels(&lesson, &args.stage)?;
    let mut gpu = Gpu::open()?;
    let (measured, exit) = measure(&mut gpu, &lesson, case, &stages, args.runs)?;
    let bench = Bench { schema: 1, lesson: lesson.name().into(), gpu: gpu.card().clone(), measured };
    match args.format {
        Format::Text => print(&bench::render(&bench))?,
        Format::Json => print_json(&bench)?,
    }
    Ok(exit)
}

/// Times each stage on one case. It is a fault if one that should be right is not.
pub(super) fn measure(
    gpu: &mut Gpu,
    lesson: &Lesson,
    case: &Case,
    stages: &[(&Stage, KernelFile)],
    runs: Option<u32>,
) -> Result<(BenchRecord, Exit), Error> {
    let progress = Progress::new(lesson.name(), stages.len() as u64 + 1);
    let runner = GpuRunner::new(lesson, &Options { case: Some(case.name.clone()), runs, ..Options::default() })?;
    let problem = &runner.problems()[0];
    let (mut results, mut exit) = (Vec::new(), Exit::Success);
    for (stage, kernel) in stages {
        progress.step();
        let timing = runner.time(gpu, stage, kernel, problem)?;
        if stage.verdict.is_right() && timing.verdict != Verdict::Correct {
            exit = Exit::Fault;
        }
        results.push(timing);
    }
    Ok((BenchRecord { case: case.name.clone(), params: problem.own_params(), results }, exit))
}
