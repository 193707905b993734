//! Fetches the headers of NVIDIA's libraries when a compilation lacks them, and compiles again.

use std::ffi::OsString;
use std::process::{Command, ExitCode, Stdio};

use super::{Error, eprint, setup};
use crate::finding::Finding;
use crate::program;
use crate::toolchain::{self, Cache, Headers};

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// What the toolkit's `g++` runs once the real one has failed. It succeeds if it has supplied what that lacked.
pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let mut supplied = Supplied::default();
    loop {
        let mut compiler = Command::new(&args.command[0]);
        let output = compiler.args(&args.command[1..]).env("LC_ALL", "C").stdin(Stdio::null()).output();
        let output = output.map_err(Error::no_verdict)?;
        if !supplied.add(Headers::missed_in_log(&String::from_utf8_lossy(&output.stderr)))? {
            return Ok(if output.status.success() && !supplied.0.is_empty() {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            });
        }
        program::update_toolkit(&setup::toolchain()?)?;
    }
}

/// Repeats a compilation for as long as its `findings` miss a library that can be fetched.
pub(super) fn supplying<T>(compile: impl Fn() -> T, findings: impl Fn(&T) -> &[Finding]) -> Result<T, Error> {
    let mut supplied = Supplied::default();
    loop {
        let outcome = compile();
        if !supplied.add(Headers::missed_in(findings(&outcome)))? {
            return Ok(outcome);
        }
    }
}

#[derive(Default)]
struct Supplied(Vec<&'static str>);

impl Supplied {
    /// Says whether another try may go further. It will not if the header that is missed does not exist.
    fn add(&mut self, missed: Option<&Headers>) -> Result<bool, Error> {
        let Some(headers) = missed.filter(|headers| !self.0.contains(&headers.library)) else { return Ok(false) };
        self.0.push(headers.library);
        install(headers, &Cache::for_user()).map(|()| true)
    }
}

pub(super) fn install(headers: &Headers, cache: &Cache) -> Result<(), Error> {
    if headers.is_installed(cache) {
        return Ok(());
    }
    let Headers { library, megabytes, .. } = headers;
    eprint(&format!(
        "Compiling with {library} needs its headers. pip can download NVIDIA's package ({megabytes} MB), under NVIDIA's licence.\n\
         Only the headers are kept, in {}.\n",
        cache.folder().display()
    ));
    setup::ask(cache, setup::has_agreed(cache)).map_err(|error| Error::no_verdict(error.message))?;
    headers.install(cache).map_err(|error| match error {
        toolchain::Error::Install(why) => Error::no_verdict(format!("could not fetch the headers of {library}: {why}")),
        other => other.into(),
    })
}
