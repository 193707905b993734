//! `warplings lesson`: runs a lesson's stages, and shows what is wrong with each.

use rayon::prelude::*;

use super::html::HtmlArgs;
use super::judging::{Format, RunArgs, print_json};
use super::progress::Progress;
use super::{Error, Exit, Global, print, stored};
use crate::device::cuda::Gpu;
use crate::lesson::{Kernel, Lesson, STARTER, Stage, Venue, Verdict};
use crate::report::{self, Context};
use crate::runner::{GpuRunner, Options, Report, Runner, StageResult};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson; `warplings list` names them
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// Run every lesson, and show one table
    #[arg(long, conflicts_with_all = ["name", "html"])]
    all: bool,
    /// Where to run [default: the simulator, and beside it a GPU if there is one]
    #[arg(long)]
    backend: Option<Backend>,
    /// Run only this stage, and show all its findings
    #[arg(long, value_name = "S")]
    stage: Option<String>,
    /// In a workbook, show the fix of a lesson that you have not passed
    #[arg(long)]
    show_fix: bool,
    #[command(flatten)]
    runs: RunArgs,
    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    html: HtmlArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Backend {
    Sim,
    Cuda,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let (workbook, options) = (global.workbook_if_any()?, args.runs.options());
    let course = workbook.as_ref().map_or_else(|| global.course(), |workbook| Ok(workbook.course().clone()))?;
    let spoilable = workbook.filter(|_| !args.show_fix && args.stage.is_none() && !course.is_handout());
    let passes = spoilable.map(|workbook| workbook.progress().unwrap_or_default());
    let is_hidden = |lesson: &Lesson| passes.as_ref().is_some_and(|passes| passes.passed(lesson.name()).is_none());
    let lessons = args.name.as_ref().map_or_else(|| course.lessons(), |name| Ok(vec![course.lesson(name)?]))?;
    if options.profile && args.backend == Some(Backend::Cuda) {
        return Err(Error::usage("only the simulator counts costs; leave out --profile or --backend cuda"));
    }
    if args.html.wanted() && args.backend == Some(Backend::Cuda) {
        return Err(Error::usage("only the simulator records a run's steps; leave out --html or --backend cuda"));
    }
    let mut gpu = match args.backend {
        Some(Backend::Sim) => None,
        Some(Backend::Cuda) => Some(Gpu::open()?),
        None => Gpu::open().ok(),
    };
    let (mut reports, mut text) = (Vec::new(), String::new());
    let progress = args.all.then(|| Progress::new("lessons", lessons.len() as u64));
    for lesson in &lessons {
        let only = args.stage.clone().or_else(|| is_hidden(lesson).then(|| STARTER.into()));
        let Some((stages, report)) = results(lesson, only.as_slice(), args, gpu.as_mut())? else { continue };
        if !args.all || options.profile {
            let command = global.command(&["lesson", lesson.name()]);
            text += &report::lesson::render(Context { lesson, options: &options, command: &command }, &report, &stages);
            text += if args.all { "\n" } else { "" };
        }
        // The simulator's results come first, in the order of the stages.
        let entries = stages.iter().zip(&report.results).map(|((stage, kernel), result)| (*stage, kernel, result));
        args.html.write_kernels(&text, lesson, &options, &entries.collect::<Vec<_>>())?;
        reports.push(report);
        progress.iter().for_each(Progress::step);
    }
    drop(progress);
    match (args.format, &reports[..]) {
        (Format::Json, [report]) if !args.all => print_json(report)?,
        (Format::Json, _) => print_json(&reports)?,
        (Format::Text, _) if args.all => print(&(text + &report::lesson::overview(&reports)))?,
        (Format::Text, _) => print(&text)?,
    }
    if args.format == Format::Text && lessons.iter().any(is_hidden) {
        print(
            "\nThe other stages and the fix are hidden until you pass the lesson. To see them now, add --show-fix.\n",
        )?;
    }
    Ok(reports.iter().flat_map(|report| &report.results).map(exit).max().unwrap_or(Exit::Success))
}

/// The stages with these names, or all if there are none.
fn stages<'a>(lesson: &'a Lesson, names: &[String]) -> Result<Vec<&'a Stage>, Error> {
    Ok(match names {
        [] => lesson.stages().collect(),
        _ => names.iter().map(|name| lesson.stage(name)).collect::<Result<_, _>>()?,
    })
}

/// Those stages, each with its kernel.
pub(super) fn kernels<'a>(lesson: &'a Lesson, names: &[String]) -> Result<Vec<(&'a Stage, Kernel)>, Error> {
    let loaded: Vec<_> = stages(lesson, names)?.into_par_iter().map(|stage| (stage, lesson.kernel(stage))).collect();
    loaded.into_iter().map(|(stage, kernel)| Ok((stage, kernel?))).collect()
}

/// Runs those stages. If they cannot be built here, stored results may stand in, or `--all` leaves the lesson out.
fn results<'a>(
    lesson: &'a Lesson,
    names: &[String],
    args: &Args,
    gpu: Option<&mut Gpu>,
) -> Result<Option<stored::Shown<'a>>, Error> {
    let options = args.runs.options();
    if stored::lacks_compiler(lesson) {
        let is_usual = options == Options::default() && !args.html.wanted() && args.backend != Some(Backend::Cuda);
        if is_usual && let Some(shown) = stored::results(lesson, &stages(lesson, names)?)? {
            return Ok(Some(shown));
        } else if args.all {
            stored::explain(lesson, "it is left out");
            return Ok(None);
        }
    }
    let stages = kernels(lesson, names)?;
    let report = judge(lesson, &stages, &options, args, gpu)?;
    Ok(Some((stages, report)))
}

fn judge(
    lesson: &Lesson,
    stages: &[(&Stage, Kernel)],
    options: &Options,
    args: &Args,
    gpu: Option<&mut Gpu>,
) -> Result<Report, Error> {
    let mut report = Report::new(lesson.name(), options.input_seed, Vec::new());
    let bar = |steps| (!args.all).then(|| Progress::new(lesson.name(), steps));
    let gpu_only =
        options.case.as_ref().map(|case| lesson.case(case)).transpose()?.is_some_and(|case| case.on != Venue::All);
    if args.backend != Some(Backend::Cuda) && !(gpu_only && gpu.is_some()) {
        let runner = Runner::new(lesson, options.clone())?.brief();
        let progress = bar(runner.planned_runs() * stages.len() as u64);
        let step = || progress.iter().for_each(Progress::step);
        let runner = runner.with_progress(&step);
        let results: Vec<_> = stages.par_iter().map(|(stage, kernel)| runner.judge_stage(stage, kernel)).collect();
        report.results = results.into_iter().collect::<Result<_, _>>()?;
    }
    if let Some(gpu) = gpu {
        let (progress, runner) = (bar(stages.len() as u64), GpuRunner::new(lesson, options)?);
        for (stage, kernel) in stages {
            report.results.push(runner.judge_stage(gpu, stage, kernel)?);
            progress.iter().for_each(Progress::step);
        }
        report.gpu = Some(gpu.card().clone());
    }
    Ok(report)
}

pub(super) fn exit(result: &StageResult) -> Exit {
    match result.broken_promise {
        _ if result.summary.verdict == Verdict::Undecided => Exit::NoVerdict,
        Some(_) => Exit::Fault,
        None => Exit::Success,
    }
}
