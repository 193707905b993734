//! `warplings reset`: starts an exercise again, and keeps what was there.

use super::learning::exercise_meant;
use super::{Error, Exit, Global, print};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The exercise to start again: NAME or write/NAME
    name: String,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook()?;
    let exercise = exercise_meant(&workbook, Some(&args.name))?;
    let kept = workbook.reset(&exercise)?.map(|backup| format!(" Your version is in {}.", backup.display()));
    let file = workbook.file(exercise.name());
    print(&format!("{} is the starter again.{}\n", file.display(), kept.unwrap_or_default()))?;
    Ok(Exit::Success)
}
