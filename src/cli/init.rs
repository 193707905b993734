//! `warplings init`: makes a workbook, or adds what is missing from one.

use std::path::PathBuf;

use super::judging::quoted;
use super::{Error, Exit, Global, print};
use crate::report::printable;
use crate::report::table::counted;
use crate::workbook::{Exercise, Workbook};

/// More new files than this are only counted.
const MOST_NAMED: usize = 6;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to make it [default: the workbook that you are in, or else ./workbook]
    dir: Option<PathBuf>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let root = args.dir.clone().or_else(Workbook::enclosing).unwrap_or_else(|| "workbook".into());
    let workbook = Workbook::create(&root, global.course.as_deref())?;
    let added = workbook.fill()?.exercises;

    let is_here = root.as_os_str().is_empty() || root.as_os_str() == ".";
    let place = if is_here { "this folder".into() } else { root.display().to_string() };
    let mut text = match added.len() {
        0 => format!("Every exercise is already in {place}. Your own code is as you left it.\n"),
        all if all == Exercise::names(workbook.course()).len() => {
            format!("Made a workbook in {place}, with {}.\n", counted(all as u64, "exercise"))
        }
        many if many > MOST_NAMED => format!("Added {many} exercises. Your own code is as you left it.\n"),
        _ => {
            let files: Vec<_> = added.iter().map(|file| file.display().to_string()).collect();
            format!("Added {}. Your own code is as you left it.\n", files.join(", "))
        }
    };
    text += "\nTo begin:\n";
    if !is_here {
        text += &format!("  cd {}\n", quoted(&place));
    }
    print(&printable(&(text + "  warplings watch\n")))?;
    Ok(Exit::Success)
}
