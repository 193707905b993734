//! `warplings reset`: starts a lesson again, and keeps what was there.

use super::learning::lesson_meant;
use super::{Error, Exit, Global, print};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson to start again
    name: String,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook()?;
    let lesson = lesson_meant(&workbook, Some(&args.name))?;
    let kept = workbook.reset(&lesson)?.map(|backup| format!(" Your version is in {}.", backup.display()));
    let file = workbook.exercise(lesson.name());
    print(&format!("{} is the starter again.{}\n", file.display(), kept.unwrap_or_default()))?;
    Ok(Exit::Success)
}
