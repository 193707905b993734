//! What `run` and `exec` share: their flags, running the program, and its report.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::value_parser;
use colored::Colorize;
use serde::Serialize;

use super::html::HtmlArgs;
use super::progress::Progress;
use super::{Error, Exit, eprint, live};
use crate::analysis::{Profile, Recording};
use crate::finding::{Finding, Kind};
use crate::program::{self, Ending, Program, Run};
use crate::replay;
use crate::report::{self, diagnostic, page};
use crate::runner::series::{Series, Summary};
use crate::sim::Limits;
use crate::toolchain::Source;

/// A report is never written over a file whose name ends so.
const SOURCE_ENDINGS: [&str; 10] =
    [".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", "Makefile", "CMakeLists.txt"];

/// The flags that `run` and `exec` share.
#[derive(clap::Args)]
pub(super) struct Checking {
    /// Run it under this many seeds, and say whether its output changed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=100_000))]
    runs: u32,
    /// The schedule of the first run; the others count up from it. 0 is the most like hardware
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Also write the findings to this file, as JSON
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,
    /// Show what each source line costs
    #[arg(long)]
    profile: bool,
    /// Run at most this many blocks of each launch, the edges among them. A run that skips a block is never a pass
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1 << 20))]
    blocks: Option<u32>,
    #[command(flatten)]
    html: HtmlArgs,
    /// Call it a hang when one block has executed this many warp instructions
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps_per_block)]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    max_steps: u64,
    /// The simulated GPU's memory, in MiB
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().memory_bytes >> 20)]
    #[arg(value_parser = value_parser!(u64).range(1..=1 << 20))]
    max_memory: u64,
}

/// What `--report` writes.
#[derive(Default, Serialize)]
struct Report<'a> {
    schema: u32,
    /// As a shell gives it, so 128 more than the signal for a crash. Null if the program never ran or was stopped.
    program_exit: Option<i32>,
    program_signal: Option<i32>,
    findings: &'a [Finding],
    runs: u32,
    distinct_outputs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}

/// Shows why the sources gave no program, and gives the exit code.
pub(super) fn reject(findings: &[Finding], sources: &[Source], args: &Checking) -> Result<Exit, Error> {
    let source_text = |file: &str| Source::text_among(sources, file);
    let drawn: Vec<_> = findings.iter().map(|finding| diagnostic::render(finding, &source_text)).collect();
    let text = drawn.join("\n");
    eprint(&text);
    args.write_report(Report { findings, ..Report::default() })?;
    args.html.write(&text, |text| Ok(page::of_program(sources[0].name(), findings, &source_text, &[], text)))?;
    let unsupported = findings.iter().all(|finding| finding.kind == Kind::Unsupported);
    Ok(if unsupported { Exit::NoVerdict } else { Exit::Fault })
}

/// Runs a program, shows what was found, and gives the exit code.
pub(super) fn judge(mut program: Program, arguments: &[OsString], args: &Checking) -> Result<Exit, Error> {
    program.most_blocks = args.blocks;
    let source_text = |file: &str| program.text_of(file);
    let once = args.runs == 1 && !args.html.wanted();
    let first = args.first_run(arguments);
    live::stop_on_signals(&first.interrupted)?;
    let mut series = if once { Series::single } else { Series::repeatable }(&program, first);
    let progress = Progress::new("running it again", u64::from(args.runs) - 1);
    let summary = live::showing(&program.live, || series.run(args.runs, io::stdout(), || progress.step()))?;
    drop(progress);

    let costs = summary.profile.as_ref().map(|it| format!("\n{}", report::profile::render(it, &source_text)));
    let text =
        notes(&program, &summary) + &costs.unwrap_or_default() + &report::program::render(&summary, &source_text);
    eprint(&text);
    args.write_report(Report::of(&summary))?;
    args.html.write(&text, |text| {
        let replays = replay::of_program(&mut series, &summary.findings, &source_text)?;
        Ok(page::of_program(&program.title(), &summary.findings, &source_text, &replays, text))
    })?;
    Ok(match (summary.is_at_fault(), summary.is_undecided()) {
        (true, _) => Exit::Fault,
        (false, true) => Exit::NoVerdict,
        (false, false) => Exit::Success,
    })
}

/// What a reader should know of the run that is no fault of the program's.
fn notes(program: &Program, summary: &Summary) -> String {
    let status = program.live.status();
    let notes = [
        (status.has_timed, "the program's times are not a GPU's; to compare two kernels, use `--profile`"),
        (!status.has_launched && !summary.is_undecided() && !summary.is_at_fault(), "no kernel ran on the simulator"),
        (
            summary.profile.is_some() && program.checks_rows(),
            "with `--profile`, an index that leaves its row is not found",
        ),
    ];
    notes.iter().filter(|(applies, _)| *applies).map(|(_, text)| note(text)).collect()
}

pub(super) fn note(text: &str) -> String {
    format!("{} {text}\n", "note:".bold())
}

impl Checking {
    /// Finds mistakes before the program has taken any time.
    pub(super) fn check(&self) -> Result<(), Error> {
        let Some(path) = &self.report else { return Ok(()) };
        if SOURCE_ENDINGS.iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
            return Err(Error::usage(format!("the report would overwrite {}; name a .json file", path.display())));
        }
        // Emptying it also keeps an earlier run's report from passing for this one's.
        File::create(path).map(drop).map_err(|error| Error::usage(unwritable(path, &error)))
    }

    fn first_run(&self, arguments: &[OsString]) -> Run {
        Run {
            args: arguments.to_vec(),
            seed: self.seed,
            limits: Limits {
                steps_per_block: self.max_steps,
                memory_bytes: self.max_memory << 20,
                ..Limits::default()
            },
            recording: Recording { profile: self.profile, trace: None },
            interrupted: Arc::default(),
        }
    }

    fn write_report(&self, report: Report<'_>) -> Result<(), Error> {
        let Some(path) = &self.report else { return Ok(()) };
        let json = serde_json::to_string_pretty(&Report { schema: 1, ..report }).map_err(Error::no_verdict)?;
        fs::write(path, json + "\n").map_err(|error| Error::no_verdict(unwritable(path, &error)))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("cannot write the report to {}: {error}; choose another place", path.display())
}

impl<'a> Report<'a> {
    fn of(summary: &'a Summary) -> Self {
        let (program_exit, program_signal) = match summary.ending {
            Ending::Exited(code) => (Some(code), None),
            Ending::Crashed { signal, .. } => (Some(128 + signal), Some(signal)),
            Ending::Stopped => (None, None),
        };
        let Summary { ref findings, runs, distinct_outputs, ref profile, .. } = *summary;
        let profile = profile.as_ref();
        Self { program_exit, program_signal, findings, runs, distinct_outputs, profile, ..Self::default() }
    }
}

impl From<program::Error> for Error {
    fn from(error: program::Error) -> Self {
        match error {
            program::Error::Compile(error) => error.into(),
            program::Error::Process(ref cause) if cause.kind() == io::ErrorKind::NotFound => Self::usage(error),
            other => Self::no_verdict(other),
        }
    }
}
