//! `warplings record`: runs and times a course on a GPU, and keeps what happened in the file that the book reads.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Error, Exit, Global, eprint, print};
use crate::device::cuda::Gpu;
use crate::lesson::{Lesson, Venue, write_atomically};
use crate::report::record::{LessonRecord, Record};
use crate::runner::{GpuRunner, Options, Report};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to keep the record; it is saved after each lesson
    #[arg(value_name = "FILE.json")]
    file: PathBuf,
    /// Record only this lesson, and keep the others; may be given more than once
    #[arg(long, value_name = "NAME")]
    lesson: Vec<String>,
    /// The most runs of each case; a slow one gets fewer
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: u32,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let course = global.course()?;
    let names = if args.lesson.is_empty() { course.names() } else { &args.lesson };
    let lessons = names.iter().map(|name| course.lesson(name)).collect::<Result<Vec<_>, _>>()?;
    let (old, mut gpu) = (read(&args.file)?, Gpu::open()?);
    let mut record = match old {
        Some(old) if old.gpu == *gpu.card() => old,
        Some(old) if !args.lesson.is_empty() => {
            let file = args.file.display();
            return Err(Error::usage(format!("{file} is from another GPU ({}); leave out --lesson", old.gpu)));
        }
        _ => Record::new(gpu.card().clone()),
    };
    let (mut reports, mut exit) = (Vec::new(), Exit::Success);
    for lesson in &lessons {
        let (entry, report, ended) = observe(&mut gpu, lesson, args.runs)?;
        let place = |entry: &LessonRecord| course.names().iter().position(|name| *name == entry.lesson);
        record.lessons.retain(|kept| kept.lesson != entry.lesson && place(kept).is_some());
        // A ratio is fair only between times from one sitting.
        record.baselines.retain(|baseline| baseline.lesson != entry.lesson);
        record.lessons.push(entry);
        record.lessons.sort_by_key(place);
        let text = serde_json::to_string_pretty(&record).map_err(Error::no_verdict)? + "\n";
        write_atomically(&args.file, &text).map_err(|error| unusable("write", &args.file, error))?;
        eprint(&format!("recorded {}\n", lesson.name()));
        reports.push(report);
        exit = exit.max(ended);
    }
    print(&crate::report::lesson::overview(&reports))?;
    Ok(exit)
}

fn observe(gpu: &mut Gpu, lesson: &Lesson, runs: u32) -> Result<(LessonRecord, Report, Exit), Error> {
    let stages = super::lesson::kernels(lesson, &[])?;
    let runner = GpuRunner::new(lesson, &Options { runs: Some(runs), ..Options::default() })?.sampling();
    let results = stages.iter().map(|(stage, kernel)| runner.judge_stage(gpu, stage, kernel));
    let results = results.collect::<Result<Vec<_>, _>>()?;
    let largest = Some(lesson.largest_case()).filter(|case| case.on != Venue::All);
    let (bench, timed) =
        largest.map(|case| super::bench::measure(gpu, lesson, case, &stages, None)).transpose()?.unzip();
    if timed == Some(Exit::Fault) {
        eprint(&format!("A stage is wrong on the largest case: see `warplings bench {}`.\n", lesson.name()));
    }
    let exit = results.iter().map(super::lesson::exit).chain(timed).max().unwrap_or(Exit::Success);
    let stages = results.iter().cloned().map(Into::into).collect();
    let report = Report { gpu: Some(gpu.card().clone()), ..Report::new(lesson.name(), 0, results) };
    Ok((LessonRecord { lesson: lesson.name().into(), stages, bench }, report, exit))
}

/// The record so far. A file that is something else is refused, so that it is not overwritten.
fn read(file: &Path) -> Result<Option<Record>, Error> {
    match std::fs::read_to_string(file) {
        Ok(text) => Record::parse(&text).map(Some).map_err(|why| unusable("add to", file, why)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unusable("read", file, error)),
    }
}

fn unusable(action: &str, file: &Path, why: impl std::fmt::Display) -> Error {
    Error::usage(format!("cannot {action} {}: {why}; name another file", file.display()))
}
