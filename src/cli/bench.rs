//! `warplings bench`: times a lesson's stages on a GPU.

use super::judging::{Format, print_json};
use super::progress::Progress;
use super::{Error, Exit, Global, print};
use crate::device::cuda::Gpu;
use crate::lesson::{Venue, Verdict};
use crate::report::bench::{self, Bench};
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
    let lesson = global.course()?.lesson(&args.name)?;
    let largest = lesson.manifest().cases.iter().max_by_key(|case| (case.on == Venue::Bench, case.on == Venue::Gpu));
    let case = lesson.case(args.case.as_ref().or(largest.map(|case| &case.name)).map_or("", String::as_str))?;
    let stages = super::lesson::kernels(&lesson, &args.stage)?;
    let mut gpu = Gpu::open()?;

    let progress = Progress::new(lesson.name(), stages.len() as u64 + 1);
    let runner =
        GpuRunner::new(&lesson, &Options { case: Some(case.name.clone()), runs: args.runs, ..Options::default() })?;
    let problem = &runner.problems()[0];
    let (mut results, mut exit) = (Vec::new(), Exit::Success);
    for (stage, kernel) in &stages {
        progress.step();
        let timing = runner.time(&mut gpu, stage, kernel, problem)?;
        if stage.verdict.is_right() && timing.verdict != Verdict::Correct {
            exit = Exit::Fault;
        }
        results.push(timing);
    }
    drop(progress);

    let (lesson, case, params) = (lesson.name().into(), case.name.clone(), problem.own_params());
    let measured = Bench { schema: 1, lesson, case, params, gpu: gpu.card().clone(), results };
    match args.format {
        Format::Text => print(&bench::render(&measured))?,
        Format::Json => print_json(&measured)?,
    }
    Ok(exit)
}
