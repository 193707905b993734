//! `warplings list`: the lessons of the course and, in a workbook, how far each has come.

use colored::Colorize;

use super::{Error, Exit, Global, print};
use crate::lesson::Course;
use crate::report::printable;
use crate::workbook::{Exercise, Workbook, view};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: &Args, global: &Global) -> Result<Exit, Error> {
    print(&match global.workbook_if_any()? {
        Some(workbook) => with_progress(&workbook)?,
        None => titles(&global.course()?, global)?,
    })?;
    Ok(Exit::Success)
}

fn with_progress(workbook: &Workbook) -> Result<String, Error> {
    let (exercises, progress) = (Exercise::all(workbook.course())?, workbook.progress()?);
    let list = view::list(workbook, &exercises, &progress, workbook.current(&progress));
    Ok(format!("{list}\n{}\n", view::standing(workbook, &progress)))
}

fn titles(course: &Course, global: &Global) -> Result<String, Error> {
    let width = course.names().iter().map(String::len).max().unwrap_or(0);
    let mut text = format!("{}\n\n", printable(course.title()).bold());
    for (number, lesson) in (1..).zip(course.lessons()?) {
        text += &format!("{number:>3}  {:width$}  {}\n", lesson.name().bold(), printable(&lesson.manifest().title));
    }
    let (see, begin) = (global.command(&["lesson", "NAME"]), global.command(&["init"]));
    Ok(text + &printable(&format!("\nSee one with `{see}`, or fix them yourself with `{begin}`.\n")))
}
