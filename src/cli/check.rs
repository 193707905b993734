//! `warplings check`: judges a learner's kernel against a lesson, and in a workbook notes how the exercise fared.

use std::path::PathBuf;

use super::html::HtmlArgs;
use super::judging::{Format, RunArgs, print_json};
use super::learning::{exercise_meant, lesson_of_file, warn_if_unsaved, width};
use super::progress::Progress;
use super::{Error, Exit, Global, print};
use crate::lesson::FIXED;
use crate::runner::{Report, Runner};
use crate::toolchain::Source;
use crate::workbook::{Attempt, Exercise, Workbook, view};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson, or write/NAME for its second exercise; `warplings list` names them [default: in a workbook, the one that you are on]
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
    let (exercise, file) = subject(args, global, workbook.as_ref())?;
    let (name, lesson) = (exercise.name(), exercise.lesson());
    let runner = Runner::new(lesson, args.runs.options())?;
    let source = Source::read(&file)?;
    let sources = lesson.gather_around(&file, source)?;
    let kernel = lesson.compile_answer(&super::setup::toolchain()?, sources)?;
    let attempt = Attempt::judge(runner, kernel, |runner, kernel| {
        let progress = Progress::new(lesson.name(), runner.planned_runs());
        runner.with_progress(&|| progress.step()).judge(kernel)
    })?;
    let workbook = workbook.filter(|workbook| workbook.exercise_in(&file) == Some(name));
    let saved = workbook.as_ref().map(|workbook| workbook.record(name, &attempt));

    let exit = attempt.verdict().into();
    let command = global.command(&["check", name, attempt.kernel.file()]);
    let text = view::attempt(&attempt, lesson, &command, width());
    match args.format {
        Format::Text => {
            print(&text)?;
            if let Some(workbook) = workbook {
                print(&view::after_check(&workbook, name, &attempt, width()))?;
            }
        }
        Format::Json => {
            print_json(&Report::new(lesson.name(), attempt.options.input_seed, vec![attempt.result.clone()]))?
        }
    }
    saved.into_iter().for_each(warn_if_unsaved);
    let entry = (lesson.stage(FIXED)?, &attempt.kernel, &attempt.result);
    args.html.write_kernels(&text, lesson, &attempt.options, &[entry])?;
    Ok(exit)
}

/// The exercise and the file that the arguments mean.
fn subject(args: &Args, global: &Global, workbook: Option<&Workbook>) -> Result<(Exercise, PathBuf), Error> {
    let name = args.name.as_deref();
    let exercise = match (workbook, name) {
        (Some(workbook), _) => exercise_meant(workbook, name)?,
        (None, Some(name)) => Exercise::load(&global.course()?, lesson_of_file(name).unwrap_or(name))?,
        (None, None) => {
            return Err(Error::usage("outside a workbook, name the lesson: `warplings check NAME FILE.cu`"));
        }
    };
    let given = args.file.clone().or(name.filter(|name| lesson_of_file(name).is_some()).map(PathBuf::from));
    let file = match (given, workbook) {
        (Some(file), _) => file,
        (None, Some(workbook)) => workbook.present_file(exercise.name())?,
        (None, None) => format!("{}.cu", exercise.name()).into(),
    };
    // `check max write/max.cu` means the exercise that the file belongs to.
    let owner = workbook.and_then(|workbook| Exercise::load(workbook.course(), workbook.exercise_in(&file)?).ok());
    Ok((owner.filter(|owner| owner.lesson().name() == exercise.lesson().name()).unwrap_or(exercise), file))
}
