//! `warplings check`: judges a learner's kernel against a lesson, and in a workbook notes how the exercise fared.

use std::path::PathBuf;

use super::html::HtmlArgs;
use super::judging::{Format, RunArgs, print_json};
use super::learning::{lesson_meant, lesson_of_file, warn_if_unsaved, width};
use super::progress::Progress;
use super::{Error, Exit, Global, print};
use crate::lesson::{FIXED, Lesson};
use crate::runner::{Report, Runner};
use crate::toolchain::Source;
use crate::workbook::{Attempt, Workbook, view};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson; `warplings list` names them [default: in a workbook, the one that you are on]
    name: Option<String>,
    /// Your kernel [default: NAME.cu]
    #[arg(value_name = "FILE.cu")]
    file: Option<PathBuf>,
    #[command(flatten)]
    runs: RunArgs,
    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    html: HtmlArgs,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook_if_any()?;
    let (lesson, file) = subject(args, global, workbook.as_ref())?;
    let runner = Runner::new(&lesson, args.runs.options())?;
    let source = Source::read(&file)?;
    let sources = lesson.gather_around(&file, source)?;
    let kernel = lesson.compile_answer(&super::setup::toolchain()?, sources)?;
    let attempt = Attempt::judge(runner, kernel, |runner, kernel| {
        let progress = Progress::new(lesson.name(), runner.planned_runs());
        runner.with_progress(&|| progress.step()).judge(kernel)
    })?;
    let workbook = workbook.filter(|workbook| workbook.is_exercise(lesson.name(), &file));
    let saved = workbook.as_ref().map(|workbook| workbook.record(lesson.name(), &attempt));

    let exit = attempt.verdict().into();
    let command = global.command(&["check", lesson.name(), attempt.kernel.file()]);
    let text = view::attempt(&attempt, &lesson, &command, width());
    match args.format {
        Format::Text => {
            print(&text)?;
            if let Some(workbook) = workbook {
                print(&view::after_check(&workbook, &lesson, &attempt, width()))?;
            }
        }
        Format::Json => {
            print_json(&Report::new(lesson.name(), attempt.options.input_seed, vec![attempt.result.clone()]))?
        }
    }
    saved.into_iter().for_each(warn_if_unsaved);
    let entry = (lesson.stage(FIXED)?, &attempt.kernel, &attempt.result);
    args.html.write_kernels(&text, &lesson, &attempt.options, &[entry])?;
    Ok(exit)
}

/// The lesson and the file that the arguments mean.
fn subject(args: &Args, global: &Global, workbook: Option<&Workbook>) -> Result<(Lesson, PathBuf), Error> {
    let name = args.name.as_deref();
    let lesson = match (workbook, name) {
        (Some(workbook), _) => lesson_meant(workbook, name)?,
        (None, Some(name)) => global.course()?.lesson(lesson_of_file(name).unwrap_or(name))?,
        (None, None) => {
            return Err(Error::usage("outside a workbook, name the lesson: `warplings check NAME FILE.cu`"));
        }
    };
    let given = args.file.clone().or(name.filter(|name| lesson_of_file(name).is_some()).map(PathBuf::from));
    let file = match (given, workbook) {
        (Some(file), _) => file,
        (None, Some(workbook)) => workbook.present_exercise(lesson.name())?,
        (None, None) => format!("{}.cu", lesson.name()).into(),
    };
    Ok((lesson, file))
}
