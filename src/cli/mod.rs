//! The command line: one file a command. Each has an `Args` and a `run` that returns the exit code.

mod checking;
mod exit;
mod headers;
mod html;
mod judging;
mod learning;
mod live;
mod nvcc_flags;
mod output;
mod progress;

mod autograder;
mod bench;
mod check;
mod completions;
mod course;
mod doctor;
mod exec;
mod grade;
mod hint;
mod init;
mod lesson;
mod list;
mod mutate;
mod record;
mod refresh;
mod reset;
mod run;
mod setup;
mod solution;
mod stored;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use colored::Colorize;

use exit::{Error, Exit};
use output::{eprint, print};

/// A workbook of buggy and fixed CUDA kernels, with a simulator that names the racing lines.
#[derive(Parser)]
#[command(name = "warplings", version, after_help = "Start with: warplings lesson histogram")]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

/// The options that every command takes.
#[derive(clap::Args)]
struct Global {
    /// Use the course in this folder, not the built-in one
    #[arg(long, global = true, value_name = "DIR")]
    course: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// List the lessons, in the order of the course
    List(list::Args),
    /// Run a lesson's buggy and fixed kernels, and see what goes wrong and why
    Lesson(lesson::Args),
    /// Make a workbook: a folder with each lesson's exercises
    Init(init::Args),
    /// Check your workbook's kernels as you save them, one lesson after another
    Watch(watch::Args),
    /// Judge your own kernel against a lesson
    Check(check::Args),
    /// Give one more hint
    Hint(hint::Args),
    /// Show the course's fix as a diff against your kernel
    Solution(solution::Args),
    /// Start an exercise again, and keep a backup of your file
    Reset(reset::Args),
    /// Grade a class: a file, a folder of students, or a zip from Canvas or Moodle
    Grade(grade::Args),
    /// Write a Gradescope zip or a GitHub Actions workflow that grades each submission
    Autograder(autograder::Args),
    /// Time a lesson's stages on a GPU
    Bench(bench::Args),
    /// Run a whole CUDA program on the simulator, and say what is wrong with it
    Run(run::Args),
    /// Build and test a project with its own commands, such as make, and check its CUDA on the simulator
    Exec(exec::Args),
    #[command(hide = true)]
    Nvcc(exec::NvccArgs),
    #[command(hide = true)]
    Headers(headers::Args),
    /// Run and time every lesson on a GPU, and keep the figures for the book
    Record(record::Args),
    /// Break each fixed kernel in many small ways, to prove that its lesson's cases notice
    Mutate(mutate::Args),
    /// Make, check and hand out a course of your own
    Course(course::Args),
    /// Rebuild the stored PTX and snapshots of a course that you have edited
    Refresh(refresh::Args),
    /// Install the CUDA compiler, which editing kernels needs
    Setup(setup::Args),
    /// Say what is on this machine and what is missing
    Doctor(doctor::Args),
    /// Print the script with which a shell completes these commands
    Completions(completions::Args),
    #[command(name = crate::grade::WORKER_COMMAND, hide = true)]
    GradeWorker,
    #[cfg(feature = "cuda")]
    #[command(name = crate::device::cuda::WORKER_COMMAND, hide = true)]
    GpuWorker,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse_from(nvcc_flags::marked(&Cli::command(), std::env::args_os().collect()));
    let outcome = match command {
        Command::List(args) => list::run(&args, &global),
        Command::Lesson(args) => lesson::run(&args, &global),
        Command::Init(args) => init::run(&args, &global),
        Command::Watch(args) => watch::run(&args, &global),
        Command::Check(args) => check::run(&args, &global),
        Command::Hint(args) => hint::run(&args, &global),
        Command::Solution(args) => solution::run(&args, &global),
        Command::Reset(args) => reset::run(&args, &global),
        Command::Grade(args) => grade::run(&args, &global),
        Command::Autograder(args) => autograder::run(&args, &global),
        Command::Bench(args) => bench::run(&args, &global),
        Command::Run(args) => run::run(&args, &global),
        Command::Exec(args) => exec::run(&args, &global),
        Command::Nvcc(args) => match exec::nvcc(args) {
            Ok(code) => return code,
            Err(error) => Err(error),
        },
        Command::Headers(args) => match headers::run(&args) {
            Ok(code) => return code,
            Err(error) => Err(error),
        },
        Command::Record(args) => record::run(&args, &global),
        Command::Mutate(args) => mutate::run(&args, &global),
        Command::Course(args) => course::run(&args, &global),
        Command::Refresh(args) => refresh::run(&args, &global),
        Command::Setup(args) => setup::run(&args, &global),
        Command::Doctor(args) => doctor::run(&args, &global),
        Command::Completions(args) => completions::run(&args, &global),
        Command::GradeWorker => crate::grade::serve().map(|()| Exit::Success).map_err(Error::no_verdict),
        #[cfg(feature = "cuda")]
        Command::GpuWorker => crate::device::cuda::serve().map(|()| Exit::Success).map_err(Error::no_verdict),
    };
    let exit = outcome.unwrap_or_else(|error| {
        eprint(&format!("{} {}\n", "error:".red().bold(), crate::report::printable(&error.message)));
        error.exit
    });
    ExitCode::from(exit as u8)
}
