//! `warplings hint`: one more hint on what is wrong with an exercise now.

use super::learning::{exercise_meant, judge, warn_if_unsaved, width};
use super::{Error, Exit, Global, print};
use crate::toolchain::{Cache, Choice, Toolchain};
use crate::workbook::{Attempt, Exercise, State, Workbook, view};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The exercise: NAME or write/NAME [default: the one that you are on]
    name: Option<String>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook()?;
    let exercise = exercise_meant(&workbook, args.name.as_deref())?;
    let (hints, noted) = workbook.take_hint(&exercise, check_of_work(&workbook, &exercise).as_ref());
    print(&view::hints(&exercise, &hints, width()))?;
    if noted.is_ok() && hints.has_more {
        print("\nAsk again for a hint that says more.\n")?;
    }
    warn_if_unsaved(noted);
    Ok(Exit::Success)
}

/// How the learner's edits fare. A hint is still given where they cannot be checked, as with no compiler.
fn check_of_work(workbook: &Workbook, exercise: &Exercise) -> Option<Attempt> {
    let state = workbook.state(exercise, &workbook.progress().unwrap_or_default());
    if !matches!(state, State::Started | State::Changed) {
        return None;
    }
    let toolchain = Toolchain::find(Choice::Any, &Cache::for_user()).ok()?;
    judge(&toolchain, exercise.lesson(), &workbook.file(exercise.name())).ok()
}
