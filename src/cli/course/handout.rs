//! `warplings course handout`: checks a course, and copies it for students.

use std::path::PathBuf;

use super::Selection;
use super::check::{audit, complaints, exit, warning};
use crate::authoring::Handout;
use crate::cli::{Error, Exit, Global, eprint, print};
use crate::report::printable;
use crate::report::table::counted;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Where to write it: a new or empty folder, or an earlier handout
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// How many of each lesson's hints to hand out; the third usually gives the fix
    #[arg(long, value_name = "N", default_value_t = 2)]
    hints: usize,
    /// Hand out serial reference kernels too, so that students can check on any inputs
    #[arg(long)]
    with_reference: bool,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let folder = args.selection.place.folder(global)?;
    let (course, lessons) = args.selection.open(folder)?;
    if course.is_handout() {
        return Err(Error::usage("this course is a handout already; copy its folder, or name the whole course"));
    }
    // Among much else, this keeps a starter that is the solution from going out.
    let audits = audit(&lessons)?;
    eprint(&complaints(&audits, folder));
    if exit(&audits) != Exit::Success {
        return Err(Error { exit: exit(&audits), message: "nothing was written; fix the course first".into() });
    }
    let handout = Handout { hints: args.hints, with_reference: args.with_reference };
    for quotation in handout.write(&course, &lessons, &args.output)? {
        let (file, line) = (quotation.file, quotation.line);
        eprint(&warning(&format!("{file} quotes the solution's `{line}`; reword it if students should not see that")));
    }
    let (count, hints) = (counted(lessons.len() as u64, "lesson"), counted(args.hints as u64, "hint"));
    print(&printable(&format!(
        "{} holds {count} for students: starters, tasks, public answers and up to {hints} each.\n\
         Its README.md tells them how to begin. Keep {} to yourself, and grade with it.\n",
        args.output.display(),
        if folder.as_os_str() == "." { "this folder".into() } else { folder.display().to_string() },
    )))?;
    Ok(Exit::Success)
}
