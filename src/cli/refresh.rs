//! `warplings refresh`: brings a course's stored PTX and snapshots up to date with its sources and manifests.

use super::{Error, Exit, Global, print};
use crate::lesson::{Lesson, PUBLIC_SEED};
use crate::runner::{Options, Report, Runner};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lessons to refresh [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let course = global.course()?;
    let names = if args.names.is_empty() { course.names() } else { &args.names };
    if !lessons(&names.iter().map(|name| course.lesson(name)).collect::<Result<Vec<_>, _>>()?)? {
        print("Everything is up to date.\n")?;
    }
    Ok(Exit::Success)
}

/// Refreshes these lessons, naming each file that it writes, and says whether there was one.
pub(super) fn lessons(lessons: &[Lesson]) -> Result<bool, Error> {
    let mut changed = false;
    for lesson in lessons {
        let mut written = Vec::new();
        if !lesson.stale_sources()?.is_empty() {
            written = lesson.refresh_ptx(&super::setup::toolchain()?)?;
        }
        written.extend(lesson.refresh_snapshot()?);
        if lesson.manifest().store_results && lesson.stored_results::<Report>()?.is_none() {
            written.push(lesson.store_results(&results(lesson)?)?);
        }
        changed |= !written.is_empty();
        written.iter().try_for_each(|path| print(&format!("wrote {path}\n")))?;
    }
    Ok(changed)
}

fn results(lesson: &Lesson) -> Result<Report, Error> {
    let runner = Runner::new(lesson, Options::default())?.brief();
    let results = lesson.stages().map(|stage| runner.judge_stage(stage, &lesson.kernel(stage)?));
    Ok(Report::new(lesson.name(), PUBLIC_SEED, results.collect::<Result<_, _>>()?))
}
