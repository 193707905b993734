//! `warplings setup`: installs the pinned compiler, after asking.

use std::fs;
use std::io::{self, IsTerminal};

use super::{Error, Exit, Global, eprint, headers, print};
use crate::toolchain::{self, Cache, Choice, CompileError, Headers, PINNED_VERSION, Toolchain};

/// A file in the cache, which says that the user has agreed to the downloads from NVIDIA.
const AGREEMENT: &str = "downloads-agreed";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Don't ask before downloading, now or when a program needs a library's headers
    #[arg(long, short)]
    yes: bool,
    /// Install the pinned compiler even if your own nvcc works
    #[arg(long)]
    pinned: bool,
    /// Fetch the headers of cuBLAS, cuRAND and NVTX now, and not when a program first needs them
    #[arg(long)]
    libraries: bool,
}

pub(super) fn run(args: &Args, _: &Global) -> Result<Exit, Error> {
    let cache = Cache::for_user();
    let choice = if args.pinned { Choice::Pinned } else { Choice::Any };
    let working = Toolchain::candidates(choice, &cache).iter().find_map(|nvcc| Toolchain::probe(nvcc, &cache).ok());
    let toolchain = match working {
        Some(toolchain) => toolchain,
        None => install(&cache, args.yes)?,
    };
    if args.yes {
        remember_agreement(&cache);
    }
    if args.libraries {
        Headers::ALL.iter().try_for_each(|wanted| headers::install(wanted, &cache))?;
    }
    print(&format!("nvcc {} is ready: {}\n", toolchain.version(), toolchain.nvcc().display()))?;
    Ok(Exit::Success)
}

/// The compiler for a command that needs one. At a terminal, offers to install it if there is none.
pub(super) fn toolchain() -> Result<Toolchain, Error> {
    let cache = Cache::for_user();
    match Toolchain::find(Choice::Any, &cache) {
        Err(toolchain::Error::Missing) if can_ask() => install(&cache, false),
        found => Ok(found?),
    }
}

fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn install(cache: &Cache, agreed: bool) -> Result<Toolchain, Error> {
    eprint(&format!(
        "Compiling kernels needs nvcc. pip can download NVIDIA's version {PINNED_VERSION}, under NVIDIA's licence,\n\
         into {} (305 MB on disk).\n",
        cache.folder().display()
    ));
    eprint("The headers of cuBLAS, cuRAND and NVTX will be fetched in the same way when a program first needs them.\n");
    ask(cache, agreed)?;
    Ok(toolchain::install(cache)?)
}

/// Asks before a download, unless the user has agreed already.
pub(super) fn ask(cache: &Cache, agreed: bool) -> Result<(), Error> {
    if !agreed {
        if !can_ask() {
            return Err(Error::usage("there is no terminal to ask at; run `warplings setup --yes` to agree"));
        }
        eprint("Install it? [y/N] ");
        let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Err(Error::no_verdict("nothing was installed; run `warplings setup` when you want it"));
        }
    }
    remember_agreement(cache);
    eprint("Downloading…\n");
    Ok(())
}

pub(super) fn has_agreed(cache: &Cache) -> bool {
    cache.folder().join(AGREEMENT).exists()
}

/// If this fails, the user is only asked again.
fn remember_agreement(cache: &Cache) {
    let _ = fs::create_dir_all(cache.folder()).and_then(|()| fs::write(cache.folder().join(AGREEMENT), ""));
}

impl From<toolchain::Error> for Error {
    fn from(error: toolchain::Error) -> Self {
        Self::no_verdict(error)
    }
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        match error {
            CompileError::Rejected(_) => Self { exit: Exit::Fault, message: error.to_string() },
            CompileError::Unreadable { .. } | CompileError::TooLarge { .. } => Self::usage(error),
            _ => Self::no_verdict(error),
        }
    }
}
