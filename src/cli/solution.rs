//! `warplings solution`: the course's fix, as the changes that would turn the learner's file into it.

use colored::Colorize;

use super::learning::exercise_meant;
use super::{Error, Exit, Global, print};
use crate::lesson::FIXED;
use crate::report::diff;
use crate::toolchain::Source;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The exercise: NAME or write/NAME
    name: String,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook()?;
    let exercise = exercise_meant(&workbook, Some(&args.name))?;
    let lesson = exercise.lesson();
    let fixed = lesson.source(lesson.stage(FIXED)?)?;
    let theirs = Source::read(&workbook.present_file(exercise.name())?)?;
    let changes = diff::render(&theirs.text(), &fixed);
    print(&if changes.is_empty() {
        format!("{} is the same as the course's solution.\n", theirs.name())
    } else {
        let (old, new) = (format!("- your {}", theirs.name()).red(), "+ the course's solution".green());
        format!("{old}\n{new}\n\n{changes}\nAny correct kernel passes: this is only one of them.\n")
    })?;
    Ok(Exit::Success)
}
