//! `warplings list`: the lessons of the course.

use colored::Colorize;

use super::{Error, Exit, Global, print};
use crate::report::printable;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: &Args, global: &Global) -> Result<Exit, Error> {
    let course = global.course()?;
    let width = course.names().iter().map(String::len).max().unwrap_or(0);
    let mut text = format!("{}\n\n", printable(course.title()).bold());
    for (number, lesson) in (1..).zip(course.lessons()?) {
        text += &format!("{number:>3}  {:width$}  {}\n", lesson.name().bold(), printable(&lesson.manifest().title));
    }
    print(&(text + "\nSee one with `warplings lesson NAME`.\n"))?;
    Ok(Exit::Success)
}
