//! `warplings exec`: runs a project's own build and tests, with their CUDA on the simulator.

use std::ffi::OsString;
use std::process::ExitCode;

use super::checking::{Checking, judge};
use super::{Error, Exit, Global, eprint, headers, setup};
use crate::program::{self, Program};
use crate::toolchain::Flags;

#[derive(clap::Args)]
#[command(after_help = "For example: warplings exec -- make test\n\n\
    The command runs on this machine with your rights: run only projects that you trust.")]
pub(super) struct Args {
    #[command(flatten)]
    checking: Checking,
    /// The command, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub(super) struct NvccArgs {
    #[arg(last = true)]
    words: Vec<OsString>,
}

pub(super) fn run(args: &Args, _: &Global) -> Result<Exit, Error> {
    args.checking.check()?;
    let program = Program::command(&setup::toolchain()?, &args.command[0])?;
    judge(program, &args.command[1..], &args.checking)
}

/// What the toolkit's `nvcc` runs. It exits as the real one did.
pub(super) fn nvcc(args: NvccArgs) -> Result<ExitCode, Error> {
    let toolchain = setup::toolchain()?.with_flags(Flags::parse(args.words).map_err(Error::usage)?);
    let compile = || program::stand_in_for_nvcc(&toolchain);
    let supplied = headers::supplying(compile, |outcome| outcome.as_ref().map_or(&[], |(_, refusals)| refusals));
    // Headers that cannot be fetched are a refusal too, and no fault of the program's.
    let (status, refusals) = supplied.unwrap_or_else(|error| {
        eprint(&format!("{}\n", error.message));
        compile()
    })?;
    program::pass_on_refusals(&refusals).map_err(program::Error::from)?;
    Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)))
}
