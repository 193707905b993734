//! `warplings check`: judges a learner's kernel against a lesson.

use std::path::PathBuf;

use super::judging::{Format, RunArgs, print_json};
use super::progress::Progress;
use super::{Error, Exit, Global, print};
use crate::lesson::Kernel;
use crate::report::{self, Context};
use crate::runner::{Report, Runner};
use crate::toolchain::{Options, Source};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lesson; `warplings list` names them
    name: String,
    /// Your kernel [default: NAME.cu]
    #[arg(value_name = "FILE.cu")]
    file: Option<PathBuf>,
    #[command(flatten)]
    runs: RunArgs,
    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let (lesson, options) = (global.course()?.lesson(&args.name)?, args.runs.options());
    let runner = Runner::new(&lesson, options.clone())?;
    let source = Source::read(&args.file.clone().unwrap_or_else(|| format!("{}.cu", lesson.name()).into()))?;
    let kernel = Kernel::compile(&super::setup::toolchain()?, &source, &Options::default())?;
    let progress = Progress::new(lesson.name(), runner.planned_runs());
    let result = runner.with_progress(&|| progress.step()).judge(&kernel)?;
    drop(progress);
    let exit = result.summary.verdict.into();
    match args.format {
        Format::Text => {
            let command = global.command(&["check", lesson.name(), kernel.file()]);
            let context = Context { lesson: &lesson, options: &options, command: &command };
            print(&report::check::render(context, &result, &kernel))?;
        }
        Format::Json => print_json(&Report::new(lesson.name(), options.input_seed, vec![result]))?,
    }
    Ok(exit)
}
