//! `warplings hint`: one more hint, after those already given.

use super::learning::{lesson_meant, warn_if_unsaved, width};
use super::{Error, Exit, Global, print};
use crate::workbook::view;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson [default: the one that you are on]
    name: Option<String>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook()?;
    let lesson = lesson_meant(&workbook, args.name.as_deref())?;
    let (count, noted) = workbook.take_hint(&lesson);
    print(&view::hints(&lesson, count, width()))?;
    if noted.is_ok() && count < lesson.manifest().hints.len() {
        print("\nAsk again for a plainer one.\n")?;
    }
    warn_if_unsaved(noted);
    Ok(Exit::Success)
}
