//! `warplings run`: runs a whole CUDA program on the simulator, and says what is wrong with it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use clap::value_parser;
use serde::Serialize;
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use signal_hook::iterator::Signals;

use super::html::HtmlArgs;
use super::progress::Progress;
use super::{Error, Exit, Global, eprint, setup};
use crate::analysis::{Profile, Recording};
use crate::finding::{Finding, Kind};
use crate::program::{self, Ending, Program, Run, Series, Summary};
use crate::replay;
use crate::report::{self, diagnostic, page};
use crate::sim::Limits;
use crate::toolchain::{Argument, CompileError, Flags, Options, Source};

const NVCC_FLAG: &str = "nvcc-flag";

#[derive(clap::Args)]
#[command(after_help = "nvcc's flags work too: -arch=sm_80 -O3 -std=c++20 -rdc=true -lcublas -Xcompiler -fopenmp\n\n\
    The host code runs on this machine with your rights: run only programs that you trust.")]
pub(super) struct Args {
    /// The program's sources, one of which has a `main`, and any objects or libraries to link
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=V]")]
    defines: Vec<String>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// The words that are meant for nvcc
    #[arg(long = NVCC_FLAG, value_name = "FLAG", hide = true)]
    nvcc_flags: Vec<OsString>,
    #[command(flatten)]
    checking: Checking,
    /// The program's own arguments
    #[arg(last = true, value_name = "PROGRAM ARGS")]
    arguments: Vec<OsString>,
}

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

pub(super) fn run(args: &Args, _: &Global) -> Result<Exit, Error> {
    let is_built =
        |file: &&PathBuf| file.extension().is_some_and(|ending| ["o", "a", "so"].iter().any(|it| ending == *it));
    let (built, sources): (Vec<_>, Vec<_>) = args.files.iter().partition(is_built);
    let sources = sources.into_iter().map(|file| Source::read(file)).collect::<Result<Vec<_>, _>>()?;
    let Some(first) = sources.first() else {
        return Err(Error::usage("name a source file too; `warplings exec` runs what is built already"));
    };
    if let Some(folder) = args.include_folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Error::usage(format!("-I {}: there is no such folder; check the path", folder.display())));
    }
    let words = built.into_iter().map(Into::into).chain(args.nvcc_flags.iter().cloned());
    let flags = Flags::parse(words).map_err(Error::usage)?.with_whole_paths();
    let options =
        Options { defines: args.defines.clone(), include_folders: args.include_folders.clone(), ..Options::default() };
    let (arguments, args) = (&args.arguments, &args.checking);
    args.check()?;
    let source_text = |file: &str| Source::text_among(&sources, file);
    let program = match Program::build_all(&setup::toolchain()?.with_flags(flags), &sources, &options) {
        Err(program::Error::Compile(CompileError::Rejected(findings))) => {
            let drawn: Vec<_> = findings.iter().map(|finding| diagnostic::render(finding, &source_text)).collect();
            let text = drawn.join("\n");
            eprint(&text);
            args.write_report(Report { findings: &findings, ..Report::default() })?;
            args.html.write(&text, |text| Ok(page::of_program(first.name(), &findings, &source_text, &[], text)))?;
            let unsupported = findings.iter().all(|finding| finding.kind == Kind::Unsupported);
            return Ok(if unsupported { Exit::NoVerdict } else { Exit::Fault });
        }
        built => built?,
    };
    judge(&program, arguments, args)
}

/// Runs a program, shows what was found, and gives the exit code.
pub(super) fn judge(program: &Program, arguments: &[OsString], args: &Checking) -> Result<Exit, Error> {
    let source_text = |file: &str| program.text_of(file);
    let once = args.runs == 1 && !args.html.wanted();
    let first = args.first_run(arguments);
    stop_on_interrupt(Arc::clone(&first.interrupted))?;
    let mut series = if once { Series::single } else { Series::repeatable }(program, first);
    let progress = Progress::new("running it again", u64::from(args.runs) - 1);
    let summary = series.run(args.runs, io::stdout(), || progress.step())?;
    drop(progress);

    let costs = summary.profile.as_ref().map(|it| format!("\n{}", report::profile::render(it, &source_text)));
    let text = costs.unwrap_or_default() + &report::program::render(&summary, &source_text);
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

/// Rewrites a `run` command line so that clap can read it: each word that is meant for nvcc, such as `-arch=sm_80`,
/// becomes the value of a flag of ours.
pub(super) fn mark_nvcc_flags(cli: &clap::Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(start) = (1..words.len()).find(|&at| words[at - 1] != "--course" && !is_flag(&words[at])) else {
        return words;
    };
    let Some(run) = cli.find_subcommand(&words[start]).filter(|command| command.get_name() == "run") else {
        return words;
    };
    let is_ours = |word: &str| {
        let name = word.split('=').next().and_then(|name| name.strip_prefix("--"));
        let mut longs = run.get_arguments().chain(cli.get_arguments()).filter_map(clap::Arg::get_long);
        ["-h", "--help"].contains(&word)
            || word.starts_with("-D")
            || word.starts_with("-I")
            || longs.any(|long| Some(long) == name)
    };
    let mut is_value = false;
    for word in words[start..].iter_mut().take_while(|word| *word != "--") {
        let text = word.to_string_lossy().into_owned();
        if is_value || is_flag(word) && !is_ours(&text) {
            *word = format!("--{NVCC_FLAG}={text}").into();
            is_value = !is_value && Argument::awaits_value(&text);
        }
    }
    words
}

fn is_flag(word: &OsString) -> bool {
    word.len() > 1 && word.as_encoded_bytes().starts_with(b"-")
}

/// The first Ctrl-C stops the program and keeps what has been found in it. The second ends us too.
fn stop_on_interrupt(interrupted: Arc<AtomicBool>) -> Result<(), Error> {
    flag::register_conditional_default(SIGINT, Arc::clone(&interrupted)).map_err(Error::no_verdict)?;
    flag::register(SIGINT, interrupted).map_err(Error::no_verdict)?;
    let mut signals = Signals::new([SIGINT]).map_err(Error::no_verdict)?;
    thread::spawn(move || {
        if signals.forever().next().is_some() {
            eprint(
                "\nwarplings: stopping once no kernel is running; press Ctrl-C again to leave without the findings\n",
            );
        }
    });
    Ok(())
}

impl Checking {
    /// Finds mistakes before the program has taken any time.
    pub(super) fn check(&self) -> Result<(), Error> {
        let Some(path) = &self.report else { return Ok(()) };
        if path.extension().is_some_and(|extension| extension == "cu" || extension == "cuh") {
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
            other => Self::no_verdict(other),
        }
    }
}
