//! Finds or installs nvcc, compiles CUDA C++ with it under limits, and caches the results.

mod annex;
mod architecture;
mod cache;
mod compile;
mod confine;
mod find;
mod flags;
mod headers;
mod install;
mod job;
mod link;
mod messages;
mod names;
mod nearby;
mod process;
mod toolkit;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use annex::fingerprint;
pub(crate) use architecture::Architecture;
pub use cache::Cache;
pub(crate) use cache::digest;
pub use compile::{Options, Source};
pub use find::{Choice, Toolchain};
pub(crate) use flags::{Argument, Flags};
pub(crate) use headers::Headers;
pub use install::{PINNED_VERSION, install};
pub(crate) use names::Names;
pub(crate) use nearby::Nearby;
pub(crate) use toolkit::{Runtime, Toolkit};

use crate::finding::Finding;

/// Why there is no compiler to use.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// None was found.
    #[error("no CUDA compiler was found; run `warplings setup` to install one")]
    Missing,
    /// One was found, and cannot compile a trivial kernel.
    #[error("{} does not work: {reason}\nrun `warplings doctor` to see what is missing", nvcc.display())]
    Broken {
        /// Where it is.
        nvcc: PathBuf,
        /// What it said.
        reason: String,
    },
    /// The pinned compiler could not be installed.
    #[error("could not install nvcc: {0}")]
    Install(String),
}

/// Why a source gave no code. Only `Rejected` says anything about the source's author.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// The source does not compile (`compile-error`), or needs what we cannot run (`unsupported`). Never empty.
    #[error("the source does not compile")]
    Rejected(Vec<Finding>),
    /// The file could not be read.
    #[error("cannot read {}: {cause}; check the path", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The source is past [`Options::source_bytes`].
    #[error("{name} is larger than the limit of {} for a source file; make it smaller", size(*limit))]
    TooLarge {
        /// The source's name.
        name: String,
        /// The limit.
        limit: u64,
    },
    /// The compiler ran past [`Options::time`].
    #[error("the compiler did not finish in {} s; try again, or with fewer heavy headers", .0.as_secs())]
    TimedOut(Duration),
    /// The compiler needed more than [`Options::memory_bytes`].
    #[error("the compiler needed more than {} MiB of memory; try with fewer heavy headers", .0 >> 20)]
    OutOfMemory(u64),
    /// The compiler failed for a reason of its own or the machine's, such as a full disk.
    #[error("the compiler could not do its work: {0}\ncheck that the disk has room, and run `warplings doctor`")]
    Failed(String),
}

impl From<io::Error> for CompileError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

fn size(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
