//! `warplings course check`: audits a course's lessons, and says what to fix.

use std::path::Path;

use colored::Colorize;

use super::{Selection, refresh_command};
use crate::authoring::{Audit, unlisted_lessons};
use crate::cli::progress::Progress;
use crate::cli::{Error, Exit, Global, lesson, print, refresh};
use crate::lesson::{INDEX, Lesson};
use crate::report::table::counted;
use crate::report::{self, printable};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// First rebuild the PTX and snapshots that your edits have put out of date
    #[arg(long)]
    refresh: bool,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let folder = args.selection.place.folder(global)?;
    let (course, lessons) = args.selection.open(folder)?;
    if args.refresh && refresh::lessons(&lessons)? {
        print("\n")?;
    }
    let audits = audit(&lessons)?;
    let reports: Vec<_> =
        audits.iter().map(|audit| &audit.report).filter(|report| !report.results.is_empty()).collect();
    let mut parts = vec![if reports.is_empty() { String::new() } else { report::lesson::side_by_side(&reports, true) }];
    parts.push(complaints(&audits, folder));
    let unlisted = unlisted_lessons(&course).into_iter();
    parts.push(
        unlisted.map(|name| warning(&format!("lessons/{name} is not in the course; list it in {INDEX}"))).collect(),
    );
    let unsound = audits.iter().filter(|audit| !audit.is_sound()).count();
    parts.push(match unsound {
        0 => "Every stage gets its verdict, every starter fails, and every solution passes.\n".into(),
        _ => format!("To fix: {unsound} of {}.\n", counted(lessons.len() as u64, "lesson")),
    });
    parts.retain(|part| !part.is_empty());
    print(&parts.join("\n"))?;
    Ok(exit(&audits))
}

pub(super) fn audit(lessons: &[Lesson]) -> Result<Vec<Audit>, Error> {
    let progress = Progress::new("lessons", lessons.len() as u64);
    lessons.iter().map(|lesson| Ok(Audit::of(lesson).inspect(|_| progress.step())?)).collect()
}

pub(super) fn exit(audits: &[Audit]) -> Exit {
    let stages = audits.iter().flat_map(|audit| &audit.report.results).map(lesson::exit);
    let rest = audits.iter().filter(|audit| !audit.is_sound()).map(|_| Exit::Fault);
    stages.chain(rest).max().unwrap_or(Exit::Success)
}

/// Each lesson's errors, with the commands that show or fix them, and then its warnings.
pub(super) fn complaints(audits: &[Audit], folder: &Path) -> String {
    let global = Global { course: Some(folder.into()) };
    let error = |message: String| format!("{} {}\n", "error:".red().bold(), printable(&message));
    let mut text = String::new();
    for audit in audits {
        let name = &audit.report.lesson;
        if !audit.stale.is_empty() {
            let (stale, command) = (audit.stale.join(", "), refresh_command(folder));
            text += &error(format!("{name}: out of date: {stale}\n  run: {command}"));
        }
        for fault in &audit.faults {
            let see = fault.shown_by.as_ref().map(|(stage, options)| {
                let (seed, input_seed) = (options.seed.to_string(), options.input_seed.to_string());
                let words = ["lesson", name, "--stage", stage, "--seed", &seed, "--input-seed", &input_seed];
                format!(
                    "\n  see: {}",
                    global.command(if *options == Default::default() { &words[..4] } else { &words })
                )
            });
            text += &error(format!("{name}: {}{}", fault.message, see.unwrap_or_default()));
        }
        text.extend(audit.warnings.iter().map(|what| warning(&format!("{name}: {what}"))));
    }
    text
}

pub(super) fn warning(message: &str) -> String {
    format!("{} {}\n", "warning:".yellow().bold(), printable(message))
}
